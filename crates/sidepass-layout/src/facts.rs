//! What one unit shows of its structs. Only their sizes depend on the layout, so the reordering
//! build can gather the facts again and compare them with those that were planned.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sidepass_sdk::program::Location;

use crate::code::{Code, Element, Field, Guard};
use crate::digest;

/// The first format had no number.
pub const FORMAT: u32 = 2;

/// The facts of all the units of a program.
pub struct Program {
    pub(crate) units: Vec<Unit>,
    /// The functions that the user vouches for as allocators.
    pub(crate) allocators: Vec<String>,
    pub(crate) folder: Option<PathBuf>,
}

impl Program {
    /// The source file of one unit.
    pub fn first_source(&self) -> Option<&Path> {
        self.units.first().map(|unit| Path::new(&unit.source))
    }

    /// Names the program's own functions that hand out memory, or take it back.
    pub fn with_allocators(self, allocators: Vec<String>) -> Program {
        Program { allocators, ..self }
    }
}

/// What facts of the first format say of uses. Structs are known by their tags here, as a unit may not have completed one.
#[derive(Default)]
pub struct FirstUses {
    pub doubted: BTreeSet<String>,
    /// From each struct to those that its fields name.
    pub fields: Vec<(String, String)>,
    /// For each symbol, its type and the structs in that.
    pub types: Vec<(String, Vec<String>)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unit {
    pub format: u32,
    pub source: String,
    /// Why some of its code is not known, as the end of a sentence.
    pub unknown: Option<String>,
    /// The program's own structs and unions.
    pub records: Vec<Record>,
    pub refusals: Vec<(u32, Reason, Site)>,
    /// The fields that must stay first.
    pub firsts: Vec<(u32, Site)>,
    #[serde(with = "one_line")]
    pub symbols: Vec<Symbol>,
    /// The files that the places of ops refer to.
    pub files: Vec<String>,
    /// The words of its assembly, its aliases and its unknown code.
    pub named_in_text: Vec<(String, Cause, Site)>,
    /// Each write to a member of a union, with the tags that go with it.
    pub variants: Vec<(Field, Vec<Guard>)>,
    /// The values that a tag gets with no write to the union beside it.
    pub retags: Vec<Guard>,
    pub initializers: Vec<Initializer>,
    /// Its digest, which shows that the file is as it was written.
    pub seal: String,
    /// What facts of the first format say in place of code.
    #[serde(skip)]
    pub first_format: Option<FirstUses>,
}

/// Keeps code out of the indentation of a facts file, where it would take ten times the room.
mod one_line {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};
    use sidepass_sdk::json;

    use super::Symbol;

    pub fn serialize<S: Serializer>(symbols: &[Symbol], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&json::to_string(symbols).map_err(ser::Error::custom)?.replace('"', "`"))
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(input: D) -> Result<Vec<Symbol>, D::Error> {
        json::from_str(&String::deserialize(input)?.replace('`', "\"")).map_err(de::Error::custom)
    }
}

impl Unit {
    /// Changes with any fact that decides safety, and not with places, sizes or how hot a field is.
    pub fn digest(&self) -> String {
        let members = |record: &Record| {
            Vec::from_iter(
                record
                    .members
                    .iter()
                    .map(|member| (member.record.clone(), member.is_read, member.is_written)),
            )
        };
        let records = self.records.iter().map(|record| (&record.id, members(record)));
        let refusals = self.refusals.iter().map(|(record, reason, _)| (record, reason));
        let symbols =
            self.symbols.iter().map(|symbol| (&symbol.name, &symbol.traits, &symbol.code));
        digest(&(
            (self.unknown.is_some(), Vec::from_iter(records), Vec::from_iter(refusals)),
            Vec::from_iter(self.firsts.iter().map(|(record, _)| record)),
            Vec::from_iter(self.named_in_text.iter().map(|(word, ..)| word)),
            (Vec::from_iter(symbols), &self.variants, &self.retags),
        ))
    }

    /// The solver trusts every index in a unit.
    pub(crate) fn is_whole(&self) -> bool {
        self.format == FORMAT && self.seal == self.digest()
    }
}

