//! The per-user cache: what was learnt about compilers and pass binaries, and what was built.
//!
//! Compilers load code from here, so a folder that another user could write to is never used.
//! An entry appears by one rename, so a reader needs no lock and a kill leaves nothing half made.
//! Each file ends with a seal, the hash of the rest, so one that was damaged later is made again.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use rustix::fs::{Access, FlockOperation};
use rustix::process::geteuid;
use sidepass_wire::{Reader, Wire, Writer, wire_struct};

use crate::output;

/// The folder of what [`remember`] keeps.
const KNOWN: &str = "known";

/// Keys share a file if this many of their first hex digits agree, which bounds the files' number.
const SLOT_DIGITS: usize = 3;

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
    let (Ok(folder), Some(own)) = (&*FOLDER, &*OWN_PROGRAM) else {
        return compute(&mut Vec::new());
    };
    let key = digest(&(digest(key), own.path.clone()));
    let path = folder.root.join(KNOWN).join(format!("{kind}-{}", &key[..SLOT_DIGITS]));
    if let Some(known) = recall(&path, &key, own) {
        return Ok(known);
    }
    let mut sources = Vec::new();
    let value = compute(&mut sources)?;
    // The cache itself may be open to readers, and a lax umask would let them write to a file.
    if private_folder(KNOWN).is_some() {
        let record = Writer::default().put(&key).put(own).put(&sources).put(&value).0.clone();
        let _ = output::write_file(&path, &sealed(record));
    }
    Ok(value)
}

fn recall<T: Wire>(path: &Path, key: &str, own: &Stamp) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let mut input = Reader::new(unsealed(&bytes)?);
    // Another build of sidepass may encode or compute the value in another way.
    if input.get::<String>().ok()? != key || input.get::<Stamp>().ok()? != *own {
        return None;
    }
    let sources: Vec<Stamp> = input.get().ok()?;
    if !sources.iter().all(Stamp::is_current) {
        return None;
    }
    input.get().ok()
}

/// Linkers and loaders ignore what follows the contents of an ELF file.
fn sealed(mut contents: Vec<u8>) -> Vec<u8> {
    contents.extend(blake3::hash(&contents).as_bytes());
    contents
}

fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    let (contents, seal) = bytes.split_last_chunk::<{ blake3::OUT_LEN }>()?;
    (blake3::hash(contents) == *seal).then_some(contents)
}

/// The state of a file that [`find_or_build`] made, or of a copy of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Missing,
    Damaged,
    Whole,
}

impl State {
    /// The file is read only when it has changed since it was last found whole.
    pub fn of(path: &Path) -> Self {
        let check = remember("whole", &path.to_owned(), |sources| {
            sources.push(Stamp::of(path));
            unsealed(&fs::read(path)?).context("the seal is broken")?;
            Ok(true)
        });
        match check {
            Ok(_) => Self::Whole,
            Err(_) if path.exists() => Self::Damaged,
            Err(_) => Self::Missing,
        }
    }
}

/// Where `file` of the entry `key` is, or would be.
pub fn path_of(key: &str, file: &str) -> Result<PathBuf> {
    Ok(folder()?.root.join(key).join(file))
}

/// The path of `file` in the entry `key`. If it is missing or damaged, `build` first makes it in
/// the empty folder that it is given.
///
/// Of all the processes that miss at once, one builds and the others wait.
pub fn find_or_build(
    key: &str,
    file: &str,
    build: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let path = path_of(key, file)?;
    if State::of(&path) == State::Whole {
        return Ok(path);
    }
    let root = writable_folder()?;
    let cannot_write = || format!("cannot write to the cache {}", root.display());
    let lock = File::create(root.join(format!("{key}.lock"))).with_context(cannot_write)?;
    rustix::fs::flock(&lock, FlockOperation::LockExclusive).with_context(cannot_write)?;
    match State::of(&path) {
        State::Whole => return Ok(path),
        State::Damaged => output::note(format_args!("{} is damaged", path.display())),
        State::Missing => {}
    }

    let prefix = format!("{key}.work-");
    remove_leftovers(root, &prefix);
    let work =
        tempfile::Builder::new().prefix(&prefix).tempdir_in(root).with_context(cannot_write)?;
    build(work.path())?;
    let built = work.path().join(file);
    fs::read(&built)
        .and_then(|contents| fs::write(&built, sealed(contents)))
        .and_then(|()| File::open(&built)?.sync_all())
        .and_then(|()| create_private(&root.join(key)))
        .and_then(|()| fs::rename(&built, &path))
        .with_context(cannot_write)?;
    Ok(path)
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
    let folder = writable_folder().ok()?.join(name);
    create_private(&folder).ok().map(|()| folder)
}

/// Where new entries go.
pub fn writable_folder() -> Result<&'static Path> {
    let Folder { root, is_writable } = folder()?;
    ensure!(*is_writable, unusable(root, "is read-only"));
    Ok(root)
}

fn folder() -> Result<&'static Folder> {
    FOLDER.as_ref().map_err(|problem| anyhow!("{problem}"))
}

fn unusable(root: &Path, why: &str) -> String {
    format!("the cache {} {why}; set SIDEPASS_CACHE to a folder of your own", root.display())
}

static FOLDER: LazyLock<Result<Folder, String>> = LazyLock::new(Folder::open);

static OWN_PROGRAM: LazyLock<Option<Stamp>> =
    LazyLock::new(|| env::current_exe().ok().map(|path| Stamp::of(&path)));

struct Folder {
    root: PathBuf,
    is_writable: bool,
}

impl Folder {
    fn open() -> Result<Self, String> {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let user = geteuid().as_raw();
        let chosen = variable("SIDEPASS_CACHE")
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("sidepass")))
            .or_else(|| Some(variable("HOME")?.join(".cache/sidepass")))
            .unwrap_or_else(|| env::temp_dir().join(format!("sidepass-{user}")));
        let (folder, root) = create_private(&chosen)
            .and_then(|()| fs::canonicalize(&chosen))
            .and_then(|root| Ok((fs::metadata(&root)?, root)))
            .map_err(|error| unusable(&chosen, &format!("cannot be made: {error}")))?;
        if folder.uid() != user || folder.mode() & 0o022 != 0 {
            return Err(unusable(&chosen, "can be written by other users"));
        }
        let is_writable =
            folder.mode() & 0o200 != 0 && rustix::fs::access(&root, Access::WRITE_OK).is_ok();
        Ok(Self { root, is_writable })
    }
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
