//! The interned strings of a module, end to end in one buffer, as a large file has a million.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::ids::{Id, Name};

#[derive(Clone)]
pub(crate) struct Strings {
    text: String,
    /// Where each string starts, and where the last one ends.
    bounds: Vec<usize>,
    /// Each name with its hash, so that the table grows without reading the text.
    table: HashTable<(Name, u32)>,
}

#[inline]
fn short_hash(text: &str) -> u32 {
    FxBuildHasher.hash_one(text) as u32
}

/// The table uses the lowest and the highest bits.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Strings {
    pub fn new() -> Self {
        Self { text: String::new(), bounds: vec![0], table: HashTable::new() }
    }

    #[inline]
    pub fn get(&self, name: Name) -> &str {
        &self.text[self.bounds[name.index()]..self.bounds[name.index() + 1]]
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u32) -> Option<Name> {
        let is_match = |&(name, other): &(Name, u32)| other == hash && self.get(name) == text;
        self.table.find(widened(hash), is_match).map(|entry| entry.0)
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(text, short_hash(text))
    }

    /// Stores a string where no search finds it.
    pub fn push(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.bounds.push(self.text.len());
        Name::at(self.bounds.len() - 2)
    }

    pub fn intern(&mut self, text: &str) -> Name {
        let hash = short_hash(text);
        self.find_hashed(text, hash).unwrap_or_else(|| {
            let name = self.push(text);
            self.table.insert_unique(widened(hash), (name, hash), |entry| widened(entry.1));
            name
        })
    }
}
