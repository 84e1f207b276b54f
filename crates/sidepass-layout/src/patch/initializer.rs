//! Gives a designator to each positional value whose field moves.
//!
//! It follows C's rules for left-out braces, and trusts its reading only if that finds as many values
//! for each field as the compiler did.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::{Edit, Orders, Shapes, Text, brace_after};
use crate::facts::Initializer;
use crate::plan::{Part, Shape};
use crate::tokens::{Source, is_continued};

const HIDDEN: &str =
    "a macro hides part of this initialiser, or the source has changed and you must plan again";

/// Braces that nest deeper are not read.
const MAX_DEPTH: usize = 200;

pub fn designate(
    source: &Source,
    start: usize,
    expected: &Initializer,
    orders: &Orders,
    shapes: &Shapes,
) -> Result<Vec<Edit>> {
    ensure!(!expected.hidden, HIDDEN);
    if expected.values.is_empty() {
        return Ok(Vec::new());
    }
    let mut reader = Reader {
        source,
        orders,
        shapes,
        expected,
        found: BTreeMap::new(),
        has_range: false,
        edits: Vec::new(),
    };
    let whole = Part {
        name: String::new(),
        record: Some(expected.record.clone()),
        bounds: expected.bounds.clone(),
        ..Part::default()
    };
    let open = brace_after(source, start).context(HIDDEN)?;
    // In `#define MAKE(T) (T){1, 2}`, the same braces serve several types.
    let is_generic = open > 1
        && source.is(open - 1, ")")
        && (0..open - 1)
            .rev()
            .take_while(|&token| !source.is(token, "(") && source.directive_of(token).is_some())
            .any(|token| {
                source.is_word(token) && reader.is_macro_parameter(open, &source.word(token))
            });
    ensure!(!is_generic, "a macro's parameter gives this initialiser its type");
    let text = &source.bytes
        [source.range(open).start..source.range(source.closing(open).context(HIDDEN)?).start];
    let has_comment = |line: &[u8]| line.windows(2).any(|pair| pair == b"//");
    ensure!(
        !text.split(|byte| *byte == b'\n').any(|line| has_comment(line) && is_continued(line)),
        "a backslash continues a comment in this initialiser"
    );
    reader.list(open, &whole, "", 0)?;
    let agrees = reader.found == expected.values
        || (reader.has_range && reader.found.keys().eq(expected.values.keys()));
    ensure!(agrees, HIDDEN);
    Ok(reader.edits)
}

/// One step from an object to a part of it.
#[derive(Clone)]
enum Step<'p> {
    Field(&'p Shape, usize),
    /// The array, and the index if it is a plain number.
    Element(Part, Option<u64>),
}

impl Step<'_> {
    fn target(&self) -> Part {
        match self {
            Step::Field(shape, position) => shape.parts[*position].clone(),
            Step::Element(array, _) => Part { bounds: array.bounds[1..].to_vec(), ..array.clone() },
        }
    }

    /// Its text, with no index.
    fn pattern(&self) -> String {
        match self {
            Step::Field(shape, position) => format!(".{}", shape.parts[*position].name),
            Step::Element(..) => "[]".into(),
        }
    }
}

struct Reader<'a, 'p> {
    source: &'a Source<'a>,
    orders: &'a Orders<'p>,
    shapes: &'a Shapes<'p>,
    expected: &'a Initializer,
    found: BTreeMap<String, usize>,
    has_range: bool,
    edits: Vec<Edit>,
}

