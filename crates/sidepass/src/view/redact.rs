//! `--no-source`: takes string literals and the folders of paths out of all that a page says.

use super::model::{Item, Listing};
use super::sources::bare_name;

pub fn listing(listing: &mut Listing) {
    for line in &mut listing.lines {
        [&mut line.text, &mut line.full].into_iter().chain(&mut line.details).for_each(text);
    }
}

pub fn item(item: &mut Item) {
    text(&mut item.summary);
    item.changes.iter_mut().flat_map(|change| &mut change.details).for_each(text);
    item.remarks.iter_mut().for_each(|remark| text(&mut remark.text));
}

pub fn text(text: &mut String) {
    *text = without_strings(text).split_inclusive(' ').map(without_folder).collect();
}

/// Empties each string but the name of an op in generic form, and a quoted value or symbol.
fn without_strings(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some((before, inside)) = rest.split_once('"') {
        let mut is_escaped = false;
        let ends = |letter| {
            let ends = letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            ends
        };
        // A text that was cut short may end inside a string.
        let (string, after) = inside.split_once(ends).unwrap_or((inside, ""));
        let is_op = kept.is_empty()
            && (before.is_empty() || before.ends_with("= "))
            && after.starts_with('(');
        let is_name = before.ends_with(['%', '^']);
        kept += &format!("{before}\"{}\"", if is_op || is_name { string } else { "…" });
        rest = after;
    }
    kept + rest
}

fn without_folder(word: &str) -> &str {
    let is_path = word.split('/').skip(1).any(|part| part.starts_with(char::is_alphanumeric));
    if is_path { bare_name(word) } else { word }
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_and_folders_go() {
        for (line, expected) in [
            (
                r#"%0 = "a.b"() {v = "x\"y", w = "\\"} : i8"#,
                r#"%0 = "a.b"() {v = "…", w = "…"} : i8"#,
            ),
            (r#"call f("100%", "x"(1), %"a b")"#, r#"call f("…", "…"(1), %"a b")"#),
            (r#"blob: "0x0400"#, r#"blob: "…""#),
            ("inlined from /home/me/x.h:3, 1 / 2", "inlined from x.h:3, 1 / 2"),
        ] {
            let mut line = line.to_owned();
            super::text(&mut line);
            assert_eq!(line, expected);
        }
    }
}
