//! Each kind of file that the released command writes, or that its users wrote for it.

use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Result, ensure};
use sidepass_harness::{Compiler, Language, check_all, pypto};

use crate::binaries;

/// A script in which `$OLD` writes a file and `$NEW` must get all of it back. `$BIN` holds the
/// released pass binaries, and `$TREE` the release's source.
struct Kind {
    name: &'static str,
    /// The compilers that `$CC` stands for, or nothing if it needs none.
    hosts: Option<&'static [&'static str]>,
    script: &'static str,
}

const EVERY_HOST: Option<&[&str]> = Some(&["gcc", "clang"]);
const GCC: Option<&[&str]> = Some(&["gcc"]);

const KINDS: &[Kind] = &[
    Kind {
        name: "recordings",
        hosts: EVERY_HOST,
        script: r#"
            fails $OLD cc --server $BIN/test-passes -p answer -p fault:how=panic,function=main $CC -O2 -g -c sample.c
            mv "$(sed -n 's/.*sidepass replay //p' said)" recording
            fails $OLD replay recording; grep 'planted panic' said >old
            fails $NEW replay recording; grep 'planted panic' said | cmp - old"#,
    },
    Kind {
        name: "recordings of the built-in passes, on today's",
        hosts: EVERY_HOST,
        script: r#"
            fails $OLD cc -p licm -p widen-compare --remarks absent/r $CC -O2 -c sample.c
            mv "$(sed -n 's/.*sidepass replay //p' said)" recording
            $NEW replay --server $NEW recording"#,
    },
    Kind {
        name: "IR dumps",
        hosts: EVERY_HOST,
        script: r#"
            odd=$TREE/tests/files/identity
            $OLD cc -p widen-compare --dump-ir edited $CC -O2 -c sample.c
            $OLD cc -p identity --dump-ir odd $CC -O2 -w -c $odd/{types,control_flow,abnormal_edges}.c $odd/classes.cpp
            for dump in edited/*.mlir odd/*.before.mlir; do
                $NEW opt --verify $dump -o again.mlir
                $OLD diff $dump again.mlir
            done
            fails $NEW diff edited/*.before.mlir edited/*.after.mlir; grep -q common said
            $NEW opt -p loop-summary --remarks r edited/*.before.mlir >/dev/null; grep -q total r
            $NEW view edited/*.mlir -o page.html"#,
    },
    Kind {
        name: "remarks",
        hosts: EVERY_HOST,
        script: r#"
            $OLD cc -p licm -p widen-compare -p loop-summary -p locals-summary --remarks r $CC -O2 -c sample.c
            grep -q applied r
            cmp <($OLD report r) <($NEW report r)
            cmp <($OLD report --sarif r | grep -v '"version"') <($NEW report --sarif r | grep -v '"version"')"#,
    },
    Kind {
        name: "a config with every key",
        hosts: GCC,
        script: r#"
            printf '%s\n' 'version = 1' "servers = ['$BIN/test-passes']" 'remarks = "r"' \
                'dump-ir = "ir"' 'verify = true' 'stats = true' 'timeout = 9.5' 'on-error = "skip"' \
                '[[pass]]' 'name = "loop-summary"' 'options = { at = "late" }' 'files = ["**/*.c"]' \
                'skip-files = ["vendor"]' 'functions = ["co*", "t?tal"]' 'skip-functions = ["*al"]' \
                '[[pass]]' 'name = "answer"' 'options = { value = 7 }' >sidepass.toml
            for sidepass in $OLD $NEW; do
                rm -rf r ir; $sidepass cc $CC -O2 -c sample.c 2>said
                grep -q 'answer.*seen' said; ls ir/*.mlir
                [[ $(grep -o '"function":"[a-z]*"' r | sort -u) == '"function":"common"' ]]
            done"#,
    },
    Kind {
        name: "facts, layout plans and size baselines",
        hosts: GCC,
        script: r#"
            $OLD cc -p struct-facts:dir=facts $CC -O2 -c sample.c
            $OLD layout plan facts -o plan.toml
            sed -i 's/^name = "pinned"$/&\npin = true/' plan.toml
            $OLD layout plan facts -o plan.toml
            $OLD layout check facts --baseline sizes --save
            build() { $NEW cc -p struct-reorder:plan=$1 $CC -O2 sample.c; [[ $(./a.out 2>&1 >out) == '24 24' && $(<out) == '3 48 3' ]]; }

            build plan.toml
            cmp <($OLD layout patch plan.toml) <($NEW layout patch plan.toml)
            $NEW layout check facts --baseline sizes
            cp plan.toml again.toml; $NEW layout plan facts -o again.toml; grep -q 'pin = true' again.toml
            build again.toml
            $NEW cc -p struct-facts:dir=today $CC -O2 -c sample.c
            $NEW layout check today --baseline sizes
            sed -i 's/long key;/long key, more;/' sample.c
            $NEW cc -p struct-facts:dir=today $CC -O2 -c sample.c
            fails $NEW layout check today --baseline sizes; grep -q node said"#,
    },
    Kind {
        name: "MLIR",
        hosts: None,
        script: r#"
            for file in $TREE/tests/mlir/*.mlir; do
                for options in '' '-p normalize'; do
                    $OLD opt $options $file -o old.mlir.gz
                    $NEW opt old.mlir.gz -o new.mlir
                    $OLD diff old.mlir.gz new.mlir
                done
            done
            $OLD opt --generic $TREE/tests/mlir/arith.mlir -o generic.mlir
            $NEW opt generic.mlir | $OLD diff - $TREE/tests/mlir/arith.mlir"#,
    },
    Kind {
        name: "PyPTO graphs, as JSON and as MLIR",
        hosts: None,
        script: r#"
            $OLD opt -p tile-cse -p normalize graph.json -o old.json
            $NEW opt old.json | cmp - old.json
            $OLD opt old.json --to mlir -o old.mlir
            $NEW opt old.mlir --to pypto-json | cmp - old.json"#,
    },
    Kind {
        name: "a cache that both use",
        hosts: GCC,
        script: r#"
            for sidepass in $OLD $NEW $OLD $NEW; do
                $sidepass cc --server $BIN/test-passes -p greet $CC sample.c
                ./a.out | grep -q hello
            done"#,
    },
];

/// `fails COMMAND` runs a command that must fail, and leaves what it printed in `said`.
const PRELUDE: &str = r#"
    trap 'echo "this failed: $BASH_COMMAND" >&2; [[ ! -e said ]] || cat said >&2' ERR
    fails() { if "$@" >said 2>&1; then return 1; fi; }"#;

struct Case<'a> {
    kind: &'a Kind,
    compiler: Option<&'a Compiler>,
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.kind.name)?;
        self.compiler.map_or(Ok(()), |compiler| write!(f, ", from {compiler}"))
    }
}

pub fn check(released: &Path, compilers: &[Compiler]) -> Result<()> {
    let today = binaries::sidepass()?;
    let mut cases = Vec::new();
    for kind in KINDS {
        let Some(hosts) = kind.hosts else {
            cases.push(Case { kind, compiler: None });
            continue;
        };
        let suitable = compilers.iter().filter(|c| hosts.iter().any(|host| c.is(host)));
        cases.extend(suitable.map(|compiler| Case { kind, compiler: Some(compiler) }));
    }
    check_all(cases, |case| {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("sample.c"), include_str!("sample.c"))?;
        fs::write(folder.path().join("graph.json"), pypto::to_text(&pypto::random_graph(1, 8)))?;
        let mut bash = Command::new("bash");
        bash.args(["-Eec", &format!("{PRELUDE}\n{}", case.kind.script)]).current_dir(&folder);
        bash.env("OLD", released.join("sidepass")).env("NEW", &today).env("BIN", released);
        bash.env("TREE", released.join("../.."));
        if let Some(compiler) = case.compiler {
            bash.env("CC", compiler.command(Language::C).get_program());
        }
        let output = bash.output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        println!("Stored by the release, and opened today: {case}");
        Ok(())
    })
    .map(drop)
}
