//! Finds the edits that make a build-and-test command fail.
//!
//! An edit is what one pass did to one function. The pass servers list their edits in a folder,
//! and apply only those that the file `allow` there holds.

mod trial;

use anyhow::Result;

pub use trial::{Edit, Trials};

/// A set of edits that fails, from which the search could drop none, in the order of `edits`.
///
/// `fails` must be true for all of `edits` and false for none of them. Each edit in the answer
/// costs one binary search, for the shortest prefix that fails together with those found so far.
pub fn culprits<T: Clone>(
    mut edits: &[T],
    mut fails: impl FnMut(&[T]) -> Result<bool>,
) -> Result<Vec<T>> {
    let mut found = Vec::new();
    while !edits.is_empty() {
        let (mut passing, mut failing) = (0, edits.len());
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            if fails(&[&edits[..middle], &found].concat())? {
                failing = middle;
            } else {
                passing = middle;
            }
        }
        // Nothing has failed in this round: make sure that there is still something to find.
        if failing == edits.len() && !fails(&[edits, &found].concat())? {
            break;
        }
        found.insert(0, edits[passing].clone());
        edits = &edits[..passing];
        if fails(&found)? {
            return Ok(found);
        }
    }
    anyhow::bail!("the test failed at first, but passes now with the same edits; is it flaky?")
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn finds_the_edits_that_fail_together(wrong in btree_set(0..200usize, 1..4)) {
            let edits: Vec<usize> = (0..200).collect();
            let mut runs = 0;
            let found = culprits(&edits, |allowed| {
                runs += 1;
                Ok(wrong.iter().all(|edit| allowed.contains(edit)))
            });
            prop_assert!(runs <= 10 * wrong.len());
            prop_assert_eq!(found.unwrap(), Vec::from_iter(wrong));
        }
    }

    #[test]
    fn a_failure_that_never_returns_blames_no_edit() {
        let mut runs = 0;
        let outcome = culprits(&[0; 1000], |_| {
            runs += 1;
            Ok(false)
        });
        assert!(outcome.is_err());
        assert!(runs < 20, "{runs} runs");
    }
}
