//! Colour, progress, completions and closed pipes.

use super::{Shell, assert_mentions};

/// What a command shows on a terminal.
fn on_terminal(shell: &Shell, command: &str) -> String {
    shell.run(&format!(
        "unset NO_COLOR CI; TERM=xterm script -qc \"{command}\" /dev/null </dev/null"
    ))
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let shell = Shell::new();
    for command in ["sidepass passes", "sidepass passes absent"] {
        assert!(on_terminal(&shell, command).contains('\x1b'));
        assert!(!on_terminal(&shell, &format!("NO_COLOR=1 {command}")).contains('\x1b'));
        assert!(!shell.run(&format!("{command} 2>&1 || true")).contains('\x1b'));
    }
}

#[test]
fn progress_is_for_terminals() {
    let shell = Shell::new();
    let command = "sidepass bisect -- sleep 0.3";
    assert_mentions(&on_terminal(&shell, command), &["run 1, with all edits"]);
    assert_eq!(shell.fail(command).lines().count(), 1);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shell = Shell::new();
    shell.write("f.mlir", "func.func @f() { return }");
    for arguments in [
        "passes",
        "completions bash",
        "doctor gcc",
        "report /dev/null",
        "--help",
        "opt f.mlir",
        "view f.mlir",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            shell.command(&format!("sidepass {arguments}")).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let script = r#"
        source <(sidepass completions bash)
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sidepass sidepass "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"; }
        try sidepass bis; try sidepass cc --rem"#;
    assert_eq!(Shell::new().run(script), "bisect\n--remarks");
}
