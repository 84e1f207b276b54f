//! `@FILE` among a compiler's arguments.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// GCC gives up after this many response files, which also ends one that names itself.
const MAX_RESPONSE_FILES: usize = 2000;

/// Puts the words of each `@FILE` in its place. A name that is no file stays, as in GCC.
pub fn expand(arguments: &[OsString]) -> Vec<OsString> {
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
                pending.extend(split(&text).into_iter().rev());
            }
            None => words.push(word),
        }
    }
    words
}

/// Unlike in a shell, a backslash escapes any byte, even inside single quotes, and `#` is plain.
fn split(text: &[u8]) -> Vec<OsString> {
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

    #[test]
    fn splits_as_gcc_does() {
        let words = split(b"-c \"a b.c\"\r\n'it\\'s' '' c\\ d #e\n");
        assert_eq!(words, ["-c", "a b.c", "it's", "", "c d", "#e"]);
    }

    #[test]
    fn a_file_that_names_itself_ends() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let argument = format!("@{}", file.path().display());
        fs::write(&file, format!("-c x.c {argument} {argument}")).unwrap();
        assert_eq!(expand(&[argument.into()])[..2], ["-c", "x.c"]);
    }
}
