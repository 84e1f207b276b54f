//! The two promises to users of the released commit: their programs keep working, and their files
//! keep opening.

mod api;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use sidepass_harness::{Compiler, FileTest, Run, root, work_folder};

use crate::binaries;
use crate::subject::INSTRUMENTS;

const RELEASED: &str = "31c7b0f";

/// The programs of the release that use only what outsiders may rely on, beside its examples.
const TEST_PASSES: [&str; 4] = ["my-pass", "sdk-passes", "test-passes", "tile-passes"];

#[derive(clap::Args)]
pub struct Args {
    /// A compiler (repeatable)
    #[arg(long = "cc", value_name = "COMPILER", default_values = ["gcc", "clang-22"])]
    compilers: Vec<Compiler>,
    /// The parts to check [default: all]
    #[arg(value_enum)]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// `cargo semver-checks` finds no break in the public crates.
    Api,
    /// The released passes build on today's SDK, and the examples pass their released tests.
    Sources,
    /// The released pass binaries run under today's command.
    Binaries,
    /// Today's command replays the recordings and reads the files that the released one wrote.
    Files,
}

pub fn run(args: Args) -> Result<()> {
    let release = Release::unpack()?;
    let mut failed = Vec::new();
    for &part in if args.parts.is_empty() { Part::value_variants() } else { &args.parts } {
        let result = match part {
            Part::Api => api::check(&release.tree),
            Part::Sources => check_sources(&release),
            Part::Binaries => check_binaries(&release, &args.compilers),
            Part::Files => stored::check(&release.build()?, &args.compilers),
        };
        if let Err(error) = result {
            eprintln!("{part:?}: {error:#}");
            failed.push(part);
        }
    }
    ensure!(failed.is_empty(), "these parts failed: {failed:?}");
    Ok(())
}

struct Release {
    tree: PathBuf,
}

impl Release {
    fn unpack() -> Result<Release> {
        let folder = work_folder("compat")?;
        let tree = folder.join(RELEASED);
        if !tree.exists() {
            let fresh = tempfile::tempdir_in(&folder)?;
            let archive = tempfile::NamedTempFile::new()?;
            let mut git = Command::new("git");
            git.args(["archive", RELEASED, "-o"]).arg(archive.path()).current_dir(root());
            git.succeed().context("this needs a clone with its history")?;
            Command::new("tar").arg("-xf").arg(archive.path()).current_dir(&fresh).succeed()?;
            fs::rename(fresh.keep(), &tree)?;
        }
        Ok(Release { tree })
    }

    /// The folder of its command and of its pass binaries.
    fn build(&self) -> Result<PathBuf> {
        let mut build = cargo(&self.tree);
        build.args(["build", "--locked", "--workspace", "--exclude=xtask", "--bins"]).succeed()?;
        Ok(self.tree.join("target/debug"))
    }

    fn examples(&self) -> Result<Vec<String>> {
        let entries = self.tree.join("examples").read_dir()?.flatten();
        let folders = entries.filter(|entry| entry.path().is_dir());
        Ok(folders.map(|entry| entry.file_name().display().to_string()).collect())
    }

    /// Runs the examples' own tests in a workspace, with today's command.
    fn test_examples(&self, workspace: &Path) -> Result<usize> {
        let examples = self.examples()?;
        let mut test = cargo(workspace);
        test.args(["test", "--test=run"]).env("SIDEPASS", binaries::sidepass()?);
        let outcome =
            test.args(examples.iter().map(|name| format!("--package={name}"))).output()?;
        let [stdout, stderr] =
            [&outcome.stdout, &outcome.stderr].map(|b| String::from_utf8_lossy(b));
        ensure!(outcome.status.success(), "{stdout}{stderr}");
        let passed = stdout.lines().filter(|line| line.ends_with("... ok")).count();
        ensure!(passed >= examples.len(), "some example has run no test:\n{stdout}");
        Ok(passed)
    }
}

fn cargo(workspace: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace).env("CARGO_TARGET_DIR", workspace.join("target"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

/// Makes a workspace of the released passes, whose dependencies are today's crates.
fn check_sources(release: &Release) -> Result<()> {
    let workspace = work_folder("compat/on-today")?;
    let mut copy = Command::new("cp");
    copy.args(["-a", "--parents", "examples", "crates/sidepass-test-passes"]).arg(&workspace);
    copy.current_dir(&release.tree).succeed()?;
    // What `sidepass new` wrote.
    let template = release.tree.join("crates/sidepass/template/src/main.rs");
    fs::copy(template, workspace.join("crates/sidepass-test-passes/src/bin/my-pass.rs"))?;
    fs::copy(root().join("Cargo.lock"), workspace.join("Cargo.lock"))?;
    let mut manifest: toml::Table = fs::read_to_string(release.tree.join("Cargo.toml"))?.parse()?;
    let dependencies = manifest["workspace"]["dependencies"].as_table_mut();
    for (name, dependency) in dependencies.context("the release has no dependencies")? {
        if let Some(own) = dependency.as_table_mut().filter(|table| table.contains_key("path")) {
            own["path"] = root().join("crates").join(name).display().to_string().into();
            own.remove("version");
        }
    }
    fs::write(workspace.join("Cargo.toml"), manifest.to_string())?;

    let mut build = cargo(&workspace);
    build.args(["build", "--package=sidepass-test-passes"]);
    build.args(TEST_PASSES.map(|name| format!("--bin={name}"))).succeed()?;
    let passed = release.test_examples(&workspace)?;
    println!("The released passes build on today's SDK, and {passed} tests of the examples pass");
    Ok(())
}

fn check_binaries(release: &Release, compilers: &[Compiler]) -> Result<()> {
    let folder = release.build()?;
    let passed = release.test_examples(&release.tree)?;
    println!("Under today's command, the released examples pass their {passed} tests");

    // Today's odd programs hold whatever ops have been added since.
    let sidepass = binaries::sidepass()?;
    let instruments = INSTRUMENTS.iter().map(|name| (*name, *name));
    for (server, pass) in instruments.chain([("sdk-passes", "scramble")]) {
        for compiler in compilers {
            let server = folder.join(server).into_os_string();
            let options = ["--verify".into(), "--server".into(), server, "-p".into(), pass.into()];
            let launched = compiler.through(&sidepass, options).flags("-O2");
            let edits = FileTest::check_odd_programs(&launched)?;
            edits.require_some()?;
            println!("{compiler}: the odd programs keep their results after {edits}");
        }
    }
    Ok(())
}
