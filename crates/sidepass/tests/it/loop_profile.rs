//! `loop-profile`, the option `profile=`, and `report` on a profile.

use std::fs;
use std::process::Command;

use sidepass_harness::{Language, Remark, Run, read_remarks};

use crate::support::{HOSTS, Scratch, cc, sidepass};

/// Three loops of one shape, of which one has long runs, and two gathers, of which one misses.
const PROGRAM: &str = r#"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define WHOLE __attribute__((weak, noinline))
WHOLE size_t long_runs(const char *s) {
    size_t i = 0;
    while (s[i] && s[i] != ';') i++;
    return i;
}
WHOLE size_t short_runs(const char *s) {
    size_t i = 0;
    while (s[i] && s[i] != ';') i++;
    return i;
}
WHOLE size_t never_runs(const char *s) {
    size_t i = 0;
    while (s[i] && s[i] != ';') i++;
    return i;
}
WHOLE size_t compares(const char *a, const char *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}
WHOLE long far(const long *values, const int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += values[places[i]];
    return sum;
}
WHOLE long near(const long *values, const int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += values[places[i] / 100000];
    return sum;
}
static char text[301];
static void *work(void *sum) {
    for (int i = 0; i < 1000; i++) *(size_t *)sum += long_runs(text) + short_runs(text + 298);
    return sum;
}
int main(void) {
    static long values[1 << 22];
    static int places[5000];
    size_t sums[3] = {0};
    pthread_t thread;
    memset(text, 'x', 300);
    for (int i = 0; i < 5000; i++) places[i] = rand() % (1 << 22);
    work(&sums[0]);
    pthread_create(&thread, NULL, work, &sums[1]);
    work(&sums[2]);
    pthread_join(thread, NULL);
    for (int is_abrupt = 0; is_abrupt < 2; is_abrupt++) {
        if (!fork()) work(&sums[0]), is_abrupt ? _exit(0) : exit(0);
        wait(NULL);
    }
    printf("%zu %ld\n", sums[1] + compares(text, text, 200), far(values, places, 5000) + near(values, places, 5000));
    return chdir("/");
}
"#;

const PASSES: [&str; 3] = ["widen-compare", "widen-search", "prefetch"];

struct Project {
    scratch: Scratch,
    host: &'static str,
}

impl Project {
    fn measured(host: &'static str) -> Project {
        let project = Project { scratch: Scratch::new(), host };
        project.build(PROGRAM, "-p loop-profile").succeed().unwrap();
        project.run();
        project
    }

    fn build(&self, source: &str, options: &str) -> Command {
        self.scratch.write("main.c", source);
        self.scratch.write("remarks", "");
        let mut command = cc(&format!("--verify {options}"), self.host).command(Language::C);
        command.args(["-O2", "-pthread", "main.c", "-o", "main"]).current_dir(self.scratch.root());
        command
    }

    fn program(&self) -> Command {
        let mut command = Command::new(self.scratch.path("main"));
        command.current_dir(self.scratch.root());
        command
    }

    fn run(&self) {
        assert_eq!(self.program().text().unwrap().trim(), "302200 0");
    }

    fn report(&self) -> Command {
        let mut command = sidepass();
        command.args(["report", "sidepass.profile"]).current_dir(self.scratch.root());
        command
    }

    fn build_by_profile(&self, source: &str) -> Vec<Remark> {
        let passes = PASSES.map(|pass| format!("-p {pass}:profile=sidepass.profile"));
        let (passes, binary) = (passes.join(" "), || fs::read(self.scratch.path("main")).unwrap());
        self.build(source, &passes).succeed().unwrap();
        let without_remarks = binary();
        self.build(source, &format!("--remarks remarks {passes}")).succeed().unwrap();
        assert!(binary() == without_remarks, "{}: remarks change the code", self.host);
        self.run();
        read_remarks(&self.scratch.path("remarks")).unwrap()
    }
}

fn changed(remarks: &[Remark]) -> Vec<String> {
    let applied = remarks.iter().filter(|remark| remark.kind == "applied");
    let mut changed: Vec<String> =
        applied.map(|it| format!("{} {}", it.pass, it.function.as_ref().unwrap())).collect();
    changed.sort();
    changed
}

const GAINING: [&str; 3] = ["prefetch far", "widen-compare compares", "widen-search long_runs"];

