//! Generated compare loops.

use std::collections::BTreeMap;

use anyhow::Result;
use sidepass_harness::{check_all, compare_loops};

use crate::subject::Subject;

const LOOPS_PER_PROGRAM: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs, of 100 loops each
    #[arg(long, default_value_t = 30)]
    count: u64,
    /// List each plain compare loop that was not widened
    #[arg(long)]
    missed: bool,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.subject.compilers(&["widen-compare"])? {
        let check = |seed: &u64| compare_loops::check(&compiler, *seed, LOOPS_PER_PROGRAM);
        let verdicts = check_all(args.seed..args.seed + args.count, check)?;
        let verdicts: Vec<_> = verdicts.into_iter().flatten().collect();
        println!(
            "{compiler}: {} loops keep their results; {} of the {} plain ones were widened",
            args.count as usize * LOOPS_PER_PROGRAM,
            verdicts.iter().filter(|verdict| verdict.widened).count(),
            verdicts.len(),
        );
        let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for verdict in verdicts.iter().filter(|verdict| !verdict.widened) {
            let reason = verdict.reason.as_deref().unwrap_or("(no remark)");
            by_reason.entry(reason).or_default().push(&verdict.description);
        }
        for (reason, loops) in by_reason {
            println!("{:6} {reason}", loops.len());
            if args.missed {
                loops.iter().for_each(|description| println!("         {description}"));
            }
        }
    }
    Ok(())
}
