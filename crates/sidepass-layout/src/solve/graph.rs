//! Sets of values, and the edges along which they flow.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::places::{Place, Position};
use super::verdicts::Why;
use crate::code::{Field, Range};

pub type Node = u32;

/// The node that takes no value.
pub const NOWHERE: Node = 0;

/// A range that has grown this often has no bound on the side that grows.
const MAX_GROWTHS: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Range),
    /// The length of a string, give or take.
    Length,
    /// The size of so many structs, and whether that is more than a plain `sizeof`.
    Size(u32, Range, bool),
    /// The size of one struct and of some more behind it: bytes, or else structs of another kind.
    /// And whether those bytes may be fewer than none.
    Padded(u32, Option<u32>, bool),
    /// The offset of the field at the end of a path.
    Offset(u32),
    Pointer(Place, Position),
    /// A pointer to where a struct would start, if the place were at the end of this path in it.
    Stray(Place, u32),
    /// A number that is worked out from the address of this object.
    Hash(Place),
    /// The address of a symbol's function.
    Function(u32),
    /// A pointer to a string literal, with its size as in `Op::Literal`.
    Literal(u32),
    /// Goes with a literal that has directives.
    Format(u32),
    /// The address of this field in no object, or of what lies behind it. As a number it is an offset.
    Unbased(Field),
    /// Stands for an argument behind a `...`, a thread's result, or a thread's own datum.
    Handle(u32),
    Unknown(Why),
}

pub const ANY: Value = Value::Number(Range::ANY);

/// A rule, and which of its operands.
pub type Watcher = (u32, u8);

#[derive(Default)]
struct NodeData {
    /// Sorted indices of its values, other than numbers.
    values: Vec<u32>,
    /// Those that its edges and watchers have yet to see.
    fresh: Vec<u32>,
    number: Option<Range>,
    growths: u8,
    longest_literal: u32,
    has_fresh_number: bool,
    has_unknown: bool,
    may_be_zero: bool,
    is_queued: bool,
    edges: Vec<Node>,
    watchers: Vec<Watcher>,
}

pub struct Graph {
    nodes: Vec<NodeData>,
    values: IndexSet<Value, FxBuildHasher>,
    edges: FxHashSet<(Node, Node)>,
    /// For each place that is no longer followed, the index of the value that stands for it.
    forgotten: FxHashMap<Place, u32>,
    /// The structs whose sizes are now plain numbers.
    unmeasured: FxHashSet<u32>,
    queue: VecDeque<Node>,
    /// The watchers that have yet to see what their nodes held when they came.
    newcomers: Vec<(Node, Watcher)>,
    steps_left: usize,
}

