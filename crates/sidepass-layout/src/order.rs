//! Orders fields: first for the least padding, then for the hot ones to share a cache line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::facts::Member;

pub const CACHE_LINE: u64 = 64;

/// A use in a loop counts as this many outside it. A field is hot from this heat up.
pub const LOOP_WEIGHT: u64 = 8;

/// Fields that stay together are fitted by trying each place, in a struct that is no longer.
const MAX_FIELDS_TO_FIT: usize = 256;
/// Where an alignment must be kept, every order of up to this many blocks is tried.
const MAX_BLOCKS_TO_PERMUTE: usize = 7;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// For a bit-field, the size and alignment are those of its declared type.
    pub size: u64,
    pub align: u64,
    pub bit_width: Option<u32>,
    pub heat: u64,
}

impl From<&Member> for Piece {
    fn from(member: &Member) -> Piece {
        Piece {
            size: member.size,
            align: member.align,
            bit_width: member.bit_width,
            heat: member.heat,
        }
    }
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

/// What of a layout must stay as it is. Fields are counted as declared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pins {
    pub first: bool,
    pub last: bool,
    /// The last array is given more room than it is declared with.
    pub has_room: bool,
    /// This field and all behind it stay at the end, in their order.
    pub rest: Option<u32>,
    /// Each of these stays just before the next.
    pub joined: BTreeSet<u32>,
    /// Each of these fields moves only by a multiple of so many bytes.
    pub aligned: BTreeSet<(u32, u64)>,
    /// The size changes only by a multiple of this.
    pub stride: Option<u64>,
}

/// The positions of a struct's fields from the lowest offset up.
pub type Order = Vec<usize>;

/// The fields of one struct, as declared.
#[derive(Clone, Default)]
pub struct Fields {
    pub pieces: Vec<Piece>,
    pub pins: Pins,
    /// The offsets and then the size, before the structs in it got smaller.
    pub before: Vec<u64>,
    /// The least number of unused bytes before each field, if there are any.
    pub gaps: Vec<u32>,
}

impl Fields {
    pub fn new(pieces: Vec<Piece>, pins: Pins) -> Fields {
        let mut fields = Fields { pieces, pins, ..Fields::default() };
        fields.before = fields.offsets(&fields.declared());
        fields.before.push(fields.size(&fields.declared()));
        fields
    }

    pub fn declared(&self) -> Order {
        (0..self.pieces.len()).collect()
    }

    /// Each field, with its first bit and the one after its last.
    pub fn place(&self, order: &[usize]) -> impl Iterator<Item = (usize, u128, u128)> {
        order.iter().scan(0u128, |end, &field| {
            let start;
            if let Some(&gap @ 1..) = self.gaps.get(field) {
                *end = end.next_multiple_of(8) + 8 * u128::from(gap);
            }
            (start, *end) = self.pieces[field].after(*end);
            Some((field, start, *end))
        })
    }

    /// The byte at which each field starts.
    pub fn offsets(&self, order: &[usize]) -> Vec<u64> {
        let mut offsets = vec![0; self.pieces.len()];
        self.place(order).for_each(|(field, start, _)| offsets[field] = (start / 8) as u64);
        offsets
    }

    pub fn size(&self, order: &[usize]) -> u64 {
        let align = self.pieces.iter().map(|piece| piece.align).fold(1, u64::max);
        let end = self.place(order).last().map_or(0, |(_, _, end)| end);
        end.div_ceil(8).next_multiple_of(align.into()) as u64
    }

    /// Adjacent bit-fields are one memory location to threads, so they move as a whole.
    fn stays_before_next(&self, field: usize) -> bool {
        field + 1 < self.pieces.len()
            && (self.pins.joined.contains(&(field as u32))
                || self.pins.rest.is_some_and(|rest| rest as usize <= field)
                || (self.is_bits(field) && self.is_bits(field + 1)))
    }

