//! A user's pass on PyPTO graphs, which can also be told to break them.

use sidepass_sdk::prelude::*;
use sidepass_tile::Program;

const BACKWARDS: Opt<bool> =
    Opt::flag("backwards", false, "Turn each edge round, against the data");

struct Serialize;

impl Pass for Serialize {
    const INFO: Info = Info::new("serialize")
        .summary("Chains all ops with control edges")
        .stage(Stage::File)
        .options(&[BACKWARDS.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        for function in Program::of(module).ok_or("this is no PyPTO graph")?.functions(module) {
            let mut ops = function.operations(module);
            if cx.option(&BACKWARDS) {
                ops.reverse();
            }
            let mut graph = function.edit(module);
            for pair in ops.windows(2) {
                graph.add_control_edge(pair[0], pair[1]);
                cx.applied(pair[1].op(), "chained");
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Server::new().pass(Serialize).run()
}
