//! What a compiler's arguments ask for, as its own driver understands them.
//!
//! The compiler itself always gets the arguments as they were given.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use sidepass_wire::{wire_enum, wire_struct};

use super::question::{is_operand, is_usual_file, passes_on_next, starts_with_any};
use super::{Compiler, Plan, Question, response_files};
use crate::cache::{self, Stamp};

/// The starts of the flags that choose the target, its C library or the driver's programs.
#[rustfmt::skip]
const TARGET_FLAGS: &[&str] = &[
    "-m", "--machine", "-EB", "-EL", "-target", "--target", "--sysroot", "-isysroot", "--gcc-",
    "-specs", "--specs", "--config", "-B", "--prefix",
];

/// How linkers spell `-r`.
const RELOCATABLE: &[&str] = &["-r", "-i", "-Ur", "-relocatable", "--relocatable"];

/// The lines of a plan that name a file with more flags.
const FLAG_FILE_LABELS: &[&str] = &["Configuration file: ", "Reading specs from "];

wire_enum! {
    /// The last step that the compiler takes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Goal {
        /// It prints something, preprocesses or assembles: there is nothing for a pass to see.
        #[default]
        0 => NoCode,
        1 => Compile,
        /// `-r`: the result is an object that another link will take.
        2 => PartialLink,
        3 => Link,
    }
}

wire_struct! {
    #[derive(Debug, Default)]
    pub struct Arguments {
        pub goal: Goal,
        pub compiles: Compiles,
        /// The flags that every object of one program must share.
        pub target_flags: Vec<PathBuf>,
    }
}

wire_struct! {
    /// What a [`super::Host`] finds in a plan. Each fills in what its own flags depend on.
    #[derive(Debug, Default)]
    pub struct Compiles {
        /// The files to compile, headers included, as they were written.
        pub sources: Vec<PathBuf>,
        /// For each source, why no pass will run on it, if that is so.
        pub obstacles: Vec<Option<String>>,
        /// Whether the jobs only print their versions or their help.
        pub only_prints: bool,
        /// Whether some stages are left for the link.
        pub lto: bool,
        pub debug_info: bool,
        /// Whether the compiler keeps lines even without debug info.
        pub tracks_lines: bool,
        /// Whether the compiler is to put its own hooks into functions.
        pub instruments_functions: bool,
        /// Whether a source is LLVM IR.
        pub reads_ir: bool,
    }
}

impl Arguments {
    /// Asks the driver, unless it has answered a question of the same shape before.
    pub fn ask(compiler: &Compiler, question: &Question) -> Self {
        let mut key = question.shape();
        key.push(compiler.epoch.clone().into());
        // Clang looks for a config from the current folder, but names it by its whole path.
        if question.words.iter().any(|word| starts_with_any(word, &["--config"])) {
            key.extend(env::current_dir());
        }
        let answer = cache::remember("arguments", &key, |sources| {
            let found = Self::read(compiler, question, sources)?;
            let position = |source: &PathBuf| question.words.iter().position(|word| word == source);
            let positions: Vec<usize> =
                found.compiles.sources.iter().filter_map(position).collect();
            Ok((found, positions))
        });
        // What the driver refuses here it refuses again in the real run, in its own words.
        let Ok((mut found, positions)) = answer else { return Self::unanswered(question) };
        found.compiles.sources = positions.iter().map(|&at| (&question.words[at]).into()).collect();
        if question.is_partial && found.goal == Goal::NoCode {
            found.goal = Goal::Compile;
        }
        found
    }

    /// With no word from the driver, any file may be a source, so that no pass is left out.
    pub fn unanswered(question: &Question) -> Self {
        let sources = question.operands().map(PathBuf::from).collect();
        let compiles = Compiles { sources, ..Compiles::default() };
        Self { goal: Goal::Compile, compiles, ..Self::default() }
    }

