//! What is defined by number: metadata nodes and attribute groups. It also finds debug info.
//!
//! A node that is not `distinct` is its text, so that its number does not count. A distinct one
//! is an identity with a text on the side, and so is any other that a cycle leads back to.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use sidepass_ir::text::Definition;
use sidepass_ir::{Attr, AttrKind, Id};

use crate::lex::{Kind, Lexer, Token};
use crate::meaning::BLOCK_ADDRESS;
use crate::reader::{Extent, ReadError, Reader};
use crate::spell::{Lists, Role, Roles};
use crate::syntax::{after, inside, items};

/// The attachments that only say where something came from.
const DEBUG_ATTACHMENTS: [&str; 4] = ["!dbg", "!DIAssignID", "!srcloc", "!heapallocsite"];

/// The module flags that `-g` sets.
const DEBUG_FLAGS: [&str; 5] = [
    "!\"Dwarf Version\"",
    "!\"Debug Info Version\"",
    "!\"debug-info-assignment-tracking\"",
    "!\"CodeView\"",
    "!\"DWARF64\"",
];

struct Node<'s> {
    /// Where its statement starts, if the text has one.
    place: Option<Lexer<'s>>,
    is_distinct: bool,
    is_debug: bool,
    /// Whether the nodes that it mentions are being read.
    is_open: bool,
    is_read: bool,
    attr: Option<Attr>,
}

#[derive(Default)]
pub struct Nodes<'s> {
    /// By name, with the sigil.
    by_name: FxHashMap<&'s str, Node<'s>>,
    order: Vec<&'s str>,
    identities: u64,
}

