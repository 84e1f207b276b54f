//! What the `sidepass` command, the compiler shims and pass binaries say to each other.
//!
//! This crate is private to sidepass and has no stable API, but for the types that `sidepass-sdk`
//! re-exports. `docs/protocol.md` describes the bytes, and [`cpp_header`] writes their C++ side.

mod abilities;
mod codec;
mod event;
mod function;
mod header;
mod header_file;
mod macros;
mod manifest;
mod message;
mod op_rows;
mod op_rules;
mod ops;
mod program;
mod prototype;
mod setup;
mod syntax;
mod ty;

pub use abilities::Abilities;
pub use codec::{Bytes, Malformed, Reader, Wire, Writer};
pub use event::Event;
pub use function::{Branch, Case, Def, Detail, Op, Script, Site, Snapshot, Spot, Step, Touch};
pub use header::Header;
pub use header_file::cpp_header;
pub use manifest::{Events, Manifest, OptionInfo, PassInfo, Placement, Relation, Wants};
pub use message::{
    MAX_FRAME_BYTES, Query, RECORDING_MAGIC, Reply, Request, read_frame, write_frame,
};
pub use op_rows::*;
pub use op_rules::{Rule, Slot};
pub use program::{
    CallNode, CallSite, Constant, DeclFlags, DeclKind, Declaration, Field, Frequency, Global,
    Linkage, Location, NamedField, Property, Qualifiers, Shape, SourceType, Symbol, TypeId, Unit,
    UseKind, ValueFacts,
};
pub use prototype::{CalleeFlags, Passed, Prototype};
pub use setup::{OnError, PassSetup, Setup};
pub use syntax::{
    Definition, LayoutFlags, Node, NodeKind, Observation, ObservationKind, Position, Span, Syntax,
    Token, Tokens,
};
pub use ty::Ty;

/// The newest version of the protocol. The command and the shims also speak each earlier one, and
/// a pass binary reads the recordings of each.
pub const PROTOCOL_VERSION: u64 = 2;

/// The version that every greeting names, as the first pass binaries refuse any other.
pub const GREETING_VERSION: u64 = 1;
