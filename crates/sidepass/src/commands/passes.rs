//! `sidepass passes`: lists passes and their options.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use sidepass_wire::{PassInfo, Placement};

use crate::output::BOLD;
use crate::pipeline::{Catalog, placement};

#[derive(clap::Args)]
pub struct Args {
    /// Show only these passes
    #[arg(value_name = "PASS")]
    names: Vec<String>,
    /// List the passes of this binary too (repeatable)
    #[arg(long = "server", value_name = "BIN")]
    servers: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let catalog = Catalog::load(&args.servers)?;
    let passes: Vec<&PassInfo> = if args.names.is_empty() {
        catalog.passes().map(|(_, pass)| pass).collect()
    } else {
        args.names.iter().map(|name| Ok(catalog.find(name)?.1)).collect::<Result<_>>()?
    };
    let mut out = anstream::stdout().lock();
    for pass in passes {
        describe(&mut out, pass)?;
    }
    writeln!(out, "\nA pass that sees a compiler's functions also takes at={}", placement::SYNTAX)?;
    Ok(ExitCode::SUCCESS)
}

fn describe(out: &mut impl Write, pass: &PassInfo) -> Result<()> {
    let place = match &pass.placement {
        Placement::File => "sidepass opt".to_owned(),
        Placement::Events => "events".to_owned(),
        other => format!("at={}", placement::print(other)),
    };
    writeln!(out, "{BOLD}{}{BOLD:#} ({place})\n    {}", pass.name, pass.summary)?;
    for option in &pass.options {
        write!(out, "    {BOLD}{}{BOLD:#}=<{}>  {}", option.name, option.kind, option.help)?;
        if !option.default.is_empty() {
            write!(out, " [default: {}]", option.default)?;
        }
        writeln!(out)?;
    }
    Ok(())
}
