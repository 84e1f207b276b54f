//! xz with its portable byte loop, built with and without `widen-compare`. This is also the demo.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, read_remarks, sample_text};

use crate::subject::Hosts;

const INPUT_BYTES: usize = 3_000_000;
const ROUNDS: usize = 7;

/// Selects the code of xz's authors that compares a word at a time.
const BY_HAND: &str = "-DTUKLIB_FAST_UNALIGNED_ACCESS";

pub fn run(hosts: &Hosts) -> Result<()> {
    let xz: Project = "xz".parse()?;
    for compiler in hosts.through(&["-p", "widen-compare"])? {
        let compiler = compiler.flags("-O2");
        let folder = tempfile::tempdir()?;
        let remarks = folder.path().join("remarks.jsonl");
        println!("Building xz with `{compiler}`");
        let plain = xz.build(&compiler.plain(), &folder.path().join("plain"))?;
        println!("Building xz with `sidepass cc -p widen-compare {compiler}`");
        let widened = xz.build(&compiler.remarks_to(&remarks), &folder.path().join("widened"))?;
        print_changed_loops(&remarks)?;
        println!("\nBuilding xz with its own hand-written compare, for reference");
        let by_hand = xz.build(&compiler.plain().flags(BY_HAND), &folder.path().join("by-hand"))?;
        race(&compiler, [&plain, &widened, &by_hand])?;
    }
    Ok(())
}

fn print_changed_loops(remarks: &Path) -> Result<()> {
    let mut places: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for remark in read_remarks(remarks)?.into_iter().filter(|remark| remark.kind == "applied") {
        let file = remark.file.unwrap_or_default();
        let name = file.rsplit('/').next().unwrap_or_default();
        let place = format!("{name}:{}", remark.line.unwrap_or_default());
        places.entry(place).or_default().extend(remark.function);
    }
    ensure!(!places.is_empty(), "widen-compare changed no loop");
    println!("\nLoops widened: {}", places.values().map(Vec::len).sum::<usize>());
    for (place, mut functions) in places {
        functions.sort();
        for same in functions.chunk_by(PartialEq::eq) {
            println!("{:5} in {:32} {place}", same.len(), same[0]);
        }
    }
    Ok(())
}

/// Checks that the first two programs compress alike, then times all in turn.
fn race(compiler: &Compiler, programs: [&Path; 3]) -> Result<()> {
    let command = |program| {
        let mut command = compiler.run(program);
        command.arg("compress-only").stdin(sample_text(INPUT_BYTES)?);
        anyhow::Ok(command)
    };
    let expected = command(programs[0])?.succeed()?.stdout;
    ensure!(command(programs[1])?.succeed()?.stdout == expected, "the compressed bytes differ");
    let size = expected.len();
    println!(
        "\nThe first 3 MB of sqlite3.c, at preset 6: the {size} compressed bytes are identical."
    );

    let mut least = [Duration::MAX; 3];
    for _ in 0..ROUNDS {
        for (program, least) in programs.iter().zip(&mut least) {
            *least = command(program)?.measure()?.cpu.min(*least);
        }
    }
    let [plain, widened, by_hand] = least.map(|time| time.as_secs_f64());
    println!("  plain          {plain:.3} s");
    println!("  widen-compare  {widened:.3} s, {:.2} times as fast", plain / widened);
    println!("  by hand        {by_hand:.3} s, {:.2} times as fast", plain / by_hand);
    Ok(())
}
