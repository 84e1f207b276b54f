//! How a dialect gives its ops a custom syntax.
//!
//! ```
//! use sidepass_ir::text::{self, syntax::Custom};
//! use sidepass_ir::{Module, OpInfo, Traits};
//!
//! // `%y = my.twice %x : i32`
//! static TWICE: Custom = Custom::new(
//!     |p, op| {
//!         let operand = p.operand()?;
//!         p.attr_dict(op)?;
//!         let ty = p.colon_type()?;
//!         op.operands.push(p.resolve(operand, ty)?);
//!         op.results.push(ty);
//!         Ok(())
//!     },
//!     |p, op| {
//!         let operand = p.module().operands(op)[0];
//!         let ty = p.module().type_of(operand);
//!         p.put(" ").put(operand).attr_dict(op, &[]).put(" : ").put(ty);
//!     },
//! );
//! let mut module = Module::new();
//! module.describe_op("my.twice", OpInfo::new(Traits::empty()).syntax(&TWICE));
//! let module = text::parse_into(module, "%y = my.twice %y : i32", "a.mlir", 1)?;
//! assert!(text::print(&module, &Default::default()).contains("%y = my.twice %y : i32"));
//! # Ok::<(), text::ParseError>(())
//! ```

use std::fmt::Debug;

pub use super::parse::{Argument, OpParts, Operand, Parsed, Parser};
pub use super::print::{Print, Printer, RegionStyle};
use crate::{Attr, Module, Op};

/// The custom syntax of a kind of op: all that stands between its name and its location.
pub trait Syntax: Debug + Sync {
    /// Reads the op into `op`.
    fn parse(&self, parser: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()>;

    /// Writes the op, starting with a space if it needs one. It is called only for an op that
    /// keeps its own rules; any other is printed in generic form.
    fn print(&self, printer: &mut Printer<'_>, op: Op);

    /// Whether the syntax can say all that a valid op holds. If not, the generic form is printed.
    fn can_print(&self, _module: &Module, _op: Op) -> bool {
        true
    }

    /// The attributes that are the op's properties. The parser files them there, in either form.
    fn properties(&self) -> &[&str];

    /// Whether a property has the value that it has when left out. The parser drops it then.
    fn is_default(&self, _module: &Module, _key: &str, _value: Attr) -> bool {
        false
    }

    /// Rules that follow from the syntax. They are checked before those of the op's `OpInfo`.
    ///
    /// They may look only at the op's attributes, the numbers of its parts and the types of its
    /// operands and results: one verdict serves all ops that are alike in those.
    fn check(&self, _module: &Module, _op: Op) -> Result<(), String> {
        Ok(())
    }

    /// The dialect whose prefix may be left out in the op's regions.
    fn default_dialect(&self) -> Option<&'static str> {
        None
    }
}

type ParseFn = fn(&mut Parser<'_>, &mut OpParts) -> Parsed<()>;

/// A [`Syntax`] made of two functions.
#[derive(Clone, Copy, Debug)]
pub struct Custom {
    parse: ParseFn,
    print: fn(&mut Printer<'_>, Op),
    can_print: fn(&Module, Op) -> bool,
    is_default: fn(&Module, &str, Attr) -> bool,
    properties: &'static [&'static str],
    default_dialect: Option<&'static str>,
}

impl Custom {
    /// The syntax of an op that has no properties.
    pub const fn new(parse: ParseFn, print: fn(&mut Printer<'_>, Op)) -> Self {
        Self {
            parse,
            print,
            can_print: |_, _| true,
            is_default: |_, _, _| false,
            properties: &[],
            default_dialect: None,
        }
    }

    /// Sets [`Syntax::can_print`].
    pub const fn only_if(self, can_print: fn(&Module, Op) -> bool) -> Self {
        Self { can_print, ..self }
    }

    /// Sets [`Syntax::properties`].
    pub const fn with_properties(self, properties: &'static [&'static str]) -> Self {
        Self { properties, ..self }
    }

    /// Sets [`Syntax::is_default`].
    pub const fn with_defaults(self, is_default: fn(&Module, &str, Attr) -> bool) -> Self {
        Self { is_default, ..self }
    }

    /// Sets [`Syntax::default_dialect`].
    pub const fn with_default_dialect(self, dialect: &'static str) -> Self {
        Self { default_dialect: Some(dialect), ..self }
    }
}

impl Syntax for Custom {
    fn parse(&self, parser: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
        (self.parse)(parser, op)
    }

    fn print(&self, printer: &mut Printer<'_>, op: Op) {
        (self.print)(printer, op);
    }

    fn can_print(&self, module: &Module, op: Op) -> bool {
        (self.can_print)(module, op)
    }

    fn properties(&self) -> &[&str] {
        self.properties
    }

    fn is_default(&self, module: &Module, key: &str, value: Attr) -> bool {
        (self.is_default)(module, key, value)
    }

    fn default_dialect(&self) -> Option<&'static str> {
        self.default_dialect
    }
}
