//! Whole programs with `widen-compare`, `widen-search` and `prefetch`, against plain -O2.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Project, Run, in_turns, parsers, read_remarks};

use crate::binaries;
use crate::subject::Hosts;

const PASSES: [&str; 3] = ["widen-compare", "widen-search", "prefetch"];

struct Job {
    program: &'static str,
    data: &'static str,
    /// The driver's argument when it is timed. It makes a run take about a second.
    argument: &'static str,
}

const fn job(program: &'static str, data: &'static str, argument: &'static str) -> Job {
    Job { program, data, argument }
}

const JOBS: [Job; 12] = [
    job("cjson", "ec2", "50"),
    job("cjson", "caniuse", "10"),
    job("yajl", "ec2", "200"),
    job("yajl", "caniuse", "60"),
    RAPIDJSON,
    job("rapidjson", "caniuse", "35"),
    job("http-parser", "requests", "100"),
    job("libcsv", "agents", "200"),
    job("expat", "gio", "30"),
    job("xz", "sqlite3.c", "compress-only"),
    job("lua", "script", ""),
    job("sqlite", "script", ""),
];

const RAPIDJSON: Job = job("rapidjson", "ec2", "70");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// How many times to run each
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Only these programs [default: all]
    programs: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let is_chosen =
        |job: &Job| args.programs.is_empty() || args.programs.iter().any(|it| it == job.program);
    ensure!(JOBS.iter().any(is_chosen), "no program has such a name");
    for compiler in args.hosts.launched()? {
        println!(
            "{compiler} -O2: times as fast as the plain build, with the range, and the loops changed"
        );
        println!("  {:24}{:>8}  {:28}without one", "program and data", "plain", "with a profile");
        for jobs in JOBS.chunk_by(|a, b| a.program == b.program).filter(|jobs| is_chosen(&jobs[0]))
        {
            let builds = Builds::new(jobs[0].program, &compiler)?;
            let unguided = builds.with_passes("unguided", "")?;
            for job in jobs {
                let input = builds.input(job)?;
                let guided = builds.with_passes(
                    "guided",
                    &format!(":profile={}", builds.profile(job, &input)?.display()),
                )?;
                let rounds = builds.race(job, &input, &[&guided, &unguided], args.rounds)?;
                let cell = |index: usize, build: &Build| {
                    format!("{} {:3}", rounds.speedup(index), build.loops)
                };
                let name = format!("{}, {}", job.program, job.data);
                println!(
                    "  {name:24}{:>8.2?}  {:28}{}",
                    rounds.usage(0).cpu,
                    cell(1, &guided),
                    cell(2, &unguided)
                );
            }
        }
    }
    Ok(())
}

/// The second half of the demo: a profile, and a build by it.
pub fn demo(hosts: &Hosts) -> Result<()> {
    for compiler in hosts.launched()? {
        println!("\nBuilding RapidJSON with `{compiler}`, and with `sidepass cc -p loop-profile`");
        let builds = Builds::new(RAPIDJSON.program, &compiler)?;
        let input = builds.input(&RAPIDJSON)?;
        let profile = builds.profile(&RAPIDJSON, &input)?;
        println!("It parses and prints 2.8 MB of JSON. `sidepass report` then begins:\n");
        let report = Command::new(binaries::sidepass()?).arg("report").arg(&profile).text()?;
        for line in report.lines().take(11) {
            println!(
                "  {}",
                if line.starts_with(' ') { line } else { line.rsplit('/').next().unwrap_or(line) }
            );
        }
        println!("\nBuilding it with `sidepass cc -p widen-search:profile=...`");
        let guided = builds.with_passes("guided", &format!(":profile={}", profile.display()))?;
        let speedup = builds.race(&RAPIDJSON, &input, &[&guided], 5)?.speedup(1);
        println!(
            "With {} loops changed it prints the same, and is {speedup} times as fast.",
            guided.loops
        );
    }
    Ok(())
}

/// The builds of one program.
struct Builds {
    project: Project,
    compiler: Compiler,
    folder: tempfile::TempDir,
    plain: PathBuf,
    measuring: PathBuf,
}

struct Build {
    program: PathBuf,
    loops: usize,
}

impl Builds {
    fn new(name: &str, compiler: &Compiler) -> Result<Self> {
        let project =
            if Project::NAMES.contains(&name) { name.parse()? } else { parsers::project(name)? };
        let (compiler, folder) = (compiler.flags("-O2"), tempfile::tempdir()?);
        let plain = project.build(&compiler.plain(), &folder.path().join("plain"))?;
        let measuring = project
            .build(&compiler.options(["-p", "loop-profile"]), &folder.path().join("measuring"))?;
        Ok(Self { project, compiler, folder, plain, measuring })
    }

    fn with_passes(&self, name: &str, options: &str) -> Result<Build> {
        let remarks = tempfile::NamedTempFile::new()?;
        let passes = PASSES.iter().flat_map(|pass| ["-p".to_owned(), format!("{pass}{options}")]);
        let compiler = self.compiler.options(passes).remarks_to(remarks.path());
        let program = self.project.build(&compiler, &self.folder.path().join(name))?;
        let loops =
            read_remarks(remarks.path())?.iter().filter(|remark| remark.kind == "applied").count();
        Ok(Build { program, loops })
    }

    fn input(&self, job: &Job) -> Result<PathBuf> {
        let mut contents = match job.data {
            "script" => self.project.workload()?,
            "sqlite3.c" => File::open(&"sqlite".parse::<Project>()?.sources[0])?,
            name => return parsers::data(name),
        };
        let path = self.folder.path().join("input");
        // One run of a script is too short to time.
        match job.program {
            "lua" => fs::write(
                &path,
                format!("for _ = 1, 80 do\n{}\nend\n", io::read_to_string(contents)?),
            )?,
            "sqlite" => fs::write(
                &path,
                (io::read_to_string(contents)? + "DROP TABLE item; DROP TABLE log;\n").repeat(15),
            )?,
            _ => _ = io::copy(&mut contents, &mut File::create(&path)?)?,
        }
        Ok(path)
    }

    fn command(&self, program: &Path, input: &Path, argument: &str) -> Command {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", r#"exec "$@" <"$0""#])
            .arg(input)
            .arg(program)
            .args(argument.split_whitespace());
        shell
    }

    fn profile(&self, job: &Job, input: &Path) -> Result<PathBuf> {
        let profile = self.folder.path().join(format!("{}.profile", job.data));
        let argument = if job.argument.parse::<u32>().is_ok() { "3" } else { job.argument };
        self.command(&self.measuring, input, argument)
            .env("SIDEPASS_PROFILE", &profile)
            .succeed()?;
        Ok(profile)
    }

    /// Checks that all print what the plain build does, and then times them with it, in turns.
    fn race(
        &self,
        job: &Job,
        input: &Path,
        builds: &[&Build],
        rounds: usize,
    ) -> Result<sidepass_harness::Rounds> {
        let programs = [&self.plain].into_iter().chain(builds.iter().map(|build| &build.program));
        let mut commands: Vec<Command> =
            programs.map(|program| self.command(program, input, job.argument)).collect();
        let expected = commands[0].succeed()?.stdout;
        ensure!(!expected.is_empty(), "{} prints nothing", job.program);
        for command in &mut commands[1..] {
            ensure!(command.succeed()?.stdout == expected, "{} prints something else", job.program);
        }
        in_turns(commands, rounds)
    }
}
