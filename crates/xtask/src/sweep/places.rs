//! Edits at every place that `at=` can name.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use sidepass_harness::{Behaviour, Compiler, Edits, check_all, root};

use crate::subject::{Hosts, check_runs, pass_options};

/// How sidepass says that it cannot run at a place.
const REFUSALS: [&str; 3] = ["GCC has no pass", "does not work on one", "cannot compile without"];

/// Each program, and the flags that make GCC's lowering passes and optimizers work on it.
const PROGRAMS: [(&str, &str); 2] =
    [("lowered_late.c", "-O3 -g -fopenmp-simd"), ("classes.cpp", "-O2")];

pub fn run(hosts: &Hosts) -> Result<()> {
    let passes = |at: &str| -> Result<Vec<_>> {
        let widen = at.strip_prefix("after:").map(|_| format!("widen-compare:at={at}"));
        let all = widen.into_iter().chain([format!("scramble:at={at}")]);
        Ok(all.map(|pass| pass_options(&pass)).collect::<Result<Vec<_>>>()?.concat())
    };
    let runs = hosts.through(&["--verify"])?.into_iter().map(|it| (it.to_string(), it)).collect();
    check_runs(runs, |title, compiler| {
        let places = places(compiler)?;
        let options = places.iter().map(|at| passes(at)).collect::<Result<Vec<_>>>()?;
        let option_of = |at: &String| &options[places.partition_point(|it| it < at)];
        let outcomes = check_all(&places, |at| check(&compiler.options(option_of(at).clone())))?;
        let (refused, edits) =
            (outcomes.iter().filter(|it| it.is_none()), outcomes.iter().flatten());
        let (count, refused, edits) = (places.len(), refused.count(), edits.sum::<Edits>());
        println!("{title}: {refused} of {count} places are refused, and the rest take {edits}");
        edits.require_some()
    })
}

/// Sorted. Without a number, a place stands for every instance of its pass.
fn places(compiler: &Compiler) -> Result<Vec<String>> {
    ensure!(compiler.is("gcc"), "only GCC has named places");
    let folder = tempfile::tempdir()?;
    let source = root().join("tests/files/identity/control_flow.c");
    let listing =
        compiler.plain().flags("-fdump-passes").build(&source, &folder.path().join("a"))?;
    let words = listing.lines().filter_map(|line| line.split_whitespace().next());
    let names = words.filter_map(|word| word.strip_prefix("tree-").or(word.strip_prefix('*')));
    // Some names end in a digit of their own.
    let names =
        names.flat_map(|name| [name, name.trim_end_matches(|it: char| it.is_ascii_digit())]);
    let places = names.flat_map(|name| [format!("after:{name}"), format!("instead:{name}")]);
    Ok(places.collect::<BTreeSet<_>>().into_iter().collect())
}

/// Gives `None` if the place is refused.
fn check(compiler: &Compiler) -> Result<Option<Edits>> {
    let mut remarks = Vec::new();
    for (file, flags) in PROGRAMS {
        let source = root().join("tests/files/identity").join(file);
        let compiler = compiler.flags(flags).flags("-w -fchecking=2");
        match Behaviour::plain(&compiler, &source)?.check(&compiler, &source) {
            Ok(more) => remarks.extend(more),
            Err(error) if REFUSALS.iter().any(|it| format!("{error:#}").contains(it)) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(Some(Edits::among(&remarks)))
}
