//! The printer.

mod attrs;
mod elements;
mod names;
mod op;
mod terms;
mod types;

use std::fmt::{self, Write as _};

pub(super) use elements::{element_size, negate};
pub use op::RegionStyle;
pub use terms::outline;

use crate::text::{Term, word_len};
use crate::{Attr, Block, Module, Op, Traits, Type, Value};

/// Which `loc(…)` to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Locations {
    /// Those that were read: [`Module::location`].
    #[default]
    Written,
    /// None.
    Hidden,
    /// Each op's [`Module::pos`], where it is known.
    Positions,
}

/// How to print.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    generic: bool,
    locations: Locations,
    is_verified: bool,
}

impl PrintOptions {
    /// Sets whether to use the generic form for every op that is not verbatim.
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Saves checking each op before its custom syntax is used. Printing may then panic, unless
    /// the module has passed [`verify`](crate::verify) since its last edit.
    pub fn verified(self) -> Self {
        Self { is_verified: true, ..self }
    }

    /// Sets which locations to write.
    pub fn locations(self, locations: Locations) -> Self {
        Self { locations, ..self }
    }

    /// Which locations are written.
    #[doc(hidden)]
    pub fn shown_locations(&self) -> Locations {
        self.locations
    }
}

/// The text of a whole file.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    let mut printer = Printer::new(module, module.root(), options);
    printer.file();
    printer.out
}

/// The text of one op and its regions. To print many, use one [`Printer`].
pub fn op_to_string(module: &Module, op: Op, options: &PrintOptions) -> String {
    let mut outer = op;
    while let Some(parent) =
        module.parent_op(outer).filter(|_| !module.has_traits(outer, Traits::ISOLATED))
    {
        outer = parent;
    }
    Printer::new(module, outer, options).op_text(op)
}

/// The text of a type, with aliases spelled out unless it gets very long.
pub fn type_to_string(module: &Module, ty: Type) -> String {
    Printer::for_terms(module).capture(|p| p.put(ty))
}

/// The text of an attribute, with aliases spelled out unless it gets very long.
pub fn attr_to_string(module: &Module, attr: Attr) -> String {
    Printer::for_terms(module).capture(|p| p.put(attr))
}

/// Writes ops, with one name for each value. A [custom syntax](super::syntax) writes through it.
pub struct Printer<'m> {
    module: &'m Module,
    options: PrintOptions,
    out: String,
    names: names::Names,
    terms: terms::Terms,
    indent: usize,
    is_foreign: bool,
    hides_regions: bool,
    /// The dialect whose prefix the op being written may leave out in its regions.
    default_dialect: Option<&'static str>,
}

/// What [`Printer::put`] can write.
pub trait Print {
    /// Writes it.
    fn print(self, printer: &mut Printer<'_>);
}

impl<'m> Printer<'m> {
    /// A printer for `top` and the ops inside it.
    pub fn new(module: &'m Module, top: Op, options: &PrintOptions) -> Self {
        let is_foreign = module.extras.foreign.is_some();
        let names = if is_foreign { Default::default() } else { names::Names::new(module, top) };
        Self { options: *options, names, ..Self::for_terms(module) }
    }

    fn for_terms(module: &'m Module) -> Self {
        Self {
            module,
            options: PrintOptions::default(),
            out: String::new(),
            names: names::Names::default(),
            terms: terms::Terms::default(),
            indent: 0,
            is_foreign: module.extras.foreign.is_some(),
            hides_regions: false,
            default_dialect: None,
        }
    }

