//! The short form of an op: `%2 = add %0, 1` for what a dump spells `"host.add"(%0, %1) {…} : …`.

use cpp_demangle::DemangleOptions;
use sidepass_ir::host::{Detail, Opcode, successor_operands};
use sidepass_ir::text::{Locations, PrintOptions, Printer, attr_to_string, type_to_string};
use sidepass_ir::{AttrKind, Block, Module, Op, Type, TypeKind, Value};
use sidepass_llvm::is_llvm;

/// A longer literal keeps a line of its own, and is not repeated at each use.
const MAX_LITERAL: usize = 60;

pub struct Speller<'m> {
    m: &'m Module,
    printer: Printer<'m>,
}

impl<'m> Speller<'m> {
    pub fn new(m: &'m Module) -> Self {
        let options = PrintOptions::default().locations(Locations::Hidden);
        Self { m, printer: Printer::new(m, m.root(), &options) }
    }

    pub fn value(&mut self, value: Value) -> String {
        self.printer.value_text(value)
    }

    /// A block's name with its arguments.
    pub fn label(&mut self, block: Block) -> String {
        if is_llvm(self.m) {
            return self.block_name(block) + ":";
        }
        self.printer.block_line(block).replace("!host.", "") + ":"
    }

    /// As a branch spells it.
    pub fn block_name(&mut self, block: Block) -> String {
        let label = self.printer.block_line(block);
        if is_llvm(self.m) {
            return format!("%{label}");
        }
        label.split('(').next().unwrap_or_default().into()
    }

    pub fn full(&mut self, op: Op) -> String {
        self.printer.op_line(op)
    }

    /// Whether an op is a constant that is written out where it is used.
    pub fn is_inlined(&self, op: Op) -> bool {
        self.m.results(op).any(|value| self.m.uses(value).next().is_some())
            && self.literal(op).is_some_and(|literal| literal.len() <= MAX_LITERAL)
    }

    fn literal(&self, op: Op) -> Option<String> {
        let m = self.m;
        let value = || Some(attr_to_string(m, m.attr(op, "value")?));
        match Opcode::of(m, op)? {
            Opcode::Const => Some(value()?.split(" : ").next()?.into()),
            Opcode::String => Some(value()?.replace("\\00\"", "\"").replace("\\0A", "\\n")),
            Opcode::Address => Some(format!("@{}", self.symbol(op)?)),
            Opcode::Undef => Some("undef".into()),
            _ => None,
        }
    }

    fn symbol(&self, op: Op) -> Option<String> {
        let symbol = match self.m.attr_kind(self.m.attr(op, "symbol")?) {
            AttrKind::SymbolRef(path) => self.m.str(*path.first()?),
            _ => self.m.as_str(self.m.attr(op, "symbol")?)?,
        };
        let options = DemangleOptions::new().no_params().no_return_type();
        Some(demangle(symbol, &options).unwrap_or_else(|| symbol.into()))
    }

    fn operands(&mut self, values: &[Value]) -> String {
        let operand = |&value: &Value| {
            let inlined = self.m.defining_op(value).filter(|&op| self.is_inlined(op));
            inlined.and_then(|op| self.literal(op)).unwrap_or_else(|| self.value(value))
        };
        values.iter().map(operand).collect::<Vec<_>>().join(", ")
    }

    fn types(&self, types: impl Iterator<Item = Type>) -> String {
        let types = types.map(|ty| type_to_string(self.m, ty).replace("!host.", ""));
        types.collect::<Vec<_>>().join(", ")
    }

    /// The short form of an op whose full form is `full`.
    pub fn short(&mut self, op: Op, full: &str) -> String {
        match Opcode::of(self.m, op) {
            Some(Opcode::Func) => self.function(op).unwrap_or_else(|| full.into()),
            Some(opcode) => self.host_op(op, opcode),
            None => without_generic_noise(full).unwrap_or_else(|| full.into()),
        }
    }

    fn function(&mut self, op: Op) -> Option<String> {
        let m = self.m;
        let label = self.label(*m.blocks(*m.regions(op).first()?).first()?);
        let parameters = label.find('(').map_or("()", |start| &label[start..label.len() - 1]);
        let &AttrKind::Type(signature) = m.attr_kind(m.attr(op, "function_type")?) else {
            return None;
        };
        let TypeKind::Function { results, .. } = m.type_kind(signature) else { return None };
        let name = m.as_str(m.attr(op, "source_name").or(m.attr(op, "sym_name"))?)?;
        let arrow = if results.is_empty() { "" } else { " -> " };
        Some(format!("func {name}{parameters}{arrow}{}", self.types(results.iter().copied())))
    }

