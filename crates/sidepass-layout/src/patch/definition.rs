//! Moves the fields of a struct's definition, each with its comments.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::{Edit, Text, brace_after};
use crate::plan::Shape;
use crate::tokens::{Source, is_continued};

const HIDDEN: &str = "a macro hides its fields, or the source has changed and you must plan again";

/// One declaration in a struct, such as `int a, *b;`.
struct Declaration {
    /// Its bytes, from the comments above it to the end of those beside it.
    bytes: Range<usize>,
    /// The tokens that all its fields share.
    specifiers: Range<usize>,
    /// The tokens of each field.
    declarators: Vec<Range<usize>>,
    semicolon: usize,
}

pub fn reorder(source: &Source, start: usize, shape: &Shape, order: &[usize]) -> Result<Edit> {
    let open = brace_after(source, start).context(HIDDEN)?;
    let close = source.closing(open).context(HIDDEN)?;
    ensure!(
        !(open..close).any(|token| source.is(token, "#")),
        "it has a preprocessor directive among its fields"
    );
    ensure!(source.directive_of(open).is_none(), "a macro defines it");
    let body = &source.bytes[source.range(open).start..source.range(close).start];
    ensure!(
        !body.split(|byte| *byte == b'\n').any(is_continued),
        "a backslash continues a line among its fields"
    );
    let declarations = declarations(source, open, close, shape)?;
    let fields = declarations
        .iter()
        .enumerate()
        .flat_map(|(number, found)| (0..found.declarators.len()).map(move |part| (number, part)));
    let fields: Vec<(usize, usize)> = fields.collect();
    let placed: Vec<(usize, usize)> = order
        .iter()
        .map(|&field| fields.get(field).copied().context(HIDDEN))
        .collect::<Result<_>>()?;
    let groups: Vec<_> = placed.chunk_by(|a, b| a.0 == b.0).collect();
    check_inner_types(source, &declarations, &groups)?;

    let bytes = declarations[0].bytes.start..declarations[declarations.len() - 1].bytes.end;
    let line_break = line_break(source, &declarations);
    let mut with = Vec::new();
    for group in groups {
        let declaration = &declarations[group[0].0];
        let parts: Vec<usize> = group.iter().map(|(_, part)| *part).collect();
        // What stood on the line of the field before it may now follow a `//` comment.
        if !line_break.is_empty() && !starts_line(source, declaration) {
            let first_word = source.bytes[declaration.bytes.clone()]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace())
                .count();
            with.push(Text::New(line_break.to_vec()));
            with.extend(text_of(
                source,
                declaration,
                declaration.bytes.start + first_word,
                &parts,
                line_break,
            ));
        } else {
            with.extend(text_of(source, declaration, declaration.bytes.start, &parts, line_break));
        }
    }
    let is_closed_on_the_line =
        !source.bytes[bytes.end..source.range(close).start].contains(&b'\n');
    with.extend(is_closed_on_the_line.then(|| Text::New(line_break.to_vec())));
    Ok(Edit { start: bytes.start, end: bytes.end, with })
}

fn declarations(
    source: &Source,
    open: usize,
    close: usize,
    shape: &Shape,
) -> Result<Vec<Declaration>> {
    let (mut found, mut names) =
        (Vec::<Declaration>::new(), shape.parts.iter().map(|part| &part.name));
    let mut first = open + 1;
    for semicolon in source.outermost(first..close).filter(|&token| source.is(token, ";")) {
        let mut declarators = Vec::new();
        let commas = source.outermost(first..semicolon).filter(|&token| source.is(token, ","));
        for end in commas.chain([semicolon]) {
            let name = names.next().context(HIDDEN)?;
            let start = match declarators.last() {
                _ if name.starts_with('#') => Some(end).filter(|_| source.is(end - 1, "}")),
                Some(Range { end: comma, .. }) => Some(comma + 1)
                    .filter(|&start| (start..end).any(|token| source.is(token, name))),
                None => declarator_start(source, first..end, name),
            };
            declarators.push(start.context(HIDDEN)?..end);
        }
        let start =
            found.last().map_or_else(|| end_of_comments(source, open), |before| before.bytes.end);
        found.push(Declaration {
            bytes: start..end_of_comments(source, semicolon),
            specifiers: first..declarators[0].start,
            declarators,
            semicolon,
        });
        first = semicolon + 1;
    }
    ensure!(first == close && names.next().is_none() && !found.is_empty(), HIDDEN);
    Ok(found)
}

/// In `const char *const name[4]`, the declarator starts at the star.
fn declarator_start(source: &Source, tokens: Range<usize>, name: &str) -> Option<usize> {
    let is_name = |token: usize| {
        source.is(token, name)
            && token > tokens.start
            && !matches!(source.text(token - 1), b"struct" | b"union" | b"enum")
    };
    let holds_name = |token: usize| {
        is_name(token)
            || (source.is(token, "(")
                && (token..source.closing(token).unwrap_or(token)).any(is_name))
    };
    let holder = source.outermost(tokens.clone()).find(|&token| holds_name(token))?;
    Some(
        source
            .outermost(tokens.start..holder)
            .find(|&token| source.is(token, "*"))
            .unwrap_or(holder),
    )
}

