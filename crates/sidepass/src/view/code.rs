//! A function of a compiler dump or an MLIR file, as lines and as a control-flow graph.
//!
//! Each block of its body is a node. The regions of an op in it, such as `scf.for`, are
//! indented lines in that node.

use std::collections::{BTreeSet, HashMap, VecDeque};

use sidepass_ir::analysis::{Cfg, Dominators, LoopNest};
use sidepass_ir::{AttrKind, Block, Location, Module, Op, Value};
use sidepass_llvm::{OUTSIDE, is_llvm};

use super::model::{Graph, Line, Listing, Named, Node, Place, Subject};
use super::sources::Sources;
use super::spelling::{Speller, readable, without_names};
use super::{Drawing, Entry};

/// What gets a listing of its own.
enum Unit {
    Function(Op),
    /// The ops of a module that are no functions.
    Loose(Vec<Op>),
}

/// The functions of a module and of the modules in it.
fn units(m: &Module) -> Vec<(Entry, Unit)> {
    let children =
        |op| m.regions(op).iter().flat_map(|&r| m.blocks(r)).flat_map(|&block| m.ops(block));
    let (mut units, mut loose) = (Vec::new(), Vec::new());
    let mut scopes = VecDeque::from([(String::new(), m.root())]);
    while let Some((prefix, scope)) = scopes.pop_front() {
        for op in children(scope) {
            let name = sidepass_mlir::symbol_name(m, op);
            match name.filter(|_| children(op).next().is_some()) {
                _ if m.str(m.op_name(op)).ends_with(".module") => {
                    let prefix = name.map_or(prefix.clone(), |name| format!("{prefix}{name}::"));
                    scopes.push_back((prefix, op));
                }
                Some(name) if m.regions(op).len() == 1 => {
                    let mut entry = Entry { op: Some(op), ..entry(&prefix, name) };
                    let source_name = m.attr(op, "source_name").and_then(|name| m.as_str(name));
                    entry.aliases.extend(source_name.map(String::from));
                    units.push((entry, Unit::Function(op)));
                }
                _ => loose.push(op),
            }
        }
    }
    let others = Entry { name: "(other ops)".into(), ..Entry::default() };
    units.extend((!loose.is_empty()).then_some((others, Unit::Loose(loose))));
    units
}

/// The names of the function that a diff calls `@f`, or `@inner::@f`.
pub fn entry_of_path(path: &str) -> Entry {
    let path = path.trim_start_matches('@');
    match path.rsplit_once("::@") {
        Some((scope, name)) => entry(&format!("{}::", scope.replace("::@", "::")), name),
        None => entry("", path),
    }
}

fn entry(prefix: &str, name: &str) -> Entry {
    // A dump calls the second visit to a function `2:name`.
    let (visit, symbol) = match name.split_once(':') {
        Some((visit, symbol)) if visit.parse::<u32>().is_ok() => (format!(" ({visit})"), symbol),
        _ => (String::new(), name),
    };
    let name = readable(symbol);
    let without_parameters = name.split('(').next().unwrap_or_default();
    Entry {
        name: format!("{prefix}{name}{visit}"),
        symbol: symbol.into(),
        scope: prefix.into(),
        aliases: vec![without_parameters.into()],
        op: None,
    }
}

/// The functions of one module.
pub struct Functions<'m> {
    m: &'m Module,
    speller: Speller<'m>,
    units: Vec<(Entry, Unit)>,
}

impl<'m> Functions<'m> {
    pub fn new(m: &'m Module) -> Self {
        Self { m, speller: Speller::new(m), units: units(m) }
    }
}

impl Drawing for Functions<'_> {
    fn entries(&self) -> Vec<Entry> {
        self.units.iter().map(|unit| unit.0.clone()).collect()
    }

    fn draw(&mut self, function: usize, sources: &mut Sources) -> Listing {
        let (m, speller) = (self.m, &mut self.speller);
        let mut lister =
            Lister { m, speller, sources, listing: Listing::default(), numbers: HashMap::new() };
        let graph = match &self.units[function].1 {
            Unit::Function(function) => lister.flow_graph(*function),
            Unit::Loose(ops) => {
                ops.iter().for_each(|&op| lister.list(op, Depth::default()));
                let node = Node { lines: 0..lister.listing.lines.len(), ..Node::default() };
                Graph { nodes: vec![node], ..Graph::default() }
            }
        };
        Listing { graphs: vec![graph], ..lister.listing }
    }
}

