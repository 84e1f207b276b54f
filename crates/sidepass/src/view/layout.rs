//! Places nodes and routes edges, with the `dagre` crate.
//!
//! Its time grows faster than the graph, so it gets a bounded share of each: the edges past a
//! budget are drawn straight, and a graph of too many nodes becomes one column.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use indexmap::IndexMap;
use serde::Serialize;

use super::model::{self, Line, Node};

type Point = [i32; 2];
/// Left, top, width and height.
type Rect = [i32; 4];

const MAX_NODES: usize = 200;
const MAX_ROUTED_EDGES: usize = 300;
/// A graph that is wider than this, and much wider than high, is turned to run from left to right.
const MAX_WIDTH: i32 = 1500;
const GAP: i32 = 28;
const MAX_CLUSTERS: usize = 40;

/// The size of the page's monospace font, in pixels.
const CHAR_WIDTH: f64 = 7.25;
const LINE_HEIGHT: usize = 16;
/// A longer line goes on in the next row of its node, indented by `HANG` more.
const MAX_COLUMNS: usize = 64;
const HANG: usize = 4;
const MAX_INDENT: usize = 12;

#[derive(PartialEq, Eq, Hash)]
struct Shape {
    /// Each node's size, and the innermost cluster that holds it.
    nodes: Vec<(Point, Option<usize>)>,
    edges: Vec<(usize, usize)>,
    /// For each cluster, the earlier one that holds it.
    clusters: Vec<Option<usize>>,
}

#[derive(Serialize)]
pub struct Layout {
    size: Point,
    nodes: Vec<Rect>,
    edges: Vec<Vec<Point>>,
    /// Empty for a column.
    clusters: Vec<Rect>,
}

/// Tiling repeats its subgraphs, and a pass leaves most functions alone, so shapes come up again.
#[derive(Default)]
pub struct Layouts(IndexMap<Shape, Layout>);

impl Layouts {
    /// The index of a graph's layout.
    pub fn of(&mut self, graph: &model::Graph, lines: &[Line]) -> usize {
        let entry = self.0.entry(Shape {
            nodes: graph.nodes.iter().map(|node| (size(node, lines), node.cluster)).collect(),
            edges: graph.edges.iter().map(|&(from, to, _)| (from, to)).collect(),
            clusters: graph.clusters.iter().map(|cluster| cluster.1).collect(),
        });
        let index = entry.index();
        entry.or_insert_with_key(place);
        index
    }

    pub fn iter(&self) -> impl Iterator<Item = &Layout> {
        self.0.values()
    }
}

/// Room for all of a node's text. Widths go in steps, so that more shapes are equal.
fn size(node: &Node, lines: &[Line]) -> Point {
    let lines = lines[node.lines.clone()].iter();
    let lines = lines.map(|line| (2 * line.indent.min(MAX_INDENT), &line.text));
    let texts = lines.chain(node.caption.iter().map(|text| (0, text)));
    let widest = texts.clone().map(|(indent, text)| indent + text.chars().count()).max();
    // A fold has a count of changes after its caption.
    let least = if node.opens.is_some() { 24 } else { 8 };
    let columns = widest.unwrap_or(0).next_multiple_of(4).clamp(least, MAX_COLUMNS);
    let rows: usize = texts.map(|(indent, text)| rows(text, columns - indent)).sum();
    [(columns as f64 * CHAR_WIDTH) as i32 + 26, (rows * LINE_HEIGHT) as i32 + 8]
}

/// How many rows a browser needs for a text, if it breaks at spaces where it can.
fn rows(text: &str, columns: usize) -> usize {
    let (mut rows, mut used) = (1, 0);
    for word in text.split(' ') {
        let length = word.chars().count();
        if used > 0 && used + length > columns {
            (rows, used) = (rows + 1, HANG);
        }
        used += length;
        while used > columns {
            (rows, used) = (rows + 1, used - columns + HANG);
        }
        used += 1;
    }
    rows
}

fn place(shape: &Shape) -> Layout {
    if shape.nodes.len() > MAX_NODES || shape.clusters.len() > MAX_CLUSTERS {
        return column(shape);
    }
    match layered(shape, RankDir::TB) {
        Layout { size: [width, height], .. } if width > MAX_WIDTH.max(3 * height) => {
            layered(shape, RankDir::LR)
        }
        layout => layout,
    }
}

