//! How a server names and writes files, while other compiles do the same.

use std::fs::{self, OpenOptions, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{FlockOperation, flock};

use crate::Result;

/// Replaces a file in one step, and creates its folder.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let permissions = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// Appends whole lines with one write, which other appenders cannot split.
pub(crate) fn append_lines(path: &Path, lines: &str) -> Result<()> {
    let append = || {
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        // A reader can see half of a long write, and would take it for a torn line.
        _ = flock(&file, FlockOperation::LockShared);
        file.write_all(lines.as_bytes())
    };
    append().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// FNV-1a, which gives the same file names in every release and on every machine.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// Starts the names of a unit's files. The hash tells `a/util.c` from `b/util.c`.
pub(crate) fn unit_stem(source: &str) -> String {
    let path = std::path::absolute(source).unwrap_or_else(|_| source.into());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("{name}.{:08x}", stable_hash(path.as_os_str().as_encoded_bytes()) >> 32)
}
