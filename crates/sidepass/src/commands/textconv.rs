//! `sidepass textconv`: what git compares in place of a file.
//!
//! If this failed, `git diff` and `git log -p` would stop. So whatever cannot be read is printed
//! as it is.

use std::panic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use sidepass_diff::NormalizeOptions;
use sidepass_ir::text::{Locations, PrintOptions};

use super::diff::split_parts;
use crate::document::{Part, SPLIT_MARKER, Source};
use crate::format::{self, Document};
use crate::output;

/// The comments that a compiler writes, which repeat what the IR says.
const GENERATED: [&str; 7] = [
    "preds =",
    "pred:",
    "no predecessors",
    "No predecessors",
    "Function Attrs:",
    "ModuleID",
    "preds:",
];

#[derive(clap::Args)]
#[command(after_help = "To use it:\n  \
    git config diff.sidepass.textconv 'sidepass textconv'\n  \
    printf '%s diff=sidepass\\n' '*.mlir' '*.ll' >> .gitattributes")]
pub struct Args {
    file: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = match panic::catch_unwind(|| convert(&args.file)) {
        Ok(Ok(text)) => text.into_bytes(),
        _ => Source::read_raw(&args.file)?,
    };
    output::write_to(None, &text)?;
    Ok(ExitCode::SUCCESS)
}

fn convert(path: &Path) -> Result<String> {
    let source = format::open(path)?;
    let parts = split_parts(source.whole()).into_iter();
    let texts: Vec<_> =
        parts.map(|part| normal_form(part).unwrap_or_else(|_| part.text.into())).collect();
    Ok(texts.join(&format!("{SPLIT_MARKER}\n")))
}

/// The comments of a part, and then its normal form.
fn normal_form(part: Part<'_>) -> Result<String> {
    let Document { mut module, text_format } = format::load(part)?;
    let format = format::of(&module);
    format.drop_locations(&mut module);
    format.normalize(&mut module, &NormalizeOptions::default())?;
    let options = PrintOptions::default().locations(Locations::Hidden);
    let comments = text_format
        .comment_marker()
        .into_iter()
        .flat_map(|marker| part.text.lines().filter_map(move |line| comment(line, marker)));
    let comments: String = comments.flat_map(|comment| [comment, "\n"]).collect();
    Ok(comments + &(text_format.writers()[0].write)(&module, &options)?)
}

fn comment<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let is_outside_strings = |&(at, _): &(usize, &str)| {
        (line[..at].matches('"').count() - line[..at].replace("\\\\", "").matches("\\\"").count())
            .is_multiple_of(2)
    };
    let (at, _) = line.match_indices(marker).find(is_outside_strings)?;
    let words =
        line[at + marker.len()..].trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
    (!GENERATED.iter().any(|start| words.starts_with(start))).then(|| line[at..].trim_end())
}
