//! Random programs from csmith.

use anyhow::{Result, ensure};
use sidepass_harness::check_all;
use sidepass_harness::csmith::{self, Verdict};

use crate::subject::{Subject, TRANSFORMS};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The first seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to compare; one that never ends does not count
    #[arg(long, default_value_t = 300)]
    count: u64,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.subject.compilers(TRANSFORMS)? {
        let (mut next, mut compared, mut total_edits) = (args.seed, 0, 0);
        while compared < args.count {
            let seeds = next..next + args.count - compared;
            next = seeds.end;
            for verdict in check_all(seeds, |seed| csmith::check(&compiler, *seed))? {
                if let Verdict::Same { edits } = verdict {
                    compared += 1;
                    total_edits += edits;
                }
            }
        }
        let endless = next - args.seed - compared;
        println!(
            "{compiler}: {compared} programs keep their results after {total_edits} edits; \
             {endless} more never end"
        );
        ensure!(total_edits > 0, "no pass made an edit, so the run shows nothing");
    }
    Ok(())
}