/// The one spelling of a file's path.
pub fn canonical(path: &str) -> String {
    std::fs::canonicalize(path)
        .map_or_else(|_| path.to_owned(), |path| path.to_string_lossy().into())
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Site {
    pub fn location(&self) -> Location {
        Location::new(&self.file, self.line, self.column)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl From<Site> for String {
    fn from(site: Site) -> String {
        site.to_string()
    }
}

impl TryFrom<String> for Site {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Site, Self::Error> {
        let mut parts = text.rsplitn(3, ':');
        let mut number = || parts.next()?.parse().ok();
        let ((column, line), file) =
            number().zip(number()).zip(parts.next()).ok_or("expected FILE:LINE:COLUMN")?;
        Ok(Site { file: file.into(), line, column })
    }
}

/// Names a struct or union in all units: `tag#digest`, where the digest covers its members. As in
/// C, two definitions that read the same are one type.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId(pub String);

impl RecordId {
    pub fn tag(&self) -> &str {
        self.0.split('#').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: RecordId,
    /// Its tag, or else a typedef name.
    pub name: String,
    pub site: Site,
    /// Where the unit has more definitions that read the same.
    pub twins: BTreeSet<Site>,
    pub is_union: bool,
    pub size: u64,
    pub align: u64,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Member {
    /// Its name, or `#N` if it is field N and has none.
    pub label: String,
    /// How its type reads, without qualifiers and array bounds.
    pub ty: String,
    /// The struct of the program's own that it is, or is an array of.
    pub record: Option<RecordId>,
    /// Its array bounds, the outermost first; 0 if one is open.
    pub bounds: Vec<u64>,
    pub size: u64,
    /// The size of one element, if it is an array.
    pub stride: u64,
    pub align: u64,
    pub bit_width: Option<u32>,
    /// It is a system header's struct that ends in a flexible array.
    pub runs_on: bool,
    /// Its uses, each weighted by the loops around it.
    pub heat: u64,
    pub is_read: bool,
    pub is_written: bool,
}

impl Member {
    /// Whether it is an array of characters, or a system header's struct, which may hold one.
    pub fn may_hold_text(&self) -> bool {
        let is_system = self.record.is_none()
            && !self.ty.ends_with('*')
            && ["struct ", "union "].iter().any(|keyword| self.ty.starts_with(keyword));
        is_system || (self.ty == "char" && !self.bounds.is_empty())
    }

    /// Whether it is declared with `[]`, `[0]` or `[1]`, or ends in such an array.
    pub fn is_flexible(&self) -> bool {
        self.runs_on || matches!(self.bounds.first(), Some(0 | 1))
    }
}

/// A function or a static variable that the unit defines or uses.
#[derive(Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub traits: Traits,
    pub site: Site,
    pub code: Option<Code>,
    /// For each op: a position in `Unit::files`, a line and a column.
    pub places: Vec<(u32, u32, u32)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Traits {
    /// What it is made of, unless it is a function.
    pub variable: Option<Element>,
    pub is_public: bool,
    pub is_defined: bool,
    /// A system header declares it.
    pub is_system: bool,
    pub is_aligned: bool,
    /// The attribute that shows it to code outside the program.
    pub exported_by: Option<String>,
    /// Other code may run in place of its own.
    pub is_replaceable: bool,
}

/// How a layout can be observed, from the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cause {
    ExplicitLayout,
    Union,
    InlineAsm,
    Io,
    FirstMember,
    ByteWise,
    Cast,
    Size,
    FieldAddress,
    Outside,
    Mismatch,
    NotUnderstood,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reason {
    pub cause: Cause,
    pub detail: String,
}

impl Cause {
    pub fn because(self, detail: impl Into<String>) -> Reason {
        Reason { cause: self, detail: detail.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cause = match self.cause {
            Cause::ExplicitLayout => "explicit layout",
            Cause::Union => "union",
            Cause::InlineAsm => "inline asm",
            Cause::Io => "I/O",
            Cause::FirstMember => "first member",
            Cause::ByteWise => "byte-wise access",
            Cause::Cast => "cast",
            Cause::Size => "size",
            Cause::FieldAddress => "field address",
            Cause::Outside => "code outside the program",
            Cause::Mismatch => "units disagree",
            Cause::NotUnderstood => "not understood",
        };
        write!(f, "{cause}: {}", self.detail)
    }
}

/// An initialiser in braces, for a patch to find and to check its own reading against.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Initializer {
    pub at: Site,
    pub record: RecordId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<u64>,
    /// How many values it gives for each path, such as `[].name`.
    pub values: BTreeMap<String, usize>,
    /// A macro gives some of its braces, commas or designators.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}
