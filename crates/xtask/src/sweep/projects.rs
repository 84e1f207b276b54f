//! Real programs, built with passes and run.

use anyhow::Result;
use sidepass_harness::{Project, check_all, fidelity, read_remarks};

use crate::subject::{Subject, TRANSFORMS};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Also compile each file with GCC's -fcompare-debug
    #[arg(long)]
    compare_debug: bool,
    /// The programs to build
    #[arg(default_values = Project::NAMES)]
    projects: Vec<Project>,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.subject.compilers(TRANSFORMS)? {
        let optimizing = compiler.flags("-O2");
        for project in &args.projects {
            let remarks = tempfile::NamedTempFile::new()?;
            project.check(&optimizing.remarks_to(remarks.path()))?;
            let remarks = read_remarks(remarks.path())?;
            let edits = remarks.iter().filter(|remark| remark.kind == "applied").count();
            println!("{compiler}, {}: the same output after {edits} edits", project.name);
            if args.compare_debug {
                check_all(project.units(), |unit| {
                    fidelity::check_debug_neutral(&optimizing, unit.compile())
                })?;
                println!("{compiler}, {}: the same code with and without -g", project.name);
            }
        }
    }
    Ok(())
}
