//! A pass that goes wrong gives one clear compiler error, and leaves nothing behind.

use std::os::unix::process::{CommandExt, ExitStatusExt};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Shell, assert_mentions, wait_until};

/// Each way to go wrong, and what the message says about it.
const FAULTS: [(&str, &str); 6] = [
    ("panic", "planted panic"),
    ("error", "planted error"),
    ("exit", "exit"),
    ("abort", "crashed"),
    ("hang", "--timeout"),
    ("invalid", "invalid edit"),
];

/// Compiles `both.c`, with a pass that goes wrong in its first function only.
fn compile(how: &str, options: &str) -> String {
    let timeout = if how == "hang" { 2 } else { 60 };
    let pass = format!("--server test-passes -p fault:how={how},function=one --timeout {timeout}");
    format!(
        "cat one.c two.c >both.c; ulimit -c 0; exec sidepass cc {pass} {options} gcc -O2 -c both.c"
    )
}

#[test]
fn a_fault_is_one_error_that_names_the_pass_and_the_function() {
    let shell = Shell::new().warm();
    for (how, cause) in FAULTS {
        let stderr = shell.fail(&compile(how, ""));
        let errors: Vec<&str> = stderr.lines().filter(|line| line.contains("error: ")).collect();
        assert_eq!(errors.len(), 1, "{stderr}");
        assert_mentions(errors[0], &["both.c:1", "'fault'", "'one'"]);
        assert_mentions(&stderr, &[cause]);
        assert!(!stderr.contains("internal compiler error"), "{stderr}");
        assert!(!shell.path("both.o").exists(), "{how}");
        assert!(!shell.has_processes(), "{how}");
    }
}

#[test]
fn on_error_skip_warns_and_compiles_the_function_unchanged() {
    let shell = Shell::new().warm();
    for (how, _) in FAULTS {
        let said = shell.run(&format!("{} 2>&1", compile(how, "--on-error skip")));
        assert_mentions(&said, &["warning: ", "'fault'", "'one'"]);
        assert_eq!(shell.run("gcc main.c both.o && ./a.out"), "4242 4242", "{how}");
        assert!(!shell.has_processes(), "{how}");
    }
}

#[test]
fn a_pass_that_prints_disturbs_nothing() {
    let cc = "sidepass cc -p fault:how=print,function=one $ANSWER gcc";
    let script =
        format!("{cc} -S one.c -o - >one.s && {cc} -pipe -c one.c && gcc main.c one.s two.c");
    assert_eq!(Shell::new().run(&format!("{script} && ./a.out")), "7 4242");
}

#[test]
fn ctrl_c_ends_the_compiler_and_the_pass() {
    let shell = Shell::new().warm();
    let script =
        "exec sidepass cc --server test-passes -p fault:how=hang,function=one gcc -c one.c 2>said";
    let mut compile = shell.command(script).process_group(0).spawn().unwrap();
    wait_until("the pass hangs", || {
        shell.path("said").exists() && shell.read("said").contains("hanging")
    });
    kill_process_group(Pid::from_child(&compile), Signal::INT).unwrap();
    assert_eq!(compile.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    wait_until("every process has ended", || !shell.has_processes());
    assert!(!shell.path("one.o").exists());
}

#[test]
fn replay_reproduces_a_panic_with_no_compiler() {
    let shell = Shell::new().warm();
    let stderr = shell.fail(&compile("panic", ""));
    let (_, advice) = stderr.split_once("sidepass replay ").expect(&stderr);
    let recording = advice.split(['`', '\'', ' ', '\n']).next().unwrap();
    let replay = "rm -f *.c; sidepass=$(type -P sidepass); PATH= $sidepass replay";
    assert_mentions(&shell.fail(&format!("{replay} {recording}")), &["planted panic"]);

    let gdb =
        format!("sidepass replay --debugger 'gdb -nx -batch -ex run --args' {recording} 2>&1");
    assert_mentions(&shell.run(&gdb), &["planted panic", "Inferior 1"]);
    assert_eq!(shell.run(&format!("stat -c %a $(dirname {recording}); rm {recording}")), "700");
    assert_mentions(&shell.fail("echo text >text; sidepass replay text"), &["recording"]);
}
