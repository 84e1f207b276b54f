//! `diff --cc`: two compiles of one source.
//!
//! Two Clangs are asked for their LLVM IR. With a GCC on either side, both are compared in the
//! `host` dialect, as `identity` sees them at the late stage. That shows neither the initializers
//! of globals nor what the code generator does, so if it is the same, the objects are compared.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags};
use serde_json::json;
use sidepass_diff::DiffOptions;
use sidepass_ir::Module;

use super::both;
use crate::change::{Change, Kind, Outcome, Section, Step};
use crate::format;

struct Compiled {
    module: Module,
    /// What the program loads, by the name of the section; empty for LLVM IR.
    sections: BTreeMap<String, Vec<Loaded>>,
}

#[derive(PartialEq)]
struct Loaded {
    size: u64,
    bytes: Vec<u8>,
    /// The offset of each, the name of its symbol or section, and its addend.
    relocations: Vec<(u64, String, i64)>,
    /// The offset and the name of each that other objects can see.
    symbols: BTreeSet<(u64, String)>,
}

pub fn compare(commands: [&String; 2], source: &Path, options: &DiffOptions) -> Result<Step> {
    ensure!(source.is_file(), "there is no file {}", source.display());
    let words = both(commands.map(|command| {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        words.with_context(|| format!("--cc '{command}' is not a command"))
    }))?;
    let emits_llvm = words.iter().all(|words| is_clang(words));
    let sides = [0, 1].map(|side| (commands[side], &words[side]));
    let [old, new] = both(format::on_both(sides, |(command, words)| {
        compile(words, source, emits_llvm)
            .with_context(|| format!("cannot compile with '{command}'"))
    })?)?;
    let [old_name, new_name] =
        commands.map(|command| Some(format!("{command} {}", source.display())));
    let mut changes = format::diff(old.module, new.module, options)?;
    let names: BTreeSet<_> = old.sections.keys().chain(new.sections.keys()).collect();
    let differing = names.into_iter().filter(|&it| old.sections.get(it) != new.sections.get(it));
    let differing: Vec<_> = differing.map(|name| changed_section(name)).collect();
    if changes.sections.is_empty() && !differing.is_empty() {
        let (title, function) =
            ("the objects, whose functions had the same IR".into(), "object".into());
        changes.sections.push(Section {
            title,
            function,
            changes: differing,
            ..Section::default()
        });
    }
    Ok(Step::between(old_name, new_name, Outcome::Compared(changes)))
}

fn changed_section(name: &str) -> Change {
    let side = json!({"line": 0, "text": name});
    Change {
        kind: Kind::Changed,
        old: None,
        new: None,
        heading: Some(format!("section {name}")),
        details: Vec::new(),
        around: None,
        causes: Vec::new(),
        likeness: None,
        json: json!({"kind": "changed", "old_symbol": "object", "new_symbol": "object", "old": side, "new": side}),
    }
}

fn loaded_sections(object: &[u8]) -> Result<BTreeMap<String, Vec<Loaded>>> {
    let file = object::File::parse(object)?;
    let target_name = |target| -> Result<String> {
        let RelocationTarget::Symbol(index) = target else { return Ok(String::new()) };
        let symbol = file.symbol_by_index(index)?;
        Ok(match symbol.section_index().filter(|_| symbol.is_local()) {
            Some(at) => format!("{}+{}", file.section_by_index(at)?.name()?, symbol.address()),
            None => symbol.name()?.into(),
        })
    };
    let mut symbols = BTreeMap::<_, BTreeSet<_>>::new();
    for symbol in file.symbols().filter(ObjectSymbol::is_global) {
        let in_section = symbols.entry(symbol.section_index().map(|index| index.0)).or_default();
        in_section.insert((symbol.address(), symbol.name()?.to_owned()));
    }
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for section in file.sections() {
        let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
        if sh_flags & u64::from(object::elf::SHF_ALLOC) == 0 {
            continue;
        }
        let relocations = section.relocations().map(|(offset, relocation)| {
            Ok((offset, target_name(relocation.target())?, relocation.addend()))
        });
        all.entry(section.name()?.to_owned()).or_default().push(Loaded {
            size: section.size(),
            bytes: section.data()?.to_vec(),
            relocations: relocations.collect::<Result<_>>()?,
            symbols: symbols.remove(&Some(section.index().0)).unwrap_or_default(),
        });
    }
    Ok(all)
}

fn is_clang(words: &[String]) -> bool {
    let output = Command::new(&words[0]).args(&words[1..]).arg("--version").output();
    output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains("clang version"))
}

fn compile(words: &[String], source: &Path, emits_llvm: bool) -> Result<Compiled> {
    let folder = tempfile::tempdir()?;
    let mut command;
    if emits_llvm {
        command = Command::new(&words[0]);
        command.args(&words[1..]).args(["-S", "-emit-llvm"]);
    } else {
        command = Command::new(env::current_exe()?);
        command.args(["cc", "-p", "identity:at=late", "--dump-ir"]).arg(folder.path());
        command.args(words).arg("-c");
    }
    let output = folder.path().join(if emits_llvm { "out.ll" } else { "out.o" });
    // With link-time optimization, the compile would stop short of the optimized code.
    let status =
        command.arg("-fno-lto").arg(source).arg("-o").arg(&output).stdin(Stdio::null()).status()?;
    ensure!(status.success(), "it ended with {status}");
    let dumps = format::files_in(folder.path())?;
    let is_result = |name: &&std::path::PathBuf| {
        let name = name.to_string_lossy();
        name == "out.ll" || name.contains("identity") && name.ends_with(".after.mlir")
    };
    let module = match dumps.iter().find(is_result) {
        Some(name) => format::load_to_compare(&folder.path().join(name))?,
        // The source has no function.
        None => sidepass_mlir::new_module(),
    };
    let sections = if emits_llvm { BTreeMap::new() } else { loaded_sections(&fs::read(output)?)? };
    Ok(Compiled { module, sections })
}
