//! Checks of struct reordering, against the plain compiler and against pahole.

mod generator;
mod idioms;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub use idioms::{Idiom, crossed_idioms, idioms, more_idioms};

use crate::{Behaviour, Compiler, Language, Remark, Run};

/// The options of `sidepass cc` that plan and reorder in one command.
pub const WHOLE_PROGRAM: [&str; 2] = ["-p", "struct-reorder:whole-program=true"];

/// The same, with a random legal order and gaps for each struct that is accepted.
pub fn shuffled(seed: u64) -> [String; 2] {
    ["-p".into(), format!("{},shuffle={seed}", WHOLE_PROGRAM[1])]
}

/// Checks that the program of `seed` keeps its result when reordered, shuffled, and when patched. `compiler`
/// is behind `sidepass cc`, with no pass. Returns how many structs were reordered.
pub fn check_generated(sidepass: &Path, compiler: &Compiler, seed: u64) -> Result<usize> {
    let text = generator::program(seed);
    let source = crate::work_folder("struct-programs")?.join(format!("{seed}.c"));
    crate::write_atomically(&source, text.as_bytes())?;
    let compiler =
        compiler.flags("-w").flags(["-O0", "-O2", "-O1 -g", "-O0 -g"][seed as usize % 4]);
    let plain = Behaviour::plain(&compiler.flags("-O0"), &source)?;
    ensure!(plain.exit == 0, "the plain build fails");
    let remarks = plain.check(&compiler.options(WHOLE_PROGRAM), &source)?;
    plain.check(&compiler.options(shuffled(seed)), &source)?;

    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("main.c"), text)?;
    patch_in_place(sidepass, &compiler, folder.path(), "main.c")?;
    let patched =
        Behaviour::observe(&compiler.plain().flags("-O0"), &folder.path().join("main.c"), None)?;
    ensure!(patched.stdout == plain.stdout, "the patched source prints something else");
    Ok(remarks.iter().filter(|remark| remark.kind == "applied").count())
}

/// Checks that a csmith program with many structs and little else keeps its result when shuffled.
/// Returns how many structs were, or `None` if the program never ends.
pub fn check_csmith(compiler: &Compiler, seed: u64) -> Result<Option<usize>> {
    let folder = tempfile::tempdir()?;
    let mut csmith = Command::new("csmith");
    csmith.args(["--seed", &seed.to_string(), "--max-funcs", "2", "--max-block-depth", "3"]);
    // Most programs have none of what is refused at sight.
    csmith.args(
        ["--no-packed-struct", "--no-unions", "--no-bitfields"].iter().take(seed as usize % 4),
    );
    let source = crate::work_folder("struct-programs")?.join(format!("csmith-{seed}.c"));
    crate::write_atomically(&source, &csmith.current_dir(&folder).succeed()?.stdout)?;

    let compiler = compiler.flags("-w -I/usr/include/csmith").cpu_limit(1);
    let plain = Behaviour::observe(&compiler.plain(), &source, None)?;
    if plain.exit != 0 {
        return Ok(None);
    }
    let level = ["-O2", "-O0 -g", "-O1"][seed as usize % 3];
    let remarks = plain.check(&compiler.flags(level).options(shuffled(seed)), &source)?;
    Ok(Some(remarks.iter().filter(|remark| remark.kind == "applied").count()))
}

/// Plans what `build` compiles, in `folder`, which is emptied first. Returns a compiler that follows
/// the plan, and the plan's summary.
pub fn plan(
    sidepass: &Path,
    compiler: &Compiler,
    folder: &Path,
    shuffle: Option<u64>,
    build: impl FnOnce(&Compiler) -> Result<()>,
) -> Result<(Compiler, String)> {
    fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder))?;
    let (facts, plan) = (folder.join("facts"), folder.join("plan.toml"));
    build(&compiler.options(["-p".into(), format!("struct-facts:dir={}", facts.display())]))?;
    let mut command = Command::new(sidepass);
    command.args(["layout", "plan"]).arg(facts).arg("-o").arg(&plan);
    let said = command.args(shuffle.map(|seed| format!("--shuffle={seed}"))).succeed()?.stderr;
    let summary = String::from_utf8(said)?.trim_start_matches("sidepass: note: ").trim_end().into();
    Ok((
        compiler.options(["-p".into(), format!("struct-reorder:plan={}", plan.display())]),
        summary,
    ))
}

