//! One conversation with a compiler, which covers one unit.

use sidepass_ir::Module;
use sidepass_wire::{GREETING_VERSION, PROTOCOL_VERSION, Reader, Reply, Request, Setup, Unit};

use super::Server;
use crate::Result;
use crate::context::{Dumps, Job, Visit};
use crate::failure::Failure;
use crate::hosts::{Compiler, Link};

pub(super) fn converse(server: &mut Server, link: &mut dyn Link) -> Result<()> {
    let Some((setup, unit)) = greet(link)? else { return Ok(()) };
    let dumps = setup.passes.iter().map(|_| Dumps::default()).collect();
    let host = Compiler::new(link, setup.abilities);
    let mut session = Session { server, host, setup, unit, module: Module::new(), dumps };
    while let Some(request) = session.host.link.receive()? {
        let pass = pass_of(&request).filter(|&index| index < session.setup.passes.len());
        let function = match &request {
            Request::Function { snapshot, .. } => Some(snapshot.name.clone()),
            _ => None,
        };
        let reply = session.handle(pass, request).unwrap_or_else(Failure::into_reply);
        let name = pass.map_or("?", |index| &session.setup.passes[index].name);
        session.host.link.reply(reply, &|| match &function {
            Some(function) => format!("in function '{function}', pass '{name}'"),
            None => format!("pass '{name}'"),
        })?;
    }
    // A compile that fails does not end its passes.
    session.dumps.iter_mut().try_for_each(Dumps::write)
}

fn greet(link: &mut dyn Link) -> Result<Option<(Setup, Unit)>> {
    let subject = || "the pass binary".to_owned();
    let Ok(Some(Request::Hello { version: GREETING_VERSION, setup, unit })) = link.receive() else {
        let notes = vec![format!(
            "it speaks version {PROTOCOL_VERSION}; rebuild it against the sidepass-sdk of this sidepass"
        )];
        let failure =
            Failure { what: "was built for another protocol version", notes, location: None };
        return link.reply(failure.into_reply(), &subject).map(|()| None);
    };
    let mut setup: Setup = Reader::of_version(&setup.0, link.version()).get()?;
    link.adjust(&mut setup);
    link.reply(Reply::Speaks { version: PROTOCOL_VERSION }, &subject)?;
    Ok(Some((setup, unit)))
}

struct Session<'s> {
    server: &'s mut Server,
    host: Compiler<'s>,
    setup: Setup,
    unit: Unit,
    module: Module,
    /// One for each pass of the setup.
    dumps: Vec<Dumps>,
}

impl Session<'_> {
    fn handle(&mut self, pass: Option<usize>, request: Request) -> Result<Reply, Failure> {
        let index = pass.ok_or("the compiler sent a request for no known pass")?;
        let (info, pass) = self.server.find(&self.setup.passes[index].name)?;
        let job = Job { info, setup: &self.setup, index, unit: &self.unit };
        let (dumps, module) = (&mut self.dumps[index], &mut self.module);
        dumps.direct_to(job);

        let mut reply = Reply::Done;
        let is_last = matches!(request, Request::EndUnit { .. });
        let outcome = match request {
            // Even a unit that is skipped brings strings that later snapshots refer to.
            Request::Function { snapshot, .. } => {
                self.host.offered = Some(snapshot);
                job.step(&mut self.host, module, dumps, |cx| {
                    if let Visit::Skipped(reason) = cx.visit(None, |func, cx| pass.run(func, cx))? {
                        reply = Reply::Skipped { reason: reason.into() };
                    }
                    Ok(())
                })
            }
            _ if job.skips_unit() => Ok(Vec::new()),
            _ => job.step(&mut self.host, module, dumps, |cx| {
                cx.hook(|cx| match &request {
                    Request::BeginUnit { .. } => pass.begin_unit(cx),
                    Request::Event { event, .. } => pass.event(event, cx),
                    Request::WholeUnit { .. } => pass.run_unit(cx),
                    Request::EndUnit { .. } => pass.end_unit(cx),
                    _ => Ok(()),
                })
            }),
        };
        if is_last {
            dumps.write()?;
        }
        outcome.map(|_| reply)
    }
}

fn pass_of(request: &Request) -> Option<usize> {
    match *request {
        Request::Hello { .. } => None,
        Request::BeginUnit { pass }
        | Request::Function { pass, .. }
        | Request::Event { pass, .. }
        | Request::Applied { pass }
        | Request::WholeUnit { pass }
        | Request::EndUnit { pass } => Some(pass),
    }
}
