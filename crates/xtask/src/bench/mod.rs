//! Benchmarks, one file each.

mod affine_split;
mod compile_memory;
mod compile_scaling;
mod compile_time;
mod file_scaling;
mod first_use;
mod layout;
mod layout_programs;
mod llvm_ir;
mod mlir;
mod pass_scaling;
pub mod programs;
mod pypto;
mod startup;
mod widened_loop;
pub mod xz;

use anyhow::Result;

use crate::subject::{Hosts, Subject};

#[derive(clap::Subcommand)]
pub enum Bench {
    /// `loop`, `xz` and `compile-time` in one run.
    Compilers(compile_time::Args),
    /// The compiler's peak memory on SQLite, with the pass server's, against the plain compiler.
    CompileMemory(Hosts),
    /// The cost of a compile at ten times the input.
    CompileScaling(Subject),
    /// The time to compile Lua and zlib, against the plain compiler.
    CompileTime(compile_time::Args),
    /// The cost of each pass on files, on a function ten times larger.
    FileScaling(file_scaling::Args),
    /// The time to build the shim.
    FirstUse(Hosts),
    /// A memory-bound program, before and after `struct-reorder`.
    Layout(Hosts),
    /// `diff` on SQLite's LLVM IR, against llvm-diff-22.
    LlvmIr,
    /// The structs that are accepted in real programs, and their peak memory under a plan.
    LayoutPrograms(layout_programs::Args),
    /// The widened loop, against -O3.
    Loop(Hosts),
    /// Runs a pass server for `pass-scaling`, and writes down its cost.
    #[command(hide = true)]
    Meter(pass_scaling::MeterArgs),
    /// The cost of each pass in a compiler, on a function ten times larger.
    PassScaling(pass_scaling::Args),
    /// Parsers, xz, Lua and SQLite with the loop passes, with and without a profile, against -O2.
    Programs(programs::Args),
    /// `opt` and `diff` on PyPTO's largest dumps, against Python's json.
    Pypto,
    /// `normalize` and `diff` on large MLIR files, against mlir-opt-22.
    Mlir,
    /// The cost of starting `sidepass`, against a program that does nothing.
    Startup,
    /// Guarded loop nests, tiled and not, before and after `affine-split`.
    AffineSplit,
    /// xz compression with `widen-compare`, against -O2.
    Xz(Hosts),
}

impl Bench {
    pub fn run(self) -> Result<()> {
        match self {
            Bench::Compilers(args) => {
                widened_loop::run(&args.hosts)?;
                xz::run(&args.hosts)?;
                compile_time::run(args)
            }
            Bench::CompileMemory(hosts) => compile_memory::run(&hosts),
            Bench::CompileScaling(subject) => compile_scaling::run(&subject),
            Bench::CompileTime(args) => compile_time::run(args),
            Bench::FileScaling(args) => file_scaling::run(args),
            Bench::FirstUse(hosts) => first_use::run(&hosts),
            Bench::Layout(hosts) => layout::run(&hosts),
            Bench::LlvmIr => llvm_ir::run(),
            Bench::LayoutPrograms(args) => layout_programs::run(args),
            Bench::Loop(hosts) => widened_loop::run(&hosts),
            Bench::Meter(args) => pass_scaling::meter(args),
            Bench::PassScaling(args) => pass_scaling::run(args),
            Bench::Programs(args) => programs::run(args),
            Bench::Pypto => pypto::run(),
            Bench::Mlir => mlir::run(),
            Bench::Startup => startup::run(),
            Bench::AffineSplit => affine_split::run(),
            Bench::Xz(hosts) => xz::run(&hosts),
        }
    }
}
