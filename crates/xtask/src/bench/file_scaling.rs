//! How the cost of each pass on files grows with a function ten times larger.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use sidepass_harness::{Run, in_turns, pypto};

use crate::binaries;

const RUNS: usize = 3;

struct Input {
    name: &'static str,
    /// The size of the smaller function, in the unit that `generate` takes.
    small: usize,
    generate: fn(usize) -> String,
    passes: &'static [&'static str],
}

const INPUTS: [Input; 3] = [
    Input { name: "chain.mlir", small: 100_000, generate: chain, passes: &["normalize"] },
    Input {
        name: "nests.mlir",
        small: 200,
        generate: nests,
        passes: &["affine-simplify", "affine-split", "lower-affine"],
    },
    Input {
        name: "tiles.json",
        small: 400,
        generate: |tiles| pypto::random_graph(1, tiles as i64).to_string(),
        passes: &["normalize", "tile-cse", "tile-dce", "tile-latency"],
    },
];

#[derive(clap::Args)]
pub struct Args {
    /// Only write the inputs, into this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(folder) = args.write {
        return INPUTS.iter().try_for_each(|input| input.write(&folder));
    }
    let (sidepass, folder) = (binaries::sidepass()?, tempfile::tempdir()?);
    // A child's peak memory starts at its parent's, so another process makes the inputs.
    let mut writer = Command::new(env::current_exe()?);
    writer.args(["bench", "file-scaling", "--write"]).arg(folder.path()).succeed()?;
    for input in &INPUTS {
        println!("{}, from {} to {}:", input.name, input.small, 10 * input.small);
        for pass in input.passes {
            let commands = input.files(folder.path()).map(|(_, file)| {
                let mut command = Command::new(&sidepass);
                command.args(["opt", "-p", pass]).arg(file);
                command
            });
            let [small, large] = in_turns(commands, RUNS)?.usages();
            println!("  {pass:16}{}", large.growth_from(small));
        }
    }
    Ok(())
}

impl Input {
    fn files(&self, folder: &Path) -> [(usize, PathBuf); 2] {
        [self.small, 10 * self.small]
            .map(|size| (size, folder.join(format!("{size}.{}", self.name))))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        for (size, file) in self.files(folder) {
            fs::write(file, (self.generate)(size))?;
        }
        Ok(())
    }
}

/// Each op uses the one before it, and one from further back.
fn chain(ops: usize) -> String {
    let link = |n: usize| {
        let name = ["addi", "subi", "muli"][n % 3];
        format!("%{n} = arith.{name} %{}, %{} : i64\n", n - 1, n.saturating_sub(2 + n % 7))
    };
    let links: String = (1..=ops).map(link).collect();
    format!("func.func @f(%0: i64) -> i64 {{\n{links}return %{ops} : i64\n}}\n")
}

/// Loop nests, each with one guard that always holds and one that holds for a part of the loop.
fn nests(count: usize) -> String {
    let nest = |n: usize| {
        let low = 1 + n % 20;
        format!(
            "affine.for %i = 0 to 64 {{ affine.for %j = 0 to %n {{
               affine.if affine_set<(i, j) : (i + j + {n} >= 0)>(%i, %j) {{
                 affine.if affine_set<(i, j)[n] : (i - {low} >= 0, n - j - 2 >= 0)>(%i, %j)[%n] {{
                   affine.store %x, %m[%i - {low}, %j + 1] : memref<64x?xf32>
             }} }} }} }}\n"
        )
    };
    let body: String = (0..count).map(nest).collect();
    format!("func.func @f(%m: memref<64x?xf32>, %n: index, %x: f32) {{\n{body}return\n}}\n")
}
