//! Tells at which element two large constants first differ. It reads their text, so that it serves
//! the ops of every dialect, and LLVM's arrays and strings.

use super::Line;
use crate::terms::Quotes;

/// In a shorter line the difference is plain to see.
const MIN_BYTES: usize = 100;
/// A list with fewer commas in it is no constant to speak of.
const MIN_COMMAS: usize = 12;

/// Such as `element [3, 17]: 1.5 became 2`.
pub fn first_difference(old: &Line, new: &Line) -> Option<String> {
    let (at, other) = (old.marks.first()?.start, new.marks.first()?.start);
    if old.text.len() < MIN_BYTES {
        return None;
    }
    let (mut open, mut quotes, mut string) = (Vec::new(), Quotes::default(), None);
    for (offset, c) in old.text[..at].char_indices() {
        let was_open = quotes.is_open();
        match c {
            _ if quotes.covers(c) => string = if was_open { string } else { Some(offset) },
            '[' | '{' | '(' => open.push((c, offset, 0)),
            ']' | '}' | ')' => drop(open.pop()),
            ',' => open.last_mut().into_iter().for_each(|list| list.2 += 1),
            _ => {}
        }
    }
    if let Some(start) = string.filter(|_| quotes.is_open()) {
        return in_string([&old.text, &new.text], start, [at, other]);
    }
    let outermost = open.iter().position(|list| list.0 == '[')?;
    let lists = open[outermost..].iter().take_while(|list| list.0 != '(');
    let index: Vec<_> = lists.map(|list| list.2).collect();
    let is_large = old.text[open[outermost].1..].matches(',').count() >= MIN_COMMAS;
    is_large.then(|| {
        let [a, b] = [(&old.text, at), (&new.text, other)].map(|(text, at)| {
            text[at..].split([',', ']', '}', ')']).next().unwrap_or_default().trim_end()
        });
        format!("element {index:?}: {a:.40} became {b:.40}")
    })
}

/// For two resources. The first four bytes of a blob are its alignment.
pub fn in_blob(old: &str, new: &str) -> Option<String> {
    let (old, new) = (old.strip_prefix("\"0x")?, new.strip_prefix("\"0x")?);
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    Some(format!("byte {}", (same / 2).checked_sub(4)?))
}

fn in_string(texts: [&str; 2], quote: usize, at: [usize; 2]) -> Option<String> {
    let (before, inside) = (&texts[0][..quote], &texts[0][quote + 1..at[0]]);
    if before.ends_with(" c") {
        let escapes = inside.matches("\\\\").count();
        let codes = inside
            .replace("\\\\", "")
            .split('\\')
            .skip(1)
            .map(|it| it.len().min(2) + usize::from(it.len() < 2))
            .sum::<usize>();
        return Some(format!("element [{}]", inside.len() - escapes - codes));
    }
    let digits = inside.strip_prefix("0x").filter(|_| before.ends_with("dense<"))?.len();
    let Some((shape, element, size)) = shaped_type(&texts[0][at[0]..]) else {
        return Some(format!("byte {}", digits / 2));
    };
    let [a, b] = [0, 1].map(|side| {
        let start = at[side].checked_sub(digits % (2 * size))?;
        let bits = u64::from_str_radix(texts[side].get(start..start + 2 * size)?, 16).ok()?;
        Some(number(bits.swap_bytes() >> (64 - 8 * size), element, size))
    });
    let mut rest = digits / (2 * size);
    let place = |&extent: &usize| {
        let place = rest % extent;
        rest /= extent;
        place
    };
    let mut index: Vec<_> = shape.iter().rev().map(place).collect();
    index.reverse();
    Some(format!("element {index:?}: {} became {}", a?, b?))
}

/// The extents, the element type and its size in bytes, of the next `tensor<2x3xf32>` or vector.
fn shaped_type(text: &str) -> Option<(Vec<usize>, &str, usize)> {
    let after = text.split_once("\">")?.1.split_once('<')?.1;
    let mut parts: Vec<_> = after
        .split(['>', ','])
        .next()?
        .replace("index", "i64")
        .split('x')
        .map(String::from)
        .collect();
    let name = parts.pop()?;
    let bits: usize =
        name.trim_start_matches(char::is_alphabetic).split('E').next()?.parse().ok()?;
    let shape = parts.iter().map(|it| it.parse().ok().filter(|&n| n > 0)).collect::<Option<_>>()?;
    let element = ["f32", "f64", "bf16", "f", "u"].into_iter().find(|it| name.starts_with(it));
    matches!(bits, 8 | 16 | 32 | 64).then(|| (shape, element.unwrap_or("i"), bits / 8))
}

fn number(bits: u64, element: &str, size: usize) -> String {
    match element {
        "f64" => format!("{:?}", f64::from_bits(bits)),
        "f32" => format!("{:?}", f32::from_bits(bits as u32)),
        "bf16" => format!("{:?}", f32::from_bits((bits as u32) << 16)),
        "f" => format!("0x{bits:X}"),
        "u" => bits.to_string(),
        _ => ((bits as i64) << (64 - 8 * size) >> (64 - 8 * size)).to_string(),
    }
}
