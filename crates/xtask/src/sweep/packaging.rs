//! Installs sidepass in each way that a user can, and runs it away from the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sidepass_harness::{Run, read_remarks, root, work_folder};

const CARGO_CONFIG: &str = ".cargo/config.toml";

/// The workspace's profile, which a packaged crate lacks. With it, all ways share dependencies.
const PROFILE: &str = "[profile.dev]\ndebug = 'line-tables-only'\npackage.'*'.debug = false\n";

const PROGRAM: &str = r#"
#include <stdio.h>
__attribute__((noinline)) unsigned same(const char *a, const char *b, unsigned n) {
    unsigned i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}
int main(int argc, char **argv) { printf("%u", same(argv[1], argv[2], 24 + argc)); }
"#;

#[derive(clap::Args)]
pub struct Args {
    /// The ways to try [default: all]
    #[arg(value_enum)]
    ways: Vec<Way>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Way {
    /// `cargo install --path`.
    Path,
    /// `cargo install --git`, of the last commit.
    Git,
    /// The crates that `cargo package` makes.
    Package,
}

pub fn run(args: Args) -> Result<()> {
    let all = [Way::Path, Way::Git, Way::Package];
    for &way in if args.ways.is_empty() { &all[..] } else { &args.ways } {
        let home = tempfile::tempdir()?;
        fs::create_dir(home.path().join(".cargo"))?;
        fs::write(home.path().join(CARGO_CONFIG), PROFILE)?;
        let user = User { home: home.path(), target: work_folder("packaging")? };
        user.install(way)?;
        user.widen_a_loop()?;
        user.write_a_pass(way)?;
        println!("{way:?}: it installs, widens a loop, and makes a pass that builds and runs");
    }
    Ok(())
}

struct User<'a> {
    home: &'a Path,
    /// Shared by all the ways, so that each dependency is built once.
    target: PathBuf,
}

impl User<'_> {
    fn cargo(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(self.home).env("CARGO_TARGET_DIR", &self.target);
        cargo
    }

    fn sidepass(&self, arguments: &str) -> Command {
        let mut sidepass = Command::new(self.home.join("bin/sidepass"));
        sidepass.args(arguments.split(' ')).current_dir(self.home);
        sidepass
    }

    fn install(&self, way: Way) -> Result<()> {
        // Cargo takes all checkouts for one package, and would keep what build.rs said of another.
        self.cargo().args(["clean", "--package=sidepass"]).current_dir(root()).succeed()?;
        let mut cargo = self.cargo();
        cargo.args(["install", "--debug", "--root"]).arg(self.home);
        match way {
            Way::Path => cargo.args(["--locked", "--path"]).arg(root().join("crates/sidepass")),
            Way::Git => {
                let url = format!("file://{}", root().display());
                cargo.args(["--locked", "--git", &url, "sidepass"])
            }
            Way::Package => {
                let unpacked = self.unpack_crates()?;
                cargo.arg("--config").arg(self.home.join(CARGO_CONFIG));
                cargo.arg("--path").arg(unpacked)
            }
        };
        cargo.succeed().map(drop)
    }

    /// Packages the crates, and has their contents stand in for the registry's. Returns the command's.
    fn unpack_crates(&self) -> Result<PathBuf> {
        let version = env!("CARGO_PKG_VERSION");
        let tree = ["tree", "--package=sidepass", "--edges=normal", "--prefix=none", "--no-dedupe"];
        let tree = self.cargo().args(tree).current_dir(root()).text()?;
        let names = tree.lines().filter_map(|line| line.split(' ').next());
        let names: BTreeSet<&str> = names.filter(|name| name.starts_with("sidepass")).collect();

        let mut package = self.cargo();
        package
            .args(["package", "--no-verify", "--allow-dirty", "--exclude-lockfile"])
            .current_dir(root());
        package.args(names.iter().map(|name| format!("--package={name}"))).succeed()?;
        let mut patches = format!("{PROFILE}[patch.crates-io]\n");
        for name in names {
            let archive = self.target.join(format!("package/{name}-{version}.crate"));
            Command::new("tar").arg("-xzmf").arg(archive).current_dir(self.home).succeed()?;
            patches += &format!("{name}.path = '{name}-{version}'\n");
        }
        fs::write(self.home.join(CARGO_CONFIG), patches)?;
        Ok(self.home.join(format!("sidepass-{version}")))
    }

    fn widen_a_loop(&self) -> Result<()> {
        fs::write(self.home.join("x.c"), PROGRAM)?;
        self.sidepass("cc -p widen-compare --remarks remarks gcc -O2 x.c").succeed()?;
        let remarks = read_remarks(&self.home.join("remarks"))?;
        let is_widened = remarks.iter().any(|remark| remark.is_applied("widen-compare", "same"));
        ensure!(is_widened, "the loop was not widened");
        let mut program = Command::new(self.home.join("a.out"));
        let length =
            program.args(["abcdefghijklmnopqrstuvwxyz", "abcdefghijklmnopqrstUVWXYZ"]).text()?;
        ensure!(length == "20", "the program prints {length}");
        Ok(())
    }

    fn write_a_pass(&self, way: Way) -> Result<()> {
        self.sidepass("new p").succeed()?;
        let manifest = fs::read_to_string(self.home.join("p/Cargo.toml"))?;
        let dependency = manifest.lines().find_map(|line| line.strip_prefix("sidepass-sdk = "));
        let dependency = dependency.context("the new crate does not depend on the SDK")?;
        let expected = match way {
            Way::Path => "{ path = ",
            Way::Git => "{ git = \"file://",
            Way::Package => "\"=",
        };
        ensure!(dependency.starts_with(expected), "the new crate's SDK is {dependency}");
        self.cargo().args(["build", "--manifest-path=p/Cargo.toml"]).succeed()?;
        fs::copy(self.target.join("debug/p"), self.home.join("bin/p"))?;
        self.sidepass("cc --server bin/p -p p gcc -O2 -c x.c").succeed().map(drop)
    }
}
