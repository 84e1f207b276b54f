//! Writes a module as a file that LLVM reads.

use rustc_hash::FxHashSet;
use sidepass_ir::text::{Definition, Locations, PrintOptions, Printer};
use sidepass_ir::{Attr, AttrKind, Block, IdMap, Module, Name, Op, Piece};

use crate::{DEBUG, block_addresses};

fn is_number(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
        && name.bytes().all(|it| it.is_ascii_digit())
}

fn blocks_of(module: &Module, function: Op) -> &[Block] {
    module.regions(function).first().map_or(&[], |&region| module.blocks(region))
}

/// The text of a module that [`read`](crate::read) gave. Without locations it has no debug info.
pub fn write(module: &Module, options: &PrintOptions) -> String {
    let has_debug = options.shown_locations() != Locations::Hidden;
    let is_shown = |&op: &Op| has_debug || module.str(module.op_name(op)) != DEBUG;
    let mut printer = Printer::new(module, module.root(), options);
    let (mut out, mut last_kind) = (String::new(), None);
    for op in module.ops(module.body()).filter(is_shown) {
        let (blocks, kind) = (blocks_of(module, op), Some(module.op_name(op)));
        if !out.is_empty() && (last_kind != kind || !blocks.is_empty()) {
            out.push('\n');
        }
        last_kind = kind;
        out += &printer.op_text(op);
        for (position, &block) in blocks.iter().enumerate() {
            let label = printer.block_line(block);
            out += if position == 0 { " {\n" } else { "\n" };
            if position > 0 || !is_number(&label) {
                out.extend([&label, ":\n"]);
            }
            for op in module.ops(block).filter(is_shown) {
                out.extend(["  ", &printer.op_text(op), "\n"]);
            }
        }
        out += if blocks.is_empty() { "\n" } else { "}\n" };
    }
    let definitions = definitions_in_use(module, has_debug).into_iter();
    let mut definitions: Vec<_> = definitions
        .filter_map(|attr| module.definition(attr))
        .filter_map(|it| Some((module.str(it.name), it.text?)))
        .collect();
    definitions.sort_by_key(|&(name, _)| (name.starts_with('!'), name.len(), name));
    for kind in definitions.chunk_by(|a, b| a.0[..1] == b.0[..1]) {
        out.push('\n');
        for &(name, text) in kind {
            let keyword = if name.starts_with('#') { "attributes " } else { "" };
            out.extend([keyword, name, " = ", &printer.definition_text(text), "\n"]);
        }
    }
    out
}

/// The nodes, groups and block addresses that the ops refer to, in the order of their first use.
pub fn definitions_in_use(module: &Module, with_debug: bool) -> Vec<Attr> {
    let (mut found, mut is_seen, mut pending) =
        (Vec::new(), IdMap::<Attr, bool>::default(), Vec::new());
    let is_shown = |&op: &Op| with_debug || module.str(module.op_name(op)) != DEBUG;
    for op in module.walk(module.root()).filter(is_shown) {
        pending.extend(module.location(op).filter(|_| with_debug));
        pending.push(module.properties(op));
        while let Some(attr) = pending.pop() {
            if std::mem::replace(&mut is_seen[attr], true) {
                continue;
            }
            let definition = module.definition(attr);
            found.extend(definition.map(|_| attr));
            let text = definition.and_then(|it| it.text).unwrap_or(attr);
            if let AttrKind::Verbatim(pieces) = module.attr_kind(text) {
                pending.extend(pieces.iter().rev().filter_map(|piece| match *piece {
                    Piece::Attr(inner) => Some(inner),
                    Piece::Location(inner) if with_debug => Some(inner),
                    _ => None,
                }));
            }
        }
    }
    found
}

/// The first node or group that the text refers to and does not define.
pub fn undefined(module: &Module) -> Option<&str> {
    Some(module.str(module.extras().foreign.as_ref()?.undefined?))
}

/// Makes the names of a module valid again after its ops were moved or renamed: LLVM wants
/// numbers to ascend, and a block and a value to have different names.
pub fn renumber(module: &mut Module) {
    for function in module.ops(module.body()).collect::<Vec<_>>() {
        let (mut next, mut taken) = (0u32, FxHashSet::default());
        let mut valid = |module: &mut Module, name: Option<Name>| {
            let mut text = name.map_or("entry", |name| module.str(name)).to_owned();
            if is_number(&text) {
                (text, next) = (next.to_string(), next + 1);
            }
            while !taken.insert(text.clone()) {
                let at = text.len() - usize::from(text.ends_with('"'));
                text.insert(at, '_');
            }
            name.filter(|&name| module.str(name) == text).or_else(|| Some(module.fresh_name(&text)))
        };
        for block in blocks_of(module, function).to_vec() {
            for value in module.block_args(block).to_vec() {
                let name = valid(module, module.value_name(value));
                module.set_value_name(value, name);
            }
            let name = valid(module, module.block_name(block));
            module.set_block_name(block, name);
            for value in module.ops(block).filter_map(|op| module.result(op)).collect::<Vec<_>>() {
                let name = valid(module, module.value_name(value));
                module.set_value_name(value, name);
            }
        }
    }
    for (block, attr) in block_addresses(module).collect::<Vec<_>>() {
        if let Some(label) = module.block_name(block) {
            let name = module.fresh_name(&format!("%{}", module.str(label)));
            module.set_definition(attr, Definition { name, text: None, line: 0 });
        }
    }
}
