//! xz with its portable byte loop, built with and without `widen-compare`. The demo starts with it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, in_turns, parsers, read_remarks, sample_text};

use crate::subject::Hosts;

const INPUT_BYTES: usize = 3_000_000;
const ROUNDS: usize = 5;

const DATA: [(&str, &str); 2] = [("XML: Gio-2.0.gir", "gio"), ("JSON: service-2.json", "ec2")];

/// Selects the code of xz's authors that compares a word at a time.
const BY_HAND: &str = "-DTUKLIB_FAST_UNALIGNED_ACCESS";

pub fn run(hosts: &Hosts) -> Result<()> {
    let xz: Project = "xz".parse()?;
    let samples = tempfile::tempdir()?;
    let inputs = inputs(samples.path())?;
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
        println!(
            "\nTimes as fast as the plain build, at preset 6: the median of {ROUNDS} rounds, and the range"
        );
        println!("  {:30}{:>8}  {:22}by hand", "input", "plain", "widen-compare");
        for (name, input) in &inputs {
            race(&compiler, name, input, [&plain, &widened, &by_hand])?;
        }
        println!("The compressed bytes are identical.");
    }
    Ok(())
}

/// The start of each kind of file, with its name.
fn inputs(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = vec![("C: sqlite3.c".to_owned(), sample_text(INPUT_BYTES)?)];
    for (name, data) in DATA {
        match parsers::data(data).and_then(|path| Ok(File::open(path)?)) {
            Ok(file) => files.push((name.to_owned(), file)),
            Err(error) => println!("Left out {name}, which comes from Debian's archive: {error:#}"),
        }
    }
    let cut = |(index, (name, file)): (usize, (String, File))| {
        let path = folder.join(index.to_string());
        io::copy(&mut file.take(INPUT_BYTES as u64), &mut File::create(&path)?)?;
        Ok((name, path))
    };
    files.into_iter().enumerate().map(cut).collect()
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

/// Checks that the first two programs compress alike, then times all in turns.
fn race(compiler: &Compiler, name: &str, input: &Path, programs: [&Path; 3]) -> Result<()> {
    let mut commands = programs.map(|program| {
        let run = compiler.run(program);
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$@" compress-only <"$0""#]).arg(input);
        shell.arg(run.get_program()).args(run.get_args());
        shell
    });
    let expected = commands[0].succeed()?.stdout;
    ensure!(commands[1].succeed()?.stdout == expected, "the compressed bytes differ");
    let rounds = in_turns(commands, ROUNDS)?;
    let (plain, widened) = (rounds.usage(0).cpu, rounds.speedup(1).to_string());
    println!("  {name:30}{plain:>8.2?}  {widened:22}{}", rounds.speedup(2));
    Ok(())
}
