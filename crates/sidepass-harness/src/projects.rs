//! Real C programs. Their source stays in the crates that carry it; the drivers are ours.

use std::fmt;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::sync::OnceLock;

use anyhow::{Context, Error, Result, bail, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::fidelity::{self, Compile};
use crate::{Compiler, Language, Run, c_file, cache, files_in};

/// A C library with a small `main` that works from stdin to stdout.
#[derive(Clone, Debug)]
pub struct Project {
    /// One of [`Project::NAMES`].
    pub name: String,
    /// The library's files, and last the driver.
    pub sources: Vec<PathBuf>,
    flags: Vec<String>,
}

/// One source file of a project.
pub struct Unit<'a> {
    source: &'a Path,
    flags: &'a [String],
}

impl Unit<'_> {
    /// How to compile it.
    pub fn compile(&self) -> impl Compile {
        |compiler: &Compiler, object: &Path| {
            let mut command = fidelity::alone(self.source)(compiler, object);
            command.args(self.flags);
            command
        }
    }
}

impl fmt::Display for Unit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.source.file_name().unwrap_or_default().display().fmt(f)
    }
}

impl FromStr for Project {
    type Err = Error;

    fn from_str(name: &str) -> Result<Project> {
        match name {
            "bzip2" => bzip2(),
            "lua" => lua(),
            "sqlite" => sqlite(),
            "xz" => xz(),
            "zlib" => zlib(),
            _ => bail!("no project is called '{name}'; there are {}", Project::NAMES.join(", ")),
        }
    }
}

impl Project {
    /// Every project, the quickest to compile first.
    pub const NAMES: [&str; 5] = ["zlib", "bzip2", "xz", "lua", "sqlite"];

    pub(crate) fn new(
        name: &str,
        mut sources: Vec<PathBuf>,
        includes: &[PathBuf],
        flags: &str,
    ) -> Project {
        let drivers = ["c", "cpp"].map(|extension| c_file(&format!("drivers/{name}.{extension}")));
        sources.extend(drivers.into_iter().find(|driver| driver.exists()));
        let includes = includes.iter().map(|folder| format!("-I{}", folder.display()));
        let flags = flags.split_whitespace().map(str::to_owned).chain(includes).collect();
        Project { name: name.to_owned(), sources, flags }
    }

    /// Its source files, each with the way to compile it.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.sources.iter().map(|source| Unit { source, flags: &self.flags })
    }

    /// Builds it in `folder`, and returns the program.
    pub fn build(&self, compiler: &Compiler, folder: &Path) -> Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let compile = |(index, unit): (usize, &Unit)| {
            let object = folder.join(format!("{index}-{unit}.o"));
            unit.compile()(compiler, &object).succeed()?;
            Ok(object)
        };
        let units: Vec<Unit> = self.units().collect();
        let objects: Vec<PathBuf> =
            units.par_iter().enumerate().map(compile).collect::<Result<_>>()?;
        let program = folder.join(&self.name);
        let mut link = compiler.command(Language::of(self.sources.last().context("no driver")?));
        link.args(objects).args(["-pthread", "-lm", "-o"]).arg(&program).succeed()?;
        Ok(program)
    }

    /// Runs a build of it on a workload that reaches much of its code, and returns its output.
    pub fn exercise(&self, compiler: &Compiler, program: &Path) -> Result<Vec<u8>> {
        Ok(compiler.run(program).stdin(self.workload()?).succeed()?.stdout)
    }

    /// The input of [`Project::exercise`].
    pub fn workload(&self) -> Result<File> {
        match self.name.as_str() {
            "lua" => Ok(File::open(c_file("drivers/workload.lua"))?),
            "sqlite" => Ok(File::open(c_file("drivers/workload.sql"))?),
            _ => sample_text(500_000),
        }
    }

    /// Checks that it computes the same when built with `compiler` as without the passes.
    pub fn check(&self, compiler: &Compiler) -> Result<()> {
        let output = |compiler: &Compiler| {
            let folder = tempfile::tempdir()?;
            self.exercise(compiler, &self.build(compiler, folder.path())?)
        };
        let plain = compiler.plain();
        let ours = files_in(&c_file("drivers"), &["c", "h", "lua", "sql"])?;
        let ours = ours.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        let key = (plain.identity(), &self.sources, &self.flags, ours);
        let expected = cache::remember(key, || output(&plain))?;
        ensure!(!expected.is_empty(), "the plain build of {} prints nothing", self.name);
        ensure!(output(compiler)? == expected, "{} prints something else", self.name);
        Ok(())
    }
}

