//! The programs of GCC's own test suite that run, and abort if they were miscompiled.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result};

use crate::compiler::wrapped;
use crate::{Compiler, Edits, Language, Run, Trial, cache, files_in, work_folder};

/// From Debian's gcc-12-source.
const ARCHIVES: &str = "/usr/src/gcc-12";

/// The suites, and the folders whose files their programs include.
const UNPACKED: [&str; 6] = [
    "gcc/testsuite/gcc.c-torture/execute",
    "gcc/testsuite/gcc.dg",
    "gcc/testsuite/g++.dg",
    "gcc/testsuite/c-c++-common",
    "gcc/testsuite/gcc.target/i386",
    "libgomp/testsuite",
];

/// The name of a suite, a folder of it, and the flags that DejaGnu gives that folder.
const FOLDERS: [(&str, &str, &str); 11] = [
    ("c", "gcc/testsuite/gcc.c-torture/execute", ""),
    ("c", "gcc/testsuite/gcc.c-torture/execute/ieee", ""),
    ("c++", "gcc/testsuite/g++.dg/torture", ""),
    ("c++", "gcc/testsuite/g++.dg/eh", ""),
    ("c++", "gcc/testsuite/g++.dg/opt", ""),
    ("c++", "gcc/testsuite/g++.dg/ipa", ""),
    ("c++", "gcc/testsuite/g++.dg/tree-ssa", ""),
    ("c++", "gcc/testsuite/g++.dg/coroutines/torture", "-std=c++20"),
    ("openmp", "libgomp/testsuite/libgomp.c", "-fopenmp"),
    ("openmp", "libgomp/testsuite/libgomp.c++", "-fopenmp"),
    ("openmp", "libgomp/testsuite/libgomp.c-c++-common", "-fopenmp"),
];

/// The names of the suites.
pub const SUITES: [&str; 3] = ["c", "c++", "openmp"];

const CPU_SECONDS: u32 = 20;
/// Threads that wait for each other use no CPU time.
const WALL_LIMIT: &str = "timeout 300";

/// These depend on what GCC optimizes, which a pass's code changes. Each flag makes up for that.
const FRAGILE: [(&str, &str); 7] = [
    ("990208-1.c", "--param=early-inlining-insns=100"),
    // They count calls of `delete` that GCC may leave out.
    ("delete1.C", "-fno-allocation-dce"),
    ("new1.C", "-fno-allocation-dce"),
    // GCC 12 drops a store before a call that throws, once the variable stays in memory. With no
    // pass, `-fno-tree-sra` shows the same fault.
    ("pr49115.C", "-fno-tree-dse"),
    // They name functions that do not exist, in calls that the compiler is expected to drop.
    ("pure-1.c", "-Wl,--unresolved-symbols=ignore-all -static"),
    ("compare-fp-3.c", "-Wl,--unresolved-symbols=ignore-all -static"),
    // It compares return addresses, and Clang drops the attribute that forbids a clone.
    ("pr17377.c", "-D__noclone__=__weak__"),
];

/// These pass only by luck, which added code ends.
const LEFT_OUT: [&str; 3] = [
    // Each reads what is no object, unless GCC has dropped that load, or the last store there.
    "bcp-1.c",
    "flifetime-dse4.C",
    // GCC 12 expands one of its loops to code that reads an unset variable.
    "libgomp.c/loop-19.c",
];

/// One test.
pub struct Program {
    source: PathBuf,
    flags: String,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.source.strip_prefix(crate::root()).unwrap_or(&self.source).display().fmt(f)
    }
}

impl Program {
    /// The programs of one of [`SUITES`].
    pub fn all(suite: &str) -> Result<Vec<Program>> {
        let top = unpack()?;
        let mut programs = Vec::new();
        for (_, folder, flags) in FOLDERS.iter().filter(|(name, ..)| *name == suite) {
            for source in files_in(&top.join(folder), &["c", "C"])? {
                let text = String::from_utf8_lossy(&fs::read(&source)?).into_owned();
                // Unless a file says otherwise, g++.dg only compiles it and the others run it.
                let runs = match text.split_once("dg-do ") {
                    Some((_, action)) => action.trim_start().starts_with("run"),
                    None => suite != "c++",
                };
                if (runs || suite == "c") && !LEFT_OUT.iter().any(|it| source.ends_with(it)) {
                    let mut flags = format!("-O2 -w {flags} {}", own_flags(&text));
                    if let Some((_, more)) = FRAGILE.iter().find(|it| source.ends_with(it.0)) {
                        flags = format!("{flags} {more}");
                    }
                    programs.push(Program { source, flags });
                }
            }
        }
        Ok(programs)
    }

    /// Its language.
    pub fn language(&self) -> Language {
        Language::of(&self.source)
    }

    /// Checks that it passes with the compiler's passes, if it does without.
    pub fn check(&self, compiler: &Compiler) -> Result<Trial> {
        let compiler = compiler.flags(&self.flags).cpu_limit(CPU_SECONDS);
        let remarks = tempfile::NamedTempFile::new()?;
        let Err(error) = self.build_and_run(&compiler.remarks_to(remarks.path())) else {
            return Ok(Trial::Passed(Edits::in_file(remarks.path())?));
        };
        let plain = compiler.plain();
        let plain_error = cache::remember((plain.identity(), &self.source), || {
            Ok(self.build_and_run(&plain).err().map(|error| format!("{error:#}")))
        })?;
        plain_error.map(Trial::FailsAnyway).ok_or(error)
    }

    fn build_and_run(&self, compiler: &Compiler) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("program");
        compiler.build(&self.source, &program)?;
        let mut timed = wrapped(WALL_LIMIT, &compiler.run(&program));
        timed.env("OMP_WAIT_POLICY", "passive").current_dir(&folder).succeed().map(drop)
    }
}

/// The flags of the file's `dg-options` and `dg-additional-options` that hold on every target.
fn own_flags(text: &str) -> String {
    let directives = text.lines().filter(|line| line.contains("{ dg-") && !line.contains("target"));
    let flags = directives.filter_map(|line| line.split_once("-options ")?.1.split('"').nth(1));
    flags.collect::<Vec<_>>().join(" ")
}

fn unpack() -> Result<PathBuf> {
    let folder = work_folder("torture")?;
    let top = folder.join(format!("{:016x}", cache::digest(UNPACKED)));
    if !top.exists() {
        let archives = files_in(Path::new(ARCHIVES), &["xz"]).context("run scripts/setup sweep")?;
        let is_gcc = |path: &&PathBuf| path.to_string_lossy().contains("/gcc-12.");
        let archive = archives.iter().find(is_gcc).context("gcc-12-source has no GCC archive")?;
        let fresh = tempfile::tempdir_in(&folder)?;
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(archive).args(["--strip-components=1", "--wildcards"]);
        tar.args(UNPACKED.map(|path| format!("*/{path}"))).current_dir(&fresh).succeed()?;
        fs::rename(fresh.keep(), &top)?;
    }
    Ok(top)
}
