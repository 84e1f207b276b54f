//! Strings: what a format stores, whether one ends in its array, and whether a size that is printed into one is read.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::*;
use crate::solve::calls::Linking;

/// Where printed text goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Errors,
    Console,
    /// Where the program could find it again.
    File,
    /// The string that this node points to.
    Buffer(Node),
}

/// What is done with a string.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// Nothing that the program could learn its characters from.
    Shown,
    Written,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Formatting {
    Prints,
    /// It prints into its first argument, with no limit.
    Fills,
    Scans,
}

/// What is judged once all values are known.
#[derive(Default)]
pub struct Texts<'p> {
    /// The arrays that are used as strings.
    used: IndexMap<Place, At<'p>>,
    /// What may be written to the last character of an array.
    endings: FxHashSet<(Field, Node)>,
    /// What is written where only the length of some string says how far that is.
    extended: IndexSet<(Place, Node, At<'p>)>,
    /// Each buffer, with a size or an offset that is printed into it.
    printed: IndexSet<(Node, Value, At<'p>)>,
}

impl<'p> Solver<'_, 'p> {
    pub(super) fn print(&mut self, value: Value, class: &'p Class, output: Output, at: At<'p>) {
        let is_read = matches!(output, Output::File | Output::Buffer(_));
        if is_read && *class != Class::Text && matches!(value, Value::Pointer(..) | Value::Hash(_))
        {
            let disguised = self.kept(DISGUISED);
            self.graph.add(disguised, value);
        }
        match (value, class, output) {
            (Value::Size(_, _, true) | Value::Padded(..), ..) if output != Output::Errors => {
                self.observe(value, "is printed after arithmetic", at)
            }
            (Value::Pointer(..), Class::Text, _) => self.span(
                Span::Text(if is_read { Use::Read } else { Use::Shown }),
                value,
                Value::Length,
                at,
            ),
            // It may be for `%n`, or for `%s`.
            (Value::Pointer(place, position), Class::Typed(..) | Class::Untyped, _) => {
                let places = self.at_same_address(place, position);
                let first = self.place(places[places.len() - 1]);
                if first.shape.is_array || self.record_at(place).is_none() {
                    self.graph.add(first.cell, ANY);
                    let around = places
                        .iter()
                        .skip_while(|other| **other != place)
                        .filter_map(|&other| self.record_at(other));
                    around
                        .collect::<Vec<_>>()
                        .into_iter()
                        .for_each(|record| self.findings.pin_first(record, at));
                }
            }
            (.., Output::File) => self.observe(value, "is printed to a file", at),
            (.., Output::Buffer(buffer)) if !self.measured(value).is_empty() => {
                self.state.texts.printed.insert((buffer, value, at));
            }
            _ => {}
        }
    }

    pub(super) fn format(
        &mut self,
        text: Value,
        call: u32,
        position: usize,
        effect: Formatting,
        at: At<'p>,
    ) {
        let format = match text {
            Value::Format(format) => Some(self.state.formats[format as usize]),
            Value::Pointer(..) | Value::Unknown(_) => None,
            _ => return,
        };
        let arguments = &self.state.calls[call as usize].arguments;
        let nodes: Vec<Node> = arguments.iter().map(|argument| argument.node).collect();
        let rest = nodes[position + 1..].iter().copied();
        if effect != Formatting::Scans && format.is_none_or(|format| format.takes_width) {
            rest.clone()
                .for_each(|given| self.rule(Rule::Call(Linking::Width), [given, NOWHERE], at));
        }
        let stores = match (format, effect) {
            (Some(format), Formatting::Fills) => {
                vec![(nodes[0], format.least_printed + 1), (nodes[0], 0)]
            }
            (None, Formatting::Fills) => vec![(nodes[0], 0)],
            (Some(format), Formatting::Scans) => rest.zip(format.scanned.iter().copied()).collect(),
            _ => Vec::new(),
        };
        for (pointer, bytes) in stores {
            let size =
                if bytes == 0 { Value::Length } else { Value::Number(Range::of(bytes.into())) };
            let size = self.graph.holding(size);
            self.rule(Rule::Span(Span::Text(Use::Written)), [pointer, size], at);
        }
    }

    pub fn note_string(&mut self, place: Place, at: At<'p>) {
        self.state.texts.used.entry(place).or_insert(at);
    }

    /// Notes a write of `value` to so many bytes.
    pub(super) fn note_write(
        &mut self,
        place: Place,
        position: Position,
        bytes: Range,
        value: Node,
        at: At<'p>,
    ) {
        if position.is_in_text {
            self.state.texts.extended.insert((place, value, at));
        }
        if self.member_at(place).is_some_and(Member::may_hold_text)
            && position.range.plus(bytes).1 >= self.place(place).bytes
        {
            self.state.texts.endings.extend(self.field_of(place).map(|field| (field, value)));
        }
    }

    pub fn judge_texts(&mut self) {
        let Texts { used, endings, extended, printed } = std::mem::take(&mut self.state.texts);
        let (mut filled, mut ended) = (FxHashSet::default(), FxHashSet::default());
        for (field, value) in endings {
            match self.graph.values(value)[..] {
                [] => false,
                [Value::Number(Range::ZERO)] => ended.insert(field),
                _ => filled.insert(field),
            };
        }
        for (place, at) in used {
            if self.field_of(place).is_some_and(|it| filled.contains(&it) && !ended.contains(&it)) {
                self.keep_followers(place, at);
            }
        }
        for (place, value, at) in extended {
            // A terminator only cuts a string short, or ends what another write has put there.
            if self.graph.values(value) != [Value::Number(Range::ZERO)] {
                self.keep_followers(place, at);
            }
        }
        for (buffer, value, at) in printed {
            let may_be_read = |buffer: &Value| match *buffer {
                Value::Pointer(place, _) => {
                    let data = self.place(place);
                    data.is_read || data.has_escaped || data.shape.record.is_some()
                }
                _ => matches!(buffer, Value::Unknown(_)),
            };
            if self.graph.values(buffer).iter().any(may_be_read) {
                self.observe(value, "is printed into a string that the program reads", at);
            }
        }
    }
}
