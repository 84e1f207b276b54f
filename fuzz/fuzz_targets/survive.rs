//! What must hold for any text. The tests of the command run it on `fuzz/findings`.

use sidepass_diff::{DiffOptions, NormalizeOptions, Program};
use sidepass_ir::text::{self, PrintOptions};

/// Nothing panics, and a valid file stays valid and the same when it is normalized and read again.
pub fn survive(source: &str) {
    let Ok(mut module) = sidepass_mlir::parse(source, "in.mlir") else { return };
    let program = |module| Program::new(module, &DiffOptions::default());
    let before = program(module.clone());
    text::print(&module, &PrintOptions::default());
    if sidepass_mlir::verify(&module).is_err() {
        return;
    }
    sidepass_diff::normalize(&mut module, &NormalizeOptions::default());
    sidepass_mlir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{source}"));
    // Damaged text in an unknown syntax need not be cut into the same ops again.
    if module.walk(module.root()).all(|op| module.verbatim(op).is_none()) {
        let text = text::print(&module, &PrintOptions::default());
        let again =
            sidepass_mlir::parse(&text, "out.mlir").unwrap_or_else(|e| panic!("{e}\n{text}"));
        let diff = sidepass_diff::diff(&before, &program(again));
        assert!(diff.is_empty(), "{diff:#?}\n{source}");
    }
}
