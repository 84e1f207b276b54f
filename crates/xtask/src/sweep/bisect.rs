//! `sidepass bisect` finds one wrong edit among harmless edits to every other function of Lua.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, test_binary};

use crate::binaries;

#[derive(clap::Args)]
pub struct Args {
    /// The function to plant the wrong edit in
    #[arg(long, default_value = "luaV_mod")]
    function: String,
    /// Be the command that bisect runs: build Lua once, and test it
    #[arg(long, hide = true)]
    trial: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (sidepass, function) = (binaries::sidepass()?, &args.function);
    if args.trial {
        let pass = format!("fault:how=miscompile,function={function}");
        let compiler = "gcc".parse::<Compiler>()?.through(&sidepass, ["-p", &pass, "--server"]);
        return "lua".parse::<Project>()?.check(&compiler.options([test_binary("test-passes")?]));
    }
    let mut bisect = Command::new(&sidepass);
    bisect.env("SIDEPASS", &sidepass).args(["bisect", "--"]).arg(env::current_exe()?);
    let found = bisect.args(["sweep", "bisect", "--trial", "--function", function]).text()?;
    print!("{found}");
    let is_right = found.contains("this edit alone") && found.contains(&format!("'{function}'"));
    ensure!(is_right, "bisect did not end at {function}");
    Ok(())
}
