//! Passes that use every part of the SDK, so that tests can see what a real compiler makes of it.

mod construct;
mod describe;
mod flow;
mod retarget;
mod scramble;

use sidepass_sdk::prelude::*;

fn main() -> ExitCode {
    Server::new()
        .pass(construct::Construct)
        .pass(construct::Reshape)
        .pass(describe::Describe)
        .pass(describe::Listen)
        .pass(describe::Facts::default())
        .pass(flow::Flow)
        .pass(retarget::Retarget::default())
        .pass(scramble::Scramble)
        .run()
}
