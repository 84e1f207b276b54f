//! The `sidepass` command.

use clap::Parser;

/// Write a compiler pass once, in safe Rust, and run it in stock GCC or Clang.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Cli {}

fn main() {
    Cli::parse();
}
