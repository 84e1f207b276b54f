//! The per-user cache: what was learnt about compilers and pass binaries, and what was built.
//!
//! Compilers load code from here, so a folder that another user could write to is never used.

use std::env;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sidepass_wire::{Reader, Wire, Writer, wire_struct};

use crate::output;

wire_struct! {
    /// The identity of a file. Any write to it, or any other file put in its place, changes this.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Stamp {
        pub path: PathBuf,
        facts: Vec<u64>,
    }
}

impl Stamp {
    /// A missing file has a stamp too, which changes when the file appears.
    pub fn of(path: &Path) -> Self {
        let facts = fs::metadata(path).map(|file| {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            [file.dev(), file.ino(), file.size()].into_iter().chain(times.map(|time| time as u64))
        });
        Self { path: path.to_owned(), facts: facts.into_iter().flatten().collect() }
    }
}

/// A short name for anything that has an encoding.
pub fn digest(value: &impl Wire) -> String {
    shorten(blake3::hash(&Writer::default().put(value).0))
}

fn shorten(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

pub struct Cache {
    root: Option<PathBuf>,
}

impl Cache {
    pub fn open() -> Self {
        let folder = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = folder("SIDEPASS_CACHE")
            .or_else(|| Some(folder("XDG_CACHE_HOME")?.join("sidepass")))
            .or_else(|| Some(folder("HOME")?.join(".cache/sidepass")));
        Self { root: root.filter(|root| is_private(root)) }
    }

    /// The digest of a file's contents.
    pub fn file_digest(&self, path: &Path) -> Result<String> {
        self.remember("digest", &Stamp::of(path), || {
            let mut hasher = blake3::Hasher::new();
            fs::File::open(path)
                .and_then(|file| hasher.update_reader(file))
                .with_context(|| format!("cannot read {}", path.display()))?;
            Ok(shorten(hasher.finalize()))
        })
    }

    /// Computes a value once for each key. A cache that cannot be written only costs time.
    pub fn remember<T: Wire>(
        &self,
        kind: &str,
        key: &impl Wire,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(root) = &self.root else { return compute() };
        let path = root.join(format!("{kind}-{}", digest(key)));
        if let Some(known) = fs::read(&path).ok().and_then(|bytes| Reader(&bytes).get().ok()) {
            return Ok(known);
        }
        let value = compute()?;
        let _ = output::write_file(&path, &Writer::default().put(&value).0);
        Ok(value)
    }
}

fn is_private(root: &Path) -> bool {
    let _ = DirBuilder::new().recursive(true).mode(0o700).create(root);
    fs::metadata(root).is_ok_and(|folder| {
        folder.uid() == rustix::process::geteuid().as_raw() && folder.mode() & 0o022 == 0
    })
}
