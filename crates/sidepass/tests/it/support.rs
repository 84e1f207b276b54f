//! What the tests of the command share. Compilers and programs are in `sidepass_harness`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sidepass_harness::Compiler;
use tempfile::TempDir;

/// The `sidepass` binary under test.
pub const SIDEPASS: &str = env!("CARGO_BIN_EXE_sidepass");

/// The compilers that CI covers.
pub const HOSTS: &[&str] = &["gcc-12", "gcc-11", "clang-22"];

/// One of each family, for the tests that build many programs.
pub const MAIN_HOSTS: &[&str] = &["gcc-12", "clang-22"];

/// The GCCs among the tested compilers, which have events and named passes.
pub fn gccs() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().copied().filter(|host| host.starts_with("gcc"))
}

/// The start of a `sidepass` command line.
pub fn sidepass() -> Command {
    Command::new(SIDEPASS)
}

/// `compiler` behind `sidepass cc OPTIONS`, both given as words with spaces between them.
pub fn cc(options: &str, compiler: &str) -> Compiler {
    let compiler: Compiler = compiler.parse().unwrap();
    compiler.through(Path::new(SIDEPASS), options.split_whitespace())
}

/// A folder that goes away with the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file and the folders above it, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}
