//! The control-flow graph of a function of a compiler dump or an MLIR file.
//!
//! Each block of its body is a node. The regions of an op in it, such as `scf.for`, are
//! indented lines in that node.

use std::collections::{BTreeSet, HashMap, VecDeque};

use sidepass_ir::analysis::{Cfg, Dominators, LoopTree};
use sidepass_ir::text::{Locations, PrintOptions, Printer};
use sidepass_ir::{AttrKind, Block, Id, Location, Module, Op, Value};

use super::Page;
use super::layout::Shape;
use super::model::{Graph, Line, Marks, Node, Part, Place};

/// The size of the page's monospace font, in pixels.
const CHAR_WIDTH: f64 = 7.25;
const LINE_HEIGHT: usize = 16;
/// A longer line is cut off in its node, and shown whole on a click.
const MAX_COLUMNS: usize = 64;

/// What gets a graph of its own.
pub enum Unit {
    Function(Op),
    /// The ops of a module that are no functions.
    Loose(Vec<Op>),
}

/// The functions of a module and of the modules in it, each with a name.
pub fn units(m: &Module) -> Vec<(String, Unit)> {
    let children =
        |op| m.regions(op).iter().flat_map(|&r| m.blocks(r)).flat_map(|&block| m.ops(block));
    let (mut units, mut loose) = (Vec::new(), Vec::new());
    let mut scopes = VecDeque::from([(String::new(), m.root())]);
    while let Some((prefix, scope)) = scopes.pop_front() {
        for op in children(scope) {
            let name = sidepass_mlir::symbol_name(m, op);
            match name.filter(|_| children(op).next().is_some()) {
                _ if m.str(m.op_name(op)).ends_with(".module") => {
                    scopes.push_back((
                        name.map_or(prefix.clone(), |name| format!("{prefix}{name}::")),
                        op,
                    ));
                }
                Some(name) if m.regions(op).len() == 1 => {
                    units.push((format!("{prefix}{name}"), Unit::Function(op)))
                }
                _ => loose.push(op),
            }
        }
    }
    units.extend((!loose.is_empty()).then(|| ("(other ops)".into(), Unit::Loose(loose))));
    units
}

/// How many regions a line is in, and how many loop ops it is or is in.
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

/// Draws the functions of one module.
pub struct Drawer<'m> {
    m: &'m Module,
    printer: Printer<'m>,
    marks: &'m Marks,
}

impl<'m> Drawer<'m> {
    pub fn new(m: &'m Module, marks: &'m Marks) -> Self {
        let options = PrintOptions::default().locations(Locations::Hidden);
        Self { m, printer: Printer::new(m, m.root(), &options), marks }
    }

    /// Adds the graph of a unit to the page, and gives its index.
    pub fn draw(&mut self, page: &mut Page, unit: &Unit) -> usize {
        let mut shape = Shape::default();
        let (nodes, styles, titles) = match unit {
            Unit::Function(function) => self.flow_graph(page, *function, &mut shape),
            Unit::Loose(ops) => {
                let mut node = Node::default();
                ops.iter().for_each(|&op| self.list(page, op, Depth::default(), &mut node.lines));
                shape.nodes.push((size(&node), None));
                (vec![node], Vec::new(), Vec::new())
            }
        };
        let graph = Graph::new(String::new(), page.layouts.of(shape), nodes, styles, titles);
        page.add_graph(graph)
    }

    fn flow_graph(
        &mut self,
        page: &mut Page,
        function: Op,
        shape: &mut Shape,
    ) -> (Vec<Node>, Vec<&'static str>, Vec<String>) {
        let m = self.m;
        let cfg = Cfg::new(m, m.regions(function)[0]);
        let loops = LoopTree::new(&cfg, &Dominators::new(&cfg));
        let clusters: HashMap<Block, usize> =
            loops.iter().map(|each| each.header()).zip(0..).collect();
        shape.clusters =
            loops.iter().map(|each| Some(clusters[&loops.parent(each)?.header()])).collect();

        let (mut nodes, mut styles) = (Vec::new(), Vec::new());
        for (index, &block) in cfg.blocks().iter().enumerate() {
            let innermost = loops.loop_of(block);
            let mut node = Node {
                styles: Vec::from_iter(innermost.map(|_| "in-loop".into())),
                ..Node::default()
            };
            if index == 0 {
                self.heading(page, function, Depth::default(), &mut node.lines);
            } else {
                node.lines.push(self.label(block, Depth::default()));
            }
            m.ops(block)
                .for_each(|op| self.list(page, op, Depth::default().inner(), &mut node.lines));
            shape.nodes.push((size(&node), innermost.map(|each| clusters[&each.header()])));
            nodes.push(node);
            for target in cfg.outgoing(block).iter().map(|edge| edge.to).collect::<BTreeSet<_>>() {
                let is_back = loops
                    .loop_of(target)
                    .is_some_and(|l| l.header() == target && l.contains(block));
                shape.edges.push((index, m.block_position(target)));
                styles.push(if is_back { "back" } else { "" });
            }
        }
        (nodes, styles, loops.iter().map(|each| format!("loop, depth {}", each.depth())).collect())
    }

