//! The encoding round-trips, and the reader survives anything.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sidepass_wire::{
    Constant, Detail, Event, Malformed, OP_ROWS, OpFlags, Query, Reader, Reply, Request, Step,
    Wire, Writer,
};

fn round_trip<T: Wire>(value: &T) -> T {
    Reader::new(&Writer::default().put(value).0).get().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn values_come_back(value: Vec<(Option<(u128, i128)>, (String, bool))>) {
        prop_assert_eq!(round_trip(&value), value);
    }
}

/// Reads random bytes as each variant of an enum, until some make a whole message. Small bytes make
/// tags and lengths that lead deep into one. Gives the number of variants.
fn each_variant_comes_back<T: Wire + PartialEq + Debug>() -> u8 {
    let mut rng = fastrand::Rng::with_seed(1);
    for tag in 0..=127 {
        if Reader::new(&[tag]).get::<T>().is_err_and(|it| it.0.starts_with("unknown kind")) {
            return tag;
        }
        let attempts = (0..20_000).map(|_| {
            let noise = (0..400).map(|_| if rng.bool() { 0 } else { rng.u8(..3) });
            Reader::new(&[tag].into_iter().chain(noise).collect::<Vec<u8>>()).get::<T>()
        });
        let messages: Vec<T> = attempts.flatten().take(50).collect();
        assert_eq!(messages.len(), 50, "too few of variant {tag} were read");
        messages.iter().for_each(|message| assert_eq!(&round_trip(message), message));
    }
    panic!("every tag is known");
}

#[test]
fn whatever_is_read_can_be_written_and_read_again() {
    assert!(each_variant_comes_back::<Request>() >= 6);
    assert!(each_variant_comes_back::<Reply>() >= 5);
    assert!(each_variant_comes_back::<Query>() >= 19);
    assert!(each_variant_comes_back::<Event>() >= 15);
    assert!(each_variant_comes_back::<Step>() >= 7);
    assert!(each_variant_comes_back::<Detail>() >= 8);
}

/// Released pass binaries and recordings hold these numbers.
#[test]
fn released_ops_and_flags_keep_their_numbers() {
    let ops: Vec<&str> = OP_ROWS.iter().map(|row| row.name).collect();
    assert!(ops.join(" ").starts_with(
        "Func Const Undef Address String Add Sub Mul SDiv UDiv SRem URem And Or Xor Shl LShr AShr \
         SMin SMax UMin UMax FAdd FSub FMul FDiv Compare Select Copy ZeroExtend SignExtend Truncate \
         PtrToInt IntToPtr Offset TrailingZeros LeadingZeros Load Store Kill Hide SpeculativeLoad \
         VectorEq MaskAll MaskFirstClear Call Opaque Br CondBr Switch Dispatch Return Resume Unreachable"
    ));
    let bits: Vec<u32> = OpFlags::all().iter().map(|flag| flag.bits().ilog2()).collect();
    assert!(bits.iter().copied().eq(0..bits.len() as u32));
    assert_eq!((OpFlags::IMPLICIT.bits(), OpFlags::ARTIFICIAL.bits()), (1 << 10, 1 << 23));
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
