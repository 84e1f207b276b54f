//! A seeded generator of loops that look for the first difference between two arrays.
//!
//! One program holds many loops, each in its own function. Its driver runs each loop on some
//! 1,500 inputs: all lengths and alignments, limits beyond the arrays, counters that wrap, and
//! unreadable pages before and behind either array.

mod render;
mod spec;

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::{Behaviour, Compiler, Remark, c_file};
use spec::{Spec, Twist};

/// What the pass made of one loop that is a plain search for the first mismatch.
pub struct Verdict {
    /// Where the loop is, how it was compiled and how it is spelt.
    pub description: String,
    /// Whether it got an `applied` remark.
    pub widened: bool,
    /// The first `missed` remark about it.
    pub reason: Option<String>,
}

struct Program {
    path: PathBuf,
    /// Each loop, with its lines.
    loops: Vec<(Spec, Range<u32>)>,
}

/// Checks the program of `seed`, with `count` loops, under flags that the seed picks.
pub fn check(compiler: &Compiler, seed: u64, count: usize) -> Result<Vec<Verdict>> {
    let program = Program::generate(seed, count)?;
    let choices = flag_sets(compiler);
    let flags = choices[seed as usize % choices.len()];
    let place = format!("{} {flags}", program.path.display());
    let compiler = compiler.flags(flags).flags("-Wall -Wextra");
    let plain = Behaviour::plain(&compiler, &program.path)?;
    ensure!(plain.exit == 0, "{place}: the program fails without the passes:\n{}", plain.stdout);
    let remarks = plain.check(&compiler, &program.path).context(place.clone())?;

    let mut verdicts = Vec::new();
    for (number, (spec, lines)) in program.loops.iter().enumerate() {
        let find = |kind: &str| {
            let in_loop = |remark: &Remark| remark.line.is_some_and(|line| lines.contains(&line));
            remarks.iter().find(|it| it.pass == "widen-compare" && it.kind == kind && in_loop(it))
        };
        let widened = find("applied").is_some();
        let description = format!("{place}, loop {number}: {spec:?}");
        ensure!(!(widened && spec.twist == Some(Twist::Volatile)), "widened {description}");
        if spec.twist.is_none() {
            let reason = find("missed").map(|remark| remark.message.clone());
            verdicts.push(Verdict { description, widened, reason });
        }
    }
    Ok(verdicts)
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

impl Program {
    /// Writes it under `target/`, where it stays for a look after a failure.
    fn generate(seed: u64, count: usize) -> Result<Program> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = fs::read_to_string(c_file("compare_loops.h"))?;
        let mut next_line = text.lines().count() as u32 + 1;
        let (mut loops, mut table) = (Vec::new(), String::new());
        for number in 0..count {
            let spec = Spec::random(&mut rng);
            let functions = render::functions(&spec, number);
            let first_line = next_line;
            next_line += functions.lines().count() as u32;
            loops.push((spec, first_line..next_line));
            text += &functions;
            table += &render::table_row(&spec, number);
        }
        text += &format!("static const struct loop loops[] = {{\n{table}}};\n");
        text += &format!("int main(void) {{ return drive(loops, {count}); }}\n");

        let path = crate::work_folder("compare-loops")?.join(format!("{seed}-{count}.c"));
        crate::write_atomically(&path, text.as_bytes())?;
        Ok(Program { path, loops })
    }
}
