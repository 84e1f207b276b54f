//! Reads a compiler's arguments, just far enough to know what it is asked to do.
//!
//! The compiler itself always gets the arguments as they were given.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// GCC gives up after this many response files, which also ends one that names itself.
const MAX_RESPONSE_FILES: usize = 2000;

/// The options of GCC and Clang whose value is the next argument, and tells us nothing.
#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-o", "-A", "-D", "-F", "-I", "-L", "-T", "-U", "-e", "-u", "-z", "-MF", "-MJ", "-MQ", "-MT",
    "-Xassembler", "-Xclang", "-Xpreprocessor", "-aux-info", "-dumpbase", "-dumpbase-ext",
    "-dumpdir", "-idirafter", "-imacros", "-imultiarch", "-imultilib", "-include", "-include-pch",
    "-iprefix", "-iquote", "-isystem", "-isystem-after", "-ivfsoverlay", "-iwithprefix",
    "-iwithprefixbefore", "-mllvm", "-resource-dir", "-rpath", "-serialize-diagnostics", "-wrapper",
    "--define-macro", "--include", "--include-directory", "--output", "--param",
    "--serialize-diagnostics",
];

/// Options that choose the target or its C library. The value is joined on, or comes next.
const TARGET_OPTIONS: &[&str] =
    &["-target", "--target", "--sysroot", "-isysroot", "--gcc-toolchain", "-specs", "--specs"];

const HEADERS: &[&str] = &["h", "hh", "H", "hp", "hxx", "hpp", "HPP", "h++", "tcc"];
#[rustfmt::skip]
const SOURCES: &[&str] = &[
    "c", "i", "cc", "cp", "cxx", "cpp", "CPP", "c++", "C", "ii", "cppm", "ccm", "cxxm", "c++m",
    "ixx", "m", "mi", "mm", "M", "mii", "ll", "bc",
];

/// The last step that the compiler takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// It prints something, preprocesses or assembles: there is nothing for a pass to see.
    NoCode,
    Compile,
    /// `-r`: the result is an object that another link will take.
    PartialLink,
    #[default]
    Link,
}

#[derive(Debug, Default)]
pub struct Arguments {
    pub goal: Goal,
    /// The files to compile, headers included, as they were written.
    pub sources: Vec<PathBuf>,
    pub lto: bool,
    /// Whether the last `-g` flag asks for any debug info.
    pub debug_info: bool,
    /// Whether the compiler is to put its own hooks into functions.
    pub instruments_functions: bool,
    /// The flags that choose which programs the driver runs.
    pub toolchain_flags: Vec<OsString>,
    /// The flags that every object of one program must share.
    pub target_flags: Vec<OsString>,
}

impl Arguments {
    pub fn read(arguments: &[OsString]) -> Self {
        let mut scan = Scan::default();
        let mut words = expand_response_files(arguments).into_iter();
        while let Some(word) = words.next() {
            scan.word(word, &mut words);
        }
        let Scan { mut found, feeds_linker, .. } = scan;
        if !feeds_linker {
            found.goal = found.goal.min(Goal::Compile);
        }
        if found.goal == Goal::Compile && found.sources.is_empty() {
            found.goal = Goal::NoCode;
        }
        found
    }
}

#[derive(Default)]
struct Scan {
    found: Arguments,
    /// What the last `-x` said.
    language: Option<String>,
    feeds_linker: bool,
}

impl Scan {
    fn word(&mut self, word: OsString, rest: &mut impl Iterator<Item = OsString>) {
        let found = &mut self.found;
        match &*word.to_string_lossy() {
            "-E" | "-M" | "-MM" | "--preprocess" | "--version" | "-dumpversion"
            | "-dumpfullversion" | "-dumpmachine" | "-dumpspecs" => found.goal = Goal::NoCode,
            text if text.starts_with("-print-") || text.starts_with("--print-") => {
                found.goal = Goal::NoCode;
            }
            "-c" | "-S" | "-fsyntax-only" | "--compile" | "--assemble" | "--precompile" => {
                found.goal = found.goal.min(Goal::Compile);
            }
            "-r" => found.goal = found.goal.min(Goal::PartialLink),
            "-fno-lto" => found.lto = false,
            text if text == "-flto" || text.starts_with("-flto=") => found.lto = true,
            "-g0" | "-ggdb0" => found.debug_info = false,
            text if is_debug_level(text) => found.debug_info = true,
            text if text.starts_with("-finstrument-function") => found.instruments_functions = true,
            text if OPTIONS_WITH_VALUE.contains(&text) => drop(rest.next()),
            "-l" | "-Xlinker" => self.feeds_linker |= rest.next().is_some(),
            text if text.starts_with("-l") || text.starts_with("-Wl,") => self.feeds_linker = true,
            "-x" => self.language = rest.next().map(|name| name.display().to_string()),
            text if text.starts_with("-x") => self.language = Some(text[2..].to_owned()),
            "-B" => found.toolchain_flags.extend([word.clone()].into_iter().chain(rest.next())),
            text if text.starts_with("-B") => found.toolchain_flags.push(word.clone()),
            text if TARGET_OPTIONS.contains(&text) => {
                found.target_flags.extend([word.clone()].into_iter().chain(rest.next()));
            }
            text if ["-m"].iter().chain(TARGET_OPTIONS).any(|start| text.starts_with(start)) => {
                found.target_flags.push(word.clone());
            }
            text if text.starts_with('-') && text != "-" => {}
            _ => self.input(Path::new(&word)),
        }
    }

