//! A unit as the parser leaves it: names are resolved, and every conversion is written out.

use super::types::{RecordIndex, Type};
use crate::code::{Format, Operator, Relation};

/// An index into the unit's tokens.
pub type At = usize;

#[derive(Clone)]
pub struct Expr {
    pub kind: Form,
    pub ty: Type,
    pub at: At,
}

#[derive(Clone)]
pub enum Form {
    Integer(i128),
    /// Some number that no layout changes.
    Number,
    /// A string literal.
    Text(Option<Box<Format>>),
    Local(usize),
    Symbol(usize),
    /// The size of this many of the program's own structs, if the count is known.
    SizeOf(RecordIndex, Option<u64>),
    OffsetOf(Vec<(RecordIndex, usize)>),
    Member(Box<Expr>, RecordIndex, usize),
    Deref(Box<Expr>),
    /// Also an array or a function that is used as a pointer.
    AddressOf(Box<Expr>),
    /// A pointer plus or minus a number of elements.
    Step {
        pointer: Box<Expr>,
        count: Box<Expr>,
        is_back: bool,
    },
    Cast(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Compare(Relation, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// In GNU C's `a ?: b` there is no middle.
    Choose(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// `+=`, `++` and the like. The new value is in terms of `Old`.
    Update {
        target: Box<Expr>,
        value: Box<Expr>,
        gives_old: bool,
    },
    Old,
    Call(Box<Expr>, Vec<Expr>),
    VaArg(Box<Expr>),
    /// A statement expression, and its value if it has one.
    Block(Vec<Stmt>, Option<Box<Expr>>),
    /// A compound literal.
    Literal(Vec<Part>),
}

/// One value of an initialiser, with the fields that lead to it. Array elements are all one.
#[derive(Clone)]
pub struct Part {
    pub path: Vec<(RecordIndex, usize)>,
    /// Tells apart the elements that it lies in.
    pub indices: Vec<u64>,
    pub value: Expr,
}

#[derive(Clone)]
pub enum Stmt {
    Expr(Expr),
    /// A `Local` or a `Symbol` begins to live.
    Define(Expr, Vec<Part>),
    /// A number is the bound of an array.
    Bound(Expr),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Box<Stmt>),
    Loop {
        test: Option<Expr>,
        step: Option<Expr>,
        body: Box<Stmt>,
        tests_first: bool,
        /// Each local that it changes, as often as it does.
        changed: Vec<usize>,
    },
    /// With the values of all its cases, each `None` if it is a range or unknown.
    Switch(Expr, Box<Stmt>, Vec<Option<i128>>),
    Case(Option<i128>),
    Default,
    Label(String),
    Goto(String),
    Break,
    Continue,
    Return(Option<Expr>),
    /// What it is given by value, and the objects that it may read or write.
    Asm(Vec<Expr>, Vec<Expr>),
}

pub struct Local {
    pub ty: Type,
    pub is_addressed: bool,
    /// It asks for an alignment.
    pub is_aligned: bool,
}

/// A function, or the initialiser of a variable at file scope.
#[derive(Default)]
pub struct Body {
    pub at: At,
    pub locals: Vec<Local>,
    pub params: Vec<usize>,
    pub statements: Vec<Stmt>,
    /// It jumps backward, or into a loop, so its statements may run in any order.
    pub is_tangled: bool,
    /// The types that it takes with `va_arg`.
    pub va_args: Vec<Type>,
}

/// A function or a static variable.
pub struct Symbol {
    /// Its name for the linker, or in the source if a system header declares it.
    pub name: String,
    pub ty: Type,
    pub at: At,
    pub is_public: bool,
    pub is_system: bool,
    pub is_defined: bool,
    pub attributes: Vec<String>,
    pub body: Option<Body>,
}

pub struct Record {
    pub tag: String,
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// What the compiler says of it, once it is complete.
    pub layout: Option<Layout>,
    pub typedef: Option<String>,
}

pub struct Field {
    /// Empty if it has none.
    pub name: String,
    pub ty: Type,
    pub is_bits: bool,
}

#[derive(Clone)]
pub struct Layout {
    /// Its position among the unit's facts, unless a system header defines it.
    pub own: Option<u32>,
    pub size: u64,
    pub align: u64,
    /// The byte at which each field starts, and its width if it is a bit-field.
    pub fields: Vec<(u64, Option<u32>)>,
}

impl Expr {
    pub fn constant(&self) -> Option<i128> {
        if let Form::Integer(value) = self.kind { Some(value) } else { None }
    }

    pub fn without_casts(&self) -> &Expr {
        if let Form::Cast(inner) = &self.kind { inner.without_casts() } else { self }
    }

    /// Its operands, short of the statements of a `Block`.
    pub fn operands(&self) -> Vec<&Expr> {
        use Form::*;
        match &self.kind {
            Integer(_) | Number | Text(_) | Local(_) | Symbol(_) | SizeOf(..) | OffsetOf(_)
            | Old => Vec::new(),
            Member(a, ..) | Deref(a) | AddressOf(a) | Cast(a) | Not(a) | VaArg(a) => vec![a],
            Step { pointer: a, count: b, .. } | Update { target: a, value: b, .. } => vec![a, b],
            Binary(_, a, b) | Compare(_, a, b) | And(a, b) | Or(a, b) => vec![a, b],
            Comma(a, b) | Assign(a, b) => vec![a, b],
            Choose(a, b, c) => {
                [Some(&**a), b.as_deref(), Some(&**c)].into_iter().flatten().collect()
            }
            Call(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
            Block(_, value) => Vec::from_iter(value.as_deref()),
            Literal(parts) => parts.iter().map(|part| &part.value).collect(),
        }
    }

    /// It, and all the expressions in it.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.operands())))
    }
}
