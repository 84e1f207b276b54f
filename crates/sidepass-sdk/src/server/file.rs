//! Runs a pass on a file, for `sidepass opt` and for tests.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use sidepass_ir::Module;
use sidepass_wire::{Events, OnError, Placement, Setup, Unit, Wants};

use super::Server;
use super::exchange::{export_module, import_module};
use crate::context::{Dumps, Job, Visit};
use crate::failure::{Failure, describe};
use crate::files::write_atomically;
use crate::hosts::{Check, File};
use crate::pass::DynPass;
use crate::{Context, Info, OwnedInfo, Remark, RemarkKind, Result};

/// One pass of a setup, to be run on one file.
pub struct FileRun<'a> {
    /// The passes, and where remarks and dumps go.
    pub setup: &'a Setup,
    /// Which of its passes.
    pub index: usize,
    /// The file's name.
    pub source: &'a str,
    /// The rules of the file's format, which the pass must keep.
    pub check: Check<'a>,
}

impl FileRun<'_> {
    /// Runs the pass, verifies the result, writes remarks and dumps, and prints diagnostics and
    /// statistics. Gives all that the pass said.
    pub fn run(&self, server: &mut Server, module: &mut Module) -> Result<Vec<Remark>> {
        let started = Instant::now();
        let (info, pass) = server.find(self.name()?)?;
        let said = self.step(info, module, |cx| run_hooks(pass, cx))?;
        if let Some(said) = said.as_ref().filter(|_| self.setup.stats) {
            let count = |kind| said.iter().filter(|remark| remark.kind == kind).count();
            let (applied, missed) = (count(RemarkKind::Applied), count(RemarkKind::Missed));
            let (name, source, ms) =
                (self.name()?, self.source, started.elapsed().as_secs_f64() * 1e3);
            eprintln!("sidepass: {name}: {source}: {applied} applied, {missed} missed, {ms:.1} ms");
        }
        Ok(said.unwrap_or_default())
    }

    /// Runs a pass of a user's binary, which reads and writes a file.
    pub fn run_in(&self, binary: &Path, module: &mut Module) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [input, output, remarks] =
            ["in.mlir", "out.mlir", "remarks"].map(|it| folder.path().join(it));
        // Its remarks count only once its result has been checked here.
        let mut setup =
            Setup { remarks: Some(remarks.clone()), dump_ir: None, ..self.setup.clone() };
        for (_, other) in setup.passes.iter_mut().enumerate().filter(|it| it.0 != self.index) {
            // An older binary could not read what a newer one's passes ask for.
            (other.wants, other.events) = (Wants::empty(), Events::empty());
        }
        let transform = |module: &mut Module, _: &mut Context| {
            fs::write(&input, export_module(module))?;
            let mut command = Command::new(binary);
            command.arg("transform").args([&setup.to_flag(), &self.index.to_string(), self.source]);
            let status = command.args([&input, &output]).status();
            let status =
                status.map_err(|error| format!("cannot start {}: {error}", binary.display()))?;
            if !status.success() {
                return Err(format!("{} ended with {status}", binary.display()).into());
            }
            *module = import_module(&fs::read_to_string(&output)?)?;
            Ok(())
        };
        let info = OwnedInfo::from(Info::new("")).name(self.name()?);
        if self.step(&info, module, |cx| cx.module_hook(transform))?.is_some() && remarks.exists() {
            let unit = Unit::of_file(self.source);
            self.job(&info, &unit).write_remarks(&fs::read_to_string(remarks)?)?;
        }
        Ok(())
    }

    fn name(&self) -> Result<&str> {
        Ok(&self.setup.passes.get(self.index).ok_or("the setup has no such pass")?.name)
    }

    fn job<'a>(&'a self, info: &'a OwnedInfo, unit: &'a Unit) -> Job<'a> {
        Job { info, setup: self.setup, index: self.index, unit }
    }

    /// Gives `None` if the pass failed and was skipped.
    fn step(
        &self,
        info: &OwnedInfo,
        module: &mut Module,
        body: impl FnOnce(&mut Context) -> Result<(), Failure>,
    ) -> Result<Option<Vec<Remark>>> {
        let (unit, name) = (Unit::of_file(self.source), self.name()?);
        let (job, mut host, mut dumps) =
            (self.job(info, &unit), File::new(self.check), Dumps::default());
        dumps.direct_to(job);
        let outcome = job.step(&mut host, module, &mut dumps, body);
        dumps.write()?;
        let said = match outcome {
            Ok(said) => said,
            Err(Failure { what, notes, location }) => {
                let message = describe(&format!("pass '{name}'"), what, &notes, location.as_ref());
                if self.setup.on_error == OnError::Fail {
                    return Err(message.into());
                }
                eprintln!("sidepass: warning: {message}\nnote: the pass was skipped");
                return Ok(None);
            }
        };
        for (is_error, location, message) in &host.diagnostics {
            // A graph has no lines.
            let place =
                if location.line == 0 { location.file.clone() } else { location.to_string() };
            eprintln!("{place}: {}: {message}", if *is_error { "error" } else { "warning" });
        }
        if host.diagnostics.iter().any(|&(is_error, ..)| is_error) {
            return Err(format!("pass '{name}' found errors").into());
        }
        Ok(Some(said))
    }
}

fn run_hooks(pass: &mut dyn DynPass, cx: &mut Context) -> Result<(), Failure> {
    cx.hook(|cx| pass.begin_unit(cx))?;
    cx.module_hook(|module, cx| pass.run_module(module, cx))?;
    let Job { info, unit, .. } = cx.job;
    if info.wire.placement != Placement::File {
        cx.settle()?;
        let mut count = 0;
        while !matches!(cx.visit(None, |func, cx| pass.run(func, cx))?, Visit::Absent) {
            count += 1;
        }
        if count == 0 {
            let (name, source) = (&info.wire.name, &unit.source);
            eprintln!(
                "sidepass: note: pass '{name}' saw no function, as {source} has no 'host.func'"
            );
        }
    }
    if info.wire.wants.contains(Wants::WHOLE_UNIT) {
        cx.hook(|cx| pass.run_unit(cx))?;
    }
    cx.hook(|cx| pass.end_unit(cx))
}

/// `BIN transform SETUP INDEX SOURCE IN OUT`: runs a user's pass for `sidepass opt`.
pub(super) fn transform(server: &mut Server, args: &[OsString]) -> Result<()> {
    let [setup, index, source, input, output] = args else {
        return Err("usage: transform SETUP INDEX SOURCE IN OUT".into());
    };
    let (setup, source) = (Setup::from_flag(&setup.to_string_lossy())?, source.to_string_lossy());
    let mut module = import_module(&fs::read_to_string(input)?)?;
    let index = index.to_string_lossy().parse()?;
    FileRun { setup: &setup, index, source: &source, check: &|_| Ok(()) }
        .run(server, &mut module)?;
    write_atomically(Path::new(output), export_module(&mut module).as_bytes())
}