/// A file that holds the first `size` bytes of sqlite3.c, for the compressors.
pub fn sample_text(size: usize) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(&fs::read(&sqlite()?.sources[0])?[..size])?;
    file.rewind()?;
    Ok(file)
}

fn bzip2() -> Result<Project> {
    let folder = crate_folder("bzip2-sys")?.join("bzip2-1.0.8");
    let sources = "blocksort bzlib compress crctable decompress huffman randtable".split(' ');
    let sources = sources.map(|name| folder.join(name).with_extension("c")).collect();
    Ok(Project::new("bzip2", sources, &[folder], "-DBZ_NO_STDIO"))
}

fn lua() -> Result<Project> {
    let folder = crate::matching(&crate_folder("lua-src")?, "lua-5.4.*")?.remove(0);
    // Lua seeds its hashes from addresses and the time, which would make runs differ.
    let flags = "-DLUA_USE_POSIX -Dluai_makeseed(L)=1 -Dl_randomizePivot()=1";
    Ok(Project::new("lua", files_in(&folder, &["c"])?, &[folder], flags))
}

fn sqlite() -> Result<Project> {
    let folder = crate_folder("libsqlite3-sys")?.join("sqlite3");
    let sources = vec![folder.join("sqlite3.c")];
    Ok(Project::new("sqlite", sources, &[folder], "-DSQLITE_OMIT_LOAD_EXTENSION"))
}

fn xz() -> Result<Project> {
    let top = crate_folder("lzma-sys")?;
    let common = top.join("xz-5.2/src/common");
    let library = top.join("xz-5.2/src/liblzma");
    let parts = ["check", "common", "delta", "lz", "lzma", "rangecoder", "simple"];
    let mut includes = parts.map(|part| library.join(part)).to_vec();
    let mut sources = vec![common.join("tuklib_cpucores.c"), common.join("tuklib_physmem.c")];
    for part in &includes {
        sources.extend(files_in(part, &["c"])?);
    }
    let is_left_out = |name: &str| name.ends_with("_small.c") || name.ends_with("_tablegen.c");
    sources.retain(|source| !is_left_out(&source.to_string_lossy()));
    // The crate's config.h, in `top`, selects the portable byte loop.
    includes.extend([library.join("api"), common, top]);
    Ok(Project::new("xz", sources, &includes, "-DHAVE_CONFIG_H -DNDEBUG -std=c99 -pthread"))
}

fn zlib() -> Result<Project> {
    let folder = crate_folder("libz-sys")?.join("src/zlib");
    Ok(Project::new("zlib", files_in(&folder, &["c"])?, &[folder], "-DHAVE_UNISTD_H"))
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
}

/// Where cargo unpacked a crate. Asking downloads it, and builds nothing.
fn crate_folder(name: &str) -> Result<PathBuf> {
    static METADATA: OnceLock<Metadata> = OnceLock::new();
    if METADATA.get().is_none() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--format-version=1"]).current_dir(crate::root());
        let metadata = serde_json::from_str(&cargo.text()?)?;
        METADATA.get_or_init(|| metadata);
    }
    let package = METADATA.wait().packages.iter().find(|package| package.name == name);
    let manifest = &package.with_context(|| format!("{name} is not a dependency"))?.manifest_path;
    Ok(manifest.parent().expect("a manifest is in a folder").to_owned())
}
