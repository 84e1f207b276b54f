//! The logs of LLVM's `-print-after-all`, `-print-changed` and their kin.
//!
//! A pass prints what it ran on: the module, some functions, or one loop. Only a module comes with
//! its metadata and attribute groups.

use sidepass_llvm::Extent;

use super::{Content, Coverage, Dump, Flags, LogSyntax, Reader};
use crate::document::Part;
use crate::format::llvm::parse;

const MACHINE_CODE: &str = "the dumps of machine code are not compared";
const TEXT_DIFF: &str = "-print-changed=diff leaves no IR to compare; give it no value";

const QUIET: &str = "-print-changed=quiet leaves out the passes that delete a loop, and their work \
    shows as the next pass's; -print-changed with no value would settle it";

/// What only runs other passes. LLVM names it when a loop is deleted.
const DRIVERS: [&str; 2] = ["PassManager", "PassAdaptor"];

/// The passes over functions that rewrite the calls of those too.
const CALLER_EDITORS: [&str; 3] = ["ArgumentPromotion", "Attributor", "OpenMPOpt"];

pub struct Llvm;

/// Such as `After LICMPass on loop %l in function f omitted because no change`.
struct Header<'a> {
    title: &'a str,
    pass: &'a str,
    /// The functions that it names; none for a module, and under the code generator.
    functions: Vec<String>,
    is_loop: bool,
    /// What stands in place of a dump.
    excuse: &'a str,
}

fn header_text(line: &str) -> Option<&str> {
    let text = line.trim_start_matches([';', '#', ' ']).strip_prefix("*** IR ")?;
    Some(text.rsplit_once(" ***")?.0)
}

/// `@f`, as the reader names it.
fn symbol(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte));
    if is_plain || name.starts_with('"') { format!("@{name}") } else { format!("@\"{name}\"") }
}

impl<'a> Header<'a> {
    fn new(line: &'a str) -> Self {
        const EXCUSES: [&str; 5] = [
            " omitted because no change",
            " filtered out",
            " ignored",
            " (invalidated)",
            " invalidated",
        ];
        let text = header_text(line).unwrap_or_default();
        let excuse = EXCUSES.into_iter().find(|excuse| text.ends_with(excuse)).unwrap_or_default();
        let title = text[..text.len() - excuse.len()].trim_start_matches("Dump ");
        let rest = ["Deleted After ", "After ", "Before ", "Pass "]
            .iter()
            .find_map(|it| title.strip_prefix(it));
        let rest = rest.unwrap_or(title);
        let names_target =
            |(_, target): &(&str, &str)| !target.ends_with(')') || target.starts_with('(');
        let (pass, target) = rest.split_once(" on ").filter(names_target).unwrap_or((rest, ""));
        let functions = match (target.rsplit_once(" in function "), target.strip_prefix('(')) {
            (Some((_, function)), _) => vec![symbol(function)],
            (_, Some(list)) => list.trim_end_matches(')').split(", ").map(symbol).collect(),
            _ if target.is_empty() || target == "[module]" => Vec::new(),
            _ => vec![symbol(target)],
        };
        Self { title, pass, functions, is_loop: target.contains(" in function "), excuse }
    }
}

impl LogSyntax for Llvm {
    fn is_header(&self, line: &str) -> bool {
        header_text(line).is_some()
    }

