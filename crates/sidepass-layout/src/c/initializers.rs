//! Initialisers: which field each value is for, under C's rules for designators and left-out braces.

use std::collections::BTreeMap;

use super::*;

/// An initialiser whose meaning hangs on the order of a struct's fields in the source.
pub struct Braces {
    pub at: Position,
    pub ty: Type,
    /// How many values it gives for each path, such as `[].name`.
    pub values: BTreeMap<String, usize>,
    /// A macro gives some of its braces, commas or designators.
    pub is_hidden: bool,
}

/// A struct or an array, and the position in it.
type Step = (Type, u64);

#[derive(Default)]
struct Reading {
    parts: Vec<Part>,
    /// The length of the outermost array.
    length: Option<u64>,
    values: BTreeMap<String, usize>,
    is_positional: bool,
    /// The tokens that give it its structure.
    marks: Vec<At>,
}

impl Parser<'_, '_> {
    /// Gives the values, and the type with its length filled in. A variable has a `name`.
    pub(super) fn initializer(&mut self, ty: &Type, name: Option<At>) -> Parsed<(Vec<Part>, Type)> {
        let (open, mut reading) = (self.next, Reading { length: Some(0), ..Reading::default() });
        if self.peek() == "{" {
            self.braces(ty, &mut Vec::new(), &mut reading)?;
        } else {
            let value = self.object_or_assignment()?;
            self.give(ty, value, &[], &mut reading);
        }
        let is_zero = self.words.get(open..self.next) == Some(&["{", "0", "}"]);
        if reading.is_positional && !is_zero {
            let origin = |at: At| self.from_macro[at].map(|(expansion, _)| expansion);
            let is_hidden =
                reading.marks.iter().chain(&name).any(|&mark| origin(mark) != origin(open))
                    || name.is_some_and(|name| origin(name).is_some());
            let at = self.from_macro[open].filter(|_| name.is_none()).map(|(_, written)| written);
            let at = at.unwrap_or(self.unit.positions[name.unwrap_or(open)]);
            self.unit.braces.push(Braces { at, ty: ty.clone(), values: reading.values, is_hidden });
        }
        let ty = match &*ty.kind {
            Kind::Array(element, Length::Open) => {
                Kind::Array(element.clone(), reading.length.map_or(Length::Unknown, Length::Known))
                    .into()
            }
            _ => ty.clone(),
        };
        Ok((reading.parts, ty))
    }

    fn part_of(&self, (outer, position): &Step) -> Option<Type> {
        match &*outer.kind {
            Kind::Array(element, _) | Kind::Vector(element, _) => Some(element.clone()),
            Kind::Record(record) => {
                Some(self.unit.records[*record].fields.get(*position as usize)?.ty.clone())
            }
            _ => None,
        }
    }

    /// The first position from `from` on that takes a value.
    fn position_in(&self, outer: &Type, from: u64) -> Parsed<Option<u64>> {
        Ok(match &*outer.kind {
            Kind::Array(_, Length::Known(length)) => Some(from).filter(|from| from < length),
            Kind::Array(_, Length::Open) => Some(from),
            Kind::Record(record) => {
                let record = &self.unit.records[*record];
                let mut fields = (0..).zip(&record.fields).skip(from as usize);
                let found = fields.find(|(_, field)| !field.is_bits || !field.name.is_empty());
                found.map(|(position, _)| position).filter(|_| !record.is_union || from == 0)
            }
            _ => return self.known(None),
        })
    }

    /// Reads the braces for `object`, which `path` leads to.
    fn braces(&mut self, object: &Type, path: &mut Vec<Step>, reading: &mut Reading) -> Parsed<()> {
        let (base, first_mark) = (path.len(), reading.marks.len());
        let is_own =
            object.elements().0.record().is_some_and(|record| self.unit.own(record).is_some());
        let has_parts = object.is_array() || object.record().is_some();
        let (pattern, counts) =
            (self.pattern(path), (!is_own).then(|| std::mem::take(&mut reading.values)));
        self.mark("{", reading)?;
        while self.peek() != "}" {
            if self.eat("#embed") {
                let number = Expr { kind: Form::Number, ..self.int(0, self.next - 1) };
                self.give(object.elements().0, number, path, reading);
                reading.length = None;
            } else if has_parts
                && !(self.peek().ends_with('"') && self.takes_text(object) && self.is_lone_string())
            {
                self.element_of(object, base, path, reading)?;
            } else if self.peek() == "{" {
                self.nested(|this| this.braces(object, path, reading))?;
            } else {
                let value = self.object_or_assignment()?;
                self.give(object, value, path, reading);
            }
            if self.peek() != "}" {
                self.mark(",", reading)?;
            }
        }
        self.mark("}", reading)?;
        path.truncate(base);
        // To a patch, braces with none of the program's structs in them are one value.
        if let Some(counts) = counts {
            reading.values = counts;
            *reading.values.entry(pattern).or_default() += 1;
            reading.marks.truncate(first_mark);
        }
        Ok(())
    }

    fn is_lone_string(&self) -> bool {
        let mut rest = self.words[self.next..].iter().skip_while(|word| word.ends_with('"'));
        matches!(rest.next(), Some(&("," | "}")))
    }

    fn takes_text(&self, ty: &Type) -> bool {
        matches!(&*ty.kind, Kind::Array(element, _) if element.integer().is_some())
    }

    fn mark(&mut self, word: &str, reading: &mut Reading) -> Parsed<()> {
        reading.marks.push(self.next);
        self.expect(word)
    }

