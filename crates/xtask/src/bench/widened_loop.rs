//! The widened loop against the same compiler at -O3.

use std::path::Path;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Language, Run};

use crate::subject::Hosts;

/// How many bytes come before the one that ends the loop.
const LENGTHS: [usize; 8] = [0, 1, 4, 8, 16, 64, 273, 4096];

/// In the order of `c/kernels.c`.
const SPELLINGS: [&str; 8] = [
    "while (++len != max)",
    "while (len < max && ..)",
    "for (size_t i ..)",
    "two pointers",
    "search: one byte",
    "search: a class",
    "paths: escapes",
    "copy: until a class",
];

pub fn run(hosts: &Hosts) -> Result<()> {
    for compiler in hosts.through(&["-p", "widen-compare", "-p", "widen-search"])? {
        let rows = time(&compiler.flags("-O3"))?;
        println!("{compiler} -O3: speed-up of the widened loop, by the length of its run");
        print_row("", LENGTHS.iter().map(usize::to_string));
        for (spelling, times) in SPELLINGS.iter().zip(&rows) {
            print_row(spelling, times.chunks(2).map(|pair| format!("{:.2}", pair[0] / pair[1])));
        }
        for (side, name) in ["first row, plain ns", "first row, widened ns"].iter().enumerate() {
            print_row(name, rows[0].chunks(2).map(|pair| format!("{:.1}", pair[side])));
        }
    }
    Ok(())
}

/// For each spelling and length, the plain time and then the widened time.
fn time(compiler: &Compiler) -> Result<Vec<Vec<f64>>> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("c");
    let folder = sidepass_harness::work_folder("bench-loop")?;
    let plain = compiler.plain();
    let mut link = plain.command(Language::C);
    for (side, compiler) in [("plain", &plain), ("widened", compiler)] {
        let object = folder.join(side).with_extension("o");
        let mut compile = compiler.flags(&format!("-DSIDE={side} -c")).command(Language::C);
        compile.arg(sources.join("kernels.c")).arg("-o").arg(&object).succeed()?;
        link.arg(object);
    }
    let program = folder.join("time_kernels");
    link.arg(sources.join("time_kernels.c")).arg("-o").arg(&program).succeed()?;

    let table = plain.run(&program).args(LENGTHS.map(|length| length.to_string())).text()?;
    let parse = |line: &str| line.split_whitespace().map(str::parse).collect::<Result<_, _>>();
    let rows: Vec<Vec<f64>> = table.lines().map(parse).collect::<Result<_, _>>()?;
    ensure!(rows.len() == SPELLINGS.len(), "expected a row for each spelling:\n{table}");
    Ok(rows)
}

fn print_row(label: &str, cells: impl Iterator<Item = String>) {
    println!("  {label:24}{}", cells.map(|cell| format!("{cell:>8}")).collect::<String>());
}
