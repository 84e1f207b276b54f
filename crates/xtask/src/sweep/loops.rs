//! Generated loops: those for `widen-compare`, and those for `widen-search`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sidepass_harness::generated_loops::Verdict;
use sidepass_harness::{Compiler, check_all};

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
    /// List each plain loop that was not widened
    #[arg(long)]
    missed: bool,
}

pub type Check = fn(&Compiler, u64, usize) -> Result<Vec<Verdict>>;

pub fn run(args: Args, pass: &str, check: Check) -> Result<()> {
    for compiler in args.subject.compilers(&[pass])? {
        let check = |seed: &u64| check(&compiler, *seed, LOOPS_PER_PROGRAM);
        let verdicts = check_all(args.seed..args.seed + args.count, check)?;
        let verdicts: Vec<_> = verdicts.into_iter().flatten().collect();
        println!(
            "{compiler}: {} loops keep their results",
            args.count as usize * LOOPS_PER_PROGRAM
        );
        for kind in verdicts.iter().map(|verdict| &verdict.kind).collect::<BTreeSet<_>>() {
            let of_kind = || verdicts.iter().filter(|verdict| verdict.kind == *kind);
            let (widened, all) =
                (of_kind().filter(|verdict| verdict.widened).count(), of_kind().count());
            println!("  {kind}: {widened} of the {all} with no planted obstacle were widened");
        }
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
