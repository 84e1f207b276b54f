//! Long checks of correctness, one file each.

mod affine_nests;
mod affine_sets;
mod bisect;
mod cases;
mod compat;
mod compilers;
mod coverage;
mod csmith;
mod files;
mod identity;
mod layout;
pub mod llvm_ir;
mod logs;
mod loops;
mod mlir;
mod packages;
mod packaging;
mod places;
mod projects;
mod torture;
mod wire;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Sweep {
    /// The integer set solver against isl.
    AffineSets(affine_sets::Args),
    /// `sidepass bisect` finds a planted wrong edit in Lua.
    Bisect(bisect::Args),
    /// The affine passes against mlir-opt-22 and mlir-runner-22.
    AffineNests(affine_nests::Args),
    /// The programs of ../shared/cases keep their results at every -O level.
    Cases(cases::Args),
    /// What users wrote for the released commit, or stored with it, still works.
    Compat(compat::Args),
    /// Every compiler in the table of docs/compilers.md passes the tests and the cases.
    Compilers(compilers::Args),
    /// The coverage example agrees with gcov on Lua, and AFL sees its map.
    Coverage(crate::subject::Hosts),
    /// Random programs from csmith keep their results.
    Csmith(csmith::Args),
    /// The tests of tests/files pass.
    Files(files::Args),
    /// `-p identity` leaves real objects byte-identical, and mlir-opt accepts its dumps.
    Identity(identity::Args),
    /// Generated struct programs keep their results when reordered, and when patched.
    Layout(layout::Generated),
    /// Programs from csmith keep their results when reordered.
    LayoutCsmith(layout::Generated),
    /// Small programs in everyday C keep their results under random legal orders.
    LayoutIdioms(layout::Idioms),
    /// The test suites of real projects pass under random legal orders.
    LayoutPackages(layout::Packages),
    /// Real programs keep their results under a layout plan, and struct-summary agrees with pahole.
    LayoutProjects(layout::Real),
    /// The LLVM IR of real programs equals its twins and normal forms, and each edit is found.
    LlvmIr(llvm_ir::Args),
    /// The summary of Clang's log is true line by line.
    Logs(logs::Args),
    /// Generated compare loops keep their results.
    Loops(loops::Args),
    /// Generated searches, loops with several paths and copy loops keep their results.
    SearchLoops(loops::Args),
    /// Real projects from Debian pass their own test suites.
    Packages(packages::Args),
    /// sidepass works when installed by cargo, or from each package of `cargo xtask dist`.
    Packaging(packaging::Args),
    /// Beside or in place of each of GCC's passes, random edits work or are refused in words.
    Places(crate::subject::Hosts),
    /// The files of ../shared/mlir round-trip, normalize and diff.
    MlirCorpus,
    /// Generated MLIR programs keep their results under normalize.
    MlirResults(mlir::Seeds),
    /// Shuffled twins have one normal form, and diff finds the one op of a mutated twin.
    MlirTwins(mlir::Seeds),
    /// zlib, bzip2, xz, Lua and SQLite keep their results.
    Projects(projects::Args),
    /// GCC's C, C++ and OpenMP execute tests pass wherever the plain compiler passes them.
    Torture(torture::Args),
    /// Corrupted messages crash neither the compiler nor the server.
    Wire(wire::Args),
}

impl Sweep {
    pub fn run(self) -> Result<()> {
        match self {
            Sweep::AffineSets(args) => affine_sets::run(args),
            Sweep::Bisect(args) => bisect::run(args),
            Sweep::AffineNests(args) => affine_nests::run(args),
            Sweep::Cases(args) => cases::run(args),
            Sweep::Compat(args) => compat::run(args),
            Sweep::Compilers(args) => compilers::run(args),
            Sweep::Coverage(hosts) => coverage::run(&hosts),
            Sweep::Csmith(args) => csmith::run(args),
            Sweep::Files(args) => files::run(args),
            Sweep::Identity(args) => identity::run(args),
            Sweep::Layout(args) => layout::generated(args),
            Sweep::LayoutCsmith(args) => layout::csmith(args),
            Sweep::LayoutIdioms(args) => layout::idioms(args),
            Sweep::LayoutPackages(args) => layout::packages(args),
            Sweep::LayoutProjects(args) => layout::real(args),
            Sweep::LlvmIr(args) => llvm_ir::run(args),
            Sweep::Logs(args) => logs::run(args),
            Sweep::Loops(args) => {
                loops::run(args, "widen-compare", sidepass_harness::compare_loops::check)
            }
            Sweep::SearchLoops(args) => {
                loops::run(args, "widen-search", sidepass_harness::search_loops::check)
            }
            Sweep::Packages(args) => packages::run(args),
            Sweep::Packaging(args) => packaging::run(args),
            Sweep::Places(hosts) => places::run(&hosts),
            Sweep::MlirCorpus => mlir::corpus(),
            Sweep::MlirResults(seeds) => mlir::results(seeds),
            Sweep::MlirTwins(seeds) => mlir::twins(seeds),
            Sweep::Projects(args) => projects::run(args),
            Sweep::Torture(args) => torture::run(args),
            Sweep::Wire(args) => wire::run(args),
        }
    }
}
