//! Runs many checks, and reports every failure rather than the first.

use std::fmt::Display;

use anyhow::{Result, ensure};
use rayon::prelude::*;

/// Runs `check` on each item in parallel, and names each one that fails as it happens.
///
/// Fails if any did, or if there is no item. The reasons are in the error, since what a shared
/// worker thread prints may be captured by another test.
pub fn check_all<T: Display + Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    check: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let items: Vec<T> = items.into_iter().collect();
    let total = items.len();
    ensure!(total > 0, "there is nothing to check");
    let run = |item: T| {
        check(&item).map_err(|error| {
            eprintln!("FAILED {item}");
            format!("{item}: {error:#}")
        })
    };
    let results: Vec<Result<R, String>> = items.into_par_iter().map(run).collect();
    let failed: Vec<&str> = results.iter().filter_map(|r| r.as_ref().err()).map(|s| &**s).collect();
    ensure!(failed.is_empty(), "{} of {total} failed:\n\n{}", failed.len(), failed.join("\n\n"));
    Ok(results.into_iter().flatten().collect())
}
