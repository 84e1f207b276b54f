//! A function on its way to a pass, and the edits on their way back.
//!
//! Blocks, ops and values are numbered by the snapshot. A script numbers what it adds from there on.

use crate::{
    Checked, EdgeKind, FloatPredicate, MemoryOrder, OpFlags, Opcode, Predicate, Prototype, Symbol,
    Ty, Update, wire_enum, wire_struct,
};

wire_struct! {
    /// One function, as the host has it.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Snapshot {
        /// Strings that this server has not seen. They extend its table for the unit.
        pub new_strings: Vec<String>,
        /// The function's symbol.
        pub symbol: Symbol,
        /// Its name in the source.
        pub name: String,
        /// Where it is defined.
        pub site: Site,
        /// Its `host` flags.
        pub flags: OpFlags,
        /// The width of a pointer.
        pub pointer_bits: u32,
        /// The widest vector of bytes that the function can compare, or 0.
        pub vector_bytes: u32,
        /// The smallest page of the target, or 0 if that is unknown.
        pub page_bytes: u32,
        /// What it returns.
        pub result: Option<Ty>,
        /// The arguments of each block, the entry first.
        pub blocks: Vec<Vec<Def>>,
        /// The ops; those of one block are in order. Implicit ops with no operands may come at
        /// any time for block 0, and go to its start.
        pub ops: Vec<Op>,
        /// The values whose lives must not be extended.
        pub pinned: Vec<u32>,
    }
}

wire_struct! {
    /// A place in the source.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Site {
        /// The file, as an index into the string table. It means nothing if the line is 0.
        pub file: u32,
        /// The line, or 0.
        pub line: u32,
        /// The column, or 0.
        pub column: u32,
        /// The host's own number for the place, which it gets back in a diagnostic.
        pub handle: u64,
    }
}

wire_struct! {
    /// The definition of a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Def {
        /// Its number.
        pub value: u32,
        /// Its type.
        pub ty: Ty,
    }
}

wire_struct! {
    /// One `host` op.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Op {
        /// Its opcode.
        pub code: Opcode,
        /// Its flags.
        pub flags: OpFlags,
        /// Its block.
        pub block: u32,
        /// Its results.
        pub results: Vec<Def>,
        /// Its operands. In a snapshot, the arguments for each successor follow its own.
        pub operands: Vec<u32>,
        /// Its successors. A script gives them in [`Step::Terminate`] instead.
        pub successors: Vec<u32>,
        /// Its attribute.
        pub detail: Detail,
        /// Its place; unset in a script.
        pub site: Site,
        /// All else that decides its meaning, as an index into the string table.
        pub form: Option<u32> => 2,
        /// The operands that are built into the host's statement, or that must fold to constants.
        pub fixed: Vec<u32> => 2,
        /// The memory that a call or an opaque op is known to touch.
        pub touches: Vec<Touch> => 2,
    }
}

wire_struct! {
    /// One access to memory through an operand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Touch {
        /// The operand that is the address.
        pub operand: u32,
        /// Whether it reads.
        pub reads: bool,
        /// Whether it writes.
        pub writes: bool,
        /// Its size.
        pub bytes: u64,
        /// The operand that is its size, in place of `bytes`.
        pub size_operand: Option<u32>,
    }
}

wire_enum! {
    /// The attribute of an op. Strings are indices: into the unit's table in a snapshot, and
    /// into [`Script::symbols`] in a script.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Detail {
        /// It has none.
        0 => None,
        /// A constant.
        1 => Bits {
            /// Zero-extended.
            bits: u128,
        },
        /// A string literal.
        2 => Bytes {
            /// With the final NUL.
            bytes: crate::Bytes,
        },
        /// What an address, a direct call or an unset value names.
        3 => Symbol {
            /// The symbol.
            name: u32,
        },
        /// How a compare compares.
        4 => Predicate {
            /// The predicate.
            predicate: Predicate,
        },
        /// What an opaque op is.
        5 => What {
            /// The host's word for it.
            name: u32,
        },
        /// The cases of a switch.
        6 => Cases {
            /// The cases.
            cases: Vec<Case>,
        },
        /// The edges of a dispatch.
        7 => Edges {
            /// One for each successor.
            kinds: Vec<EdgeKind>,
        },
        /// How floats are compared.
        8 => FloatPredicate {
            /// The predicate.
            predicate: FloatPredicate,
        },
        /// Which arithmetic may overflow.
        9 => Checked {
            /// The arithmetic.
            operation: Checked,
        },
        /// How memory is accessed.
        10 => Memory {
            /// The alignment in bytes that the op relies on.
            align: u64,
            /// Its order, if it is atomic.
            order: Option<MemoryOrder>,
            /// What an atomic update stores.
            update: Option<Update>,
            /// Where in its first byte a bit-field starts.
            bit_offset: u32,
        },
        /// What a prefetch is for.
        11 => Prefetch {
            /// Whether the memory will be written.
            for_write: bool,
            /// From 0, for one use, to 3, to keep it in every cache.
            locality: u8,
        },
        /// Inline assembly, as GCC writes it.
        12 => Asm {
            /// Its text.
            text: String,
            /// The constraint of each result, and then of each operand.
            constraints: Vec<String>,
            /// What else it changes.
            clobbers: Vec<String>,
        },
    }
}

