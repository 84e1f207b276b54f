//! Logs every read and write of memory.

use sidepass_sdk::Size;
use sidepass_sdk::prelude::*;

struct TraceMemory;

impl Pass for TraceMemory {
    const INFO: Info = Info::new("trace-memory")
        .summary("Logs every read and write of memory")
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (word, name) = (func.target().word, func.qualified_name());
        let hook = cx.declare("trace_memory", &[Type::I32, Type::PTR, word, Type::PTR], None)?;
        for op in func.all_ops().collect::<Vec<_>>() {
            for access in func.accesses(op) {
                let has_room = !func.flags(op).contains(Flags::STARTS_BLOCK);
                let is_sized = !matches!(access.size, Size::Value(it) if !func.is_usable(it));
                if !(has_room && is_sized && func.is_usable(access.address)) {
                    cx.missed(op, "the access is tied to setjmp");
                    continue;
                }
                let mut at = func.before(op);
                let size = match access.size {
                    Size::Bytes(bytes) => at.int(word, bytes),
                    Size::Value(bytes) => bytes,
                };
                let kinds = [(access.reads, b'r'), (access.writes, b'w')];
                for (_, kind) in kinds.into_iter().filter(|kind| kind.0) {
                    at.call_with(&hook, &[&kind, &access.address, &size, &name.as_str()]);
                }
                cx.applied(op, "traced an access");
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Server::new().pass(TraceMemory).run()
}
