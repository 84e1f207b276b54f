//! Checks `diff --log` line by line, against a second log of the same run in which every dump is
//! of the whole program. That one is read as plain text: who changed a function, and how many ops
//! of each kind it has.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::Run;

type Counts = BTreeMap<String, i64>;

/// What a compiler's text looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// The log of `clang`.
    Llvm,
    /// The log of `mlir-opt`.
    Mlir,
}

/// How many lines of a summary were checked.
#[derive(Debug, Default)]
pub struct Checked {
    /// The dumps of the log.
    pub dumps: usize,
    /// The lines about a function that name one pass.
    pub certain: usize,
    /// Those that name several.
    pub shared: usize,
    /// Those about a loop.
    pub loops: usize,
}

#[derive(Clone, Default, PartialEq)]
struct Function {
    /// Without the numbers of metadata and attribute groups.
    text: String,
    counts: Counts,
}

impl Syntax {
    fn flags(self, is_whole: bool) -> &'static [&'static str] {
        let all: &[_] = match self {
            Self::Llvm => &["-mllvm", "-print-after-all", "-mllvm", "-print-module-scope"],
            Self::Mlir => &[
                "--mlir-print-ir-after-all",
                "--mlir-disable-threading",
                "--mlir-print-ir-module-scope",
            ],
        };
        if is_whole { all } else { &all[..2] }
    }

    fn op_name(self, line: &str) -> Option<&str> {
        let code = line.trim_start();
        let code = if code.starts_with('%') { code.split_once(" = ")?.1 } else { code };
        let mut words = code.split([' ', '(']).filter(|word| !word.ends_with("tail"));
        let name = words.next()?.trim_matches('"');
        match (self, name) {
            (Self::Llvm, _) if line.starts_with("   ") || !line.starts_with("  ") => None,
            (Self::Mlir, "return") => Some("func.return"),
            (Self::Mlir, "call") => Some("func.call"),
            _ => name.starts_with(char::is_alphabetic).then_some(name),
        }
    }

    fn functions(self, dump: &str) -> HashMap<String, Function> {
        let (mut all, mut open) = (HashMap::new(), None::<(String, Function)>);
        let mut attributes = "";
        for line in dump.lines() {
            let (starts, end) = match self {
                Self::Llvm => (line.starts_with("define "), "}"),
                Self::Mlir => (line.contains(".func ") && line.ends_with('{'), "  }"),
            };
            if starts {
                let name = line.split_once('@').and_then(|it| it.1.split('(').next());
                let function = Function { text: attributes.into(), ..Function::default() };
                open = Some((format!("@{}", name.unwrap_or_default()), function));
            }
            attributes = if line.starts_with("; Function Attrs") { line } else { "" };
            let Some((_, function)) = &mut open else { continue };
            for piece in line.split_inclusive(['!', '#']) {
                function.text += piece.trim_start_matches(|c: char| c.is_ascii_digit());
            }
            let name =
                if starts && self == Self::Llvm { Some("define") } else { self.op_name(line) };
            name.into_iter().for_each(|name| *function.counts.entry(name.into()).or_default() += 1);
            all.extend(open.take_if(|_| line == end));
        }
        all
    }
}

fn counts_of(line: &Value) -> Counts {
    let side = |key: &str, sign: i64| {
        let counts = line[key].as_object().into_iter().flatten();
        counts.map(move |(name, count)| (name.clone(), sign * count.as_i64().unwrap_or(0)))
    };
    side("added", 1).chain(side("removed", -1)).collect()
}

fn growth(old: &Counts, new: &Counts) -> Counts {
    let of = |name| new.get(name).unwrap_or(&0) - old.get(name).unwrap_or(&0);
    let all = old.keys().chain(new.keys()).map(|name| (name.clone(), of(name)));
    all.filter(|&(_, count)| count != 0).collect()
}

