//! The dataflow graph of a PyPTO function.
//!
//! No drawn graph has more than [`MAX_NODES`] nodes. A larger one is folded by subgraph, or into
//! runs of the op list where there are no subgraphs, and each fold opens a graph of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use sidepass_ir::{Id, Module};
use sidepass_tile::{CoreType, Operation, Profile, Tensor};

use super::Page;
use super::layout::{Point, Shape};
use super::model::{Graph, Line, Marks, Node, Part};

const MAX_NODES: usize = 80;
/// How many ops go in one run, at least.
const RUN: usize = 40;
const NODE_SIZE: Point = [190, 40];

/// Two vertices, and whether the critical path goes from one to the other.
type Edge = (usize, usize, bool);

/// An op, or a tensor that has too many producers and consumers to join each to each.
#[derive(Clone, Copy)]
enum Vertex {
    Op(Operation, u64),
    Tensor(Tensor),
}

pub struct Drawer<'a> {
    m: &'a Module,
    marks: &'a Marks,
    critical: HashSet<Operation>,
    /// Each vertex, with its subgraph.
    vertices: Vec<(Vertex, Option<i64>)>,
}

/// Adds the graphs of a function to the page, and gives the index of the top one.
pub fn draw(page: &mut Page, m: &Module, profile: &Profile, marks: &Marks) -> usize {
    let critical = profile.critical_path.iter().map(|step| step.0).collect();
    let ops =
        profile.latencies.iter().map(|&(op, latency)| (Vertex::Op(op, latency), op.subgraph(m)));
    let mut drawer = Drawer { m, marks, critical, vertices: ops.collect() };
    let edges = drawer.edges(profile);
    drawer.graph(page, "all ops".into(), (0..drawer.vertices.len()).collect(), edges)
}

