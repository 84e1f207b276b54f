//! `sidepass report`: shows a file of remarks as a table or as SARIF, or shows a loop profile.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use sidepass_passes::profile::Profile;

use crate::document::Source;
use crate::report::{self, Kind};
use crate::{output, profile_report};

#[derive(clap::Args)]
pub struct Args {
    /// Files that --remarks wrote, or loop profiles; - is stdin
    #[arg(required = true, value_name = "REMARKS")]
    files: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// The same as --format sarif
    #[arg(long, conflicts_with = "format")]
    sarif: bool,
    /// Keep only the remarks of this pass (repeatable)
    #[arg(short = 'p', long = "pass", value_name = "NAME")]
    passes: Vec<String>,
    /// Keep only remarks of this kind (repeatable)
    #[arg(long = "kind", value_enum, value_name = "KIND")]
    kinds: Vec<Kind>,
    /// Write to this file, and not to stdout
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Sarif,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let sources: Vec<Source> =
        args.files.iter().map(|file| report::open(file)).collect::<Result<_>>()?;
    if sources.iter().any(|source| Profile::is_one(source.whole().text)) {
        return show_profiles(&args, &sources);
    }
    let mut remarks = Vec::new();
    for source in &sources {
        remarks.extend(report::read(source)?);
    }
    remarks.retain(|remark| {
        (args.passes.is_empty() || args.passes.contains(&remark.pass))
            && (args.kinds.is_empty() || args.kinds.contains(&remark.kind))
    });
    // A parallel build writes them in any order.
    remarks.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    let text = if args.sarif || args.format == Format::Sarif {
        report::sarif(&remarks)
    } else {
        report::table(&remarks)
    };
    output::write_to(args.output.as_deref(), text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn show_profiles(args: &Args, sources: &[Source]) -> Result<ExitCode> {
    let is_plain = !args.sarif
        && args.format == Format::Table
        && args.passes.is_empty()
        && args.kinds.is_empty();
    ensure!(
        is_plain,
        "--format sarif, --pass and --kind are for remarks, and not for a loop profile"
    );
    let mut profile = Profile::default();
    for source in sources {
        profile.add(source.whole().text).map_err(|error| anyhow!("{}:{error}", source.name))?;
    }
    output::write_to(args.output.as_deref(), profile_report::text(&profile).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
