//! Structs, unions and enumerations.

use super::declarators::Attributes;
use super::*;

impl<'t> Parser<'t, '_> {
    /// The tag after `struct`, `union` or `enum`, or nothing.
    fn tag(&mut self) -> Parsed<&'t str> {
        self.attributes(&mut Attributes::default())?;
        Ok(if is_name(self.peek()) { self.take() } else { "" })
    }

    fn tagged(&self, tag: &str, is_here: bool) -> Option<Type> {
        let scopes = self.scopes.iter().rev().take(if is_here { 1 } else { usize::MAX });
        scopes.filter(|_| !tag.is_empty()).find_map(|scope| scope.tags.get(tag).cloned())
    }

    fn bind_tag(&mut self, tag: &'t str, ty: &Type) {
        self.scopes.last_mut().expect("the file's scope stays").tags.insert(tag, ty.clone());
    }

    pub(super) fn record(&mut self, is_union: bool) -> Parsed<Type> {
        let tag = self.tag()?;
        let at = self.next - usize::from(!tag.is_empty());
        let is_definition = self.peek() == "{";
        let earlier =
            self.tagged(tag, is_definition || self.peek() == ";").and_then(|ty| ty.record());
        // C23 lets one scope define a struct twice.
        let earlier =
            earlier.filter(|&record| !is_definition || self.unit.records[record].layout.is_none());
        let record = earlier.unwrap_or(self.unit.records.len());
        let ty = Type::from(Kind::Record(record));
        if earlier.is_none() {
            let (fields, layout, typedef) = Default::default();
            self.unit.records.push(Record { tag: tag.into(), is_union, fields, layout, typedef });
            self.bind_tag(tag, &ty);
        }
        if !self.eat("{") {
            return Ok(ty);
        }
        let was_in_record = std::mem::replace(&mut self.flow.is_in_record, true);
        let fields = self.fields()?;
        self.flow.is_in_record = was_in_record;
        let layout = (self.describe)(self.unit.positions[at].line, &fields);
        let layout = self.known(layout)?;
        if layout.own.is_none() {
            let inner = fields.iter().filter_map(|field| field.ty.elements().0.record());
            self.unit
                .fixed
                .extend(inner.map(|inner| (inner, "a system header's struct holds it", at)));
        }
        self.unit.records[record].fields = fields;
        self.unit.records[record].layout = Some(layout);
        Ok(ty)
    }

    fn fields(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            if self.eat(";") || self.static_assertion()? {
                continue;
            }
            let specifiers = self.specifiers()?;
            loop {
                let found = self.declarator(&specifiers)?;
                let is_bits = self.eat(":");
                if is_bits {
                    self.constant()?;
                    self.attributes(&mut Attributes::default())?;
                }
                let is_untagged = |record: RecordIndex| self.unit.records[record].tag.is_empty();
                if is_bits || !found.name.is_empty() || found.ty.record().is_some_and(is_untagged) {
                    fields.push(Field { name: found.name.into(), ty: found.ty, is_bits });
                }
                if !self.eat(",") {
                    break;
                }
            }
            if self.peek() != "}" {
                self.expect(";")?;
            }
        }
        Ok(fields)
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Type> {
        let tag = self.tag()?;
        let mut ty = self.tagged(tag, self.peek() == "{");
        if self.eat(":") {
            match self.is_at_specifier() {
                true => ty = self.specifiers()?.ty,
                false => self.next -= 1,
            }
        }
        let mut ty = ty.unwrap_or_else(|| self.unit.target.integer(Rank::Enum, true));
        if self.eat("{") {
            self.bind_tag(tag, &ty);
            let mut value = Some(0);
            while !self.eat("}") {
                let name = self.name()?;
                self.attributes(&mut Attributes::default())?;
                if self.eat("=") {
                    value = self.constant()?;
                }
                let is_int = value.is_none_or(|value| i32::try_from(value).is_ok());
                let rank = if is_int { Rank::Int } else { Rank::LongLong };
                let is_wide = value.is_some_and(|value| !is_int && u32::try_from(value).is_err());
                if is_wide && ty.integer().is_some_and(|it| it.rank == Rank::Enum) {
                    ty = self.unit.target.integer(Rank::Long, value < Some(0));
                    self.bind_tag(tag, &ty);
                }
                let form = value.map_or(Form::Number, Form::Integer);
                self.bind(name, Binding::Value(form, self.unit.target.integer(rank, true)));
                value = value.map(|value| value.wrapping_add(1));
                self.eat(",");
            }
        }
        Ok(ty)
    }

    /// The way to a field, which may be in an unnamed member.
    pub(super) fn path_to(
        &self,
        record: RecordIndex,
        name: &str,
    ) -> Option<Vec<(RecordIndex, usize)>> {
        self.unit.records[record].fields.iter().enumerate().find_map(|(position, field)| {
            let rest = match field.name.is_empty() {
                true => self.path_to(field.ty.record()?, name)?,
                false => (field.name == name).then(Vec::new)?,
            };
            Some([vec![(record, position)], rest].concat())
        })
    }
}
