//! One instruction: where it ends, which of its tokens are values and labels, and what it does.

use std::ops::Range;

use crate::DEBUG;
use crate::lex::{Kind, Token};
use crate::meaning::{self, Meaning, Reach};
use crate::spell::{Lists, Role, Roles, addressed};
use crate::syntax::{after, after_type, inside, is_type_word, items, starts_type};

fn is_tail_marker(word: &str) -> bool {
    matches!(word, "tail" | "musttail" | "notail")
}

/// Whether the instruction at the start of some tokens ends before an index.
pub fn ends_before(tokens: &[Token<'_>], at: usize) -> bool {
    let (token, last) = (&tokens[at], &tokens[at - 1]);
    if token.depth != tokens[0].depth || last.kind == Kind::Mark && !last.is("*") {
        return false;
    }
    match (token.kind, token.text) {
        (Kind::Label | Kind::Record, _) => true,
        (Kind::Local, _) => tokens.get(at + 1).is_some_and(|next| next.is("=")),
        (_, "call") => !is_tail_marker(last.text),
        (_, "ret" | "br" | "switch" | "store" | "unreachable" | "invoke" | "tail" | "fence") => {
            true
        }
        // Only what a line is known to go on with keeps it from starting a new instruction.
        (Kind::Word, word) if token.starts_line => {
            word.starts_with(|first: char| first.is_ascii_lowercase())
                && !is_type_word(word)
                && !matches!(word, "to" | "unwind" | "cleanup" | "catch" | "filter" | "label")
        }
        _ => false,
    }
}

pub struct Instruction<'s> {
    /// Its opcode, or [`DEBUG`].
    pub kind: &'s str,
    /// Where the name is, if it calls an intrinsic.
    intrinsic: Option<usize>,
}

impl<'s> Instruction<'s> {
    pub fn of(tokens: &[Token<'s>]) -> Option<Self> {
        let opcode = tokens.iter().find(|token| !is_tail_marker(token.text))?;
        let is_callee = |pair: &[Token<'_>]| {
            pair[0].depth == opcode.depth && pair[0].text.starts_with("@llvm.") && pair[1].is("(")
        };
        let intrinsic = opcode.is("call").then(|| tokens.windows(2).position(is_callee)).flatten();
        let kind = match opcode.kind {
            Kind::Record => DEBUG,
            _ if intrinsic.is_some_and(|at| tokens[at].text.starts_with("@llvm.dbg.")) => DEBUG,
            Kind::Word if opcode.text.bytes().all(|it| it.is_ascii_lowercase() || it == b'_') => {
                opcode.text
            }
            _ => return None,
        };
        Some(Self { kind, intrinsic })
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self.kind,
            "ret"
                | "br"
                | "switch"
                | "indirectbr"
                | "invoke"
                | "callbr"
                | "resume"
                | "catchswitch"
                | "catchret"
                | "cleanupret"
                | "unreachable"
        )
    }

