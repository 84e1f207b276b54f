//! Struct reordering, on generated programs and on real ones.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, check_all, layout, read_remarks, work_folder};

use crate::binaries;
use crate::subject::Hosts;

#[derive(clap::Args)]
pub struct Generated {
    #[command(flatten)]
    hosts: Hosts,
    /// The first seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 500)]
    count: u64,
}

#[derive(clap::Args)]
pub struct Real {
    #[command(flatten)]
    hosts: Hosts,
    /// The programs to build
    #[arg(default_values = Project::NAMES)]
    projects: Vec<Project>,
}

pub fn generated(args: Generated) -> Result<()> {
    let sidepass = binaries::sidepass()?;
    for compiler in args.hosts.launched()? {
        let seeds = args.seed..args.seed + args.count;
        let counts = check_all(seeds, |seed| layout::check_generated(&sidepass, &compiler, *seed))?;
        let reordered: usize = counts.iter().sum();
        println!(
            "{compiler}: {} programs keep their results with {reordered} structs reordered, and when patched",
            counts.len()
        );
    }
    Ok(())
}

pub fn csmith(args: Generated) -> Result<()> {
    for compiler in args.hosts.launched()? {
        let (mut next, mut counts) = (args.seed, Vec::new());
        while (counts.len() as u64) < args.count {
            let seeds = next..next + args.count - counts.len() as u64;
            next = seeds.end;
            counts.extend(
                check_all(seeds, |seed| layout::check_csmith(&compiler, *seed))?
                    .into_iter()
                    .flatten(),
            );
        }
        let reordered: usize = counts.iter().sum();
        println!(
            "{compiler}: {} csmith programs keep their results with {reordered} structs reordered",
            counts.len()
        );
    }
    Ok(())
}

pub fn real(args: Real) -> Result<()> {
    for compiler in args.hosts.launched()? {
        for project in &args.projects {
            let folder = work_folder("layout")?.join(&project.name);
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            check(project, &compiler, &folder)?;
        }
    }
    Ok(())
}

fn check(project: &Project, compiler: &Compiler, folder: &Path) -> Result<()> {
    let [facts, remarks, plan] =
        ["facts", "remarks.jsonl", "plan.toml"].map(|name| folder.join(name));
    let gather = [
        "-p".into(),
        format!("struct-facts:dir={}", facts.display()),
        "-p".into(),
        "struct-summary".into(),
    ];
    let first = project
        .build(&compiler.options(gather).remarks_to(&remarks).flags("-g"), &folder.join("first"))?;
    let agreed = layout::check_against_pahole(&first, &read_remarks(&remarks)?)?;
    println!("{}: struct-summary agrees with pahole on {agreed} structs", project.name);

    let planned = Command::new(binaries::sidepass()?)
        .args(["layout", "plan"])
        .arg(&facts)
        .arg("-o")
        .arg(&plan)
        .succeed()?;
    let reorder =
        compiler.options(["-p".into(), format!("struct-reorder:plan={}", plan.display())]);
    let second = project.build(&reorder, &folder.join("second"))?;
    let expected = project.exercise(compiler, &first)?;
    ensure!(
        !expected.is_empty() && project.exercise(compiler, &second)? == expected,
        "{} prints something else",
        project.name
    );
    let summary = String::from_utf8(planned.stderr)?;
    println!(
        "{}: the same output; {} ({})",
        project.name,
        summary.trim_start_matches("sidepass: note: ").trim_end(),
        plan.display()
    );
    Ok(())
}
