//! Reading, verifying, writing and comparing PyPTO's largest dumps, against Python's `json`.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use sidepass_harness::{Run, Usage, in_turns, pypto, work_folder};

use crate::binaries;

const DUMPS: [&str; 3] = ["program", "before", "after"];
const LOAD: &str = "import json, sys; dumps = [json.load(open(path)) for path in sys.argv[1:]]";
/// The layout that PyPTO and sidepass write. It is too slow to time on the larger input.
const DUMP: &str = "json.dump(dumps[0], sys.stdout, indent=1)";
/// Python's fastest way, all in C. It writes a fifth of the bytes.
const DUMP_COMPACT: &str = "sys.stdout.write(json.dumps(dumps[0]))";

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let ours = |words: &str, files: &[&Path]| {
        // `diff` exits with 1 when it finds differences.
        let mut command = Command::new("sh");
        command.args(["-c", r#""$@" >/dev/null; [ $? -lt 2 ]"#, "sh"]).arg(&sidepass);
        command.args(words.split(' ')).args(files);
        command
    };
    let folder = work_folder("bench-pypto")?;
    let path = |name, times| folder.join(format!("{name}.{times}.json"));
    let [small, large] = [1, 10].map(|times| DUMPS.map(|name| path(name, times)));
    if !small.iter().chain(&large).all(|path| path.exists()) {
        for (name, times) in DUMPS.into_iter().flat_map(|name| [(name, 1), (name, 10)]) {
            make_input(&sidepass, name, times, &path(name, times))?;
        }
        // A child's peak memory starts at its parent's, which is now large. So start afresh.
        return Err(Command::new(env::current_exe()?).args(env::args_os().skip(1)).exec().into());
    }
    let mut usages = Vec::new();
    for ([program, before, after], runs) in [(small, 3), (large, 1)] {
        let (program, before, after) = (&*program, &*before, &*after);
        println!("{} MB:", fs::metadata(program)?.len() / 1_000_000);
        let mut commands = vec![
            ours("opt", &[program]),
            ours("diff", &[before, after]),
            ours("opt -p tile-cse -p tile-dce -p normalize", &[program]),
            python(DUMP_COMPACT, &[program]),
            python("", &[before, after]),
        ];
        commands.extend(usages.is_empty().then(|| python(DUMP, &[program])));
        let rounds = in_turns(commands, runs)?;
        let [opt, diff, passes, compact_dump, load_of_both] = rounds.usages();
        compare("opt", opt, "load and compact dump", compact_dump);
        if usages.is_empty() {
            compare("opt", opt, "load and dump", rounds.usage(5));
        }
        compare("diff", diff, "load of both", load_of_both);
        usages.push([opt, diff, passes]);
    }
    println!("ten times the input:");
    for (name, (small, large)) in
        ["opt", "diff", "passes"].iter().zip(usages[0].iter().zip(usages[1]))
    {
        println!("  {name:7}{}", large.growth_from(*small));
    }
    Ok(())
}

/// Writes a large shared dump in PyPTO's layout, with `times` copies of each graph.
fn make_input(sidepass: &Path, name: &str, times: usize, path: &Path) -> Result<()> {
    let packed = pypto::shared_dumps(&format!("large/*.{name}*.json.gz"))?;
    let text = pypto::read(packed.first().context("../shared/pypto/large is missing")?)?;
    let compact = tempfile::NamedTempFile::new()?;
    fs::write(&compact, if times > 1 { pypto::repeat(text.parse()?, times) } else { text })?;
    Command::new(sidepass).arg("opt").arg(compact.path()).arg("-o").arg(path).succeed().map(drop)
}

fn python(then: &str, files: &[impl AsRef<OsStr>]) -> Command {
    let mut python = Command::new("python3");
    python.args(["-c", &format!("{LOAD}; {then}")]).args(files);
    python
}

fn compare(name: &str, ours: Usage, peer_name: &str, peer: Usage) {
    println!(
        "  {name:5}{:8.2?} and {:4} MB; {:4.1} times faster than Python's {peer_name} ({:.2?}, {} MB)",
        ours.cpu,
        ours.peak_bytes >> 20,
        peer.cpu.div_duration_f64(ours.cpu),
        peer.cpu,
        peer.peak_bytes >> 20
    );
}
