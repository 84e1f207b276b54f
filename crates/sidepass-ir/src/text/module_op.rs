//! `builtin.module`, the one op that every [`Module`] knows.

use super::syntax::{Custom, OpParts, Parsed, Parser, Printer, RegionStyle};
use crate::{Module, Op, OpInfo, Traits};

const TRAITS: Traits = Traits::ISOLATED.union(Traits::GRAPH_REGIONS).union(Traits::NO_TERMINATOR);

const SYNTAX: Custom = Custom::new(parse, print)
    .with_properties(&["sym_name", "sym_visibility"])
    .with_default_dialect("builtin");

pub(crate) const MODULE_OP: OpInfo = OpInfo::new(TRAITS).syntax(&SYNTAX).verify(verify);

fn parse(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if p.is_at("@") {
        let name = p.symbol_name()?;
        p.set(op, "sym_name", name);
    }
    p.attr_dict_with_keyword(op)?;
    let region = p.region(&[])?;
    if p.module().blocks(region).is_empty() {
        p.module().append_block(region, &[]);
    }
    op.regions.push(region);
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    if let Some(name) = module.attr(op, "sym_name").and_then(|name| module.as_str(name)) {
        p.put(" ").symbol_name(name);
    }
    p.attr_dict_with_keyword(op, &["sym_name"]).put(" ");
    p.region(module.regions(op)[0], RegionStyle::new().hide_arguments());
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let has_values = !module.operands(op).is_empty() || module.result(op).is_some();
    if has_values || !module.successors(op).is_empty() {
        return Err("must have no operands, results or successors".into());
    }
    if module.attr(op, "sym_name").is_some_and(|name| module.as_str(name).is_none()) {
        return Err("needs a string as its 'sym_name'".into());
    }
    let is_plain = |blocks: &[_]| matches!(blocks, &[body] if module.block_args(body).is_empty());
    match module.regions(op) {
        &[region] if is_plain(module.blocks(region)) => Ok(()),
        _ => Err("must have one region, of one block with no arguments".into()),
    }
}
