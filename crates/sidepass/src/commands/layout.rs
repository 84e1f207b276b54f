//! `sidepass layout`: from the facts of `struct-facts` to a plan, a patch or a check of sizes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use sidepass_layout::{Baseline, Plan, Program};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Decide which structs may be reordered, and how
    Plan {
        /// The folder that `-p struct-facts:dir=FACTS` wrote
        facts: PathBuf,
        /// Write the plan here; the pins and kept orders of a plan that is there carry over
        #[arg(short, long, value_name = "PLAN")]
        output: Option<PathBuf>,
    },
    /// Print a plan as a patch to the source; exits with 1 if a struct is left out
    Patch {
        /// What `sidepass layout plan` wrote
        plan: PathBuf,
        /// Write the patch here
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Exit with 1 if a struct has grown past a baseline
    Check {
        /// The folder that `-p struct-facts:dir=FACTS` wrote
        facts: PathBuf,
        /// The file of sizes
        #[arg(long, value_name = "FILE")]
        baseline: PathBuf,
        /// Write today's sizes into the baseline
        #[arg(long)]
        save: bool,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let problems = match args.action {
        Action::Plan { facts, output } => plan(&facts, output.as_deref()).map(|()| Vec::new())?,
        Action::Patch { plan, output } => {
            let patch = sidepass_layout::patch(&Plan::read(&plan)?, &env::current_dir()?)?;
            output::write_to(output.as_deref(), &patch.diff)?;
            patch.left_out
        }
        Action::Check { facts, baseline, save: true } => {
            output::write_file(
                &baseline,
                Baseline::of(&Program::read(&facts)?).to_string().as_bytes(),
            )?;
            Vec::new()
        }
        Action::Check { facts, baseline, save: false } => {
            Baseline::read(&baseline)?.grown(&Program::read(&facts)?)
        }
    };
    problems.iter().for_each(output::error);
    Ok(ExitCode::from(u8::from(!problems.is_empty())))
}

fn plan(facts: &Path, path: Option<&Path>) -> Result<()> {
    let program = Program::read(facts)?;
    let has_content =
        |path: &&Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let earlier = path.filter(has_content).map(Plan::read).transpose();
    let earlier = earlier.context("the old plan may hold your edits; mend it or delete it")?;
    let (plan, warnings) = Plan::new(&program, earlier.as_ref());
    warnings.iter().for_each(output::warning);
    output::write_to(path, plan.to_string().as_bytes())?;
    output::note(plan.summary());
    Ok(())
}