    fn host_op(&mut self, op: Op, opcode: Opcode) -> String {
        let m = self.m;
        let operands = m.operands(op);
        let mut words = Vec::new();
        if m.result(op).is_some() {
            let mut names: Vec<_> = m.results(op).map(|result| self.value(result)).collect();
            names.iter_mut().for_each(|name| name.truncate(name.find('#').unwrap_or(name.len())));
            names.dedup();
            words.push(names.join(", ") + " =");
        }
        words.push(opcode.as_str().trim_start_matches("host.").into());
        words.extend(m.attr(op, "volatile").map(|_| "volatile".into()));
        for key in ["predicate", "operation", "update", "order", "what"] {
            let word = m.attr(op, key).and_then(|attr| match m.attr_kind(attr) {
                AttrKind::SymbolRef(path) => Some(m.str(*path.first()?)),
                _ => m.as_str(attr),
            });
            words.extend(word.and_then(|word| word.split(' ').next()).map(String::from));
        }
        words.push(match (opcode, self.symbol(op), operands) {
            (Opcode::Call, Some(callee), _) => format!("{callee}({})", self.operands(operands)),
            (Opcode::Call, None, [callee, rest @ ..]) => {
                format!("{}({})", self.operands(&[*callee]), self.operands(rest))
            }
            _ if !m.successors(op).is_empty() => self.branch(op),
            _ => self.literal(op).unwrap_or_else(|| self.operands(operands)),
        });

        // The type of most ops is plain from their operands.
        let types = || m.results(op).map(|result| m.type_of(result));
        let is_plain = |ty| {
            let keeps_type = operands.first().is_some_and(|&first| m.type_of(first) == ty);
            ty == Type::I1 || keeps_type && !matches!(opcode, Opcode::Load | Opcode::Call)
        };
        if !types().all(is_plain) {
            words.push(format!(": {}", self.types(types())));
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    /// `%0, ^bb1(%2), ^bb3`, with the cases of a switch before their targets.
    fn branch(&mut self, op: Op) -> String {
        let m = self.m;
        let (operands, successors) = (m.operands(op), m.successors(op));
        let mut cases = vec![Vec::new(); successors.len()];
        if let Detail::Cases(all) = Detail::of(m, op) {
            cases[0].push("default".to_owned());
            for case in all.iter().filter(|case| case.successor < successors.len()) {
                let (low, high) = (case.low, case.high);
                let range = if low == high { low.to_string() } else { format!("{low}..{high}") };
                cases[case.successor].push(range);
            }
        }
        let own = successor_operands(m, op).next().map_or(0, |passed| passed.start);
        let mut pieces = vec![self.operands(operands.get(..own).unwrap_or_default())];
        for ((&block, passed), cases) in successors.iter().zip(successor_operands(m, op)).zip(cases)
        {
            let mut piece = if cases.is_empty() { String::new() } else { cases.join(" ") + ": " };
            piece += &self.block_name(block);
            if let Some(passed @ [_, ..]) = operands.get(passed) {
                piece += &format!("({})", self.operands(passed));
            }
            pieces.push(piece);
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces.join(", ")
    }
}

/// Drops from a line in generic form the quotes of its name and the types of its operands.
fn without_generic_noise(line: &str) -> Option<String> {
    let (results, rest) = line.split_once('"')?;
    let (name, rest) = rest.split_once("\"(")?;
    let (body, signature) = rest.rsplit_once(" : (")?;
    if !results.split(' ').all(|word| word.is_empty() || word == "=" || word.starts_with('%')) {
        return None;
    }
    let types = signature.rsplit_once(") -> ")?.1;
    let types = if results.is_empty() { String::new() } else { format!(" : {types}") };
    Some(format!("{results}{name}({body}{types}"))
}

fn demangle(symbol: &str, options: &DemangleOptions) -> Option<String> {
    // A compiler names its copies of a function by adding a dot and more.
    let (mangled, suffix) = symbol.split_at(symbol.find('.').unwrap_or(symbol.len()));
    let parsed = cpp_demangle::Symbol::new(mangled).ok().filter(|_| mangled.starts_with("_Z"))?;
    Some(parsed.demangle_with_options(options).ok()? + suffix)
}

/// A function's name as its source has it, with the parameters that tell overloads apart.
pub fn readable(symbol: &str) -> String {
    demangle(symbol, &DemangleOptions::new().no_return_type()).unwrap_or_else(|| symbol.into())
}

/// A line without the names and numbers of its values, blocks and aliases.
pub fn without_names(line: &str) -> String {
    let mut is_in_name = false;
    let keeps = |&letter: &char| {
        let goes_on = is_in_name && (letter.is_ascii_alphanumeric() || "_$.-".contains(letter));
        is_in_name = goes_on || "%^#!".contains(letter);
        !goes_on
    };
    line.chars().filter(keeps).collect()
}
