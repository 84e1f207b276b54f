//! The first compile with an empty cache, which builds the shim.

use anyhow::Result;
use sidepass_harness::{Run, c_file, fidelity};

use crate::subject::Hosts;

pub fn run(hosts: &Hosts) -> Result<()> {
    let source = c_file("compare_loops.h");
    for compiler in hosts.through(&["-p", "identity"])? {
        let folder = tempfile::tempdir()?;
        let mut compile =
            fidelity::alone(&source)(&compiler.flags("-xc"), &folder.path().join("x.o"));
        compile.env("SIDEPASS_CACHE", folder.path().join("cache"));
        let (first, second) = (compile.measure()?, compile.measure()?);
        println!(
            "{compiler}: the first compile takes {:.1?} ({:.1?} of CPU time), the next {:.0?}",
            first.wall, first.cpu, second.wall
        );
    }
    Ok(())
}