    fn dumps<'a>(&self, entries: &[(&'a str, Part<'a>)], _: Option<Part<'_>>) -> Vec<Dump<'a>> {
        let mut runs = LoopRuns { is_complete: names_idle_passes(entries), ..LoopRuns::default() };
        let (mut dumps, mut function) = (Vec::new(), None);
        for &(line, body) in entries {
            let mut header = Header::new(line);
            if header.excuse == " ignored" || DRIVERS.iter().any(|it| header.pass.contains(it)) {
                continue;
            }
            let shape = Shape::of(body);
            // LLVM 17 and older name only the loop, and the code generator names nothing.
            if (shape == Shape::Loop || header.title.starts_with("Pass ")) && !header.is_loop {
                header.functions = Vec::from_iter(function.clone());
            }
            let is_before = header.title.starts_with("Before ");
            let is_loop = header.is_loop || shape == Shape::Loop;
            let continues =
                runs.continues(is_loop.then_some(header.pass), is_before, shape == Shape::Loop);
            let content = match shape {
                _ if line.starts_with('#') => Content::Skipped(MACHINE_CODE),
                _ if header.excuse.contains("no change") => {
                    Content::Unchanged(header.functions.clone())
                }
                Shape::Machine => Content::Skipped(MACHINE_CODE),
                Shape::TextDiff => Content::Skipped(TEXT_DIFF),
                Shape::Module => Content::Whole(only_ir(body)),
                Shape::Functions => {
                    let all: Vec<_> =
                        functions(body).into_iter().map(|it| (Some(it.0), it.1)).collect();
                    function = all.last().and_then(|last| last.0.clone());
                    Content::Symbols(all)
                }
                Shape::Loop if !header.functions.is_empty() => Content::Loop {
                    function: header.functions[0].clone(),
                    part: only_ir(body),
                    continues,
                },
                _ => Content::Hidden(header.functions.clone()),
            };
            if let [only] = &header.functions[..] {
                function = Some(only.clone());
            }
            let Header { title, pass, .. } = header;
            let edits_callers = CALLER_EDITORS.iter().any(|name| pass.contains(name));
            dumps.push(Dump { title, pass, is_before, driver: None, edits_callers, body, content });
        }
        dumps
    }

    fn whole_reader(&self) -> Reader {
        |part| parse(part, Extent::Dump)
    }

    fn symbol_reader(&self) -> Reader {
        self.whole_reader()
    }

    fn flags(&self) -> Flags {
        Flags {
            after_all: "-print-after-all",
            before_all: "-print-before-all",
            whole_program: "-print-module-scope",
        }
    }

    fn coverage(&self, entries: &[(&str, Part<'_>)]) -> Coverage {
        if entries.iter().any(|entry| entry.0.contains("IR Dump At Start")) {
            Coverage::Whole
        } else if names_idle_passes(entries) || entries.iter().any(|entry| entry.0.starts_with(';'))
        {
            Coverage::Unknown
        } else {
            // Since LLVM 18 only the headers of -print-changed are no comments.
            Coverage::Partial(QUIET)
        }
    }

    fn passes_reach_out(&self) -> bool {
        true
    }

    /// It adds alignments and attributes, and upgrades old text.
    fn rewrites(&self, input: Part<'_>) -> bool {
        !input.text.starts_with("; ModuleID")
    }
}

fn names_idle_passes(entries: &[(&str, Part<'_>)]) -> bool {
    entries.iter().any(|entry| entry.0.contains("omitted because"))
        || entries.windows(2).any(|pair| pair[0].1.text == pair[1].1.text)
}

/// Tells when two dumps are of one loop, as most loops have no name. A list of passes runs on one
/// loop after the other, so the next loop starts where the first pass of the list comes again.
#[derive(Default)]
struct LoopRuns<'a> {
    /// Whether the log names the passes that changed nothing too.
    is_complete: bool,
    first: Option<&'a str>,
    /// The pass of the last dump, if that was made before it.
    opened: Option<&'a str>,
    /// Whether the current loop has been printed. `-print-changed` only names an idle pass.
    is_printed: bool,
}

impl<'a> LoopRuns<'a> {
    fn continues(&mut self, loop_pass: Option<&'a str>, is_before: bool, prints: bool) -> bool {
        let opened = std::mem::replace(&mut self.opened, loop_pass.filter(|_| is_before));
        self.first = loop_pass.and(self.first.or(loop_pass));
        let is_same_loop = loop_pass.is_some()
            && (!is_before && opened == loop_pass || self.is_complete && self.first != loop_pass);
        let continues = is_same_loop && self.is_printed;
        self.is_printed = continues || prints;
        continues
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Module,
    Functions,
    Loop,
    Machine,
    TextDiff,
    Nothing,
}

impl Shape {
    fn of(body: Part<'_>) -> Self {
        let of_line = |line: &str| {
            let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
            match line.as_bytes() {
                _ if starts(&["; ModuleID", "source_filename"]) => Some(Self::Module),
                _ if starts(&["define ", "declare "]) => Some(Self::Functions),
                _ if starts(&["; Preheader:", "; Loop:"]) => Some(Self::Loop),
                _ if starts(&["# Machine code"]) => Some(Self::Machine),
                [] | [b';', ..] => None,
                [b' ' | b'+' | b'-', ..] => Some(Self::TextDiff),
                _ if is_label(line) => Some(Self::Loop),
                _ => Some(Self::Nothing),
            }
        };
        body.text.lines().find_map(of_line).unwrap_or(Self::Nothing)
    }
}

pub fn is_label(line: &str) -> bool {
    let code = if line.starts_with('"') { line.rsplit('"').next() } else { Some(line) };
    let code = code.unwrap_or_default().split(';').next().unwrap_or_default().trim_end();
    code.ends_with(':') && !code.contains(' ')
}

/// Cuts off the diagnostics and the final output that may follow a dump.
fn only_ir(body: Part<'_>) -> Part<'_> {
    const WORDS: [&str; 7] = [
        "define ",
        "declare ",
        "attributes ",
        "source_filename",
        "target ",
        "module ",
        "uselistorder",
    ];
    let mut has_started = false;
    body.take_lines(|line| {
        let is_second = line.starts_with("; ModuleID") && has_started;
        has_started |= !line.trim().is_empty();
        let is_ir = line.starts_with([' ', '\n', '\r', ';', '@', '%', '$', '!', '^', '}'])
            || WORDS.iter().any(|word| line.starts_with(word))
            || is_label(line);
        is_ir && !is_second
    })
}

/// The functions that are only `unreachable`. The inliner leaves a dead one so, and deletes it later.
pub fn emptied(module: Part<'_>) -> Vec<String> {
    let is_empty = |function: &Part<'_>| {
        let instructions = function.text.lines().filter(|line| line.starts_with(' '));
        instructions.map(str::trim).eq(["unreachable"])
    };
    functions(module).into_iter().filter(|it| is_empty(&it.1)).map(|it| it.0).collect()
}

/// The functions that have a body, each with its name and the comment on its attributes.
pub fn functions(body: Part<'_>) -> Vec<(String, Part<'_>)> {
    let (mut found, mut open, mut comment) = (Vec::new(), None, None);
    let mut has_started = false;
    for (offset, number, line) in body.lines() {
        if line.starts_with("; ModuleID") && has_started {
            break;
        }
        has_started |= !line.trim().is_empty();
        if line.starts_with("define ") {
            let name = line.split_once('@').map_or("", |it| it.1);
            let end = if name.starts_with('"') {
                name.find("\"(").map(|at| at + 1)
            } else {
                name.find('(')
            };
            open = Some((symbol(&name[..end.unwrap_or(0)]), comment.unwrap_or((offset, number))));
        } else if let Some((name, (start, first_line))) = open.take_if(|_| line.starts_with('}')) {
            found.push((name, Part { text: &body.text[start..offset + 1], first_line, ..body }));
        }
        comment = line.starts_with("; Function Attrs:").then_some((offset, number));
    }
    // A log that was cut short gets the reader's error.
    let rest = open.map(|(name, (start, first_line))| {
        (name, Part { text: &body.text[start..], first_line, ..body })
    });
    found.extend(rest);
    found
}
