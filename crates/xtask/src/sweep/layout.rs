//! Struct reordering, on generated programs and on real ones.

use std::path::Path;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Package, Project, check_all, layout, read_remarks, work_folder};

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

#[derive(clap::Args)]
pub struct Idioms {
    #[command(flatten)]
    hosts: Hosts,
    /// How many random orders to try for each program
    #[arg(long, default_value_t = 5)]
    shuffles: u64,
}

#[derive(clap::Args)]
pub struct Packages {
    #[command(flatten)]
    hosts: Hosts,
    /// The seed of the random orders
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The packages to build [default: those in C]
    packages: Vec<Package>,
}

pub fn idioms(args: Idioms) -> Result<()> {
    for compiler in args.hosts.launched()? {
        for (kind, programs) in [
            ("idioms", layout::idioms()?),
            ("more idioms", layout::more_idioms()?),
            ("crossed idioms", layout::crossed_idioms()?),
        ] {
            let shrunk = check_all(&programs, |idiom| {
                Ok(idiom.check(&compiler, args.shuffles)? && idiom.is_safe)
            })?;
            let safe = programs.iter().filter(|idiom| idiom.is_safe).count();
            println!(
                "{compiler}: {} {kind} keep their results; the struct shrinks in {} of the {safe} that are safe",
                programs.len(),
                shrunk.into_iter().filter(|shrinks| *shrinks).count()
            );
        }
    }
    Ok(())
}

pub fn packages(args: Packages) -> Result<()> {
    let is_c = |package: &Package| !matches!(&*package.name, "tinyxml2" | "fmtlib");
    let packages = if args.packages.is_empty() {
        Package::all().into_iter().filter(is_c).collect()
    } else {
        args.packages
    };
    let sidepass = binaries::sidepass()?;
    for compiler in args.hosts.launched()? {
        check_all(&packages, |package| {
            let (folder, compiler) =
                (work_folder(&format!("layout/{package}"))?, compiler.default_flag("-O1"));
            let build = |compiler: &Compiler| package.build(compiler, &folder.join("source"));
            let (planned, summary) =
                layout::plan(&sidepass, &compiler, &folder, Some(args.seed), build)?;
            build(&planned)?;
            package.test(&planned, &folder.join("source"))?;
            println!("  {package}: its tests pass; {summary}");
            Ok(())
        })?;
    }
    Ok(())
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
            check(project, &compiler, &work_folder(&format!("layout/{}", project.name))?)?;
        }
    }
    Ok(())
}

fn check(project: &Project, compiler: &Compiler, folder: &Path) -> Result<()> {
    let (remarks, first) = (folder.join("remarks.jsonl"), folder.join("first").join(&project.name));
    let build = |gathering: &Compiler| {
        let describing = gathering.options(["-p", "struct-summary"]).remarks_to(&remarks);
        project.build(&describing.flags("-g"), &folder.join("first")).map(drop)
    };
    let (planned, summary) =
        layout::plan(&binaries::sidepass()?, compiler, folder, Some(1), build)?;
    let agreed = layout::check_against_pahole(&first, &read_remarks(&remarks)?)?;
    println!("{}: struct-summary agrees with pahole on {agreed} structs", project.name);

    let second = project.build(&planned, &folder.join("second"))?;
    let expected = project.exercise(compiler, &first)?;
    ensure!(
        !expected.is_empty() && project.exercise(compiler, &second)? == expected,
        "{} prints something else",
        project.name
    );
    println!("{}: the same output; {summary}", project.name);
    Ok(())
}
