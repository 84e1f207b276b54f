//! Notes what the analyses say about the function `subject`, naming each thing by its source line.

use sidepass_sdk::prelude::*;
use sidepass_sdk::{MemoryState, TripCount};

pub struct Flow;

impl Pass for Flow {
    const INFO: Info = Info::new("flow").stage(Stage::Loop);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        if func.name() == "subject" {
            let lines = [loops(func), memory(func, cx)?, pointers(func, cx)?].concat();
            lines.iter().for_each(|line| _ = cx.note(Anchor::Here, line));
        }
        Ok(())
    }
}

fn loops(func: &Function) -> Vec<String> {
    let (tree, post_dominators) = (func.loops(), func.post_dominators());
    let line = |inside: &Loop| func.location(func.loop_anchor(inside)).line;
    let describe = |inside: &Loop| {
        let trips = match func.trip_count(inside) {
            Some(TripCount::Constant(count)) => count.to_string(),
            Some(TripCount::While { step, predicate, .. }) => {
                format!("while {predicate:?} by {step}")
            }
            _ => "unknown".into(),
        };
        format!(
            "loop {}: depth {}, parent {:?}, exits {}, trips {trips}, always reached {}",
            line(inside),
            inside.depth(),
            tree.parent(inside).map(line),
            inside.exits().len(),
            post_dominators.dominates(inside.header(), func.entry())
        )
    };
    let mut lines: Vec<String> = tree.iter().map(describe).collect();
    lines.sort();
    lines
}

fn memory(func: &Function, cx: &mut Context) -> Result<Vec<String>> {
    let line = |op: Op| func.location(op).line;
    let states = func.memory_states();
    let writers: Vec<Op> =
        func.all_ops().filter(|&op| func.effects(op).contains(Effects::WRITES)).collect();
    let mut lines = Vec::new();
    for load in func.find::<host::Load>() {
        let answers =
            cx.may_alias(&writers.iter().map(|&writer| (load.op(), writer)).collect::<Vec<_>>())?;
        let aliases: Vec<u32> =
            writers.iter().zip(answers).filter(|pair| pair.1).map(|pair| line(*pair.0)).collect();
        let state = match states.seen_by(load) {
            Some(MemoryState::After(writer)) => format!("line {}", line(writer)),
            Some(MemoryState::Entry) => "the entry".into(),
            _ => "a merge".into(),
        };
        lines.push(format!("load {}: sees {state}, written by {aliases:?}", line(load.op())));
    }
    Ok(lines)
}

/// The arguments of `probe(p, q)`.
fn pointers(func: &Function, cx: &mut Context) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for call in func.find::<host::Call>() {
        if let (Some("probe"), &[p, q]) =
            (call.callee(func).as_ref().map(Symbol::name), call.args(func))
        {
            let (into, share) =
                (cx.may_point_to(p, &Symbol::new("first"))?, cx.may_share_object(p, q)?);
            lines.push(format!(
                "probe {}: into first {into}, one object {share}",
                func.location(call).line
            ));
        }
    }
    Ok(lines)
}
