//! Sources and data from Debian's archive. Nothing is installed, and apt's own lists stay as they are.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::{Run, files_in, work_folder};

/// The source of a package, unpacked and with Debian's patches. Do not write to it.
pub fn source(package: &str) -> Result<PathBuf> {
    fetch("deb-src", &["source", "--download-only", package], "dsc", "dpkg-source")
}

/// The files of a binary package, as they would lie under `/`.
pub fn contents(package: &str) -> Result<PathBuf> {
    fetch("deb", &["download", package], "deb", "dpkg-deb")
}

fn fetch(kind: &str, request: &[&str], extension: &str, unpacker: &str) -> Result<PathBuf> {
    // apt refuses to wait for another apt.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let home = work_folder(&format!("debian/{kind}"))?;
    let unpacked = home.join(request.last().context("no package")?);
    if !unpacked.exists() {
        let downloads = tempfile::tempdir_in(&home)?;
        apt(kind, &home)?.args(request).current_dir(&downloads).succeed()?;
        let archive = files_in(downloads.path(), &[extension])?.pop().context("apt got no file")?;
        let fresh = downloads.path().join("unpacked");
        Command::new(unpacker).arg("-x").arg(archive).arg(&fresh).succeed()?;
        fs::rename(fresh, &unpacked)?;
    }
    Ok(unpacked)
}

/// `apt-get`, with lists of its own in `home` that are at most as old as this process.
fn apt(kind: &str, home: &Path) -> Result<Command> {
    static UPDATED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let state = home.join(".apt");
    let apt = || {
        let mut apt = Command::new("apt-get");
        for (option, name) in [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "none"),
            ("State::Lists", "lists"),
            ("Cache", "cache"),
        ] {
            apt.arg(format!("-oDir::{option}={}", state.join(name).display()));
        }
        apt
    };
    let mut updated = UPDATED.lock().expect("no holder panics");
    if !updated.iter().any(|done| done == kind) {
        for folder in ["none", "lists/partial", "cache/archives/partial"] {
            fs::create_dir_all(state.join(folder))?;
        }
        fs::write(state.join("sources.list"), format!("{kind} {}\n", main_archive()?))?;
        apt().args(["update", "--error-on=any"]).succeed()?;
        updated.push(kind.to_owned());
    }
    Ok(apt())
}

/// The address, release and component from which this machine takes its own packages.
fn main_archive() -> Result<String> {
    let about = fs::read_to_string("/etc/os-release")?;
    let release = about.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let ending = format!(" {} main", release.context("this system's release has no name")?);
    let format = "--format=$(REPO_URI) $(RELEASE) $(COMPONENT)";
    let all = Command::new("apt-get").args(["indextargets", "--no-release-info", format]).text()?;
    let archive = all.lines().find(|line| line.ends_with(&ending));
    Ok(archive.with_context(|| format!("apt has no source for{ending}"))?.to_owned())
}