    /// A field that an order puts where a pin does not let it be, and what it must do.
    pub fn fault(&self, order: &[usize]) -> Option<(usize, &'static str)> {
        let (last, offsets) = (self.pieces.len().checked_sub(1)?, self.offsets(order));
        let has_moved = |old: Option<&u64>, new: u64, by: u64| {
            old.is_some_and(|old| old.abs_diff(new) % by.max(1) != 0)
        };
        let is_parted = |&place: &usize| {
            self.stays_before_next(order[place])
                && order.get(place + 1) != Some(&(order[place] + 1))
        };
        let is_misaligned = |&&(field, by): &&(u32, u64)| {
            offsets
                .get(field as usize)
                .is_some_and(|&new| has_moved(self.before.get(field as usize), new, by))
        };
        let joins_bits = |pair: &&[usize]| {
            self.is_bits(pair[0]) && self.is_bits(pair[1]) && pair[1] != pair[0] + 1
        };
        if self.pins.first && order[0] != 0 {
            Some((0, "stay first"))
        } else if (self.pins.last || self.pins.rest.is_some()) && order[last] != last {
            Some((last, "stay last, as it may run on past the end"))
        } else if let Some(place) = (0..=last).find(is_parted) {
            Some((order[place], "stay just before the field that is declared behind it"))
        } else if let Some(pair) = order.windows(2).find(joins_bits) {
            Some((pair[1], "not join other bit-fields, which another thread may write"))
        } else if let Some(&(field, _)) = self.pins.aligned.iter().find(is_misaligned) {
            Some((field as usize, "keep the alignment that its place gives it"))
        } else if self
            .pins
            .stride
            .is_some_and(|by| has_moved(self.before.last(), self.size(order), by))
        {
            Some((last, "end the struct as aligned as before"))
        } else {
            let before = self
                .before
                .last()
                .zip(self.before.get(last))
                .map_or(0, |(size, start)| size - start);
            (self.overlap(order) > before)
                .then_some((last, "start no further inside the padding at the end"))
        }
    }

    /// The fields that start every order, the blocks that may move, and the fields that end it.
    fn blocks(&self) -> (Order, Vec<Order>, Order) {
        let declared = self.declared();
        let mut blocks: VecDeque<Order> = declared
            .chunk_by(|&field, _| self.stays_before_next(field))
            .map(<[_]>::to_vec)
            .collect();
        let head = if self.pins.first { blocks.pop_front() } else { None };
        let tail =
            if self.pins.last || self.pins.rest.is_some() { blocks.pop_back() } else { None };
        (head.unwrap_or_default(), blocks.into(), tail.unwrap_or_default())
    }

    /// The smallest order that the pins allow, and of those the one with the fewest hot lines. That
    /// is the declared one unless another is smaller or, if the heat `is_measured`, has fewer lines.
    pub fn best_order(&self, is_measured: bool) -> Option<Order> {
        let ((head, blocks, tail), hot) = (self.blocks(), self.hot());
        // Behind the most aligned field, a flexible array has no overlap.
        let singles = blocks.iter().filter(|block| block.len() == 1 && !self.is_bits(block[0]));
        let aligned = singles
            .max_by_key(|block| (self.pieces[block[0]].align, Reverse(self.pieces[block[0]].heat)));
        let padded = aligned
            .filter(|_| self.ends_in_flexible_array())
            .map(|block| [&block[..], &tail].concat());
        let endings = [tail.clone()].into_iter().chain(padded);
        let mut orders = Vec::new();
        for ending in endings {
            orders.extend(
                (0..=hot.len())
                    .filter_map(|count| self.arrange(&head, &blocks, &ending, &hot[..count])),
            );
        }
        let has_alignments = !self.pins.aligned.is_empty() || self.pins.stride.is_some();
        if has_alignments && blocks.len() <= MAX_BLOCKS_TO_PERMUTE {
            let middle = |order: Order| {
                order.into_iter().flat_map(|block| blocks[block].iter().copied()).collect::<Order>()
            };
            orders.extend(
                permutations(blocks.len())
                    .into_iter()
                    .map(|order| [head.clone(), middle(order), tail.clone()].concat()),
            );
        }
        let cost = |order: &Order| (self.size(order), self.lines_with(&hot, order));
        let best = orders.into_iter().filter(|order| self.fault(order).is_none()).min_by_key(cost);
        let declared = Some(self.declared()).filter(|order| self.fault(order).is_none());
        match (best, declared) {
            (Some(best), Some(declared)) => {
                let gains = cost(&best) < cost(&declared)
                    && (is_measured || self.size(&best) < self.size(&declared));
                Some(if gains { best } else { declared })
            }
            (best, declared) => best.or(declared),
        }
    }

