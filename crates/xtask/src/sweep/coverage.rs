//! The coverage example on Lua, against gcov and under AFL.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sidepass_harness::{Compiler, Project, Run, afl_map, files_in};

use crate::subject::{Hosts, pass_options};

const SCRIPTS: [&str; 3] =
    ["return 1 + 2", "return ('abc'):rep(9):find('c.b')", "table.sort({3, 1, 2})"];

pub fn run(hosts: &Hosts) -> Result<()> {
    let lua: Project = "lua".parse()?;
    let expected = entered_by_gcov(&lua)?;
    for compiler in hosts.through(&pass_options("edge-coverage")?)? {
        let folder = tempfile::tempdir()?;
        let program = lua.build(&compiler.flags("-O2"), folder.path())?;
        let entered = entered_by_example(&lua, &compiler, &program)?;
        let differences: Vec<_> = entered.symmetric_difference(&expected).collect();
        ensure!(differences.is_empty(), "the pass and gcov disagree about {differences:?}");
        println!("{compiler}: the pass and gcov report the same {} functions", entered.len());

        let sizes = distinct_maps(&program)?;
        println!(
            "{compiler}: afl-showmap sees a different map for each script, of {sizes:?} edges"
        );
    }
    Ok(())
}

/// Each as `FILE:FUNCTION`.
fn entered_by_gcov(lua: &Project) -> Result<BTreeSet<String>> {
    let folder = tempfile::tempdir()?;
    let gcc: Compiler = "gcc -O0 --coverage".parse()?;
    lua.exercise(&gcc, &lua.build(&gcc, folder.path())?)?;
    let mut gcov = Command::new("gcov");
    gcov.args(["--json-format", "--stdout"]).args(files_in(folder.path(), &["gcda"])?);

    let mut entered = BTreeSet::new();
    for line in gcov.text()?.lines() {
        let unit: serde_json::Value = serde_json::from_str(line)?;
        for file in unit["files"].as_array().context("gcov lists no files")? {
            let functions = file["functions"].as_array().context("gcov lists no functions")?;
            for function in functions.iter().filter(|function| function["execution_count"] != 0) {
                let names = file["file"].as_str().zip(function["name"].as_str());
                entered.extend(names.map(|(file, function)| format!("{file}:{function}")));
            }
        }
    }
    Ok(entered)
}

fn entered_by_example(
    lua: &Project,
    compiler: &Compiler,
    program: &Path,
) -> Result<BTreeSet<String>> {
    let report = program.with_extension("tsv");
    compiler.run(program).env("EDGE_COVERAGE_FILE", &report).stdin(lua.workload()?).succeed()?;
    let entry = |line: &str| {
        let [function, place, counts] = line.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let file = place.rsplit_once(':')?.0;
        // glibc defines some functions inline only when optimizing, and gcov's build is not.
        let is_lua = !file.starts_with("/usr/include/");
        (is_lua && counts.split(' ').next()? != "0").then(|| format!("{file}:{function}"))
    };
    Ok(fs::read_to_string(report)?.lines().filter_map(entry).collect())
}

/// The number of edges in the map of each script.
fn distinct_maps(program: &Path) -> Result<Vec<usize>> {
    let mut maps = Vec::new();
    for script in SCRIPTS {
        let file = program.with_extension("script");
        fs::write(&file, script)?;
        let map = afl_map(Command::new(program).arg(file))?;
        // Lua hashes addresses, so the counts vary a little from run to run.
        let edges: BTreeSet<String> =
            map.lines().filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect();
        let is_new = |other: &BTreeSet<String>| other.symmetric_difference(&edges).count() > 20;
        ensure!(maps.iter().all(is_new), "`{script}` has the map of another script");
        maps.push(edges);
    }
    Ok(maps.iter().map(BTreeSet::len).collect())
}
