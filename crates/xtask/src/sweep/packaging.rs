//! Installs sidepass in each way that a user can, and runs it away from the checkout.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use sidepass_harness::{Run, read_remarks, root, work_folder};

use crate::dist::{self, Packages, python_tool};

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

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    /// `cargo install --path`.
    Path,
    /// `cargo install --git`, of the last commit.
    Git,
    /// The crates that `cargo package` makes.
    Package,
    /// The tarball of `cargo xtask dist`.
    Tarball,
    /// Its Debian package, in a root folder of its own.
    Deb,
    /// Its wheel, with pip.
    Pip,
    /// Its wheel, with uvx.
    Uvx,
}

pub fn run(args: Args) -> Result<()> {
    let packages = LazyCell::new(dist::build);
    for &way in if args.ways.is_empty() { Way::value_variants() } else { &args.ways } {
        let home = tempfile::tempdir()?;
        fs::create_dir_all(home.path().join(".cargo"))?;
        fs::write(home.path().join(CARGO_CONFIG), PROFILE)?;
        let program = home.path().join("bin/sidepass");
        let mut user = User { home: home.path(), target: work_folder("packaging")?, program };
        if matches!(way, Way::Path | Way::Git | Way::Package) {
            user.build(way)?;
        } else {
            let packages = packages.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            let prefix = user.install(way, packages)?;
            user.program = prefix.join("bin/sidepass");
            user.check_package(&prefix)?;
        }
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
    program: PathBuf,
}

impl User<'_> {
    fn cargo(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(self.home).env("CARGO_TARGET_DIR", &self.target);
        cargo
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split(' ')).current_dir(self.home);
        command
    }

    /// It runs as for a new user, with no Rust and no shim built yet.
    fn sidepass(&self, arguments: &str) -> Command {
        let mut sidepass = self.command(&self.program, arguments);
        sidepass.env_clear().env("HOME", self.home).env("PATH", "/usr/bin:/bin");
        sidepass
    }

    /// Installs a package, and gives the folder that holds its `bin` and `share`.
    fn install(&self, way: Way, packages: &Packages) -> Result<PathBuf> {
        match way {
            Way::Tarball => {
                self.command("tar", "--strip-components=1 -xf").arg(&packages.tarball).succeed()?;
                Ok(self.home.into())
            }
            Way::Deb => {
                fs::create_dir_all(self.home.join("root/var/lib/dpkg"))?;
                let mut dpkg = self.command("dpkg", "--force-not-root,bad-path --log=log --root");
                dpkg.arg(self.home.join("root")).arg("--install").arg(&packages.deb).succeed()?;
                Ok(self.home.join("root/usr"))
            }
            Way::Pip => {
                self.command("python3", "-m venv venv").succeed()?;
                let pip = self.home.join("venv/bin/pip");
                self.command(pip, "install --no-index").arg(&packages.wheel).succeed()?;
                Ok(self.home.join("venv"))
            }
            _ => {
                let uvx = |arguments: &[&str]| {
                    let mut uvx = python_tool("uvx");
                    uvx.env("UV_CACHE_DIR", self.home.join("uv")).current_dir(self.home);
                    uvx.args(["--offline", "--from"]).arg(&packages.wheel).args(arguments).text()
                };
                uvx(&["sidepass", "passes"])?;
                Ok(uvx(&["python", "-c", "import sys; print(sys.prefix, end='')"])?.into())
            }
        }
    }

    fn check_package(&self, prefix: &Path) -> Result<()> {
        let headers = self.command("readelf", "--program-headers").arg(&self.program).text()?;
        ensure!(!headers.contains("INTERP"), "the program is not static");

        let mut man = self.command("man", "-M");
        let page = man.arg(prefix.join("share/man")).arg("sidepass-cc").text()?;
        ensure!(
            page.contains("--remarks"),
            "the manual page says:
{page}"
        );

        let script = "source \"$0\"; COMP_WORDS=(sidepass doc) COMP_CWORD=1
                      _sidepass sidepass doc sidepass; echo -n ${COMPREPLY[*]}";
        let file = prefix.join("share/bash-completion/completions/sidepass");
        let completed = self.command("bash", "-c").arg(script).arg(file).text()?;
        ensure!(completed == "doctor", "'doc' is completed as '{completed}'");

        // Without the rest of its package, the program must say what it lacks.
        fs::create_dir_all(self.home.join("lone/bin"))?;
        fs::copy(&self.program, self.home.join("lone/bin/sidepass"))?;
        let error = self.command(self.home.join("lone/bin/sidepass"), "new p").succeed().err();
        ensure!(error.is_some_and(|it| it.to_string().contains("install the whole package")));
        Ok(())
    }

    fn build(&self, way: Way) -> Result<()> {
        // Cargo takes all checkouts for one package, and would keep the path that it built into another.
        self.cargo().args(["clean", "--package=sidepass"]).current_dir(root()).succeed()?;
        let mut cargo = self.cargo();
        cargo.args(["install", "--debug", "--root"]).arg(self.home);
        match way {
            Way::Path => cargo.args(["--locked", "--path"]).arg(root().join("crates/sidepass")),
            Way::Git => {
                let url = format!("file://{}", root().display());
                cargo.args(["--locked", "--git", &url, "sidepass"])
            }
            _ => {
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
        self.sidepass("cc -p widen-compare --remarks remarks --dump-ir dumps gcc -O2 x.c")
            .succeed()?;
        let remarks = read_remarks(&self.home.join("remarks"))?;
        let is_widened = remarks.iter().any(|remark| remark.is_applied("widen-compare", "same"));
        ensure!(is_widened, "the loop was not widened");
        let mut program = Command::new(self.home.join("a.out"));
        let length =
            program.args(["abcdefghijklmnopqrstuvwxyz", "abcdefghijklmnopqrstUVWXYZ"]).text()?;
        ensure!(length == "20", "the program prints {length}");
        self.sidepass("view dumps --remarks remarks -o page.html").succeed().map(drop)
    }

    fn write_a_pass(&self, way: Way) -> Result<()> {
        let told = self.sidepass("new p").text()?;
        let manifest = fs::read_to_string(self.home.join("p/Cargo.toml"))?;
        let dependency = manifest.lines().find_map(|line| line.strip_prefix("sidepass-sdk = "));
        let dependency = dependency.context("the new crate does not depend on the SDK")?;
        let (expected, origin) = match way {
            Way::Path | Way::Git => ("{ path = ".into(), "built from"),
            Way::Package => ("\"=".into(), "registry"),
            _ => (format!("{{ path = \"{}", self.home.display()), "installed with sidepass"),
        };
        ensure!(dependency.starts_with(&expected), "the new crate's SDK is {dependency}");
        ensure!(told.contains(origin), "sidepass new says: {told}");
        self.cargo().args(["build", "--manifest-path=p/Cargo.toml"]).succeed()?;
        fs::copy(self.target.join("debug/p"), self.home.join("server"))?;
        self.sidepass("cc --server ./server -p p gcc -O2 -c x.c").succeed().map(drop)
    }
}
