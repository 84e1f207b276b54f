//! PyPTO's graph dumps as a dialect of the sidepass IR: read, check, edit, compare and analyse.
//!
//! A [`Module`](sidepass_ir::Module) holds one [`Program`]. The handles on its parts are `Copy`
//! ids whose methods take the module, and an [`Editor`] makes every change. Items that these
//! pages do not show are for the `sidepass` command alone, and may change in any release.
//!
//! ```
//! use sidepass_tile::{DataType, Program};
//!
//! let mut module = sidepass_tile::read_json(r#"{"functions": [{"operations": []}]}"#)?.module;
//! let function = Program::of(&module).unwrap().functions(&module)[0];
//!
//! let mut graph = function.edit(&mut module);
//! let [x, y] = [(); 2].map(|()| graph.create_tensor(DataType::FP32, &[16, 32]));
//! let end = graph.end();
//! let exp = graph.create_op(end, "EXP", &[x], &[y]);
//!
//! assert_eq!(y.producers(&module), [exp]);
//! assert_eq!(exp.latency(&module), Some(17));
//! sidepass_tile::verify(&module)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod compare;
mod data;
mod dialect;
mod json;
#[doc(hidden)]
pub mod passes;
mod ssa;
mod verify;

pub use analysis::costs::Costs;
pub use analysis::memory::Peak;
pub use analysis::profile::{Profile, profile};
pub use compare::change::{Change, ChangeKind, Diff, DiffOptions, FieldChange, Subject};
pub use compare::diff::diff;
pub use compare::normalize::normalize;
pub use dialect::{
    AttrValue, CastMode, CoreType, CubeTile, DataType, Detail, DistributedTile, Editor, Function,
    FunctionType, GraphType, Immediate, Memory, Operation, Pipe, Program, RawTensor, SemanticLabel,
    Sym, SymOp, SyncQueue, Tensor, TileShape, Transfer, Window,
};
pub use json::read::{Dump, ReadError, read_json};
pub use json::write::{lost_in_json, write_json};
pub use ssa::write_ssa;
pub use verify::verify;
#[doc(hidden)]
pub use verify::{json_place, verify_form, verify_graphs};
