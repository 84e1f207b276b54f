//! The manual covers what the command offers, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use sidepass_harness::{files_in, root};

use super::{Shell, assert_mentions};

fn read(page: &str) -> String {
    fs::read_to_string(root().join(page)).unwrap_or_else(|error| panic!("{page}: {error}"))
}

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "docs/passes"];
    folders.iter().flat_map(|folder| files_in(&root().join(folder), &["md"]).unwrap()).collect()
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

#[test]
fn each_pass_has_a_page_with_its_options() {
    let listing = Shell::new().run("sidepass passes");
    let (passes, _footer) = listing.split_once("\n\n").unwrap();
    let mut page = String::new();
    for line in passes.lines() {
        if !line.starts_with(' ') {
            page = read(&format!("docs/passes/{}.md", first_word(line)));
        } else if let Some((option, _)) = first_word(line).split_once("=<") {
            assert_mentions(&page, &[option]);
        }
    }
    assert!(!page.is_empty());
}

#[test]
fn each_command_and_flag_is_described() {
    let shell = Shell::new();
    let manual: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let help = shell.run("sidepass -h");
    let commands = help.split("Commands:\n").nth(1).unwrap().lines().map(first_word);
    let mut missing = Vec::new();
    for command in commands.take_while(|&command| command != "help") {
        assert_mentions(&read("docs/command-line.md"), &[&format!("`{command}")]);
        let help = shell.run(&format!("sidepass {command} -h"));
        // A flag that has a short name is described under that.
        let flags = help.lines().map(first_word).filter(|word| word.starts_with("--"));
        missing.extend(flags.filter(|flag| !manual.contains(flag)).map(str::to_owned));
    }
    assert_eq!(missing, [""; 0]);
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let text = fs::read_to_string(page).unwrap();
    text.lines().any(|line| line.starts_with('#') && letters(line) == letters(anchor))
}

#[test]
fn links_lead_to_headings_and_the_readme_has_its_picture() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        // Every other piece between backticks is code.
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter(|link| !link.starts_with("http")) {
            let link = link.split(')').next().unwrap();
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (heading.is_empty() || has_heading(&target, heading));
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
    assert_mentions(&read("README.md"), &["](docs/view.png)"]);
}