impl Graph {
    pub fn new(steps_left: usize) -> Graph {
        let (values, edges, forgotten, unmeasured, queue, newcomers) = Default::default();
        Graph {
            nodes: vec![NodeData::default()],
            values,
            edges,
            forgotten,
            unmeasured,
            queue,
            newcomers,
            steps_left,
        }
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    pub fn node(&mut self) -> Node {
        self.nodes.push(NodeData::default());
        self.nodes.len() as Node - 1
    }

    pub fn holding(&mut self, value: Value) -> Node {
        let node = self.node();
        self.add(node, value);
        node
    }

    /// Once the node holds a number, it holds 0 too.
    pub fn may_be_zero(&mut self, node: Node) {
        self.nodes[node as usize].may_be_zero = true;
    }

    pub fn is_empty(&self, node: Node) -> bool {
        self.nodes[node as usize].values.is_empty() && self.nodes[node as usize].number.is_none()
    }

    pub fn values(&self, node: Node) -> Vec<Value> {
        let data = &self.nodes[node as usize];
        self.listed(&data.values, data.number)
    }

    fn listed(&self, indices: &[u32], mut number: Option<Range>) -> Vec<Value> {
        let (mut values, mut unknown) = (Vec::with_capacity(indices.len() + 1), None);
        for &index in indices {
            match self.current(index).map(|index| self.values[index as usize]) {
                None => number = Some(number.unwrap_or(Range::ZERO).join(Range::NATURAL)),
                Some(value @ Value::Unknown(_)) => unknown = unknown.or(Some(value)),
                Some(value) => values.push(value),
            }
        }
        values.extend(unknown.into_iter().chain(number.map(Value::Number)));
        values
    }

    /// The index that now stands for a value, or none if that is now a plain number.
    fn current(&self, index: u32) -> Option<u32> {
        let is_plain = |record| self.unmeasured.contains(&record);
        match self.values[index as usize] {
            Value::Pointer(place, _) | Value::Stray(place, _) | Value::Hash(place) => {
                Some(self.forgotten.get(&place).copied().unwrap_or(index))
            }
            Value::Size(record, ..) if is_plain(record) => None,
            Value::Padded(head, tail, _) if is_plain(head) && tail.is_none_or(is_plain) => None,
            _ => Some(index),
        }
    }

    pub fn add(&mut self, node: Node, value: Value) {
        match value {
            _ if node == NOWHERE => {}
            Value::Number(range) => self.add_number(node, range),
            _ => {
                let index = self.values.insert_full(value).0 as u32;
                self.add_index(node, index);
            }
        }
    }

    fn add_number(&mut self, node: Node, range: Range) {
        let data = &mut self.nodes[node as usize];
        let range = if data.may_be_zero { range.join(Range::ZERO) } else { range };
        let mut joined = data.number.map_or(range, |old| old.join(range));
        if data.number == Some(joined) {
            return;
        }
        if let Some(old) = data.number.filter(|_| data.growths >= MAX_GROWTHS) {
            joined.0 = if joined.0 < old.0 { i64::MIN } else { old.0 };
            joined.1 = if joined.1 > old.1 { i64::MAX } else { old.1 };
        }
        data.growths += u8::from(!data.has_fresh_number && data.growths < MAX_GROWTHS);
        (data.number, data.has_fresh_number) = (Some(joined), true);
        self.enqueue(node);
    }

    /// From now on, a pointer to the place is just unknown.
    pub fn forget(&mut self, place: Place, why: Why) {
        self.forgotten.insert(place, self.values.insert_full(Value::Unknown(why)).0 as u32);
    }

    pub fn forget_size(&mut self, record: u32) {
        self.unmeasured.insert(record);
    }

    fn add_index(&mut self, node: Node, index: u32) {
        let Some(index) = self.current(index) else { return self.add_number(node, Range::NATURAL) };
        let data = &mut self.nodes[node as usize];
        let Err(position) = data.values.binary_search(&index) else { return };
        // One reason for not knowing is enough, and a literal stands for all shorter ones.
        match self.values[index as usize] {
            Value::Unknown(_) if std::mem::replace(&mut data.has_unknown, true) => return,
            Value::Literal(bytes @ 1..) if bytes < data.longest_literal => return,
            Value::Literal(bytes @ 1..) => data.longest_literal = bytes,
            _ => {}
        }
        data.values.insert(position, index);
        data.fresh.push(index);
        self.enqueue(node);
    }

    fn enqueue(&mut self, node: Node) {
        if !std::mem::replace(&mut self.nodes[node as usize].is_queued, true) {
            self.queue.push_back(node);
        }
    }

    fn send(&mut self, indices: &[u32], number: Option<Range>, to: Node) {
        self.spend(indices.len() + 1);
        indices.iter().for_each(|&index| self.add_index(to, index));
        number.into_iter().for_each(|range| self.add_number(to, range));
    }

    pub fn connect(&mut self, from: Node, to: Node) {
        if from != to && from != NOWHERE && to != NOWHERE && self.edges.insert((from, to)) {
            let data = &mut self.nodes[from as usize];
            data.edges.push(to);
            let (indices, number) = (data.values.clone(), data.number);
            self.send(&indices, number, to);
        }
    }

    pub fn watch(&mut self, node: Node, watcher: Watcher) {
        let data = &mut self.nodes[node as usize];
        if node != NOWHERE {
            data.watchers.push(watcher);
        }
        if data.values.len() > data.fresh.len() || (data.number.is_some() && !data.has_fresh_number)
        {
            self.newcomers.push((node, watcher));
        }
    }

    /// Moves some values along their edges, and gives them with the watchers that must see them.
    pub fn next(&mut self) -> Option<(Vec<Watcher>, Vec<Value>)> {
        if self.is_exhausted() {
            return None;
        }
        if let Some((node, watcher)) = self.newcomers.pop() {
            return Some((vec![watcher], self.values(node)));
        }
        let node = self.queue.pop_front()?;
        let data = &mut self.nodes[node as usize];
        data.is_queued = false;
        let fresh = std::mem::take(&mut data.fresh);
        let number = data.number.filter(|_| std::mem::take(&mut data.has_fresh_number));
        let watchers = data.watchers.clone();
        for edge in 0..data.edges.len() {
            self.send(&fresh, number, self.nodes[node as usize].edges[edge]);
        }
        Some((watchers, self.listed(&fresh, number)))
    }
}
