//! What a string literal does as the format of `printf` or `scanf`.

use crate::code::Format;

/// The flags, the width and the precision of a directive; its length; its letter; and the rest.
fn directive(text: &str) -> (&str, &str, Option<char>, &str) {
    let is_flag = |letter: char| letter.is_ascii_digit() || "-+ #.'*$".contains(letter);
    let (flags, rest) = text.split_at(text.len() - text.trim_start_matches(is_flag).len());
    let is_length = |letter: char| "hlLqjztm".contains(letter);
    let (length, rest) = rest.split_at(rest.len() - rest.trim_start_matches(is_length).len());
    let mut rest = rest.chars();
    (flags, length, rest.next(), rest.as_str())
}

fn number(digits: &str) -> u32 {
    digits.trim_start_matches(['-', '+', ' ', '#', '\'']).parse::<u16>().map_or(0, u32::from)
}

/// The bytes that a conversion of `scanf` may store, or 0 if only its input says.
fn scanned_bytes(width: u32, length: &str, letter: char) -> u32 {
    let character = if length == "l" { 4 } else { 1 };
    match (letter, length) {
        (_, "m") => 0,
        ('c', _) => width.max(1) * character,
        ('s' | '[', _) if width == 0 => 0,
        ('s' | '[', _) => (width + 1) * character,
        ('a' | 'e' | 'f' | 'g', "L") => 16,
        (_, "hh") => 1,
        (_, "h") => 2,
        (_, "") if letter != 'p' => 4,
        _ => 8,
    }
}

/// `None` if the text has no directive.
pub fn format_of(text: &str) -> Option<Format> {
    let (mut format, mut rest) = (Format::default(), text.contains('%').then_some(text)?);
    let mut is_numbered = false;
    while let Some((plain, after)) = rest.split_once('%') {
        let (flags, length, Some(letter), after) = directive(after) else { break };
        let (width, precision) = flags.split_once('.').unwrap_or((flags, ""));
        let least = match letter {
            's' | 'n' => 0,
            'd' | 'i' | 'u' | 'x' | 'X' | 'o' | 'f' if flags.contains('.') => number(precision),
            _ => 1,
        };
        format.least_printed += plain.len() as u32 + least.max(number(width));
        format.takes_width |= flags.contains('*');
        is_numbered |= flags.contains('$');
        if letter != '%' && !flags.contains('*') {
            format.scanned.push(scanned_bytes(number(width), length, letter));
        }
        rest = after;
        if letter == '[' {
            let set = after.strip_prefix('^').unwrap_or(after);
            rest = set.strip_prefix(']').unwrap_or(set).split_once(']').map_or("", |it| it.1);
        }
    }
    format.least_printed += rest.len() as u32;
    if is_numbered {
        format.scanned.clear();
    }
    Some(format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_says_how_much_it_prints_and_scans() {
        let least = |text| format_of(text).unwrap().least_printed;
        assert_eq!(["%02d:%02d", "%s", "n=%.3x%%", "%-8.2s|"].map(least), [5, 0, 6, 9]);
        let scanned = format_of("%d %*d %hhx %7s %s %3[^]%] %lf %% %2c %ms").unwrap().scanned;
        assert_eq!(scanned, [4, 1, 8, 0, 4, 8, 2, 0]);
        assert!(format_of("%2$.*1$s").unwrap().takes_width);
        assert!(format_of("plain").is_none());
    }
}
