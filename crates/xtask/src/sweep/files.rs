//! The file tests, in any compiler.

use anyhow::Result;
use sidepass_harness::{FileTest, check_all};

use crate::subject::Hosts;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Only the tests whose path contains this
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.hosts.launched()? {
        let mut tests = FileTest::all(&compiler)?;
        tests.retain(|test| test.to_string().contains(&args.filter));
        check_all(&tests, |test| test.check(&compiler))?;
        println!("{compiler}: {} file tests pass", tests.len());
    }
    Ok(())
}
