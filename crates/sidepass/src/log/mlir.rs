//! The logs of `--mlir-print-ir-after-all` and its kin.

use std::collections::HashSet;

use anyhow::Result;
use sidepass_ir::Module;

use super::{Content, Dump, Flags, LogSyntax, Reader};
use crate::document::Part;
use crate::format::mlir::parse;

/// The line before a dump is `// -----// IR Dump After CSE (cse) //----- //`.
const HEADER: &str = "// -----// IR Dump ";
/// With `--mlir-print-ir-module-scope`, the title ends in `('func.func' operation: @f)`.
const SCOPE: &str = " ('";

pub struct Mlir;

impl LogSyntax for Mlir {
    fn is_header(&self, line: &str) -> bool {
        line.starts_with(HEADER)
    }

    fn dumps<'a>(&self, entries: &[(&'a str, Part<'a>)], input: Option<Part<'_>>) -> Vec<Dump<'a>> {
        let cut: Vec<_> = entries.iter().map(|entry| only_the_dump(entry.1)).collect();
        let wholes = cut.iter().filter(|dump| module_name(dump.1).is_some());
        let mut inner: HashSet<_> =
            wholes.clone().flat_map(|dump| inner_modules(dump.0.text)).collect();
        inner.extend(input.into_iter().flat_map(|input| modules_of_input(input.text)));
        let names: HashSet<_> = wholes.filter_map(|dump| module_name(dump.1)).collect();

        let dump =
            |(&(header, body), &(part, op)): (&(&'a str, Part<'a>), &(Part<'a>, &'a str))| {
                let title = header[HEADER.len()..].trim_end_matches([' ', '/', '-']);
                let (when, pass) = title.split_once(' ').unwrap_or((title, ""));
                let is_leaf = || inner_modules(part.text).next().is_none();
                let content = match module_name(op) {
                    _ if title.contains(SCOPE) => Content::Whole(part),
                    None => Content::Symbols(vec![(None, part)]),
                    // Nothing tells an inner module with no name from the outer one, or from its like.
                    Some("") if inner.contains("") && is_leaf() => Content::Hidden(Vec::new()),
                    Some("") => Content::Whole(part),
                    Some(name)
                        if inner.contains(name)
                            || names.len() > 1 && inner.is_empty() && !names.contains("") =>
                    {
                        Content::Symbols(vec![(None, part)])
                    }
                    Some(_) => Content::Whole(part),
                };
                let pass = pass.split(SCOPE).next().unwrap_or(pass);
                Dump {
                    title,
                    pass,
                    is_before: when == "Before",
                    driver: None,
                    edits_callers: false,
                    body,
                    content,
                }
            };
        let mut dumps: Vec<_> = entries.iter().zip(&cut).map(dump).collect();
        mark_inliner(&mut dumps);
        dumps
    }

    fn whole_reader(&self) -> Reader {
        parse
    }

    fn symbol_reader(&self) -> Reader {
        read_symbol
    }

    fn flags(&self) -> Flags {
        Flags {
            after_all: "--mlir-print-ir-after-all",
            before_all: "--mlir-print-ir-before-all",
            whole_program: "--mlir-print-ir-module-scope --mlir-disable-threading",
        }
    }
}

/// A second op keeps a lone module from being taken for the whole file.
fn read_symbol(part: Part<'_>) -> Result<Module> {
    match module_name(only_the_dump(part).1) {
        Some(_) => {
            parse(Part { text: &format!("{}\n\"log.end\"() : () -> ()", part.text), ..part })
        }
        None => parse(part),
    }
}

/// The inliner runs the canonicalizer on functions into which it has just inlined. Their dumps
/// come before its own, and hold its work too.
fn mark_inliner(dumps: &mut [Dump<'_>]) {
    if dumps.iter().any(|dump| dump.is_before) {
        return;
    }
    let mut inliner = None;
    for dump in dumps.iter_mut().rev() {
        let is_nested = matches!(dump.content, Content::Symbols(_)) || dump.title.contains(": @");
        if dump.pass.ends_with("(inline)") {
            inliner = Some(dump.pass);
        } else if is_nested && dump.pass.ends_with("(canonicalize)") {
            dump.driver = inliner;
        } else {
            inliner = None;
        }
    }
}

/// The name of the module that a line opens, without its `@`; empty if it has none.
fn module_name(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix("\"builtin.module\"") {
        let name = rest.split_once("sym_name = ").and_then(|it| it.1.split('"').nth(1));
        return Some(name.unwrap_or_default());
    }
    let rest = line.trim_start_matches("builtin.").strip_prefix("module ")?;
    let name = rest.strip_prefix('@').and_then(|rest| rest.split(' ').next());
    Some(name.unwrap_or_default().trim_matches('"'))
}

fn inner_modules(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| line.starts_with(' '))
        .filter_map(|line| module_name(line.trim_start()))
}

/// A file may leave out the outer module.
fn modules_of_input(text: &str) -> Vec<&str> {
    let outer: Vec<_> = text.lines().filter_map(module_name).collect();
    let outer = if outer.len() > 1 { outer } else { Vec::new() };
    inner_modules(text).chain(outer).collect()
}

/// For a dump of the whole module, the line of the symbol that the pass ran on, and of those
/// around it, the outermost first.
pub fn ranks_of_scope(text: &str, depth: usize) -> Vec<usize> {
    let header = text.lines().next().unwrap_or_default();
    let Some((_, rest)) = header.split_once("' operation: ") else { return Vec::new() };
    let name = rest.split(')').next().unwrap_or(rest);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut ranks = vec![0; depth];
    for (number, line) in text.lines().enumerate().skip(1).filter(|it| indent(it.1) > 0) {
        let Some(rank) = ranks.get_mut((indent(line) / 2).wrapping_sub(1)) else { continue };
        *rank = number;
        let is_named = line.split([' ', '(']).find(|word| word.starts_with('@')) == Some(name)
            || line.contains(&format!("sym_name = \"{}\"", name.trim_start_matches('@')));
        if indent(line) == 2 * depth && is_named {
            break;
        }
    }
    ranks
}

/// Cuts off the diagnostics and the final output that may follow a dump, and gives the first line
/// of its op too.
///
/// A dump is one op that is not indented, with aliases around it and resources after it.
fn only_the_dump(part: Part<'_>) -> (Part<'_>, &str) {
    let (mut op, mut is_after_gap) = (None, false);
    let part = part.take_lines(|line| {
        let continues = ["}", "^", "{-#", "#-}", "//"].iter().any(|start| line.starts_with(start));
        match line.chars().next() {
            _ if line.trim().is_empty() => is_after_gap = op.is_some(),
            Some(' ') => {}
            _ if continues => {}
            Some('#' | '!') if !is_after_gap => {}
            _ if op.is_none() => op = Some(line),
            _ => return false,
        }
        true
    });
    (part, op.unwrap_or_default())
}
