//! Follows the README and the tutorial as a reader would, block by block.
//!
//! A listing in Rust or C is saved in the file that its first line names. Each command of an `sh`
//! block must succeed. One of a `console` block must print the lines below it, where `...` stands
//! for any text; if there are none, it must also succeed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use sidepass_harness::root;

use super::Shell;

/// The packaging sweep runs the first, and the second runs this test.
const RUN_ELSEWHERE: [&str; 2] = ["cargo install --locked --path crates/sidepass", "scripts/test"];

struct Reader {
    shell: Shell,
    folder: PathBuf,
}

impl Reader {
    fn follow(page: &str) -> Reader {
        let shell = Shell::new();
        shell.run("sidepass shim build gcc clang-22");
        let mut reader = Reader { folder: shell.root().into(), shell };
        let text = fs::read_to_string(root().join(page)).unwrap();
        for block in text.split("\n```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("rust" | "c", listing) => reader.save(listing),
                ("sh", commands) => commands.lines().for_each(|command| reader.run(command, "")),
                ("console", session) => {
                    for step in format!("\n{session}").replace("\\\n", "").split("\n$ ").skip(1) {
                        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                        reader.run(command, expected);
                    }
                }
                (language, _) => panic!("{page} has a block of '{language}', which nothing checks"),
            }
        }
        reader
    }

    fn save(&self, listing: &str) {
        let (heading, rest) = listing.split_once('\n').unwrap();
        let name = heading.strip_prefix("// ").expect("a listing names its file");
        let path = self.folder.join(name.trim_end_matches(", continued"));
        let text = match name.ends_with(", continued") {
            true => format!("{}\n{rest}\n", fs::read_to_string(&path).unwrap()),
            false => format!("{listing}\n"),
        };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn run(&mut self, command: &str, expected: &str) {
        let command = command.split(" # ").next().unwrap().trim();
        if RUN_ELSEWHERE.contains(&command) {
            return;
        }
        // The same settings and folder as the test of `sidepass new`, so the SDK is built once.
        let target = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("new-crate");
        let mut shell = self.shell.command(&format!("exec 2>&1; {command}"));
        shell.current_dir(&self.folder).env("EXAMPLES", root().join("examples"));
        shell.env("CARGO_TARGET_DIR", &target).env("CARGO_NET_OFFLINE", "true");
        shell.env("CARGO_PROFILE_DEV_DEBUG", "false").env("RUSTFLAGS", "-Dwarnings");
        let output = shell.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let is_right = match expected {
            "" => output.status.success(),
            _ => matches(printed.trim_end(), expected),
        };
        assert!(is_right, "`{command}` ended with {} and printed:\n{printed}", output.status);

        if let Some((_, new_crate)) = command.split_once(" && cd ") {
            self.folder.push(new_crate);
            fs::copy(root().join("Cargo.lock"), self.folder.join("Cargo.lock")).unwrap();
            symlink(target, self.folder.join("target")).unwrap();
        }
    }
}

fn matches(printed: &str, expected: &str) -> bool {
    let Some((start, later)) = expected.split_once("...") else { return printed == expected };
    printed.strip_prefix(start).is_some_and(|rest| {
        let mut places = rest.char_indices().map(|(index, _)| index).chain([rest.len()]);
        places.any(|index| matches(&rest[index..], later))
    })
}

#[test]
fn the_readme_does_what_it_says() {
    let reader = Reader::follow("README.md");
    assert!(fs::read_to_string(reader.folder.join("changes.html")).unwrap().contains("errx"));
}

#[test]
fn the_tutorial_does_what_it_says_and_builds_the_example() {
    Reader::follow("docs/tutorial.md");
    let read = |path| fs::read_to_string(root().join(path)).unwrap();
    let tutorial = read("docs/tutorial.md");
    for paragraph in read("examples/edge-coverage/src/main.rs").split("\n\n").skip(1) {
        assert!(tutorial.contains(paragraph), "the tutorial lacks:\n{paragraph}");
    }
}
