//! Regions, blocks and their labels.

use rustc_hash::FxHashMap;

use super::{Argument, Parsed, Parser};
use crate::{Block, Name, NewOp, Place, Region, Traits};

/// The op that is being read.
#[derive(Clone, Copy, Default)]
pub(super) struct Owner {
    pub name: Option<Name>,
    pub is_verbatim: bool,
    /// The dialect of a name with no prefix in its regions; `None` is `builtin`.
    pub default_dialect: Option<&'static str>,
}

/// The region that is being read.
#[derive(Default)]
pub(super) struct Scope {
    /// The op that has the region.
    pub owner: Owner,
    /// The op in it that is being read.
    pub current: Owner,
    /// Where the region starts.
    pub start: usize,
    /// Where its current block starts.
    pub block_start: usize,
    /// The names of values from this index on cannot be defined again.
    pub first_unhidable: usize,
    /// Each label, and where it was first used.
    labels: FxHashMap<Name, (Block, usize)>,
}

impl Parser<'_> {
    /// Reads `{ … }`. `arguments` become those of the entry block.
    pub fn region(&mut self, arguments: &[Argument]) -> Parsed<Region> {
        let mark = self.values.mark();
        let region = self.module.create_region();
        let entry = self.entry_with(region, arguments)?;
        self.region_body(region, entry)?;
        self.values.release(mark);
        Ok(region)
    }

    /// Defines arguments in a new entry block, if there are any.
    pub(super) fn entry_with(
        &mut self,
        region: Region,
        arguments: &[Argument],
    ) -> Parsed<Option<Block>> {
        if arguments.is_empty() {
            return Ok(None);
        }
        let entry = self.module.append_block(region, &[]);
        let outer_start = std::mem::replace(&mut self.scope.start, self.at);
        arguments.iter().try_for_each(|&argument| self.define_argument(entry, argument))?;
        self.scope.start = outer_start;
        Ok(Some(entry))
    }

    pub(super) fn region_body(&mut self, region: Region, entry: Option<Block>) -> Parsed<()> {
        let (owner, start, mark) = (self.scope.current, self.at, self.values.mark());
        let first_unhidable =
            if owner.is_verbatim { self.module.value_count() } else { self.scope.first_unhidable };
        let inner = Scope { owner, start, block_start: start, first_unhidable, ..Scope::default() };
        let outer = std::mem::replace(&mut self.scope, inner);
        self.nested(|p| p.blocks(region, entry))?;
        self.check_labels_defined()?;
        self.values.release(mark);
        self.scope = outer;
        Ok(())
    }

    fn blocks(&mut self, region: Region, mut entry: Option<Block>) -> Parsed<()> {
        let start = self.at;
        self.expect("{")?;
        if entry.is_some() && self.is_at("^") && !self.scope.owner.is_verbatim {
            return self.fail("the entry block has its arguments already, so it takes no label");
        }
        let mut block = entry;
        while !self.eat("}") {
            match self.peek() {
                None => return self.fail_at(start, "this '{' is never closed"),
                Some(b'^') => block = Some(self.block_header(region, entry.take())?),
                Some(_) => {
                    entry = None;
                    let into = *block.get_or_insert_with(|| self.module.append_block(region, &[]));
                    self.op(into)?;
                }
            }
        }
        Ok(())
    }

    /// Reads `^name(arguments):`, for a new block or for `entry`.
    fn block_header(&mut self, region: Region, entry: Option<Block>) -> Parsed<Block> {
        let start = self.at;
        self.scope.block_start = start;
        let block = match entry {
            Some(entry) => self.sigil_name(b'^', "a label").map(|_| entry)?,
            None => {
                let block = self.successor()?;
                if self.module.region_of(block).is_some() {
                    return self.fail_at(start, "this label is defined twice");
                }
                self.module.attach_block(region, block);
                block
            }
        };
        if self.is_at("(") {
            for argument in self.list("(", ")", Self::argument)? {
                self.define_argument(block, argument)?;
            }
        }
        self.expect(":").map(|()| block)
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Parsed<Block> {
        let start = self.at;
        let name = self.sigil_name(b'^', "a label, such as '^bb1'")?;
        let label = self.scope.labels.entry(name).or_insert_with(|| {
            let block = self.module.create_block();
            self.module.set_block_name(block, Some(name));
            (block, start)
        });
        Ok(label.0)
    }

    pub(super) fn check_labels_defined(&self) -> Parsed<()> {
        let labels = self.scope.labels.iter();
        let missing = labels.filter(|(_, (block, _))| self.module.region_of(*block).is_none());
        match missing.min_by_key(|(_, (_, offset))| offset) {
            Some((&name, &(_, offset))) => {
                let name = self.module.str(name);
                self.fail_at(offset, format_args!("'^{name}' is not defined in this region"))
            }
            None => Ok(()),
        }
    }

    /// Ends a region with an op of this name, unless it has a terminator. An empty region
    /// gets a block.
    pub fn ensure_terminator(&mut self, region: Region, name: &str) {
        let pos = self.pos(self.last_end.saturating_sub(1));
        let module = &mut self.module;
        let last = module.blocks(region).last().copied();
        let block = last.unwrap_or_else(|| module.append_block(region, &[]));
        let last_op = module.last_op(block);
        if !last_op.is_some_and(|op| module.has_traits(op, Traits::TERMINATOR)) {
            let name = module.intern(name);
            module.insert_op(Place::End(block), NewOp { pos, ..NewOp::new(name) });
        }
    }
}
