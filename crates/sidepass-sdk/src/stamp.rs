//! Which source files a dump was made from, so that `sidepass view` shows no other text.

use std::fs;
use std::path::{self, PathBuf};

use serde_json::{Value, json};

use crate::files::stable_hash;

/// A stamp is a comment at the end of a dump, so it is no part of the program.
const PREFIX: &str = "// source: ";

/// A source file as it was during a compile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// What the compiler calls it.
    pub name: String,
    /// Its absolute path.
    pub path: PathBuf,
    digest: String,
}

fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", stable_hash(bytes))
}

impl Stamp {
    /// The line of a dump that describes a file, if there is such a file.
    pub(crate) fn line_for(name: &str) -> Option<String> {
        // A `#line` may name anything, and reading a pipe would take the compiler's input.
        fs::metadata(name).ok().filter(fs::Metadata::is_file)?;
        let (path, bytes) = (path::absolute(name).ok()?, fs::read(name).ok()?);
        let stamp = json!({"name": name, "path": path.to_str()?, "digest": digest(&bytes)});
        Some(format!("{PREFIX}{stamp}\n"))
    }

    /// The stamps of a dump.
    pub fn all_in(dump: &str) -> Vec<Stamp> {
        let parse = |line: &str| {
            let stamp: Value = serde_json::from_str(line.strip_prefix(PREFIX)?).ok()?;
            let text = |key| stamp[key].as_str().map(String::from);
            Some(Stamp { name: text("name")?, path: text("path")?.into(), digest: text("digest")? })
        };
        let mut stamps: Vec<_> = dump.trim_end().lines().rev().map_while(parse).collect();
        stamps.reverse();
        stamps
    }

    /// Whether these are the bytes that the file had.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        digest(bytes) == self.digest
    }
}
