//! The runner: what happens around a pass's hooks, whoever the host is.
//!
//! A *step* is all that a host asks for at once: one hook in a compiler, a whole pass on a file.
//! What a pass says in a step is written only if the step stands.

use std::mem;
use std::rc::Rc;

use glob::Pattern;
use sidepass_ir::host::Flags;
use sidepass_ir::text::{self, PrintOptions};
use sidepass_ir::{Id, Module, Op, verify};
use sidepass_wire::{Abilities, OnError, Query, Setup, Symbol, Unit, Wants};

use super::dumps::{Dumps, function_text};
use super::{Context, Remark, RemarkKind, bisect};
use crate::failure::{Failure, guard};
use crate::files::{append_lines, unit_stem};
use crate::function::{Function, location_of};
use crate::hosts::Host;
use crate::{Anchor, OwnedInfo, Result, script};

/// One pass of a setup, on one unit.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub info: &'a OwnedInfo,
    pub setup: &'a Setup,
    pub index: usize,
    pub unit: &'a Unit,
}

/// What became of a function.
pub(crate) enum Visit<T> {
    /// There was none to open.
    Absent,
    Skipped(&'static str),
    Seen(T),
}

const LEFT_OUT: &str = "left out by the configuration";

impl Job<'_> {
    /// Starts the names of the pass's dumps. Its position tells two runs of it apart.
    pub fn dump_stem(self) -> String {
        format!("{}.{}-{}", unit_stem(&self.unit.source), self.index + 1, self.info.wire.name)
    }

    /// Runs a step, and gives all that the pass said in it.
    pub fn step(
        self,
        host: &mut dyn Host,
        module: &mut Module,
        dumps: &mut Dumps,
        body: impl FnOnce(&mut Context) -> Result<(), Failure>,
    ) -> Result<Vec<Remark>, Failure> {
        let is_in_place = host.abilities().contains(Abilities::MODULES);
        let print = |module: &Module| text::print(module, &PrintOptions::default());
        let before = (is_in_place && self.setup.dump_ir.is_some()).then(|| print(module));
        let may_roll_back = is_in_place && self.setup.on_error == OnError::Skip;
        let unchanged = may_roll_back.then(|| module.clone());

        let mut cx = Context::new(self, &mut *host, &mut *module, &mut *dumps);
        let outcome = body(&mut cx).and_then(|()| cx.settle());
        let said = cx.said;
        if let Some(before) = before {
            dumps.set_whole(before, print(module));
        }
        if let (Err(_), Some(unchanged)) = (&outcome, unchanged) {
            *module = unchanged;
        }
        outcome?;
        let remarks = said.iter().filter(|remark| !remark.kind.is_diagnostic());
        let dump = self.setup.dump_ir.as_ref().map(|_| self.dump_stem());
        let line = |remark: &Remark| remark.to_line(&self.info.wire.name, dump.as_deref());
        let lines: String = remarks.map(line).collect();
        self.write_remarks(&lines)?;
        Ok(said)
    }

    /// Appends lines to the file of remarks, if there is one.
    pub fn write_remarks(self, lines: &str) -> Result<()> {
        match &self.setup.remarks {
            Some(path) if !lines.is_empty() => append_lines(path, lines),
            _ => Ok(()),
        }
    }

    /// Whether the pass must not see this unit, which is one of several in a command.
    pub fn skips_unit(self) -> bool {
        let mut skipped = self.setup.skipped_sources.iter();
        skipped.any(|(pass, source)| *pass == self.index && *source == self.unit.source)
    }

    fn reason_to_skip(self, func: &Function) -> Option<&'static str> {
        let pass = &self.setup.passes[self.index];
        let matches = |glob: &String| {
            let names =
                [func.name(), &func.qualified_name(), func.symbol().name()].map(str::to_owned);
            Pattern::new(glob).is_ok_and(|glob| names.iter().any(|name| glob.matches(name)))
        };
        let is_chosen = pass.functions.is_empty() || pass.functions.iter().any(matches);
        if self.skips_unit() || !is_chosen || pass.skip_functions.iter().any(matches) {
            return Some(LEFT_OUT);
        }
        let instruments = self.info.wire.wants.contains(Wants::INSTRUMENTS);
        (instruments && func.flags(func.op()).contains(Flags::NO_INSTRUMENT))
            .then_some("must not be instrumented")
    }
}