/// Runs a compiler twice, and checks each line about a function with a body. It also checks that
/// no change in the number of a function's ops goes unreported.
pub fn check(sidepass: &Path, syntax: Syntax, compile: impl Fn() -> Command) -> Result<Checked> {
    let [log, truth] =
        [false, true].map(|is_whole| compile().args(syntax.flags(is_whole)).succeed());
    let (file, truth) = (tempfile::NamedTempFile::new()?, String::from_utf8(truth?.stderr)?);
    fs::write(&file, log?.stderr)?;
    let output =
        Command::new(sidepass).args(["diff", "--json", "--log"]).arg(file.path()).output()?;
    ensure!(output.status.code() == Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let steps = report["comparisons"].as_array().map_or(&[][..], Vec::as_slice);
    let dumps = truth.split("IR Dump After ").skip(1).filter_map(|dump| dump.split_once('\n'));
    let dumps: Vec<_> = dumps.filter(|(title, _)| !title.ends_with("***:")).collect();
    ensure!(steps.len() == dumps.len(), "{} steps for {} dumps", steps.len(), dumps.len());

    let mut checked = Checked { dumps: dumps.len(), ..Checked::default() };
    let (mut state, none) = (syntax.functions(dumps[0].1), Function::default());
    // For each function, the counts that were last reported, and who has changed it since.
    let mut reported: HashMap<_, _> =
        state.iter().map(|(name, it)| (name.clone(), it.counts.clone())).collect();
    let mut culprits = HashMap::<String, Vec<&str>>::new();
    for (step, &(title, text)) in steps.iter().zip(&dumps).skip(1) {
        let before = std::mem::replace(&mut state, syntax.functions(text));
        if state.is_empty() {
            state = before.clone();
        }
        for name in
            state.keys().chain(before.keys()).filter(|&name| state.get(name) != before.get(name))
        {
            culprits.entry(name.clone()).or_default().push(title);
        }
        for line in step["functions"].as_array().into_iter().flatten() {
            let name = line["name"].as_str().unwrap_or_default();
            if !state.contains_key(name) && !reported.contains_key(name) {
                continue;
            }
            let place = format!("line {} of the log, {line}", step["line"]);
            let (old, new) = (before.get(name).unwrap_or(&none), state.get(name).unwrap_or(&none));
            let passes: Vec<_> =
                line["passes"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            if line["in_loop"] == true {
                let (counts, truth) = (counts_of(line), growth(&old.counts, &new.counts));
                ensure!(old != new, "{place}: that pass changed nothing");
                ensure!(counts.is_empty() || counts == truth, "{place}: the counts are {truth:?}");
                checked.loops += 1;
                continue;
            }
            let is_named = |title: &&str| {
                passes.iter().any(|&pass| title.starts_with(pass) || pass == "an earlier pass")
            };
            let culprits = culprits.remove(name).unwrap_or_default();
            ensure!(culprits.last().is_some_and(is_named), "{place}: it was {culprits:?}");
            let last = reported.insert(name.into(), new.counts.clone()).unwrap_or_default();
            let truth = growth(&last, &new.counts);
            ensure!(counts_of(line) == truth, "{place}: the counts are {truth:?}");
            let own = growth(&old.counts, &new.counts);
            ensure!(passes.len() > 1 || old != new && own == truth, "{place}: it was {culprits:?}");
            *if passes.len() == 1 { &mut checked.certain } else { &mut checked.shared } += 1;
        }
    }
    for (name, function) in &state {
        ensure!(reported.get(name) == Some(&function.counts), "a change of {name} is not reported");
    }
    Ok(checked)
}

/// A pipeline from linalg on tensors to the LLVM dialect.
pub const LINALG_TO_LLVM: &str = "--pass-pipeline=builtin.module(symbol-dce,func.func(canonicalize,cse),\
    one-shot-bufferize{bufferize-function-boundaries},func.func(convert-linalg-to-affine-loops,\
    affine-loop-tile{tile-size=4},lower-affine,loop-invariant-code-motion,cse),expand-strided-metadata,\
    convert-scf-to-cf,canonicalize,convert-math-to-llvm,convert-arith-to-llvm,finalize-memref-to-llvm,\
    convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts)";
