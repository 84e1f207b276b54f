//! Corrupts the messages between a compiler and its passes.

use anyhow::Result;
use sidepass_harness::{Conversation, check_all, test_binary};

use crate::binaries;
use crate::subject::{Hosts, TRANSFORMS};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// The first seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many compiles to corrupt, for each set of passes
    #[arg(long, default_value_t = 2000)]
    count: u64,
}

pub fn run(args: Args) -> Result<()> {
    let sets = [
        (binaries::sidepass()?, TRANSFORMS),
        (test_binary("test-passes")?, &["chatter", "answer"]),
    ];
    for compiler in args.hosts.launched()? {
        for (server, passes) in &sets {
            let conversation = Conversation::new(&compiler, server, passes)?;
            let seeds = args.seed..args.seed + args.count;
            let failures = check_all(seeds, |seed| conversation.check(*seed))?;
            println!(
                "{compiler}, {}: no crash in {} corrupted compiles, of which {} end in an error",
                passes.join(" and "),
                args.count,
                failures.iter().filter(|failed| **failed).count()
            );
        }
    }
    Ok(())
}
