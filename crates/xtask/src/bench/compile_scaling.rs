//! How the cost of `sidepass cc` grows with ten times the input, beside the plain compiler's.

use std::fs;

use anyhow::Result;
use sidepass_harness::{Compiler, Run, Usage, fidelity};

use crate::subject::{Subject, TRANSFORMS};

const SMALL: usize = 60;

const PRELUDE: &str = "void use(unsigned); static struct { char c; long x; char d; } padded;\n\
    void set(long x) { padded.x = x; }\n";
const PARAMETERS: &str = "(const char *a, const char *b, unsigned n, unsigned k)";

pub fn run(subject: &Subject) -> Result<()> {
    let inputs =
        [("functions", many_functions as fn(_) -> _), ("loops in one function", many_loops)];
    for compiler in subject.compilers(TRANSFORMS)? {
        let compiler = compiler.flags("-O2");
        for (what, generate) in inputs {
            println!("{compiler}, from {SMALL} to {} {what}:", 10 * SMALL);
            for (name, compiler) in [("plain", &compiler.plain()), ("with passes", &compiler)] {
                let small = cost(compiler, &generate(SMALL))?;
                let large = cost(compiler, &generate(10 * SMALL))?;
                println!("  {name:12}{}", large.growth_from(small));
            }
        }
    }
    Ok(())
}

fn cost(compiler: &Compiler, text: &str) -> Result<Usage> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("input.c");
    fs::write(&source, text)?;
    fidelity::alone(&source)(compiler, &folder.path().join("input.o")).measure()
}

/// A compare loop and a loop with an invariant and a field, different for each `n`.
fn loops(n: usize) -> String {
    format!(
        "for (i = {n}; i < n && a[i] == b[i];) i++;\nuse(i);\n\
         for (i = 0; i < n; i++) use(i + padded.x + k * (k ^ {n}));\n"
    )
}

fn many_functions(count: usize) -> String {
    let function = |n| format!("void f{n}{PARAMETERS} {{ unsigned i;\n{}}}\n", loops(n));
    format!("{PRELUDE}{}", (0..count).map(function).collect::<String>())
}

pub fn many_loops(count: usize) -> String {
    let body: String = (0..count).map(loops).collect();
    format!("{PRELUDE}void f{PARAMETERS} {{ unsigned i;\n{body}}}\n")
}
