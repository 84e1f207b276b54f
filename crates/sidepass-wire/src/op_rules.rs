//! The type rules that the rows of `ops.rs` name.

use Slot::*;

/// What types an op takes and gives. A terminator's arguments for its successors do not count.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Its operands.
    pub takes: &'static [Slot],
    /// Its results.
    pub gives: &'static [Slot],
    /// The rule in words, which continue the op's name.
    pub words: &'static str,
}

/// The types that one operand or result may have. A number is the position of an operand.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// Any type.
    Any,
    /// An integer.
    Int,
    /// An integer of one of these widths.
    Bits(&'static [u32]),
    /// The integer that is as wide as a pointer.
    Word,
    /// `f32` or `f64`.
    Float,
    /// A pointer.
    Ptr,
    /// Any of these.
    Either(&'static [Slot]),
    /// A type that fills its bytes in memory, as `i1` does not.
    Stored,
    /// A vector of bytes.
    ByteVector,
    /// A vector of integers of 1, 2, 4 or 8 bytes.
    IntVector,
    /// A vector whose lanes have the type of that operand.
    VectorOf(usize),
    /// A vector of `i1`.
    Mask,
    /// A mask with a lane for each byte of that operand.
    MaskOf(usize),
    /// The type of that operand, which must have 16 lanes.
    OtherHalf(usize),
    /// The type of that operand.
    Same(usize),
    /// An integer that is wider than that operand.
    Wider(usize),
    /// An integer that is narrower than that operand.
    Narrower(usize),
    /// The integer as wide as that operand if it is a float, and the reverse.
    SameBits(usize),
    /// The function's result type.
    Returned,
    /// One such, or none. It comes last.
    Optional(&'static Slot),
    /// Any number of such. It comes last.
    Many(&'static Slot),
}

impl Slot {
    /// The fewest and the most values that fill these slots.
    pub fn counts(slots: &[Slot]) -> (usize, usize) {
        match slots.last() {
            Some(Optional(_)) => (slots.len() - 1, slots.len()),
            Some(Many(_)) => (slots.len() - 1, usize::MAX),
            _ => (slots.len(), slots.len()),
        }
    }
}

const I1: Slot = Bits(&[1]);
const I32: Slot = Bits(&[32]);
const WHOLE: Slot = Bits(&[8, 16, 32, 64]);
const SCALAR: Slot = Either(&[Int, Float, Ptr]);

macro_rules! rules {
    ($($name:ident $takes:tt -> $gives:tt $words:literal;)*) => {
        $(pub const $name: Rule = Rule { takes: &$takes, gives: &$gives, words: $words };)*
    };
}

rules! {
    UNCHECKED [Many(&Any)] -> [Many(&Any)] "has any type";
    CONSTANT [] -> [SCALAR] "gives an integer, a float or a pointer";
    ONE_VALUE [] -> [Any] "gives one value";
    POINTER [] -> [Ptr] "gives a pointer";
    INTEGERS [Int, Same(0)] -> [Same(0)] "needs one integer type";
    SHIFT [Int, Int] -> [Same(0)] "shifts an integer by an integer";
    FLOATS [Float, Same(0)] -> [Same(0)] "needs one float type";
    COMPARE [Either(&[Int, Ptr]), Same(0)] -> [I1] "compares two integers of one type, or two pointers";
    SELECT [I1, SCALAR, Same(1)] -> [Same(1)] "takes an i1 and two scalars of one type";
    COPY [Any] -> [Same(0)] "keeps the type";
    WIDEN [Int] -> [Wider(0)] "makes an integer wider";
    NARROW [Int] -> [Narrower(0)] "makes an integer narrower";
    TO_WORD [Ptr] -> [Word] "turns a pointer into an integer of its width";
    TO_POINTER [Word] -> [Ptr] "takes an integer of a pointer's width";
    OFFSET [Ptr, Word] -> [Ptr] "takes a pointer and an integer of its width";
    BIT_COUNT [Bits(&[32, 64])] -> [Same(0)] "works on i32 or i64";
    LOAD [Ptr] -> [Stored] "reads whole bytes through a pointer";
    STORE [Ptr, Stored] -> [] "writes whole bytes through a pointer";
    KILL [Ptr] -> [] "takes a pointer";
    CALL [Many(&Any)] -> [Optional(&Any)] "gives at most one value";
    NO_OPERAND [] -> [] "takes no operand of its own";
    BRANCH [I1] -> [] "branches on an i1";
    SWITCH [Int] -> [] "branches on an integer";
    RETURN [Optional(&Returned)] -> [] "returns the function's result type";
    COMPARE_FLOATS [Float, Same(0)] -> [I1] "compares two floats of one type";
    ONE_FLOAT [Float] -> [Same(0)] "needs one float type";
    THREE_FLOATS [Float, Same(0), Same(0)] -> [Same(0)] "needs one float type";
    FLOAT_TO_FLOAT [Float] -> [Float] "turns a float into a float";
    TO_FLOAT [Int] -> [Float] "turns an integer into a float";
    FROM_FLOAT [Float] -> [Int] "turns a float into an integer";
    BIT_CAST [Either(&[Int, Float])] -> [SameBits(0)] "turns a float into an integer of its width, or the reverse";
    BYTE_SWAP [Bits(&[16, 32, 64])] -> [Same(0)] "works on i16, i32 or i64";
    ROTATE [WHOLE, Int] -> [Same(0)] "rotates an integer of 1, 2, 4 or 8 bytes by an integer";
    OVERFLOWS [WHOLE, Same(0)] -> [I1] "turns two integers of 1, 2, 4 or 8 bytes into an i1";
    LOAD_BITS [Ptr] -> [Int] "reads an integer through a pointer";
    STORE_BITS [Ptr, Int] -> [] "writes an integer through a pointer";
    TRANSFER [Ptr, Ptr, Word] -> [] "takes two pointers and a number of bytes";
    FILL [Ptr, Bits(&[8]), Word] -> [] "takes a pointer, an i8 and a number of bytes";
    UPDATE [Ptr, WHOLE] -> [Optional(&Same(1))] "takes a pointer and an integer of 1, 2, 4 or 8 bytes";
    EXCHANGE [Ptr, WHOLE, Same(1)] -> [Optional(&Same(1))] "takes a pointer and two integers of 1, 2, 4 or 8 bytes";
    ASSEMBLY [Many(&SCALAR)] -> [Many(&SCALAR)] "takes and gives integers, floats and pointers";

    HIDE [Ptr] -> [Ptr] "takes and gives a pointer";
    LOAD_AT [Ptr, Word] -> [Stored] "reads whole bytes at an offset from a pointer";
    COMPARE_LANES [ByteVector, Same(0)] -> [MaskOf(0)] "turns two vectors of bytes into a mask";
    SPLAT [Bits(&[8, 16, 32, 64])] -> [VectorOf(0)] "turns an integer of 1, 2, 4 or 8 bytes into a vector of them";
    LANES [IntVector, Same(0)] -> [Same(0)] "needs one type of vector";
    LANES_OR_MASKS [Either(&[IntVector, Mask]), Same(0)] -> [Same(0)] "needs one type of vector or mask";
    ORDER_LANES [IntVector, Same(0)] -> [MaskOf(0)] "turns two vectors into a mask of their bytes";
    LOOK_UP_LANES [ByteVector] -> [Same(0)] "works on a vector of bytes";
    ONE_MASK [Mask] -> [Same(0)] "works on a mask";
    TEST_MASKS [Mask, Optional(&OtherHalf(0))] -> [I1] "turns a mask, or two of 16 lanes, into an i1";
    FIND_LANE [Mask, Optional(&OtherHalf(0))] -> [I32] "turns a mask, or two of 16 lanes, into an i32";
}
