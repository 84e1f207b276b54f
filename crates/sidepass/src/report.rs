//! Reads the JSON Lines that `--remarks` writes, and presents them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::document::Source;
use crate::output::{self, printable};

/// A longer cell pushes its own row out, and does not widen all the others.
const MAX_COLUMN_WIDTH: usize = 48;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Deserialize)]
pub struct Remark {
    pub pass: String,
    pub kind: Kind,
    pub function: Option<String>,
    /// The function's symbol, if that is not its name.
    pub symbol: Option<String>,
    /// What the names of the pass's dumps start with, if it wrote any.
    pub dump: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    #[serde(default)]
    pub data: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Applied,
    Missed,
    Note,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Missed => "missed",
            Self::Note => "note",
        }
    }
}

impl Remark {
    /// The file and, if it is known, the line.
    fn place(&self) -> Option<(&str, Option<u32>)> {
        let file = self.file.as_deref().filter(|file| !file.is_empty())?;
        Some((file, self.line.filter(|&line| line > 0)))
    }
}

/// Reads a file of remarks, or a profile.
pub fn open(path: &Path) -> Result<Source> {
    // A tear may fall inside a character.
    Source::read_with(path, |_, bytes| match bytes.starts_with(b"{") {
        true => Ok(String::from_utf8_lossy(&bytes).into_owned().into()),
        false => Ok(bytes),
    })
}

/// The whole remarks of a file. A line that a failed write has torn gets a warning.
pub fn read(source: &Source) -> Result<Vec<Remark>> {
    let name = &source.name;
    let (remarks, torn) = parse(source.whole().text.as_bytes())
        .with_context(|| format!("{name} is not a file of remarks"))?;
    match torn[..] {
        [] => {}
        [line] => output::warning(format_args!("{name}:{line}: a torn remark is left out")),
        [line, ..] => output::warning(format_args!(
            "{name}:{line}: a torn remark is left out, and {} more after it",
            torn.len() - 1
        )),
    }
    Ok(remarks)
}

/// The remarks, and the number of each torn line.
fn parse(mut rest: &[u8]) -> Result<(Vec<Remark>, Vec<usize>)> {
    let (mut remarks, mut torn) = (Vec::new(), Vec::new());
    let mut line_number = 1;
    while let Some(&first) = rest.first() {
        let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
        let length = match if first.is_ascii_whitespace() { None } else { stream.next() } {
            None => 1,
            Some(Ok(remark)) => {
                remarks.push(remark);
                stream.byte_offset()
            }
            Some(Err(error)) => {
                let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
                if !is_torn(line) {
                    let text = error.to_string();
                    let problem = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0);
                    bail!("{problem} at line {}", line_number + error.line().saturating_sub(1));
                }
                torn.push(line_number);
                remarks.extend(appended_remark(line));
                line.len()
            }
        };
        line_number += rest[..length].iter().filter(|&&byte| byte == b'\n').count();
        rest = &rest[length..];
    }
    Ok((remarks, torn))
}

/// Whether it starts as a remark does, or with the zeros that a crash leaves, and is no JSON.
fn is_torn(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end(), [b'{'] | [b'{', b'"' | b'{' | 0, ..] | [0, ..])
        && serde_json::from_slice::<IgnoredAny>(line).is_err()
}

/// The whole remark that the next writer may have put at the end of a torn line.
fn appended_remark(line: &[u8]) -> Option<Remark> {
    let mut starts = (1..line.len()).filter(|&start| line[start..].starts_with(b"{\""));
    starts.find_map(|start| serde_json::from_slice(&line[start..]).ok())
}

/// One row for each remark, and then each pass's totals.
pub fn table(remarks: &[Remark]) -> String {
    if remarks.is_empty() {
        return "no remarks\n".to_owned();
    }
    let mut rows = vec![["PLACE", "FUNCTION", "PASS", "KIND", "MESSAGE"].map(str::to_owned)];
    rows.extend(remarks.iter().map(row));
    let width = |column: usize| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
    };
    let [a, b, c, d] = [0, 1, 2, 3].map(width);
    let lines = rows.iter().map(|[place, function, pass, kind, message]| {
        format!("{place:a$}  {function:b$}  {pass:c$}  {kind:d$}  {message}\n")
    });
    lines.chain(["\n".to_owned()]).chain(totals(remarks)).collect()
}

fn row(remark: &Remark) -> [String; 5] {
    let place = match remark.place() {
        Some((file, Some(line))) => &format!("{file}:{line}"),
        Some((file, None)) => file,
        None => "-",
    };
    let function = remark.function.as_deref().filter(|name| !name.is_empty()).unwrap_or("-");
    [place, function, &remark.pass, remark.kind.name(), &remark.message].map(printable)
}

fn totals(remarks: &[Remark]) -> impl Iterator<Item = String> {
    let mut passes: BTreeMap<&str, BTreeMap<Kind, usize>> = BTreeMap::new();
    for remark in remarks {
        *passes.entry(&remark.pass).or_default().entry(remark.kind).or_default() += 1;
    }
    passes.into_iter().map(|(pass, counts)| {
        let counts: Vec<_> =
            counts.iter().map(|(kind, n)| format!("{n} {}", kind.name())).collect();
        format!("{}: {}\n", printable(pass), counts.join(", "))
    })
}

/// A SARIF 2.1.0 log, with a rule for each pass and kind.
pub fn sarif(remarks: &[Remark]) -> String {
    let rules: BTreeSet<String> = remarks.iter().map(rule).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "sidepass",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|id| json!({ "id": id })).collect::<Value>(),
            }},
            "results": remarks.iter().map(sarif_result).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(remark: &Remark) -> String {
    format!("{}/{}", remark.pass, remark.kind.name())
}

fn sarif_result(remark: &Remark) -> Value {
    let mut location = json!({});
    if let Some((file, line)) = remark.place() {
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(file, ESCAPED_IN_PATHS));
        location["physicalLocation"] = json!({ "artifactLocation": { "uri": uri } });
        if let Some(line) = line {
            location["physicalLocation"]["region"] = json!({ "startLine": line });
        }
    }
    if let Some(function) = remark.function.as_ref().filter(|name| !name.is_empty()) {
        location["logicalLocations"] = json!([{ "name": function, "kind": "function" }]);
    }
    json!({
        "ruleId": rule(remark),
        "level": "note",
        "message": { "text": remark.message },
        "locations": [location],
        "properties": { "kind": remark.kind.name(), "data": remark.data },
    })
}
