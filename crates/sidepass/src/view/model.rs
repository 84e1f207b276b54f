//! What the page's script draws. All text in it is data, which the script never reads as markup.

use std::collections::HashMap;

use serde::Serialize;
use sidepass_ir::Op;

use super::layout::{Layout, Point, Rect};

/// A source line: the index of its file, and its number.
pub type Place = (usize, u32);

/// For each op that differs between before and after: how, and the details.
pub type Marks = HashMap<Op, (&'static str, Vec<String>)>;

/// One function, alone or before and after.
#[derive(Default, Serialize)]
pub struct Item {
    /// The file or files that it is from.
    pub section: String,
    pub name: String,
    /// The title and the top graph of each side.
    pub sides: Vec<(&'static str, usize)>,
    pub changes: usize,
    pub notes: Vec<String>,
    /// The source lines to list, sorted.
    pub places: Vec<Place>,
    pub remarks: Vec<ShownRemark>,
}

#[derive(Serialize)]
pub struct ShownRemark {
    pub place: Option<Place>,
    pub kind: &'static str,
    pub text: String,
}

#[derive(Serialize)]
pub struct Graph {
    pub title: String,
    pub size: Point,
    pub nodes: Vec<(Rect, Node)>,
    /// Each edge's style and points.
    pub edges: Vec<(&'static str, Vec<Point>)>,
    /// The loops or subgraphs, outermost first.
    pub shades: Vec<(Rect, String)>,
}

impl Graph {
    pub fn new(
        title: String,
        layout: &Layout,
        nodes: Vec<Node>,
        edge_styles: impl IntoIterator<Item = &'static str>,
        shade_titles: Vec<String>,
    ) -> Graph {
        Graph {
            title,
            size: layout.size,
            nodes: layout.nodes.iter().copied().zip(nodes).collect(),
            edges: edge_styles.into_iter().zip(layout.edges.iter().cloned()).collect(),
            shades: layout.clusters.iter().copied().zip(shade_titles).collect(),
        }
    }
}

/// A block, an op of a tile graph, or a folded group of those ops.
#[derive(Default, Serialize)]
pub struct Node {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub styles: Vec<String>,
    pub lines: Vec<Line>,
    /// The graph that a folded group opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<usize>,
}

#[derive(Default, Serialize)]
pub struct Line {
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// How many loop ops, such as `scf.for`, it is or is in.
    #[serde(skip_serializing_if = "is_zero")]
    pub loops: usize,
    /// What a click on it tells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Line {
    pub fn text(text: impl Into<String>) -> Line {
        Line { parts: vec![Part::Text(text.into())], ..Line::default() }
    }

    pub fn width(&self) -> usize {
        self.parts
            .iter()
            .map(|(Part::Text(text) | Part::Value(text, ..))| text.chars().count())
            .sum()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Part {
    Text(String),
    /// A value's name and number, and whether this defines it.
    Value(String, usize, bool),
}