    /// Lists an op and all that is in it.
    fn list(&mut self, page: &mut Page, op: Op, mut depth: Depth, lines: &mut Vec<Line>) {
        let m = self.m;
        let word = m.str(m.op_name(op)).rsplit('.').next().unwrap_or_default();
        let is_loop = matches!(word, "for" | "forall" | "while" | "parallel" | "loop");
        depth.loops += usize::from(is_loop && !m.regions(op).is_empty());
        self.heading(page, op, depth, lines);
        for (position, &region) in m.regions(op).iter().enumerate() {
            for (index, &block) in m.blocks(region).iter().enumerate() {
                if position > 0 || index > 0 {
                    lines.push(self.label(block, depth));
                }
                m.ops(block).for_each(|inner| self.list(page, inner, depth.inner(), lines));
            }
        }
    }

    /// An op's own line, and the label of its first block unless that line names the arguments.
    fn heading(&mut self, page: &mut Page, op: Op, depth: Depth, lines: &mut Vec<Line>) {
        let m = self.m;
        let entry = m.regions(op).first().and_then(|&region| m.blocks(region).first().copied());
        let args = entry.map_or(&[][..], |block| m.block_args(block));
        let text = self.printer.op_line(op);
        let defined: Vec<_> = m.results(op).chain(args.iter().copied()).collect();
        let parts = self.parts(depth.indent, shorten(&text), &defined, m.operands(op));
        let names_args = |arg: &Value| {
            parts.iter().any(|part| matches!(part, Part::Value(_, id, true) if *id == arg.index()))
        };
        let needs_label = !args.first().is_none_or(names_args);
        let mark = self.marks.get(&op);
        let details = mark.into_iter().flat_map(|mark| mark.1.clone()).collect();
        lines.push(Line {
            parts,
            mark: mark.map(|mark| mark.0),
            place: place(page, m, op),
            loops: depth.loops,
            details,
        });
        lines.extend(entry.filter(|_| needs_label).map(|block| self.label(block, depth)));
    }

    fn label(&mut self, block: Block, depth: Depth) -> Line {
        let text = self.printer.block_line(block);
        let parts = self.parts(depth.indent, text, self.m.block_args(block), &[]);
        Line { parts, loops: depth.loops, ..Line::default() }
    }

    /// Cuts a line at the names of its values. The results `%x#0` and `%x#1` count as one, `%x`.
    fn parts(
        &mut self,
        indent: usize,
        text: String,
        defined: &[Value],
        used: &[Value],
    ) -> Vec<Part> {
        let mut values = HashMap::new();
        for (&value, is_defined) in
            defined.iter().map(|v| (v, true)).chain(used.iter().map(|v| (v, false)))
        {
            let name = self.printer.value_text(value);
            let (name, value) = match name.split_once('#') {
                Some((group, _)) => (
                    group,
                    self.m.defining_op(value).and_then(|op| self.m.result(op)).unwrap_or(value),
                ),
                None => (name.as_str(), value),
            };
            values.entry(name.to_owned()).or_insert((value.index(), is_defined));
        }
        let (mut parts, mut plain, mut rest) = (Vec::new(), "  ".repeat(indent), text.as_str());
        while let Some(start) = rest.find('%') {
            let is_name = |c: char| c.is_ascii_alphanumeric() || "_$.-".contains(c);
            let end =
                rest[start + 1..].find(|c| !is_name(c)).map_or(rest.len(), |len| start + 1 + len);
            plain += &rest[..start];
            match values.get(&rest[start..end]) {
                Some(&(id, is_defined)) => {
                    parts.push(Part::Text(std::mem::take(&mut plain)));
                    parts.push(Part::Value(rest[start..end].into(), id, is_defined));
                }
                None => plain += &rest[start..end],
            }
            rest = &rest[end..];
        }
        parts.push(Part::Text(plain + rest));
        parts
    }
}

/// Drops from a line in generic form the quotes of its name and the types of its operands.
fn shorten(line: &str) -> String {
    let shortened = || {
        let (results, rest) =
            line.split_once('"').filter(|(head, _)| head.is_empty() || head.ends_with("= "))?;
        let (name, rest) = rest.split_once("\"(")?;
        let (body, signature) = rest.rsplit_once(" : (").filter(|_| {
            results.split(' ').all(|w| w.is_empty() || w == "=" || w.starts_with('%'))
        })?;
        let types = signature.rsplit_once(") -> ")?.1;
        let types = if results.is_empty() { String::new() } else { format!(" : {types}") };
        Some(format!("{results}{name}({body}{types}"))
    };
    shortened().unwrap_or_else(|| line.to_owned())
}

fn size(node: &Node) -> [i32; 2] {
    let columns = node.lines.iter().map(Line::width).max().unwrap_or(0).min(MAX_COLUMNS);
    [(columns as f64 * CHAR_WIDTH) as i32 + 20, (node.lines.len() * LINE_HEIGHT) as i32 + 8]
}

/// The line that an op's `loc(…)` names, or else its own line in the MLIR file.
fn place(page: &mut Page, m: &Module, op: Op) -> Option<Place> {
    let mut location = m.location(op);
    let (file, line) = loop {
        location = match location.map(|attr| m.attr_kind(attr)) {
            Some(AttrKind::Location(Location::File { file, start, .. })) => break (*file, start.0),
            Some(AttrKind::Location(Location::Named(_, inner))) => Some((*inner)?),
            Some(AttrKind::Location(Location::CallSite(callee, _))) => Some(*callee),
            Some(AttrKind::Location(Location::Fused(_, parts))) => Some(*parts.first()?),
            Some(_) => return None,
            None => break (m.pos(op).file?, m.pos(op).line),
        };
    };
    let is_dump = |name: &str| name.ends_with(".before.mlir") || name.ends_with(".after.mlir");
    (!is_dump(m.str(file))).then(|| page.sources.place(m.str(file), line)).flatten()
}
