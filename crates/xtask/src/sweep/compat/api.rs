//! `cargo semver-checks` between the release and today.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Result, ensure};
use sidepass_harness::root;

const PUBLIC_CRATES: [&str; 3] = ["sidepass-sdk", "sidepass-ir", "sidepass-tile"];

/// The SDK hands on some of this crate's types, and the tool does not look through that.
const PARTLY_PUBLIC: &str = "sidepass-wire";

pub fn check(release: &Path) -> Result<()> {
    let mut breaks = String::new();
    for name in PUBLIC_CRATES {
        breaks += &findings(name, release)?.concat();
    }
    let public = names_handed_on(release)?;
    let is_public = |finding: &String| words(finding).any(|word| public.iter().any(|p| p == word));
    let partly: Vec<String> =
        findings(PARTLY_PUBLIC, release)?.into_iter().filter(is_public).collect();
    breaks += &partly.concat();
    ensure!(breaks.is_empty(), "these would break a user's program:\n{breaks}");
    println!(
        "No break in {}, or in the {} types that the SDK takes from {PARTLY_PUBLIC}",
        PUBLIC_CRATES.join(", "),
        public.len()
    );
    Ok(())
}

/// One line for each break.
fn findings(name: &str, release: &Path) -> Result<Vec<String>> {
    // `scripts/setup sweep` installs the tool there.
    let mut path = vec![root().join("target/tools/bin")];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut cargo = Command::new(env!("CARGO"));
    // Whatever the version numbers say, no release may break a program.
    cargo.args(["semver-checks", "--release-type=minor", "--color=never", "--package", name]);
    cargo.arg("--baseline-root").arg(release).env("PATH", env::join_paths(path)?);
    let Output { status, stdout, stderr } = cargo.current_dir(root()).output()?;

    let (mut found, mut rule) = (Vec::new(), None);
    for line in String::from_utf8_lossy(&stdout).lines() {
        if let Some(title) = line.strip_prefix("--- ") {
            rule = title.strip_prefix("failure ").and_then(|rest| rest.split(':').next());
        } else if let (Some(rule), Some(place)) = (rule, line.strip_prefix("  ")) {
            let is_link =
                place.trim_start().starts_with("ref:") || place.trim_start().starts_with("impl:");
            found.extend((!is_link).then(|| format!("  {name}: {rule}: {place}\n")));
        }
    }
    let complaint = String::from_utf8_lossy(&stderr);
    ensure!(status.success() == found.is_empty(), "cargo semver-checks: {status}\n{complaint}");
    Ok(found)
}

/// The names in each `pub use sidepass_wire::…;` at the top of the released SDK.
fn names_handed_on(release: &Path) -> Result<Vec<String>> {
    let source = fs::read_to_string(release.join("crates/sidepass-sdk/src/lib.rs"))?;
    let lists = source.split("pub use sidepass_wire::").skip(1);
    let lists = lists.filter_map(|rest| rest.split(';').next());
    Ok(lists.flat_map(words).map(str::to_owned).collect())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
