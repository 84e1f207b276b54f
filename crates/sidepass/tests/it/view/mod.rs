//! The page of `sidepass view`, in a real Chromium, from `file://`.

mod compiles;
mod files;
mod graphs;
mod logs;

use sidepass_harness::{Browser, Run};

use crate::support::{Scratch, sidepass};

/// Writes `page.html`, and gives its text.
fn view(folder: &Scratch, words: &str) -> String {
    let mut view = sidepass();
    view.current_dir(folder.root()).args(["view", "-o", "page.html"]).args(words.split(' '));
    view.succeed().unwrap();
    folder.read("page.html")
}

fn open(folder: &Scratch, words: &str) -> Browser {
    let mut browser = Browser::start().unwrap();
    reopen(&mut browser, folder, words);
    browser
}

fn reopen(browser: &mut Browser, folder: &Scratch, words: &str) {
    view(folder, words);
    browser.open(&folder.path("page.html")).unwrap();
}

fn focused(browser: &mut Browser) -> String {
    browser.evaluate("document.activeElement.textContent").unwrap().as_str().unwrap().into()
}

/// Types into the field that a key leads to.
fn fill(browser: &mut Browser, key: &str, text: &str) {
    browser.press(key).unwrap();
    browser.type_text(text).unwrap();
}
