//! The yardstick for overhead and fidelity: every function crosses the wire, and none changes.

use sidepass_sdk::prelude::*;

pub struct Identity;

impl Pass for Identity {
    const INFO: Info = Info::new("identity")
        .summary("Builds and verifies the IR of every function, and changes nothing")
        .verified();
}