/// Where the comments on the line of a token end. Those that lead to more code there belong to that.
fn end_of_comments(source: &Source, token: usize) -> usize {
    let gap = source.range(token).end..source.range(token + 1).start;
    let mut at = gap.start;
    loop {
        let rest = &source.bytes[at..gap.end];
        let line_end = rest.iter().position(|&byte| byte == b'\n');
        match (rest.windows(2).position(|pair| pair == b"/*" || pair == b"//"), line_end) {
            (_, None) => return gap.start,
            (Some(comment), Some(end)) if comment < end && rest[comment + 1] == b'*' => {
                at += comment
                    + 2
                    + rest[comment + 2..]
                        .windows(2)
                        .position(|pair| pair == b"*/")
                        .map_or(0, |close| close + 2);
            }
            (_, Some(end)) => return at + end - usize::from(rest[..end].ends_with(b"\r")),
        }
    }
}

fn starts_line(source: &Source, declaration: &Declaration) -> bool {
    matches!(source.bytes[declaration.bytes.start], b'\n' | b'\r')
}

/// The line break and indentation before a field; nothing if the struct is on one line.
fn line_break<'s>(source: &Source<'s>, declarations: &[Declaration]) -> &'s [u8] {
    let Some(declaration) = declarations.iter().find(|found| starts_line(source, found)) else {
        let ends_in_comment =
            declarations.iter().any(|found| found.bytes.end > source.range(found.semicolon).end);
        return if ends_in_comment { b"\n" } else { b"" };
    };
    let before = &source.bytes[..source.range(declaration.specifiers.start).start];
    let newline = before.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    let indent = before[newline + 1..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    &before[newline - usize::from(before[..newline].ends_with(b"\r"))..newline + 1 + indent]
}

/// A declaration of some of its fields. The comments around it stay with its first field.
fn text_of(
    source: &Source,
    declaration: &Declaration,
    start: usize,
    parts: &[usize],
    line_break: &[u8],
) -> Vec<Text> {
    if parts.iter().copied().eq(0..declaration.declarators.len()) {
        return vec![Text::old(start..declaration.bytes.end)];
    }
    let specifiers = source.range(declaration.specifiers.start).start
        ..source.range(declaration.specifiers.end - 1).end;
    let has_first = parts.contains(&0);
    let mut text = match has_first {
        true => vec![Text::old(start..specifiers.end)],
        false if line_break.is_empty() => vec![Text::New(b" ".into()), Text::old(specifiers)],
        false if starts_line(source, declaration) => {
            vec![Text::New(line_break.into()), Text::old(specifiers)]
        }
        false => vec![Text::old(specifiers)],
    };
    for (count, tokens) in parts.iter().map(|&part| &declaration.declarators[part]).enumerate() {
        let bytes = source.range(tokens.start - 1).end..source.range(tokens.end).start;
        let space = if source.bytes[bytes.start].is_ascii_whitespace() { "" } else { " " };
        text.extend([
            Text::New(format!("{}{space}", if count == 0 { "" } else { "," }).into()),
            Text::old(bytes),
        ]);
    }
    let semicolon = source.range(declaration.semicolon);
    text.push(Text::old(
        semicolon.start..if has_first { declaration.bytes.end } else { semicolon.end },
    ));
    text
}

/// A declaration that defines a type cannot be split, or move behind a use of that type.
fn check_inner_types(
    source: &Source,
    declarations: &[Declaration],
    groups: &[&[(usize, usize)]],
) -> Result<()> {
    for (place, group) in groups.iter().enumerate() {
        let declaration = &declarations[group[0].0];
        let tokens = declaration.specifiers.clone();
        if !tokens.clone().any(|token| source.is(token, "{")) {
            continue;
        }
        ensure!(
            group.len() == declaration.declarators.len(),
            "fields that share the definition of a type would be parted"
        );
        let has_constants = tokens.clone().any(|token| source.is(token, "enum"));
        let is_defined = |&token: &usize| {
            source.is_word(token)
                && if source.is(token + 1, "{") {
                    !matches!(source.text(token), b"struct" | b"union" | b"enum")
                } else {
                    has_constants && matches!(source.text(token - 1), b"{" | b",")
                }
        };
        let defined: Vec<&[u8]> =
            tokens.filter(is_defined).map(|token| source.text(token)).collect();
        let overtakers = groups[..place]
            .iter()
            .map(|earlier| earlier[0].0)
            .filter(|&number| number > group[0].0)
            .map(|number| &declarations[number]);
        let mut words = overtakers.flat_map(|other| other.specifiers.start..other.semicolon);
        ensure!(
            !words.any(|token| defined.contains(&source.text(token))),
            "a field would come before the definition of its type"
        );
    }
    Ok(())
}