    /// Whether it takes the next number although the file gives it no name.
    pub fn has_result(&self, tokens: &[Token<'_>]) -> bool {
        match self.kind {
            "call" | "invoke" | "callbr" => {
                let outer = || tokens.iter().filter(|token| token.depth == tokens[0].depth);
                !outer().any(|token| token.is("void")) || outer().any(|token| token.is("*"))
            }
            "catchswitch" | "load" | "phi" | "alloca" | "atomicrmw" | "cmpxchg" | "va_arg"
            | "landingpad" | "catchpad" | "cleanuppad" => true,
            kind => meaning::reach_of(kind) != Reach::Effects,
        }
    }

    pub fn lists(&self) -> Lists {
        match self.kind {
            "phi" => Lists::Padded,
            "switch" => Lists::Lines,
            _ => Lists::Tight,
        }
    }

    /// Adds the roles of its tokens, in no order.
    pub fn analyze(&self, tokens: &[Token<'_>], roles: &mut Roles) -> Meaning {
        let has = |word| tokens.iter().take(4).any(|token| token.is(word));
        let intrinsic = self.intrinsic.map(|at| tokens[at].name());
        let reach = match intrinsic {
            // A bundle may add any effect.
            Some(name) if meaning::is_pure_intrinsic(name) && !has_bundle(tokens) => Reach::Pure,
            _ if self.kind == "load" && !has("volatile") && !has("atomic") => Reach::ReadsOrTraps,
            _ if self.kind == "phi" => Reach::Pure,
            _ => meaning::reach_of(self.kind),
        };
        let is_tied = has("musttail") || intrinsic.is_some_and(meaning::ends_its_block);
        let is_commutative = match self.intrinsic {
            _ if self.kind == "phi" => mark_entries(tokens, roles),
            Some(at) if meaning::is_commutative_intrinsic(tokens[at].name()) => {
                mark_values(tokens, false, roles);
                mark_arguments(tokens, at + 1, roles)
            }
            _ => {
                mark_values(tokens, meaning::is_binary(self.kind), roles);
                let may_swap = match self.kind {
                    // A constant operand may hold a comparison of its own.
                    "icmp" | "fcmp" => {
                        let mut words = tokens.iter().take_while(|it| !starts_type(it));
                        words.any(|it| meaning::is_symmetric(it.text))
                    }
                    kind => meaning::is_commutative(kind),
                };
                may_swap && mark_pair(tokens, roles)
            }
        };
        let reach = if is_tied { Reach::Effects } else { reach };
        Meaning { reach, is_commutative, is_tied, is_phi: self.kind == "phi" }
    }
}

fn has_bundle(tokens: &[Token<'_>]) -> bool {
    tokens.windows(2).any(|pair| pair[0].is("[") && pair[1].kind == Kind::String)
}

/// Marks each `%name` that is a value or a label, and not a type: one that comes after a type,
/// with no comma between. In a binary op, the second operand has no type of its own.
fn mark_values(tokens: &[Token<'_>], is_binary: bool, roles: &mut Roles) {
    // It is that of the innermost bracket. What a bracket leaves behind follows from its kind.
    let (mut has_type, mut outer) = (false, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open => outer.push(std::mem::take(&mut has_type)),
            Kind::Close => has_type = outer.pop().unwrap_or(false) || !token.is(")"),
            Kind::Mark if token.is(",") => has_type = is_binary && outer.is_empty(),
            Kind::Word if token.is("to") => has_type = false,
            Kind::Word => {
                has_type |= is_type_word(token.text) || matches!(token.text, "within" | "from")
            }
            Kind::Local if at > 0 && tokens[at - 1].is("label") => {
                roles.push((at..at + 1, Role::Label))
            }
            Kind::Local if addressed(tokens, at).is_some() => {}
            // A clause of a landing pad starts with a type.
            Kind::Local if has_type && !matches!(tokens[at - 1].text, "catch" | "filter") => {
                roles.push((at..at + 1, Role::Value));
            }
            Kind::Local => has_type = true,
            _ => {}
        }
    }
}

/// Makes an operand of some tokens, unless they mention what has a name of its own.
fn role_of(tokens: &[Token<'_>], range: Range<usize>) -> Option<(Range<usize>, Role)> {
    let refers = |token: &Token<'_>| {
        matches!(token.kind, Kind::Node | Kind::Group) || token.is("blockaddress")
    };
    match &tokens[range.clone()] {
        [] => None,
        [only] if only.kind == Kind::Local => Some((range, Role::Value)),
        // An attribute stands before the value.
        [_, .., last] if last.kind != Kind::Close && last.kind != Kind::Global => None,
        all => (!all.iter().any(refers)).then_some((range, Role::Constant)),
    }
}

/// Marks two operands that may change places, and tells whether it could.
fn mark_both(tokens: &[Token<'_>], both: [Range<usize>; 2], roles: &mut Roles) -> bool {
    let [Some(first), Some(second)] = both.map(|range| role_of(tokens, range)) else {
        return false;
    };
    roles.extend([first, second]);
    true
}

/// For `add nsw i32 A, B`.
fn mark_pair(tokens: &[Token<'_>], roles: &mut Roles) -> bool {
    let mut operands = items(tokens, after_type(tokens, 1)..tokens.len());
    let (Some(first), Some(second)) = (operands.next(), operands.next()) else { return false };
    mark_both(tokens, [first, second], roles)
}

/// For `(i32 A, i32 B)`, if both have the same attributes.
fn mark_arguments(tokens: &[Token<'_>], open: usize, roles: &mut Roles) -> bool {
    let arguments: Vec<_> = items(tokens, inside(tokens, open)).collect();
    let [first, second] = &arguments[..] else { return false };
    let [(a, first), (b, second)] = [first, second].map(|item| {
        let typed = after_type(&tokens[..item.end], item.start);
        let start =
            typed + usize::from(tokens[typed..item.end].first().is_some_and(|it| it.is("noundef")));
        (tokens[item.start..start].iter().map(|token| token.text), start..item.end)
    });
    let has_attribute = |range: &Range<usize>| {
        range.len() > 1
            && tokens[range.start].kind == Kind::Word
            && !tokens[range.start].is("splat")
    };
    a.eq(b)
        && !has_attribute(&first)
        && !has_attribute(&second)
        && mark_both(tokens, [first, second], roles)
}

/// Marks the entries of a phi, and tells whether each has become an operand.
fn mark_entries(tokens: &[Token<'_>], roles: &mut Roles) -> bool {
    let mut is_complete = true;
    let entries = items(tokens, after_type(tokens, 1)..tokens.len());
    for entry in entries.filter(|entry| tokens[entry.start].is("[")) {
        let end = after(tokens, entry.start);
        if end - entry.start < 5 || tokens[end - 2].kind != Kind::Local || !tokens[end - 3].is(",")
        {
            is_complete = false;
            continue;
        }
        let value = role_of(tokens, entry.start + 1..end - 3);
        is_complete &= value.is_some();
        roles.extend(value.into_iter().chain([(end - 2..end - 1, Role::Label)]));
    }
    is_complete
}
