//! The conversation between a shim and a server.
//!
//! The shim sends a [`Request`]. The server sends any number of [`Reply::Query`], each answered
//! at once with a `Result<T, String>`, and then one other [`Reply`].

use std::io::{self, Read, Write};

use crate::{
    Bytes, Constant, Event, Field, Global, Location, Passed, Property, Prototype, Script, Snapshot,
    Symbol, Ty, TypeId, Unit, Wire, Writer, wire_enum,
};

/// The largest message. A function of ten million statements fits.
pub const MAX_FRAME_BYTES: usize = 1 << 30;

/// Starts a recording. The server's path follows as a frame, then each frame of the conversation.
pub const RECORDING_MAGIC: &[u8] = b"sidepass recording\n";

wire_enum! {
    /// What a shim asks of a server. `pass` is an index into the setup's passes.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Request {
        /// Opens the conversation, in the same way in every version. The server names its version
        /// with [`Reply::Speaks`]; one of version 1 says [`Reply::Done`].
        0 => Hello {
            /// Always [`GREETING_VERSION`](crate::GREETING_VERSION).
            version: u64,
            /// The encoded setup.
            setup: Bytes,
            /// What is being compiled.
            unit: Unit,
        },
        /// Comes before anything else for a pass.
        1 => BeginUnit {
            /// The pass.
            pass: usize,
        },
        /// Runs a pass on a function.
        2 => Function {
            /// The pass.
            pass: usize,
            /// The function.
            snapshot: Snapshot,
        },
        /// Tells a pass of an event.
        3 => Event {
            /// The pass.
            pass: usize,
            /// The event.
            event: Event,
        },
        /// Comes after everything else for a pass.
        4 => EndUnit {
            /// The pass.
            pass: usize,
        },
        /// Follows [`Reply::Edited`] if the compiler has taken the script.
        5 => Applied {
            /// The pass.
            pass: usize,
        },
        /// Runs the hook for the whole unit.
        6 => WholeUnit {
            /// The pass.
            pass: usize,
        },
    }
}

wire_enum! {
    /// What a server says.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Reply {
        /// The request failed. Its form is the same in every version.
        0 => Failed {
            /// What the pass did, as the end of "pass 'NAME' …": "panicked", say.
            what: String,
            /// Lines that explain it.
            notes: Vec<String>,
            /// Where in the user's source.
            location: Option<Location>,
        },
        /// The request is done, and nothing changed.
        1 => Done,
        /// The function was left alone.
        2 => Skipped {
            /// Why, for the statistics.
            reason: String,
        },
        /// The function is to change. Only version 1 says this; later ones use [`Query::Commit`].
        3 => Edited {
            /// How.
            script: Script,
        },
        /// The server needs something before it can finish.
        4 => Query {
            /// What.
            query: Query,
        },
        /// Answers [`Request::Hello`].
        5 => Speaks {
            /// The version of the protocol that the rest of the conversation is in.
            version: u64,
        },
    }
}

