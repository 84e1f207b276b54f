//! Write a compiler pass once, in safe Rust, and run it in stock GCC or Clang.
//!
//! A pass implements [`Pass`], reads and edits a [`Function`], and talks to the compiler and the
//! user through a [`Context`]. A [`Server`] turns passes into a binary for `sidepass cc --server`.
//!
//! ```no_run
//! //! Hands each divisor to `void on_divide(uint64_t)` just before the program divides.
//! use sidepass_sdk::prelude::*;
//!
//! struct WatchDivisors;
//!
//! impl Pass for WatchDivisors {
//!     const INFO: Info = Info::new("watch-divisors").stage(Stage::Early);
//!
//!     fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
//!         for div in func.find::<host::IntDiv>() {
//!             let divisor = div.divisor(func);
//!             if func.type_of(divisor).bits() > Some(64) {
//!                 cx.missed(div, "the divisor is wider than 64 bits");
//!                 continue;
//!             }
//!             let hook = cx.declare("on_divide", &[Type::I64], None)?;
//!             let mut at = func.before(div);
//!             let bits = at.zero_extend(divisor, Type::I64);
//!             at.call(&hook, &[bits]);
//!             cx.applied(div, "divisor watched");
//!         }
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> ExitCode {
//!     Server::new().pass(WatchDivisors).run()
//! }
//! ```

mod context;
pub mod facts;
mod files;
mod function;
pub mod host;
mod options;
mod pass;
mod script;
mod server;
mod snapshot;
pub mod testing;

pub use context::{Anchor, Callee, Context, Remark, RemarkKind};
pub use function::{
    Builder, Copies, Decline, Evolution, Function, Induction, MemoryState, MemoryStates, Target,
    TripCount,
};
pub use options::{Opt, OptSpec};
pub use pass::{Info, Pass, Stage};
pub use serde_json as json;
pub use server::Server;
pub use sidepass_ir as ir;
pub use sidepass_wire::Events;

/// Descriptions of the program around a function: its declarations, types and constants.
pub mod program {
    pub use sidepass_wire::{
        Bytes, CallNode, CallSite, Constant, DeclFlags, DeclKind, Declaration, Event, Field,
        Global, Location, Qualifiers, Shape, SourceType, Symbol, TypeId, Unit,
    };
}

/// C source as GCC's parser saw it, for a pass that listens to [`Events::SYNTAX`].
pub mod syntax {
    pub use sidepass_wire::{
        Definition, LayoutFlags, Node, NodeKind, Observation, ObservationKind, Span, Syntax,
    };
}

/// Why a pass failed. Any error, and any string, converts to it.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of a pass's hook. An error fails the compile, unless `--on-error skip` is given.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What most passes need.
pub mod prelude {
    pub use std::process::ExitCode;

    pub use crate::host::{self, Flags, Opcode, Predicate};
    pub use crate::ir::analysis::{Edge, Loop};
    pub use crate::ir::{Block, Effects, Module, Op, Type, Value};
    pub use crate::program::{Constant, DeclFlags, Event, Global, Location, Symbol};
    pub use crate::{
        Anchor, Builder, Context, Decline, Events, Function, Info, Opt, Pass, Result, Server, Stage,
    };
}

/// For the `sidepass` command alone. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::server::{
        FileRun, edit_file_stem, export_module, import_module, recorded_server,
    };
}
