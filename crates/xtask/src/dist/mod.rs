//! `cargo xtask dist`: packs one static binary as a tarball, a Debian package and a Python wheel.

mod tree;

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sidepass_harness::{Run, files_in, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Packages {
    pub tarball: PathBuf,
    pub deb: PathBuf,
    pub wheel: PathBuf,
}

pub fn run() -> Result<()> {
    let Packages { tarball, deb, wheel } = build()?;
    for package in [tarball, deb, wheel] {
        println!("{}", package.display());
    }
    Ok(())
}

/// A Python tool that `scripts/setup dist` has installed, or else the one on the path.
pub fn python_tool(name: &str) -> Command {
    let own = root().join("target/tools/python/bin").join(name);
    Command::new(if own.exists() { own } else { name.into() })
}

pub fn build() -> Result<Packages> {
    let out = root().join("target/dist");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    let stage = out.join("stage");
    let name = format!("sidepass-{VERSION}-{ARCH}-linux");
    tree::fill(&stage.join(&name), &static_binary()?)?;

    let tarball = out.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(&tarball);
    tar.arg(&name).current_dir(&stage).succeed()?;
    let deb = deb(&stage.join(&name), &stage.join("deb"), &out)?;
    let wheel = wheel(&stage.join(&name), &stage.join("wheel"), &out)?;
    fs::remove_dir_all(stage)?;
    Ok(Packages { tarball, deb, wheel })
}

/// Sets up cargo, or maturin, for the static build. Both get the same, so that they share it.
fn for_a_static_build(command: &mut Command) -> Result<&mut Command> {
    let cargo_home = std::env::var("CARGO_HOME").context("run this through cargo")?;
    let flags = [
        "-Ctarget-feature=+crt-static".into(),
        // Each compile starts the program twice, and at a fixed address it has nothing to relocate.
        "-Crelocation-model=static".into(),
        format!("--remap-path-prefix={cargo_home}=cargo"),
    ];
    Ok(command
        .args(["build", "--release", "--locked", "--target", &target()])
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("CARGO_TARGET_DIR", root().join("target/static"))
        .env("CARGO_PROFILE_RELEASE_STRIP", "true")
        .env("SIDEPASS_IS_PACKAGED", "1"))
}

fn target() -> String {
    format!("{ARCH}-unknown-linux-gnu")
}

fn static_binary() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    let status =
        for_a_static_build(&mut cargo)?.arg("--package=sidepass").current_dir(root()).status()?;
    ensure!(status.success(), "cannot build sidepass");
    Ok(root().join("target/static").join(target()).join("release/sidepass"))
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    Command::new("cp").arg("-aT").args([from, to]).succeed().map(drop)
}

fn deb(tree: &Path, stage: &Path, out: &Path) -> Result<PathBuf> {
    let usr = stage.join("usr");
    copy_folder(tree, &usr)?;
    let share = usr.join("share");
    Command::new("gzip").arg("-9nr").arg(share.join("man")).succeed()?;
    // Debian's shells look in folders of their own.
    fs::rename(share.join("zsh/site-functions"), share.join("zsh/vendor-completions"))?;

    let architecture = Command::new("dpkg").arg("--print-architecture").text()?;
    let size = Command::new("du").args(["-sk", "--apparent-size"]).arg(&usr).text()?;
    let control = fs::read_to_string(root().join("packaging/control"))?
        .replace("@VERSION@", VERSION)
        .replace("@ARCHITECTURE@", architecture.trim())
        .replace("@SIZE@", size.split('\t').next().unwrap_or_default());
    fs::create_dir(stage.join("DEBIAN"))?;
    fs::write(stage.join("DEBIAN/control"), control)?;
    Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(stage).succeed()?;
    let deb = out.join(format!("sidepass_{VERSION}_{}.deb", architecture.trim()));
    Command::new("dpkg-deb")
        .args(["--root-owner-group", "--build"])
        .args([stage, &deb])
        .succeed()?;
    Ok(deb)
}

fn wheel(tree: &Path, stage: &Path, out: &Path) -> Result<PathBuf> {
    copy_folder(&tree.join("share"), &stage.join("data/share"))?;
    let mut maturin = python_tool("maturin");
    // The binary needs no library, so it may claim an old system, and there is nothing to audit.
    for_a_static_build(&mut maturin)?.args(["--compatibility", "manylinux2014"]);
    maturin.args(["--auditwheel=skip", "--out"]).arg(out);
    maturin.current_dir(root().join("packaging")).succeed()?;
    files_in(out, &["whl"])?.pop().context("maturin made no wheel")
}
