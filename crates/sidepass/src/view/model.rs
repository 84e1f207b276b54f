//! What the page's script shows. All text in it is data, which the script never reads as markup.

use std::ops::Range;

use serde::Serialize;
use sidepass_ir::Op;

/// A source line: the index of its file, and its number.
pub type Place = (usize, u32);

/// A heading in the list of functions: a file, two files, or one run of a pass.
#[derive(Default, Serialize)]
pub struct Group {
    pub title: String,
    /// What the reader should know before trusting it.
    pub notes: Vec<String>,
}

/// One function, alone or before and after.
#[derive(Default, Serialize)]
pub struct Item {
    pub group: usize,
    pub name: String,
    /// The name that the linker sees, if it is another.
    pub symbol: Option<String>,
    /// What a pass did to it, in a few words. Only a log has this.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    /// The title of each side, and the index of its listing.
    pub sides: Vec<(&'static str, usize)>,
    /// The stretches that stand side by side: the first line before, the first after, the length.
    pub aligned: Vec<[usize; 3]>,
    pub changes: Vec<ShownChange>,
    /// The source lines to list: a file, a first line and a last one.
    pub source: Vec<(usize, u32, u32)>,
    pub remarks: Vec<ShownRemark>,
}

#[derive(Serialize)]
pub struct ShownChange {
    pub kind: &'static str,
    /// Its line on each side that has one.
    pub lines: Vec<Option<usize>>,
    pub details: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ShownRemark {
    pub place: Option<Place>,
    pub kind: &'static str,
    pub text: String,
}

/// One version of a function, as text and as graphs.
#[derive(Default, Serialize)]
pub struct Listing {
    pub summary: String,
    pub lines: Vec<Line>,
    /// What the lines define and use. A block's label counts as a value.
    pub values: Vec<Named>,
    /// The last one is the whole function. The others are folded in it.
    pub graphs: Vec<Graph>,
}

/// A value's name as the lines spell it, and what else there is to say of it.
#[derive(Serialize)]
pub struct Named(pub String, pub String);

#[derive(Default, Serialize)]
pub struct Line {
    pub text: String,
    /// The same with nothing left out, if that is more.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub full: String,
    #[serde(skip_serializing_if = "is_zero")]
    pub indent: usize,
    /// How many loops it is in.
    #[serde(skip_serializing_if = "is_zero")]
    pub loops: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub defines: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub styles: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,

    #[serde(skip)]
    pub subject: Option<Subject>,
    /// The ops that have no line of their own and show in this one, such as its constants.
    #[serde(skip)]
    pub inlined: Vec<Op>,
    /// What stays the same in it when values are renamed.
    #[serde(skip)]
    pub likeness: String,
}

/// What a line stands for, in the terms of a diff.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Op(Op),
    /// The line of the file where a block's ops start, and the block's name.
    Label(u32, String),
}

impl Subject {
    pub fn label(first_line: u32, text: &str) -> Self {
        let name = text.split(['(', ':']).next().unwrap_or_default();
        Self::Label(first_line, name.trim_start_matches('%').into())
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

#[derive(Default, Serialize)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    /// Two nodes and a style. No edge comes twice.
    pub edges: Vec<(usize, usize, &'static str)>,
    /// The title of each loop or subgraph, and the earlier one that holds it.
    pub clusters: Vec<(String, Option<usize>)>,
    /// The index of its layout, which the page fills in.
    pub layout: usize,
}

/// A block, an op of a tile graph, or a folded group of those ops.
#[derive(Default, Serialize)]
pub struct Node {
    pub lines: Range<usize>,
    /// Its text, if it has no lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caption: Vec<String>,
    /// The value that the caption names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<usize>,
    /// The graph that a folded group opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub styles: Vec<String>,
    /// The innermost cluster that holds it.
    #[serde(skip)]
    pub cluster: Option<usize>,
}