impl Context<'_> {
    /// Calls a hook, and turns its error or its panic into a failure.
    pub(crate) fn hook<T>(
        &mut self,
        hook: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T, Failure> {
        let outcome = guard(|| hook(self));
        // The pass may have gone on after an edit of its own had failed.
        self.failure.take().map_or(outcome, Err)
    }

    /// Calls a hook that may edit the whole module.
    pub(crate) fn module_hook(
        &mut self,
        hook: impl FnOnce(&mut Module, &mut Self) -> Result<()>,
    ) -> Result<(), Failure> {
        let module = self.module.take().expect("no function is open");
        let outcome = self.hook(|cx| hook(module, cx));
        self.module = Some(module);
        outcome
    }

    /// Verifies what the hooks so far have done outside functions, and delivers what they said.
    pub(crate) fn settle(&mut self) -> Result<(), Failure> {
        let module = self.module.as_deref().expect("no function is open");
        if self.host.abilities().contains(Abilities::MODULES) {
            for remark in &mut self.remarks {
                let Some(op) = anchored_op(module, remark, None) else { continue };
                remark.anchor = Anchor::Source(location_of(module, op));
                remark.function = remark.function.take().or_else(|| enclosing_symbol(module, op));
            }
        }
        self.host.verify(module)?;
        Ok(self.deliver()?)
    }

    /// Opens a function, lets `edit` work on it, and hands the result to the host.
    pub(crate) fn visit<T>(
        &mut self,
        symbol: Option<&Symbol>,
        edit: impl FnOnce(&mut Function, &mut Self) -> Result<T>,
    ) -> Result<Visit<T>, Failure> {
        let module = self.module.take().ok_or("another function is still open")?;
        let outer_remarks = mem::take(&mut self.remarks);
        let outcome = self.visit_in(module, symbol, edit);
        (self.module, self.remarks) = (Some(module), outer_remarks);
        self.numbering = Rc::default();
        outcome
    }

    fn visit_in<T>(
        &mut self,
        module: &mut Module,
        symbol: Option<&Symbol>,
        edit: impl FnOnce(&mut Function, &mut Self) -> Result<T>,
    ) -> Result<Visit<T>, Failure> {
        let Some(opened) = self.host.open(module, symbol)? else { return Ok(Visit::Absent) };
        let Job { info, setup, unit, .. } = self.job;
        let is_sent = opened.numbering.op_count > 0;
        if is_sent && (setup.verify || info.is_verified) {
            let blame = |fault| format!("sidepass misread the compiler's function: {fault}");
            verify(module, opened.func).map_err(blame)?;
        }
        self.numbering = opened.numbering.clone();
        let mut func = Function::new(module, opened);
        // A function that the pass has made is not done until the pass has edited it.
        let is_own = self.created.contains(&func.symbol());
        if let Some(reason) = self.job.reason_to_skip(&func).filter(|_| !is_own) {
            return Ok(Visit::Skipped(reason));
        }

        let needs_text = is_sent && (setup.dump_ir.is_some() || setup.bisect.is_some());
        let text = |func: &Function| needs_text.then(|| function_text(func, func.op()));
        let before = text(&func).unwrap_or_default();
        let outcome = self.hook(|cx| edit(&mut func, cx));
        self.locate_remarks(&func);
        let checked = (outcome.is_ok() && func.journal.is_edited).then(|| script::check(&mut func));
        let is_frozen = func.flags(func.op()).contains(Flags::FROZEN);
        let after = (func.journal.is_edited && !is_frozen).then(|| text(&func)).flatten();
        let after = after.as_ref().unwrap_or(&before);
        if needs_text && setup.dump_ir.is_some() {
            self.dumps.note_sources(&func, func.op());
            self.dumps.add(func.symbol().name(), &before, after);
        }
        let value = outcome?;
        let Some(checked) = checked else {
            self.deliver()?;
            return Ok(Visit::Seen(value));
        };
        if is_frozen {
            self.take_back_applied(&func);
            self.deliver()?;
            return Ok(Visit::Skipped("the compiler takes no edits there"));
        }
        let dead_blocks = checked.map_err(|violation| Failure::of_edit(&func, violation))?;
        if let Some(folder) = setup.bisect.as_ref().filter(|_| !is_own) {
            let key = format!("{}\t{}\t{}", info.wire.name, unit.source, func.symbol());
            if !bisect::admit(folder, &key, &before, after)? {
                self.remarks.retain(|remark| remark.kind != RemarkKind::Applied);
                self.deliver()?;
                return Ok(Visit::Skipped("left out by bisect"));
            }
        }
        self.deliver()?;
        self.host.commit(&func, &dead_blocks)?;
        Ok(Visit::Seen(value))
    }

    fn take_back_applied(&mut self, func: &Function) {
        self.remarks.retain(|remark| remark.kind != RemarkKind::Applied);
        self.missed(Anchor::Here, "the compiler takes no edit to this function at this place");
        self.locate_remarks(func);
    }

    /// Gives each remark its place and its function, while the ops still exist.
    fn locate_remarks(&mut self, func: &Function) {
        if self.remarks.is_empty() {
            return;
        }
        let (name, symbol) = (func.qualified_name(), func.symbol());
        for remark in &mut self.remarks {
            if let Some(op) = anchored_op(func, remark, Some(func.op())) {
                remark.anchor = Anchor::Source(func.nearest_location(op));
            }
            if remark.function.is_none() {
                (remark.function, remark.symbol) = (Some(name.clone()), Some(symbol.clone()));
            }
        }
    }

    /// Has the host print the diagnostics, and keeps all that was said for the end of the step.
    fn deliver(&mut self) -> Result<()> {
        for mut remark in mem::take(&mut self.remarks) {
            if let Anchor::Source(location) = &remark.anchor {
                remark.location = location.clone();
            }
            if remark.location.file.is_empty() {
                remark.location.file = self.job.unit.source.clone();
            }
            if remark.kind.is_diagnostic() {
                let (location, message) = (remark.location.clone(), remark.message.clone());
                let is_error = remark.kind == RemarkKind::Error;
                self.ask::<()>(Query::Diagnose { is_error, location, message })?;
            }
            self.said.push(remark);
        }
        Ok(())
    }
}

fn anchored_op(module: &Module, remark: &Remark, here: Option<Op>) -> Option<Op> {
    match remark.anchor {
        Anchor::Op(op) => Some(op).filter(|op| op.index() < module.op_count()),
        Anchor::Here => here,
        Anchor::Source(_) => None,
    }
}

fn enclosing_symbol(module: &Module, op: Op) -> Option<String> {
    let mut around = std::iter::successors(Some(op), |&op| module.parent_op(op));
    around.find_map(|op| module.as_str(module.attr(op, "sym_name")?)).map(Into::into)
}
