//! Calls the hooks of one pass, whoever the host is, and delivers what they say.

use glob::Pattern;
use sidepass_ir::host::Flags;
use sidepass_ir::{Block, Module, Op};
use sidepass_wire::{Location, PassSetup, Query, Setup, Unit, Wants};

use super::Link;
use super::failure::{Failure, guard};
use crate::files::{append_lines, unit_stem};
use crate::pass::DynPass;
use crate::snapshot::Numbering;
use crate::{Anchor, Context, Function, Info, Remark, RemarkKind, Result, script};

pub(super) struct Runner<'a> {
    pub pass: &'a mut dyn DynPass,
    pub pass_setup: &'a PassSetup,
    pub cx: Context<'a>,
}

pub(crate) fn location_of(module: &Module, op: Op) -> Location {
    let pos = module.pos(op);
    let file = pos.file.map(|file| module.str(file).to_owned()).unwrap_or_default();
    Location::new(file, pos.line, pos.column)
}

/// Starts the names of a pass's dumps. The pass's position tells two runs of it apart.
pub(super) fn dump_stem(unit: &Unit, setup: &Setup, index: usize) -> String {
    format!("{}.{}-{}", unit_stem(&unit.source), index + 1, setup.passes[index].name)
}

/// Appends a pass's remarks to the file for them, if there is one.
pub(super) fn write_remarks(setup: &Setup, index: usize, remarks: &[Remark]) -> Result<()> {
    let Some(path) = &setup.remarks else { return Ok(()) };
    let remarks = remarks.iter().filter(|remark| !remark.kind.is_diagnostic());
    let lines: String = remarks.map(|remark| remark.to_line(&setup.passes[index].name)).collect();
    if lines.is_empty() { Ok(()) } else { append_lines(path, &lines) }
}

impl<'a> Runner<'a> {
    pub fn new(
        (info, pass): (&'a Info, &'a mut dyn DynPass),
        pass_setup: &'a PassSetup,
        unit: &'a Unit,
    ) -> Self {
        let options = &pass_setup.options;
        let cx = Context { info, options, unit, link: None, numbering: None, remarks: Vec::new() };
        Self { pass, pass_setup, cx }
    }

    pub fn with_host(mut self, link: &'a mut dyn Link, numbering: Option<&'a Numbering>) -> Self {
        (self.cx.link, self.cx.numbering) = (Some(link), numbering);
        self
    }

    /// Runs a hook that has no function.
    pub fn hook(
        &mut self,
        hook: impl FnOnce(&mut dyn DynPass, &mut Context) -> Result<()>,
    ) -> Result<(), Failure> {
        guard(|| hook(self.pass, &mut self.cx))
    }

    pub fn reason_to_skip(&self, func: &Function) -> Option<&'static str> {
        let symbol = func.symbol();
        let matches = |glob: &String| {
            Pattern::new(glob)
                .is_ok_and(|glob| glob.matches(func.name()) || glob.matches(symbol.name()))
        };
        let PassSetup { functions, skip_functions, .. } = self.pass_setup;
        if skip_functions.iter().any(matches)
            || !(functions.is_empty() || functions.iter().any(matches))
        {
            Some("left out by the configuration")
        } else if self.cx.info.wants.contains(Wants::INSTRUMENTS)
            && func.flags(func.op()).contains(Flags::NO_INSTRUMENT)
        {
            Some("must not be instrumented")
        } else {
            None
        }
    }

    /// Runs the pass on a function. If it made an edit, and a valid one, gives the deleted blocks.
    pub fn function(&mut self, func: &mut Function) -> Result<Option<Vec<Block>>, Failure> {
        self.hook(|pass, cx| pass.run(func, cx))?;
        self.locate_remarks(func, Some(func.op()), |_| Some(func.name().into()));
        if !func.journal.is_edited {
            return Ok(None);
        }
        script::check(func).map(Some).map_err(|violation| self.blame(func, violation))
    }

    pub fn blame(&self, func: &Function, violation: sidepass_ir::Violation) -> Failure {
        let op = func.journal.located_at.get(&violation.op).copied().unwrap_or(violation.op);
        Failure::invalid_edit(func, violation, self.locate(func, op, Some(func.op())))
    }

    fn locate(&self, module: &Module, op: Op, fallback: Option<Op>) -> Location {
        let op = fallback.filter(|_| module.pos(op).line == 0).unwrap_or(op);
        // The compiler knows no place for a new op, but it does for the function.
        let handle_of = |op| self.cx.numbering?.location_handle(op);
        let handle = handle_of(op).or_else(|| handle_of(fallback?));
        location_of(module, op).with_handle(handle.unwrap_or(0))
    }

    /// Gives each remark about an op its place and function, while the ops still exist.
    pub fn locate_remarks(
        &mut self,
        module: &Module,
        here: Option<Op>,
        function_of: impl Fn(Option<Op>) -> Option<String>,
    ) {
        let mut remarks = std::mem::take(&mut self.cx.remarks);
        for remark in &mut remarks {
            let op = match remark.anchor {
                Anchor::Op(op) => {
                    Some(op).filter(|op| sidepass_ir::Id::index(*op) < module.op_count())
                }
                Anchor::Here => here,
                Anchor::Source(_) => None,
            };
            if let Some(op) = op {
                remark.anchor = Anchor::Source(self.locate(module, op, here));
            }
            remark.function = remark.function.take().or_else(|| function_of(op));
        }
        self.cx.remarks = remarks;
    }

    /// Has the compiler print the diagnostics, and gives all that the pass has said.
    pub fn deliver(&mut self) -> Result<Vec<Remark>> {
        let mut remarks = std::mem::take(&mut self.cx.remarks);
        for remark in &mut remarks {
            if let Anchor::Source(location) = &remark.anchor {
                remark.location = location.clone();
            }
            if remark.location.file.is_empty() {
                remark.location.file = self.cx.unit.source.clone();
            }
            if remark.kind.is_diagnostic() {
                let (location, message) = (remark.location.clone(), remark.message.clone());
                let is_error = remark.kind == RemarkKind::Error;
                self.cx.try_ask::<()>(Query::Diagnose { is_error, location, message })?;
            }
        }
        Ok(remarks)
    }
}