    fn element_of(
        &mut self,
        object: &Type,
        base: usize,
        path: &mut Vec<Step>,
        reading: &mut Reading,
    ) -> Parsed<()> {
        let mut named = base;
        if self.designator(object, base, path, reading)? {
            named = path.len();
        } else if path.len() == base {
            let first = if object.is_array() { Some(0) } else { self.position_in(object, 0)? };
            path.push((object.clone(), self.known(first)?));
        } else {
            // In `[1].last = 2, {…}`, the order of the fields says that the braces are `[2]`.
            reading.is_positional |= self.enters_own_struct(&path[base..]);
            while let Some((outer, position)) = path.pop() {
                let next = position.saturating_add(1);
                let is_outermost = path.len() == base;
                let next = if is_outermost && outer.is_array() {
                    Some(next)
                } else {
                    self.position_in(&outer, next)?
                };
                if next.is_some() || is_outermost {
                    path.push((outer, next.unwrap_or(position)));
                    // The compiler drops a value too many.
                    if next.is_none() {
                        return self.assignment().map(drop);
                    }
                    break;
                }
            }
        }
        if base == 0 {
            reading.length = reading.length.map(|length| length.max(path[0].1.saturating_add(1)));
        }
        let target = |this: &Self, path: &[Step]| {
            this.known(path.last().and_then(|step| this.part_of(step)))
        };
        if self.peek() == "{" {
            let ty = target(self, path)?;
            self.nested(|this| this.braces(&ty, path, reading))?;
        } else {
            let value = self.object_or_assignment()?;
            let mut ty = target(self, path)?;
            while (ty.is_array() && !(self.takes_text(&ty) && matches!(value.kind, Form::Text(_))))
                || ty.record().is_some_and(|record| value.ty.record() != Some(record))
            {
                let first = if ty.is_array() { Some(0) } else { self.position_in(&ty, 0)? };
                path.push((ty, self.known(first)?));
                ty = target(self, path)?;
            }
            self.give(&ty, value, path, reading);
        }
        reading.is_positional |= self.enters_own_struct(&path[named..]);
        Ok(())
    }

    fn enters_own_struct(&self, path: &[Step]) -> bool {
        path.iter().any(|(outer, _)| outer.record().is_some_and(|it| self.unit.own(it).is_some()))
    }

    /// Follows a designator, if one is next.
    fn designator(
        &mut self,
        object: &Type,
        base: usize,
        path: &mut Vec<Step>,
        reading: &mut Reading,
    ) -> Parsed<bool> {
        let is_old_style = is_name(self.peek()) && self.ahead(1) == ":";
        if !is_old_style && !matches!(self.peek(), "." | "[") {
            return Ok(false);
        }
        path.truncate(base);
        while matches!(self.peek(), "." | "[") || path.len() == base {
            let last = path[base..].last();
            let outer = self.known(last.map_or(Some(object.clone()), |step| self.part_of(step)))?;
            reading.marks.push(self.next);
            if self.eat("[") {
                let mut index = self.constant()?;
                if self.eat("...") {
                    index = self.constant()?;
                }
                self.expect("]")?;
                // Only the outermost array needs no index to tell where the next value goes.
                self.known((index.is_some() || path.len() == base).then_some(()))?;
                reading.length = reading.length.filter(|_| index.is_some() || base > 0);
                path.push((
                    outer,
                    index.map_or(self.next as u64 + (1 << 32), |index| index as u64),
                ));
            } else {
                self.eat(".");
                reading.marks.push(self.next);
                let name = self.name()?;
                let fields =
                    self.known(outer.record().and_then(|record| self.path_to(record, name)))?;
                path.extend(
                    fields
                        .into_iter()
                        .map(|(record, field)| (Kind::Record(record).into(), field as u64)),
                );
            }
        }
        self.eat(if is_old_style { ":" } else { "=" });
        Ok(true)
    }

    fn pattern(&self, path: &[Step]) -> String {
        let step = |(outer, position): &Step| match outer.record() {
            Some(record) => match &*self.unit.records[record].fields[*position as usize].name {
                "" => format!(".#{}", position + 1),
                name => format!(".{name}"),
            },
            None => "[]".into(),
        };
        path.iter().map(step).collect()
    }

    fn give(&mut self, ty: &Type, mut value: Expr, path: &[Step], reading: &mut Reading) {
        *reading.values.entry(self.pattern(path)).or_default() += 1;
        let mut last = None;
        if let (Kind::Array(element, length), true) = (&*value.ty.kind, ty.is_array()) {
            if path.is_empty() {
                reading.length =
                    if let Length::Known(length) = length { Some(*length) } else { None };
            }
            if matches!(value.kind, Form::Text(_)) {
                // With no room for its terminator, it sets the last element.
                last = match (length, &*ty.kind) {
                    (Length::Known(length), Kind::Array(_, Length::Known(room @ 1..)))
                        if length > room =>
                    {
                        Some(room - 1)
                    }
                    _ => None,
                };
                value = Expr { kind: Form::Number, ty: element.clone(), at: value.at };
            }
        } else {
            value = self.converted(value, ty);
        }
        let field = |(outer, position): &Step| Some((outer.record()?, *position as usize));
        let indices = path.iter().filter(|(outer, _)| outer.is_array()).map(|(_, index)| *index);
        reading.parts.push(Part {
            path: path.iter().filter_map(field).collect(),
            indices: indices.chain(last).collect(),
            value,
        });
    }
}
