//! What the `sidepass` command, the compiler shims and pass binaries say to each other.
//!
//! This crate is private to sidepass and has no stable API, but for the types that `sidepass-sdk`
//! re-exports. `docs/protocol.md` describes the bytes, and `shims/wire.h` is their C++ side.

mod codec;
mod function;
mod manifest;
mod message;
mod program;
mod setup;
mod syntax;

pub use codec::{Bytes, Malformed, Reader, Wire, Writer};
pub use function::{Branch, Def, Detail, Op, Script, Site, Snapshot, Spot, Step, Ty};
pub use manifest::{Events, Manifest, OptionInfo, PassInfo, Placement, Relation, Wants};
pub use message::{
    MAX_FRAME_BYTES, Query, RECORDING_MAGIC, Reply, Request, read_frame, write_frame,
};
pub use program::{
    CallNode, CallSite, Constant, DeclFlags, DeclKind, Declaration, Event, Field, Global, Location,
    Qualifiers, Shape, SourceType, Symbol, TypeId, Unit,
};
pub use setup::{OnError, PassSetup, Setup};
pub use syntax::{
    Definition, LayoutFlags, Node, NodeKind, Observation, ObservationKind, Span, Syntax,
};

/// Changes whenever the bytes do. A pass binary built for another version must be rebuilt.
pub const PROTOCOL_VERSION: u64 = 1;
