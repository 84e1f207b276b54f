//! Descriptions of the program around a function. The SDK hands these to passes as they are.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Bytes, Header, Malformed, Reader, Wire, Writer, wire_enum, wire_flags, wire_struct};

/// Names a function or a variable. Within a unit, no two have the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(String);

impl Symbol {
    /// The symbol with this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The name that the linker sees, where a suffix such as `.2` keeps two private symbols apart.
    /// That of a local is made up; [`Declaration::name`] has its name in the source.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Wire for Symbol {
    fn write(&self, out: &mut Writer) {
        out.put(&self.0);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        input.get().map(Self)
    }
    fn cpp_type(header: &mut Header) -> String {
        String::cpp_type(header)
    }
}

wire_struct! {
    /// A place in the source.
    #[derive(Clone, Debug, Default, Eq)]
    pub struct Location {
        /// The file, as the compiler names it; empty if it is unknown.
        pub file: String,
        /// The line, from 1; 0 if it is unknown.
        pub line: u32,
        /// The column, from 1; 0 if it is unknown.
        pub column: u32,
        /// The compiler's own number for the place, or 0. It has no part in equality.
        handle: u64,
    }
}

impl Location {
    /// The place at a line and a column of a file.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, handle: 0 }
    }

    #[doc(hidden)]
    pub fn with_handle(self, handle: u64) -> Self {
        Self { handle, ..self }
    }

    fn place(&self) -> (&str, u32, u32) {
        (&self.file, self.line, self.column)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.place() == other.place()
    }
}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place().hash(state);
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

wire_struct! {
    /// What is being compiled, and by whom.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Unit {
        /// The main source file. At link time, a name for this part of the program.
        pub source: String,
        /// The compiler and its version, such as `gcc 12.2.0`; empty when a file is the host.
        pub host: String,
        /// The language, such as `C` or `C++`; empty if it is unknown.
        pub language: String,
        /// The compiler's arguments.
        pub command: Vec<String>,
        /// Whether this is the link-time step of LTO.
        pub is_link_time: bool,
        /// Whether the compiler assumes that it sees the whole program.
        pub is_whole_program: bool,
    }
}

impl Unit {
    #[doc(hidden)]
    pub fn of_file(source: &str) -> Self {
        Self { source: source.into(), ..Self::default() }
    }
}

/// Names a type of the source language, for one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId {
    index: u32,
}

impl Wire for TypeId {
    fn write(&self, out: &mut Writer) {
        out.put(&self.index);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self { index: input.get()? })
    }
    fn cpp_type(_: &mut Header) -> String {
        "wire::TypeId".into()
    }
}

wire_struct! {
    /// A type of the source language.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct SourceType {
        /// Its tag or typedef name; empty if it has none.
        pub name: String,
        /// What it is made of.
        pub shape: Shape,
        /// Its size in bytes; `None` if it is incomplete or variable.
        pub size: Option<u64>,
        /// Its alignment in bytes.
        pub align: u64,
        /// Its qualifiers.
        pub qualifiers: Qualifiers,
        /// Where it is defined.
        pub location: Location,
    }
}

wire_enum! {
    /// What a type is made of.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Shape {
        /// `void`.
        0 => Void,
        /// An integer, a character or a boolean.
        1 => Integer {
            /// How many bits carry its value.
            bits: u32,
            /// Whether it is signed.
            signed: bool,
        },
        /// A floating-point number.
        2 => Float {
            /// How many bits carry its value.
            bits: u32,
        },
        /// A pointer or a reference.
        3 => Pointer {
            /// What it points to.
            to: TypeId,
        },
        /// An array.
        4 => Array {
            /// The type of an element.
            element: TypeId,
            /// How many; `None` if that is open or variable.
            count: Option<u64>,
        },
        /// A vector.
        5 => Vector {
            /// The type of a lane.
            element: TypeId,
            /// How many.
            lanes: u64,
        },
        /// A function.
        6 => Function {
            /// What it returns.
            result: TypeId,
            /// What it takes.
            params: Vec<TypeId>,
            /// Whether it takes more.
            variadic: bool,
        },
        /// A struct or a class.
        7 => Struct {
            /// Its fields, as declared.
            fields: Vec<Field>,
        },
        /// A union.
        8 => Union {
            /// Its members, as declared.
            fields: Vec<Field>,
        },
        /// An enumeration.
        9 => Enum {
            /// Each name with its value.
            values: Vec<(String, i128)>,
        },
        /// Anything else, such as a complex number.
        10 => Other,
    }
}

