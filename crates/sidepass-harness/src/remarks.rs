//! The `--remarks` file, read as any outside tool would read it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

/// One line of a remarks file.
#[derive(Clone, Debug, Deserialize)]
pub struct Remark {
    /// The pass that made it.
    pub pass: String,
    /// `applied`, `missed` or `note`.
    pub kind: String,
    /// The function that it is about.
    pub function: Option<String>,
    /// The source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// The text for people.
    pub message: String,
    /// The facts for tools.
    #[serde(default)]
    pub data: serde_json::Value,
}

impl Remark {
    /// Whether this reports a change that `pass` made in `function`.
    pub fn is_applied(&self, pass: &str, function: &str) -> bool {
        self.kind == "applied" && self.pass == pass && self.function.as_deref() == Some(function)
    }
}

/// The remarks in a file.
pub fn read_remarks(path: &Path) -> Result<Vec<Remark>> {
    let text = fs::read_to_string(path).with_context(|| format!("no {}", path.display()))?;
    text.lines()
        .map(|line| serde_json::from_str(line).with_context(|| format!("bad remark: {line}")))
        .collect()
}
