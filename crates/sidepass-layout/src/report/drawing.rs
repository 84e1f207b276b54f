//! Two layouts of a struct side by side, with a bar for each field and each hole.

use std::fmt;

use super::worth::Candidate;
use crate::order::Fields;
use crate::profile::Counts;

/// A bar has one mark for each byte, up to this many.
const BAR: usize = 8;

/// The lines of one layout, each with the field that it shows.
fn lines(names: &[String], fields: &Fields, order: &[usize]) -> Vec<(String, Option<usize>)> {
    let line = |start: u64, bytes: u64, mark: &str, what: &str| {
        let (bar, more) = (mark.repeat(BAR.min(bytes as usize)), bytes > BAR as u64);
        format!("{start:>5} {:width$} {what}", bar + if more { "+" } else { "" }, width = BAR + 1)
    };
    let (mut lines, mut end) = (Vec::new(), 0);
    let hole = |from: u64, to: u64| {
        (to > from).then(|| (line(from, to - from, ".", &format!("({} unused)", to - from)), None))
    };
    for (field, first_bit, end_bit) in fields.place(order) {
        let start = (first_bit / 8) as u64;
        lines.extend(hole(end, start));
        end = end_bit.div_ceil(8) as u64;
        let width = fields.pieces[field].bit_width.map(|bits| format!(":{bits}"));
        let name = names[field].clone() + &width.unwrap_or_default();
        lines.push((line(start, end - start, "#", &name), Some(field)));
    }
    lines.extend(hole(end, fields.size(order)));
    lines
}

pub fn draw(f: &mut fmt::Formatter, it: &Candidate, counts: Option<&Counts>) -> fmt::Result {
    let before = lines(&it.entry.fields, &it.declared, &it.declared.declared());
    let after = lines(&it.entry.fields, &it.fields, &it.order);
    let heading = format!("  {} bytes as declared", it.entry.size);
    let texts = before.iter().map(|(text, _)| text).chain([&heading]);
    let width = texts.map(|text| text.chars().count()).max().unwrap_or(0);
    let mut row = |left: &str, [reads, writes]: [String; 2], right: &str| {
        let uses = if counts.is_some() { format!(" {reads:>11} {writes:>11}") } else { "".into() };
        writeln!(f, "{}", format!("{left:width$}{uses}    {right}").trim_end())
    };
    row(
        &heading,
        ["reads".into(), "writes".into()],
        &format!("  {} bytes reordered", it.new_size),
    )?;
    for index in 0..before.len().max(after.len()) {
        let [left, right] = [&before, &after].map(|lines| lines.get(index).map_or("", |it| &it.0));
        let uses = before.get(index).and_then(|(_, field)| Some(counts?.of_field((*field)?)));
        row(
            left,
            uses.map(|[reads, writes, _]| [reads, writes].map(|n| n.to_string()))
                .unwrap_or_default(),
            right,
        )?;
    }
    Ok(())
}