    fn capture(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> String {
        std::mem::take(&mut write(self).out)
    }

    /// The text of an op and its regions.
    pub fn op_text(&mut self, op: Op) -> String {
        self.capture(|p| p.op(op))
    }

    /// The text of an op on one line, with `{…}` for each region.
    pub fn op_line(&mut self, op: Op) -> String {
        self.hides_regions = true;
        let line = self.op_text(op);
        self.hides_regions = false;
        match self.is_foreign && line.contains('\n') {
            true => line.lines().map(str::trim_start).collect::<Vec<_>>().join(" "),
            false => line,
        }
    }

    /// The text of an attribute, even if it has a name.
    #[doc(hidden)]
    pub fn definition_text(&mut self, attr: Attr) -> String {
        self.capture(|p| p.deeper(|p| p.spell_attr(attr)))
    }

    /// `^name(%argument: type)`.
    pub fn block_line(&mut self, block: Block) -> String {
        self.capture(|p| p.label(block, 0))
    }

    /// `%name`.
    pub fn value_text(&mut self, value: Value) -> String {
        self.capture(|p| p.put(value))
    }

    /// The module that is being printed.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// Writes text, a number, a value, a label, a type or an attribute.
    #[inline]
    pub fn put(&mut self, item: impl Print) -> &mut Self {
        item.print(self);
        self
    }

    /// Writes items with commas between them.
    pub fn list(&mut self, items: impl IntoIterator<Item: Print>) -> &mut Self {
        self.separated(items, |p, item| p.put(item))
    }

    /// Calls `write` for each item, and writes commas between them.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    /// Starts a new line at the indentation of the op.
    pub fn newline(&mut self) -> &mut Self {
        if self.hides_regions {
            return self.put(" ");
        }
        self.out.push('\n');
        (0..self.indent).fold(self, |p, _| p.put("  "))
    }

    /// Writes a string in quotes.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => drop(self.put(format_args!("\\{byte:02X}"))),
            }
        }
        self.put("\"")
    }

    /// Writes a bare identifier, or a string if the text is not one.
    fn key(&mut self, text: &str) -> &mut Self {
        let is_bare = !text.is_empty() && word_len(text.as_bytes()) == text.len();
        if is_bare { self.put(text) } else { self.string(text.as_bytes()) }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: &str) -> &mut Self {
        self.put("@").key(name)
    }

    fn file(&mut self) {
        self.alias_definitions();
        self.op(self.module.root()).put("\n");
        let resources = &self.module.extras.resources;
        if resources.is_empty() {
            return;
        }
        self.put("\n{-#").separated_lines(
            resources.chunk_by(|a, b| a.section == b.section),
            |p, all| {
                p.key(&all[0].section).put(": {");
                p.separated_lines(all.chunk_by(|a, b| a.owner == b.owner), |p, all| {
                    p.key(&all[0].owner).put(": {");
                    p.separated_lines(all, |p, each| p.key(&each.key).put(": ").put(&*each.value));
                    p.put("}")
                });
                p.put("}")
            },
        );
        self.put("#-}\n");
    }

    /// Like [`separated`](Self::separated), with each item on an indented line of its own.
    pub fn separated_lines<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.indent += 1;
        for (index, item) in items.into_iter().enumerate() {
            write(self.put(if index == 0 { "" } else { "," }).newline(), item);
        }
        self.indent -= 1;
        self.newline()
    }
}

impl fmt::Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.push_str(text);
        Ok(())
    }
}

impl Print for &str {
    #[inline]
    fn print(self, printer: &mut Printer<'_>) {
        // Most pieces are too short to be worth a call of `memcpy`.
        match *self.as_bytes() {
            [] => {}
            [byte] => printer.out.push(char::from(byte & 0x7f)),
            _ => printer.out.push_str(self),
        }
    }
}

impl Print for fmt::Arguments<'_> {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write_fmt(self).expect("writing to a string cannot fail");
    }
}

macro_rules! print_numbers {
    ($($number:ty),*) => {$(
        impl Print for $number {
            fn print(self, printer: &mut Printer<'_>) {
                printer.put(format_args!("{self}"));
            }
        }
    )*};
}
print_numbers!(i64, i128, u32, u64, usize);

impl<T: Print + Copy> Print for &T {
    fn print(self, printer: &mut Printer<'_>) {
        (*self).print(printer);
    }
}

impl Print for Term {
    fn print(self, printer: &mut Printer<'_>) {
        printer.term(self, false);
    }
}

impl Print for Type {
    #[inline]
    fn print(self, printer: &mut Printer<'_>) {
        printer.term(Term::Type(self), false);
    }
}

impl Print for Attr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.term(Term::Attr(self), false);
    }
}
