//! Numbers, characters and strings.

use super::*;

/// The code units of a narrow literal, from between its quotes. `None` if it is not that plain.
fn units(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut units = Vec::new();
    while let [first, rest @ ..] = text {
        let digits = |from: usize, most: usize, radix: u32| {
            let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
            let end = from + rest[from..].iter().take(most).take_while(is_digit).count();
            Some((u8::from_str_radix(str::from_utf8(&rest[from..end]).ok()?, radix).ok()?, end))
        };
        let (unit, length) = match (first, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => digits(0, 3, 8)?,
            (b'\\', Some(b'x')) => digits(1, usize::MAX, 16)?,
            (b'\\', Some(letter)) => {
                let position = b"abtnvfre\\'\"?".iter().position(|known| known == letter)?;
                (b"\x07\x08\t\n\x0b\x0c\r\x1b\\'\"?"[position], 1)
            }
            _ => (*first, 0),
        };
        units.push(unit);
        text = &rest[length..];
    }
    Some(units)
}

impl Parser<'_, '_> {
    pub(super) fn number(&self, word: &str) -> (Form, Type) {
        let word = word.to_ascii_lowercase().replace('\'', "");
        let digits = word.trim_end_matches(['u', 'l']);
        let (radix, body) = match digits.as_bytes() {
            [b'0', b'x', ..] => (16, &digits[2..]),
            [b'0', b'b', ..] => (2, &digits[2..]),
            [b'0', ..] => (8, digits),
            _ => (10, digits),
        };
        let Ok(value) = i128::from_str_radix(body, radix) else {
            let words: &[&str] = match word.chars().last() {
                Some('f') => &["float"],
                Some('l') => &["long", "double"],
                _ => &["double"],
            };
            return (Form::Number, self.basic(words));
        };
        let suffix = &word[digits.len()..];
        let signs = match suffix.contains('u') {
            true => &[false][..],
            false if radix == 10 => &[true],
            false => &[true, false],
        };
        let ranks =
            [Rank::Int, Rank::Long, Rank::LongLong].into_iter().skip(suffix.matches('l').count());
        let target = &self.unit.target;
        let mut types =
            ranks.flat_map(|rank| signs.iter().map(move |sign| target.integer(rank, *sign)));
        let fits = |ty: &Type| ty.integer().is_some_and(|integer| integer.wrap(value) == value);
        (Form::Integer(value), types.find(fits).unwrap_or_else(|| target.size_t()))
    }

    pub(super) fn character(&self, word: &str) -> (Form, Type) {
        let inside = word.strip_prefix('\'').and_then(|word| word.strip_suffix('\''));
        let form = match inside.and_then(|inside| units(inside.as_bytes())).as_deref() {
            Some(&[unit]) if unit.is_ascii() => Form::Integer(unit.into()),
            _ => Form::Number,
        };
        (form, self.unit.target.int())
    }

    /// Reads string literals that stand together.
    pub(super) fn string(&mut self) -> (Form, Type) {
        let (mut length, mut element) = (Some(1), self.unit.target.char());
        let mut text = String::new();
        while self.peek().ends_with('"') {
            let word = self.take();
            let inside = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
            let units = inside.and_then(|inside| units(inside.as_bytes()));
            text.extend(
                units.iter().flatten().map(|&unit| if unit.is_ascii() { unit.into() } else { '?' }),
            );
            length = length.zip(units).map(|(length, units)| length + units.len() as u64);
            if word.starts_with(['L', 'U']) {
                element = self.unit.target.int();
            } else if word.starts_with("u\"") {
                element = self.unit.target.integer(Rank::Short, false);
            }
        }
        (
            Form::Text(formats::format_of(&text).map(Box::new)),
            Kind::Array(element, length.map_or(Length::Unknown, Length::Known)).into(),
        )
    }
}
