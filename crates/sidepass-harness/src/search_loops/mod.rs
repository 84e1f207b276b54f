//! A seeded generator of searches, loops with several paths, and copy loops.
//!
//! `c/search_loops.h` runs each on some 900 inputs, against unreadable pages and canaries, with
//! outputs that overlap the input, and with cursors that lie in the array.

mod render;
mod spec;

use anyhow::Result;

use crate::Compiler;
use crate::generated_loops::{Generator, Loop, Verdict};
use spec::Spec;

/// Checks the program of `seed`, with `count` loops, under flags that the seed picks.
pub fn check(compiler: &Compiler, seed: u64, count: usize) -> Result<Vec<Verdict>> {
    let mut flag_sets = vec!["-O2"];
    if compiler.is("avx2") {
        flag_sets.extend(["-O3 -mavx2", "-O2 -msse4.2"]);
    }
    flag_sets.extend(["-O3", "-O2 -g", "-O1", "-O2 -fwrapv -fno-strict-aliasing -fPIC"]);
    let generator =
        Generator { pass: "widen-search", driver: "search_loops.h", flag_sets, generate };
    generator.check(compiler, seed, count)
}

fn generate(rng: &mut fastrand::Rng, number: usize) -> Loop {
    let spec = Spec::random(rng);
    Loop {
        functions: render::functions(&spec, number),
        table_row: render::table_row(&spec, number),
        kind: (!spec.is_volatile).then(|| format!("{:?}", spec.work)),
        must_stay: spec.is_volatile,
        description: format!("{spec:?}"),
    }
}