/// The name and the text of a statement that defines a node or a group.
pub fn definition<'t, 's>(tokens: &'t [Token<'s>]) -> Option<(Token<'s>, &'t [Token<'s>])> {
    match tokens {
        [name, _, text @ ..] if name.kind == Kind::Node => Some((*name, text)),
        [word, name, _, text @ ..] if word.is("attributes") && name.kind == Kind::Group => {
            Some((*name, text))
        }
        _ => None,
    }
}

/// The items of a text that is `!{…}` or `distinct !{…}`, from an index on.
fn tuple(tokens: &[Token<'_>], from: usize) -> Vec<std::ops::Range<usize>> {
    let start = from + usize::from(tokens.get(from).is_some_and(|first| first.is("distinct")));
    match tokens.get(start..start + 2) {
        Some([bang, open]) if bang.is("!") && open.is("{") => {
            items(tokens, inside(tokens, start + 1)).collect()
        }
        _ => Vec::new(),
    }
}

impl<'s> Nodes<'s> {
    pub fn declare(
        &mut self,
        place: Lexer<'s>,
        name: Token<'s>,
        text: &[Token<'s>],
    ) -> Result<(), ReadError> {
        let is_distinct = text.first().is_some_and(|first| first.is("distinct"));
        let is_debug = match &text[usize::from(is_distinct)..] {
            [] => return Err(place.error(&name, format!("'{}' has no text", name.text))),
            [kind, ..] if kind.kind == Kind::MetadataName => true,
            [_, _, _, _, _, key, ..] => DEBUG_FLAGS.contains(&key.text),
            _ => false,
        };
        let Entry::Vacant(entry) = self.by_name.entry(name.text) else {
            return Err(place.error(&name, format!("'{}' is defined twice", name.text)));
        };
        let place = Some(place);
        entry.insert(Node {
            place,
            is_distinct,
            is_debug,
            is_open: false,
            is_read: false,
            attr: None,
        });
        self.order.push(name.text);
        Ok(())
    }

    fn is_debug(&self, token: &Token<'_>) -> bool {
        match token.kind {
            Kind::Node => self.by_name.get(token.text).is_some_and(|node| node.is_debug),
            kind => kind == Kind::MetadataName,
        }
    }

    /// The tokens of a group, if the text defines it.
    pub fn group(&self, name: &str) -> Option<Vec<Token<'s>>> {
        let mut tokens = Vec::new();
        self.by_name.get(name)?.place?.statement(&mut tokens).ok()?;
        Some(tokens.get(4..tokens.len() - 1)?.to_vec())
    }

    /// Marks the debug info among the attachments of an instruction, a function or a global.
    pub fn mark_attachments(&self, tokens: &[Token<'_>], roles: &mut Roles) {
        let mut at = 1;
        while at + 1 < tokens.len() {
            let (name, node) = (&tokens[at], &tokens[at + 1]);
            if name.kind != Kind::MetadataName
                || name.depth != tokens[0].depth
                || !DEBUG_ATTACHMENTS.contains(&name.text) && !self.is_debug(node)
            {
                at += 1;
                continue;
            }
            let end = if node.kind == Kind::Node { at + 2 } else { after(tokens, at + 2) };
            roles.push((at - usize::from(tokens[at - 1].is(","))..end, Role::Debug));
            at = end;
        }
    }

    /// Marks the items of a tuple that are debug info, each with a comma.
    ///
    /// That includes the name of an alias scope or its domain, which LLVM makes of a value's name:
    /// `!5 = distinct !{!5, !6, !"f: %p"}`.
    pub fn mark_items(&self, own_name: &str, tokens: &[Token<'_>], from: usize) -> Roles {
        let all = tuple(tokens, from);
        let is_scope = matches!(all.len(), 2 | 3) && tokens[all[0].start].is(own_name);
        let (mut roles, mut is_first) = (Roles::new(), true);
        for (index, item) in all.iter().enumerate().filter(|(_, item)| !item.is_empty()) {
            let (first, is_last) = (&tokens[item.start], index + 1 == all.len());
            let is_debug = self.is_debug(first) && !first.is(own_name);
            let is_name = is_scope && is_last && first.kind == Kind::String;
            if !is_debug && !is_name {
                is_first = false;
            } else if is_first {
                roles.push((item.start..item.end + usize::from(!is_last), Role::Debug));
            } else {
                roles.push((item.start - 1..item.end, Role::Debug));
            }
        }
        roles
    }
}

impl<'s> Reader<'s> {
    /// Reads every node, each after those whose text it needs.
    pub(crate) fn read_nodes(&mut self) -> Result<(), ReadError> {
        let (mut pending, mut tokens) = (std::mem::take(&mut self.nodes.order), Vec::new());
        pending.reverse();
        while let Some(name) = pending.pop() {
            let node = self.nodes.by_name.get_mut(name).filter(|node| !node.is_read);
            let Some((node, mut place)) = node.and_then(|node| node.place.map(|at| (node, at)))
            else {
                continue;
            };
            place.statement(&mut tokens)?;
            let Some((name, text)) = definition(&tokens) else { continue };
            if !std::mem::replace(&mut node.is_open, true) {
                let is_needed = |token: &&Token<'_>| {
                    let node = || self.nodes.by_name.get(token.text);
                    matches!(token.kind, Kind::Node | Kind::Group)
                        && node()
                            .is_some_and(|it| it.place.is_some() && !it.is_open && !it.is_distinct)
                };
                if text.iter().any(|token| is_needed(&token)) {
                    pending.push(name.text);
                    pending.extend(text.iter().filter(is_needed).map(|token| token.text));
                    continue;
                }
            }
            self.read_node(name, text);
        }
        Ok(())
    }

    fn read_node(&mut self, name: Token<'s>, text: &[Token<'s>]) {
        let roles = self.nodes.mark_items(name.text, text, 0);
        let pieces = self.spell(text, &roles, Lists::Tight);
        let body = self.text_attr(pieces);
        let node = &self.nodes.by_name[name.text];
        let attr =
            if node.is_distinct || node.attr.is_some() { self.reference(name) } else { body };
        // With -g, a loop gets a node that holds only its lines. A lone function does not show that.
        let is_lines = self.extent == Extent::File
            && !roles.is_empty()
            && roles.iter().all(|(range, _)| text[range.end - 1].kind != Kind::String)
            && tuple(text, 0).len() == roles.len() + 1
            && text.get(3).is_some_and(|first| first.is(name.text));
        if let Some(node) = self.nodes.by_name.get_mut(name.text) {
            (node.attr, node.is_read, node.is_debug) =
                (Some(attr), true, node.is_debug || is_lines);
        }
        if attr != body || self.foreign.definitions[attr].is_none() {
            self.define(attr, name, Some(body));
        }
    }

    fn define(&mut self, attr: Attr, name: Token<'s>, text: Option<Attr>) {
        let line = if text.is_some() { name.line } else { 0 };
        let name = self.module.fresh_name(name.text);
        self.foreign.definitions[attr] = Some(Definition { name, text, line });
    }

    /// What `!0` or `#0` stands for.
    pub(crate) fn reference(&mut self, name: Token<'s>) -> Attr {
        let node = self.nodes.by_name.entry(name.text).or_insert(Node {
            place: None,
            is_distinct: true,
            is_debug: false,
            is_open: false,
            is_read: true,
            attr: None,
        });
        if let Some(attr) = node.attr {
            return attr;
        }
        self.nodes.identities += 1;
        let attr = self.module.intern_attr(AttrKind::Distinct(self.nodes.identities, Attr::UNIT));
        node.attr = Some(attr);
        if node.place.is_none() && self.foreign.undefined.is_none() {
            self.foreign.undefined = Some(self.module.fresh_name(name.text));
        }
        self.define(attr, name, None);
        attr
    }

    /// What the label in a `blockaddress` stands for.
    pub(crate) fn address(
        &mut self,
        (function, label): (&'s str, &'s str),
        name: Token<'s>,
    ) -> Attr {
        let block = self.addressed_block(function, label);
        let attr = self.module.intern_attr(AttrKind::Distinct(block.index() as u64, BLOCK_ADDRESS));
        self.foreign.addresses.extend(self.foreign.definitions[attr].is_none().then_some(attr));
        self.define(attr, name, None);
        attr
    }
}
