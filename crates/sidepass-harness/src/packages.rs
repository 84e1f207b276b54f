//! Real projects that carry their own test suites. `packages/recipes.toml` says how to build each.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::{fmt, fs};

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use crate::{Compiler, Edits, Language, Run, Trial, cache, debian};

const RECIPES: &str = include_str!("../packages/recipes.toml");

/// For each process. A wrong program may never end, and a traced one is slow.
const CPU_SECONDS: u32 = 600;

/// How much of a failed step's output its error shows.
const LINES_SHOWN: usize = 30;

/// A source package of Debian's, with the scripts that build and test it.
#[derive(Clone, Debug, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Package {
    /// Its name in Debian.
    pub name: String,
    #[serde(default)]
    configure: String,
    build: String,
    test: String,
}

impl FromStr for Package {
    type Err = Error;

    fn from_str(name: &str) -> Result<Package> {
        Package::all().into_iter().find(|package| package.name == name).with_context(|| {
            let names: Vec<String> = Package::all().iter().map(Package::to_string).collect();
            format!("no package is called '{name}'; there are {}", names.join(", "))
        })
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl Package {
    /// Every package, the quickest first.
    pub fn all() -> Vec<Package> {
        #[derive(Deserialize)]
        struct Recipes {
            package: Vec<Package>,
        }
        toml::from_str::<Recipes>(RECIPES).expect("the recipes are valid").package
    }

    /// Its source, which is fetched once. Do not write to it.
    pub fn source(&self) -> Result<PathBuf> {
        debian::source(&self.name)
    }

    /// Builds it and its tests in `folder`, which is emptied first. So two builds, such as one
    /// that gathers facts and one that follows a plan, can have the same paths.
    pub fn build(&self, compiler: &Compiler, folder: &Path) -> Result<()> {
        ensure!(compiler.is("native"), "packages run their own programs, so no cross compiler");
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        Command::new("cp").arg("-a").arg(self.source()?).arg(folder).succeed()?;
        step(&self.configure, &compiler.plain(), folder).context("it cannot be configured")?;
        step(&self.build, compiler, folder).context("it does not build")
    }

    /// Runs the test suite of what [`Package::build`] left in `folder`.
    pub fn test(&self, compiler: &Compiler, folder: &Path) -> Result<()> {
        step(&self.test, compiler, folder).context("its tests fail")
    }

    /// Checks that its tests pass with the compiler's passes, if they do without.
    pub fn check(&self, compiler: &Compiler) -> Result<Trial> {
        let attempt = |compiler: &Compiler| {
            let folder = tempfile::tempdir()?;
            self.build(compiler, folder.path())?;
            self.test(compiler, folder.path())
        };
        let changes = fs::read(self.source()?.join("debian/changelog"))?;
        let remarks = tempfile::NamedTempFile::new()?;
        let Err(error) = attempt(&compiler.remarks_to(remarks.path())) else {
            return Ok(Trial::Passed(Edits::in_file(remarks.path())?));
        };
        // A failure is not kept, since it may be for want of a library.
        let plain = compiler.plain();
        match cache::remember((plain.identity(), self, changes), || attempt(&plain)) {
            Ok(()) => Err(error),
            Err(plain_error) => Ok(Trial::FailsAnyway(format!("{plain_error:#}"))),
        }
    }
}

fn step(script: &str, compiler: &Compiler, folder: &Path) -> Result<()> {
    let mut shell = compiler.cpu_limit(CPU_SECONDS).run(Path::new("sh"));
    shell.args(["-ec", &format!("exec 2>&1; {script}")]).current_dir(folder);
    let wrappers = Path::new(env!("CARGO_MANIFEST_DIR")).join("packages");
    for (variable, wrapper, language) in [("CC", "cc", Language::C), ("CXX", "c++", Language::Cxx)]
    {
        // Old code meets new compilers here, and some of it asks for -Werror.
        let command = compiler.flags("-w").command(language);
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        shell.env(variable, wrappers.join(wrapper));
        shell.env(format!("HARNESS_{variable}"), shlex::try_join(words.iter().map(|w| &**w))?);
    }
    // A test suite makes many millions of calls.
    shell.env("TRACE_CALLS_FILE", "/dev/null");
    let outcome = shell.env_remove("MAKEFLAGS").outcome()?;
    let said = String::from_utf8_lossy(&outcome.stdout);
    let lines: Vec<&str> = said.lines().collect();
    let last_lines = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
    ensure!(outcome.status.success(), "`{script}`: {}\n{last_lines}", outcome.status);
    Ok(())
}