    fn input(&mut self, path: &Path) {
        let (is_header, is_source) = match self.language.as_deref() {
            Some("none") | None => {
                let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
                (HEADERS.contains(&extension), SOURCES.contains(&extension))
            }
            Some(language) => (language.ends_with("-header"), !language.starts_with("assembler")),
        };
        if is_header || is_source {
            self.found.sources.push(path.to_owned());
        }
        self.feeds_linker |= !is_header;
    }
}

/// Other `-g` flags, such as `-gz`, only adjust debug info that one of these asks for.
fn is_debug_level(flag: &str) -> bool {
    #[rustfmt::skip]
    const LEVELS: &[&str] = &[
        "-g", "--debug", "-ggdb", "-glldb", "-gsce", "-gdbx", "-gdwarf", "-gdwarf-", "-gfull",
        "-gused", "-gmlt", "-gmodules", "-gline-tables-only", "-gline-directives-only",
    ];
    let name = flag.trim_end_matches(|c: char| c.is_ascii_digit());
    LEVELS.contains(&name) && !matches!(flag, "-gdwarf32" | "-gdwarf64")
}

/// Puts the words of each `@FILE` in its place. A name that is no file stays, as in GCC.
fn expand_response_files(arguments: &[OsString]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut pending: Vec<OsString> = arguments.iter().rev().cloned().collect();
    let mut files_read = 0;
    while let Some(word) = pending.pop() {
        let path =
            word.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)));
        // What we read from a pipe, the compiler could not read again.
        let path = path.filter(|path| files_read < MAX_RESPONSE_FILES && path.is_file());
        match path.and_then(|path| fs::read(path).ok()) {
            Some(text) => {
                files_read += 1;
                pending.extend(split_response_file(&text).into_iter().rev());
            }
            None => words.push(word),
        }
    }
    words
}

/// Unlike in a shell, a backslash escapes any byte, even inside single quotes, and `#` is plain.
fn split_response_file(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'\'' | b'"' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Arguments {
        Arguments::read(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn knows_the_last_step() {
        for (line, goal) in [
            ("", Goal::NoCode),
            ("-v", Goal::NoCode),
            ("-O2 -E x.c", Goal::NoCode),
            ("-MM -c x.c", Goal::NoCode),
            ("-c x.S -o x.c", Goal::NoCode),
            ("-c -x assembler x.c", Goal::NoCode),
            ("-print-file-name=libc.a x.c", Goal::NoCode),
            ("-MD -MT x.o -MF x.d -c x.c", Goal::Compile),
            ("-S -xc -", Goal::Compile),
            ("x.h -o x.h.gch", Goal::Compile),
            ("-x c++-header x.inc -o x.gch", Goal::Compile),
            ("-r a.o b.o", Goal::PartialLink),
            ("x.c", Goal::Link),
            ("-Xlinker -E a.o", Goal::Link),
            ("-o -c a.o", Goal::Link),
            ("-lmain", Goal::Link),
        ] {
            assert_eq!(read(line).goal, goal, "{line}");
        }
    }

    #[test]
    fn tells_sources_from_values_and_objects() {
        let found = read("-include a.h -o b.c c.c d.o -x c e.txt -x none f.txt -I g.c h.cpp");
        assert_eq!(found.sources, ["c.c", "e.txt", "h.cpp"].map(PathBuf::from));
    }

    #[test]
    fn keeps_the_flags_that_choose_the_target() {
        let found = read("-m32 -O2 --sysroot /s -mllvm -x -B bin --target=arm -Bother x.o");
        assert_eq!(found.target_flags, ["-m32", "--sysroot", "/s", "--target=arm"]);
        assert_eq!(found.toolchain_flags, ["-B", "bin", "-Bother"]);
    }

    #[test]
    fn knows_whether_debug_info_is_wanted() {
        for line in ["-g", "-g3", "-ggdb3", "-gdwarf-4", "-g0 -gline-tables-only"] {
            assert!(read(line).debug_info, "{line}");
        }
        for line in ["", "-g -g0", "-gz", "-gdwarf64", "-gsplit-dwarf", "-o -g"] {
            assert!(!read(line).debug_info, "{line}");
        }
    }

    #[test]
    fn splits_response_files_as_gcc_does() {
        let words = split_response_file(b"-c \"a b.c\"\r\n'it\\'s' '' c\\ d #e\n");
        assert_eq!(words, ["-c", "a b.c", "it's", "", "c d", "#e"]);
    }

    #[test]
    fn a_response_file_that_names_itself_ends() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let argument = format!("@{}", file.path().display());
        fs::write(&file, format!("-c x.c {argument} {argument}")).unwrap();
        assert_eq!(read(&argument).goal, Goal::Compile);
    }
}
