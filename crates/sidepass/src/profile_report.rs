//! Presents a loop profile: the hot loops, their runs, and what each would gain.

use std::cmp::Reverse;

use sidepass_passes::profile::{DEFAULT_DISTANCE, MeasuredLoop, Profile};
use sidepass_sdk::Decline;

use crate::output::printable;

/// The loops that make fewer than this share of all iterations are left out, beyond the first few.
const LEAST_SHARE: f64 = 0.001;
const LEAST_LOOPS: usize = 20;

pub fn text(profile: &Profile) -> String {
    let mut loops: Vec<&MeasuredLoop> = profile.loops().filter(|it| it.iterations > 0).collect();
    loops.sort_by_key(|it| (Reverse(it.iterations), &it.file, it.line));
    let total: f64 = loops.iter().map(|it| it.iterations as f64).sum();
    let share = |measured: &MeasuredLoop| measured.iterations as f64 / total;
    let hot = loops
        .iter()
        .filter(|it| share(it) >= LEAST_SHARE)
        .count()
        .max(LEAST_LOOPS)
        .min(loops.len());

    let (mut text, share_check) = (String::new(), profile.check_share());
    for measured in &loops[..hot] {
        let MeasuredLoop { file, line, name, iterations, entries, .. } = measured;
        let (file, name, percent) = (printable(file), printable(name), 100.0 * share(measured));
        text += &format!(
            "{file}:{line}  {name}  {iterations} iterations ({percent:.1}%), {entries} entries\n"
        );
        text.extend(
            findings(measured, share_check).iter().map(|line| format!("    {}\n", printable(line))),
        );
    }
    text + &format!(
        "{} of {} loops ran, and the {hot} hottest are shown\n",
        loops.len(),
        profile.loops().count()
    )
}

fn findings(measured: &MeasuredLoop, share_check: Result<(), Decline>) -> Vec<String> {
    let mut lines = Vec::new();
    for run in measured.runs.iter().filter(|run| run.iterations > 0) {
        let percent = 100.0 * run.iterations as f64 / measured.iterations as f64;
        let (mean, median) = (run.mean_length(), run.median_length());
        lines.push(format!(
            "{percent:.0}% {}: runs of {mean:.1} on average, half of them {median} or more",
            run.path
        ));
    }
    lines.push(
        match measured.best_run().map(|run| (run, measured.check_gain(run).and(share_check))) {
            Some((run, Ok(()))) => {
                format!("widen-search: expected to be {:.1} times as fast", measured.speed_up(run))
            }
            Some((_, Err(reason))) => format!("widen-search: no gain: {reason}"),
            None => format!(
                "widen-search: cannot apply: {}",
                measured.why_not.as_deref().unwrap_or("unknown")
            ),
        },
    );
    let verdict = |gains: Result<(), Decline>| match gains.and(share_check) {
        Ok(()) => "expected to gain".to_owned(),
        Err(reason) => format!("no gain: {reason}"),
    };
    if measured.is_comparison {
        lines.push(format!("widen-compare: {}", verdict(measured.check_compare_gain())));
    }
    for site in &measured.sites {
        let (kind, percent) = (&site.kind, 100.0 * site.miss_rate());
        let verdict = verdict(measured.check_prefetch_gain(site, DEFAULT_DISTANCE));
        lines.push(format!("prefetch of {kind}, with {percent:.0}% cache misses: {verdict}"));
    }
    lines
}
