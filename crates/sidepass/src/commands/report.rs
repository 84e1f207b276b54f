//! `sidepass report`: shows a file of remarks as a table, or as SARIF.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::output;
use crate::report::{self, Kind};

#[derive(clap::Args)]
pub struct Args {
    /// Files that --remarks wrote; - is stdin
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
    let mut remarks = Vec::new();
    for file in &args.files {
        remarks.extend(report::read(file)?);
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