/// Plans a program of one file and applies the patch. Returns what `layout patch` complained of.
pub fn patch_in_place(
    sidepass: &Path,
    compiler: &Compiler,
    folder: &Path,
    source: &str,
) -> Result<String> {
    let mut compile = compiler.options(["-p", "struct-facts:dir=facts"]).command(Language::C);
    compile.args(["-fsyntax-only", source]).current_dir(folder).succeed()?;
    let layout = |words: &str| {
        let mut command = Command::new(sidepass);
        command.arg("layout").args(words.split(' ')).current_dir(folder);
        command
    };
    layout("plan facts -o plan.toml").succeed()?;
    let complaints = layout("patch plan.toml -o fields.patch").output()?.stderr;
    Command::new("patch")
        .args(["--binary", "-p1", "-i", "fields.patch"])
        .current_dir(folder)
        .succeed()?;
    Ok(String::from_utf8(complaints)?)
}

/// A struct's size, its tail padding, its holes of whole bytes, and the bit offset of each member.
#[derive(Debug, Default, PartialEq)]
struct Layout {
    size: u64,
    padding: u64,
    holes: Vec<u64>,
    offsets: Vec<u64>,
}

/// Checks that each tagged struct that pahole finds in `binary` has a `struct-summary` remark that
/// says the same. Returns how many there are.
pub fn check_against_pahole(binary: &Path, remarks: &[Remark]) -> Result<usize> {
    let mut ours: BTreeMap<&str, Vec<Layout>> = BTreeMap::new();
    for data in
        remarks.iter().filter(|remark| remark.pass == "struct-summary").map(|remark| &remark.data)
    {
        let numbers = |list: &str, key: &str| {
            data[list]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|item: &Value| item[key].as_u64())
                .collect::<Vec<_>>()
        };
        let named = data["fields"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|field| field["name"] != "" || field["bit_width"].is_null());
        let has_bits = named.clone().any(|field| !field["bit_width"].is_null());
        let layout = Layout {
            size: data["size"].as_u64().context("no size")?,
            padding: data["padding"].as_u64().filter(|_| !has_bits).unwrap_or(0),
            holes: if has_bits { Vec::new() } else { numbers("holes", "size") },
            offsets: named.filter_map(|field| field["bit_offset"].as_u64()).collect(),
        };
        ours.entry(data["struct"].as_str().context("no name")?).or_default().push(layout);
    }
    let report = Command::new("pahole").args(["--anon_include", "--structs"]).arg(binary).text()?;
    let theirs = read_pahole(&report);
    for (name, layout) in &theirs {
        let candidates =
            ours.get(name).with_context(|| format!("no remark is about struct {name}"))?;
        ensure!(
            candidates.contains(layout),
            "struct {name}: pahole has {layout:?}, and the remarks {candidates:?}"
        );
    }
    Ok(theirs.len())
}

/// pahole counts holes around bit-fields by whole words, so only the offsets of those are compared.
fn read_pahole(report: &str) -> Vec<(&str, Layout)> {
    let number_after = |line: &str, key: &str| {
        line.split_once(key)?.1.split([' ', ',']).next()?.parse::<u64>().ok()
    };
    let (mut found, mut name, mut layout, mut has_bits) =
        (Vec::new(), None, Layout::default(), false);
    for line in report.lines().filter(|line| !line.starts_with("\t\t")) {
        let place = line
            .rsplit_once("/*")
            .filter(|(code, _)| code.trim_end().ends_with(';'))
            .map(|(_, place)| place.trim_end_matches("*/"));
        if !line.starts_with('\t') && line.ends_with('{') {
            let words: Vec<&str> = line.split(' ').collect();
            (name, layout, has_bits) = (
                words.contains(&"struct").then(|| words[words.len() - 2]),
                Layout::default(),
                false,
            );
        } else if let Some(end) = line.strip_prefix('}') {
            let typedef = end
                .split([' ', ';'])
                .find(|word| !word.is_empty() && !word.starts_with("__attribute__"));
            let name = if name == Some("struct") { typedef } else { name };
            if has_bits {
                (layout.holes, layout.padding) = (Vec::new(), 0);
            }
            // The compiler's own struct has no definition in the source.
            found.extend(
                name.filter(|name| *name != "__va_list_tag")
                    .map(|name| (name, std::mem::take(&mut layout))),
            );
        } else if let Some(place) = place {
            let numbers: Vec<u64> =
                place.split([' ', ':']).filter_map(|word| word.parse().ok()).collect();
            has_bits |= place.contains(':');
            layout.offsets.push(numbers[0] * 8 + if place.contains(':') { numbers[1] } else { 0 });
        } else if line.contains(" hole, try") {
            layout.holes.extend(number_after(line, "XXX "));
        } else {
            layout.size = number_after(line, "/* size: ").unwrap_or(layout.size);
            layout.padding = number_after(line, "/* padding: ").unwrap_or(layout.padding);
        }
    }
    found
}