/// How many regions a line is in, and how many loops.
#[derive(Clone, Copy, Default)]
struct Depth {
    indent: usize,
    loops: usize,
}

impl Depth {
    fn inner(self) -> Self {
        Self { indent: self.indent + 1, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Nameable {
    Value(Value),
    Block(Block),
}

struct Lister<'a, 'm> {
    m: &'m Module,
    speller: &'a mut Speller<'m>,
    sources: &'a mut Sources,
    listing: Listing,
    numbers: HashMap<Nameable, usize>,
}

impl Lister<'_, '_> {
    fn flow_graph(&mut self, function: Op) -> Graph {
        let m = self.m;
        let cfg = Cfg::new(m, m.regions(function)[0]);
        let dominators = Dominators::new(&cfg);
        let nest = LoopNest::new(&cfg, &dominators);
        // Clusters are numbered from the outside in, and loops from the inside out.
        let cluster = |index: usize| nest.loops().len() - 1 - index;
        let mut graph = Graph::default();
        for each in nest.loops().iter().rev() {
            graph.clusters.push((format!("loop, depth {}", each.depth), each.parent.map(cluster)));
        }

        for (index, &block) in cfg.blocks().iter().enumerate() {
            let (first_line, innermost) = (self.listing.lines.len(), nest.innermost(block));
            let loops = innermost.map_or(0, |index| nest.loops()[index].depth);
            let depth = Depth { indent: 0, loops };
            if index == 0 {
                self.heading(function, depth);
            } else {
                self.label(block, depth);
            }
            m.ops(block).for_each(|op| self.list(op, depth.inner()));
            graph.nodes.push(Node {
                lines: first_line..self.listing.lines.len(),
                cluster: innermost.map(cluster),
                ..Node::default()
            });
            for target in cfg.outgoing(block).iter().map(|edge| edge.to).collect::<BTreeSet<_>>() {
                let style = if dominators.dominates(target, block) { "back" } else { "" };
                graph.edges.push((index, m.block_position(target), style));
            }
        }
        graph
    }

    /// Lists an op and all that is in it.
    fn list(&mut self, op: Op, mut depth: Depth) {
        let m = self.m;
        if self.speller.is_inlined(op) || is_unwritten(m, op) {
            return;
        }
        let word = m.str(m.op_name(op)).rsplit('.').next().unwrap_or_default();
        let is_loop = matches!(word, "for" | "forall" | "while" | "parallel" | "loop");
        depth.loops += usize::from(is_loop && !m.regions(op).is_empty());
        self.heading(op, depth);
        for (position, &region) in m.regions(op).iter().enumerate() {
            for (index, &block) in m.blocks(region).iter().enumerate() {
                if position > 0 || index > 0 {
                    self.label(block, depth);
                }
                m.ops(block).for_each(|inner| self.list(inner, depth.inner()));
            }
        }
    }

    /// An op's own line, and the label of its first block unless that line names the arguments.
    fn heading(&mut self, op: Op, depth: Depth) {
        let m = self.m;
        let full = self.speller.full(op);
        let text = self.speller.short(op, &full);
        let entry = m.regions(op).first().and_then(|&region| m.blocks(region).first().copied());
        let args = entry.map_or(&[][..], |block| m.block_args(block));
        let names_args = args.first().is_none_or(|&first| {
            let name = self.speller.value(first);
            text.split([' ', '(', ')', ',', ':', '=']).any(|word| word == name)
        });
        let defined = m.results(op).chain(args.iter().copied().filter(|_| names_args));

        let blocks = m.regions(op).iter().flat_map(|&region| m.blocks(region));
        let ends = blocks.filter_map(|&block| m.last_op(block));
        let mut inlined: Vec<_> = ends.filter(|&end| is_unwritten(m, end)).collect();
        let mut used = Vec::new();
        for &operand in m.operands(op) {
            match m.defining_op(operand).filter(|&op| self.speller.is_inlined(op)) {
                Some(constant) => inlined.push(constant),
                // LLVM's constants are operands, but have no name.
                None if !self.speller.value(operand).starts_with('%') => {}
                None => used.push(Nameable::Value(operand)),
            }
        }
        used.extend(m.successors(op).iter().copied().map(Nameable::Block));
        let line = Line {
            defines: self.numbers(defined.map(Nameable::Value)),
            uses: self.numbers(used),
            place: self.place(op),
            subject: Some(Subject::Op(op)),
            inlined,
            full: if full == text { String::new() } else { full },
            ..line(text, depth)
        };
        self.listing.lines.push(line);
        // LLVM's phis may name the first block.
        let may_be_named = |entry| {
            let has_name = m.block_name(entry).is_some_and(|name| !m.str(name).is_empty());
            is_llvm(m) && has_name && m.blocks(m.regions(op)[0]).len() > 1
        };
        if let Some(entry) = entry.filter(|&entry| !names_args || may_be_named(entry)) {
            self.label(entry, depth);
        }
    }

    fn label(&mut self, block: Block, depth: Depth) {
        let m = self.m;
        let args = m.block_args(block).iter().copied().filter(|_| !is_llvm(m)).map(Nameable::Value);
        let first_line = m.ops(block).map(|op| m.pos(op).line).min().unwrap_or(0);
        let line = Line {
            defines: self.numbers([Nameable::Block(block)].into_iter().chain(args)),
            subject: Some(Subject::label(first_line, &self.speller.block_name(block))),
            ..line(self.speller.label(block), depth)
        };
        self.listing.lines.push(line);
    }

    /// Their indices in the listing's values. The results `%x#0` and `%x#1` count as one, `%x`.
    fn numbers(&mut self, all: impl IntoIterator<Item = Nameable>) -> Vec<usize> {
        let mut numbers = BTreeSet::new();
        for mut each in all {
            let mut name = match each {
                Nameable::Value(value) => self.speller.value(value),
                Nameable::Block(block) => self.speller.block_name(block),
            };
            if let (Nameable::Value(value), Some((group, member))) = (each, name.split_once('#')) {
                let results = self.m.defining_op(value).map(|op| self.m.results(op));
                let before: Vec<_> =
                    results.into_iter().flatten().take_while(|&other| other != value).collect();
                let first = member.parse().ok().and_then(|n| before.len().checked_sub(n));
                each = Nameable::Value(first.and_then(|i| before.get(i)).copied().unwrap_or(value));
                name = group.into();
            }
            let values = &mut self.listing.values;
            numbers.insert(*self.numbers.entry(each).or_insert_with(|| {
                values.push(Named(name, String::new()));
                values.len() - 1
            }));
        }
        numbers.into_iter().collect()
    }

    /// The line that an op's `loc(…)` names, or else its own line in the MLIR file.
    fn place(&mut self, op: Op) -> Option<Place> {
        let m = self.m;
        let mut location = m.location(op);
        let (file, line) = loop {
            location = match location.map(|attr| m.attr_kind(attr)) {
                Some(AttrKind::Location(Location::File { file, start, .. })) => {
                    break (*file, start.0);
                }
                Some(AttrKind::Location(Location::Named(_, inner))) => Some((*inner)?),
                Some(AttrKind::Location(Location::CallSite(callee, _))) => Some(*callee),
                Some(AttrKind::Location(Location::Fused(_, parts))) => Some(*parts.first()?),
                Some(_) => return None,
                None => break (m.pos(op).file?, m.pos(op).line),
            };
        };
        self.sources.place(m.str(file), line)
    }
}

/// Whether the input has no text for an op: the implicit end of an MLIR loop or `if`, or a stand-in
/// for what the dump of an LLVM loop does not show.
fn is_unwritten(m: &Module, op: Op) -> bool {
    match m.str(m.op_name(op)) {
        "scf.yield" | "scf.reduce" | "affine.yield" => m.operands(op).is_empty(),
        name => is_llvm(m) && name == OUTSIDE,
    }
}

fn line(text: String, Depth { indent, loops }: Depth) -> Line {
    Line { likeness: without_names(&text), text, indent, loops, ..Line::default() }
}
