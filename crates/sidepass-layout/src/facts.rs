//! What one unit shows of its structs. No fact that decides safety depends on their layout, so the
//! reordering build can gather the facts again and compare them with those that were planned.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use sidepass_sdk::json;
use sidepass_sdk::program::Location;

use crate::{StructFacts, digest};

/// The facts of all the units of a program.
pub struct Program {
    pub(crate) units: Vec<Unit>,
}

impl Program {
    /// Reads what `struct-facts` wrote into a folder.
    pub fn read(folder: &Path) -> Result<Program> {
        let files =
            sidepass_sdk::facts::read(folder, StructFacts::NAME).map_err(|error| anyhow!(error))?;
        ensure!(
            !files.is_empty(),
            "{0} holds no facts; compile with `-p struct-facts:dir={0}` first",
            folder.display()
        );
        let parse = |file: sidepass_sdk::facts::UnitFacts| {
            json::from_value(file.facts).with_context(|| {
                format!(
                    "the facts of {} are damaged, or from another sidepass; compile it again",
                    file.source
                )
            })
        };
        Ok(Program { units: files.into_iter().map(parse).collect::<Result<_>>()? })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unit {
    pub source: String,
    /// It is not C, so nothing is known of what it does.
    pub is_foreign: bool,
    pub records: Vec<Record>,
    pub symbols: Vec<Symbol>,
    pub refusals: Vec<(Refusal, Site)>,
    pub flows: Vec<Flow>,
    /// The words of its inline assembly and the targets of its aliases.
    pub named_in_text: Vec<(String, Site)>,
    pub initializers: Vec<Initializer>,
}

impl Unit {
    /// Changes with any fact that decides safety, and not with places or with how hot a field is.
    pub fn digest(&self) -> String {
        let records =
            self.records.iter().filter(|record| !record.is_system).map(|record| digest(&record.id));
        let symbols = self.symbols.iter().map(|s| {
            digest(&(&s.name, &s.ty, s.has_two_types, s.is_defined, s.is_used, &s.exported_by))
        });
        let refusals = self.refusals.iter().map(|(refusal, _)| digest(refusal));
        let flows = self.flows.iter().map(Flow::digest);
        let words = self.named_in_text.iter().map(|(word, _)| digest(word));
        let all: BTreeSet<String> =
            records.chain(symbols).chain(refusals).chain(flows).chain(words).collect();
        digest(&(self.is_foreign, all))
    }
}

/// The one spelling of a file's path.
pub fn canonical(path: &str) -> String {
    std::fs::canonicalize(path)
        .map_or_else(|_| path.to_owned(), |path| path.to_string_lossy().into())
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

/// Names a struct or union in all units: `tag#digest`, where the digest covers its members, or
/// `tag#` where it is incomplete. As in C, two definitions that read the same are one type.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId(pub String);

impl RecordId {
    pub fn tag(&self) -> &str {
        self.0.split('#').next().unwrap_or_default()
    }

    pub fn is_incomplete(&self) -> bool {
        self.0.ends_with('#')
    }

    pub fn matches(&self, other: &RecordId) -> bool {
        self == other
            || (self.tag() == other.tag() && (self.is_incomplete() || other.is_incomplete()))
    }
}

/// A type, without its qualifiers and array bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Type {
    /// How it reads, with a tagged struct given by its tag alone.
    pub name: String,
    /// The structs and unions in that name.
    pub records: Vec<RecordId>,
    /// The `void *` slots that code can reach with a value of this type, short of entering a struct.
    pub slots: Vec<Slot>,
    /// The struct that it is, is an array of, or points to.
    pub record: Option<RecordId>,
}

impl Type {
    pub fn of_record(id: &RecordId) -> Type {
        Type { records: vec![id.clone()], record: Some(id.clone()), ..Type::default() }
    }

    pub fn matches(&self, other: &Type) -> bool {
        self.name == other.name
            && self.records.iter().zip(&other.records).all(|(a, b)| a.matches(b))
    }

    pub fn is_pointer(&self) -> bool {
        self.name.ends_with('*')
    }

    pub fn is_void_pointer(&self) -> bool {
        self.name == "void *"
    }

    pub fn is_byte_pointer(&self) -> bool {
        self.name == "char *"
    }

    /// The struct that an object of this type is made of.
    pub fn inline_record(&self) -> Option<&RecordId> {
        self.record.as_ref().filter(|_| !self.is_pointer())
    }
}

/// A place that holds pointers, and that several functions or units can reach.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Slot {
    Variable(Name),
    /// A parameter, or with no position the result.
    Function(Name, Option<usize>),
    /// The same for all the functions of a type that are called through pointers.
    Signature(String, Option<usize>),
    Field(RecordId, usize),
    /// All the pointers of a type that are in arrays, or have their address taken.
    Memory(String),
}

/// Names a function or a static variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub is_public: bool,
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
    pub is_system: bool,
    pub size: u64,
    pub align: u64,
    pub members: Vec<Member>,
}

