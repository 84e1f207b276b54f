//! The programs of `../shared/cases`, at every optimization level.

use anyhow::Result;
use sidepass_harness::cases::{Case, LEVELS};
use sidepass_harness::check_all;

use crate::subject::{Subject, TRANSFORMS};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// An optimization level to try in place of the usual six (repeatable)
    #[arg(long = "level", value_name = "FLAGS", allow_hyphen_values = true)]
    #[arg(default_values = LEVELS)]
    levels: Vec<String>,
    /// Only the cases whose name contains this
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.subject.compilers(TRANSFORMS)? {
        let mut cases = Case::all(&compiler)?;
        cases.retain(|case| case.to_string().contains(&args.filter));
        for level in &args.levels {
            check_all(&cases, |case| case.check(&compiler, level))?;
            println!("{compiler} {level}: {} cases keep their results", cases.len());
        }
    }
    Ok(())
}
