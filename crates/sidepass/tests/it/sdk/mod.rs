//! The SDK in real compilers, through the passes of `sdk-passes`.

mod calling;
mod editing;
mod inspecting;
mod placing;
mod reading;

use std::ffi::OsString;

use sidepass_harness::{Compiler, Run, read_remarks, test_binary};

use crate::support::{Scratch, cc, gccs};

fn with_passes(passes: &str, compiler: &str) -> Compiler {
    let server: [OsString; 2] = ["--server".into(), test_binary("sdk-passes").unwrap().into()];
    cc(&format!("--verify {passes}"), compiler).options(server)
}

struct Built {
    scratch: Scratch,
    /// The message of each remark, one on a line.
    notes: String,
    diagnostics: String,
}

/// Compiles a source whose first line is empty, so that it can start on a line of its own.
fn build(compiler: &Compiler, name: &str, source: &str) -> Built {
    let scratch = Scratch::new();
    scratch.write("header.h", "int from_header;\n");
    let (source, remarks) = (scratch.write(name, &source[1..]), scratch.path("remarks"));
    let diagnostics =
        compiler.remarks_to(&remarks).build(&source, &scratch.path("program")).unwrap();
    let notes =
        read_remarks(&remarks).unwrap().into_iter().map(|remark| remark.message + "\n").collect();
    Built { scratch, notes, diagnostics }
}

fn output(compiler: &Compiler, built: &Built) -> String {
    compiler.run(&built.scratch.path("program")).text().unwrap()
}
