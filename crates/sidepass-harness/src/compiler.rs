//! A compiler under test, plain or behind `sidepass cc`, native or cross.

use std::ffi::OsString;
use std::fmt;
use std::hash::Hash;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

use crate::Run;

/// CPU time, not wall time, so that a busy machine fails no test.
const PROGRAM_CPU_SECONDS: u32 = 60;

/// Which compiler it is, whatever its file is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// GCC.
    Gcc,
    /// Clang.
    Clang,
}

/// Which of a compiler's drivers to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `gcc` or `clang`.
    C,
    /// `g++` or `clang++`.
    Cxx,
}

impl Language {
    /// The language of a source file.
    pub fn of(source: &Path) -> Language {
        match source.extension() {
            Some(extension) if extension == "cpp" || extension == "C" => Language::Cxx,
            _ => Language::C,
        }
    }
}

/// A compiler with the flags that it always gets, parsed from text such as `gcc-12`,
/// `clang-22 -flto` or `aarch64-linux-gnu-gcc-12`.
///
/// A cross compiler links statically, and its programs run under qemu.
#[derive(Clone, Debug)]
pub struct Compiler {
    launcher: Vec<OsString>,
    name: String,
    c_driver: String,
    flags: Vec<String>,
    family: Family,
    architecture: String,
    version: String,
    cpu_seconds: u32,
}

impl FromStr for Compiler {
    type Err = Error;

    fn from_str(text: &str) -> Result<Compiler> {
        let mut words = text.split_whitespace().map(str::to_owned);
        let given = words.next().context("the compiler's name is empty")?;
        let name = given.rsplit('/').next().unwrap_or_default().to_owned();
        let c_driver = fetched_gcc(&given).unwrap_or(given);
        let flags: Vec<String> = words.collect();
        let ask = |question| Command::new(&c_driver).args(&flags).arg(question).text();
        let version = ask("--version")?;
        let family = if version.contains("clang") { Family::Clang } else { Family::Gcc };
        let architecture = ask("-dumpmachine")?.split('-').next().unwrap_or_default().to_owned();
        let (launcher, cpu_seconds) = (Vec::new(), PROGRAM_CPU_SECONDS);
        Ok(Compiler { launcher, name, c_driver, flags, family, architecture, version, cpu_seconds })
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &*self.name;
        let words: Vec<&str> = [name].into_iter().chain(self.flags.iter().map(|f| &**f)).collect();
        f.pad(&words.join(" "))
    }
}

impl Compiler {
    /// This compiler behind `sidepass cc OPTIONS`.
    pub fn through<S: Into<OsString>>(
        &self,
        sidepass: &Path,
        options: impl IntoIterator<Item = S>,
    ) -> Compiler {
        Compiler { launcher: vec![sidepass.into(), "cc".into()], ..self.clone() }.options(options)
    }

    /// This compiler with more options for its `sidepass cc`.
    pub fn options<S: Into<OsString>>(&self, options: impl IntoIterator<Item = S>) -> Compiler {
        assert!(!self.launcher.is_empty(), "a plain compiler takes no sidepass options");
        let mut compiler = self.clone();
        compiler.launcher.extend(options.into_iter().map(Into::into));
        compiler
    }

    /// This compiler, with its `sidepass cc` appending remarks to `file`.
    pub fn remarks_to(&self, file: &Path) -> Compiler {
        self.options([Path::new("--remarks"), file])
    }

    /// This compiler without sidepass.
    pub fn plain(&self) -> Compiler {
        Compiler { launcher: Vec::new(), ..self.clone() }
    }

    /// This compiler with more flags, separated by spaces.
    pub fn flags(&self, flags: &str) -> Compiler {
        let mut compiler = self.clone();
        compiler.flags.extend(flags.split_whitespace().map(str::to_owned));
        compiler
    }

    /// This compiler with a flag before its own, which can therefore override it.
    pub fn default_flag(&self, flag: &str) -> Compiler {
        let mut compiler = self.clone();
        compiler.flags.insert(0, flag.to_owned());
        compiler
    }

    /// This compiler, with its programs killed after `cpu_seconds`.
    pub fn cpu_limit(&self, cpu_seconds: u32) -> Compiler {
        Compiler { cpu_seconds, ..self.clone() }
    }

