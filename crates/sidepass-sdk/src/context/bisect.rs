//! The server's half of `sidepass bisect`: it lists each edit, and applies only the allowed ones.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::dumps::as_module;
use crate::Result;
use crate::files::{append_lines, stable_hash, write_atomically};

/// Starts the names of the dumps of an edit. `key` is its line, with or without the newline.
pub fn edit_file_stem(key: &str) -> String {
    format!("{:016x}", stable_hash(key.trim_end_matches('\n').as_bytes()))
}

/// Lists an edit, and says whether to apply it.
pub(super) fn admit(folder: &Path, key: &str, before: &str, after: &str) -> Result<bool> {
    append_lines(&folder.join("edits"), &format!("{key}\n"))?;
    let allowed = match fs::read_to_string(folder.join("allow")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        allowed => allowed?,
    };
    if !allowed.lines().any(|line| line == key) {
        return Ok(false);
    }
    for (side, text) in [("before", before), ("after", after)] {
        let path = folder.join("dumps").join(format!("{}.{side}.mlir", edit_file_stem(key)));
        write_atomically(&path, as_module(text).as_bytes())?;
    }
    Ok(true)
}
