//! Feeds any text to the reader of LLVM IR, and whatever that accepts to all that follows it.
#![no_main]

mod survive_llvm;

libfuzzer_sys::fuzz_target!(|source: &str| survive_llvm::survive(source));
