//! Passes that use every part of the SDK, so that tests can see what a real compiler makes of it.

mod calling;
mod construct;
mod describe;
mod disguise;
mod flow;
mod inspect;
mod retarget;
mod scramble;
mod source;

use sidepass_sdk::prelude::*;

fn main() -> ExitCode {
    Server::new()
        .pass(calling::Calling)
        .pass(construct::Construct)
        .pass(construct::Reshape)
        .pass(describe::Describe)
        .pass(describe::Listen)
        .pass(describe::Facts::default())
        .pass(disguise::Disguise)
        .pass(flow::Flow)
        .pass(inspect::Inspect)
        .pass(inspect::Relink)
        .pass(retarget::Retarget::default())
        .pass(scramble::Scramble)
        .pass(source::Source)
        .run()
}
