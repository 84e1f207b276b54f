//! Runs a pass with a file as its host, for `sidepass opt` and for tests.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use sidepass_ir::host::Opcode;
use sidepass_ir::text::{self, PrintOptions};
use sidepass_ir::{Module, Op, verify};
use sidepass_wire::{OnError, Setup, Unit};

use super::Server;
use super::dumps::write_pair;
use super::exchange::{export_module, import_module};
use super::failure::{Failure, describe};
use super::runner::{Runner, dump_stem, location_of, write_remarks};
use crate::files::write_atomically;
use crate::{Function, Remark, RemarkKind, Result, Stage};

/// One pass of a setup, to be run on one file.
pub struct FileRun<'a> {
    /// The passes, and where remarks and dumps go.
    pub setup: &'a Setup,
    /// Which of its passes.
    pub index: usize,
    /// The file's name.
    pub source: &'a str,
}

impl FileRun<'_> {
    /// Runs the pass, verifies the result, writes remarks and dumps, and prints diagnostics and
    /// statistics. Gives all that the pass said.
    pub fn run(&self, server: &mut Server, module: &mut Module) -> Result<Vec<Remark>> {
        let (setup, started) = (self.setup, Instant::now());
        let pass_setup = setup.passes.get(self.index).ok_or("the setup has no such pass")?;
        let (name, unit) = (&pass_setup.name, Unit::of_file(self.source));
        let mut runner = Runner::new(server.find(name)?, pass_setup, &unit);
        let print = |module: &Module| text::print(module, &PrintOptions::default());
        let before = setup.dump_ir.as_ref().map(|folder| (folder, print(module)));
        let unchanged = (setup.on_error == OnError::Skip).then(|| module.clone());

        let outcome = run_hooks(&mut runner, module);
        if let Some((folder, before)) = before {
            write_pair(folder, &dump_stem(&unit, setup, self.index), &before, &print(module))?;
        }
        if let Err(Failure { what, notes, location }) = outcome {
            let message = describe(&format!("pass '{name}'"), what, &notes, location.as_ref());
            let Some(unchanged) = unchanged else { return Err(message.into()) };
            eprintln!("sidepass: warning: {message}\nnote: the pass was skipped");
            *module = unchanged;
            return Ok(Vec::new());
        }
        let remarks = runner.deliver()?;
        write_remarks(setup, self.index, &remarks)?;
        if setup.stats {
            let count = |kind| remarks.iter().filter(|remark| remark.kind == kind).count();
            let (applied, missed) = (count(RemarkKind::Applied), count(RemarkKind::Missed));
            let (source, ms) = (self.source, started.elapsed().as_secs_f64() * 1e3);
            eprintln!("sidepass: {name}: {source}: {applied} applied, {missed} missed, {ms:.1} ms");
        }
        print_diagnostics(name, &remarks)?;
        Ok(remarks)
    }
}

fn run_hooks(runner: &mut Runner, module: &mut Module) -> Result<(), Failure> {
    runner.hook(|pass, cx| pass.begin_unit(cx))?;
    runner.hook(|pass, cx| pass.run_module(module, cx))?;
    runner.locate_remarks(module, None, |op| enclosing_symbol(module, op?));
    if let Err(violation) = verify(module, module.root()) {
        let location = Some(location_of(module, violation.op));
        return Err(Failure {
            what: "made an invalid edit",
            notes: vec![violation.message],
            location,
        });
    }
    if runner.cx.info.stage != Stage::File {
        run_on_functions(runner, module)?;
    }
    runner.hook(|pass, cx| pass.end_unit(cx))
}

fn run_on_functions(runner: &mut Runner, module: &mut Module) -> Result<(), Failure> {
    let is_function = |&op: &Op| Opcode::of(module, op) == Some(Opcode::Func);
    let functions: Vec<Op> = module.walk(module.root()).filter(is_function).collect();
    if functions.is_empty() {
        let (name, source) = (runner.cx.info.name, &runner.cx.unit.source);
        eprintln!("sidepass: note: pass '{name}' saw no function, as {source} has no 'host.func'");
    }
    let mut said = std::mem::take(&mut runner.cx.remarks);
    for op in functions {
        let mut func = Function::new(module, op);
        if runner.reason_to_skip(&func).is_none() {
            runner.function(&mut func)?;
            said.append(&mut runner.cx.remarks);
        }
    }
    runner.cx.remarks = said;
    Ok(())
}

fn enclosing_symbol(module: &Module, op: Op) -> Option<String> {
    let mut around = std::iter::successors(Some(op), |&op| module.parent_op(op));
    around.find_map(|op| module.as_str(module.attr(op, "sym_name")?)).map(Into::into)
}

fn print_diagnostics(pass: &str, remarks: &[Remark]) -> Result<()> {
    for remark in remarks.iter().filter(|remark| remark.kind.is_diagnostic()) {
        eprintln!("{}: {}: {}", remark.location, remark.kind.as_str(), remark.message);
    }
    if remarks.iter().any(|remark| remark.kind == RemarkKind::Error) {
        return Err(format!("pass '{pass}' found errors").into());
    }
    Ok(())
}

/// `BIN transform SETUP INDEX SOURCE IN OUT`: runs a user's pass for `sidepass opt`.
pub(super) fn transform(server: &mut Server, args: &[OsString]) -> Result<()> {
    let [setup, index, source, input, output] = args else {
        return Err("usage: transform SETUP INDEX SOURCE IN OUT".into());
    };
    let (setup, source) = (Setup::from_flag(&setup.to_string_lossy())?, source.to_string_lossy());
    let mut module = import_module(&std::fs::read_to_string(input)?)?;
    let index = index.to_string_lossy().parse()?;
    FileRun { setup: &setup, index, source: &source }.run(server, &mut module)?;
    write_atomically(Path::new(output), export_module(&mut module).as_bytes())
}
