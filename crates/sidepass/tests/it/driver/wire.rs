//! Corrupted messages crash neither the compiler nor the server.

use std::path::Path;

use sidepass_harness::{Conversation, check_all, test_binary};

use crate::support::{HOSTS, SIDEPASS, cc, gccs};

fn corrupt<'a>(hosts: impl Iterator<Item = &'a str>, server: &Path, passes: &[&str]) {
    for (host, first_seed) in hosts.zip((0..).step_by(40)) {
        let conversation = Conversation::new(&cc("", host), server, passes).unwrap();
        let failures = check_all(first_seed..first_seed + 40, |seed| conversation.check(*seed));
        assert!(failures.unwrap().contains(&true), "{host} noticed no corruption");
    }
}

#[test]
fn snapshots_and_scripts() {
    corrupt(HOSTS.iter().copied(), Path::new(SIDEPASS), &["widen-compare", "licm"]);
}

#[test]
fn events_queries_and_answers() {
    // Only GCC has the parser's events.
    corrupt(gccs(), &test_binary("test-passes").unwrap(), &["chatter", "answer"]);
}
