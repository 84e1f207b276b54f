//! The files that every package installs, as they stand below a prefix such as `/usr`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use sidepass_harness::{Run, root};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/sidepass"),
    ("zsh", "zsh/site-functions/_sidepass"),
    ("fish", "fish/vendor_completions.d/sidepass.fish"),
];

pub fn fill(prefix: &Path, binary: &Path) -> Result<()> {
    fs::copy(binary, in_new_folder(prefix.join("bin/sidepass"))?)?;
    let share = prefix.join("share");
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    Command::new(binary).arg("man").arg(pages).succeed()?;
    for (shell, file) in COMPLETIONS {
        let script = Command::new(binary).args(["completions", shell]).succeed()?.stdout;
        fs::write(in_new_folder(share.join(file))?, script)?;
    }
    let doc = share.join("doc/sidepass");
    copy_tracked(&["README.md", "ARCHITECTURE.md", "LICENSE-*", "docs", "examples"], &doc)?;
    fs::write(doc.join("copyright"), copyright()?)?;
    sdk(&share.join("sidepass"))
}

fn in_new_folder(file: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(file.parent().context("a file has no folder")?)?;
    Ok(file)
}

fn copy_tracked(patterns: &[impl AsRef<str>], to: &Path) -> Result<()> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--"]).args(patterns.iter().map(AsRef::as_ref));
    for file in git.current_dir(root()).text()?.split_terminator('\0') {
        fs::copy(root().join(file), in_new_folder(to.join(file))?)?;
    }
    Ok(())
}

fn cargo(arguments: &str) -> Result<String> {
    Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(root()).text()
}

/// The name and the version of each crate that goes into a package of this workspace.
fn crates_in(package: &str) -> Result<BTreeSet<(String, String)>> {
    let tree = cargo(&format!("tree --package={package} --edges=normal --prefix=none"))?;
    let name_and_version = |line: &str| {
        let mut words = line.split(' ');
        Some((words.next()?.into(), words.next()?.strip_prefix('v')?.into()))
    };
    Ok(tree.lines().filter_map(name_and_version).collect())
}

/// The SDK's source, as a workspace of its own. `sidepass new` looks for it here.
fn sdk(folder: &Path) -> Result<()> {
    let own = crates_in("sidepass-sdk")?.into_iter().filter(|it| it.0.starts_with("sidepass"));
    let files =
        own.flat_map(|(name, _)| ["Cargo.toml", "src"].map(|it| format!("crates/{name}/{it}")));
    copy_tracked(&files.collect::<Vec<_>>(), folder)?;
    let manifest: toml::Table = fs::read_to_string(root().join("Cargo.toml"))?.parse()?;
    let mut workspace = manifest["workspace"].clone();
    workspace["members"] = vec!["crates/*"].into();
    let manifest = toml::Table::from_iter([("workspace".into(), workspace)]);
    Ok(fs::write(folder.join("Cargo.toml"), manifest.to_string())?)
}

/// The licences of all that is linked into the binary, each text once.
fn copyright() -> Result<String> {
    let mut listing = String::from(
        "sidepass is under Apache-2.0 or MIT, as you choose: see LICENSE-APACHE and LICENSE-MIT.\n\n\
         The binary includes the GNU C Library (LGPL-2.1-or-later), Rust's standard library\n\
         (Apache-2.0 or MIT), and these crates, whose notices follow:\n\n",
    );
    let (linked, mut notices) = (crates_in("sidepass")?, BTreeSet::new());
    let metadata = format!("metadata --format-version=1 --filter-platform={}", super::target());
    let metadata: Value = cargo(&metadata)?.parse()?;
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let [name, version, license, manifest] = ["name", "version", "license", "manifest_path"]
            .map(|key| package[key].as_str().unwrap_or_default());
        if package["source"].is_null() || !linked.contains(&(name.into(), version.into())) {
            continue;
        }
        listing += &format!("  {name} {version}: {license}\n");
        for file in Path::new(manifest).with_file_name("").read_dir()? {
            let file = file?.path();
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if ["LICENSE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
                notices.extend(fs::read_to_string(file));
            }
        }
    }
    Ok(notices.iter().fold(listing, |all, notice| all + "\n" + &"-".repeat(80) + "\n" + notice))
}
