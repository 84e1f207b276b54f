//! The IR of sidepass: ops, regions and block arguments in the style of MLIR.
//!
//! A [`Module`] owns everything, and hands out small `Copy` ids. This crate does no I/O
//! and knows no compiler.

pub mod affine;
pub mod analysis;
mod attrs;
mod edit;
mod float;
pub mod host;
mod ids;
mod module;
mod op_info;
mod order;
mod strings;
pub mod text;
mod types;
mod verify;

pub use attrs::{Attr, AttrKind, Location, Piece};
pub use edit::{NewOp, Place};
pub use float::FloatKind;
pub use ids::{Block, Id, IdMap, Name, Op, Region, Value};
pub use module::{Module, Pos, Use, ValueDef};
pub use op_info::{Effects, OpInfo, Traits};
pub use types::{Shape, Signedness, Type, TypeKind};
pub use verify::{Violation, verify};