    /// Whether `host` describes it: `gcc`, `clang`, its architecture, `native`, `lto`, or `avx2`
    /// when its programs can use that. A leading `!` turns the answer round.
    pub fn is(&self, host: &str) -> bool {
        match host {
            _ if host.starts_with('!') => !self.is(&host[1..]),
            "gcc" => self.family == Family::Gcc,
            "clang" => self.family == Family::Clang,
            "native" => self.emulator().is_none(),
            "lto" => self.flags.iter().any(|flag| flag.starts_with("-flto")),
            "avx2" => self.is("native") && machine_has_avx2(),
            _ => self.architecture == host,
        }
    }

    /// Whether the checks build programs in `language` with it: cross compilers get C only.
    pub fn compiles(&self, language: Language) -> bool {
        language == Language::C || self.is("native")
    }

    /// Whether its target has `__int128`, as no 32-bit one does.
    pub(crate) fn has_int128(&self) -> Result<bool> {
        let mut command = self.plain().command(Language::C);
        Ok(command.args(["-dM", "-E", "-xc", "/dev/null"]).text()?.contains("__SIZEOF_INT128__"))
    }

    /// Whether its `sidepass cc` has a `-p` for `pass`.
    pub fn runs_pass(&self, pass: &str) -> bool {
        let names_it = |word: &OsString| word.to_string_lossy().split(':').next() == Some(pass);
        self.launcher.windows(2).any(|pair| pair[0] == "-p" && names_it(&pair[1]))
    }

    /// All that its results depend on, besides its input.
    pub(crate) fn identity(&self) -> impl Hash {
        (&self.c_driver, &self.version, &self.flags, self.cpu_seconds)
    }

    /// GCC or Clang.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The first part of its target triple, such as `x86_64`.
    pub fn architecture(&self) -> &str {
        &self.architecture
    }

    /// The start of a command line that compiles or links.
    pub fn command(&self, language: Language) -> Command {
        let mut words = self.launcher.iter().cloned().chain([self.driver(language).into()]);
        let mut command = Command::new(words.next().expect("there is a driver"));
        command.args(words).args(&self.flags);
        if self.emulator().is_some() {
            command.arg("-static");
        }
        command
    }

    /// Compiles and links a program of one file. Returns the compiler's diagnostics.
    pub fn build(&self, source: &Path, program: &Path) -> Result<String> {
        // A fault in a shim must not take the machine's memory.
        let mut command =
            wrapped("prlimit --cpu=300 --data=6000000000", &self.command(Language::of(source)));
        let output = command.arg(source).arg("-o").arg(program).arg("-lm").succeed()?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }

    /// The start of a command line that runs a program that this compiler built.
    pub fn run(&self, program: &Path) -> Command {
        let mut command = Command::new("prlimit");
        command.arg(format!("--cpu={}", self.cpu_seconds)).arg("--core=0");
        // These examples would log each step of a long run.
        command.env("TRACE_MEMORY_FILE", "").env("COMPARE_LOG_FILE", "");
        if self.architecture == "powerpc" {
            // The default processor has no AltiVec.
            command.env("QEMU_CPU", "g4");
        }
        command.args(self.emulator()).arg(program);
        command
    }

    fn driver(&self, language: Language) -> String {
        let (c, cxx) = match self.family {
            Family::Gcc => ("gcc", "g++"),
            Family::Clang => ("clang", "clang++"),
        };
        match (language, self.c_driver.rsplit_once(c)) {
            (Language::C, _) => self.c_driver.clone(),
            (Language::Cxx, Some((before, after))) => format!("{before}{cxx}{after}"),
            (Language::Cxx, None) => "c++".to_owned(),
        }
    }

    fn emulator(&self) -> Option<String> {
        (self.architecture != std::env::consts::ARCH)
            .then(|| format!("qemu-{}", self.architecture.replace("powerpc", "ppc")))
    }
}

/// `command` behind the words of another, with its own environment.
pub(crate) fn wrapped(words: &str, command: &Command) -> Command {
    let (program, options) = words.split_once(' ').unwrap_or((words, ""));
    let mut outer = Command::new(program);
    outer.args(options.split_whitespace()).arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer
}

/// The driver of a GCC that `scripts/setup` has fetched under this name.
fn fetched_gcc(name: &str) -> Option<String> {
    let driver = crate::root().join("target/toolchains").join(name).join("bin/gcc");
    driver.is_file().then(|| driver.display().to_string())
}

fn machine_has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
