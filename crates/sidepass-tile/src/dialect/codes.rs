//! The numberings of a dump. Each is open: a number from a later PyPTO is kept, and has no name.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value as Json;

/// The names of one numbering.
pub(crate) struct Numbering {
    what: &'static str,
    names: &'static [(i64, &'static str)],
}

impl Numbering {
    fn name(&self, code: i64) -> Option<&'static str> {
        self.names.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
    }

    /// The name of a code, or the code if it has none.
    pub fn readable(&self, code: i64) -> Json {
        self.name(code).map_or(code.into(), Json::from)
    }

    /// The code that a name or a number stands for.
    pub fn code(&self, value: &Json) -> Result<i64, String> {
        let named = || self.names.iter().find(|entry| value == entry.1).map(|entry| entry.0);
        value.as_i64().or_else(named).ok_or_else(|| {
            let names: Vec<_> = self.names.iter().map(|entry| entry.1).collect();
            format!("{value} is no {}; those are {}", self.what, names.join(", "))
        })
    }
}

macro_rules! numbering {
    ($(#[$doc:meta])* $type:ident, $what:literal: $($name:ident = $code:literal),* $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(pub i64);

        impl $type {
            $(#[doc = concat!("Number ", $code, " in a dump.")] pub const $name: Self = Self($code);)*

            pub(crate) const NUMBERING: Numbering =
                Numbering { what: $what, names: &[$(($code, stringify!($name))),*] };
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match Self::NUMBERING.name(self.0) {
                    Some(name) => f.pad(name),
                    None => self.0.fmt(f),
                }
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Self::NUMBERING.readable(self.0).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = Json::deserialize(deserializer)?;
                Self::NUMBERING.code(&value).map(Self).map_err(de::Error::custom)
            }
        }
    };
}

numbering! {
    /// The type of a tensor's elements.
    ///
    /// Numbers 17 and 18 have no name here: they are FP8E5M2 and FP8E4M3 in PyPTO 0.2.0,
    /// and the other way round in later versions.
    DataType, "data type":
    INT4 = 0, INT8 = 1, INT16 = 2, INT32 = 3, INT64 = 4, FP8 = 5, FP16 = 6, FP32 = 7, BF16 = 8,
    HF4 = 9, HF8 = 10, UINT8 = 11, UINT16 = 12, UINT32 = 13, UINT64 = 14, BOOL = 15, DOUBLE = 16,
    FP8E8M0 = 19, FP4_E2M1X2 = 20, FP4_E1M2X2 = 21, FP4_E2M1 = 22, FP4_E1M2 = 23,
}

impl DataType {
    /// The size of an element, as PyPTO counts it; `None` for an unknown type.
    pub fn bytes(self) -> Option<u64> {
        match self {
            Self::INT16 | Self::UINT16 | Self::FP16 | Self::BF16 => Some(2),
            Self::INT32 | Self::UINT32 | Self::FP32 => Some(4),
            Self::INT64 | Self::UINT64 | Self::DOUBLE => Some(8),
            Self(0..=23) => Some(1),
            _ => None,
        }
    }
}

numbering! {
    /// A memory level.
    Memory, "memory level":
    UB = 0, L1 = 1, L0A = 2, L0B = 3, L0C = 4, FIX = 5, FIX_QUANT_PRE = 6, FIX_RELU_PRE = 7,
    FIX_RELU_POST = 8, FIX_QUANT_POST = 9, FIX_ELT_ANTIQ = 10, FIX_MTE2_ANTIQ = 11, BT = 12,
    L2 = 13, L3 = 14, DEVICE_DDR = 15, HOST1 = 16, FAR1 = 17, FAR2 = 18, WORKSPACE = 19,
    VECTOR_REG = 20, L0AMX = 21, L0BMX = 22, UNKNOWN = 23,
}

numbering! {
    /// The stage of compilation that a function has reached.
    GraphType, "graph type":
    TENSOR_GRAPH = 0, TILE_GRAPH = 1, EXECUTE_GRAPH = 2, BLOCK_GRAPH = 3, LEAF_VF_GRAPH = 4,
    INVALID = 5,
}

numbering! {
    /// How a function runs.
    FunctionType, "function type":
    EAGER = 0, STATIC = 1, DYNAMIC = 2, DYNAMIC_LOOP = 3, DYNAMIC_LOOP_PATH = 4, INVALID = 5,
}

numbering! {
    /// A hardware pipeline that a sync op waits for or signals.
    Pipe, "pipe":
    S = 0, V = 1, M = 2, MTE1 = 3, MTE2 = 4, MTE3 = 5, ALL = 6, MTE4 = 7, MTE5 = 8, V2 = 9, FIX = 10,
}

numbering! {
    /// How a CAST rounds.
    CastMode, "cast mode":
    NONE = 0, RINT = 1, ROUND = 2, FLOOR = 3, CEIL = 4, TRUNC = 5, ODD = 6,
}

numbering! {
    /// The kind of core that runs an op.
    CoreType, "core type": AIV = 0, AIC = 1, MIX = 2, AICPU = 3,
}
