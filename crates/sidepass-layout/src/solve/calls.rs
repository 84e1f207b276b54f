//! Calls of the program's own functions.

use super::frames::Call;
use super::graph::{ANY, NOWHERE, Node, Value};
use super::link::Definition;
use super::places::{Origin, Shape, start_of};
use super::rules::{Output, Rule};
use super::verdicts::{At, Why};
use super::{LastResort, Solver};
use crate::code::{Class, Element, Range};
use crate::facts::Cause;

/// Calls that nest deeper get no copy of their own.
const MAX_DEPTH: usize = 40;

/// What is kept of the addresses that have become text or floats: any number may be one of them.
pub const DISGUISED: &str = "disguised addresses";

#[derive(Clone, Copy)]
pub struct Argument<'p> {
    pub node: Node,
    pub class: &'p Class,
    /// The struct that it is, if it is passed by value.
    pub record: Option<u32>,
}

impl Argument<'_> {
    pub fn untyped(node: Node) -> Self {
        Argument { node, class: &Class::Untyped, record: None }
    }
}

#[derive(Clone, Copy)]
pub enum Linking<'p> {
    /// Of a callee.
    Call(u32),
    /// Of a value, for the ops under this one in a frame.
    Each(u32, usize),
    /// Of a `va_list`: a `va_arg`, with the types that others in its function take.
    Take(Argument<'p>, &'p [String]),
    /// Of a `va_list`.
    PrintAll(Output),
    /// Of a number that a format may take as a width, or of a `va_list`.
    Width,
    /// Of a string, with the node for its size.
    LiteralSize(Node),
    /// The same for a string and a size, if that is the length of a string.
    CopiedLiteral(Node),
    /// Of a string, with the node for the number of its characters.
    Characters(Node),
    /// Of a thread or a key: what it stands for goes to this node, or comes from it.
    Open(Node),
    Put(Node),
    /// Of the flags of `mmap`, with its result and the block that it gives if it maps no file.
    Map(Node, Node),
    /// Of an address family, with the node for the size of its addresses.
    AddressSize(Node),
    /// Of the byte of `memset`: any but zero goes to this node as any number.
    Smear(Node),
    /// Passes on what a pointer can hold that depends on a layout.
    Pointers(Node),
    /// Passes on all but the blocks of an arena.
    Outside(Node),
    /// Of a new block of an arena and an argument, which may be the same block resized.
    Reuse(Node),
}

impl Linking<'_> {
    pub fn is_binary(&self) -> bool {
        matches!(self, Linking::Reuse(_) | Linking::CopiedLiteral(_))
    }
}

