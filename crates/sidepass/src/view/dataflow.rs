//! A PyPTO function, as a list of ops and as a dataflow graph.
//!
//! No drawn graph has more than [`MAX_NODES`] nodes. A larger one is folded by subgraph, or into
//! runs of the op list where there are no subgraphs, and each fold opens a graph of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use sidepass_ir::Module;
use sidepass_tile::{CoreType, Operation, Profile, Tensor};

use super::model::{Graph, Line, Listing, Named, Node, Subject};
use super::sources::Sources;
use super::{Drawing, Entry};

const MAX_NODES: usize = 80;
/// How many ops go in one run, at least.
const RUN: usize = 40;

/// Two vertices, and whether the critical path goes from one to the other.
type Edge = (usize, usize, bool);

/// An op, or a tensor that has too many producers and consumers to join each to each.
#[derive(Clone, Copy)]
enum Vertex {
    Op(Operation, u64),
    Tensor(Tensor),
}

struct Drawer<'a> {
    m: &'a Module,
    critical: HashSet<Operation>,
    /// Each vertex, with its subgraph. The ops come first, in the order of their lines.
    vertices: Vec<(Vertex, Option<i64>)>,
    tensors: IndexSet<Tensor>,
    graphs: Vec<Graph>,
}

/// The functions of one program.
pub struct Graphs<'m> {
    m: &'m Module,
    profiles: Vec<Profile>,
    /// The name of each function, by the hash that calls know it by.
    callees: HashMap<u64, &'m str>,
}

impl<'m> Graphs<'m> {
    pub fn new(m: &'m Module, profiles: Vec<Profile>) -> Self {
        let functions = profiles.iter().map(|profile| profile.function);
        let callees = functions.filter_map(|it| Some((it.hash(m)?, it.raw_name(m)))).collect();
        Self { m, profiles, callees }
    }
}

impl Drawing for Graphs<'_> {
    fn entries(&self) -> Vec<Entry> {
        let entry = |Profile { function, .. }: &Profile| Entry {
            name: function.raw_name(self.m).into(),
            symbol: function.name(self.m).into(),
            scope: String::new(),
            aliases: vec![function.raw_name(self.m).into()],
            op: Some(function.op()),
        };
        self.profiles.iter().map(entry).collect()
    }

    fn draw(&mut self, function: usize, sources: &mut Sources) -> Listing {
        let (m, profile) = (self.m, &self.profiles[function]);
        let ops = profile.latencies.iter();
        let mut drawer = Drawer {
            m,
            critical: profile.critical_path.iter().map(|step| step.0).collect(),
            vertices: ops.map(|&(op, latency)| (Vertex::Op(op, latency), op.subgraph(m))).collect(),
            tensors: IndexSet::new(),
            graphs: Vec::new(),
        };
        let mut lines = vec![Line {
            text: format!("function {}", profile.function.raw_name(m)),
            subject: Some(Subject::Op(profile.function.op())),
            ..Line::default()
        }];
        for &(op, latency) in &profile.latencies {
            let callee = op.callee_hash(m).and_then(|hash| self.callees.get(&hash));
            lines.push(drawer.line(op, latency, callee.copied(), sources));
        }
        let edges = drawer.edges(profile);
        drawer.graph("all ops".into(), (0..drawer.vertices.len()).collect(), edges);

        let (ops, steps) = (profile.latencies.len(), profile.critical_path.len());
        let named = |&tensor: &Tensor| Named(name(m, tensor), describe(m, tensor));
        Listing {
            summary: format!(
                "ops: {ops}; on the critical path: {steps}, with latency {}",
                profile.length
            ),
            lines,
            values: drawer.tensors.iter().map(named).collect(),
            graphs: drawer.graphs,
        }
    }
}

fn name(m: &Module, tensor: Tensor) -> String {
    format!("%{}", tensor.magic(m))
}

fn describe(m: &Module, tensor: Tensor) -> String {
    format!("{} {:?} in {}", tensor.data_type(m), tensor.shape(m), tensor.memory(m))
}

