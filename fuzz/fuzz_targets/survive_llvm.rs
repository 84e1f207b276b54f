//! What must hold for any text. The tests of the command run it on `fuzz/findings`.

use sidepass_diff::{DiffOptions, NormalizeOptions, Program, diff};
use sidepass_llvm::{Extent, read, write};

/// Nothing panics, as a file, a dump or a loop, and what is read equals itself. The reader takes
/// much that is no LLVM IR, so its normal form is only read again, and need not be the same.
pub fn survive(source: &str) {
    for (extent, locations) in [(Extent::File, true), (Extent::Dump, false), (Extent::Loop, false)]
    {
        let Ok(mut module) = read(source, "in.ll", 1, extent) else { continue };
        let mut options = DiffOptions::default();
        options.locations = locations;
        let [before, copy] = [0, 1].map(|_| Program::new(module.clone(), &options));
        let changes = diff(&before, &copy);
        assert!(changes.is_empty(), "{changes:#?}\n{source}");
        sidepass_diff::normalize(&mut module, &NormalizeOptions::default());
        let text = write(&module, &Default::default());
        if let Ok(again) = read(&text, "out.ll", 1, Extent::File) {
            diff(&before, &Program::new(again, &options));
        }
    }
}
