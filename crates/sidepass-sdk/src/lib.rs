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

mod anchor;
mod callee;
mod context;
pub mod facts;
mod failure;
mod files;
mod function;
mod hosts;
mod info;
pub mod loops;
mod names;
mod options;
mod pass;
pub mod pattern;
mod script;
mod server;
mod snapshot;
mod stamp;
pub mod testing;

pub use anchor::Anchor;
pub use callee::{CType, Callee, Prototype};
pub use context::{Context, Remark, RemarkKind};
pub use function::{
    Access, Base, Builder, Copies, Dataflow, Decline, Evolution, Function, Induction, MemoryState,
    MemoryStates, Operand, Size, Solution, Target, TripCount,
};
pub use info::{Info, OwnedInfo, Stage};
pub use options::{Opt, OptSpec};
pub use pass::Pass;
pub use serde_json as json;
pub use server::Server;
pub use sidepass_ir as ir;
pub use sidepass_wire::{Abilities, Events};
#[doc(hidden)]
pub use stamp::Stamp;

/// The `host` dialect, with a typed view of the ops that passes most often look for.
///
/// A view is the op's id with a promise of its kind. It converts to an op wherever one is taken.
pub mod host {
    pub use sidepass_ir::host::{
        Assembly, Case, Checked, Detail, EdgeKind, Flags, FloatPredicate, Memory, MemoryOrder,
        Opcode, Predicate, Update,
    };

    pub use crate::function::views::*;
}

/// Descriptions of the program around a function: its declarations, types and constants.
pub mod program {
    pub use sidepass_wire::{
        Bytes, CallNode, CallSite, Constant, DeclFlags, DeclKind, Declaration, Event, Field,
        Frequency, Global, Linkage, Location, Property, Qualifiers, Shape, SourceType, Symbol,
        TypeId, Unit, UseKind, ValueFacts,
    };

    pub use crate::context::fields::FieldUse;
    pub use crate::names::qualified_name;
}

/// C source as GCC's parser saw it, for a pass that listens to [`Events::SYNTAX`] or
/// [`Events::TOKENS`].
pub mod syntax {
    pub use sidepass_wire::{
        Definition, LayoutFlags, Node, NodeKind, Observation, ObservationKind, Position, Span,
        Syntax, Token, Tokens,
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
        Anchor, Builder, CType, Context, Decline, Events, Function, Info, Opt, Pass, Prototype,
        Result, Server, Stage, options,
    };
}

/// For the `sidepass` command alone. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::context::edit_file_stem;
    pub use crate::hosts::recorded_server;
    pub use crate::server::FileRun;
}