impl<'p> Solver<'_, 'p> {
    /// What the address of a symbol may be. A variable is made and initialised on first use.
    pub fn address_of(&mut self, symbol: u32) -> Node {
        if let Some(&known) = self.state.addresses.get(&symbol) {
            return known;
        }
        let (node, linked) = (self.graph.node(), &self.linkage.symbols[symbol as usize]);
        self.state.addresses.insert(symbol, node);
        if linked.views.iter().any(|view| view.traits.variable.is_none()) {
            self.graph.add(node, Value::Function(symbol));
            return node;
        }
        if linked.definitions.is_empty()
            || linked.views.iter().any(|view| view.traits.is_replaceable)
        {
            let why = self.findings.why(
                Cause::Outside,
                format!("'{}' is not in the program", linked.name),
                (&linked.views[0].site).into(),
            );
            self.graph.add(node, Value::Unknown(why));
        }
        let is_aligned = linked.views.iter().any(|view| view.traits.is_aligned);
        for &definition in &linked.definitions {
            let defined = self.linkage.symbol(definition);
            let object = match defined.traits.variable {
                Some(Element::Records(record, count)) => {
                    Element::Records(self.records.numbers[definition.0][record as usize], count)
                }
                _ => Element::Bytes(0),
            };
            let object = self.variable(object, is_aligned);
            self.graph.add(node, object);
            self.state.initializers.extend(defined.code.as_ref().map(|_| definition));
        }
        node
    }

    fn shared_frame(&mut self, definition: Definition) -> u32 {
        if let Some(&frame) = self.state.shared_frames.get(&definition) {
            return frame;
        }
        let frame = self.new_frame(definition, None);
        self.state.shared_frames.insert(definition, frame);
        frame
    }

    pub fn call(&mut self, callee: Node, call: Call<'p>) {
        let (number, at) = (self.state.calls.len() as u32, call.at);
        self.state.calls.push(call);
        self.rule(Rule::Call(Linking::Call(number)), [callee, NOWHERE], at);
    }

    pub fn handle(&mut self, argument: Argument<'p>) -> Value {
        self.state.handles.push(argument);
        Value::Handle(self.state.handles.len() as u32 - 1)
    }

    pub fn link(&mut self, linking: Linking<'p>, value: Value, other: Value, at: At<'p>) {
        let handle = if let Value::Handle(handle) = value {
            Some(self.state.handles[handle as usize])
        } else {
            None
        };
        let arena_block = |this: &Self, value| match value {
            Value::Pointer(place, _) => Some(this.place(this.place(place).root).shape)
                .filter(|shape| shape.origin == Origin::Arena),
            _ => None,
        };
        match (linking, value, handle) {
            (Linking::Call(call), Value::Function(symbol), _) => self.call_symbol(call, symbol),
            (Linking::Call(call), Value::Unknown(_) | Value::Pointer(..) | Value::Hash(_), _) => {
                let why = self.findings.why(
                    Cause::Outside,
                    "it is passed to or from a function that is not known",
                    at,
                );
                self.call_unseen(call, why);
            }
            (Linking::Each(frame, start), ..) => self.add_ops_for(frame, start, value),
            (Linking::Take(taken, others), _, Some(given)) => {
                // C lets a pointer be taken only as its own type, or as `void *`.
                let is_for_another = given.class.name().is_some_and(|name| others.contains(&name))
                    && given.class.name() != taken.class.name()
                    && (*taken.class != Class::Untyped || given.record.is_some());
                let is_number_for_pointer =
                    *given.class == Class::Plain && *taken.class != Class::Plain;
                if is_number_for_pointer {
                    self.rule(Rule::Call(Linking::Pointers(taken.node)), [given.node, NOWHERE], at);
                } else if !is_for_another && given.record.is_some() >= taken.record.is_some() {
                    self.pass(given, taken, at);
                }
            }
            (
                Linking::Take(Argument { node, .. }, _) | Linking::Open(node),
                Value::Unknown(_),
                _,
            ) => {
                [ANY, value].into_iter().for_each(|value| self.graph.add(node, value));
            }
            (Linking::PrintAll(output), _, Some(given)) => {
                self.rule(Rule::Print(given.class, output), [given.node, NOWHERE], at)
            }
            (Linking::Width, _, Some(given)) => {
                self.rule(Rule::Call(Linking::Width), [given.node, NOWHERE], at)
            }
            (Linking::Width, ..) => self.observe(value, "may be a width in a format", at),
            (Linking::CopiedLiteral(_), ..) if other != Value::Length => {}
            (
                Linking::LiteralSize(to) | Linking::CopiedLiteral(to),
                Value::Literal(bytes @ 1..),
                _,
            ) => self.graph.add(to, Value::Number(Range::of(bytes.into()))),
            (
                Linking::LiteralSize(to),
                Value::Pointer(..) | Value::Unknown(_) | Value::Literal(_),
                _,
            ) => self.graph.add(to, Value::Length),
            (Linking::Characters(to), Value::Literal(bytes @ 1..), _) => {
                self.graph.add(to, Value::Number(Range(0, i64::from(bytes) - 1)))
            }
            (Linking::Characters(_), Value::Format(_), _) => {}
            (Linking::Characters(to), ..) => self.graph.add(to, Value::Number(Range::NATURAL)),
            (Linking::Open(to), _, Some(held)) => self.graph.connect(held.node, to),
            (Linking::Open(to), Value::Number(range), _) if range != Range::ZERO => {
                let why = self.findings.why(
                    Cause::Outside,
                    "it comes from a thread that is not known",
                    at,
                );
                self.graph.add(to, Value::Unknown(why));
            }
            (Linking::Put(from), _, Some(held)) => self.graph.connect(from, held.node),
            (Linking::Put(from), Value::Unknown(why), _) => {
                self.rule(Rule::Escape(why), [from, NOWHERE], at)
            }
            (Linking::Map(to, block), Value::Number(Range(flags, same)), _)
                if flags == same && flags & super::library::MAP_ANONYMOUS != 0 =>
            {
                self.graph.connect(block, to)
            }
            (Linking::Map(to, _), ..) => {
                let why = self.findings.why(Cause::Io, "'mmap' may map a file", at);
                self.graph.add(to, Value::Unknown(why));
            }
            (Linking::AddressSize(to), ..) => {
                let is_short = value == Value::Number(Range::of(super::library::AF_INET));
                self.graph.add(to, Value::Number(Range::of(if is_short { 4 } else { 16 })))
            }
            (Linking::Smear(to), ..) if value != Value::Number(Range::ZERO) => {
                self.graph.add(to, ANY)
            }
            (Linking::Pointers(to), ..)
                if !matches!(value, Value::Number(_) | Value::Length | Value::Unknown(_)) =>
            {
                self.graph.add(to, value)
            }
            (Linking::Outside(to), ..) if arena_block(self, value).is_none() => {
                self.graph.add(to, value)
            }
            (Linking::Reuse(to), ..) => {
                let blocks = arena_block(self, value).zip(arena_block(self, other));
                let is_same = blocks.is_some_and(|(new, old)| new.record == old.record);
                self.graph.add(if is_same { to } else { NOWHERE }, other);
            }
            _ => {}
        }
    }

    fn call_symbol(&mut self, call: u32, symbol: u32) {
        let (linked, at) =
            (&self.linkage.symbols[symbol as usize], self.state.calls[call as usize].at);
        linked.wrapper.into_iter().for_each(|wrapper| self.call_symbol(call, wrapper));
        let is_arena = self.program.allocators.iter().any(|name| name == linked.name);
        let call = if is_arena { self.call_arena(call) } else { call };
        if linked.is_library() {
            return self.call_library(call, linked.name);
        }
        let has_code = |definition: &Definition| self.linkage.symbol(*definition).code.is_some();
        let definitions: Vec<Definition> =
            linked.definitions.iter().copied().filter(has_code).collect();
        if definitions.is_empty() || linked.views.iter().any(|view| view.traits.is_replaceable) {
            let why = self.findings.why(
                Cause::Outside,
                format!("no unit defines '{}' for certain", linked.name),
                at,
            );
            self.call_unseen(call, why);
        }
        for definition in definitions {
            let caller = self.state.calls[call as usize].frame;
            let callers =
                std::iter::successors(caller, |&frame| self.state.frames[frame as usize].caller);
            let callers: Vec<u32> = callers.collect();
            let frame = match callers
                .iter()
                .find(|&&frame| self.state.frames[frame as usize].definition == definition)
            {
                Some(&running) => running,
                None if self.copied.contains(&symbol) && callers.len() < MAX_DEPTH => {
                    self.new_frame(definition, caller)
                }
                None => self.shared_frame(definition),
            };
            self.enter(call, frame);
        }
    }

    pub fn call_unseen(&mut self, call: u32, why: Why) {
        let Call { result, at, ref arguments, .. } = self.state.calls[call as usize];
        for argument in arguments.clone() {
            self.rule(Rule::Escape(why), [argument.node, NOWHERE], at);
        }
        [ANY, Value::Unknown(why)].into_iter().for_each(|value| self.graph.add(result.node, value));
    }

    fn enter(&mut self, call: u32, frame: u32) {
        let Call { result, at, ref arguments, .. } = self.state.calls[call as usize];
        let (mut arguments, frame) =
            (arguments.clone().into_iter(), &self.state.frames[frame as usize]);
        let (params, returned, extras) = (frame.params.clone(), frame.result, frame.extras);
        let code = self.linkage.symbol(frame.definition).code.as_ref().expect("a frame has code");
        let numbers = &self.records.numbers[frame.definition.0];
        let linked = |record: Option<u32>| record.map(|record| numbers[record as usize]);
        for (param, node) in code.params.iter().zip(params) {
            let given = arguments.next().unwrap_or(Argument::untyped(self.state.any));
            self.pass(
                given,
                Argument { node, class: &param.1, record: linked(param.1.record()) },
                at,
            );
        }
        for extra in arguments {
            let handle = self.handle(extra);
            self.graph.add(extras, handle);
        }
        let given = Argument { record: linked(code.result), ..Argument::untyped(returned) };
        self.pass(given, result, at);
    }

    fn pass(&mut self, given: Argument<'p>, taken: Argument<'p>, at: At<'p>) {
        if given.record == taken.record {
            return self.graph.connect(given.node, taken.node);
        }
        let why = self.findings.why(
            Cause::Mismatch,
            "a caller and its callee disagree on a struct that is passed by value",
            at,
        );
        [given.record, taken.record]
            .into_iter()
            .flatten()
            .for_each(|record| self.findings.refuse(record, why));
        self.rule(Rule::Escape(why), [given.node, NOWHERE], at);
        [ANY, Value::Unknown(why)].into_iter().for_each(|value| self.graph.add(taken.node, value));
    }

    /// The user vouches that the function treats its blocks as `malloc` does. Gives a call of it
    /// that knows neither the blocks nor their sizes.
    fn call_arena(&mut self, call: u32) -> u32 {
        let Call { result: mut returned, at, frame, ref arguments } =
            self.state.calls[call as usize];
        let result = returned.node;
        let (mut arguments, sizes) = (arguments.clone(), self.graph.node());
        let (site, pools) = (self.site(), self.kept("pools"));
        if arguments.iter().all(|argument| *argument.class != Class::Plain) {
            // A pool was told its size when it was made.
            self.graph.connect(pools, sizes);
        }
        for argument in &mut arguments {
            let given = argument.node;
            if *argument.class == Class::Plain {
                self.graph.connect(given, sizes);
                argument.node = self.state.any;
            } else {
                argument.node = self.graph.node();
                self.rule(Rule::Call(Linking::Outside(argument.node)), [given, NOWHERE], at);
                self.rule(
                    Rule::Free,
                    [if *argument.class == Class::Untyped { given } else { NOWHERE }, NOWHERE],
                    at,
                );
                self.rule(Rule::Call(Linking::Reuse(result)), [result, given], at);
            }
        }
        let shape = Shape { origin: Origin::Arena, is_array: true, ..Shape::default() };
        if matches!(returned.class, Class::Untyped | Class::Text) {
            returned.node = NOWHERE;
            self.rule(Rule::Allocate(result, site, shape), [sizes, NOWHERE], at);
            let value = start_of(self.object(site, shape));
            self.state.last_resorts.push(LastResort::IfEmpty {
                watched: result,
                to: result,
                value,
            });
        } else {
            self.graph.connect(sizes, pools);
        }
        self.state.calls.push(Call { result: returned, arguments, frame, at });
        self.state.calls.len() as u32 - 1
    }

    pub fn kept(&mut self, name: &'static str) -> Node {
        *self.state.kept.entry(name).or_insert_with(|| self.graph.node())
    }
}