wire_enum! {
    /// What a server asks of a shim. Ops and values are those of the current snapshot.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Query {
        /// May the second op touch what the first, a load or store, does? Gives `Vec<bool>`.
        0 => MayAlias {
            /// The pairs of ops.
            pairs: Vec<(u32, u32)>,
        },
        /// May a pointer point into a variable? Gives `bool`.
        1 => MayPointTo {
            /// The pointer.
            value: u32,
            /// The variable.
            symbol: Symbol,
        },
        /// May two pointers point into one object? Gives `bool`.
        2 => MayShareObject {
            /// The pointers.
            values: (u32, u32),
        },
        /// Gives a `Declaration`.
        3 => Declaration {
            /// Of what.
            symbol: Symbol,
        },
        /// Gives the function's parameters and locals, as `Vec<Declaration>`.
        4 => Locals,
        /// Gives the unit's variables, as `Vec<Declaration>`.
        5 => Globals,
        /// Gives `Option<Constant>`.
        6 => Initializer {
            /// Of which global.
            symbol: Symbol,
        },
        /// Gives a `SourceType`.
        7 => Type {
            /// Which.
            ty: TypeId,
        },
        /// Gives `Vec<CallNode>`.
        8 => CallGraph,
        /// Finds or declares a function. Gives its `Symbol`.
        9 => DeclareFunction {
            /// Its name for the linker.
            name: String,
            /// What it takes.
            params: Vec<Ty>,
            /// What it returns.
            result: Option<Ty>,
            /// What it takes and returns, in place of the two above.
            prototype: Option<Prototype> => 2,
        },
        /// Gives its `Symbol`.
        10 => CreateGlobal {
            /// The global.
            global: Global,
        },
        /// Adds memory to the current function. Gives its `Symbol`.
        11 => CreateLocal {
            /// Its name.
            name: String,
            /// Its size in bytes.
            size: u64,
            /// Its alignment in bytes.
            align: u64,
        },
        /// Has the program make a call before `main`. Gives `()`.
        12 => CreateConstructor {
            /// Whom to call.
            callee: Symbol,
            /// With what.
            args: Vec<Constant>,
            /// Lower numbers run earlier.
            priority: u32,
        },
        /// Gives the `TypeId` of an integer, a float, a pointer or an array.
        13 => CreateType {
            /// Which.
            shape: crate::Shape,
        },
        /// Lays out a struct. Gives its `TypeId`.
        14 => CreateStruct {
            /// Its tag.
            name: String,
            /// Its fields.
            fields: Vec<Field>,
        },
        /// Reports something as the compiler's own. Gives `()`.
        15 => Diagnose {
            /// An error, or else a warning.
            is_error: bool,
            /// Where.
            location: Location,
            /// What.
            message: String,
        },
        /// Gives the `Definition` of a struct or union.
        16 => Definition {
            /// Any spelling of it.
            ty: TypeId,
        },
        /// Reorders the struct of the current `Layout` event. Gives `()`.
        17 => ReorderFields {
            /// The struct.
            ty: TypeId,
            /// The declared position of each field, from the lowest offset up.
            order: Vec<usize>,
        },
        /// Adds assembly at file scope. Gives `()`.
        18 => AppendAssembly {
            /// Its lines.
            text: String,
        },
        /// As `ReorderFields`, with unused bytes between the fields. Gives `()`.
        19 => SpreadFields {
            /// The struct.
            ty: TypeId,
            /// The declared position of each field, and the least gap before it.
            places: Vec<(usize, u32)>,
        },
        /// The bytes of a global that every read is sure to see. Gives `Option<Bytes>`.
        20 => ConstantBytes {
            /// The global.
            symbol: Symbol,
        },
        /// Applies a script to the current function, whose numbers then mean nothing. Gives `()`.
        21 => Commit {
            /// The script.
            script: Script,
        },
        /// Gives `Option<ValueFacts>`.
        22 => ValueFacts {
            /// Of which integer.
            value: u32,
        },
        /// Gives `Vec<Frequency>`, with one for each block, or none.
        23 => Frequencies,
        /// Gives the parameters and the result of one of the unit's functions, as
        /// `(Vec<Ty>, Option<Ty>)`.
        24 => Signature {
            /// Which.
            symbol: Symbol,
        },
        /// Makes a function the current one. Gives `Option<Snapshot>`: none if no pass may see it.
        /// It and the queries below belong to [`Request::WholeUnit`].
        25 => Open {
            /// Which.
            symbol: Symbol,
        },
        /// Leaves the current function. Gives `()`.
        26 => Close,
        /// Adds a function that only returns. Gives its `Symbol`.
        27 => CreateFunction {
            /// Its name, which gets a suffix.
            name: String,
            /// Its type.
            prototype: Prototype,
        },
        /// Adds a private copy of a function. Gives its `Symbol`.
        28 => CloneFunction {
            /// The original.
            symbol: Symbol,
            /// The parameters that the copy lacks, by position, each with the value that it has.
            bound: Vec<(u32, Constant)>,
            /// The parameters that it takes after the others.
            added: Vec<Passed>,
        },
        /// Gives `()`.
        29 => SetInitializer {
            /// Of which global.
            symbol: Symbol,
            /// Its contents. An unknown part stays as it is.
            contents: Constant,
        },
        /// Gives `()`.
        30 => SetProperty {
            /// Of which function or global.
            symbol: Symbol,
            /// What to set.
            property: Property,
        },
        /// For each part of `Initializer`'s answer that is no aggregate, gives its offset, and what
        /// precedes it in the literal that it points into, as `Vec<(u64, Bytes)>`. It is empty if
        /// the global is not the unit's own.
        31 => InitializerParts {
            /// Of which global.
            symbol: Symbol,
        },
        /// Gives `Vec<NamedField>`, for the current function.
        32 => NamedFields,
    }
}

/// Writes one message: its length as four little-endian bytes, then itself.
pub fn write_frame(out: &mut impl Write, message: &impl Wire) -> io::Result<()> {
    let mut frame = Writer(vec![0; 4]);
    message.write(&mut frame);
    let length = frame.0.len() - 4;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other("a message is larger than 1 GiB"));
    }
    frame.0[..4].copy_from_slice(&(length as u32).to_le_bytes());
    out.write_all(&frame.0)
}

/// Reads one message, or `None` at the end of the input.
pub fn read_frame(input: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut length = [0; 4];
    match input.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other("a message is larger than 1 GiB"));
    }
    let mut frame = Vec::with_capacity(length.min(1 << 20));
    input.take(length as u64).read_to_end(&mut frame)?;
    if frame.len() < length { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(Some(frame)) }
}
