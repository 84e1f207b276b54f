//! `sidepass bisect`: finds the edit that makes a build-and-test command fail, and shows it.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use sidepass_diff::DiffOptions;

use super::diff::write_section;
use crate::bisect::{self, Edit, Trials};
use crate::format;
use crate::output::{self, BOLD};
use crate::pipeline::parse_timeout;

#[derive(clap::Args)]
pub struct Args {
    /// Count a run that takes longer as a failure
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = parse_timeout)]
    timeout_ms: Option<u64>,
    /// Show what the command prints
    #[arg(short, long)]
    verbose: bool,
    /// A command that rebuilds from scratch through `sidepass cc`, tests, and fails if the test does
    #[arg(required = true, trailing_var_arg = true, value_name = "TEST")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let timeout = args.timeout_ms.filter(|&ms| ms > 0).map(Duration::from_millis);
    let trials = Trials::new(args.command, timeout, args.verbose)?;
    let spinner = (!args.verbose).then(|| output::spinner(""));
    let mut runs = 0;
    let mut attempt = |allowed: Option<&[Edit]>| {
        runs += 1;
        if let Some(spinner) = &spinner {
            let count = allowed.map_or("all".to_owned(), |edits| edits.len().to_string());
            spinner.set_message(format!("run {runs}, with {count} edits"));
        }
        trials.run(allowed)
    };

    let all = attempt(None)?;
    ensure!(all.failed, "the test passes with every edit applied, so there is nothing to find");
    ensure!(
        !all.edits.is_empty(),
        "the test fails, but no pass changed a function; it must compile through `sidepass cc`{}",
        trials.last_output()
    );
    let none = attempt(Some(&[]))?;
    ensure!(
        !none.edits.is_empty(),
        "the second run compiled nothing; the command must rebuild each time, as `make -B` does"
    );
    ensure!(!none.failed, "the test fails even with no edit applied{}", trials.last_output());
    let edits = Vec::from_iter(all.edits);
    let culprits = bisect::culprits(&edits, |allowed| Ok(attempt(Some(allowed))?.failed))?;
    drop(spinner);

    let mut out = anstream::stdout().lock();
    let which = match culprits.len() {
        1 => "this edit alone".to_owned(),
        count => format!("these {count} edits together"),
    };
    writeln!(out, "The test fails with {which}, of {} ({runs} runs).", edits.len())?;
    for edit in &culprits {
        show(&mut out, edit, &trials)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show(out: &mut impl Write, edit: &Edit, trials: &Trials) -> Result<()> {
    let [pass, file, function] = edit.parts();
    writeln!(out, "\n{BOLD}pass '{pass}' in function '{function}' of {file}{BOLD:#}")?;
    let [before, after] = trials.dumps(edit).map(|dump| format::load_to_compare(&dump));
    let changes = format::diff(before?, after?, &DiffOptions::default())?;
    Ok(changes.sections.iter().try_for_each(|section| write_section(out, section))?)
}
