//! The small programs of `tests/layout/`, and more that cross each with a way to pass a pointer.

use std::fmt;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::{WHOLE_PROGRAM, shuffled};
use crate::{Behaviour, Compiler};

/// A whole program with a `struct subject`.
pub struct Idiom {
    name: String,
    flags: String,
    text: String,
    /// It cannot tell the layout.
    pub is_safe: bool,
    /// It is safe, and sidepass is known to prove that.
    must_shrink: bool,
}

impl fmt::Display for Idiom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// The name, the flags and the text of each part of a file.
fn sections(file: &str) -> Result<Vec<Idiom>> {
    let text = fs::read_to_string(crate::root().join("tests/layout").join(file))?;
    let section = |part: &str| {
        let (head, text) = part.split_once('\n').context("a program is empty")?;
        let (name, flags) = head.split_once(' ').unwrap_or((head, ""));
        let is_safe = file.starts_with("safe");
        let must_shrink = is_safe && !name.ends_with('?');
        Ok(Idiom {
            name: name.replace('?', ""),
            flags: flags.into(),
            text: format!("{text}\n"),
            is_safe,
            must_shrink,
        })
    };
    text.split("\n//// ").skip(1).map(section).collect()
}

/// The programs of `safe.c` and `unsafe.c`.
pub fn idioms() -> Result<Vec<Idiom>> {
    Ok(sections("safe.c")?.into_iter().chain(sections("unsafe.c")?).collect())
}

/// The programs of `safe-more.c` and `unsafe-more.c`.
pub fn more_idioms() -> Result<Vec<Idiom>> {
    Ok(sections("safe-more.c")?.into_iter().chain(sections("unsafe-more.c")?).collect())
}

/// Each use of `uses.c`, of a pointer that has come by each way of `ways.c`.
pub fn crossed_idioms() -> Result<Vec<Idiom>> {
    let (ways, uses) = (sections("ways.c")?, sections("uses.c")?);
    let cross = |way: &Idiom, what: &Idiom| {
        let is_safe = what.name.starts_with("safe");
        Idiom {
            name: format!("{what}-{way}"),
            flags: format!("{} {}", way.flags, what.flags),
            text: format!("static void use(void *);\n{}{}", way.text, what.text),
            is_safe,
            must_shrink: false,
        }
    };
    Ok(ways.iter().flat_map(|way| uses.iter().map(move |what| cross(way, what))).collect())
}

impl Idiom {
    /// Checks that it prints the same with the best order, and with this many random ones. Returns
    /// whether `struct subject` shrinks. `compiler` is behind `sidepass cc`, with no pass.
    pub fn check(&self, compiler: &Compiler, shuffles: u64) -> Result<bool> {
        let header = fs::read_to_string(crate::root().join("tests/layout/idioms.h"))?;
        let source = crate::work_folder("struct-programs")?.join(format!("{self}.c"));
        crate::write_atomically(&source, (header + &self.text).as_bytes())?;
        let compiler = compiler.flags("-w -O1 -std=gnu17").flags(&self.flags);
        let plain = Behaviour::plain(&compiler, &source)?;
        let remarks = plain.check(&compiler.options(WHOLE_PROGRAM), &source)?;
        let remark = remarks
            .iter()
            .find(|remark| remark.data["struct"] == "subject")
            .context("no remark")?;
        let shrinks = remark.data["new_size"].as_u64() < remark.data["size"].as_u64();
        ensure!(shrinks || !self.must_shrink, "{}", remark.message);
        let has_free_struct = remarks.iter().any(|remark| remark.kind != "missed");
        for seed in (1..=shuffles).filter(|_| has_free_struct) {
            plain
                .check(&compiler.options(shuffled(seed)), &source)
                .with_context(|| format!("with shuffle={seed}"))?;
        }
        Ok(shrinks)
    }
}