wire_struct! {
    /// A field of a struct or union.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Field {
        /// Its name; empty if it has none.
        pub name: String,
        /// Its declared type.
        pub ty: TypeId,
        /// Where it starts, in bits; `None` if that is variable.
        pub bit_offset: Option<u64>,
        /// Its width, if it is a bit-field.
        pub bit_width: Option<u32>,
        /// Its alignment in bytes. In a new field, 0 asks for that of its type.
        pub align: u64,
        /// Whether it is volatile.
        pub is_volatile: bool,
        /// Where it is declared.
        pub location: Location,
    }
}

impl Field {
    /// A field for a new struct. Set its other members as needed.
    pub fn new(name: impl Into<String>, ty: TypeId) -> Self {
        let (name, location) = (name.into(), Location::default());
        Self { name, ty, bit_offset: None, bit_width: None, align: 0, is_volatile: false, location }
    }
}

wire_struct! {
    /// A function or a variable.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Declaration {
        /// Its symbol.
        pub symbol: Symbol,
        /// Its name in the source; empty if it has none.
        pub name: String,
        /// What it is.
        pub kind: DeclKind,
        /// Its type; `None` if the host does not know it.
        pub ty: Option<TypeId>,
        /// The size of a variable in bytes; `None` if that is unknown or variable.
        pub size: Option<u64>,
        /// What else is known of it.
        pub flags: DeclFlags,
        /// Its attributes, with their constant arguments.
        pub attributes: Vec<(String, Vec<Constant>)>,
        /// Where it is declared.
        pub location: Location,
        /// The section that it is put in, if that is not the usual one.
        pub section: Option<String> => 2,
        /// How the linker treats it.
        pub linkage: Linkage => 2,
    }
}

wire_enum! {
    /// How the linker treats a function or a global.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Linkage {
        /// Only this unit can name it.
        #[default]
        0 => Private,
        /// Every unit can name it.
        1 => Public,
        /// Only the units of its program or shared library can name it.
        2 => Hidden,
        /// Another unit's definition takes its place.
        3 => Weak,
        /// Several units define it alike, as an inline function, and the linker keeps any one.
        4 => Shared,
    }
}

wire_enum! {
    /// Something about a function or a global that a pass can set.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Property {
        /// The section that it is put in.
        0 => Section {
            /// The section's name.
            name: String,
        },
        /// How the linker treats it.
        1 => Linkage {
            /// Any but [`Linkage::Shared`].
            linkage: Linkage,
        },
        /// Its least alignment.
        2 => Alignment {
            /// A power of two.
            bytes: u64,
        },
        /// The program may write to it, although it was declared `const`.
        3 => Writable,
        /// One of `noinline`, `always_inline`, `cold`, `hot` and `used`.
        4 => Attribute {
            /// The attribute's name.
            name: String,
            /// Whether to add it, or else to take it off.
            is_set: bool,
        },
    }
}

wire_struct! {
    /// What the compiler has proved about an integer, wherever it is used.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct ValueFacts {
        /// Its least and its greatest value, read as unsigned.
        pub unsigned_range: (u128, u128),
        /// Its least and its greatest value, read as signed.
        pub signed_range: (i128, i128),
        /// The bits that are always clear.
        pub zeros: u128,
        /// The bits that are always set.
        pub ones: u128,
    }
}

impl ValueFacts {
    #[doc(hidden)]
    pub fn unknown(bits: u32) -> Self {
        let most = u128::MAX >> (128 - bits);
        let signed = (!(most >> 1) as i128, (most >> 1) as i128);
        Self { unsigned_range: (0, most), signed_range: signed, zeros: 0, ones: 0 }
    }
}

wire_struct! {
    /// How often a block runs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Frequency {
        /// For each thousand calls of its function: by a profile, or else by the compiler's guess.
        pub per_thousand_calls: u64,
        /// In all, if the compile has a profile.
        pub count: Option<u64>,
    }
}

wire_enum! {
    /// What a statement does with a field.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum UseKind {
        /// It reads the field, or a part of it.
        0 => Read,
        /// It writes there.
        1 => Write,
        /// It only takes an address.
        2 => Address,
    }
}

wire_struct! {
    /// A field that a statement names.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct NamedField {
        /// The op of the statement.
        pub op: u32,
        /// The value that is the address of the struct.
        pub object: u32,
        /// The struct or union, with no qualifiers.
        pub ty: TypeId,
        /// The field's position in it.
        pub field: u32,
        /// What is done with it.
        pub kind: UseKind,
    }
}

wire_enum! {
    /// What a declaration declares.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum DeclKind {
        /// A function.
        0 => Function,
        /// A variable that lives as long as the program or a thread.
        1 => Global,
        /// A variable that lives in one call.
        2 => Local,
        /// A parameter.
        3 => Parameter,
        /// Anything else, such as a typedef.
        4 => Other,
    }
}

bitflags::bitflags! {
    /// The qualifiers of a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u32 {
        /// `const`.
        const CONST = 1;
        /// `volatile`.
        const VOLATILE = 1 << 1;
        /// `restrict`.
        const RESTRICT = 1 << 2;
        /// `_Atomic`.
        const ATOMIC = 1 << 3;
    }
}

