//! Each line of `diff --log --summary` is true, for the logs of real files.

use anyhow::{Context, Result};
use sidepass_harness::summary::{self, Checked, Syntax};
use sidepass_harness::{Compiler, Project};

use crate::binaries;

#[derive(clap::Args)]
pub struct Args {
    /// A file of Lua (repeatable). The log that it is checked against grows with its square
    #[arg(long = "file", default_values = ["lfunc.c", "lmem.c", "lstring.c", "lzio.c"])]
    files: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (sidepass, lua) = (binaries::sidepass()?, "lua".parse::<Project>()?);
    let clang = "clang-22 -O2".parse::<Compiler>()?;
    for file in args.files {
        let unit = lua.units().find(|unit| unit.to_string() == file);
        let unit = unit.with_context(|| format!("Lua has no {file}"))?;
        let compile = || unit.compile()(&clang, "/dev/null".as_ref());
        let Checked { dumps, certain, shared, loops } =
            summary::check(&sidepass, Syntax::Llvm, compile).context(file.clone())?;
        println!(
            "{file}: {dumps} dumps; {certain} lines name one pass, {shared} name several, \
             {loops} are about a loop; all are true"
        );
    }
    Ok(())
}