impl Record {
    /// Its last member, if that is declared with `[]`, `[0]` or `[1]`.
    pub fn flexible_array(&self) -> Option<&Member> {
        self.members.last().filter(|last| matches!(last.bounds.first(), Some(0 | 1)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    /// Its name, or `#N` if it is field N and has none.
    pub label: String,
    pub ty: Type,
    /// Its array bounds, the outermost first; 0 if one is open.
    pub bounds: Vec<u64>,
    pub size: u64,
    pub align: u64,
    pub bit_width: Option<u32>,
    /// Its uses, each weighted by the loops around it.
    pub heat: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    pub ty: Type,
    /// Its `void *` slots.
    pub slots: Vec<Slot>,
    /// The unit uses it before its prototype, or under a second name with another type.
    pub has_two_types: bool,
    pub is_defined: bool,
    pub is_used: bool,
    /// The attribute that shows it to code outside the program.
    pub exported_by: Option<String>,
    pub site: Site,
}

/// How a layout can be observed, from the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cause {
    SystemHeader,
    ExplicitLayout,
    Union,
    InlineAsm,
    Io,
    FirstMember,
    ByteWise,
    Cast,
    FieldAddress,
    Outside,
    Mismatch,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
            Cause::SystemHeader => "system header",
            Cause::ExplicitLayout => "explicit layout",
            Cause::Union => "union",
            Cause::InlineAsm => "inline asm",
            Cause::Io => "I/O",
            Cause::FirstMember => "first member",
            Cause::ByteWise => "byte-wise access",
            Cause::Cast => "cast",
            Cause::FieldAddress => "field address",
            Cause::Outside => "code outside the program",
            Cause::Mismatch => "units disagree",
        };
        write!(f, "{cause}: {}", self.detail)
    }
}

/// How far a refusal goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Reach {
    /// The order of the struct's own fields.
    Own,
    /// Also the structs that it contains.
    Contents,
    /// Also whatever its pointers lead to, since they can be read as other types.
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Refusal {
    pub ty: Type,
    pub reach: Reach,
    pub reason: Reason,
}

/// Pointers that are copied to one another, and what is done with any of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flow {
    pub slots: BTreeSet<Slot>,
    /// Sorted, each with its first place.
    pub uses: Vec<(Use, Site)>,
}

impl Flow {
    pub fn digest(&self) -> String {
        digest(&(&self.slots, self.uses.iter().map(|(what, _)| what).collect::<Vec<_>>()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Use {
    /// It is converted to or from this pointer type.
    As(Type),
    /// It goes where anything may be done with it.
    Escapes(Reason),
    /// It is an address within the field at this position.
    Inside {
        record: RecordId,
        position: usize,
        field: FieldKind,
    },
    /// Code outside the program gets it with its type, and may take it for an array.
    Lent,
    /// It must be more aligned than its type asks for.
    Aligned,
    /// It is moved, or compared by order.
    Stepped,
    Freed,
    Allocated(Size),
    /// The named function fills, copies or sorts this much.
    Spanned(String, Size),
    /// It is a `void *` argument or result of a call, whose arguments are these sizes.
    Call(Slot, Vec<Size>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FieldKind {
    Scalar,
    /// A struct, whose type another field has too.
    Struct,
    /// The only struct of its type there, so that moving a pointer to it reaches nothing of use.
    LoneStruct,
    /// An array, or a part of one: moving the pointer stays inside.
    Elements,
}

/// A number of bytes, in terms that do not depend on layout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Size {
    Unknown,
    /// `sizeof` the struct.
    One(RecordId),
    /// A multiple of that.
    Many(RecordId),
    /// That and some more.
    Over(RecordId),
    /// The product of these parameters of the current function.
    Passed(Vec<usize>),
}

impl Size {
    pub fn record(&self) -> Option<&RecordId> {
        match self {
            Size::One(record) | Size::Many(record) | Size::Over(record) => Some(record),
            Size::Unknown | Size::Passed(_) => None,
        }
    }

    pub fn times(self, other: Size) -> Size {
        match (self, other) {
            // Beside a `sizeof`, a count may look like a size too.
            (Size::One(record), _) | (_, Size::One(record)) => Size::Many(record),
            (Size::Over(record), _) | (_, Size::Over(record)) => Size::Over(record),
            (Size::Many(record), _) | (_, Size::Many(record)) => Size::Many(record),
            (Size::Passed(left), Size::Passed(right)) => Size::Passed([left, right].concat()),
            (Size::Passed(some), _) | (_, Size::Passed(some)) => Size::Passed(some),
            _ => Size::Unknown,
        }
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
}
