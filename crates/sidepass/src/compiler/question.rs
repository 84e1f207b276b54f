//! A compiler's arguments, cut down to the words that may decide what it does.
//!
//! The driver is asked about these words, and its answer serves every command of the same shape:
//!
//! ```text
//! command    -O2 -Wall -g -DX -I lib -MD -MF a.d -c src/a.c -o a.o
//! question             -g            -MD         -c src/a.c
//! shape                -g            -MD         -c .c
//! ```
//!
//! So a build asks once or twice, and not once for each file. A word that is not known here stays,
//! which costs a question and never a wrong answer.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::response_files;

/// Flags that decide nothing, with a value that is the next word or is joined on.
const IDLE_WITH_VALUE: &[&str] =
    &["-o", "-D", "-U", "-I", "-L", "-MF", "-MT", "-MQ", "-MJ", "-isystem", "-iquote", "-include"];

/// The starts of other such flags. These often differ from file to file.
#[rustfmt::skip]
const IDLE_STARTS: &[&str] = &[
    "-D", "-U", "-I", "-L", "-O", "-MF", "-MT", "-MQ", "-Wp,-M", "-frandom-seed=",
    "-fdebug-prefix-map=", "-ffile-prefix-map=", "-fmacro-prefix-map=",
];

/// To the driver, a file with one of these extensions is like any other with the same.
const SOURCES: &[&str] = &["c", "cc", "cpp", "cxx", "i", "ii", "s", "S", "f", "f90", "cppm"];
const OBJECTS: &[&str] = &["o", "a", "so"];

pub struct Question {
    pub words: Vec<OsString>,
    /// Whether some arguments are in a pipe, which only the real compile may read.
    pub is_partial: bool,
}

impl Question {
    pub fn about(arguments: &[OsString]) -> Self {
        let mut question = Self { words: Vec::new(), is_partial: false };
        let mut words = response_files::expand(arguments).into_iter();
        // After `-x`, even `a.o` may be a source.
        let mut names_language = false;
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            names_language |= text.starts_with("-x") || text.starts_with("--l");
            let is_one_more_object = !names_language
                && has_extension(&word, OBJECTS)
                && question.words.last().is_some_and(|last| has_extension(last, OBJECTS));
            if IDLE_WITH_VALUE.contains(&&*text) {
                words.next();
            } else if text.starts_with('@') {
                question.is_partial = true;
            } else if passes_on_next(&word) {
                question.words.extend([word].into_iter().chain(words.next()));
            } else if !is_idle(&text) && !is_one_more_object {
                question.words.push(word);
            }
        }
        question
    }

    /// The words, with each usual file reduced to its extension.
    pub fn shape(&self) -> Vec<PathBuf> {
        let shape = |word: &OsString| match Path::new(word).extension() {
            Some(extension) if is_usual_file(word) => Path::new("\0").with_extension(extension),
            _ => word.into(),
        };
        self.words.iter().map(shape).collect()
    }

    /// The words that may name files.
    pub fn operands(&self) -> impl Iterator<Item = &OsString> {
        self.words.iter().filter(|word| is_operand(word))
    }

    /// Whether this is a command like `--version`, which has nothing to compile or link.
    pub fn names_no_input(&self) -> bool {
        let only_asks = |word: &OsString| {
            starts_with_any(word, &["-v", "-V", "-dump", "-print-", "--version", "--print-"])
        };
        !self.is_partial && self.words.iter().all(only_asks)
    }

    /// The flags that choose which programs the driver runs, and so which shim fits.
    pub fn toolchain_flags(&self) -> Vec<OsString> {
        let mut flags = Vec::new();
        let mut words = self.words.iter().cloned();
        while let Some(word) = words.next() {
            if passes_on_next(&word) {
                words.next();
            } else if word == "-B" || word == "--prefix" {
                flags.extend([word].into_iter().chain(words.next()));
            } else if starts_with_any(&word, &["-B", "--prefix="]) {
                flags.push(word);
            }
        }
        flags
    }
}

fn is_idle(flag: &str) -> bool {
    // With a comma, it is `-Wl,…` or its like.
    let is_warning = flag.starts_with("-W") && !flag.contains(',');
    is_warning || IDLE_STARTS.iter().any(|start| flag.starts_with(start))
}

/// Whether the next word is a flag for another program, as after `-Xlinker`.
pub fn passes_on_next(word: &OsStr) -> bool {
    let is_joined = word.as_encoded_bytes().contains(&b'=');
    word == "-mllvm" || word == "--for-linker" || starts_with_any(word, &["-X"]) && !is_joined
}

pub fn is_operand(word: &OsStr) -> bool {
    word == "-" || !starts_with_any(word, &["-"])
}

pub fn is_usual_file(word: &OsStr) -> bool {
    has_extension(word, SOURCES) || has_extension(word, OBJECTS)
}

fn has_extension(word: &OsStr, extensions: &[&str]) -> bool {
    let extension = Path::new(word).extension().and_then(OsStr::to_str);
    is_operand(word) && extension.is_some_and(|extension| extensions.contains(&extension))
}

pub fn starts_with_any(word: &OsStr, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.as_encoded_bytes().starts_with(start.as_bytes()))
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn about(line: &str) -> Question {
        Question::about(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_commands_of_one_build_share_a_shape() {
        let shape = |line| about(line).shape();
        let first = shape("-O2 -Wall -g -DX -I lib -MD -MF a.d -c src/a.c -o a.o");
        assert_eq!(first, shape("-g -O3 -D Y -MD -MT b.o -c b.c -o -g -frandom-seed=b"));
        assert_eq!(shape("a.o b.o libc.a -o x"), shape("c.o"));
        for (one, other) in [
            ("-c a.c", "-c a.cc"),
            ("-c a.c", "-g -c a.c"),
            ("a.o", "a.o -Wl,-r"),
            ("-Xclang -O2 -g a.c", "-Xclang -g a.c"),
            ("--config a.cfg a.c", "--config b.cfg a.c"),
        ] {
            assert_ne!(shape(one), shape(other));
        }
    }

    #[test]
    fn finds_the_flags_that_choose_the_programs() {
        let flags = about("-m32 -B bin -Xlinker -Bstatic --prefix=other x.o").toolchain_flags();
        assert_eq!(flags, ["-B", "bin", "--prefix=other"]);
    }
}
