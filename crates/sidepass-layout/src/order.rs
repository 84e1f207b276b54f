//! Orders fields: first for the least padding, then for the hot ones to share a cache line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

pub const CACHE_LINE: u64 = 64;

/// A use in a loop counts as this many outside it. A field is hot from this heat up.
pub const LOOP_WEIGHT: u64 = 8;

/// Bit-fields are fitted by trying each place, so a longer struct that has some keeps its order.
const MAX_FIELDS_WITH_BITS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// For a bit-field, the size and alignment are those of its declared type.
    pub size: u64,
    pub align: u64,
    pub bit_width: Option<u32>,
    pub heat: u64,
}

impl Piece {
    /// Its first bit and the one after its last, if it follows `end`, as in the System V ABIs.
    fn after(&self, end: u128) -> (u128, u128) {
        let (size, align) = (u128::from(self.size) * 8, u128::from(self.align.max(1)) * 8);
        let width = self.bit_width.map_or(size, u128::from);
        let fits = self.bit_width.is_some() && end % align + width <= size;
        let start = if fits { end } else { end.next_multiple_of(align) };
        (start, start + width)
    }
}

/// The fields of one struct, as declared. An order lists their positions, from the lowest offset up.
pub struct Fields {
    pub pieces: Vec<Piece>,
    pub last_stays: bool,
}

impl Fields {
    pub fn declared(&self) -> Vec<usize> {
        (0..self.pieces.len()).collect()
    }

    fn place(&self, order: &[usize]) -> impl Iterator<Item = (usize, u128, u128)> {
        order.iter().scan(0, |end, &field| {
            let start;
            (start, *end) = self.pieces[field].after(*end);
            Some((field, start, *end))
        })
    }

    pub fn size(&self, order: &[usize]) -> u64 {
        let align = self.pieces.iter().map(|piece| piece.align).fold(1, u64::max);
        let end = self.place(order).last().map_or(0, |(_, _, end)| end);
        end.div_ceil(8).next_multiple_of(align.into()) as u64
    }

    /// The best order, which is the declared one unless another is better.
    pub fn best_order(&self) -> Vec<usize> {
        let hot = self.hot();
        let cost = |order: &Vec<usize>| (self.size(order), self.lines_with(&hot, order));
        let (hot, endings) = (&hot, self.endings());
        let arranged = endings.iter().flat_map(|ending| {
            (0..=hot.len()).filter_map(move |count| self.arrange(&hot[..count], ending))
        });
        let overlap = self.overlap(&self.declared());
        [self.declared()]
            .into_iter()
            .chain(arranged.filter(|order| self.overlap(order) <= overlap))
            .min_by_key(cost)
            .expect("there is the declared order")
    }

    fn ends_in_flexible_array(&self) -> bool {
        self.last_stays && self.pieces.last().is_some_and(|last| last.size == 0)
    }

    /// How many bytes of a flexible array lie in the padding at the end, where an assignment or a
    /// `memset` of the struct overwrites them.
    fn overlap(&self, order: &[usize]) -> u64 {
        let array = self.place(order).last().filter(|_| self.ends_in_flexible_array());
        array.map_or(0, |(_, start, _)| self.size(order) - (start / 8) as u64)
    }

    /// The ways to end an order. Behind the most aligned field, a flexible array has no overlap.
    fn endings(&self) -> Vec<Vec<usize>> {
        let last = Vec::from_iter(self.movable().len()..self.pieces.len());
        let aligned = (self.movable().into_iter().filter(|&field| !self.is_bits(field)))
            .max_by_key(|&field| (self.pieces[field].align, Reverse(self.pieces[field].heat)))
            .filter(|_| self.ends_in_flexible_array());
        let padded = aligned.map(|field| [&[field], &last[..]].concat());
        [last].into_iter().chain(padded).collect()
    }

    /// The hottest fields that fit in one line, the hottest first.
    pub fn hot(&self) -> Vec<usize> {
        let hottest = self.pieces.iter().map(|piece| piece.heat).max().unwrap_or(0);
        let mut hot = self.movable();
        hot.retain(|&field| {
            self.pieces[field].heat >= LOOP_WEIGHT.max(hottest / LOOP_WEIGHT.pow(2))
        });
        hot.sort_by_key(|&field| Reverse(self.pieces[field].heat));
        let mut room = CACHE_LINE;
        hot.retain(|&field| {
            room.checked_sub(self.pieces[field].size.max(1)).map(|left| room = left).is_some()
        });
        hot
    }

    fn lines_with(&self, fields: &[usize], order: &[usize]) -> usize {
        let line = |bit: u128| bit / u128::from(CACHE_LINE * 8);
        let placed = self.place(order).filter(|(field, ..)| fields.contains(field));
        let mut lines: Vec<u128> =
            placed.flat_map(|(_, start, end)| line(start)..=line(end.max(start + 1) - 1)).collect();
        lines.dedup();
        lines.len()
    }

    fn movable(&self) -> Vec<usize> {
        (0..self.pieces.len().saturating_sub(self.last_stays.into())).collect()
    }

    fn is_bits(&self, field: usize) -> bool {
        self.pieces[field].bit_width.is_some()
    }