    /// Any order that the pins allow, for tests. It sets the gaps.
    pub fn shuffle(&mut self, rng: &mut Rng) -> Option<Order> {
        const ATTEMPTS: usize = 200;
        let (head, mut blocks, tail) = self.blocks();
        for _ in 0..ATTEMPTS {
            rng.shuffle(&mut blocks);
            self.gaps = vec![0; self.pieces.len()];
            for block in blocks.iter().chain([&tail]).filter(|block| !block.is_empty()) {
                self.gaps[block[0]] = if rng.bool() { rng.u32(1..24) } else { 0 };
            }
            let order = [head.clone(), blocks.concat(), tail.clone()].concat();
            if self.fault(&order).is_none() {
                return Some(order);
            }
        }
        self.gaps.clear();
        self.best_order(false)
    }

    fn ends_in_flexible_array(&self) -> bool {
        self.pins.last
            && self.pieces.last().is_some_and(|last| last.size == 0 || self.pins.has_room)
    }

    /// How many bytes of a flexible array lie in the padding at the end, where an assignment or a
    /// `memset` of the struct overwrites them.
    fn overlap(&self, order: &[usize]) -> u64 {
        let array = self.place(order).last().filter(|_| self.ends_in_flexible_array());
        array.map_or(0, |(_, start, _)| self.size(order) - (start / 8) as u64)
    }

