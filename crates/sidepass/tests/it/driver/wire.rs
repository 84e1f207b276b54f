//! Corrupted messages crash neither the compiler nor the server.

use std::path::Path;

use sidepass_harness::{Conversation, check_all, test_binary};

use crate::support::{HOSTS, SIDEPASS, cc};

fn corrupt(server: &Path, passes: &[&str]) {
    for (host, first_seed) in HOSTS.iter().zip((0..).step_by(40)) {
        let conversation = Conversation::new(&cc("", host), server, passes).unwrap();
        let failures = check_all(first_seed..first_seed + 40, |seed| conversation.check(*seed));
        assert!(failures.unwrap().contains(&true), "{host} noticed no corruption");
    }
}

#[test]
fn snapshots_and_scripts() {
    corrupt(Path::new(SIDEPASS), &["widen-compare", "licm"]);
}

#[test]
fn events_queries_and_answers() {
    corrupt(&test_binary("test-passes").unwrap(), &["chatter", "answer"]);
}