    fn read(compiler: &Compiler, question: &Question, sources: &mut Vec<Stamp>) -> Result<Self> {
        let plan = Plan::of(Command::new(&compiler.program), &question.words)?;
        let flag_files = FLAG_FILE_LABELS.iter().flat_map(|label| plan.lines(label));
        sources.extend(flag_files.map(|file| Stamp::of(Path::new(file))));

        let compiles = compiler.host.read(&plan);
        let link = plan.jobs.last().filter(|job| job.links() && !job.has("-c") && !job.has("-S"));
        let link = link.map(|job| response_files::expand(&job.words));
        let goal = match link {
            _ if compiles.only_prints => Goal::NoCode,
            Some(words) if RELOCATABLE.iter().any(|flag| words.contains(&flag.into())) => {
                Goal::PartialLink
            }
            Some(_) => Goal::Link,
            None if compiles.sources.is_empty() => Goal::NoCode,
            None => Goal::Compile,
        };
        let target_flags = target_flags(question, &plan, &compiles);
        Ok(Self { goal, compiles, target_flags })
    }
}

/// The word after such a flag is its value, unless the plan shows that it is an input.
fn target_flags(question: &Question, plan: &Plan, compiles: &Compiles) -> Vec<PathBuf> {
    let is_input = |word: &OsString| {
        is_usual_file(word)
            || compiles.sources.iter().any(|source| source == word)
            || Path::new(word).is_file() && plan.jobs.iter().any(|job| job.has(word))
    };
    let mut flags = Vec::new();
    let mut words = question.words.iter().peekable();
    while let Some(word) = words.next() {
        if passes_on_next(word) {
            words.next();
        } else if starts_with_any(word, TARGET_FLAGS) {
            flags.push(word.into());
            flags.extend(words.next_if(|next| is_operand(next) && !is_input(next)).map(Into::into));
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::super::question::tests::about;
    use super::*;

    const COMPILERS: [&str; 2] = ["gcc-12", "clang-22"];

    /// Asks about a line in which `/` stands for a folder that holds each file named.
    fn ask(compiler: &str, line: &str) -> Arguments {
        let folder = tempfile::tempdir().unwrap();
        for name in line.split(' ').filter_map(|word| word.strip_prefix('/')) {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let line = line.replace('/', &format!("{}/", folder.path().display()));
        Arguments::ask(&Compiler::identify(compiler.as_ref(), &[]).unwrap(), &about(&line))
    }

    fn names(paths: &[PathBuf]) -> String {
        let names = paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn knows_the_last_step_and_the_sources() {
        for (line, goal, sources) in [
            ("-O2 -E /x.c", Goal::NoCode, ""),
            ("--dependencies /x.c", Goal::NoCode, ""),
            ("-c /x.S -o /x.c", Goal::NoCode, ""),
            ("-c -x assembler /x.c", Goal::NoCode, ""),
            ("-print-file-name=libc.a /x.c", Goal::NoCode, ""),
            ("--help", Goal::NoCode, ""),
            ("-MD -MT /x.o -MF /x.d -c /x.c", Goal::Compile, "x.c"),
            ("-MD -MT /y.o -MF /y.d -c /y.c", Goal::Compile, "y.c"),
            ("-c /x.S /y.cc -save-temps", Goal::Compile, "y.cc"),
            ("-pipe --compile --language=c /x.txt", Goal::Compile, "x.txt"),
            ("-S -xc -", Goal::Compile, "-"),
            ("-fsyntax-only /x.c", Goal::Compile, "x.c"),
            ("/x.h -o /x.h.gch", Goal::Compile, "x.h"),
            ("-r /a.o /b.o", Goal::PartialLink, ""),
            ("-Wl,-z,now,--relocatable /a.o", Goal::PartialLink, ""),
            ("-Xlinker -r /x.c", Goal::PartialLink, "x.c"),
            ("-Xlinker -E /a.o", Goal::Link, ""),
            ("-o -c /a.o", Goal::Link, ""),
            ("/x.c -Wl,--version", Goal::Link, "x.c"),
            ("-lmain", Goal::Link, ""),
            ("-imacros /a.c /b.c /c.o -xc /d.txt -xnone /e.txt", Goal::Link, "b.c d.txt"),
        ] {
            for compiler in COMPILERS {
                let found = ask(compiler, line);
                let found = (found.goal, names(&found.compiles.sources));
                assert_eq!(found, (goal, sources.to_owned()), "{compiler} {line}");
            }
        }
    }

    #[test]
    fn keeps_the_flags_that_choose_the_target_with_their_values() {
        let line = "-mthread-model posix -O2 -mllvm -x -m32 /libx.so.1 -target i686-linux-gnu -lm";
        let flags = ask("clang-22", line).target_flags;
        assert_eq!(names(&flags), "-mthread-model posix -m32 -target i686-linux-gnu");
    }
}
