//! Where an op's latency comes from: the dump, PyPTO's rule, or the user's table.

use std::collections::BTreeMap;

use serde::Deserialize;
use sidepass_ir::Module;

use crate::dialect::{DataType, Memory, Operation, Tensor, opcodes};

/// The number of elements in a shape. It may be negative if an extent is -1.
pub(super) fn element_count(shape: &[i64]) -> i64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

impl Operation {
    /// The tensors whose size decides the latency.
    fn sized_by(self, m: &Module) -> Vec<Tensor> {
        if matches!(self.opcode(m), "VIEW" | "COPY_IN") { self.outputs(m) } else { self.inputs(m) }
    }

    /// The latency by PyPTO's rule, which looks at the size of the data and ignores the opcode.
    pub fn rule_latency(self, m: &Module) -> u64 {
        let (opcode, tensors) = (self.opcode(m), self.sized_by(m));
        let first = match tensors.first() {
            _ if opcode == "NOP" => return 0,
            Some(first) if !opcodes::is_alloc(opcode) => first,
            _ => return 1,
        };
        let counts = tensors.iter().map(|tensor| element_count(&tensor.valid_shape(m)));
        let elements = counts.fold(0, i64::max).unsigned_abs();
        let element_bytes = first.data_type(m).bytes().unwrap_or(1);
        let repeats = elements.saturating_mul(element_bytes).div_ceil(256);
        let step = (256 / element_bytes / 128).max(1);
        10 + repeats * step - step
    }
}

/// One row of a cost table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cost {
    opcode: String,
    shapes: Option<Vec<Vec<i64>>>,
    dtype: Option<DataType>,
    latency: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CostFile {
    #[serde(default)]
    cost: Vec<Cost>,
    #[serde(default)]
    memory: BTreeMap<Memory, u64>,
}

/// What ops cost, and how large the memory levels are.
///
/// The default takes latencies from the dump, and has the sizes of an Ascend 910B2.
#[derive(Clone, Debug)]
pub struct Costs {
    by_rule: bool,
    /// For each opcode, its rows with the most specific first.
    rows: BTreeMap<String, Vec<Cost>>,
    sizes: BTreeMap<Memory, u64>,
}

impl Default for Costs {
    fn default() -> Self {
        let kib = [
            (Memory::UB, 192),
            (Memory::L1, 512),
            (Memory::L0A, 64),
            (Memory::L0B, 64),
            (Memory::L0C, 128),
        ];
        let sizes = kib.into_iter().map(|(level, kib)| (level, kib << 10)).collect();
        Self { by_rule: false, rows: BTreeMap::new(), sizes }
    }
}

impl Costs {
    /// Uses PyPTO's rule in place of the latencies in the dump.
    pub fn by_rule(self) -> Self {
        Self { by_rule: true, ..self }
    }

    /// Adds a cost table, given as TOML. Its rows go before the dump and the rule.
    pub fn with_table(mut self, text: &str) -> Result<Self, String> {
        let file: CostFile = toml::from_str(text).map_err(|error| error.to_string())?;
        self.sizes.extend(file.memory);
        for row in file.cost {
            self.rows.entry(row.opcode.clone()).or_default().push(row);
        }
        for rows in self.rows.values_mut() {
            rows.sort_by_key(|row| (row.shapes.is_none(), row.dtype.is_none()));
        }
        Ok(self)
    }

    pub(crate) fn table_opcodes(&self) -> impl Iterator<Item = &str> {
        self.rows.keys().map(String::as_str)
    }

    /// The latency that the table gives an op, if a row fits it.
    pub(crate) fn table_latency(&self, m: &Module, op: Operation) -> Option<u64> {
        let rows = self.rows.get(op.opcode(m))?;
        let tensors = op.sized_by(m);
        let shapes: Vec<_> = tensors.iter().map(|tensor| tensor.valid_shape(m)).collect();
        let dtype = tensors.first().map(|tensor| tensor.data_type(m));
        let fits = |row: &&Cost| {
            row.shapes.as_ref().is_none_or(|wanted| *wanted == shapes)
                && row.dtype.is_none_or(|wanted| Some(wanted) == dtype)
        };
        rows.iter().find(fits).map(|row| row.latency)
    }

    /// The latency of an op by itself, without any callee.
    pub(crate) fn latency(&self, m: &Module, op: Operation) -> u64 {
        let dumped = || op.latency(m).filter(|_| !self.by_rule);
        self.table_latency(m, op).or_else(dumped).unwrap_or_else(|| op.rule_latency(m))
    }

    /// The size of a memory level in bytes, if it is known.
    pub fn size(&self, level: Memory) -> Option<u64> {
        self.sizes.get(&level).copied()
    }
}
