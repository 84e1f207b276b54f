//! Counts the edges that a program takes. At exit it writes them to a file; under AFL, the counters
//! are AFL's shared map. `docs/tutorial.md` walks through this pass.

use sidepass_sdk::host::EdgeKind;
use sidepass_sdk::prelude::*;

#[derive(Default)]
struct EdgeCoverage {
    /// The address of each function's `struct record`, as runtime.c declares it.
    records: Vec<Constant>,
}

impl Pass for EdgeCoverage {
    const INFO: Info = Info::new("edge-coverage")
        .summary("Counts the edges that the program takes")
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let targets = branch_targets(func);
        let record = create_record(func, cx, targets.len() + 1)?;
        let mut at = func.at_start(func.entry());
        let address = at.address(&record);
        let counters = at.load(Type::PTR, address);
        count(&mut at, counters, 0);
        for (&block, index) in targets.iter().zip(1..) {
            count(&mut func.at_start(block), counters, index);
        }
        cx.applied(Anchor::Here, "counted its edges").data("counters", targets.len() + 1);
        self.records.push(Constant::address(&record));
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        let members = self.records.drain(..).chain([Constant::Null]).collect();
        let table =
            cx.create_global(Global::new("coverage_table", Constant::Aggregate { members }))?;
        let register = cx.declare("edge_coverage_register", &[Type::PTR], None)?;
        cx.create_constructor(&register, vec![Constant::address(&table)], 101)
    }
}

/// A block for each way that a branch can go. An edge to a block with other entries gets a new one.
fn branch_targets(func: &mut Function) -> Vec<Block> {
    let cfg = func.cfg();
    let mut targets = Vec::new();
    for &block in cfg.blocks() {
        let entries = cfg.incoming(block);
        let branches = entries.iter().filter(|edge| cfg.outgoing(edge.from).len() > 1);
        let can_split =
            |edge: &Edge| entries.len() > 1 && func.edge_kind(*edge) == EdgeKind::Normal;
        let (split, whole): (Vec<Edge>, Vec<Edge>) = branches.copied().partition(can_split);
        targets.extend(split.into_iter().map(|edge| func.split_edge(edge)));
        if !whole.is_empty() && func.has_room(block) {
            targets.push(block);
        }
    }
    targets
}

fn create_record(func: &Function, cx: &mut Context, count: usize) -> Result<Symbol> {
    let zeros = Constant::Zeros { size: count as u64, align: 1 };
    let counters = cx.create_global(Global::new("coverage_counters", zeros))?;
    let place = func.location(func.op());
    let members = vec![
        Constant::address(&counters),
        Constant::Null,
        Constant::string(func.name()),
        Constant::string(&place.file),
        Constant::int(32, place.line),
        Constant::int(32, count as u32),
    ];
    cx.create_global(Global::new("coverage_record", Constant::Aggregate { members }))
}

/// Adds 1 to a counter of one byte. It wraps from 255 to 1, so that 0 always means "never".
fn count(at: &mut Builder, counters: Value, index: u32) {
    let offset = at.int(at.target().word, index);
    let address = at.offset(counters, offset);
    let old = at.load(Type::I8, address);
    let sum = at.add(old, 1);
    let new = at.binary_const(Opcode::UMax, sum, 1);
    at.store(address, new);
}

fn main() -> ExitCode {
    Server::new().pass(EdgeCoverage::default()).run()
}