impl Drawer<'_> {
    fn line(
        &mut self,
        op: Operation,
        latency: u64,
        callee: Option<&str>,
        sources: &mut Sources,
    ) -> Line {
        let m = self.m;
        let (inputs, outputs) = (op.inputs(m), op.outputs(m));
        let mut words = vec![op.opcode(m).to_string(), op.magic(m).to_string()];
        words.extend(callee.map(String::from));
        words.extend(inputs.iter().map(|&tensor| name(m, tensor)));
        words.extend((!outputs.is_empty()).then(|| "→".into()));
        words.extend(outputs.iter().map(|&tensor| name(m, tensor)));

        let mut facts = vec![format!("core {}, latency {latency}", op.core_type(m))];
        facts.extend(op.subgraph(m).map(|id| format!("subgraph {id}")));
        facts.extend(op.label(m).map(|label| format!("label {:?}", label.label)));
        let tensors = || inputs.iter().chain(&outputs);
        let shapes: String = tensors().map(|&tensor| describe(m, tensor)).collect();
        let declarations = |tensor: &Tensor| [tensor.op(m), tensor.raw(m).op(m)];
        let mut numbers = |tensors: &[Tensor]| {
            tensors.iter().map(|&tensor| self.tensors.insert_full(tensor).0).collect()
        };
        Line {
            text: words.join(" "),
            uses: numbers(&inputs),
            defines: numbers(&outputs),
            place: op
                .location(m)
                .and_then(|(file, line)| sources.place(file, line.try_into().ok()?)),
            styles: self.styles([(op, latency)].into_iter()),
            details: vec![facts.join(", ")],
            subject: Some(Subject::Op(op.op())),
            inlined: outputs.iter().flat_map(declarations).collect(),
            likeness: format!("{} {shapes}", op.opcode(m)),
            ..Line::default()
        }
    }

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

    /// Adds the graph of some vertices after those that are folded in it, and gives its index.
    fn graph(&mut self, title: String, members: Vec<usize>, edges: Vec<Edge>) -> usize {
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
        let mut nodes = Vec::new();
        for (((title, members), edges), cluster) in groups.into_iter().zip(inner).zip(clusters) {
            let node = match members[..] {
                [member] => self.vertex(member),
                _ => Node {
                    caption: vec![title.clone(), format!("{} ops", self.ops(&members).count())],
                    opens: Some(self.graph(title, members.clone(), edges)),
                    ..Node::default()
                },
            };
            nodes.push(Node { cluster, styles: self.styles(self.ops(&members)), ..node });
        }
        let edge =
            |((from, to), is_critical)| (from, to, if is_critical { "critical" } else { "" });
        let edges = between.into_iter().map(edge).collect();
        let clusters = titles.into_iter().map(|title| (title, None)).collect();
        self.graphs.push(Graph { title, nodes, edges, clusters, layout: 0 });
        self.graphs.len() - 1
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
    fn styles(&self, ops: impl Iterator<Item = (Operation, u64)>) -> Vec<String> {
        let mut load: BTreeMap<CoreType, u64> = BTreeMap::new();
        let mut is_critical = false;
        for (op, latency) in ops {
            is_critical |= self.critical.contains(&op);
            let sum = load.entry(op.core_type(self.m)).or_default();
            *sum = sum.saturating_add(latency);
        }
        let core = load.into_iter().max_by_key(|&(core, load)| (core != CoreType::MIX, load));
        core.map(|core| core.0.to_string())
            .into_iter()
            .chain(is_critical.then(|| "critical".into()))
            .collect()
    }

    fn vertex(&mut self, member: usize) -> Node {
        match self.vertices[member].0 {
            // The first line names the function.
            Vertex::Op(..) => Node { lines: member + 1..member + 2, ..Node::default() },
            Vertex::Tensor(tensor) => Node {
                caption: vec![format!("{}: {}", name(self.m, tensor), describe(self.m, tensor))],
                value: Some(self.tensors.insert_full(tensor).0),
                ..Node::default()
            },
        }
    }
}
