//! The sample programs in `../shared/cases`. A file's name says what a pass must do to it.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Result, ensure};

use crate::{Behaviour, Compiler, Family, Language, Remark, files_in};

/// The optimization levels at which every case must keep its result.
pub const LEVELS: [&str; 6] = ["-O0", "-O1", "-O2", "-O3", "-Os", "-O2 -g"];

/// Name prefix, pass, and whether that pass must apply in the function `subject` at -O2.
const EXPECTATIONS: [(&str, &str, bool); 5] = [
    ("search_yes_", "widen-search", true),
    ("search_no_", "widen-search", false),
    ("widen_yes_", "widen-compare", true),
    ("widen_no_", "widen-compare", false),
    ("licm_yes_", "licm", true),
];

/// One whole program.
#[derive(Clone)]
pub struct Case {
    /// Its file.
    pub path: PathBuf,
    /// What its `// flags:` line adds.
    pub flags: String,
    only_gcc: bool,
    needs_int128: bool,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.file_name().unwrap_or_default().display().fmt(f)
    }
}

impl Case {
    /// The cases that `compiler` can build.
    pub fn all(compiler: &Compiler) -> Result<Vec<Case>> {
        let files = files_in(&crate::shared().join("cases"), &["c", "cpp"])?;
        let mut cases = files.iter().map(|path| Case::read(path)).collect::<Result<Vec<_>>>()?;
        cases.retain(|case| !case.only_gcc || compiler.family() == Family::Gcc);
        cases.retain(|case| compiler.compiles(Language::of(&case.path)));
        if !compiler.has_int128()? {
            cases.retain(|case| !case.needs_int128);
        }
        Ok(cases)
    }

    fn read(path: &Path) -> Result<Case> {
        let text = fs::read_to_string(path)?;
        let value = |key| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
        let flags = value("// flags:").unwrap_or_default().to_owned();
        let (only_gcc, needs_int128) =
            (value("// only:") == Some("gcc"), text.contains("__int128"));
        Ok(Case { path: path.to_owned(), flags, only_gcc, needs_int128 })
    }

    /// Checks that it keeps its result at `level`, and at -O2 that the passes do as its name says.
    pub fn check(&self, compiler: &Compiler, level: &str) -> Result<()> {
        let compiler = compiler.flags(level).flags(&self.flags);
        let remarks = Behaviour::plain(&compiler, &self.path)?.check(&compiler, &self.path)?;
        if level.starts_with("-O2") { self.check_remarks(&compiler, &remarks) } else { Ok(()) }
    }

    fn check_remarks(&self, compiler: &Compiler, remarks: &[Remark]) -> Result<()> {
        for (prefix, pass, must_apply) in EXPECTATIONS {
            if self.to_string().starts_with(prefix) && compiler.runs_pass(pass) {
                let applied = remarks.iter().any(|remark| remark.is_applied(pass, "subject"));
                let said = remarks.iter().filter(|r| r.function.as_deref() == Some("subject"));
                let said: Vec<&String> = said.map(|remark| &remark.message).collect();
                // PowerPC has vectors only with -maltivec.
                let lacks_vectors =
                    compiler.is("powerpc") && said.iter().any(|it| it.contains("no vectors"));
                let must_apply = must_apply && !(pass == "widen-search" && lacks_vectors);
                let verb = if must_apply { "must" } else { "must not" };
                ensure!(applied == must_apply, "{pass} {verb} apply in `subject`: {said:?}");
            }
        }
        Ok(())
    }
}