wire_struct! {
    /// A range of a switch's operand, and where it leads.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Case {
        /// The first value.
        pub low: u128,
        /// The last value.
        pub high: u128,
        /// The position of the successor.
        pub successor: u32,
    }
}

wire_struct! {
    /// All that a pass did to one function.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Script {
        /// The symbols that new ops name.
        pub symbols: Vec<Symbol>,
        /// How many blocks to add.
        pub new_blocks: u32,
        /// How many values the script defines.
        pub new_values: u32,
        /// Arguments to add to blocks, old and new, after those that they have.
        pub new_args: Vec<(u32, Def)>,
        /// A new block that every exception must pass on its way out of the function.
        pub unwind_block: Option<u32>,
        /// The steps, in an order in which each value is defined before it is used.
        pub steps: Vec<Step>,
        /// Ops to delete, terminators included, with the edges of those. None is implicit,
        /// unless it is a terminator.
        pub erased_ops: Vec<u32>,
        /// Blocks that can no longer be reached. What they still hold goes with them.
        pub dead_blocks: Vec<u32>,
        /// Whether old ops may now see other values, or run under other conditions.
        pub changes_values: bool,
    }
}

wire_struct! {
    /// Where a step puts something. Several things at one spot keep the order of their steps.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Spot {
        /// The block.
        pub block: u32,
        /// An op that stays where it is, and is neither implicit nor a terminator. If there is
        /// none, the spot is the end of the block, before its terminator.
        pub before: Option<u32>,
        /// The old op whose source location new code takes; else the function's.
        pub located_at: Option<u32>,
    }
}

wire_struct! {
    /// One edge of a terminator, as it is to be.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Branch {
        /// The block.
        pub target: u32,
        /// All its arguments, old and new.
        pub args: Vec<u32>,
    }
}

wire_enum! {
    /// One step of a script.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Step {
        /// Builds an op that is not a terminator.
        0 => Insert {
            /// Where.
            spot: Spot,
            /// What.
            op: Op,
            /// How a call passes its arguments. Without it, each is a value of unknown sign.
            prototype: Option<Prototype> => 2,
            /// The old op whose handlers take a call's exceptions. If the call ends its block, a
            /// dispatch follows whose edges are the normal one and then those of that op.
            handled_like: Option<u32> => 2,
        },
        /// Moves an old op. A terminator takes its edges along.
        1 => Move {
            /// Where.
            spot: Spot,
            /// Which.
            op: u32,
            /// True if its block was only split, so that all that is known about it still holds.
            follows: bool,
        },
        /// Copies an old op as the snapshot had it. The copy takes the next op number.
        2 => Copy {
            /// Where.
            spot: Spot,
            /// Which.
            op: u32,
            /// The copy's results.
            results: Vec<Def>,
        },
        /// Takes an old arithmetic op from its place: from here on, its result is `value`.
        3 => Redefine {
            /// Where.
            spot: Spot,
            /// Which.
            op: u32,
            /// The new value.
            value: u32,
        },
        /// Changes one of the own operands of an op that is in place and is not arithmetic.
        4 => SetOperand {
            /// Which op.
            op: u32,
            /// Which operand.
            index: u32,
            /// The new value.
            value: u32,
        },
        /// Changes one edge of an old terminator.
        5 => SetBranch {
            /// Which terminator.
            op: u32,
            /// Which edge.
            index: u32,
            /// Its target and arguments.
            branch: Branch,
        },
        /// Ends a block that has no terminator.
        6 => Terminate {
            /// Where.
            spot: Spot,
            /// What, with its own operands only.
            op: Op,
            /// Its edges. Two may have one target.
            branches: Vec<Branch>,
        },
        /// Has a call that is in place call another function, in the same way. Later steps number
        /// its operands as those of a direct call.
        7 => SetCallee {
            /// Which call.
            op: u32,
            /// The function, which is declared with the call's own type if the unit lacks it.
            callee: Symbol,
        },
    }
}
