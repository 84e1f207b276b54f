//! What a loop is expected to gain, by its profile.

use serde::{Deserialize, Serialize};
use sidepass_sdk::Decline;

use super::{MeasuredLoop, MeasuredRun, MeasuredSite, Profile};

/// How remarks and profiles name a descent.
pub const DESCENT: &str = "both children of a node";

/// How many iterations ahead `prefetch` looks, unless it is told otherwise.
pub const DEFAULT_DISTANCE: i64 = 32;

/// The model is rough, and new code has costs that it leaves out.
const LEAST_GAIN: f64 = 1.4;

/// The share of an iteration that its guards take, when they fail and it is run after all.
const FAILED_GUARDS: f64 = 0.5;

/// The processor overlaps the misses of `a[b[i]]` by itself. In a descent it waits for each.
const LEAST_MISS_RATE: f64 = 0.1;
const LEAST_MISS_RATE_IN_DESCENT: f64 = 0.02;

/// Any change moves the code behind it, which alone can cost more than a cold loop saves.
const LEAST_SHARE: f64 = 0.01;

/// In that share, a wait for memory counts as this many iterations.
const MISS_WEIGHT: f64 = 20.0;

/// The mean number of iterations from which `widen-compare` gains.
const LEAST_COMPARED: u64 = 4;

const TOO_SHORT: Decline = Decline("in the profile, the loop's runs are too short to gain");
const NEVER_RAN: Decline = Decline("the loop never ran in the profile");

/// In cycles.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Costs {
    /// One iteration of the loop as it is.
    pub iteration: f64,
    /// The share of one in a vector.
    pub wide_iteration: f64,
    /// One search, however short.
    pub start: f64,
}

impl Costs {
    pub(super) fn are_sane(&self) -> bool {
        [self.iteration, self.wide_iteration, self.start]
            .iter()
            .all(|cost| (1e-6..1e6).contains(cost))
    }
}

impl MeasuredRun {
    /// The mean number of iterations in a run.
    pub fn mean_length(&self) -> f64 {
        self.iterations as f64 / self.reached[0].max(1) as f64
    }

    /// The greatest power of two that half of the runs reach.
    pub fn median_length(&self) -> u64 {
        let reached_by_half = self
            .reached
            .iter()
            .take_while(|&&runs| runs > 0 && runs >= self.reached[0].div_ceil(2));
        (1 << reached_by_half.count()) / 2
    }
}

impl MeasuredSite {
    /// The share of accesses that missed.
    pub fn miss_rate(&self) -> f64 {
        self.misses as f64 / self.accesses.max(1) as f64
    }
}

impl MeasuredLoop {
    /// The cycles that widening a path would save.
    pub(super) fn saving(&self, run: &MeasuredRun) -> f64 {
        let (costs, searches) = (run.costs, run.reached[0] as f64);
        let failed = (self.iterations as f64 - run.iterations as f64 - searches).max(0.0);
        run.iterations as f64 * (costs.iteration - costs.wide_iteration)
            - searches * costs.start
            - failed * FAILED_GUARDS * costs.iteration
    }

    /// How many times as fast the loop is expected to be with this path widened.
    pub fn speed_up(&self, run: &MeasuredRun) -> f64 {
        let cycles = self.iterations.max(run.iterations).max(1) as f64 * run.costs.iteration;
        cycles / (cycles - self.saving(run))
    }

    /// Whether that is enough, and else why not.
    pub fn check_gain(&self, run: &MeasuredRun) -> Result<(), Decline> {
        if self.iterations == 0 {
            Err(NEVER_RAN)
        } else if self.speed_up(run) >= LEAST_GAIN {
            Ok(())
        } else if run.iterations < self.iterations.saturating_sub(self.entries) / 2 {
            Err(Decline("in the profile, the path that could be widened is not the common one"))
        } else {
            Err(TOO_SHORT)
        }
    }

    /// The same for `widen-compare`, which does not test the first elements alone, and gains sooner.
    pub fn check_compare_gain(&self) -> Result<(), Decline> {
        match self.iterations.checked_div(self.entries) {
            None => Err(NEVER_RAN),
            Some(LEAST_COMPARED..) => Ok(()),
            Some(_) => Err(TOO_SHORT),
        }
    }

    /// The same for `prefetch`, which looks this many iterations ahead.
    pub fn check_prefetch_gain(&self, site: &MeasuredSite, distance: i64) -> Result<(), Decline> {
        let is_descent = site.kind == DESCENT;
        if !is_descent && self.iterations / 2 / (distance as u64) < self.entries {
            return Err(Decline("in the profile, the loop ends before it could look far ahead"));
        }
        if site.miss_rate() < if is_descent { LEAST_MISS_RATE_IN_DESCENT } else { LEAST_MISS_RATE }
        {
            return Err(Decline("in the profile, the loop finds its memory in the cache"));
        }
        Ok(())
    }

    /// How much of the program's work a pass would speed up here, in iterations.
    fn work_that_gains(&self) -> f64 {
        let is_widened = self.runs.iter().any(|run| self.check_gain(run).is_ok())
            || (self.is_comparison && self.check_compare_gain().is_ok());
        let widened = if is_widened { self.iterations as f64 } else { 0.0 };
        let prefetched = self
            .sites
            .iter()
            .filter(|site| self.check_prefetch_gain(site, DEFAULT_DISTANCE).is_ok());
        widened + prefetched.map(|site| MISS_WEIGHT * site.misses as f64).sum::<f64>()
    }

    /// The path that saves the most.
    pub fn best_run(&self) -> Option<&MeasuredRun> {
        self.runs.iter().max_by(|a, b| self.speed_up(a).total_cmp(&self.speed_up(b)))
    }
}

impl Profile {
    /// Whether the loops that gain matter to the program, and else why not.
    pub fn check_share(&self) -> Result<(), Decline> {
        let gaining: f64 = self.loops().map(MeasuredLoop::work_that_gains).sum();
        let all: f64 = self.loops().map(|measured| measured.iterations as f64).sum();
        if gaining < LEAST_SHARE * all {
            return Err(Decline(
                "in the profile, all the loops that would gain make under 1% of the iterations",
            ));
        }
        Ok(())
    }
}
