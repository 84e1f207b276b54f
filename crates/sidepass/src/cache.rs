//! The per-user cache: what was learnt about compilers and pass binaries, and what was built.
//!
//! Compilers load code from here, so a folder that another user could write to is never used.
//! An entry appears by one rename, so a reader needs no lock and a kill leaves nothing half made.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use rustix::fs::{Access, FlockOperation};
use rustix::process::geteuid;
use sidepass_wire::{Reader, Wire, Writer, wire_struct};

use crate::output;

/// A folder with less room than this counts as full.
const ROOM_NEEDED: u64 = 16 << 20;

/// Hashing a file up to this size is as quick as looking its digest up.
const SMALL_FILE: u64 = 64 << 10;

wire_struct! {
    /// The identity of a file. Any write to it, or any other file put in its place, changes this.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Stamp {
        path: PathBuf,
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

    fn is_current(&self) -> bool {
        *self == Self::of(&self.path)
    }
}

/// A short name for anything that has an encoding.
pub fn digest(value: &impl Wire) -> String {
    short_hex(blake3::hash(&Writer::default().put(value).0))
}

pub fn short_hex(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

/// The digest of a file's contents.
pub fn file_digest(path: &Path) -> Result<String> {
    let hash = || {
        let mut hasher = blake3::Hasher::new();
        File::open(path)
            .and_then(|file| hasher.update_reader(file))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(short_hex(hasher.finalize()))
    };
    if fs::metadata(path).is_ok_and(|file| file.len() <= SMALL_FILE) {
        return hash();
    }
    remember("digest", &path.to_owned(), |sources| {
        sources.push(Stamp::of(path));
        hash()
    })
}

/// Computes a value once for each key, and again when a file that `compute` stamped has changed.
///
/// A cache that cannot be written only costs time.
pub fn remember<T: Wire>(
    kind: &str,
    key: &impl Wire,
    compute: impl FnOnce(&mut Vec<Stamp>) -> Result<T>,
) -> Result<T> {
    // The cache itself may be open to readers, and a lax umask would let them write to a file.
    let (Some(folder), Ok(own_path)) = (private_folder("known"), env::current_exe()) else {
        return compute(&mut Vec::new());
    };
    let path = folder.join(format!("{kind}-{}", digest(&(digest(key), own_path.clone()))));
    if let Some(known) = recall(&path) {
        return Ok(known);
    }
    // Another build of sidepass may encode or compute the value in another way.
    let mut sources = vec![Stamp::of(&own_path)];
    let value = compute(&mut sources)?;
    let _ = output::write_file(&path, &Writer::default().put(&sources).put(&value).0);
    Ok(value)
}

fn recall<T: Wire>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let mut input = Reader::new(&bytes);
    let sources: Vec<Stamp> = input.get().ok()?;
    sources.iter().all(Stamp::is_current).then(|| input.get().ok())?
}

/// The path of `file` in the entry `key`, if that was built.
pub fn find(key: &str, file: &str) -> Option<PathBuf> {
    FOLDERS.readable.iter().map(|root| root.join(key).join(file)).find(|path| path.is_file())
}

/// Like [`find`], but a missing file is first made by `build` in the empty folder that it is given.
///
/// Of all the processes that miss at once, one builds and the others wait.
pub fn find_or_build(
    key: &str,
    file: &str,
    build: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    if let Some(path) = find(key, file) {
        return Ok(path);
    }
    let root = writable_folder()?;
    let cannot_write = || format!("cannot write to the cache {}", root.display());
    let lock = File::create(root.join(format!("{key}.lock"))).with_context(cannot_write)?;
    rustix::fs::flock(&lock, FlockOperation::LockExclusive).with_context(cannot_write)?;
    if let Some(path) = find(key, file) {
        return Ok(path);
    }
    FOLDERS.passed_over.iter().for_each(output::note);

    let prefix = format!("{key}.work-");
    remove_leftovers(root, &prefix);
    let work =
        tempfile::Builder::new().prefix(&prefix).tempdir_in(root).with_context(cannot_write)?;
    build(work.path())?;
    let (built, entry) = (work.path().join(file), root.join(key));
    File::open(&built)
        .and_then(|built| built.sync_all())
        .and_then(|()| create_private(&entry))
        .and_then(|()| fs::rename(built, entry.join(file)))
        .with_context(cannot_write)?;
    Ok(entry.join(file))
}

/// Removes the work folders of builds that were killed.
fn remove_leftovers(root: &Path, prefix: &str) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// A folder of the cache that only this user can read.
pub fn private_folder(name: &str) -> Option<PathBuf> {
    let folder = FOLDERS.writable.as_ref()?.join(name);
    create_private(&folder).ok().map(|()| folder)
}

/// Where new entries go.
pub fn writable_folder() -> Result<&'static Path> {
    FOLDERS.writable.as_deref().with_context(|| {
        let reasons = FOLDERS.passed_over.join("; ");
        format!("{reasons}; set SIDEPASS_CACHE to a folder of your own")
    })
}

static FOLDERS: LazyLock<Folders> = LazyLock::new(Folders::choose);

#[derive(Default)]
struct Folders {
    readable: Vec<PathBuf>,
    writable: Option<PathBuf>,
    /// Why each folder before the writable one is not it.
    passed_over: Vec<String>,
}

impl Folders {
    /// Takes the user's cache folder and, if that cannot be written, one among the temporary files.
    fn choose() -> Self {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = variable("SIDEPASS_CACHE")
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("sidepass")))
            .or_else(|| Some(variable("HOME")?.join(".cache/sidepass")));
        let spare = env::temp_dir().join(format!("sidepass-{}", geteuid().as_raw()));
        let mut folders = Self::default();
        for candidate in usual.into_iter().chain([spare]) {
            match folders.admit(&candidate) {
                Ok(()) => break,
                Err(why) => {
                    folders.passed_over.push(format!("the cache {} {why}", candidate.display()))
                }
            }
        }
        folders
    }

    fn admit(&mut self, candidate: &Path) -> Result<(), String> {
        let (folder, root) = create_private(candidate)
            .and_then(|()| fs::canonicalize(candidate))
            .and_then(|root| Ok((fs::metadata(&root)?, root)))
            .map_err(|error| format!("cannot be made: {error}"))?;
        if folder.uid() != geteuid().as_raw() || folder.mode() & 0o022 != 0 {
            return Err("can be written by other users".to_owned());
        }
        self.readable.push(root.clone());
        if folder.mode() & 0o200 == 0 || rustix::fs::access(&root, Access::WRITE_OK).is_err() {
            return Err("is read-only".to_owned());
        }
        // File systems that have no size of their own report no blocks at all.
        let is_full = rustix::fs::statvfs(&root).is_ok_and(|disk| {
            disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < ROOM_NEEDED
        });
        if is_full {
            return Err("is full".to_owned());
        }
        self.writable = Some(root);
        Ok(())
    }
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
