//! The descent of a tree: before the comparison that chooses a child, prefetches both.
//!
//! ```c
//! while (at != 0) {
//!     struct node *node = &nodes[at];          // the node is a formula of the cursor `at`
//!     at = key < keys[at] ? node->left : node->right;
//! }
//! ```
//!
//! The new code loads both links, and for each prefetches `&nodes[link]` and `&keys[link]`. It
//! stands at the first place from which every way is sure to touch the node, and it loads the
//! links only if they are in one page with all that those ways may touch first.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use sidepass_sdk::loops::{Expr, Scope, Term};
use sidepass_sdk::prelude::*;

use super::formulas::{
    divides, formula, has_room_before, is_available, is_plain_access, leaves, own_accesses,
    substituted,
};

const MOST_CHOICES: usize = 16;
const MOST_TARGETS: usize = 2;
const MOST_BLOCKS: usize = 64;
const LARGEST_NODE: i128 = 256;

pub struct Descent {
    cursor: Value,
    /// Its address, as a formula of the cursor.
    node: Term,
    links: Vec<Link>,
    /// The new code goes before this.
    place: Op,
    /// The bytes of the node that must be in one page.
    span: Range<i128>,
    /// What an iteration accesses by the cursor.
    targets: Vec<(Op, Term)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Link {
    /// What a load gives, and how the cursor follows from that.
    loaded: Value,
    next: Value,
    offset: i128,
}

/// A constant number of bytes from a base.
struct Field {
    base: Term,
    offset: i128,
}

impl Descent {
    /// `None` if the loop descends no tree.
    pub fn find(func: &Function, inside: &Loop) -> Option<Result<Self, Decline>> {
        let finder = Finder { func, inside };
        func.block_args(inside.header()).iter().find_map(|&cursor| {
            let (node, links) = finder.links(cursor)?;
            let found = finder.descent(cursor, node, links);
            Some(found.ok_or(Decline("the loop may not touch a node before it chooses a child")))
        })
    }

    pub fn accesses(&self) -> Vec<Op> {
        self.targets.iter().map(|&(access, _)| access).collect()
    }

    pub fn build(&self, func: &mut Function, page_bytes: u32) {
        let (word, scope) = (func.target().word, &mut Scope::default());
        let block = func.block_of(self.place).expect("the op is in the loop");
        let (rest, fetch) = (func.split_block(self.place), func.create_block(&[]));
        func.erase(func.terminator(block).expect("the split has ended the block"));

        let start = self.node.to_integer().binary_const(Opcode::Add, self.span.start);
        let last_start =
            Term::int(word, i128::from(page_bytes) - (self.span.end - self.span.start));
        let is_in_one_page =
            start.binary_const(Opcode::And, page_bytes - 1).compare(Predicate::Ule, &last_start);
        let mut at = func.at_end(block).located_at(self.targets[0].0);
        let (node, is_in_one_page) = (at.term(&self.node, scope), at.term(&is_in_one_page, scope));
        let branch = at.cond_br(is_in_one_page, (fetch, &[]), (rest, &[]));
        at.mark(branch, Flags::LIKELY);

        let mut at = func.at_end(fetch);
        let hidden = at.hide(node);
        for link in &self.links {
            let offset = at.int(word, link.offset);
            let loaded = at.speculative_load(at.type_of(link.loaded), hidden, offset);
            let mut child = Term::value(&at, loaded);
            if let Some(extension) = at.defining_op(link.next).filter(|_| link.next != link.loaded)
            {
                child = child.cast(at.opcode(extension), at.type_of(link.next));
            }
            for (_, target) in &self.targets {
                let address = at.term(&substituted(target, self.cursor, &child), scope);
                at.prefetch(address, false, 3);
            }
        }
        at.br(rest, &[]);
    }
}

struct Finder<'a> {
    func: &'a Function<'a>,
    inside: &'a Loop,
}

