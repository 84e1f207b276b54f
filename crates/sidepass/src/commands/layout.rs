//! `sidepass layout`: from the facts of `struct-facts` to a report, a plan, a patch or a check of sizes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use sidepass_layout::{Baseline, Plan, Profile, Program, Report, Wishes};

use crate::config::Config;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Rank the structs by the bytes that reordering would save, and show what blocks each
    Report {
        #[command(flatten)]
        facts: Facts,
        /// Draw this many structs
        #[arg(long, value_name = "N", default_value_t = 10)]
        top: usize,
    },
    /// Decide which structs may be reordered, and how
    Plan {
        #[command(flatten)]
        facts: Facts,
        /// Write the plan here; the pins and kept orders of a plan that is there carry over
        #[arg(short, long, value_name = "PLAN")]
        output: Option<PathBuf>,
        /// For tests: give each accepted struct a random legal order, with gaps
        #[arg(long, value_name = "SEED")]
        shuffle: Option<u64>,
    },
    /// Print a plan as a patch to the source; exits with 1 if a struct is left out
    Patch {
        /// What `sidepass layout plan` wrote
        plan: PathBuf,
        /// Give this struct its smallest order too, though that is not proved safe
        #[arg(long, value_name = "STRUCT")]
        also: Vec<String>,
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

#[derive(clap::Args)]
struct Facts {
    /// The folder that `-p struct-facts:dir=FACTS` wrote
    facts: PathBuf,
    /// What a program that was built with `-p struct-profile` wrote
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Read the allocators from this file, and not from the nearest sidepass.toml
    #[arg(long, value_name = "FILE", env = "SIDEPASS_CONFIG")]
    config: Option<PathBuf>,
}

impl Facts {
    fn read(&self) -> Result<(Program, Option<Profile>)> {
        let profile = self.profile.as_deref().map(Profile::read).transpose()?;
        let program = Program::read(&self.facts)?;
        let config = match &self.config {
            Some(path) => Config::read(path)?,
            None => Config::nearest(program.first_source())?.unwrap_or_default(),
        };
        Ok((program.with_allocators(config.layout.allocators), profile))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let problems = match args.action {
        Action::Plan { facts, output, shuffle } => {
            plan(&facts, output.as_deref(), shuffle).map(|()| Vec::new())?
        }
        Action::Report { facts, top } => report(&facts, top).map(|()| Vec::new())?,
        Action::Patch { plan, also, output } => {
            let plan = Plan::read(&plan)?;
            if !plan.is_proved() {
                output::warning(
                    "an earlier sidepass chose these orders or gathered their facts, and proved less",
                );
            }
            let patch = sidepass_layout::patch(&plan, &also, &env::current_dir()?)?;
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

fn report(facts: &Facts, top: usize) -> Result<()> {
    let (program, profile) = facts.read()?;
    let profile = profile.as_ref();
    let (plan, warnings) = Plan::new(&program, Wishes { profile, ..Wishes::default() });
    warnings.iter().for_each(output::warning);
    output::write_to(None, Report::new(&program, &plan, profile, top).to_string().as_bytes())
}

fn plan(facts: &Facts, path: Option<&Path>, shuffle: Option<u64>) -> Result<()> {
    let (program, profile) = facts.read()?;
    let has_content =
        |path: &&Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let earlier = path.filter(has_content).map(Plan::read).transpose();
    let earlier = earlier.context("the old plan may hold your edits; mend it or delete it")?;
    let wishes = Wishes { earlier: earlier.as_ref(), profile: profile.as_ref(), shuffle };
    let (plan, warnings) = Plan::new(&program, wishes);
    warnings.iter().for_each(output::warning);
    output::write_to(path, plan.to_string().as_bytes())?;
    output::note(plan.summary());
    Ok(())
}