impl Drawer<'_> {
    fn edges(&mut self, profile: &Profile) -> Vec<Edge> {
        let m = self.m;
        let index: HashMap<_, _> = profile.latencies.iter().map(|entry| entry.0).zip(0..).collect();
        let next: HashMap<_, _> =
            profile.critical_path.windows(2).map(|s| (s[0].0, s[1].0)).collect();
        let edge =
            |from: &Operation, to: &Operation| (index[from], index[to], next.get(from) == Some(to));
        let mut edges = Vec::new();
        for tensor in profile.function.tensors(m) {
            let (producers, readers) =
                (tensor.producers(m), [tensor.consumers(m), tensor.dependents(m)].concat());
            if producers.len().min(readers.len()) <= 2 {
                edges.extend(
                    producers.iter().flat_map(|from| readers.iter().map(|to| edge(from, to))),
                );
                continue;
            }
            let join = self.vertices.len();
            self.vertices.push((Vertex::Tensor(tensor), producers[0].subgraph(m)));
            let step = producers
                .iter()
                .find_map(|from| Some((from, next.get(from).filter(|to| readers.contains(to))?)));
            edges.extend(
                producers
                    .iter()
                    .map(|from| (index[from], join, step.is_some_and(|step| step.0 == from))),
            );
            edges.extend(
                readers.iter().map(|to| (join, index[to], step.is_some_and(|step| step.1 == to))),
            );
        }
        for (op, _) in &profile.latencies {
            edges.extend(op.control_predecessors(m).iter().map(|before| edge(before, op)));
        }
        edges
    }

    /// Cuts vertices into few enough groups, each with a title. A group of one is not folded.
    fn groups(&self, members: Vec<usize>) -> Vec<(String, Vec<usize>)> {
        if members.len() <= MAX_NODES {
            return members.into_iter().map(|member| (String::new(), vec![member])).collect();
        }
        let mut subgraphs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        members
            .iter()
            .for_each(|&member| subgraphs.entry(self.vertices[member].1).or_default().push(member));
        // The syncs of a block graph are in no subgraph, and it is still one.
        if subgraphs.keys().flatten().count() <= 1 {
            let runs = members.chunks(members.len().div_ceil(MAX_NODES).max(RUN));
            return runs
                .map(|run| (format!("ops {} to {}", run[0], run[run.len() - 1]), run.to_vec()))
                .collect();
        }
        let subgraphs = Vec::from_iter(subgraphs);
        let bundle = |bundle: &[(Option<i64>, Vec<usize>)]| {
            let title = match (bundle[0].0, bundle[bundle.len() - 1].0) {
                (_, None) => "in no subgraph".into(),
                (first, Some(last)) if first == Some(last) => format!("subgraph {last}"),
                (first, Some(last)) => format!("subgraphs {} to {last}", first.unwrap_or(-1)),
            };
            (title, bundle.iter().flat_map(|subgraph| subgraph.1.clone()).collect())
        };
        subgraphs.chunks(subgraphs.len().div_ceil(MAX_NODES)).map(bundle).collect()
    }

    fn graph(
        &self,
        page: &mut Page,
        title: String,
        members: Vec<usize>,
        edges: Vec<Edge>,
    ) -> usize {
        let groups = self.groups(members);
        let indexed = groups.iter().enumerate();
        let group_of: HashMap<_, _> =
            indexed.flat_map(|(i, group)| group.1.iter().map(move |&member| (member, i))).collect();
        let (mut inner, mut between) = (vec![Vec::new(); groups.len()], BTreeMap::new());
        for edge @ (from, to, is_critical) in edges {
            match (group_of[&from], group_of[&to]) {
                (from, to) if from == to => inner[from].push(edge),
                pair => *between.entry(pair).or_insert(false) |= is_critical,
            }
        }
        let (clusters, titles) = self.clusters(&groups);
        let nodes =
            groups.into_iter().zip(inner).map(|((title, members), edges)| match members[..] {
                [member] => self.vertex(page, member),
                _ => Node {
                    opens: Some(self.graph(page, title.clone(), members.clone(), edges)),
                    ..self.fold(title, &members)
                },
            });
        let nodes: Vec<_> = nodes.collect();
        let shape = Shape {
            nodes: clusters.into_iter().map(|cluster| (NODE_SIZE, cluster)).collect(),
            edges: between.keys().copied().collect(),
            clusters: vec![None; titles.len()],
        };
        let styles = between.values().map(|&is_critical| if is_critical { "critical" } else { "" });
        let graph = Graph::new(title, page.layouts.of(shape), nodes, styles, titles);
        page.add_graph(graph)
    }

    /// Where ops of several subgraphs are drawn together: each op's cluster, and the clusters' titles.
    fn clusters(&self, groups: &[(String, Vec<usize>)]) -> (Vec<Option<usize>>, Vec<String>) {
        let subgraph = |group: &(String, Vec<usize>)| {
            self.vertices[group.1[0]].1.filter(|_| group.1.len() == 1)
        };
        let mut ids: Vec<_> = groups.iter().filter_map(subgraph).collect();
        ids.sort_unstable();
        let mut ids: Vec<_> =
            ids.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect();
        ids.truncate(if ids.len() > 1 { ids.len() } else { 0 });
        let clusters = groups.iter().map(|group| ids.binary_search(&subgraph(group)?).ok());
        (clusters.collect(), ids.iter().map(|id| format!("subgraph {id}")).collect())
    }

    fn ops<'s>(&'s self, members: &'s [usize]) -> impl Iterator<Item = (Operation, u64)> + 's {
        members.iter().filter_map(|&member| match self.vertices[member].0 {
            Vertex::Op(op, latency) => Some((op, latency)),
            Vertex::Tensor(_) => None,
        })
    }

    /// The kind of core that does most of the work of some ops, and whether any is critical.
    fn styles(&self, members: &[usize]) -> Vec<String> {
        let mut load: BTreeMap<CoreType, u64> = BTreeMap::new();
        for (op, latency) in self.ops(members) {
            let sum = load.entry(op.core_type(self.m)).or_default();
            *sum = sum.saturating_add(latency);
        }
        let core = load.into_iter().max_by_key(|&(core, load)| (core != CoreType::MIX, load));
        let is_critical = self.ops(members).any(|(op, _)| self.critical.contains(&op));
        core.map(|core| core.0.to_string())
            .into_iter()
            .chain(is_critical.then(|| "critical".into()))
            .collect()
    }

    fn fold(&self, title: String, members: &[usize]) -> Node {
        let mut summary = format!("{} ops", self.ops(members).count());
        let marked = self.ops(members).filter(|(op, _)| self.marks.contains_key(&op.op())).count();
        let mut styles = self.styles(members);
        if marked > 0 {
            summary += &format!(", {marked} marked");
            styles.push("has-changes".into());
        }
        Node { styles, lines: vec![Line::text(title), Line::text(summary)], opens: None }
    }

    fn tensor(&self, tensor: Tensor, is_written: bool) -> Part {
        Part::Value(format!("%{}", tensor.magic(self.m)), tensor.op(self.m).index(), is_written)
    }

    fn describe(&self, tensor: Tensor) -> String {
        let m = self.m;
        format!(
            "%{}: {} {:?} in {}",
            tensor.magic(m),
            tensor.data_type(m),
            tensor.shape(m),
            tensor.memory(m)
        )
    }

    fn vertex(&self, page: &mut Page, member: usize) -> Node {
        let m = self.m;
        let (op, latency) = match self.vertices[member].0 {
            Vertex::Op(op, latency) => (op, latency),
            Vertex::Tensor(tensor) => {
                return Node { lines: vec![Line::text(self.describe(tensor))], ..Node::default() };
            }
        };
        let mut parts = vec![Part::Text(format!("{} {}\n", op.opcode(m), op.magic(m)))];
        let space = || Part::Text(" ".into());
        parts.extend(
            op.inputs(m).into_iter().flat_map(|tensor| [self.tensor(tensor, false), space()]),
        );
        parts.extend((!op.outputs(m).is_empty()).then(|| Part::Text("→".into())));
        parts.extend(
            op.outputs(m).into_iter().flat_map(|tensor| [space(), self.tensor(tensor, true)]),
        );

        let mark = self.marks.get(&op.op());
        let mut details = mark.map_or(Vec::new(), |mark| mark.1.clone());
        details.push(format!("core {}, latency {latency}", op.core_type(m)));
        details.extend(op.subgraph(m).map(|id| format!("subgraph {id}")));
        details.extend(op.label(m).map(|label| format!("label {}", label.label)));
        details.extend(
            [op.inputs(m), op.outputs(m)].concat().into_iter().map(|tensor| self.describe(tensor)),
        );
        let place =
            op.location(m).and_then(|(file, line)| page.sources.place(file, line.try_into().ok()?));
        let line = Line { parts, mark: mark.map(|mark| mark.0), place, loops: 0, details };
        Node { styles: self.styles(&[member]), lines: vec![line], opens: None }
    }
}
