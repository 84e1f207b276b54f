//! A seeded generator of loops that look for the first difference between two arrays.
//!
//! One program holds many loops, each in its own function. Its driver runs each loop on some
//! 1,500 inputs: all lengths and alignments, limits beyond the arrays, counters that wrap, and
//! unreadable pages before and behind either array.

mod render;
mod spec;

use anyhow::Result;

use crate::Compiler;
use crate::generated_loops::{Generator, Loop, Verdict};
use spec::{Spec, Twist};

/// Checks the program of `seed`, with `count` loops, under flags that the seed picks.
pub fn check(compiler: &Compiler, seed: u64, count: usize) -> Result<Vec<Verdict>> {
    let flag_sets = flag_sets(compiler);
    let generator =
        Generator { pass: "widen-compare", driver: "compare_loops.h", flag_sets, generate };
    generator.check(compiler, seed, count)
}

/// One set for each way to compare comes first, so that a few seeds cover them all.
fn flag_sets(compiler: &Compiler) -> Vec<&'static str> {
    let mut sets = vec!["-O2"];
    if compiler.is("x86_64") || compiler.is("aarch64") {
        sets.push("-O2 -mgeneral-regs-only");
    }
    if compiler.is("avx2") {
        sets.extend(["-O3 -mavx2", "-O2 -mavx2 -mbmi"]);
    }
    if compiler.is("x86_64") {
        sets.push("-O3 -mno-sse2");
    }
    sets.extend(["-O3", "-O2 -g", "-O1", "-Os", "-O2 -fwrapv -fno-strict-aliasing -fPIC"]);
    sets
}

fn generate(rng: &mut fastrand::Rng, number: usize) -> Loop {
    let spec = Spec::random(rng);
    Loop {
        functions: render::functions(&spec, number),
        table_row: render::table_row(&spec, number),
        kind: spec.twist.is_none().then(|| "Compare".into()),
        must_stay: spec.twist == Some(Twist::Volatile),
        description: format!("{spec:?}"),
    }
}