impl<'p> Reader<'_, 'p> {
    /// Reads the braces that initialise `object`, whose own path is `prefix`.
    fn list(&mut self, open: usize, object: &Part, prefix: &str, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "its braces nest more than {MAX_DEPTH} deep");
        let source = self.source;
        let close = source.closing(open).context(HIDDEN)?;
        let is_zero = close == open + 2 && source.is(open + 1, "0");
        let mut path: Vec<Step<'p>> = Vec::new();
        let mut start = open + 1;
        for end in
            source.outermost(open + 1..close).filter(|&token| source.is(token, ",")).chain([close])
        {
            if start == end {
                break;
            }
            ensure!(
                !source.outermost(start..end).any(|token| source.is(token, "#")),
                "this initialiser has a preprocessor directive in it"
            );
            let follows_moved_field = self.has_moved(&path);
            let value = self.designator(start..end, object, &mut path)?;
            if value == start {
                self.advance(object, &mut path)?;
            }
            let named = if value == start { 0 } else { path.len() };
            self.value(value..end, prefix, &mut path, depth)?;
            if value == start && (follows_moved_field || self.has_moved(&path)) && !is_zero {
                self.insert(start, source.range(start).start, &path, " = ")?;
            } else if value > start && self.has_moved(&path[named..]) {
                ensure!(source.is(value - 1, "="), HIDDEN);
                self.insert(start, source.range(value - 2).end, &path[named..], "")?;
            }
            start = end + 1;
        }
        Ok(())
    }

    fn has_moved(&self, path: &[Step]) -> bool {
        path.iter().any(
            |step| matches!(step, Step::Field(shape, _) if self.orders.contains_key(&shape.id)),
        )
    }

    fn first_part(&self, object: &Part) -> Option<Step<'p>> {
        if !object.bounds.is_empty() {
            return Some(Step::Element(object.clone(), Some(0)));
        }
        let shape = *self.shapes.get(object.record.as_ref()?)?;
        (!shape.parts.is_empty()).then_some(Step::Field(shape, 0))
    }

    /// Moves on to the next part in the order of the source.
    fn advance(&self, object: &Part, path: &mut Vec<Step<'p>>) -> Result<()> {
        if path.is_empty() {
            path.push(self.first_part(object).context(HIDDEN)?);
            return Ok(());
        }
        loop {
            let is_outermost = path.len() == 1;
            match path.last_mut().context(HIDDEN)? {
                Step::Field(shape, position)
                    if !shape.union && *position + 1 < shape.parts.len() =>
                {
                    *position += 1
                }
                Step::Element(_, index) if is_outermost => {
                    *index = index.map(|index| index.saturating_add(1))
                }
                Step::Element(array, Some(index))
                    if array.bounds[0] == 0 || *index < array.bounds[0] - 1 =>
                {
                    *index += 1
                }
                step => {
                    ensure!(
                        !matches!(step, Step::Element(_, None)),
                        "a value follows an index that is not a plain number"
                    );
                    path.pop();
                    continue;
                }
            }
            return Ok(());
        }
    }

    /// Follows the designator of an element, if it has one, and gives the first token of its value.
    fn designator(
        &mut self,
        tokens: Range<usize>,
        object: &Part,
        path: &mut Vec<Step<'p>>,
    ) -> Result<usize> {
        let source = self.source;
        let mut token = tokens.start;
        let is_old_style = source.is_word(token) && source.is(token + 1, ":");
        while source.is(token, "[")
            || (source.is(token, ".") && source.is_word(token + 1))
            || (is_old_style && token == tokens.start)
        {
            if token == tokens.start {
                path.clear();
            }
            let current = path.last().map_or_else(|| object.clone(), Step::target);
            if source.is(token, "[") {
                let close =
                    source.closing(token).filter(|_| !current.bounds.is_empty()).context(HIDDEN)?;
                self.has_range |=
                    (token..close).any(|dot| source.is(dot, ".") && source.is(dot + 1, "."));
                let index = source.word(token + 1);
                let is_decimal = close == token + 2 && (index == "0" || !index.starts_with('0'));
                path.push(Step::Element(current, index.parse().ok().filter(|_| is_decimal)));
                token = close + 1;
            } else {
                let name = source.word(token + usize::from(source.is(token, ".")));
                path.extend(self.path_to(&current, &name, 0).context(HIDDEN)?);
                token += 2;
            }
        }
        Ok(token + usize::from(token > tokens.start && source.is(token, "=")))
    }

    /// The way to a field, which may be in an unnamed member.
    fn path_to(&self, object: &Part, name: &str, depth: usize) -> Option<Vec<Step<'p>>> {
        let shape = *self.shapes.get(object.record.as_ref()?).filter(|_| depth < MAX_DEPTH)?;
        shape.parts.iter().enumerate().find_map(|(position, part)| {
            let rest = if part.name.starts_with('#') {
                self.path_to(part, name, depth + 1)?
            } else {
                (part.name == name).then(Vec::new)?
            };
            Some([vec![Step::Field(shape, position)], rest].concat())
        })
    }

    /// Reads a value. Without braces, it goes to the first part that the compiler gave a value to.
    fn value(
        &mut self,
        tokens: Range<usize>,
        prefix: &str,
        path: &mut Vec<Step<'p>>,
        depth: usize,
    ) -> Result<()> {
        let source = self.source;
        // In static data the compiler reads a compound literal as its braces alone.
        let after_cast = source
            .closing(tokens.start)
            .filter(|_| source.is(tokens.start, "("))
            .map_or(tokens.start, |close| close + 1);
        let brace = Some(after_cast)
            .filter(|&open| source.is(open, "{") && source.closing(open) == Some(tokens.end - 1));
        loop {
            let pattern: String =
                [prefix.into()].into_iter().chain(path.iter().map(Step::pattern)).collect();
            let target = path.last().context(HIDDEN)?.target();
            let is_whole = self.expected.values.contains_key(&pattern);
            match (self.first_part(&target), brace) {
                (Some(_), Some(open))
                    if !(is_whole && (open > tokens.start || target.record.is_none())) =>
                {
                    return self.list(open, &target, &pattern, depth + 1);
                }
                (Some(first), None) if !is_whole && path.len() < MAX_DEPTH => path.push(first),
                _ => {
                    *self.found.entry(pattern).or_default() += 1;
                    return Ok(());
                }
            }
        }
    }

    fn insert(&mut self, token: usize, at: usize, path: &[Step], suffix: &str) -> Result<()> {
        let mut text = String::new();
        for step in path {
            match step {
                Step::Element(_, index) => {
                    text += &format!(
                        "[{}]",
                        index.context("a value follows an index that is not a plain number")?
                    )
                }
                Step::Field(..) if step.target().name.starts_with('#') => {}
                Step::Field(..) => {
                    ensure!(
                        !self.is_macro_parameter(token, &step.target().name),
                        "a macro has a parameter with the name of a field"
                    );
                    text += &step.pattern();
                }
            }
        }
        let ends_unnamed = matches!(path.last(), Some(step @ Step::Field(..)) if step.target().name.starts_with('#'));
        ensure!(!ends_unnamed, "no designator can name an unnamed member");
        self.edits.push(Edit { start: at, end: at, with: vec![Text::New((text + suffix).into())] });
        Ok(())
    }

    fn is_macro_parameter(&self, token: usize, name: &str) -> bool {
        let open = self
            .source
            .directive_of(token)
            .map(|hash| hash + 3)
            .filter(|&open| self.source.is(open, "("));
        open.is_some_and(|open| {
            (open..self.source.closing(open).unwrap_or(open)).any(|word| self.source.is(word, name))
        })
    }
}
