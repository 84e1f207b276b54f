//! The rules that hold in every dialect: definitions dominate uses, and blocks end properly.
//!
//! As in MLIR, dominance is not checked in unreachable blocks, and a single block inside an
//! unknown op may be a graph region.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, Dominators};
use crate::ids::{Block, IdMap, Name, Op, Region, Value};
use crate::module::Module;
use crate::op_info::Traits;

/// A broken rule, and the op that breaks it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The op at fault.
    pub op: Op,
    /// The op's name and the rule, in words.
    pub message: String,
}

impl Violation {
    /// Blames `op`. The rule continues a sentence that starts with the op's name.
    pub fn new(module: &Module, op: Op, rule: impl fmt::Display) -> Self {
        Self { op, message: format!("'{}' {rule}", module.str(module.op_name(op))) }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Violation {}

/// Checks an op and all that it contains, and returns the first broken rule.
pub fn verify(module: &Module, top: Op) -> Result<(), Violation> {
    if module.extras().foreign.is_some() {
        return Ok(());
    }
    let mut verifier =
        Verifier { module, last_of_name: IdMap::default(), dominators: FxHashMap::default() };
    // Structure goes first, so that dominance and the ops' own rules can rely on it.
    let mut ops = Vec::new();
    for op in module.walk(top) {
        verifier.check_structure(op).map_err(|rule| Violation::new(module, op, rule))?;
        ops.push(op);
    }
    for op in ops {
        verifier.check_op(op).map_err(|rule| Violation::new(module, op, rule))?;
    }
    Ok(())
}

/// Whether a value may be named in the text of a verbatim op, and so seen by all its regions.
fn is_in_header(module: &Module, op: Op, value: Value) -> bool {
    module.verbatim(op).is_some() && module.defining_op(value).is_none()
}

fn have_one_signature(module: &Module, a: Op, b: Op) -> bool {
    let (x, y) = (module.op(a), module.op(b));
    let same_type = |(a, b)| module.type_of(a) == module.type_of(b);
    (x.properties, x.attrs) == (y.properties, y.attrs)
        && (x.operands.len, x.results.len) == (y.operands.len, y.results.len)
        && (x.regions.len, x.successors.len) == (y.regions.len, y.successors.len)
        && module.operands(a).iter().zip(module.operands(b)).all(|(&a, &b)| same_type((a, b)))
        && module.results(a).zip(module.results(b)).all(same_type)
}

struct Verifier<'a> {
    module: &'a Module,
    /// The last op of each name, which has passed. Most ops have the signature of that one.
    last_of_name: IdMap<Name, Option<Op>>,
    dominators: FxHashMap<Region, Dominators>,
}

impl Verifier<'_> {
    fn check_structure(&self, op: Op) -> Result<(), String> {
        let module = self.module;
        let ends_block =
            module.has_traits(op, Traits::TERMINATOR) || !module.successors(op).is_empty();
        if ends_block && module.next_op(op).is_some() {
            return Err("must be the last op of its block".into());
        }
        for &target in module.successors(op) {
            let own_region = module.block_of(op).and_then(|block| module.region_of(block));
            if module.region_of(target) != own_region {
                return Err("branches to a block that is not in its region".into());
            }
            if module.block_position(target) == 0 {
                return Err("branches to the entry block".into());
            }
        }
        module.regions(op).iter().try_for_each(|&region| self.check_terminators(op, region))
    }

    fn check_terminators(&self, owner: Op, region: Region) -> Result<(), String> {
        let module = self.module;
        let may_be = |op, traits| module.op_info(op).is_none() || module.has_traits(op, traits);
        let blocks = module.blocks(region);
        if blocks.len() == 1 && may_be(owner, Traits::NO_TERMINATOR) {
            return Ok(());
        }
        let is_open = |&block: &Block| {
            !module.last_op(block).is_some_and(|last| may_be(last, Traits::TERMINATOR))
        };
        match blocks.iter().position(is_open) {
            Some(position) => Err(format!("has a block, ^bb{position}, with no terminator")),
            None => Ok(()),
        }
    }

    fn check_op(&mut self, op: Op) -> Result<(), String> {
        let module = self.module;
        for (index, &value) in module.operands(op).iter().enumerate() {
            if !module.defining_op(value).is_some_and(|def| module.is_before(def, op)) {
                self.check_use(op, value).map_err(|fault| format!("operand {index} {fault}"))?;
            }
        }
        let Some(info) = module.op_info(op) else { return Ok(()) };
        let last = self.last_of_name[module.op_name(op)].replace(op);
        match last.is_some_and(|last| have_one_signature(module, last, op)) {
            true => (info.verify)(module, op),
            false => info.check(module, op),
        }
    }

    fn check_use(&mut self, mut user: Op, value: Value) -> Result<(), String> {
        let module = self.module;
        let def_block = module.defining_block(value).ok_or("has no definition")?;
        let region = module.region_of(def_block).ok_or("is defined in an erased block")?;
        let use_block = loop {
            match module.block_of(user) {
                Some(block) if module.region_of(block) == Some(region) => break block,
                _ => user = module.parent_op(user).ok_or("is defined in another region")?,
            }
            if module.region_owner(region) == Some(user) && is_in_header(module, user, value) {
                return Ok(());
            }
            if module.has_traits(user, Traits::ISOLATED) {
                let name = module.str(module.op_name(user));
                return Err(format!("is defined outside the isolated op '{name}'"));
            }
        };
        if def_block == use_block {
            let in_order = module.defining_op(value).is_none_or(|def| module.is_before(def, user));
            if in_order || self.is_graph(region) {
                return Ok(());
            }
        }
        let dominators = (self.dominators.entry(region))
            .or_insert_with(|| Dominators::new(&Cfg::new(module, region)));
        let (from, to) = (module.block_position(def_block), module.block_position(use_block));
        if !dominators.is_reachable(use_block) {
            Ok(())
        } else if def_block == use_block {
            Err("is used before its definition".into())
        } else if !dominators.dominates(def_block, use_block) {
            Err(format!("is defined in ^bb{from}, which does not dominate ^bb{to}"))
        } else {
            Ok(())
        }
    }

    fn is_graph(&self, region: Region) -> bool {
        let module = self.module;
        module.blocks(region).len() == 1
            && module.region_owner(region).is_none_or(|owner| {
                module.op_info(owner).is_none() || module.has_traits(owner, Traits::GRAPH_REGIONS)
            })
    }
}
