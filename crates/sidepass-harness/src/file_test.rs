//! File tests: a C or C++ program whose comments say how to build it and what to expect.
//!
//! `docs/testing.md` lists the directives.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::{Behaviour, Compiler, Edits, Language, Remark, check_all, fidelity, files_in};

const FOLDER: &str = "tests/files";

/// What a directive may name as a host. A misspelt one would turn the directive off.
const HOSTS: [&str; 8] = ["gcc", "clang", "native", "lto", "avx2", "x86_64", "aarch64", "powerpc"];

/// One file under `tests/files`.
pub struct FileTest {
    path: PathBuf,
    directives: Vec<Directive>,
}

/// A comment of the form `// KIND(HOST): text`, where the host and the text are optional.
struct Directive {
    kind: Kind,
    host: Option<String>,
    text: String,
    line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Run,
    Also,
    Only,
    Prints,
    Identical,
    Remark(&'static str),
    Kept,
}

impl fmt::Display for FileTest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.strip_prefix(crate::root()).unwrap_or(&self.path).display().fmt(f)
    }
}

impl FileTest {
    /// Every test that is meant for `compiler`.
    pub fn all(compiler: &Compiler) -> Result<Vec<FileTest>> {
        let mut tests = Vec::new();
        for entry in crate::root().join(FOLDER).read_dir()? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                tests.extend(FileTest::in_folder(&entry.file_name().to_string_lossy(), compiler)?);
            }
        }
        Ok(tests)
    }

    /// The tests in `tests/files/NAME` that are meant for `compiler`.
    pub fn in_folder(name: &str, compiler: &Compiler) -> Result<Vec<FileTest>> {
        let paths = files_in(&crate::root().join(FOLDER).join(name), &["c", "cpp"])?;
        let mut tests =
            paths.iter().map(|path| FileTest::read(path)).collect::<Result<Vec<_>>>()?;
        tests.retain(|test| test.suits(compiler));
        Ok(tests)
    }

    /// Checks that the odd programs of `tests/files/identity` survive the passes of `compiler`.
    pub fn check_odd_programs(compiler: &Compiler) -> Result<Edits> {
        let check = |test: &FileTest| {
            let compiler = compiler.flags(&test.language_flags());
            let plain = Behaviour::plain(&compiler, &test.path)?;
            plain.check(&compiler, &test.path).with_context(|| compiler.to_string())
        };
        Ok(Edits::among(&check_all(FileTest::in_folder("identity", compiler)?, check)?.concat()))
    }

    /// Reads the test in `path`.
    pub fn read(path: &Path) -> Result<FileTest> {
        let mut directives = Vec::new();
        for (text, line) in fs::read_to_string(path)?.lines().zip(1..) {
            for comment in text.split("//").skip(1) {
                let directive = Directive::parse(comment.trim(), line);
                directives.extend(directive.with_context(|| format!("{}:{line}", path.display()))?);
            }
        }
        let runs = directives.iter().any(|directive| directive.kind == Kind::Run);
        ensure!(runs, "{} has no RUN line", path.display());
        Ok(FileTest { path: path.to_owned(), directives })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The flags of its first RUN line without which it does not build.
    pub fn language_flags(&self) -> String {
        let first = self.directives.iter().find(|directive| directive.kind == Kind::Run);
        let words = first.into_iter().flat_map(|run| run.text.split_whitespace());
        let needed = words.filter(|word| {
            word.starts_with("-std=") || ["-pthread", "-fopenmp-simd", "-fgnu-tm"].contains(word)
        });
        needed.collect::<Vec<_>>().join(" ")
    }

    fn suits(&self, compiler: &Compiler) -> bool {
        let mut conditions = self.texts(Kind::Only, compiler).flat_map(str::split_whitespace);
        conditions.all(|host| compiler.is(host)) && compiler.compiles(Language::of(&self.path))
    }

    /// Runs it in `compiler`, which must be behind `sidepass cc`.
    pub fn check(&self, compiler: &Compiler) -> Result<()> {
        for (kind, name) in [(Kind::Run, "RUN"), (Kind::Also, "ALSO")] {
            for line in self.texts(kind, compiler) {
                let result = self.run(&configure(compiler, line), kind);
                result.with_context(|| format!("{compiler}, {name}: {line}"))?;
            }
        }
        Ok(())
    }

    fn run(&self, compiler: &Compiler, kind: Kind) -> Result<()> {
        let plain = Behaviour::plain(compiler, &self.path)?;
        ensure!(plain.exit == 0, "without the passes it exits with {}", plain.exit);
        let expected: Vec<&str> = self.texts(Kind::Prints, compiler).collect();
        let printed = plain.stdout.lines().map(str::trim_end);
        let agrees = expected.is_empty() || printed.eq(expected);
        ensure!(agrees, "without the passes it prints:\n{}", plain.stdout);

        let remarks = plain.check(compiler, &self.path)?;
        if kind == Kind::Also {
            return Ok(());
        }
        let directives = self.directives.iter().filter(|directive| directive.holds_in(compiler));
        let faults = directives.filter_map(|it| self.meets(it, compiler, &remarks).err());
        let faults: Vec<String> = faults.map(|fault| format!("{fault:#}")).collect();
        ensure!(faults.is_empty(), "\n{}", faults.join("\n"));
        Ok(())
    }

    fn meets(&self, directive: &Directive, compiler: &Compiler, remarks: &[Remark]) -> Result<()> {
        let Directive { line, text, .. } = directive;
        let name = self.path.file_name();
        let in_file =
            |r: &&Remark| r.file.as_ref().is_some_and(|f| Path::new(f).file_name() == name);
        let here = remarks.iter().filter(in_file).filter(|remark| remark.line == Some(*line));
        let here: Vec<(&str, &str)> = here.map(|it| (&*it.kind, &*it.message)).collect();
        let has = |kind, text: &str| here.iter().any(|it| it.0 == kind && it.1.contains(text));
        if let Kind::Remark(kind) = directive.kind {
            ensure!(has(kind, text), "line {line}: no {kind} remark with '{text}' in {here:?}");
        }
        match directive.kind {
            Kind::Kept | Kind::Remark("missed") if has("applied", "") => {
                bail!("line {line} must not change: {here:?}")
            }
            Kind::Identical if !compiler.is("lto") => {
                fidelity::check_identical(compiler, fidelity::alone(&self.path)).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn texts(&self, kind: Kind, compiler: &Compiler) -> impl Iterator<Item = &str> {
        let wanted = move |it: &&Directive| it.kind == kind && it.holds_in(compiler);
        self.directives.iter().filter(wanted).map(|directive| directive.text.as_str())
    }
}

impl Directive {
    /// `None` for an ordinary comment. A misspelt directive is an error, or it would check nothing.
    fn parse(comment: &str, line: u32) -> Result<Option<Directive>> {
        let (head, text) = comment.split_once(':').unwrap_or((comment, ""));
        let (word, host) = match head.strip_suffix(')').and_then(|head| head.split_once('(')) {
            Some((word, host)) => (word, Some(host.to_owned())),
            None => (head, None),
        };
        let kind = match word.split(' ').next().unwrap_or(word) {
            "RUN" => Kind::Run,
            "ALSO" => Kind::Also,
            "ONLY" => Kind::Only,
            "PRINTS" => Kind::Prints,
            "IDENTICAL" => Kind::Identical,
            "APPLIED" => Kind::Remark("applied"),
            "MISSED" => Kind::Remark("missed"),
            "NOTE" => Kind::Remark("note"),
            "KEPT" => Kind::Kept,
            _ if word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase()) => {
                bail!("unknown directive {word}")
            }
            _ => return Ok(None),
        };
        ensure!(!word.contains(' '), "a directive is written KIND(HOST): TEXT");
        let conditions = text.split_whitespace().filter(|_| kind == Kind::Only);
        for name in conditions.chain(host.as_deref()) {
            ensure!(HOSTS.contains(&name.trim_start_matches('!')), "unknown host {name}");
        }
        Ok(Some(Directive { kind, host, text: text.trim().to_owned(), line }))
    }

    fn holds_in(&self, compiler: &Compiler) -> bool {
        self.host.as_ref().is_none_or(|host| compiler.is(host))
    }
}

/// Gives `-p NAME` and `--option` words of a RUN line to sidepass, and the rest to the compiler.
fn configure(compiler: &Compiler, line: &str) -> Compiler {
    let mut compiler = compiler.options(["--verify"]);
    let mut words = line.split_whitespace();
    while let Some(word) = words.next() {
        compiler = match word {
            "-p" => compiler.options([word, words.next().unwrap_or_default()]),
            _ if word.starts_with("--") => compiler.options([word]),
            _ => compiler.flags(word),
        };
    }
    compiler
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_that_would_check_nothing_is_an_error() {
        for comment in ["MISED: x", "MISSED may alias", "RUN (gcc): -O2", "KEPT(gc)", "ONLY: x86"] {
            assert!(Directive::parse(comment, 1).is_err(), "{comment}");
        }
        assert!(Directive::parse("MISSED(!gcc): x", 1).unwrap().is_some());
        assert!(Directive::parse("GCC keeps it: see above", 1).unwrap().is_none());
    }
}
