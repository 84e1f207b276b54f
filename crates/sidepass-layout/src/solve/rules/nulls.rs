//! Pointers that turn out to lead to no object, or to another than the one they are measured from.

use super::*;

/// It is settled when all else is, as only then is an empty node known to be null.
pub enum Doubt<'p> {
    /// The address of this field.
    Field(Node, Field),
    /// A result, a pointer and a count.
    Step([Node; 3], Element, At<'p>),
    /// A result in bytes, and two pointers.
    Difference([Node; 3]),
}

impl<'p> Solver<'_, 'p> {
    /// Gives whether there were any.
    pub fn settle_doubts(&mut self) -> bool {
        let doubts = std::mem::take(&mut self.state.doubts);
        // An answer to one must not hide another.
        let is_null =
            |node| self.graph.values(node).iter().all(|it| matches!(it, Value::Number(_)));
        let (mut given, mut stepped) = (Vec::new(), Vec::new());
        for doubt in &doubts {
            match *doubt {
                Doubt::Field(to, field) if self.graph.is_empty(to) => {
                    given.push((to, Value::Unbased(field)))
                }
                Doubt::Step([to, pointer, count], element, at) if is_null(pointer) => {
                    stepped.push((Rule::FromNull(to, element), count, at))
                }
                Doubt::Difference([to, left, right]) => {
                    given.extend(self.relative_pointers(left, right).into_iter().map(|it| (to, it)))
                }
                _ => {}
            }
        }
        given.into_iter().for_each(|(to, value)| self.graph.add(to, value));
        stepped.into_iter().for_each(|(rule, count, at)| self.rule(rule, [count, NOWHERE], at));
        !doubts.is_empty()
    }

    /// The distance to an object from outside it is as good as its address.
    fn relative_pointers(&self, left: Node, right: Node) -> Vec<Value> {
        let root = |value: &Value| match *value {
            Value::Pointer(place, _) => Some(self.place(place).root),
            _ => None,
        };
        let bases: rustc_hash::FxHashSet<Place> =
            self.graph.values(right).iter().filter_map(root).collect();
        let mut targets = self.graph.values(left);
        targets.retain(|target| root(target).is_some_and(|root| !bases.contains(&root)));
        targets
    }

    pub(super) fn step_from_null(&mut self, to: Node, count: Value, element: Element) {
        let measured = match (element, count) {
            (Element::Records(record, _), _) if count != Value::Number(Range::ZERO) => vec![record],
            (Element::Bytes(1), Value::Pointer(..) | Value::Hash(_)) => {
                return self.graph.add(to, count);
            }
            _ => self.measured(count),
        };
        measured.into_iter().for_each(|record| self.graph.add(to, Value::Unbased((record, TAIL))));
    }
}
