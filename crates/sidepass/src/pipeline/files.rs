//! Which source files a pass sees. The globs work much like those of `.gitignore`.

use std::iter;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern, PatternError};

#[derive(Clone, Debug, Default)]
pub struct FileFilter {
    /// An empty list means every file.
    pub only: Vec<Glob>,
    pub skip: Vec<Glob>,
}

impl FileFilter {
    pub fn admits_all(&self) -> bool {
        self.only.is_empty() && self.skip.is_empty()
    }

    /// Whether the pass sees `source`. The globs start from `base`, which has no symbolic links.
    pub fn admits(&self, source: &Path, base: &Path) -> bool {
        if self.admits_all() {
            return true;
        }
        let absolute = source.canonicalize().unwrap_or_else(|_| source.to_owned());
        let relative = relative_to(&absolute, base);
        let any = |globs: &[Glob]| {
            globs
                .iter()
                .any(|glob| glob.covers(if glob.is_absolute { &absolute } else { &relative }))
        };
        (self.only.is_empty() || any(&self.only)) && !any(&self.skip)
    }
}

fn relative_to(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = iter::repeat_n(Component::ParentDir, base.components().count() - shared);
    up.chain(path.components().skip(shared)).collect()
}

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Glob {
    pattern: Pattern,
    is_absolute: bool,
    is_anywhere: bool,
}

impl TryFrom<String> for Glob {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        let text = match text.trim_end_matches('/') {
            "." => "./*",
            text => text,
        };
        let is_anywhere = !text.contains('/');
        let anywhere = if is_anywhere { "**/" } else { "" };
        let pattern = Pattern::new(&format!("{anywhere}{}", text.trim_start_matches("./")))?;
        Ok(Self { pattern, is_absolute: text.starts_with('/'), is_anywhere })
    }
}

impl Glob {
    /// Whether it matches the file, or a folder above it.
    fn covers(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let leaves = |path: &Path| path.starts_with("..");
        // No wildcard stands for the `..` that leads out of the base.
        if !self.is_anywhere && leaves(path) && !leaves(self.pattern.as_str().as_ref()) {
            return false;
        }
        path.ancestors().any(|part| self.pattern.matches_with(&part.to_string_lossy(), options))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_start_at_the_base() {
        for (glob, source, matches) in [
            ("*.c", "/p/src/deep/a.c", true),
            ("*.c", "/p/src/a.cc", false),
            ("src/*.c", "/p/src/a.c", true),
            ("src/*.c", "/p/src/deep/a.c", false),
            ("src/*.c", "/p/lib/src/a.c", false),
            ("src/**/*.c", "/p/src/a.c", true),
            ("./src/**", "/p/src/deep/a.c", true),
            ("./a.c", "/p/src/a.c", false),
            ("vendor/", "/p/lib/vendor/z/a.c", true),
            ("p", "/p/a.c", false),
            (".", "/p/src/a.c", true),
            ("./", "/q/a.c", false),
            ("*/q/*.c", "/q/a.c", false),
            ("*.c", "/q/a.c", true),
            ("../q/*.c", "/q/a.c", true),
            ("/q/*.c", "/q/a.c", true),
        ] {
            let only = vec![Glob::try_from(glob.to_owned()).unwrap()];
            let filter = FileFilter { only, skip: Vec::new() };
            assert_eq!(
                filter.admits(Path::new(source), Path::new("/p")),
                matches,
                "{glob} {source}"
            );
        }
    }
}
