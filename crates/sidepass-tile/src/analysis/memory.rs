//! The most bytes that are live at once in each memory level, when ops run in list order.
//!
//! A buffer is live from the first op that touches it to the last; an incast from the start,
//! and an outcast to the end. Tensors with one `mem_id`, or on one raw tensor, are one buffer.
//! Subgraphs run on different cores, so each has the on-chip levels to itself.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sidepass_ir::Module;

use super::costs::element_count;
use crate::dialect::{Function, Memory, Tensor};

/// The peak use of one memory level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peak {
    /// The live bytes.
    pub bytes: u64,
    /// Whether buffers were left out, as their size is known only at run time.
    pub is_lower_bound: bool,
}

impl Peak {
    pub(super) fn raise_to(&mut self, other: Peak) {
        self.bytes = self.bytes.max(other.bytes);
        self.is_lower_bound |= other.is_lower_bound;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Buffer {
    Storage(i64),
    Raw(i64),
}

impl Buffer {
    pub fn of(m: &Module, tensor: Tensor) -> Buffer {
        tensor
            .memory_id(m)
            .map_or_else(|| Buffer::Raw(tensor.raw(m).actual_magic(m)), Buffer::Storage)
    }
}

fn is_on_chip(level: Memory) -> bool {
    level <= Memory::BT || (Memory::VECTOR_REG..=Memory::L0BMX).contains(&level)
}

fn size(m: &Module, tensor: Tensor) -> Option<u64> {
    if let Some(range) = tensor.memory_range(m) {
        return Some(range.end.abs_diff(range.start));
    }
    let shape =
        Some(tensor.raw(m).shape(m)).filter(|shape| shape.iter().all(|&extent| extent >= 0))?;
    Some(element_count(&shape).unsigned_abs().saturating_mul(tensor.data_type(m).bytes()?))
}

struct Life {
    first: usize,
    last: usize,
    bytes: Option<u64>,
}

fn peak(lives: impl Iterator<Item = Life>) -> Peak {
    let (mut events, mut is_lower_bound) = (Vec::new(), false);
    for Life { first, last, bytes } in lives {
        is_lower_bound |= bytes.is_none();
        let bytes = i128::from(bytes.unwrap_or(0));
        events.extend([(first, bytes), (last + 1, -bytes)]);
    }
    events.sort_unstable();
    let live = events.iter().scan(0, |live, event| {
        *live += event.1;
        Some(*live)
    });
    Peak { bytes: live.max().unwrap_or(0).try_into().unwrap_or(u64::MAX), is_lower_bound }
}

pub(super) fn peaks(m: &Module, function: Function) -> BTreeMap<Memory, Peak> {
    let ops = function.operations(m);
    // A scheduled function is one subgraph, though its syncs and allocations name none.
    let is_split = ops.iter().all(|op| op.subgraph(m).is_some());
    let mut pools: FxHashMap<(Memory, Option<i64>), FxHashMap<Buffer, Life>> = FxHashMap::default();
    let mut touch = |tensor: Tensor, time: usize, subgraph: Option<i64>| {
        let level = tensor.memory(m);
        let pool =
            pools.entry((level, subgraph.filter(|_| is_split && is_on_chip(level)))).or_default();
        let life = pool.entry(Buffer::of(m, tensor)).or_insert(Life {
            first: time,
            last: time,
            bytes: None,
        });
        (life.last, life.bytes) = (time, life.bytes.max(size(m, tensor)));
    };
    function.incasts(m).into_iter().for_each(|tensor| touch(tensor, 0, None));
    for (time, op) in ops.iter().enumerate() {
        for tensor in [op.inputs(m), op.outputs(m)].concat() {
            touch(tensor, time, op.subgraph(m));
        }
    }
    function.outcasts(m).into_iter().for_each(|tensor| touch(tensor, ops.len(), None));

    let mut peaks = BTreeMap::<Memory, Peak>::new();
    for ((level, _), pool) in pools {
        peaks.entry(level).or_default().raise_to(peak(pool.into_values()));
    }
    peaks
}
