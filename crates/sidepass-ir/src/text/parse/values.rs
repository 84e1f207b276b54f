//! The names of values: their definitions, their scopes, and uses that come before definitions.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::text::type_to_string;
use crate::{Attr, Block, Id, IdMap, Name, Type, Value};

/// A `%name` or `%name#1` that has been read. [`Parser::resolve`] gives its value.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) name: Name,
    pub(super) index: Option<u32>,
    pub(super) offset: usize,
}

impl Operand {
    /// What all uses of one value share.
    pub(crate) fn spelling(self) -> (Name, u32) {
        (self.name, self.index.unwrap_or(0))
    }

    /// Where it stands, for [`Parser::fail_at`].
    pub fn offset(self) -> usize {
        self.offset
    }
}

/// An argument of a region that is named outside the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    name: Operand,
    ty: Type,
    pub(crate) location: Option<Attr>,
}

impl Argument {
    /// An argument with no location.
    pub fn new(name: Operand, ty: Type) -> Self {
        Self { name, ty, location: None }
    }

    /// Sets its location.
    pub fn at(self, location: Option<Attr>) -> Self {
        Self { location, ..self }
    }
}

/// The consecutive values that a name stands for.
#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
}

#[derive(Default)]
pub(super) struct Values {
    bound: IdMap<Name, Option<Binding>>,
    /// Each name in scope, and what it hides.
    log: Vec<(Name, Option<Binding>)>,
    /// Each use that waits for a definition, and its placeholder.
    forward: FxHashMap<Name, Vec<(Operand, Value)>>,
    /// Names in verbatim ops that were taken for definitions without proof, and their offsets.
    pub guessed: FxHashMap<Name, usize>,
}

impl Values {
    pub fn is_bound(&self, name: Name) -> bool {
        self.bound[name].is_some()
    }

    pub fn unbind(&mut self, name: Name) {
        self.bound[name] = None;
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Forgets the names that were defined since a mark.
    pub fn release(&mut self, mark: usize) {
        for (name, hidden) in self.log.drain(mark..).rev() {
            self.bound[name] = hidden;
        }
    }
}

impl Parser<'_> {
    /// Reads `%name` or `%name#1`.
    pub fn operand(&mut self) -> Parsed<Operand> {
        let offset = self.at;
        let name = self.sigil_name(b'%', "a value, such as '%0'")?;
        let index = match self.bytes_from(self.at) {
            [b'#', b'0'..=b'9', ..] => self.after("#", Self::integer)?,
            _ => None,
        };
        Ok(Operand { name, index, offset })
    }

    /// Reads any number of operands, with commas between them.
    pub fn operands(&mut self) -> Parsed<Vec<Operand>> {
        if self.is_at_operand() { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Whether a value is next that does not start the next op.
    pub fn is_at_operand(&self) -> bool {
        self.is_at("%") && !self.results_start_at(self.at)
    }

    /// Reads `%a, %b : t, u` if an operand is next, and gives the values.
    pub fn typed_operands(&mut self) -> Parsed<Vec<Value>> {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(Vec::new());
        }
        self.expect(":")?;
        let types = self.separated(Self::ty)?;
        self.resolve_all(&operands, &types)
    }

    /// Reads `%name: type`, and a location if there is one.
    pub fn argument(&mut self) -> Parsed<Argument> {
        let (name, ty) = (self.operand()?, self.colon_type()?);
        Ok(Argument { name, ty, location: self.optional_location()? })
    }

    /// The value of an operand, which must have this type.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let Some(binding) = self.values.bound[operand.name] else {
            let placeholder = self.module.create_placeholder(ty);
            self.values.forward.entry(operand.name).or_default().push((operand, placeholder));
            return Ok(placeholder);
        };
        self.member(binding, operand, ty)
    }

    /// The values of operands, which must have these types.
    pub fn resolve_all(&mut self, operands: &[Operand], types: &[Type]) -> Parsed<Vec<Value>> {
        if operands.len() != types.len() {
            let offset = operands.first().map_or(self.last_end, |first| first.offset);
            let (operands, types) = (operands.len(), types.len());
            return self.fail_at(offset, format_args!("{operands} operands have {types} types"));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    /// The values of operands, which must all have this type.
    pub fn resolve_each(&mut self, operands: &[Operand], ty: Type) -> Parsed<Vec<Value>> {
        operands.iter().map(|&operand| self.resolve(operand, ty)).collect()
    }

    fn member(&mut self, binding: Binding, operand: Operand, ty: Type) -> Parsed<Value> {
        let (index, count) = (operand.index.unwrap_or(0), binding.count);
        if index >= count {
            return self.fail_on(operand, format_args!("has {count} values, and so no #{index}"));
        }
        let value = Value::from_index(binding.first.index() + index as usize);
        let defined = self.module.type_of(value);
        if defined == Type::UNKNOWN {
            self.module.set_type(value, ty);
        } else if ty != Type::UNKNOWN && !self.module.same_type(defined, ty) {
            let [defined, ty] = [defined, ty].map(|ty| type_to_string(&self.module, ty));
            return self.fail_on(operand, format_args!("is used as {ty}, but has type {defined}"));
        }
        Ok(value)
    }

    fn fail_on<T>(&self, operand: Operand, fault: impl std::fmt::Display) -> Parsed<T> {
        self.fail_at(operand.offset, format_args!("'%{}' {fault}", self.module.str(operand.name)))
    }

    /// Gives a name to `count` values, from `first` on.
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> Parsed<()> {
        if name.index.is_some() {
            return self.fail_on(name, "cannot be defined with a '#'");
        }
        let binding = Binding { first, count };
        let hidden = self.values.bound[name.name].replace(binding);
        // An unknown op may start a new scope of names.
        if hidden.is_some_and(|hidden| hidden.first.index() >= self.scope.first_unhidable) {
            return self.fail_on(name, "is defined twice");
        }
        self.values.log.push((name.name, hidden));
        for value in first.index()..first.index() + count as usize {
            self.module.set_value_name(Value::from_index(value), Some(name.name));
        }
        if self.values.forward.is_empty() {
            return Ok(());
        }
        let Some(uses) = self.values.forward.get_mut(&name.name) else { return Ok(()) };
        // A use outside the region cannot mean this definition.
        let inside = uses.split_off(uses.partition_point(|each| each.0.offset < self.scope.start));
        if uses.is_empty() {
            self.values.forward.remove(&name.name);
        }
        for (operand, placeholder) in inside {
            let value = self.member(binding, operand, self.module.type_of(placeholder))?;
            self.module.replace_uses(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn define_argument(&mut self, block: Block, argument: Argument) -> Parsed<()> {
        let value = self.module.add_block_arg(block, argument.ty);
        self.module.set_arg_location(value, argument.location);
        self.define(argument.name, value, 1)
    }

    pub(super) fn check_values_defined(&self) -> Parsed<()> {
        let waiting = self.values.forward.values().flatten().map(|each| each.0);
        match waiting.min_by_key(|operand| operand.offset) {
            Some(operand) => self.fail_on(operand, "is not defined"),
            None => Ok(()),
        }
    }
}