    /// The hottest fields that fit in one line, the hottest first.
    pub fn hot(&self) -> Vec<usize> {
        let hottest = self.pieces.iter().map(|piece| piece.heat).max().unwrap_or(0);
        let mut hot = self.declared();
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

    fn is_bits(&self, field: usize) -> bool {
        self.pieces[field].bit_width.is_some()
    }

    /// Packs the single fields, those of `first` before the others, and then fits each other block.
    fn arrange(
        &self,
        head: &[usize],
        blocks: &[Order],
        ending: &[usize],
        first: &[usize],
    ) -> Option<Order> {
        let is_plain = |block: &&Order| {
            block.len() == 1
                && !self.is_bits(block[0])
                && self.pins.aligned.iter().all(|(field, _)| *field as usize != block[0])
        };
        let (plain, others): (Vec<_>, Vec<_>) =
            blocks.iter().filter(|block| !ending.contains(&block[0])).partition(is_plain);
        let (hot, cold): (Order, Order) =
            plain.iter().map(|block| block[0]).partition(|field| first.contains(field));
        let mut order = head.to_vec();
        self.pack(hot, &mut order);
        self.pack(cold, &mut order);
        order.extend(ending);
        for block in others {
            let is_hot = block.iter().any(|field| first.contains(field));
            order =
                self.with_block(&order, head.len()..=order.len() - ending.len(), block, is_hot)?;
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

    /// Puts a block where the order ends soonest, but never into another or beside other bit-fields.
    fn with_block(
        &self,
        order: &[usize],
        places: std::ops::RangeInclusive<usize>,
        block: &[usize],
        is_hot: bool,
    ) -> Option<Order> {
        let is_free = |&at: &usize| {
            let before = at.checked_sub(1).map(|before| order[before]);
            let joins = |ours: usize, other: Option<usize>| {
                self.is_bits(ours) && other.is_some_and(|other| self.is_bits(other))
            };
            !before.is_some_and(|before| self.stays_before_next(before))
                && !joins(block[0], before)
                && !joins(block[block.len() - 1], order.get(at).copied())
        };
        let places = places.filter(|_| order.len() <= MAX_FIELDS_TO_FIT).filter(is_free);
        let orders = places.map(|at| {
            (
                if is_hot { at } else { order.len() - at },
                [&order[..at], block, &order[at..]].concat(),
            )
        });
        let end = |order: &[usize]| self.place(order).last().map(|(_, _, end)| end.div_ceil(8));
        orders.min_by_key(|(distance, order)| (end(order), *distance)).map(|(_, order)| order)
    }
}

fn permutations(count: usize) -> Vec<Order> {
    (0..count).fold(vec![Vec::new()], |shorter, next| {
        let grown = shorter.iter().flat_map(|order| {
            (0..=next).rev().map(move |at| [&order[..at], &[next], &order[at..]].concat())
        });
        grown.collect()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn piece() -> impl Strategy<Value = Piece> {
        (0..5u32, 1..6u64, 0..100u64).prop_map(|(power, count, heat)| Piece {
            size: count << power,
            align: 1 << power,
            bit_width: None,
            heat,
        })
    }

    fn least_size(fields: &Fields) -> Option<u64> {
        let allowed = permutations(fields.pieces.len())
            .into_iter()
            .filter(|order| fields.fault(order).is_none());
        allowed.map(|order| fields.size(&order)).min()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn no_order_is_smaller(mut pieces in prop::collection::vec(piece(), 1..6), last: bool, is_flexible: bool) {
            if let (Some(piece), true) = (pieces.last_mut(), last && is_flexible) {
                piece.size = 0;
            }
            let fields = Fields::new(pieces, Pins { last, ..Pins::default() });
            prop_assert_eq!(fields.best_order(false).map(|best| fields.size(&best)), least_size(&fields));
        }

        #[test]
        fn every_order_keeps_what_is_pinned(pieces in prop::collection::vec(piece(), 4..7), first: bool, joined in 0..3u32, aligned in 0..4u32, seed: u64) {
            let rest = pieces.len() - 2;
            let pins = Pins { first, rest: Some(rest as u32), joined: [joined].into(), aligned: [(aligned, 32)].into(), ..Pins::default() };
            let mut fields = Fields::new(pieces, pins);
            let best = fields.best_order(false).map(|order| fields.offsets(&order));
            let random = fields.shuffle(&mut fastrand::Rng::with_seed(seed)).map(|order| fields.offsets(&order));
            for offsets in [best.unwrap(), random.unwrap()] {
                let behind = |field: usize| offsets.iter().filter(|&&other| other > offsets[field]).count();
                prop_assert!(!first || offsets[0] == 0);
                prop_assert_eq!((behind(rest), behind(rest + 1)), (1, 0));
                prop_assert_eq!(behind(joined as usize), behind(joined as usize + 1) + 1);
                prop_assert_eq!(offsets[aligned as usize] % 32, fields.before[aligned as usize] % 32);
            }
        }
    }

    #[test]
    fn hot_fields_come_to_share_a_line_only_if_a_profile_shows_them() {
        let piece = |size, heat| Piece { size, align: 8, bit_width: None, heat };
        let fields = Fields::new(vec![piece(8, 64), piece(128, 1), piece(8, 64)], Pins::default());
        assert_eq!(fields.best_order(true), Some(vec![0, 2, 1]));
        assert_eq!(fields.best_order(false), Some(vec![0, 1, 2]));
    }

    #[test]
    fn two_runs_of_bit_fields_stay_apart() {
        let bits = Piece { size: 4, align: 4, bit_width: Some(3), heat: 0 };
        let long = Piece { size: 8, align: 8, bit_width: None, heat: 0 };
        let byte = Piece { size: 1, align: 1, ..long };
        let fields = Fields::new(vec![bits, long, bits, long, byte], Pins::default());
        assert_eq!(fields.best_order(false), Some(vec![1, 3, 2, 4, 0]));
    }
}
