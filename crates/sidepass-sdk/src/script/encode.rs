//! Writes the script for a function that has passed its checks.
//!
//! It walks the final function, so only the net effect of a pass is sent. An implicit op has no
//! statement of its own in the compiler: where its value is newly needed, it is built again.

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Assembly, Detail, Flags, Opcode};
use sidepass_ir::{Block, Op, Value, Violation};
use sidepass_wire::{self as wire, Branch, Bytes, Def, Script, Spot, Step, Symbol};

use crate::function::{Function, Moved};
use crate::snapshot::{Numbering, Tables};

pub(crate) fn encode(
    func: &Function,
    dead_blocks: &[Block],
    tables: &Tables,
) -> Result<Script, Violation> {
    let (journal, numbering) = (&func.journal, &*func.numbering);
    let is_statement = |&op: &Op| !func.is_implicit(op);
    let old_dead_blocks = dead_blocks.iter().filter(|&&block| !journal.is_new_block(block));
    let script = Script {
        new_blocks: journal.new_block_count(func) as u32,
        unwind_block: journal.unwind_block.map(|block| numbering.block(block)),
        erased_ops: journal
            .erased
            .iter()
            .copied()
            .filter(is_statement)
            .filter_map(|op| numbering.op(op))
            .collect(),
        dead_blocks: old_dead_blocks.map(|&block| numbering.block(block)).collect(),
        changes_values: !journal.originals.is_empty(),
        ..Script::default()
    };
    let next_op = numbering.op_count;
    let mut encoder =
        Encoder { func, numbering, tables, script, values: FxHashMap::default(), next_op };
    let blocks = [func.cfg().reverse_postorder(), journal.unwind_block.as_slice()].concat();
    for &block in &blocks {
        for &arg in func.block_args(block).iter().filter(|&&arg| journal.is_new_value(arg)) {
            let def = encoder.define(arg, func.op())?;
            encoder.values.insert(arg, def.value);
            encoder.script.new_args.push((numbering.block(block), def));
        }
    }
    blocks.iter().try_for_each(|&block| encoder.block(block))?;
    Ok(encoder.script)
}

struct Encoder<'a> {
    func: &'a Function<'a>,
    numbering: &'a Numbering,
    tables: &'a Tables,
    script: Script,
    /// The numbers of new values.
    values: FxHashMap<Value, u32>,
    next_op: u32,
}

