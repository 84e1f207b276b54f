//! Feeds any text to the MLIR parser, and whatever that accepts to all that follows it.
#![no_main]

mod survive;

libfuzzer_sys::fuzz_target!(|source: &str| survive::survive(source));
