//! One conversation with a compiler, which covers one unit.

use sidepass_ir::{Module, verify};
use sidepass_wire::{PROTOCOL_VERSION, Reader, Reply, Request, Setup, Snapshot, Unit};

use super::dumps::{Dumps, function_text};
use super::failure::Failure;
use super::runner::{Runner, dump_stem, write_remarks};
use super::{Link, Server, bisect};
use crate::pass::DynPass;
use crate::snapshot::Tables;
use crate::{Context, Function, Remark, RemarkKind, Result, script};

pub(super) fn converse(server: &mut Server, link: &mut dyn Link) -> Result<()> {
    let Some(mut session) = greet(server, link)? else { return Ok(()) };
    while let Some(request) = link.receive()? {
        let reply = session.handle(&request, link).unwrap_or_else(Failure::into_reply);
        link.reply(reply, &|| session.subject(&request))?;
    }
    // A compile that fails does not end its passes.
    (0..session.dumps.len()).try_for_each(|index| session.write_dumps(index))
}

fn greet<'s>(server: &'s mut Server, link: &mut dyn Link) -> Result<Option<Session<'s>>> {
    let subject = || "the pass binary".to_owned();
    let Ok(Some(Request::Hello { version: PROTOCOL_VERSION, setup, unit })) = link.receive() else {
        let notes = vec![format!(
            "it speaks version {PROTOCOL_VERSION}; rebuild it against the sidepass-sdk of this sidepass"
        )];
        let failure =
            Failure { what: "was built for another protocol version", notes, location: None };
        return link.reply(failure.into_reply(), &subject).map(|()| None);
    };
    let mut setup: Setup = Reader::new(&setup.0).get()?;
    link.adjust(&mut setup);
    link.reply(Reply::Done, &subject)?;
    let dumps = setup.passes.iter().map(|_| Dumps::default()).collect();
    Ok(Some(Session {
        server,
        setup,
        unit,
        module: Module::new(),
        tables: Tables::default(),
        dumps,
        pending: Vec::new(),
    }))
}

struct Session<'s> {
    server: &'s mut Server,
    setup: Setup,
    unit: Unit,
    module: Module,
    tables: Tables,
    /// One for each pass of the setup.
    dumps: Vec<Dumps>,
    /// The remarks on the last edit, which count only once the compiler has taken it.
    pending: Vec<Remark>,
}

impl Session<'_> {
    fn handle(&mut self, request: &Request, link: &mut dyn Link) -> Result<Reply, Failure> {
        let index = pass_of(request).filter(|&index| index < self.setup.passes.len());
        let index = index.ok_or("the compiler sent a request for no known pass")?;
        let mut skipped = self.setup.skipped_sources.iter();
        if skipped.any(|(pass, source)| *pass == index && *source == self.unit.source) {
            return self.skip(request);
        }
        let outcome = match request {
            Request::Function { snapshot, .. } => self.function(index, snapshot, link),
            Request::Event { event, .. } => {
                self.hook(index, link, |pass, cx| pass.event(event, cx))
            }
            Request::Applied { .. } => {
                write_remarks(&self.setup, index, &std::mem::take(&mut self.pending))?;
                Ok(Reply::Done)
            }
            Request::EndUnit { .. } => self.hook(index, link, |pass, cx| pass.end_unit(cx)),
            _ => self.hook(index, link, |pass, cx| pass.begin_unit(cx)),
        };
        if matches!(request, Request::EndUnit { .. }) {
            self.write_dumps(index)?;
        }
        outcome
    }

    fn write_dumps(&mut self, index: usize) -> Result<()> {
        let Some(folder) = &self.setup.dump_ir else { return Ok(()) };
        std::mem::take(&mut self.dumps[index])
            .write(folder, &dump_stem(&self.unit, &self.setup, index))
    }

    fn skip(&mut self, request: &Request) -> Result<Reply, Failure> {
        let Request::Function { snapshot, .. } = request else { return Ok(Reply::Done) };
        // The snapshot brings strings that later ones refer to.
        self.tables.decode(&mut self.module, snapshot)?;
        Ok(Reply::Skipped { reason: "left out by the configuration".into() })
    }

    fn subject(&self, request: &Request) -> String {
        let pass = pass_of(request).and_then(|index| self.setup.passes.get(index));
        let name = pass.map_or("?", |pass| &pass.name);
        match request {
            Request::Function { snapshot, .. } => {
                format!("in function '{}', pass '{name}'", snapshot.name)
            }
            _ => format!("pass '{name}'"),
        }
    }

    fn hook(
        &mut self,
        index: usize,
        link: &mut dyn Link,
        hook: impl FnOnce(&mut dyn DynPass, &mut Context) -> Result<()>,
    ) -> Result<Reply, Failure> {
        let pass_setup = &self.setup.passes[index];
        let pass = self.server.find(&pass_setup.name)?;
        let mut runner = Runner::new(pass, pass_setup, &self.unit).with_host(link, None);
        runner.hook(hook)?;
        write_remarks(&self.setup, index, &runner.deliver()?)?;
        Ok(Reply::Done)
    }

    fn function(
        &mut self,
        index: usize,
        snapshot: &Snapshot,
        link: &mut dyn Link,
    ) -> Result<Reply, Failure> {
        let Session { server, setup, unit, module, tables, dumps, pending } = self;
        let decoded = tables.decode(module, snapshot)?;
        let pass_setup = &setup.passes[index];
        let runner = Runner::new(server.find(&pass_setup.name)?, pass_setup, unit);
        if setup.verify || runner.cx.info.is_verified {
            let blame =
                |violation| format!("sidepass misread the compiler's function: {violation}");
            verify(module, decoded.func).map_err(blame)?;
        }
        let mut runner = runner.with_host(link, Some(&decoded.numbering));
        let mut func = Function::of_snapshot(module, &decoded);
        if let Some(reason) = runner.reason_to_skip(&func) {
            return Ok(Reply::Skipped { reason: reason.into() });
        }

        let needs_text = setup.dump_ir.is_some() || setup.bisect.is_some();
        let text = |func: &Function| {
            if needs_text { function_text(func, func.op()) } else { String::new() }
        };
        let before = text(&func);
        let outcome = runner.function(&mut func);
        let after = if func.journal.is_edited { text(&func) } else { before.clone() };
        if setup.dump_ir.is_some() {
            dumps[index].add(snapshot.symbol.name(), &before, &after);
        }

        let mut reply = Reply::Done;
        if let Some(dead_blocks) = outcome? {
            let script = script::encode(&func, &dead_blocks, &decoded.numbering, tables);
            reply = Reply::Edited {
                script: script.map_err(|violation| runner.blame(&func, violation))?,
            };
            let key = format!("{}\t{}\t{}", pass_setup.name, unit.source, snapshot.symbol);
            if let Some(folder) = &setup.bisect
                && !bisect::admit(folder, &key, &before, &after)?
            {
                runner.cx.remarks.retain(|remark| remark.kind != RemarkKind::Applied);
                reply = Reply::Skipped { reason: "left out by bisect".into() };
            }
        }
        match reply {
            Reply::Edited { .. } => *pending = runner.deliver()?,
            _ => write_remarks(setup, index, &runner.deliver()?)?,
        }
        Ok(reply)
    }
}

fn pass_of(request: &Request) -> Option<usize> {
    match *request {
        Request::Hello { .. } => None,
        Request::BeginUnit { pass }
        | Request::Function { pass, .. }
        | Request::Event { pass, .. }
        | Request::Applied { pass }
        | Request::EndUnit { pass } => Some(pass),
    }
}