    fn arrange(&self, first: &[usize], ending: &[usize]) -> Option<Vec<usize>> {
        let movable = self.movable();
        let plain = movable
            .iter()
            .copied()
            .filter(|field| !self.is_bits(*field) && !ending.contains(field));
        let (hot, cold): (Vec<usize>, Vec<usize>) = plain.partition(|field| first.contains(field));
        let mut order = Vec::new();
        self.pack(hot, &mut order);
        self.pack(cold, &mut order);
        order.extend(ending);
        for run in movable
            .chunk_by(|&a, &b| self.is_bits(a) && self.is_bits(b))
            .filter(|run| self.is_bits(run[0]))
        {
            let is_hot = run.iter().any(|field| first.contains(field));
            order = self.with_run(&order, order.len() - ending.len(), run, is_hot)?;
        }
        Some(order)
    }

    /// Appends fields, each time the most aligned of those that need the least padding.
    fn pack(&self, fields: Vec<usize>, order: &mut Vec<usize>) {
        let mut by_align: BTreeMap<Reverse<u64>, VecDeque<usize>> = BTreeMap::new();
        for field in fields {
            by_align.entry(Reverse(self.pieces[field].align)).or_default().push_back(field);
        }
        let mut end = self.place(order).last().map_or(0, |(_, _, end)| end);
        while let Some(field) = (by_align.values_mut().filter(|queue| !queue.is_empty()))
            .min_by_key(|queue| self.pieces[queue[0]].after(end).0)
            .and_then(VecDeque::pop_front)
        {
            end = self.pieces[field].after(end).1;
            order.push(field);
        }
    }

    /// Adjacent bit-fields are one memory location to threads. So a run of them moves as a whole,
    /// and never next to another.
    fn with_run(
        &self,
        order: &[usize],
        last_place: usize,
        run: &[usize],
        is_hot: bool,
    ) -> Option<Vec<usize>> {
        let is_apart = |&at: &usize| {
            !order[at.saturating_sub(1)..order.len().min(at + 1)]
                .iter()
                .any(|&field| self.is_bits(field))
        };
        let places =
            (0..=last_place).filter(|_| order.len() <= MAX_FIELDS_WITH_BITS).filter(is_apart);
        let orders = places.map(|at| {
            (if is_hot { at } else { order.len() - at }, [&order[..at], run, &order[at..]].concat())
        });
        let end = |order: &[usize]| self.place(order).last().map(|(_, _, end)| end.div_ceil(8));
        orders.min_by_key(|(distance, order)| (end(order), *distance)).map(|(_, order)| order)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn permutations(count: usize) -> Vec<Vec<usize>> {
        (0..count).fold(vec![Vec::new()], |shorter, next| {
            let grown = shorter.iter().flat_map(|order| {
                (0..=next).map(move |at| [&order[..at], &[next], &order[at..]].concat())
            });
            grown.collect()
        })
    }

    fn piece() -> impl Strategy<Value = Piece> {
        (0..5u32, 1..6u64, 0..100u64).prop_map(|(power, count, heat)| Piece {
            size: count << power,
            align: 1 << power,
            bit_width: None,
            heat,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn no_order_is_smaller(pieces in prop::collection::vec(piece(), 1..6), last_stays: bool) {
            let (last, fields) = (pieces.len() - 1, Fields { pieces, last_stays });
            let mut allowed = permutations(last + 1);
            allowed.retain(|order| !last_stays || order[last] == last);
            let best = fields.best_order();
            prop_assert!(allowed.contains(&best));
            prop_assert_eq!(Some(fields.size(&best)), allowed.iter().map(|order| fields.size(order)).min());
        }

        #[test]
        fn a_flexible_array_gains_no_overlap_at_no_cost(mut pieces in prop::collection::vec(piece(), 2..6)) {
            let last = pieces.len() - 1;
            pieces[last].size = 0;
            let fields = Fields { pieces, last_stays: true };
            let best = fields.best_order();
            let allowed = permutations(last).into_iter().map(|order| [order, vec![last]].concat());
            prop_assert!(fields.overlap(&best) <= fields.overlap(&fields.declared()));
            prop_assert_eq!(Some(fields.size(&best)), allowed.map(|order| fields.size(&order)).min());
        }
    }

    #[test]
    fn hot_fields_come_to_share_a_line() {
        let piece = |size, heat| Piece { size, align: 8, bit_width: None, heat };
        let fields =
            Fields { pieces: vec![piece(8, 64), piece(128, 1), piece(8, 64)], last_stays: false };
        assert_eq!(fields.best_order(), [0, 2, 1]);
    }

    #[test]
    fn two_runs_of_bit_fields_stay_apart() {
        let bits = Piece { size: 4, align: 4, bit_width: Some(3), heat: 0 };
        let long = Piece { size: 8, align: 8, bit_width: None, heat: 0 };
        let byte = Piece { size: 1, align: 1, ..long };
        let fields = Fields { pieces: vec![bits, long, bits, long, byte], last_stays: false };
        assert_eq!(fields.best_order(), [1, 3, 2, 4, 0]);
    }
}
