//! Real programs under a layout plan: the structs that are accepted, and the peak of memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, c_file, layout, parsers, work_folder};

use crate::binaries;
use crate::subject::Hosts;

const ROUNDS: usize = 5;

/// Each parser with its data. The other programs have workloads of their own.
const PARSERS: [(&str, &str); 5] = [
    ("cjson", "caniuse"),
    ("yajl", "caniuse"),
    ("http-parser", "requests"),
    ("libcsv", "agents"),
    ("expat", "gio"),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Only these programs [default: all]
    programs: Vec<String>,
}

pub fn run(mut args: Args) -> Result<()> {
    if args.programs.is_empty() {
        let names = PARSERS.iter().map(|(name, _)| *name).chain(Project::NAMES);
        args.programs = names.map(String::from).collect();
    }
    for compiler in args.hosts.launched()? {
        for name in &args.programs {
            let folder = work_folder(&format!("layout-programs/{name}"))?;
            measure(name, &compiler.default_flag("-O2"), &folder)?;
        }
    }
    Ok(())
}

fn project_and_input(name: &str) -> Result<(Project, File)> {
    let Some((_, data)) = PARSERS.iter().find(|(parser, _)| *parser == name) else {
        let project: Project = name.parse()?;
        return project.workload().map(|input| (project, input));
    };
    let mut project = parsers::project(name)?;
    if name == "cjson" {
        project.sources.pop();
        project.sources.push(c_file("drivers/cjson_tree.c"));
    }
    Ok((project, File::open(parsers::data(data)?)?))
}

fn measure(name: &str, compiler: &Compiler, folder: &Path) -> Result<()> {
    let (project, mut contents) = project_and_input(name)?;
    // Gathering facts leaves the objects as they are.
    let build = |gathering: &Compiler| project.build(gathering, &folder.join("plain")).map(drop);
    let (planned, summary) = layout::plan(&binaries::sidepass()?, compiler, folder, None, build)?;
    let programs =
        [folder.join("plain").join(name), project.build(&planned, &folder.join("planned"))?];

    let input = folder.join("input");
    io::copy(&mut contents, &mut File::create(&input)?)?;
    let (expected, before) = output_and_peak(&programs[0], &input)?;
    let (printed, after) = output_and_peak(&programs[1], &input)?;
    ensure!(!expected.is_empty(), "{name} prints nothing");
    ensure!(printed == expected, "{name} prints something else");
    println!("{name}: peak {before:.1} to {after:.1} MB, {:.3}; {summary}", after / before);
    Ok(())
}

/// Its output, and its median peak in MB. A child of this process would start with this one's peak,
/// so GNU `time` stands between the two.
fn output_and_peak(program: &Path, input: &Path) -> Result<(Vec<u8>, f64)> {
    let (mut printed, mut peaks) = (Vec::new(), Vec::<u64>::new());
    for _ in 0..ROUNDS {
        let mut time = Command::new("time");
        let output = time.args(["-f", "%M"]).arg(program).stdin(File::open(input)?).succeed()?;
        peaks.push(String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse()?);
        printed = output.stdout;
    }
    peaks.sort_unstable();
    Ok((printed, peaks[ROUNDS / 2] as f64 * 1024.0 / 1e6))
}
