//! Makes nodes and rules for the ops of one copy of a function.

use std::rc::Rc;

use super::calls::{Argument, Linking};
use super::graph::{ANY, NOWHERE, Node, Value};
use super::link::Definition;
use super::places::{Origin, Shape, start_of};
use super::rules::{Comparison, Doubt, Rule, Span};
use super::verdicts::At;
use super::{LastResort, Solver};
use crate::code::{self, Element, Field, NOTHING, Op, RESULT, Range, Var};
use crate::facts::Cause;

/// One copy of a function.
pub struct Frame {
    pub definition: Definition,
    pub caller: Option<u32>,
    pub params: Vec<Node>,
    pub result: Node,
    /// Holds a handle for each argument behind the `...`.
    pub extras: Node,
    /// The node of each variable, if some ops are yet to be made for each value of one.
    pub nodes: Option<Rc<[Node]>>,
}

pub struct Call<'p> {
    pub result: Argument<'p>,
    pub arguments: Vec<Argument<'p>>,
    pub frame: Option<u32>,
    pub at: At<'p>,
}

/// The nodes of a frame's variables, each made when it is first needed.
struct Nodes(Vec<Node>);

impl<'p> Solver<'_, 'p> {
    fn node_of(&mut self, nodes: &mut Nodes, variable: Var) -> Node {
        let node = &mut nodes.0[variable as usize];
        if *node == NOWHERE && variable != NOTHING {
            *node = self.graph.node();
        }
        *node
    }

    pub fn new_frame(&mut self, definition: Definition, caller: Option<u32>) -> u32 {
        let code = self.linkage.symbol(definition).code.as_ref().expect("only code is run");
        let mut nodes = Nodes(vec![NOWHERE; code.variables as usize]);
        let params = code.params.iter().map(|param| self.node_of(&mut nodes, param.0)).collect();
        let (result, extras) = (self.node_of(&mut nodes, RESULT), self.graph.node());
        let frame = self.state.frames.len() as u32;
        self.state.frames.push(Frame { definition, caller, params, result, extras, nodes: None });
        if self.add_ops(frame, 0..code.ops.len(), &mut nodes) {
            self.state.frames[frame as usize].nodes = Some(nodes.0.into());
        }
        frame
    }

    /// Makes the ops under the `Each` at `start` once more, for one value.
    pub fn add_ops_for(&mut self, frame: u32, start: usize, value: Value) {
        let Frame { definition, nodes, .. } = &self.state.frames[frame as usize];
        let (Some(code), Some(nodes)) = (&self.linkage.symbol(*definition).code, nodes) else {
            return;
        };
        let Op::Each(one, _, length) = code.ops[start] else { return };
        let mut nodes = Nodes(nodes.to_vec());
        nodes.0[one as usize] = self.graph.holding(value);
        self.graph.spend(nodes.0.len() / 16);
        self.add_ops(frame, start + 1..start + 1 + length as usize, &mut nodes);
    }

    /// Gives whether some are left for `add_ops_for`.
    fn add_ops(
        &mut self,
        frame: u32,
        mut range: std::ops::Range<usize>,
        nodes: &mut Nodes,
    ) -> bool {
        let definition = self.state.frames[frame as usize].definition;
        let (symbol, files) =
            (self.linkage.symbol(definition), &self.program.units[definition.0].files);
        let ops = symbol.code.as_ref().map_or(&[][..], |code| &code.ops);
        let (is_outermost, mut has_left_some) = (range.start == 0, false);
        self.ops_left = self.ops_left.saturating_sub(range.len());
        while let Some(index) = range.next() {
            let (file, line, column) = symbol.places.get(index).copied().unwrap_or_default();
            let at = At(files.get(file as usize).map_or("", |file| file), line, column);
            match ops[index] {
                Op::Each(_, all, length) if is_outermost && !self.is_coarse => {
                    // The copies share the result of the call that ends them.
                    self.node_of(nodes, ops[index + length as usize].variables()[0]);
                    let all = self.node_of(nodes, all);
                    self.rule(Rule::Call(Linking::Each(frame, index)), [all, NOWHERE], at);
                    range.start += length as usize;
                    has_left_some = true;
                }
                ref op => self.add_op(frame, op, nodes, at),
            }
        }
        has_left_some
    }

    fn add_op(&mut self, frame: u32, op: &'p Op, nodes: &mut Nodes, at: At<'p>) {
        let unit = self.state.frames[frame as usize].definition.0;
        let numbers = &self.records.numbers[unit];
        let record = |record: u32| numbers[record as usize];
        let field = |(outer, field): Field| (record(outer), field);
        let element = |element| match element {
            Element::Records(inner, count) => Element::Records(record(inner), count),
            bytes => bytes,
        };
        let mut node = |this: &mut Self, variable: Var| this.node_of(nodes, variable);
        let [to, first, second] = op.variables().map(|variable| node(self, variable));
        let path = |this: &mut Self, path: &[Field]| {
            this.state.paths.insert_full(path.iter().copied().map(field).collect()).0 as u32
        };
        let rule = match op {
            &Op::Number(_, range) => return self.graph.add(to, Value::Number(range)),
            Op::Length(_) => return self.graph.add(to, Value::Length),
            &Op::Size(_, inner, count) => {
                return self.graph.add(to, Value::Size(record(inner), count, false));
            }
            Op::Offset(_, fields) => {
                let path = path(self, fields);
                return self.graph.add(to, Value::Offset(path));
            }
            Op::Literal(_, bytes, format) => {
                if let Some(format) = format.as_deref() {
                    let format = self.state.formats.insert_full(format).0 as u32;
                    self.graph.add(to, Value::Format(format));
                }
                return self.graph.add(to, Value::Literal(*bytes));
            }
            &Op::Unbased(_, named) => return self.doubt(frame, Doubt::Field(to, field(named))),
            &Op::Symbol(_, symbol) => {
                let address = self.address_of(self.linkage.numbers[unit][symbol as usize]);
                return self.graph.connect(address, to);
            }
            &Op::Object(_, made_of, is_aligned) => {
                let object = self.variable(element(made_of), is_aligned);
                return self.graph.add(to, object);
            }
            Op::Buffer(..) => Rule::Allocate(
                to,
                self.site(),
                Shape { origin: Origin::Allocated, ..Shape::default() },
            ),
            Op::Copy(..) | Op::Each(..) => return self.graph.connect(first, to),
            &Op::Field(.., named) => Rule::Field(to, field(named)),
            Op::Variant(_, _, member, guards) => Rule::Variant(to, field(*member), guards, unit),
            &Op::Step(.., over, stride) => {
                self.doubt(frame, Doubt::Step([to, first, second], element(over), at));
                Rule::Step(to, element(over), stride)
            }
            &Op::Load(.., scalar, is_integer) => {
                if is_integer {
                    self.graph.may_be_zero(to);
                    self.state.last_resorts.push(LastResort::IfEmpty {
                        watched: to,
                        to,
                        value: Value::Number(Range::ZERO),
                    });
                }
                Rule::Load(to, scalar)
            }
            &Op::Store(.., scalar) => {
                return self.rule(Rule::Store(first, scalar), [to, NOWHERE], at);
            }
            &Op::Assign(.., inner) => {
                let size = self.graph.holding(Value::Size(record(inner), Range::ONE, false));
                return self.copy_bytes(to, first, size, at);
            }
            &Op::Binary(_, operator, ..) => Rule::Binary(to, operator),
            &Op::Grow(.., is_up) => Rule::Grow(to, is_up),
            &Op::Narrow(_, _, relation, _) => Rule::Narrow(to, relation),
            Op::Select(..) | Op::When(..) if self.is_coarse => {
                return self.graph.connect(first, to);
            }
            Op::When(.., tags) => Rule::When(to, tags),
            Op::Select(_, _, fields, tags) => Rule::Select(to, path(self, fields), tags),
            &Op::Truncate(.., bits, is_signed) => Rule::Truncate(to, bits, is_signed),
            Op::Point(..) => Rule::Point(to),
            &Op::Compare(.., is_order) => {
                return self.state.comparisons.push(Comparison {
                    sides: [first, second],
                    is_order,
                    is_difference: false,
                    at,
                });
            }
            &Op::Difference(.., over) => {
                self.state.comparisons.push(Comparison {
                    sides: [first, second],
                    is_order: true,
                    is_difference: true,
                    at,
                });
                if over == Element::Bytes(1) {
                    self.doubt(frame, Doubt::Difference([to, first, second]));
                }
                Rule::Difference(to, element(over))
            }
            Op::Call(result, _, arguments) => {
                let mut argument = |code::Argument(variable, class): &'p code::Argument| Argument {
                    node: node(self, *variable),
                    class,
                    record: class.record().map(record),
                };
                let (result, arguments) =
                    (argument(result), arguments.iter().map(argument).collect());
                return self.call(first, Call { result, arguments, frame: Some(frame), at });
            }
            Op::Extras(_) => {
                return self.graph.connect(self.state.frames[frame as usize].extras, to);
            }
            Op::Extra(code::Argument(_, class), _, others) => Rule::Call(Linking::Take(
                Argument { node: to, class, record: class.record().map(record) },
                others,
            )),
            Op::Observe(_) => Rule::Observe,
            Op::Aligned(_) => Rule::Align,
            Op::Assembly(_) | Op::FromAssembly(_) => {
                let why = self.findings.why(Cause::InlineAsm, "an asm statement can reach it", at);
                [ANY, Value::Unknown(why)].into_iter().for_each(|value| self.graph.add(to, value));
                Rule::Escape(why)
            }
        };
        self.rule(rule, [first, second], at);
    }

    /// In a function that nothing calls, a pointer has no object and yet is not null.
    fn doubt(&mut self, frame: u32, doubt: Doubt<'p>) {
        if self.is_used(self.state.frames[frame as usize].definition) {
            self.state.doubts.push(doubt);
        }
    }

    /// The address of a new variable.
    pub fn variable(&mut self, element: Element, is_aligned: bool) -> Value {
        let shape = match element {
            Element::Records(record, count) => {
                Shape { record: Some(record), is_array: count != 1, is_aligned, ..Shape::default() }
            }
            Element::Bytes(_) => Shape::default(),
        };
        let site = self.site();
        start_of(self.object(site, shape))
    }

    pub fn copy_bytes(&mut self, to: Node, from: Node, size: Node, at: At<'p>) {
        let buffer = self.site();
        self.rule(Rule::Span(Span::Read(buffer)), [from, size], at);
        self.rule(Rule::Span(Span::Write(buffer)), [to, size], at);
    }
}