#[test]
fn threads_forks_and_runs_add_up_and_only_loops_that_gain_change() {
    for host in HOSTS {
        let project = Project::measured(host);
        project.run();
        let report = project.report().text().unwrap();
        let hottest: Vec<&str> = report.lines().take(3).collect();
        assert!(
            hottest[0].starts_with("main.c:11  long_runs")
                && hottest[0].ends_with(", 10000 entries"),
            "{report}"
        );
        assert!(
            hottest[1].contains(r"goes on while a is in [^\x00;]")
                && hottest[1].contains("256 or more"),
            "{report}"
        );
        assert!(
            hottest[2].contains("expected to be")
                && report.contains("too short")
                && report.contains("widen-compare: expected to gain")
                && !report.contains("never_runs"),
            "{report}"
        );
        assert_eq!(changed(&project.build_by_profile(PROGRAM)), GAINING, "{host}");
    }
}

#[test]
fn a_loop_is_found_after_edits_elsewhere_and_is_stale_after_its_own() {
    for host in [HOSTS[0], HOSTS[2]] {
        let project = Project::measured(host);
        let moved = PROGRAM
            .replacen("WHOLE size_t long", "int unrelated;\n\nWHOLE size_t long", 1)
            .replace("size_t i = 0;\n", "size_t i = 0;\n// A remark.\n  ");
        let remarks = project.build_by_profile(&moved);
        assert_eq!(changed(&remarks), GAINING, "{host}");
        assert!(!remarks.iter().any(|remark| remark.message.contains("stale")), "{host}");

        for edited in ["s[i] != ','", "s[i] != ';' && s[i] > 9"] {
            let remarks = project.build_by_profile(&PROGRAM.replacen("s[i] != ';'", edited, 1));
            assert_eq!(changed(&remarks), GAINING[..2], "{host}");
            let is_stale = |it: &Remark| {
                it.message.contains("stale") && it.function.as_deref() == Some("long_runs")
            };
            assert!(remarks.iter().any(is_stale), "{host}");
        }
    }
}

#[test]
fn a_program_is_left_alone_if_only_a_cold_loop_would_gain() {
    let cold = PROGRAM
        .replace("long_runs(text) + short", "(i ? 0 : long_runs(text + 280)) + short")
        .replace("i < 1000;", "i < 100000;")
        .replace("far(values, places, 5000)", "far(values, places, 100)");
    let project = Project { scratch: Scratch::new(), host: HOSTS[0] };
    project.build(&cold, "-p loop-profile").succeed().unwrap();
    project.program().succeed().unwrap();
    assert!(project.report().text().unwrap().contains("under 1% of the iterations"));
    let passes = PASSES.map(|pass| format!("-p {pass}:profile=sidepass.profile")).join(" ");
    project.build(&cold, &format!("--remarks remarks {passes}")).succeed().unwrap();
    let remarks = read_remarks(&project.scratch.path("remarks")).unwrap();
    assert!(changed(&remarks).is_empty());
    for pass in PASSES {
        let is_cold = |it: &Remark| it.pass == pass && it.message.contains("under 1%");
        assert!(remarks.iter().any(is_cold), "{pass}");
    }
}

#[test]
fn a_damaged_profile_is_named_and_is_left_as_it_is() {
    let project = Project::measured(HOSTS[0]);
    let (whole, report) =
        (project.scratch.read("sidepass.profile"), project.report().text().unwrap());
    project
        .scratch
        .write("sidepass.profile", format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n")));
    assert_eq!(project.report().text().unwrap(), report);
    project.run();
    assert!(project.report().text().unwrap().contains(", 10000 entries"));

    let faults = [
        (whole.replace("end\n", ""), "it is cut short"),
        (
            whole.replacen("profile 1\n", "profile 1\nx", 1),
            "sidepass.profile:2: the profile is damaged",
        ),
        (whole.replacen("profile 1", "profile 2", 1), "has version 2"),
    ];
    for (text, _) in &faults {
        project.scratch.write("sidepass.profile", text);
        let stderr = project.program().succeed().unwrap().stderr;
        assert!(String::from_utf8_lossy(&stderr).contains("cannot add to the loop profile"));
        assert_eq!(&project.scratch.read("sidepass.profile"), text);
    }
    project.program().env("SIDEPASS_PROFILE", "other").succeed().unwrap();
    assert!(
        fs::read_to_string(project.scratch.path("other"))
            .unwrap()
            .starts_with("sidepass-profile 1\n")
    );
    for (text, fault) in &faults {
        project.scratch.write("sidepass.profile", text);
        for mut command in
            [project.report(), project.build(PROGRAM, "-p widen-search:profile=sidepass.profile")]
        {
            let error = format!("{:#}", command.succeed().unwrap_err());
            assert!(error.contains(fault), "{error}");
        }
    }
}
