//! `if` and `else` in the middle of a block.

use sidepass_ir::{Block, Place, Type, Value};

use super::Builder;

impl Builder<'_, '_> {
    /// Builds code that runs only if an `i1` is true. The builder goes on behind it.
    #[track_caller]
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Builder)) {
        let then = |at: &mut Builder| {
            then(at);
            Vec::new()
        };
        self.if_else(condition, then, |_| Vec::new());
    }

    /// Builds two sides, and gives the values of the one that ran. The builder goes on behind
    /// them. A side that ends its own block, as with [`Builder::ret`], need give no values.
    #[track_caller]
    pub fn if_else(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Builder) -> Vec<Value>,
        no: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Vec<Value> {
        let after = self.place;
        let (head, tail) = self.cut();
        let sides = [self.func.create_block(&[]), self.func.create_block(&[])];
        self.place = Place::End(head);
        self.cond_br(condition, (sides[0], &[]), (sides[1], &[]));

        self.place = Place::End(sides[0]);
        let yes_end = (yes(self), self.open_block());
        self.place = Place::End(sides[1]);
        let no_end = (no(self), self.open_block());
        let mut ends = vec![yes_end, no_end];
        ends.retain(|end| end.1.is_some());

        let values = ends.first().map_or(&[][..], |end| &end.0);
        let types: Vec<Type> = values.iter().map(|&value| self.type_of(value)).collect();
        let join = self.func.create_block(&types);
        for (values, block) in ends {
            self.place = Place::End(block.expect("only open sides are left"));
            self.br(join, &values);
        }
        self.place = Place::End(join);
        if let Some(tail) = tail {
            self.br(tail, &[]);
            self.place = after;
        }
        self.block_args(join).to_vec()
    }

    /// Leaves the builder's block open at its place, and gives it with the block of what followed.
    #[track_caller]
    fn cut(&mut self) -> (Block, Option<Block>) {
        match self.place {
            Place::Before(next) => {
                let head = self.block_of(next).expect("the op was erased");
                let tail = self.func.split_block(next);
                self.func.remove(self.terminator(head).expect("a split ends its block"));
                (head, Some(tail))
            }
            Place::End(block) => (block, None),
            Place::Start(_) | Place::After(_) => unreachable!("no builder stands there"),
        }
    }

    fn open_block(&self) -> Option<Block> {
        match self.place {
            Place::End(block) if self.terminator(block).is_none() => Some(block),
            _ => None,
        }
    }
}
