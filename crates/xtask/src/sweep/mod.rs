//! Long checks of correctness, one file each.

mod affine_nests;
mod affine_sets;
mod bisect;
mod cases;
mod compilers;
mod coverage;
mod csmith;
mod files;
mod identity;
mod layout;
mod loops;
mod mlir;
mod packaging;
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
    /// Real programs keep their results under a layout plan, and struct-summary agrees with pahole.
    LayoutProjects(layout::Real),
    /// Generated compare loops keep their results.
    Loops(loops::Args),
    /// sidepass works when installed from a path, a git URL or packaged crates.
    Packaging(packaging::Args),
    /// The files of ../shared/mlir round-trip, normalize and diff.
    MlirCorpus,
    /// Generated MLIR programs keep their results under normalize.
    MlirResults(mlir::Seeds),
    /// Shuffled twins have one normal form, and diff finds the one op of a mutated twin.
    MlirTwins(mlir::Seeds),
    /// zlib, bzip2, xz, Lua and SQLite keep their results.
    Projects(projects::Args),
    /// GCC's c-torture execute suite passes wherever the plain compiler passes it.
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
            Sweep::Compilers(args) => compilers::run(args),
            Sweep::Coverage(hosts) => coverage::run(&hosts),
            Sweep::Csmith(args) => csmith::run(args),
            Sweep::Files(args) => files::run(args),
            Sweep::Identity(args) => identity::run(args),
            Sweep::Layout(args) => layout::generated(args),
            Sweep::LayoutCsmith(args) => layout::csmith(args),
            Sweep::LayoutProjects(args) => layout::real(args),
            Sweep::Loops(args) => loops::run(args),
            Sweep::Packaging(args) => packaging::run(args),
            Sweep::MlirCorpus => mlir::corpus(),
            Sweep::MlirResults(seeds) => mlir::results(seeds),
            Sweep::MlirTwins(seeds) => mlir::twins(seeds),
            Sweep::Projects(args) => projects::run(args),
            Sweep::Torture(args) => torture::run(args),
            Sweep::Wire(args) => wire::run(args),
        }
    }
}
