//! What the normal form does for LLVM IR alone: it reads instructions, and numbers metadata.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::{Definition, Term};
use sidepass_ir::{Attr, IdMap, Module, Op, Piece, Value, ValueDef};
use sidepass_llvm::{Meaning, Reach, addressed_block, definitions_in_use};

use super::content::Content;
use crate::hash::{self, mix};
use crate::table::Mobility;
use crate::terms::Memo;

/// The text of an operand that is a constant.
pub fn constant(module: &Module, value: Value) -> Option<&str> {
    let name = module.value_name(value).filter(|_| module.def(value) == ValueDef::Placeholder)?;
    Some(module.str(name))
}

#[derive(Default)]
pub struct Instructions {
    hashes: IdMap<Attr, Option<[u64; 2]>>,
    meanings: IdMap<Attr, Option<Meaning>>,
}

impl Instructions {
    /// The hashes leave out metadata and attribute groups, so that a function has one order in a
    /// module and in a dump that lacks them.
    pub fn read(&mut self, module: &Module, op: Op, name_hash: u64) -> Content {
        let [text_hash, shape_hash] =
            *self.hashes[module.properties(op)].get_or_insert_with(|| {
                let texts =
                    module.verbatim(op).into_iter().flatten().filter_map(|piece| match *piece {
                        Piece::Text(text) => Some(module.str(text)),
                        _ => None,
                    });
                let text: String = texts.collect();
                let text = text.split_once(' ').map_or("", |(_opcode, rest)| rest);
                let is_number =
                    |word: &&str| word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
                let words = text.split([' ', ',']).filter(|word| !is_number(word));
                [hash::of_text(text), hash::in_order(0, words.map(hash::of_text))]
            });
        let constants = module.operands(op).iter().filter_map(|&value| constant(module, value));
        let meaning =
            *self.meanings[module.attrs(op)].get_or_insert_with(|| Meaning::of(module, op));
        Content {
            name_hash,
            detail_hash: hash::in_any_order(text_hash, constants.map(hash::of_text)),
            shape_hash,
            mobility: match meaning.reach {
                Reach::Pure => Mobility::Free,
                Reach::ReadsOrTraps => Mobility::Anchored,
                Reach::Effects => Mobility::Fixed,
            },
            is_commutative: meaning.is_commutative,
            is_tied_to_terminator: meaning.is_tied,
            is_phi: meaning.is_phi,
        }
    }
}

/// Puts the entries of a phi in the order of their blocks.
pub fn sort_entries(module: &mut Module, phi: Op) {
    let (blocks, values) = (module.successors(phi).iter(), module.operands(phi).iter());
    let mut entries: Vec<_> = blocks.copied().zip(values.copied()).collect();
    entries.sort_by_key(|entry| module.block_position(entry.0));
    module.set_operands(phi, &entries.iter().map(|entry| entry.1).collect::<Vec<_>>());
    for (index, entry) in entries.into_iter().enumerate() {
        module.set_successor(phi, index, entry.0);
    }
}

/// Numbers metadata and attribute groups from their hashes, so that a new one renumbers no other.
/// Those that are alike, as distinct nodes often are, count up in the order of their first use.
pub fn number_definitions(module: &mut Module) {
    let mut all = definitions_in_use(module, false);
    let (plain, with_debug) = (all.len(), definitions_in_use(module, true));
    let known: FxHashSet<_> = all.iter().copied().collect();
    all.extend(with_debug.into_iter().filter(|attr| !known.contains(attr)));
    let (mut taken, mut repeats) = (FxHashSet::default(), FxHashMap::default());
    let mut memo = Memo::default();
    for (index, attr) in all.into_iter().enumerate() {
        if index == plain {
            memo = Memo::default();
            memo.sees_debug = true;
        }
        let definition =
            module.definition(attr).filter(|_| addressed_block(module, attr).is_none());
        let Some(definition) = definition else { continue };
        let text = Term::Attr(definition.text.unwrap_or(attr));
        let hash = memo.get(module, text, |_, text, inner: &[(Term, u64)]| {
            hash::in_order(hash::of_text(&text), inner.iter().map(|each| each.1))
        });
        let (sigil, tries) = (&module.str(definition.name)[..1], repeats.entry(hash).or_insert(0));
        let number = loop {
            // Short numbers while there is room for them.
            let limit = if taken.len() < 10_000 { 100_000 } else { 1_000_000_000 };
            let number = mix(hash, *tries) % limit;
            *tries += 1;
            if taken.insert(number) {
                break number;
            }
        };
        let name = module.fresh_name(&format!("{sigil}{number}"));
        module.set_definition(attr, Definition { name, ..definition });
    }
}
