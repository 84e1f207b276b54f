//! Finds the parts in which two lines differ.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Change, Line};
use crate::terms::{Quotes, is_word_char};

/// With more tokens than this between the first and the last difference, all of them are marked.
const MAX_COMPARED: usize = 500;
/// In a longer token, such as a hex string, only the characters that differ are marked.
const MAX_WHOLE_BYTES: usize = 40;

/// What an old name is called in the new line. One that stands for nothing there maps to "".
pub type Names = FxHashMap<String, String>;

fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut quotes, mut may_go_on) =
        (Vec::<Range<usize>>::new(), Quotes::default(), false);
    for (at, c) in text.char_indices() {
        let is_inner = quotes.covers(c) || is_word_char(c) || matches!(c, '#' | '-' | '+');
        match tokens.last_mut() {
            Some(last) if may_go_on && is_inner => last.end = at + c.len_utf8(),
            _ if c == ' ' => {}
            _ => tokens.push(at..at + c.len_utf8()),
        }
        may_go_on = is_inner || matches!(c, '%' | '^' | '@' | '!');
    }
    tokens
}

fn common<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// Sets the marks of both sides. A name is not marked just for being spelled in another way.
pub fn add(change: &mut Change, names: &Names) {
    let (Some(old), Some(new)) = (&mut change.old, &mut change.new) else { return };
    let (old_tokens, new_tokens) = (tokens(&old.text), tokens(&new.text));
    let translated = |range: &Range<usize>| {
        let word = &old.text[range.clone()];
        names.get(word).map_or(word, String::as_str)
    };
    let a: Vec<_> = old_tokens.iter().map(translated).collect();
    let b: Vec<_> = new_tokens.iter().map(|range| &new.text[range.clone()]).collect();
    let start = common(a.iter(), b.iter());
    let end = common(a[start..].iter().rev(), b[start..].iter().rev());
    let (a, b) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    let stretches = match a.len().max(b.len()) > MAX_COMPARED {
        true => vec![(0..a.len(), 0..b.len())],
        false => {
            let all = capture_diff_slices(Algorithm::Myers, a, b).into_iter();
            all.filter(|op| op.tag() != DiffTag::Equal)
                .map(|op| (op.old_range(), op.new_range()))
                .collect()
        }
    };
    let span = |tokens: &[Range<usize>], range: Range<usize>| {
        let tokens = &tokens[start..][range];
        Some(tokens.first()?.start..tokens.last()?.end)
    };
    for (a, b) in stretches {
        let is_one_token = a.len() == 1 && b.len() == 1;
        let (mut a, mut b) = (span(&old_tokens, a), span(&new_tokens, b));
        if let (Some(a), Some(b)) = (&mut a, &mut b)
            && is_one_token
            && a.len() > MAX_WHOLE_BYTES
        {
            narrow([&old.text, &new.text], a, b);
        }
        old.marks.extend(a);
        new.marks.extend(b);
    }
}

/// Takes the marks off the operands that have only changed places.
pub fn forgive_swaps(change: &mut Change, names: &Names) {
    let (Some(old), Some(new)) = (&mut change.old, &mut change.new) else { return };
    let image = |word: &str| names.get(word).filter(|it| !it.is_empty()).cloned();
    let marked = |line: &Line| {
        line.marks.iter().map(|it| line.text[it.clone()].to_owned()).collect::<Vec<_>>()
    };
    let (gone, come) =
        (marked(old).iter().filter_map(|it| image(it)).collect::<Vec<_>>(), marked(new));
    old.marks.retain(|it| image(&old.text[it.clone()]).is_none_or(|image| !come.contains(&image)));
    new.marks.retain(|it| !gone.iter().any(|image| *image == new.text[it.clone()]));
}

fn narrow([old, new]: [&str; 2], a: &mut Range<usize>, b: &mut Range<usize>) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(x, y)| x == y).map(|(x, _)| x.len_utf8()).sum()
    };
    let start = shared(&mut old[a.clone()].chars().zip(new[b.clone()].chars()));
    (a.start, b.start) = (a.start + start, b.start + start);
    let end = shared(&mut old[a.clone()].chars().rev().zip(new[b.clone()].chars().rev()));
    (a.end, b.end) = (a.end - end, b.end - end);
}
