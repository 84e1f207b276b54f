//! The kinds of `host` op.

use crate::{Id, Module, Name, Op};

macro_rules! opcodes {
    ($($(#[$doc:meta])* $variant:ident $text:literal)*) => {
        /// The kind of a `host` op.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode { $($(#[$doc])* $variant,)* }

        impl Opcode {
            /// Every opcode.
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];

            /// The op's name as text, such as `host.add`.
            pub const fn as_str(self) -> &'static str {
                match self { $(Opcode::$variant => concat!("host.", $text),)* }
            }
        }
    };
}

opcodes! {
    /// A function. Its one region starts with a block that takes the parameters.
    Func "func"
    /// An integer, a float or a fixed address.
    Const "const"
    /// The value of a variable that was never set.
    Undef "undef"
    /// The address of a function, a global or a local.
    Address "address"
    /// The address of a string literal.
    String "string"
    /// The sum of two integers.
    Add "add"
    /// The difference of two integers.
    Sub "sub"
    /// The product of two integers.
    Mul "mul"
    /// Signed division, rounded toward zero.
    SDiv "sdiv"
    /// Unsigned division.
    UDiv "udiv"
    /// The remainder of signed division.
    SRem "srem"
    /// The remainder of unsigned division.
    URem "urem"
    /// Bitwise and.
    And "and"
    /// Bitwise or.
    Or "or"
    /// Bitwise exclusive or.
    Xor "xor"
    /// A shift to the left.
    Shl "shl"
    /// A shift to the right that fills with zeros.
    LShr "lshr"
    /// A shift to the right that fills with the sign.
    AShr "ashr"
    /// The lesser of two signed integers.
    SMin "smin"
    /// The greater of two signed integers.
    SMax "smax"
    /// The lesser of two unsigned integers.
    UMin "umin"
    /// The greater of two unsigned integers.
    UMax "umax"
    /// The sum of two floats.
    FAdd "fadd"
    /// The difference of two floats.
    FSub "fsub"
    /// The product of two floats.
    FMul "fmul"
    /// The quotient of two floats.
    FDiv "fdiv"
    /// A comparison of two integers or two pointers.
    Compare "compare"
    /// The second operand if the first is true, else the third.
    Select "select"
    /// Its operand. A cast that changes no bits looks like this.
    Copy "copy"
    /// A wider integer, filled with zeros.
    ZeroExtend "zero_extend"
    /// A wider integer, filled with the sign.
    SignExtend "sign_extend"
    /// The low bits of an integer.
    Truncate "truncate"
    /// A pointer as an integer of its width.
    PtrToInt "ptr_to_int"
    /// An integer of a pointer's width as a pointer.
    IntToPtr "int_to_ptr"
    /// A pointer plus a number of bytes.
    Offset "offset"
    /// The number of zeros below the lowest set bit. One must be set.
    TrailingZeros "trailing_zeros"
    /// The number of zeros above the highest set bit. One must be set.
    LeadingZeros "leading_zeros"
    /// Reads memory.
    Load "load"
    /// Writes its second operand to the address in its first.
    Store "store"
    /// The object at an address loses its contents, as at the end of its scope.
    Kill "kill"
    /// The same pointer, of which the optimizer knows nothing.
    Hide "hide"
    /// Reads at an offset from a hidden pointer, perhaps past the object.
    SpeculativeLoad "speculative_load"
    /// The mask of the lanes in which two vectors are equal.
    VectorEq "vector_eq"
    /// Whether every lane of one or two masks is set.
    MaskAll "mask_all"
    /// The lowest clear lane of one or two masks. One must be clear.
    MaskFirstClear "mask_first_clear"
    /// Calls a function.
    Call "call"
    /// Whatever the dialect does not model, with its true operands and effects.
    Opaque "opaque"
    /// Goes to its successor.
    Br "br"
    /// Goes to its first successor if the operand is true, else to its second.
    CondBr "cond_br"
    /// Goes to the successor of the matching case, or else to the first.
    Switch "switch"
    /// Goes where the op before it decided: on, to a handler, or to a label.
    Dispatch "dispatch"
    /// Returns, with a value or none.
    Return "return"
    /// Lets the current exception leave the function.
    Resume "resume"
    /// Is never reached.
    Unreachable "unreachable"
}

impl Opcode {
    /// The kind of an op, or `None` if it is of another dialect.
    pub fn of(module: &Module, op: Op) -> Option<Opcode> {
        Self::ALL.get(module.op_name(op).index()).copied()
    }

    /// The op's name, which has the same id in every module.
    pub fn name(self) -> Name {
        Name::from_index(self as usize)
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(self, Br | CondBr | Switch | Dispatch | Return | Resume | Unreachable)
    }

    /// Whether it is an integer division or remainder.
    pub fn is_division(self) -> bool {
        matches!(self, Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem)
    }

    /// Whether its result follows from its operands alone, by a rule that the dialect states.
    pub fn is_arithmetic(self) -> bool {
        let touches_memory = matches!(
            self,
            Opcode::Load | Opcode::Store | Opcode::Kill | Opcode::SpeculativeLoad | Opcode::Call
        );
        !(touches_memory || self.is_terminator() || matches!(self, Opcode::Func | Opcode::Opaque))
    }
}
