//! What the `sidepass` command, the compiler shims and pass binaries say to each other.
//!
//! This crate is private to sidepass and has no stable API. `docs/protocol.md` describes the
//! bytes, and `shims/wire.h` is the C++ side of them.

mod codec;
mod manifest;
mod setup;

pub use codec::{Malformed, Reader, Wire, Writer};
pub use manifest::{Events, Manifest, OptionInfo, PassInfo, Placement, Relation, Wants};
pub use setup::{OnError, PassSetup, Setup};

/// Changes whenever the bytes do. A pass binary built for another version must be rebuilt.
pub const PROTOCOL_VERSION: u64 = 1;
