//! A function on its way to a pass, and the edits on their way back.
//!
//! Blocks, ops and values are numbered by the snapshot. A script numbers what it adds from there on.

use crate::{Symbol, wire_enum, wire_struct};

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
        pub flags: u32,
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

wire_enum! {
    /// The type of a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Ty {
        /// An integer.
        0 => Int {
            /// From 1 to 128.
            bits: u32,
        },
        /// A pointer into the default address space.
        1 => Ptr,
        /// IEEE binary32.
        2 => F32,
        /// IEEE binary64.
        3 => F64,
        /// A vector of integers; a mask if they have one bit.
        4 => Vector {
            /// How many integers.
            lanes: u32,
            /// The width of each.
            bits: u32,
        },
        /// Any other type. A script can only name one that a snapshot has named.
        5 => Opaque {
            /// The host's word for it, as an index into the string table.
            name: u32,
        },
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
        pub code: u8,
        /// Its flags.
        pub flags: u32,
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
            /// The predicate's number.
            predicate: u8,
        },
        /// What an opaque op is.
        5 => What {
            /// The host's word for it.
            name: u32,
        },
        /// The cases of a switch.
        6 => Cases {
            /// The first and last value of each, and the position of its successor.
            cases: Vec<((u128, u128), u32)>,
        },
        /// The edges of a dispatch.
        7 => Edges {
            /// 0 for normal, 1 for fixed, 2 for abnormal.
            kinds: Vec<u8>,
        },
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
    }
}
