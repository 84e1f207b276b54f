//! The plain values that describe an op: tile shapes, label, sync queue and typed attributes.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{CastMode, DataType, Pipe, Sym};

/// How an op is cut into tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TileShape {
    /// For the vector core: one extent per axis. Empty if unset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vec: Vec<i64>,
    /// For the cube core.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cube: Option<CubeTile>,
    /// Across devices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comm: Option<DistributedTile>,
}

/// The extents of a matrix multiplication's tiles, at each memory level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CubeTile {
    /// Rows: two extents.
    pub m: Vec<u64>,
    /// The summed axis: three extents, or two in older dumps.
    pub k: Vec<u64>,
    /// Columns: two extents.
    pub n: Vec<u64>,
}

/// How a tensor is cut across devices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DistributedTile {
    /// The cut of the rows.
    pub row: [i64; 3],
    /// The cut of the columns.
    pub col: [i64; 3],
    /// The cut of the ranks.
    pub rank: [i64; 3],
    /// This device's rank.
    pub rank_id: i64,
}

/// The name that the programmer gave to a stretch of ops.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SemanticLabel {
    /// The name.
    pub label: String,
    /// The file that sets it.
    pub filename: String,
    /// The line that sets it.
    pub lineno: i64,
}

/// What a sync or barrier op waits for. Other ops have one too, which means nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SyncQueue {
    /// The pipe that signals.
    pub pipe_id: Pipe,
    /// The pipe that waits.
    pub trig_pipe: Pipe,
    /// The event between them.
    pub event_id: i64,
    /// The core that signals.
    #[serde(default)]
    pub core_type: i64,
    /// The core that waits.
    #[serde(default)]
    pub tri_core_type: i64,
    /// The buffer in global memory.
    #[serde(default)]
    pub gm_buf_id: i64,
    /// The offset in that buffer.
    #[serde(default)]
    pub offset: Vec<i64>,
}

impl Default for SyncQueue {
    fn default() -> Self {
        Self {
            pipe_id: Pipe::S,
            trig_pipe: Pipe::S,
            event_id: 0,
            core_type: 0,
            tri_core_type: 0,
            gm_buf_id: 0,
            offset: Vec::new(),
        }
    }
}

/// What a dump holds in place of a symbolic attribute.
pub(crate) const LOST: &str = "Unsupported type";

/// The value of one of an op's named attributes, `op_attr` in a dump.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttrValue {
    /// A truth value.
    Bool(bool),
    /// An integer of 64 bits, signed or not.
    Int(i128),
    /// A float.
    Float(f64),
    /// A string.
    String(String),
    /// The rounding of a CAST.
    CastMode(CastMode),
    /// A scalar of a data type: an integer or a float.
    Element(DataType, Box<AttrValue>),
    /// A symbolic scalar. MLIR text keeps it; JSON cannot.
    Symbolic(Sym),
    /// A vector.
    List(Vec<AttrValue>),
    /// A value that PyPTO did not write, or of a kind that is unknown here.
    Lost,
}

impl AttrValue {
    pub(crate) fn from_json(value: Json) -> AttrValue {
        match value {
            Json::Bool(value) => AttrValue::Bool(value),
            Json::Number(number) => match number.as_i128() {
                Some(value) => AttrValue::Int(value),
                None => number.as_f64().map_or(AttrValue::Lost, AttrValue::Float),
            },
            Json::String(text) if text != LOST => AttrValue::String(text),
            Json::Array(items) => AttrValue::List(items.into_iter().map(Self::from_json).collect()),
            Json::Object(_) => {
                if let Ok(sym) = Sym::deserialize(&value["symbolic"]) {
                    return AttrValue::Symbolic(sym);
                }
                DataType::deserialize(&value["data_type"]).map_or(AttrValue::Lost, |data_type| {
                    AttrValue::Element(data_type, Box::new(Self::from_json(value["value"].clone())))
                })
            }
            _ => AttrValue::Lost,
        }
    }

    pub(crate) fn to_json(&self) -> Json {
        match self {
            AttrValue::Bool(value) => json!(value),
            AttrValue::Int(value) => serde_json::to_value(value).unwrap_or(json!(*value as f64)),
            AttrValue::Float(value) => json!(value),
            AttrValue::String(text) => json!(text),
            AttrValue::CastMode(mode) => json!(mode.0),
            AttrValue::Element(data_type, value) => {
                json!({"data_type": data_type.0, "value": value.to_json()})
            }
            AttrValue::Symbolic(sym) => json!({"symbolic": sym}),
            AttrValue::List(items) => items.iter().map(Self::to_json).collect(),
            AttrValue::Lost => json!(LOST),
        }
    }

    pub(crate) fn syms_mut(&mut self) -> Vec<&mut Sym> {
        match self {
            AttrValue::Symbolic(sym) => vec![sym],
            AttrValue::List(items) => items.iter_mut().flat_map(Self::syms_mut).collect(),
            _ => Vec::new(),
        }
    }
}
