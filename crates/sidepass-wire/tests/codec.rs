//! The encoding round-trips, and the reader survives anything.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sidepass_wire::{Constant, Malformed, Reader, Reply, Request, Wire, Writer};

fn round_trip<T: Wire>(value: &T) -> T {
    Reader::new(&Writer::default().put(value).0).get().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn values_come_back(value: Vec<(Option<(u128, i128)>, (String, bool))>) {
        prop_assert_eq!(round_trip(&value), value);
    }

    /// Small bytes make tags and lengths that lead deep into a message.
    #[test]
    fn whatever_is_read_can_be_written_and_read_again(bytes in prop::collection::vec(0..5u8, 0..80)) {
        if let Ok(request) = Reader::new(&bytes).get::<Request>() {
            prop_assert_eq!(round_trip(&request), request);
        }
        if let Ok(reply) = Reader::new(&bytes).get::<Reply>() {
            prop_assert_eq!(round_trip(&reply), reply);
        }
    }
}

#[test]
fn a_length_is_not_trusted() {
    let claim = Writer::default().put(&u64::MAX).0.clone();
    assert_eq!(
        Reader::new(&claim).get::<Vec<u8>>(),
        Err(Malformed("a list is longer than the message"))
    );
}

#[test]
fn deep_nesting_is_refused() {
    let aggregates = [7, 1].repeat(100_000);
    assert_eq!(Reader::new(&aggregates).get::<Constant>(), Err(Malformed("lists nest too deeply")));
}