impl Encoder<'_> {
    fn block(&mut self, block: Block) -> Result<(), Violation> {
        let func = self.func;
        let ops: Vec<Op> = func.ops(block).filter(|&op| !func.is_implicit(op)).collect();
        let mut next_staying = None;
        let mut spots = Vec::with_capacity(ops.len());
        for &op in ops.iter().rev() {
            if self.stays(op) {
                next_staying = self.numbering.op(op);
            }
            let located_at = func.journal.located_at.get(&op).copied().unwrap_or(op);
            let (block, located_at) = (self.numbering.block(block), self.numbering.op(located_at));
            spots.push(Spot { block, before: next_staying, located_at });
        }
        ops.into_iter().zip(spots.into_iter().rev()).try_for_each(|(op, spot)| self.op(op, spot))
    }

    /// Whether an op's statement stays where it is, so that others can be placed by it.
    fn stays(&self, op: Op) -> bool {
        let func = self.func;
        !(func.journal.is_new(op)
            || func.journal.moved.contains_key(&op)
            || func.opcode(op).is_terminator()
            || self.is_rebuilt(op))
    }

    /// Old arithmetic is built again, so that it promises no more than the IR now says.
    fn is_rebuilt(&self, op: Op) -> bool {
        let func = self.func;
        func.opcode(op).is_arithmetic()
            && (func.journal.moved.get(&op) == Some(&Moved::Alone)
                || func.changed_operands(op).next().is_some())
    }

    fn op(&mut self, op: Op, spot: Spot) -> Result<(), Violation> {
        let func = self.func;
        let Some(number) = self.numbering.op(op) else { return self.new_op(op, spot) };
        if self.is_rebuilt(op) {
            let value = self.insert(op, func.flags(op), spot)?[0].value;
            self.script.steps.push(Step::Redefine { spot, op: number, value });
            return Ok(());
        }
        // What the op needs is computed before it arrives, and set once it is in place.
        let mut changes = self.operand_changes(op, number, spot)?;
        for (index, args) in func.changed_edges(op) {
            let branch = self.branch(func.successors(op)[index], args, spot)?;
            changes.push(Step::SetBranch { op: number, index: index as u32, branch });
        }
        if let Some(&moved) = func.journal.moved.get(&op) {
            self.script.steps.push(Step::Move {
                spot,
                op: number,
                follows: moved == Moved::WithBlock,
            });
        }
        self.script.steps.extend(changes);
        Ok(())
    }

    fn operand_changes(&mut self, op: Op, number: u32, spot: Spot) -> Result<Vec<Step>, Violation> {
        let func = self.func;
        let mut changes = Vec::new();
        if let Some(callee) =
            func.symbol_of(op).filter(|_| func.journal.retargeted.contains_key(&op))
        {
            changes.push(Step::SetCallee { op: number, callee });
        }
        for (index, value) in func.changed_operands(op) {
            let value = self.value(value, spot)?;
            changes.push(Step::SetOperand { op: number, index: index as u32, value });
        }
        for part in func.own_operands(op).iter().filter_map(|&value| func.implicit_part(value)) {
            if let Some(number) =
                self.numbering.op(part).filter(|_| func.opcode(part) == Opcode::Opaque)
            {
                changes.extend(self.operand_changes(part, number, spot)?);
            }
        }
        Ok(changes)
    }

    fn new_op(&mut self, op: Op, spot: Spot) -> Result<(), Violation> {
        let func = self.func;
        if func.opcode(op).is_terminator() {
            let block = func.block_of(op).expect("it was found in a block");
            let edges = func
                .outgoing(block)
                .into_iter()
                .zip(sidepass_ir::host::successor_operands(func, op));
            let branches =
                edges.map(|(edge, args)| self.branch(edge.to, &func.operands(op)[args], spot));
            let branches = branches.collect::<Result<_, _>>()?;
            let op = self.describe(op, func.flags(op), spot)?;
            self.script.steps.push(Step::Terminate { spot, op, branches });
            return Ok(());
        }
        let results = match func
            .journal
            .copied_from
            .get(&op)
            .and_then(|&source| self.numbering.op(source))
        {
            Some(source) => {
                let changes = self.operand_changes(op, self.next_op, spot)?;
                self.next_op += 1;
                let results = self.results(op)?;
                self.script.steps.push(Step::Copy { spot, op: source, results: results.clone() });
                self.script.steps.extend(changes);
                results
            }
            None => self.insert(op, func.flags(op), spot)?,
        };
        self.values.extend(func.results(op).zip(results.iter().map(|def| def.value)));
        Ok(())
    }

    fn branch(&mut self, target: Block, args: &[Value], spot: Spot) -> Result<Branch, Violation> {
        let args = args.iter().map(|&arg| self.value(arg, spot)).collect::<Result<_, _>>()?;
        Ok(Branch { target: self.numbering.block(target), args })
    }

    /// The number of a value that is needed at a spot.
    fn value(&mut self, value: Value, spot: Spot) -> Result<u32, Violation> {
        match self.func.implicit_part(value) {
            Some(part) => Ok(self.insert(part, Flags::empty(), spot)?[0].value),
            None => Ok(self.numbering.value(value).unwrap_or_else(|| self.values[&value])),
        }
    }

    fn insert(&mut self, op: Op, flags: Flags, spot: Spot) -> Result<Vec<Def>, Violation> {
        let journal = &self.func.journal;
        let prototype = journal.prototypes.get(&op).cloned();
        let handled_like = journal.handled_like.get(&op).and_then(|&it| self.numbering.op(it));
        let op = self.describe(op, flags, spot)?;
        let results = op.results.clone();
        self.script.steps.push(Step::Insert { spot, op, prototype, handled_like });
        Ok(results)
    }

    fn describe(&mut self, op: Op, flags: Flags, spot: Spot) -> Result<wire::Op, Violation> {
        let func = self.func;
        let operands = func.own_operands(op).iter().map(|&value| self.value(value, spot));
        Ok(wire::Op {
            operands: operands.collect::<Result<_, _>>()?,
            code: func.opcode(op).into(),
            flags: wire::OpFlags::from_bits_retain(flags.bits()),
            block: spot.block,
            results: self.results(op)?,
            successors: Vec::new(),
            detail: self.detail(op),
            site: wire::Site::default(),
            form: None,
            fixed: Vec::new(),
            touches: Vec::new(),
        })
    }

    fn detail(&mut self, op: Op) -> wire::Detail {
        match self.func.detail(op) {
            Detail::Bits(bits) => wire::Detail::Bits { bits },
            Detail::Bytes(bytes) => wire::Detail::Bytes { bytes: Bytes(bytes) },
            Detail::Predicate(predicate) => wire::Detail::Predicate { predicate: predicate.into() },
            Detail::Symbol(name) => {
                self.script.symbols.push(Symbol::new(self.func.str(name)));
                wire::Detail::Symbol { name: self.script.symbols.len() as u32 - 1 }
            }
            Detail::Cases(cases) => {
                let cases = cases.iter().map(|c| wire::Case {
                    low: c.low as u128,
                    high: c.high as u128,
                    successor: c.successor as u32,
                });
                wire::Detail::Cases { cases: cases.collect() }
            }
            Detail::Edges(kinds) => {
                wire::Detail::Edges { kinds: kinds.into_iter().map(Into::into).collect() }
            }
            Detail::FloatPredicate(predicate) => {
                wire::Detail::FloatPredicate { predicate: predicate.into() }
            }
            Detail::Checked(operation) => wire::Detail::Checked { operation: operation.into() },
            Detail::Memory(memory) => wire::Detail::Memory {
                align: memory.align,
                order: memory.order.map(Into::into),
                update: memory.update.map(Into::into),
                bit_offset: memory.bit_offset,
            },
            Detail::Prefetch { for_write, locality } => {
                wire::Detail::Prefetch { for_write, locality }
            }
            Detail::Asm(Assembly { text, constraints, clobbers }) => {
                wire::Detail::Asm { text, constraints, clobbers }
            }
            _ => wire::Detail::None,
        }
    }

    fn results(&mut self, op: Op) -> Result<Vec<Def>, Violation> {
        self.func.results(op).map(|value| self.define(value, op)).collect()
    }

    fn define(&mut self, value: Value, blamed: Op) -> Result<Def, Violation> {
        let ty = self.tables.type_to_wire(self.func, self.func.type_of(value));
        let ty =
            ty.ok_or_else(|| Violation::new(self.func, blamed, "has a type that compilers lack"))?;
        self.script.new_values += 1;
        Ok(Def { value: self.numbering.value_count + self.script.new_values - 1, ty })
    }
}
