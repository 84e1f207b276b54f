//! Ops, regions and blocks.

use super::names::result_groups;
use super::{Locations, Printer};
use crate::text::syntax::Syntax;
use crate::{Attr, Block, Location, Module, Op, Piece, Region, Value};

/// What a custom syntax leaves out of a region.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegionStyle {
    /// How many arguments of the entry block have been written already.
    hidden_arguments: usize,
    /// Whether the parser makes an entry block where there is no text for one.
    implies_entry: bool,
    terminator: Option<&'static str>,
}

impl RegionStyle {
    /// Leaves out nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out the entry block's label and arguments.
    pub fn hide_arguments(self) -> Self {
        Self { hidden_arguments: usize::MAX, implies_entry: true, ..self }
    }

    /// Leaves out a last op of this name, if it has nothing else to say. The inverse of
    /// [`Parser::ensure_terminator`](crate::text::syntax::Parser::ensure_terminator).
    pub fn hide_terminator(self, name: &'static str) -> Self {
        Self { terminator: Some(name), implies_entry: true, ..self }
    }
}

/// The custom syntax of an op, if that can say all that the op holds.
fn usable_syntax(module: &Module, op: Op, is_verified: bool) -> Option<&'static dyn Syntax> {
    let info = module.op_info(op)?;
    let syntax = info.syntax?;
    let is_property = |entry: &(_, _)| syntax.properties().contains(&module.str(entry.0));
    let all_known = module.entries(module.properties(op)).iter().all(is_property);
    (all_known && (is_verified || info.check(module, op).is_ok()) && syntax.can_print(module, op))
        .then_some(syntax)
}

impl Printer<'_> {
    pub(super) fn op(&mut self, op: Op) -> &mut Self {
        let module = self.module;
        self.separated(result_groups(module, op), |p, (first, count)| {
            p.group_name(first);
            if count > 1 { p.put(":").put(count) } else { p }
        });
        self.put(if module.result(op).is_some() { " = " } else { "" });
        let name = module.str(module.op_name(op));
        let outer_dialect = self.default_dialect.take();
        if let Some(pieces) = module.verbatim(op) {
            self.put(if self.is_foreign { "" } else { name }).verbatim(op, pieces);
        } else if let Some(syntax) = (!self.options.generic)
            .then(|| usable_syntax(module, op, self.options.is_verified))
            .flatten()
        {
            let dialect = if op == module.root() { Some("builtin") } else { outer_dialect };
            let short = dialect.and_then(|dialect| name.strip_prefix(dialect)?.strip_prefix('.'));
            self.default_dialect = syntax.default_dialect();
            syntax.print(self.put(short.unwrap_or(name)), op);
        } else {
            self.string(name.as_bytes()).generic(op);
        }
        self.default_dialect = outer_dialect;
        self.op_location(op)
    }

    fn op_location(&mut self, op: Op) -> &mut Self {
        let pos = self.module.pos(op);
        match (self.options.locations, pos.file) {
            (Locations::Positions, Some(file)) => {
                let start = (pos.line, pos.column);
                self.put(" loc(")
                    .spell_location(&Location::File { file, start, end: start })
                    .put(")")
            }
            _ => self.location(self.module.location(op)),
        }
    }

    fn generic(&mut self, op: Op) {
        let module = self.module;
        self.put("(").list(module.operands(op)).put(")");
        if !module.successors(op).is_empty() {
            self.put("[").list(module.successors(op)).put("]");
        }
        if module.properties(op) != Attr::EMPTY_DICT {
            self.put(" <").deeper(|p| p.spell_attr(module.properties(op))).put(">");
        }
        if !module.regions(op).is_empty() {
            self.put(" (")
                .separated(module.regions(op), |p, &region| p.region(region, RegionStyle::new()))
                .put(")");
        }
        if module.attrs(op) != Attr::EMPTY_DICT {
            self.put(" ").attr_body(module.attrs(op));
        }
        self.put(" : ").signature(op);
    }

    /// Writes `(operand types) -> result types`.
    pub fn signature(&mut self, op: Op) -> &mut Self {
        let module = self.module;
        self.put("(").types_of(module.operands(op)).put(") -> ");
        self.result_types(module.results(op).map(|result| module.type_of(result)))
    }

    /// Writes ` -> (types)`, if the op has results.
    pub fn arrow_types(&mut self, op: Op) -> &mut Self {
        let results = self.module.results(op);
        if results.len() == 0 { self } else { self.put(" -> (").types_of(results).put(")") }
    }

    /// Writes `%a, %b : t, u`, if there are any values.
    pub fn typed_operands(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() { self } else { self.list(values).put(" : ").types_of(values) }
    }

    /// Writes `%name: type`, and the location if there is one.
    pub fn argument(&mut self, value: Value) -> &mut Self {
        let module = self.module;
        self.put(value).put(": ").put(module.type_of(value)).location(module.arg_location(value))
    }

    fn verbatim(&mut self, op: Op, pieces: &[Piece]) {
        let module = self.module;
        let (mut operands, mut successors) =
            (module.operands(op).iter(), module.successors(op).iter());
        let (mut regions, mut arguments) = (module.regions(op).iter().peekable(), 0);
        for &piece in pieces {
            match piece {
                Piece::Operand => self.list(operands.next()),
                Piece::Successor => self.list(successors.next()),
                Piece::Argument => {
                    let entry = regions.peek().and_then(|&&region| module.blocks(region).first());
                    arguments += 1;
                    self.list(entry.and_then(|&entry| module.block_args(entry).get(arguments - 1)))
                }
                Piece::Region => {
                    let hidden_arguments = std::mem::take(&mut arguments);
                    let style = RegionStyle { hidden_arguments, ..RegionStyle::new() };
                    self.separated(regions.next(), |p, &region| p.region(region, style))
                }
                _ => self.pieces(&[piece]),
            };
        }
    }

    /// Writes `{ … }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        let module = self.module;
        if self.hides_regions {
            return self.put("{…}");
        }
        self.put("{");
        for (position, &block) in module.blocks(region).iter().enumerate() {
            let hidden = if position == 0 { style.hidden_arguments } else { 0 };
            let is_bare = module.first_op(block).is_none() && !style.implies_entry;
            if position > 0 || is_bare || module.block_args(block).len() > hidden {
                self.newline().label(block, hidden).put(":");
            }
            let skipped = self.implied_terminator(region, style);
            self.indent += 1;
            for op in module.ops(block).filter(|&op| Some(op) != skipped) {
                self.newline().op(op);
            }
            self.indent -= 1;
        }
        self.newline().put("}")
    }

    fn implied_terminator(&self, region: Region, style: RegionStyle) -> Option<Op> {
        let module = self.module;
        let (name, &[block]) = (style.terminator?, module.blocks(region)) else { return None };
        module.last_op(block).filter(|&op| {
            module.str(module.op_name(op)) == name
                && module.operands(op).is_empty()
                && module.regions(op).is_empty()
                && module.attrs(op) == Attr::EMPTY_DICT
                && (module.location(op).is_none() || self.options.locations != Locations::Written)
        })
    }

    pub(super) fn label(&mut self, block: Block, hidden_arguments: usize) -> &mut Self {
        if self.is_foreign {
            return self
                .put(self.module.block_name(block).map_or("", |name| self.module.str(name)));
        }
        self.put(block);
        match self.module.block_args(block).get(hidden_arguments..) {
            None | Some([]) => self,
            Some(arguments) => self.put("(").separated(arguments, |p, &a| p.argument(a)).put(")"),
        }
    }
}