bitflags::bitflags! {
    /// The yes-or-no facts about a declaration.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DeclFlags: u32 {
        /// This unit defines it.
        const DEFINED = 1;
        /// Other units can name it.
        const PUBLIC = 1 << 1;
        /// It never changes.
        const READ_ONLY = 1 << 2;
        /// Each thread has its own.
        const THREAD_LOCAL = 1 << 3;
        /// The compiler made it up.
        const ARTIFICIAL = 1 << 4;
        /// It comes from a system header.
        const SYSTEM = 1 << 5;
        /// It lives in memory, so it has an address. A local without this is a set of SSA values.
        const IN_MEMORY = 1 << 6;
        /// Its address is taken.
        const ADDRESS_TAKEN = 1 << 7;
        /// It was declared `inline`.
        const DECLARED_INLINE = 1 << 8;
    }
}

wire_flags!(Qualifiers, DeclFlags);

wire_enum! {
    /// Data that is known before the program runs.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Constant {
        /// An integer.
        0 => Int {
            /// Its width: 8, 16, 32, 64 or 128 in new data.
            bits: u32,
            /// Its value.
            value: i128,
        },
        /// A floating-point number.
        1 => Float {
            /// Its width: 32 or 64.
            bits: u32,
            /// Its IEEE encoding.
            encoding: u64,
        },
        /// An array of bytes, such as the initialiser of a `char[]`.
        2 => Bytes {
            /// The bytes.
            bytes: Bytes,
        },
        /// A pointer to a string literal.
        3 => String {
            /// Its bytes, with the final NUL.
            bytes: Bytes,
        },
        /// A pointer to a function or into a global.
        4 => Address {
            /// The function or global.
            symbol: Symbol,
            /// Bytes from its start.
            offset: i128,
        },
        /// The null pointer.
        5 => Null,
        /// Bytes that are all zero.
        6 => Zeros {
            /// How many.
            size: u64,
            /// Their alignment.
            align: u64,
        },
        /// A struct or an array. New data is laid out as a C struct of these members is.
        7 => Aggregate {
            /// The members in order. Those left off the end are zero.
            members: Vec<Constant>,
        },
        /// Something that cannot be described here.
        8 => Unknown,
    }
}

impl Constant {
    /// An integer of this many bits.
    pub fn int(bits: u32, value: impl Into<i128>) -> Self {
        Constant::Int { bits, value: value.into() }
    }

    /// A pointer to this text, as a C string.
    pub fn string(text: &str) -> Self {
        Constant::String { bytes: Bytes([text.as_bytes(), b"\0"].concat()) }
    }

    /// A pointer to a function or a global.
    pub fn address(symbol: &Symbol) -> Self {
        Constant::Address { symbol: symbol.clone(), offset: 0 }
    }

    /// The text of a string, up to its first NUL.
    pub fn as_str(&self) -> Option<&str> {
        let (Constant::String { bytes } | Constant::Bytes { bytes }) = self else { return None };
        str::from_utf8(bytes.0.split(|&byte| byte == 0).next()?).ok()
    }
}

wire_struct! {
    /// A global variable to create.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Global {
        /// Its name. A private global gets a suffix if the name is taken.
        pub name: String,
        /// Its contents. Without them, it is defined in another unit.
        pub contents: Option<Constant>,
        /// Any of `PUBLIC`, `READ_ONLY` and `THREAD_LOCAL`.
        pub flags: DeclFlags,
        /// The section that it goes in.
        pub section: Option<String>,
    }
}

impl Global {
    /// A writable global that is private to the unit.
    pub fn new(name: impl Into<String>, contents: Constant) -> Self {
        Self {
            name: name.into(),
            contents: Some(contents),
            flags: DeclFlags::empty(),
            section: None,
        }
    }

    /// A global that is defined elsewhere, such as in the pass's run-time file.
    pub fn external(name: impl Into<String>) -> Self {
        Self { name: name.into(), contents: None, flags: DeclFlags::PUBLIC, section: None }
    }

    /// Adds flags.
    pub fn with(mut self, flags: DeclFlags) -> Self {
        self.flags |= flags;
        self
    }

    /// Puts it in a section.
    pub fn in_section(mut self, section: impl Into<String>) -> Self {
        self.section = Some(section.into());
        self
    }
}

wire_struct! {
    /// A function in the call graph.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct CallNode {
        /// The function.
        pub function: Declaration,
        /// Its calls.
        pub calls: Vec<CallSite>,
    }
}

wire_struct! {
    /// A call in the call graph.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct CallSite {
        /// Whom it calls; `None` if it calls through a pointer.
        pub callee: Option<Symbol>,
        /// Where it stands.
        pub location: Location,
    }
}
