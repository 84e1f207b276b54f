//! `-p identity` on real code: the same objects, and dumps that `mlir-opt` accepts.

use anyhow::{Result, ensure};
use sidepass_harness::cases::Case;
use sidepass_harness::fidelity::{self, Compile};
use sidepass_harness::{Compiler, Language, Project, check_all};

use crate::subject::Hosts;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// What to compile: projects, or `cases` for the C++ programs of ../shared/cases
    #[arg(default_values = ["cases", "zlib", "xz", "lua", "sqlite"])]
    names: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.hosts.through(&["-p", "identity"])? {
        for name in &args.names {
            let dumps = match name.as_str() {
                "cases" => check_cases(&compiler)?,
                _ => check_project(&compiler, &name.parse()?)?,
            };
            let (files, dumps) = (dumps.len(), dumps.iter().sum::<usize>());
            ensure!(dumps > 0, "{name} left no dump");
            println!(
                "{compiler}, {name}: {files} objects are identical with and without -g; \
                 mlir-opt accepts {dumps} dumps"
            );
        }
    }
    Ok(())
}

fn check_cases(compiler: &Compiler) -> Result<Vec<usize>> {
    let mut cases = Case::all(compiler)?;
    cases.retain(|case| Language::of(&case.path) == Language::Cxx);
    check_all(cases, |case| check(&compiler.flags(&case.flags), fidelity::alone(&case.path)))
}

fn check_project(compiler: &Compiler, project: &Project) -> Result<Vec<usize>> {
    check_all(project.units(), |unit| check(compiler, unit.compile()))
}

fn check(compiler: &Compiler, compile: impl Compile) -> Result<usize> {
    fidelity::check_identical(&compiler.flags("-O2"), &compile)?;
    fidelity::with_checked_dumps(&compiler.flags("-O2 -g"), |compiler| {
        fidelity::check_identical(compiler, &compile).map(drop)
    })
}
