//! Embeds every file under `shims/`, and records where the SDK of this build came from.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=shims");
    fs::write(out.join("shim_sources.rs"), source_table(&package.join("shims"))?)?;
    if let Some((url, revision)) = package.ancestors().nth(2).and_then(git_origin) {
        println!("cargo::rustc-env=SIDEPASS_GIT_URL={url}");
        println!("cargo::rustc-env=SIDEPASS_GIT_REVISION={revision}");
    }
    Ok(())
}

/// A Rust slice of each file's name and contents.
fn source_table(root: &Path) -> io::Result<String> {
    let mut files = Vec::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else if path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    let mut table = String::new();
    for file in &files {
        let name = file.strip_prefix(root).expect("it was found there");
        writeln!(table, "({name:?}, include_bytes!({file:?})),").expect("strings grow");
    }
    Ok(format!("&[{table}]"))
}

/// The URL and revision, if `cargo install --git` made this checkout.
///
/// Cargo checks `git/db/NAME` out into `git/checkouts/NAME/REVISION`. Only the former knows the
/// URL, which ends each line of its `FETCH_HEAD`.
fn git_origin(checkout: &Path) -> Option<(String, String)> {
    let repository = checkout.parent()?;
    let checkouts = repository.parent().filter(|folder| folder.ends_with("git/checkouts"))?;
    let database = checkouts.with_file_name("db").join(repository.file_name()?);
    let fetched = fs::read_to_string(database.join("FETCH_HEAD")).ok()?;
    let url = fetched.lines().next()?.rsplit(['\t', ' ']).next()?;
    Some((url.to_owned(), checkout.file_name()?.to_str()?.to_owned()))
}
