//! Checks of `diff` and `normalize` on LLVM IR, with LLVM's own tools as judges.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::Run;

/// Words that may stand for one another.
const KIN: [&[&str]; 7] = [
    &["add", "sub", "mul"],
    &["and", "or", "xor"],
    &["shl", "lshr", "ashr"],
    &["zext", "sext"],
    &["sdiv", "udiv", "srem", "urem"],
    &["fadd", "fsub", "fmul", "fdiv"],
    &["eq", "ne", "slt", "sgt", "ult", "ugt", "sle", "uge"],
];
/// Words that may be left out.
const FLAGS: [&str; 10] = [
    "nsw", "nuw", "exact", "inbounds", "nneg", "disjoint", "noundef", "nonnull", "tail", "volatile",
];

/// The JSON of `sidepass diff`.
pub fn diff(sidepass: &Path, old: &Path, new: &Path, flags: &[&str]) -> Result<Value> {
    let output =
        Command::new(sidepass).args(["diff", "--json"]).args([old, new]).args(flags).output()?;
    ensure!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn require_same(sidepass: &Path, old: &Path, new: &Path, flags: &[&str], what: &str) -> Result<()> {
    let report = diff(sidepass, old, new, flags)?;
    let changes = &report["comparisons"][0]["changes"];
    ensure!(report["same"] == true, "it differs from {what}: {:.2000}", changes.to_string());
    Ok(())
}

/// Checks that a file equals itself, its twin with named values and its normal form, which it
/// writes to `normal`; and that LLVM accepts that form.
pub fn check_file(sidepass: &Path, file: &Path, twin: &Path, normal: &Path) -> Result<()> {
    require_same(sidepass, file, file, &["--locations"], "itself")?;
    require_same(sidepass, file, twin, &[], "its twin")?;
    Command::new(sidepass).args(["opt", "-pnormalize", "-o"]).args([normal, file]).succeed()?;
    require_same(sidepass, file, normal, &["--locations"], "its normal form")?;
    let warnings = Command::new("opt-22").arg("-disable-output").arg(normal).succeed()?.stderr;
    ensure!(warnings.is_empty(), "{}", String::from_utf8_lossy(&warnings));
    Ok(())
}

/// One token of one instruction, changed so that LLVM still accepts the file.
pub struct Edit {
    /// `opcode`, `flag`, `number`, `operand`, `metadata` or `attributes`.
    pub kind: &'static str,
    /// The instruction's line.
    pub line: usize,
}

impl Edit {
    /// Writes a copy of a file with one edit.
    pub fn make(file: &Path, copy: &Path, seed: u64) -> Result<Self> {
        let (text, mut rng) = (fs::read_to_string(file)?, fastrand::Rng::with_seed(seed));
        let lines: Vec<&str> = text.lines().collect();
        let is_instruction = |line: &str| {
            line.starts_with("  ") && line[2..].starts_with(|c: char| c == '%' || c.is_alphabetic())
        };
        let places: Vec<usize> = (0..lines.len()).filter(|&at| is_instruction(lines[at])).collect();
        for _ in 0..10_000 {
            let at = *rng.choice(&places).context("the file has no instruction")?;
            let Some((kind, line)) = edit_line(&lines, at, &mut rng) else { continue };
            fs::write(copy, [&lines[..at], &[&line], &lines[at + 1..]].concat().join("\n"))?;
            if Command::new("opt-22").arg("-disable-output").arg(copy).output()?.status.success() {
                return Ok(Self { kind, line: at + 1 });
            }
        }
        bail!("no edit keeps the file valid")
    }

    /// Checks that `diff` reports this instruction, and nothing else.
    pub fn check(&self, sidepass: &Path, file: &Path, copy: &Path) -> Result<()> {
        let changes = &diff(sidepass, file, copy, &[])?["comparisons"][0]["changes"];
        let is_it =
            |change: &Value| ["old", "new"].iter().all(|side| change[side]["line"] == self.line);
        let is_found = matches!(changes.as_array().map(Vec::as_slice), Some([only]) if is_it(only));
        ensure!(
            is_found,
            "the {} on line {} gives {:.2000}",
            self.kind,
            self.line,
            changes.to_string()
        );
        Ok(())
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive([' ', ',', '(', ')'])
}

fn bare(word: &str) -> &str {
    word.trim_end_matches([' ', ',', '(', ')'])
}

fn edit_line(lines: &[&str], at: usize, rng: &mut fastrand::Rng) -> Option<(&'static str, String)> {
    let mut all: Vec<&str> = words(lines[at]).collect();
    let index = rng.usize(..all.len());
    let (word, before) = (bare(all[index]), all[..index].last().map_or("", |it| bare(it)));
    let nearby =
        |reach: usize| lines[at.saturating_sub(reach)..at].iter().filter(|it| it.starts_with("  "));
    let pick = |rng: &mut fastrand::Rng, others: Vec<&str>| rng.choice(others).map(String::from);
    let (kind, new) = if let Some(kin) = KIN.iter().find(|kin| kin.contains(&word)) {
        ("opcode", pick(rng, kin.to_vec())?)
    } else if FLAGS.contains(&word) {
        ("flag", String::new())
    } else if let Ok(number) = word.parse::<i64>() {
        ("number", if before == "align" { number * 2 } else { number ^ 1 }.to_string())
    } else if word.starts_with('%') && all.get(index + 1) != Some(&"= ") && before != "label" {
        let defined = nearby(8).filter_map(|line| Some(line.trim_start().split_once(" = ")?.0));
        ("operand", pick(rng, defined.collect())?)
    } else if before == "!tbaa" {
        let nodes = nearby(50).filter_map(|line| line.split_once("!tbaa ")?.1.split(',').next());
        ("metadata", pick(rng, nodes.collect())?)
    } else if word.starts_with('#') {
        let groups = nearby(200).flat_map(|line| words(line)).map(bare);
        let groups =
            groups.filter(|it| it.strip_prefix('#').is_some_and(|it| it.parse::<u32>().is_ok()));
        ("attributes", pick(rng, groups.collect())?)
    } else {
        return None;
    };
    let changed = new.clone() + &all[index][word.len()..];
    all[index] = &changed;
    (new != word && !lines[at].contains("@llvm.dbg.")).then(|| (kind, all.concat()))
}
