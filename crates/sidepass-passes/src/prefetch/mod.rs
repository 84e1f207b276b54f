//! `prefetch`: asks for memory early, where the hardware cannot foresee the address.

mod descent;
mod formulas;
mod indirect;

use sidepass_sdk::prelude::*;

use crate::profile::{Advice, DEFAULT_DISTANCE, DESCENT, Guide, PROFILE, STALE};
use crate::wide_loads::{self, MOST_LOOPS, OVER_BUDGET};
use descent::Descent;
use indirect::Indirect;

const DISTANCE: Opt<i64> = Opt::integer(
    "distance",
    DEFAULT_DISTANCE,
    "How many iterations ahead a[b[i]] is fetched, from 1 to 1024",
);

/// More would compete for the buffers that hold the misses.
const MOST_SITES: usize = 4;

#[derive(Default)]
pub struct Prefetch {
    guide: Guide,
}

/// Accesses that one piece of new code serves.
pub enum Site {
    Indirect(Indirect),
    Descent(Descent),
}

impl Site {
    pub fn kind(&self) -> &'static str {
        match self {
            Site::Indirect(_) => "an indirect access",
            Site::Descent(_) => DESCENT,
        }
    }

    /// The loads and stores that would gain. There is at least one.
    pub fn accesses(&self) -> Vec<Op> {
        match self {
            Site::Indirect(indirect) => vec![indirect.access],
            Site::Descent(descent) => descent.accesses(),
        }
    }
}

/// There is at least one.
pub fn sites(func: &Function, inside: &Loop) -> Result<Vec<Site>, Decline> {
    let mut sites = match Descent::find(func, inside) {
        Some(descent) => vec![Site::Descent(descent?)],
        None => Indirect::find(func, inside)?.into_iter().map(Site::Indirect).collect(),
    };
    sites.truncate(MOST_SITES);
    wide_loads::page_bytes(func)?;
    if func.flags(func.op()).contains(Flags::OPTIMIZE_SIZE) {
        return Err(Decline("the function is optimized for size"));
    }
    Ok(sites)
}

impl Pass for Prefetch {
    const INFO: Info = Info::new("prefetch")
        .summary("Fetches a[b[i]], and both children in the descent of a tree, ahead of time")
        .stage(Stage::Loop)
        .options(&[PROFILE.spec(), DISTANCE.spec()])
        .loops_only();

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        if !(1..=1024).contains(&cx.option(&DISTANCE)) {
            return Err("the option 'distance' must be from 1 to 1024".into());
        }
        self.guide.load(cx)
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (advice, distance) = (self.guide.advice(func), cx.option(&DISTANCE));
        let mut chosen = Vec::new();
        for inside in func.loops().iter().rev() {
            let found = sites(func, inside).and_then(|sites| match &advice {
                Some(advice) => those_that_gain(advice, inside, sites, distance),
                None => those_that_look_good(func, inside, sites),
            });
            match found {
                Ok(sites) if chosen.len() < MOST_LOOPS => chosen.push(sites),
                found => {
                    _ = cx.missed(func.loop_anchor(inside), found.err().unwrap_or(OVER_BUDGET))
                }
            }
        }
        for site in chosen.iter().flatten() {
            let page_bytes = wide_loads::page_bytes(func)?;
            match site {
                Site::Indirect(indirect) => indirect.build(func, distance, page_bytes),
                Site::Descent(descent) => descent.build(func, page_bytes),
            }
            cx.applied(site.accesses()[0], format!("prefetches {}", site.kind()));
        }
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.guide.report_stale(cx);
        Ok(())
    }
}

/// A loop that calls functions on the objects of an array is most often short, or has them at hand.
fn those_that_look_good(
    func: &Function,
    inside: &Loop,
    mut sites: Vec<Site>,
) -> Result<Vec<Site>, Decline> {
    if func.ops_in(inside.blocks()).any(|op| func.opcode(op) == Opcode::Call) {
        sites.retain(
            |site| !matches!(site, Site::Indirect(indirect) if indirect.follows_pointer(func)),
        );
    }
    if sites.is_empty() {
        Err(Decline(
            "the loop follows pointers between calls; a profile would tell whether it waits",
        ))
    } else {
        Ok(sites)
    }
}

fn those_that_gain(
    advice: &Advice,
    inside: &Loop,
    sites: Vec<Site>,
    distance: i64,
) -> Result<Vec<Site>, Decline> {
    let measured = advice.of(inside)?;
    let (mut gaining, mut reason) = (Vec::new(), STALE);
    for (site, counts) in sites.into_iter().zip(&measured.sites) {
        match measured.check_prefetch_gain(counts, distance) {
            Ok(()) => gaining.push(site),
            Err(why_not) => reason = why_not,
        }
    }
    if gaining.is_empty() {
        return Err(reason);
    }
    advice.check_share()?;
    Ok(gaining)
}
