//! Tests for passes: on IR text with no compiler, and on a C file against the plain compiler.
//!
//! These panic when a test should fail.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use sidepass_ir::text::{self, PrintOptions};
use sidepass_wire::{PassSetup, Setup};

use crate::server::FileRun;
use crate::{Pass, Remark, Result, Server};

/// What a pass made of some IR.
#[derive(Debug)]
#[non_exhaustive]
pub struct IrOutcome {
    /// The IR afterwards.
    pub ir: String,
    /// What the pass said.
    pub remarks: Vec<Remark>,
}

/// Runs a pass on MLIR text, such as a file from `--dump-ir`. The error is the message that a user
/// would get, for example about an invalid edit.
pub fn run_on_ir<P: Pass + 'static>(
    pass: P,
    options: &[(&str, &str)],
    ir: &str,
) -> Result<IrOutcome> {
    let mut module = sidepass_mlir::parse(ir, "test.mlir")?;
    sidepass_ir::verify(&module, module.root())?;
    let info = crate::OwnedInfo::from(P::INFO).wire;
    let is_known = |key: &str| info.options.iter().any(|option| option.name == key);
    if let Some((key, _)) = options.iter().find(|(key, _)| !is_known(key)) {
        return Err(format!("pass '{}' has no option '{key}'", info.name).into());
    }
    let pass_setup = PassSetup {
        name: info.name,
        server: 0,
        placement: info.placement,
        wants: info.wants,
        events: info.events,
        pragmas: info.pragmas,
        attributes: info.attributes,
        options: options.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
        functions: Vec::new(),
        skip_functions: Vec::new(),
    };
    let setup = Setup { passes: vec![pass_setup], ..Setup::default() };
    let run = FileRun { setup: &setup, index: 0, source: "test.mlir", check: &|_| Ok(()) };
    let remarks = run.run(&mut Server::new().pass(pass), &mut module)?;
    Ok(IrOutcome { ir: text::print(&module, &PrintOptions::default()), remarks })
}

/// A test that compiles a program with and without a pass, and runs both.
///
/// It uses the `sidepass` that `$SIDEPASS` names, or else the one beside the pass binary, or else
/// the one on `PATH`.
///
/// ```no_run
/// # use sidepass_sdk::testing::CompileTest;
/// // In a crate's tests/ folder, the binary is env!("CARGO_BIN_EXE_my-pass").
/// let outcome = CompileTest::new("target/debug/my-pass", "my-pass").check("tests/loop.c");
/// assert_eq!(outcome.count("applied"), 1);
/// ```
#[derive(Clone, Debug)]
pub struct CompileTest {
    server: PathBuf,
    pass: String,
    compiler: String,
    flags: Vec<String>,
}

/// What a program that was compiled with a pass did.
#[derive(Debug)]
#[non_exhaustive]
pub struct CompileOutcome {
    /// The remarks, as in a remarks file.
    pub remarks: Vec<Value>,
    /// What the compiler printed.
    pub diagnostics: String,
    /// What the program printed to its standard output.
    pub stdout: String,
    /// What the program printed to its standard error.
    pub stderr: String,
    folder: tempfile::TempDir,
}

impl CompileOutcome {
    /// How many remarks are of this kind: `applied`, `missed` or `note`.
    pub fn count(&self, kind: &str) -> usize {
        self.remarks.iter().filter(|remark| remark["kind"] == kind).count()
    }

    /// The folder in which the program was built and run. It lasts as long as this value.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl CompileTest {
    /// A test of a pass binary. `pass` is as for `-p`. It compiles with `gcc -O2`.
    pub fn new(server: impl AsRef<Path>, pass: &str) -> Self {
        let server = std::path::absolute(server).expect("the pass binary needs a path");
        Self { server, pass: pass.into(), compiler: "gcc".into(), flags: vec!["-O2".into()] }
    }

    /// Uses another compiler.
    pub fn compiler(self, compiler: &str) -> Self {
        Self { compiler: compiler.into(), ..self }
    }

    /// Uses these flags in place of `-O2`.
    pub fn flags(self, flags: &[&str]) -> Self {
        Self { flags: flags.iter().map(|&flag| flag.into()).collect(), ..self }
    }

    /// Builds and runs a program both ways, with `--verify`.
    ///
    /// # Panics
    /// If either build fails, or the two differ in standard output or exit status.
    #[track_caller]
    pub fn check(&self, source: impl AsRef<Path>) -> CompileOutcome {
        let (_, expected, _) = self.build_and_run(Command::new(&self.compiler), source.as_ref());
        let (built, ran, folder) = self.build_and_run(self.launcher(), source.as_ref());
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        assert_eq!(text(&ran.stdout), text(&expected.stdout), "the pass changed the output");
        assert_eq!(ran.status, expected.status, "the pass changed the exit status");
        let lines =
            std::fs::read_to_string(folder.path().join("remarks.jsonl")).unwrap_or_default();
        CompileOutcome {
            remarks: lines.lines().map(|line| line.parse().expect("a remark is JSON")).collect(),
            diagnostics: without_first_use_note(&text(&built.stderr)),
            stdout: text(&ran.stdout),
            stderr: text(&ran.stderr),
            folder,
        }
    }

    /// Builds a program that the pass must reject, and returns what the compiler printed.
    ///
    /// # Panics
    /// If the build succeeds.
    #[track_caller]
    pub fn check_rejected(&self, source: impl AsRef<Path>) -> String {
        let folder = tempfile::tempdir().expect("cannot make a temporary folder");
        let built = self.build(self.launcher(), source.as_ref(), folder.path());
        assert!(!built.status.success(), "the pass did not reject the program");
        String::from_utf8_lossy(&built.stderr).into_owned()
    }

    fn launcher(&self) -> Command {
        let sibling = Some(self.server.with_file_name("sidepass")).filter(|path| path.is_file());
        let sidepass = std::env::var_os("SIDEPASS").map(PathBuf::from).or(sibling);
        let mut launcher = Command::new(sidepass.unwrap_or("sidepass".into()));
        launcher.args(["cc", "--verify", "--remarks", "remarks.jsonl", "--server"]);
        launcher.arg(&self.server).args(["-p", &self.pass, &self.compiler]);
        launcher
    }

    #[track_caller]
    fn build(&self, mut compile: Command, source: &Path, folder: &Path) -> Output {
        let source = std::path::absolute(source).expect("the source file needs a path");
        output_in(folder, compile.arg(source).args(&self.flags).args(["-o", "program"]))
    }

    #[track_caller]
    fn build_and_run(
        &self,
        compile: Command,
        source: &Path,
    ) -> (Output, Output, tempfile::TempDir) {
        let folder = tempfile::tempdir().expect("cannot make a temporary folder");
        let shown = format!("{compile:?}");
        let built = self.build(compile, source, folder.path());
        let complaint = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.success(), "{shown} failed on {}:\n{complaint}", source.display());
        let ran = output_in(folder.path(), &mut Command::new(folder.path().join("program")));
        (built, ran, folder)
    }
}

#[track_caller]
fn output_in(folder: &Path, command: &mut Command) -> Output {
    let output = command.current_dir(folder).output();
    output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// A test must not depend on what the cache holds.
fn without_first_use_note(diagnostics: &str) -> String {
    let is_note = |line: &&str| line.starts_with("sidepass: note: building the shim");
    diagnostics.split_inclusive('\n').filter(|line| !is_note(line)).collect()
}
