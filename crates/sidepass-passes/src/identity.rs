//! The yardstick for overhead and fidelity: every function crosses the wire, and none changes.

use sidepass_sdk::ir::verify;
use sidepass_sdk::prelude::*;

pub struct Identity;

impl Pass for Identity {
    const INFO: Info = Info::new("identity")
        .summary("Builds and verifies the IR of every function, and changes nothing");

    fn run(&mut self, func: &mut Function, _: &mut Context) -> Result<()> {
        Ok(verify(func, func.op())?)
    }
}