impl Finder<'_> {
    /// The values that one may be, by the branches and selects of one iteration.
    fn choices(&self, value: Value) -> Vec<Value> {
        let (func, mut found, mut pending) = (self.func, Vec::new(), vec![value]);
        let mut seen = HashSet::new();
        while let Some(value) = pending.pop() {
            let is_open = seen.len() < MOST_CHOICES;
            if !seen.insert(value) {
                continue;
            }
            let is_merge = func.defining_block(value).is_some_and(|block| {
                block != self.inside.header()
                    && func.dominators().dominates(self.inside.header(), block)
            });
            match func.defining_op(value).map(|op| (func.opcode(op), func.operands(op))) {
                Some((Opcode::Copy, &[same])) if is_open => pending.push(same),
                Some((Opcode::Select, &[_, yes, no])) if is_open => pending.extend([yes, no]),
                None if is_open && is_merge => pending.extend(func.passed_values(value)),
                _ => found.push(value),
            }
        }
        found
    }

    /// The few numbers that a value can be, as in `child[key > node->key]`.
    fn numbers(&self, value: Value, depth: u32) -> Option<Vec<i128>> {
        let (func, depth) = (self.func, depth.checked_sub(1)?);
        let mut numbers = Vec::new();
        for value in self.choices(value) {
            if let Some(number) = func.constant(value).filter(|_| func.type_of(value) != Type::I1) {
                numbers.push(number);
                continue;
            }
            let op = func.defining_op(value)?;
            let scaled = |a, by: &dyn Fn(i128) -> i128| {
                Some(self.numbers(a, depth)?.into_iter().map(by).collect())
            };
            numbers.extend::<Vec<i128>>(match (func.opcode(op), func.operands(op)) {
                (Opcode::ZeroExtend, &[a]) if func.type_of(a) == Type::I1 => vec![0, 1],
                (Opcode::And, &[_, one]) if func.constant(one) == Some(1) => vec![0, 1],
                (Opcode::ZeroExtend | Opcode::SignExtend, &[a]) => self.numbers(a, depth)?,
                (opcode, &[a, b]) => match (opcode, func.constant(b)?) {
                    (Opcode::Mul, factor @ 0..=LARGEST_NODE) => scaled(a, &|it| it * factor)?,
                    (Opcode::Shl, count @ 0..8) => scaled(a, &|it| it << count)?,
                    (Opcode::Add, more @ 0..=LARGEST_NODE) => scaled(a, &|it| it + more)?,
                    _ => return None,
                },
                _ => return None,
            });
        }
        let are_small = numbers.iter().all(|number| (0..=i8::MAX.into()).contains(number));
        (are_small && numbers.len() <= 4).then_some(numbers)
    }

    /// The places that an address may be.
    fn fields(&self, address: Value, depth: u32) -> Vec<Field> {
        let func = self.func;
        let mut fields = Vec::new();
        for value in self.choices(address) {
            if let Some(op) =
                func.defining_op(value).filter(|&op| func.opcode(op) == Opcode::Offset && depth > 0)
                && let &[base, bytes] = func.operands(op)
                && let Some(offsets) =
                    func.constant(bytes).map(|it| vec![it]).or_else(|| self.numbers(bytes, 4))
            {
                for Field { base, offset } in self.fields(base, depth - 1) {
                    fields.extend(
                        offsets
                            .iter()
                            .map(|more| Field { base: base.clone(), offset: offset + more }),
                    );
                }
            } else {
                fields.push(Field { base: formula(func, self.inside, value), offset: 0 });
            }
        }
        fields
    }

    /// The node, if each next value of the cursor is loaded from it, at two offsets in all.
    fn links(&self, cursor: Value) -> Option<(Term, Vec<Link>)> {
        let (func, header) = (self.func, self.inside.header());
        let position = func.block_args(header).iter().position(|&arg| arg == cursor)?;
        let (mut node, mut links): (Option<Term>, Vec<Link>) = Default::default();
        for next in self
            .inside
            .back_edges()
            .iter()
            .flat_map(|&edge| self.choices(func.edge_args(edge)[position]))
        {
            let extension = func
                .defining_op(next)
                .filter(|&op| matches!(func.opcode(op), Opcode::ZeroExtend | Opcode::SignExtend));
            for loaded in self.choices(extension.map_or(next, |op| func.operands(op)[0])) {
                let load = func
                    .defined_by::<host::Load>(loaded)
                    .filter(|&load| is_plain_access(func, load.op()))?;
                for Field { base, offset } in self.fields(load.address(func), 3) {
                    if *node.get_or_insert(base.clone()) != base {
                        return None;
                    }
                    if links.iter().all(|link| link.offset != offset) {
                        links.push(Link {
                            loaded,
                            next: if extension.is_some() { next } else { loaded },
                            offset,
                        });
                    }
                }
            }
        }
        let node = node.filter(|node| leaves(node).any(|value| value == cursor))?;
        (links.len() == 2 && links.iter().all(|link| self.bytes_of(link.loaded).is_some()))
            .then_some((node, links))
    }

    fn bytes_of(&self, value: Value) -> Option<i128> {
        let bits = Term::value(self.func, value).bits();
        (bits > 0 && bits.is_multiple_of(8)).then_some((bits / 8).into())
    }

    fn descent(&self, cursor: Value, node: Term, links: Vec<Link>) -> Option<Descent> {
        let func = self.func;
        let (dominators, loops) = (func.dominators(), func.loops());
        let precedes_links = |block: &&Block| {
            loops.loop_of(**block).is_some_and(|it| it.header() == self.inside.header())
                && links
                    .iter()
                    .filter_map(|link| func.defining_block(link.loaded))
                    .all(|home| dominators.dominates(**block, home))
        };
        let (place, mut touched) =
            self.inside.blocks().iter().filter(precedes_links).find_map(|&block| {
                let place = func
                    .ops(block)
                    .find(|&op| leaves(&node).all(|value| is_available(func, value, op)))?;
                Some((
                    place,
                    self.first_touches(place, &node).filter(|_| has_room_before(func, place))?,
                ))
            })?;
        for link in &links {
            touched.extend([link.offset, link.offset + self.bytes_of(link.loaded)? - 1]);
        }
        let span = *touched.first()?..*touched.last()? + 1;

        let mut targets: Vec<(Op, Term)> = Vec::new();
        for access in own_accesses(func, self.inside) {
            let Some(Field { base, offset }) = self.fields(func.operands(access)[0], 3).pop()
            else {
                continue;
            };
            let base = without_displacement(&base, cursor);
            let is_usable = leaves(&base).any(|value| value == cursor)
                && leaves(&base).all(|value| is_available(func, value, place));
            let target = base.binary_const(Opcode::Offset, offset);
            if is_usable
                && !divides(&base)
                && targets.iter().all(|(_, known)| known.distance_from(&target).is_none())
            {
                targets.push((access, target));
            }
        }
        targets.truncate(MOST_TARGETS);
        let is_sound =
            span.end - span.start <= LARGEST_NODE && !targets.is_empty() && !divides(&node);
        is_sound.then_some(Descent { cursor, node, links, place, span, targets })
    }

    /// The offsets of the node that the program may access first from an op on. `None` if it may
    /// access none, or may do something before that unmaps the node.
    fn first_touches(&self, from: Op, node: &Term) -> Option<BTreeSet<i128>> {
        let func = self.func;
        let (mut touched, mut seen, mut pending) = (BTreeSet::new(), HashSet::new(), vec![from]);
        while let Some(op) = pending.pop() {
            if is_plain_access(func, op) {
                let fields = self.fields(func.operands(op)[0], 3);
                if !fields.is_empty() && fields.iter().all(|field| field.base == *node) {
                    touched.extend(fields.iter().map(|field| field.offset));
                    continue;
                }
            } else if !(Effects::READS | Effects::MAY_TRAP).contains(func.effects(op)) {
                return None;
            }
            if let Some(next) = func.next_op(op) {
                pending.push(next);
                continue;
            }
            let successors = func.successors(op);
            if successors.is_empty()
                || successors.contains(&self.inside.header())
                || seen.len() > MOST_BLOCKS
            {
                return None;
            }
            pending.extend(
                successors
                    .iter()
                    .filter(|&&block| seen.insert(block))
                    .filter_map(|&block| func.ops(block).next()),
            );
        }
        (!touched.is_empty()).then_some(touched)
    }
}

/// `text[cursor + length]` is most often near `text[cursor]`, and the next length is not known.
fn without_displacement(address: &Term, cursor: Value) -> Term {
    match address.expr() {
        Expr::Binary(Opcode::Offset, base, bytes)
            if !leaves(bytes).any(|value| value == cursor) =>
        {
            without_displacement(base, cursor)
        }
        _ => address.clone(),
    }
}