/// The edges that shape the layout: the first into each node, then the second, and so on.
fn routed_edges(shape: &Shape) -> Vec<(usize, usize)> {
    let mut incoming = vec![0; shape.nodes.len()];
    let mut edges = shape.edges.clone();
    edges.sort_by_cached_key(|edge| {
        incoming[edge.1] += 1;
        incoming[edge.1]
    });
    edges.truncate(MAX_ROUTED_EDGES);
    edges
}

fn layered(shape: &Shape, rankdir: RankDir) -> Layout {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::with_options(options);
    let (node_id, cluster_id) = (|index| format!("n{index}"), |index| format!("c{index}"));
    let clusters =
        shape.clusters.iter().enumerate().map(|(i, &parent)| (cluster_id(i), [0, 0], parent));
    let nodes =
        shape.nodes.iter().enumerate().map(|(i, &(size, parent))| (node_id(i), size, parent));
    for (id, [width, height], parent) in clusters.chain(nodes) {
        let label =
            NodeLabel { width: width.into(), height: height.into(), ..NodeLabel::default() };
        graph.set_node(&id, Some(label));
        if let Some(parent) = parent {
            graph.set_parent(&id, Some(&cluster_id(parent)));
        }
    }
    for (from, to) in routed_edges(shape) {
        graph.set_edge(node_id(from), node_id(to), Some(EdgeLabel::default()), None);
    }
    let gap = f64::from(GAP);
    let options = LayoutOptions {
        rankdir,
        nodesep: gap,
        ranksep: gap,
        edgesep: 12.0,
        marginx: gap,
        marginy: gap,
        ..Default::default()
    };
    dagre::layout(&mut graph, Some(options));

    let rect = |id: String| {
        let Some(NodeLabel { x: Some(x), y: Some(y), width, height, .. }) = graph.node(&id) else {
            return [0; 4];
        };
        [x - width / 2.0, y - height / 2.0, *width, *height].map(|length| length.round() as i32)
    };
    let nodes: Vec<_> = (0..shape.nodes.len()).map(node_id).map(rect).collect();
    let route = |&(from, to): &(usize, usize)| match graph.edge(&node_id(from), &node_id(to), None)
    {
        _ if from == to => around(nodes[from], nodes[to], GAP / 2),
        Some(edge) => edge.points.iter().map(|point| [point.x as i32, point.y as i32]).collect(),
        None => straight(nodes[from], nodes[to]),
    };
    let edges = shape.edges.iter().map(route).collect();
    finish(nodes, edges, (0..shape.clusters.len()).map(cluster_id).map(rect).collect())
}

fn straight([x, y, width, height]: Rect, to: Rect) -> Vec<Point> {
    if to[1] < y + height && to[0] > x + width {
        return vec![[x + width, y + height / 2], [to[0], to[1] + to[3] / 2]];
    }
    vec![[x + width / 2, y + height], [to[0] + to[2] / 2, to[1]]]
}

/// A route along the right of both nodes.
fn around([x, y, width, height]: Rect, to: Rect, reach: i32) -> Vec<Point> {
    let (start, end) = ([x + width, y + height - 6], [to[0] + to[2], to[1] + 6]);
    let side = start[0].max(end[0]) + reach;
    vec![start, [side, start[1]], [side, end[1]], end]
}

fn column(shape: &Shape) -> Layout {
    let width = shape.nodes.iter().map(|node| node.0[0]).max().unwrap_or(0);
    let stack = |top: &mut i32, &([_, height], _): &(Point, _)| {
        Some([GAP, std::mem::replace(top, top.saturating_add(height + GAP)), width, height])
    };
    let nodes: Vec<Rect> = shape.nodes.iter().scan(GAP, stack).collect();
    let route = |&(from, to): &(usize, usize)| match to == from + 1 {
        true => straight(nodes[from], nodes[to]),
        false => around(nodes[from], nodes[to], GAP * (1 + (from.abs_diff(to) + 1).ilog2() as i32)),
    };
    let edges = shape.edges.iter().map(route).collect();
    finish(nodes, edges, Vec::new())
}

fn finish(nodes: Vec<Rect>, edges: Vec<Vec<Point>>, clusters: Vec<Rect>) -> Layout {
    let corners =
        nodes.iter().chain(&clusters).map(|[x, y, width, height]| [x + width, y + height]);
    let points = corners.chain(edges.iter().flatten().copied());
    let size =
        points.fold([0, 0], |size, point| [0, 1].map(|axis| (point[axis] + GAP).max(size[axis])));
    Layout { size, nodes, edges, clusters }
}
