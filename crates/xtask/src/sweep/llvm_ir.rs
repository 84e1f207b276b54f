//! `diff` and `normalize` on the LLVM IR of real programs, with `llvm-diff-22` beside them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Result, ensure};
use sidepass_harness::cases::Case;
use sidepass_harness::llvm_ir::{Edit, check_file};
use sidepass_harness::{Compiler, Language, Project, Run, check_all, work_folder};

use crate::binaries;

pub const LEVELS: [&str; 3] = ["-O0", "-O2", "-O2 -g"];
const CLANG: &str = "clang-22";

#[derive(clap::Args)]
pub struct Args {
    /// A project to take (repeatable)
    #[arg(long = "project", default_values = ["zlib", "lua", "sqlite"])]
    projects: Vec<Project>,
    /// How many one-token edits
    #[arg(long, default_value_t = 500)]
    edits: u64,
}

/// The IR of one source file, and that of its twin with named values.
pub struct Files {
    pub plain: PathBuf,
    pub named: PathBuf,
}

impl fmt::Display for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plain.display().fmt(f)
    }
}

impl Files {
    /// They are kept for the next run.
    fn emit(
        name: &str,
        level: &str,
        compile: impl Fn(&Compiler, &Path) -> Command,
    ) -> Result<Self> {
        let stem = work_folder("llvm-ir")?.join(format!("{name}{}", level.replace(' ', "")));
        let [plain, named] =
            ["ll", "named.ll"].map(|end| PathBuf::from(format!("{}.{end}", stem.display())));
        let clang = CLANG.parse::<Compiler>()?.flags(level).flags("-S -emit-llvm");
        for (path, flag) in [(&plain, ""), (&named, "-fno-discard-value-names")] {
            if !path.exists() {
                compile(&clang.flags(flag), path).succeed()?;
            }
        }
        Ok(Self { plain, named })
    }

    pub fn of_project(project: &Project, level: &str) -> Result<Vec<Self>> {
        check_all(project.units(), |unit| Self::emit(&unit.to_string(), level, unit.compile()))
    }
}

pub fn run(args: Args) -> Result<()> {
    let (sidepass, clang) = (binaries::sidepass()?, CLANG.parse::<Compiler>()?);
    let mut cases = Case::all(&clang)?;
    cases.retain(|case| Language::of(&case.path) != Language::C);
    let mut all = Vec::new();
    for level in LEVELS {
        for project in &args.projects {
            let files = Files::of_project(project, level)?;
            check_program(&sidepass, &files, Language::C, |program| {
                project.exercise(&clang, program)
            })?;
            println!("{} at {level}: {} files", project.name, files.len());
            all.extend(files);
        }
        for case in &cases {
            let language = Language::of(&case.path);
            let files = [Files::emit(&case.to_string(), level, |clang, output| {
                let mut command = clang.flags(&case.flags).command(language);
                command.arg(&case.path).arg("-o").arg(output);
                command
            })?];
            check_program(&sidepass, &files, language, |program| clang.run(program).outcome())?;
            all.extend(files);
        }
    }
    println!(
        "{} files equal themselves, their twins and their normal forms, which give the same results",
        all.len()
    );
    all.retain(|files| {
        fs::read_to_string(&files.plain).is_ok_and(|text| text.contains("\ndefine "))
    });
    check_edits(&sidepass, &all, args.edits)
}

/// Checks each file, and that the program does the same when it is built from their normal forms.
fn check_program<T: PartialEq>(
    sidepass: &Path,
    files: &[Files],
    language: Language,
    run: impl Fn(&Path) -> Result<T>,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let normal = check_all(files, |files| {
        let normal = folder.path().join(files.plain.file_name().unwrap_or_default());
        check_file(sidepass, &files.plain, &files.named, &normal).map(|()| normal)
    })?;
    let [expected, found] =
        [files.iter().map(|it| it.plain.clone()).collect(), normal].map(|sources| {
            let (mut link, program) =
                (CLANG.parse::<Compiler>()?.command(language), folder.path().join("program"));
            link.args(sources).args(["-pthread", "-lm", "-o"]).arg(&program).succeed()?;
            run(&program)
        });
    ensure!(expected? == found?, "the normal form of {} gives another result", files[0]);
    Ok(())
}

fn check_edits(sidepass: &Path, files: &[Files], count: u64) -> Result<()> {
    let outcomes = check_all(0..count, |&seed| {
        let file = &files[fastrand::Rng::with_seed(seed).usize(..files.len())].plain;
        let copy = tempfile::Builder::new().suffix(".ll").tempfile()?;
        let edit = Edit::make(file, copy.path(), seed)?;
        edit.check(sidepass, file, copy.path())
            .map_err(|error| error.context(file.display().to_string()))?;
        let differs = |other: &Path| {
            anyhow::Ok(
                !Command::new("llvm-diff-22").arg(file).arg(other).output()?.status.success(),
            )
        };
        Ok((edit.kind, differs(copy.path())?, differs(file)?))
    })?;
    let mut scores = BTreeMap::<_, [usize; 3]>::new();
    for (kind, sees_edit, sees_ghost) in outcomes {
        for score in [kind, "all"] {
            let [total, seen, ghosts] = scores.entry(score).or_default();
            *total += 1;
            *seen += usize::from(sees_edit && !sees_ghost);
            *ghosts += usize::from(sees_ghost);
        }
    }
    println!("{count} edits: each is reported as its instruction, and as nothing else");
    for (kind, [total, seen, ghosts]) in scores {
        println!(
            "  {kind:10} {total:4}; llvm-diff-22 sees {seen}, and for {ghosts} it finds the file unlike itself"
        );
    }
    Ok(())
}
