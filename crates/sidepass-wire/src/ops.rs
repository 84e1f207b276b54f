//! The table of the `host` dialect: every op, flag and word, with its number.
//!
//! The IR's enums, its verifier, the wire and the shims' C++ header all derive from it. Released
//! pass binaries and recordings hold these numbers, so rows are only ever added at the end.
//!
//! An op's row gives its number, its names, its [`Class`](crate::Class), its type rule from
//! `op_rules.rs`, its [`OpTraits`](crate::OpTraits), and the [`Detail`](crate::Detail) that it needs.

/// Hands the table to another macro.
#[macro_export]
macro_rules! host_table { ($consumer:ident) => { $consumer! {
    ops {
        /// A function. Its one region starts with a block that takes the parameters.
        0 Func "func" Function UNCHECKED [ORIGINAL READS WRITES MAY_TRAP MAY_THROW MAY_NOT_RETURN];
        /// An integer, a float or a fixed address.
        1 Const "const" Leaf CONSTANT [FREE] with Bits;
        /// The value of a variable that was never set.
        2 Undef "undef" Leaf ONE_VALUE [FREE];
        /// The address of a function, a global or a local.
        3 Address "address" Leaf POINTER [FREE] with Symbol;
        /// The address of a string literal.
        4 String "string" Leaf POINTER [FREE] with Bytes;
        /// The sum of two integers.
        5 Add "add" Arithmetic INTEGERS [COMMUTATIVE];
        /// The difference of two integers.
        6 Sub "sub" Arithmetic INTEGERS [];
        /// The product of two integers.
        7 Mul "mul" Arithmetic INTEGERS [COMMUTATIVE];
        /// Signed division, rounded toward zero.
        8 SDiv "sdiv" Arithmetic INTEGERS [DIVISION];
        /// Unsigned division.
        9 UDiv "udiv" Arithmetic INTEGERS [DIVISION];
        /// The remainder of signed division.
        10 SRem "srem" Arithmetic INTEGERS [DIVISION];
        /// The remainder of unsigned division.
        11 URem "urem" Arithmetic INTEGERS [DIVISION];
        /// Bitwise and.
        12 And "and" Arithmetic INTEGERS [COMMUTATIVE];
        /// Bitwise or.
        13 Or "or" Arithmetic INTEGERS [COMMUTATIVE];
        /// Bitwise exclusive or.
        14 Xor "xor" Arithmetic INTEGERS [COMMUTATIVE];
        /// A shift to the left.
        15 Shl "shl" Arithmetic SHIFT [SHIFT];
        /// A shift to the right that fills with zeros.
        16 LShr "lshr" Arithmetic SHIFT [SHIFT];
        /// A shift to the right that fills with the sign.
        17 AShr "ashr" Arithmetic SHIFT [SHIFT];
        /// The lesser of two signed integers.
        18 SMin "smin" Arithmetic INTEGERS [COMMUTATIVE];
        /// The greater of two signed integers.
        19 SMax "smax" Arithmetic INTEGERS [COMMUTATIVE];
        /// The lesser of two unsigned integers.
        20 UMin "umin" Arithmetic INTEGERS [COMMUTATIVE];
        /// The greater of two unsigned integers.
        21 UMax "umax" Arithmetic INTEGERS [COMMUTATIVE];
        /// The sum of two floats.
        22 FAdd "fadd" Arithmetic FLOATS [FLOAT];
        /// The difference of two floats.
        23 FSub "fsub" Arithmetic FLOATS [FLOAT];
        /// The product of two floats.
        24 FMul "fmul" Arithmetic FLOATS [FLOAT];
        /// The quotient of two floats.
        25 FDiv "fdiv" Arithmetic FLOATS [FLOAT];
        /// A comparison of two integers or two pointers.
        26 Compare "compare" Arithmetic COMPARE [] with Predicate;
        /// The second operand if the first is true, else the third.
        27 Select "select" Arithmetic SELECT [];
        /// Its operand. A cast that changes no bits looks like this.
        28 Copy "copy" Arithmetic COPY [CAST FREE];
        /// A wider integer, filled with zeros.
        29 ZeroExtend "zero_extend" Arithmetic WIDEN [CAST];
        /// A wider integer, filled with the sign.
        30 SignExtend "sign_extend" Arithmetic WIDEN [CAST];
        /// The low bits of an integer.
        31 Truncate "truncate" Arithmetic NARROW [CAST];
        /// A pointer as an integer of its width.
        32 PtrToInt "ptr_to_int" Arithmetic TO_WORD [CAST FREE];
        /// An integer of a pointer's width as a pointer.
        33 IntToPtr "int_to_ptr" Arithmetic TO_POINTER [CAST FREE];
        /// A pointer plus a number of bytes.
        34 Offset "offset" Arithmetic OFFSET [];
        /// The number of zeros below the lowest set bit. One must be set.
        35 TrailingZeros "trailing_zeros" Arithmetic BIT_COUNT [PARTIAL];
        /// The number of zeros above the highest set bit. One must be set.
        36 LeadingZeros "leading_zeros" Arithmetic BIT_COUNT [PARTIAL];
        /// Reads memory.
        37 Load "load" Statement LOAD [READS];
        /// Writes its second operand to the address in its first.
        38 Store "store" Statement STORE [WRITES];
        /// The object at an address loses its contents, as at the end of its scope.
        39 Kill "kill" Statement KILL [WRITES ORIGINAL];
        /// The same pointer, of which the optimizer knows nothing.
        40 Hide "hide" Arithmetic HIDE [];
        /// Reads at an offset from a hidden pointer, perhaps past the object.
        41 SpeculativeLoad "speculative_load" Statement LOAD_AT [READS MAY_TRAP];
        /// The mask of the lanes in which two vectors are equal.
        42 VectorEq "vector_eq" Arithmetic COMPARE_LANES [COMMUTATIVE];
        /// Whether every lane of one or two masks is set.
        43 MaskAll "mask_all" Arithmetic TEST_MASKS [];
        /// The lowest clear lane of one or two masks. One must be clear.
        44 MaskFirstClear "mask_first_clear" Arithmetic FIND_LANE [PARTIAL];
        /// Calls a function.
        45 Call "call" Statement CALL [];
        /// Whatever the dialect does not model, with its true operands and effects.
        46 Opaque "opaque" Statement UNCHECKED [ORIGINAL];
        /// Goes to its successor.
        47 Br "br" Terminator(1, 1) NO_OPERAND [];
        /// Goes to its first successor if the operand is true, else to its second.
        48 CondBr "cond_br" Terminator(2, 2) BRANCH [];
        /// Goes to the successor of the matching case, or else to the first.
        49 Switch "switch" Terminator(1, MANY) SWITCH [] with Cases;
        /// Goes where the op before it decided: on, to a handler, or to a label.
        50 Dispatch "dispatch" Terminator(1, MANY) NO_OPERAND [] with Edges;
        /// Returns, with a value or none.
        51 Return "return" Terminator(0, 0) RETURN [];
        /// Lets the current exception leave the function.
        52 Resume "resume" Terminator(0, 0) NO_OPERAND [MAY_THROW];
        /// Is never reached.
        53 Unreachable "unreachable" Terminator(0, 0) NO_OPERAND [];
        /// A vector with an integer in every lane.
        54 VectorSplat "vector_splat" Arithmetic SPLAT [];
        /// The sums of the lanes of two vectors.
        55 VectorAdd "vector_add" Arithmetic LANES [COMMUTATIVE];
        /// The differences of the lanes of two vectors.
        56 VectorSub "vector_sub" Arithmetic LANES [];
        /// Each lane shifted to the right by that of the second vector, and filled with zeros.
        57 VectorLShr "vector_lshr" Arithmetic LANES [PARTIAL];
        /// Bitwise and, of two vectors or two masks.
        58 VectorAnd "vector_and" Arithmetic LANES_OR_MASKS [COMMUTATIVE];
        /// Bitwise or, of two vectors or two masks.
        59 VectorOr "vector_or" Arithmetic LANES_OR_MASKS [COMMUTATIVE];
        /// Bitwise exclusive or, of two vectors or two masks.
        60 VectorXor "vector_xor" Arithmetic LANES_OR_MASKS [COMMUTATIVE];
        /// The mask of the bytes of those lanes in which a comparison holds.
        61 VectorCompare "vector_compare" Arithmetic ORDER_LANES [] with Predicate;
        /// For each lane, which must be below 16, that byte of a table.
        62 VectorLookup "vector_lookup" Arithmetic LOOK_UP_LANES [PARTIAL] with Bytes;
        /// The opposite of a mask.
        63 MaskNot "mask_not" Arithmetic ONE_MASK [];
        /// The highest clear lane of one or two masks. One must be clear.
        64 MaskLastClear "mask_last_clear" Arithmetic FIND_LANE [PARTIAL];
        /// A comparison of two floats.
        65 FCompare "fcompare" Arithmetic COMPARE_FLOATS [FLOAT] with FloatPredicate;
        /// A float with its sign flipped.
        66 FNeg "fneg" Arithmetic ONE_FLOAT [];
        /// `a * b + c` of floats, rounded once.
        67 FMulAdd "fma" Arithmetic THREE_FLOATS [FLOAT];
        /// A float as a float of the other width.
        68 FConvert "fconvert" Arithmetic FLOAT_TO_FLOAT [FLOAT];
        /// A signed integer as a float.
        69 SIntToFloat "sint_to_float" Arithmetic TO_FLOAT [FLOAT];
        /// An unsigned integer as a float.
        70 UIntToFloat "uint_to_float" Arithmetic TO_FLOAT [FLOAT];
        /// A float as a signed integer, rounded toward zero. It must fit.
        71 FloatToSInt "float_to_sint" Arithmetic FROM_FLOAT [FLOAT PARTIAL];
        /// A float as an unsigned integer, rounded toward zero. It must fit.
        72 FloatToUInt "float_to_uint" Arithmetic FROM_FLOAT [FLOAT PARTIAL];
        /// The bits of a float as an integer, or the reverse.
        73 BitCast "bit_cast" Arithmetic BIT_CAST [];
        /// The number of set bits.
        74 PopCount "pop_count" Arithmetic BIT_COUNT [];
        /// An integer with its bytes in reverse order.
        75 ByteSwap "byte_swap" Arithmetic BYTE_SWAP [];
        /// A rotation to the left, by a count modulo the width.
        76 RotateLeft "rotate_left" Arithmetic ROTATE [];
        /// A rotation to the right, by a count modulo the width.
        77 RotateRight "rotate_right" Arithmetic ROTATE [];
        /// Whether a sum, a difference or a product of two integers does not fit their type.
        78 Overflows "overflows" Arithmetic OVERFLOWS [] with Checked;
        /// Its first operand, which mostly equals the second.
        79 Expect "expect" Arithmetic INTEGERS [FREE];
        /// Reads a bit-field.
        80 LoadBits "load_bits" Statement LOAD_BITS [READS ORIGINAL] with Memory;
        /// Writes a bit-field.
        81 StoreBits "store_bits" Statement STORE_BITS [WRITES ORIGINAL] with Memory;
        /// Copies to its first operand from its second, which are equal or do not overlap.
        82 MemCopy "mem_copy" Statement TRANSFER [READS WRITES];
        /// Copies to its first operand from its second, which may overlap.
        83 MemMove "mem_move" Statement TRANSFER [READS WRITES];
        /// Fills memory with one byte.
        84 MemFill "mem_fill" Statement FILL [WRITES];
        /// Takes a number of bytes from the stack.
        85 Alloca "alloca" Statement TO_POINTER [WRITES MAY_TRAP] with Memory;
        /// Changes an integer in memory in one atomic step, and gives its old value.
        86 AtomicUpdate "atomic_update" Statement UPDATE [READS WRITES] with Memory;
        /// Atomically stores its third operand if memory holds its second, and gives the old value.
        87 CompareExchange "compare_exchange" Statement EXCHANGE [READS WRITES] with Memory;
        /// Orders accesses to memory between threads.
        88 Fence "fence" Statement NO_OPERAND [READS WRITES] with Memory;
        /// Hints that memory will soon be used. Any address is harmless.
        89 Prefetch "prefetch" Statement KILL [] with Prefetch;
        /// Stops the program.
        90 Trap "trap" Statement NO_OPERAND [WRITES MAY_TRAP MAY_NOT_RETURN];
        /// Where the function will return to.
        91 ReturnAddress "return_address" Statement POINTER [READS];
        /// The address of the function's frame.
        92 FrameAddress "frame_address" Statement POINTER [READS];
        /// Inline assembly that a pass has built.
        93 Asm "asm" Statement ASSEMBLY [] with Asm;
    }
    flags {
        /// It reads memory.
        0 READS;
        /// It writes memory, or has another effect.
        1 WRITES;
        /// It faults for some operands.
        2 MAY_TRAP;
        /// It may raise an exception. Of a function: its callers are ready for one.
        3 MAY_THROW;
        /// It may exit, jump away or run for ever.
        4 MAY_NOT_RETURN;
        /// Signed overflow is undefined.
        5 NO_SIGNED_WRAP;
        /// Unsigned overflow is undefined.
        6 NO_UNSIGNED_WRAP;
        /// A pointer that leaves its object is undefined.
        7 IN_BOUNDS;
        /// The access is volatile.
        8 VOLATILE;
        /// The access is atomic.
        9 ATOMIC;
        /// It spells out a part of the host's next statement, such as a constant or an address,
        /// and costs nothing of its own.
        10 IMPLICIT;
        /// Only implicit ops may come before it in its block.
        11 STARTS_BLOCK;
        /// Only the terminator may come after it in its block.
        12 ENDS_BLOCK;
        /// The call's last operand is not an argument, but the memory that takes its result.
        13 RESULT_IN_MEMORY;
        /// The branch mostly takes its first successor.
        14 LIKELY;
        /// The branch mostly takes its second successor.
        15 UNLIKELY;
        /// The function was declared `inline`.
        16 DECLARED_INLINE;
        /// The function must be inlined.
        17 ALWAYS_INLINE;
        /// The function must not be inlined.
        18 NEVER_INLINE;
        /// The function is compiled with a sanitizer, or with memory tagging.
        19 SANITIZED;
        /// The function is optimized for size.
        20 OPTIMIZE_SIZE;
        /// The function must not be instrumented: its author said so, or it may run before the
        /// program is relocated.
        21 NO_INSTRUMENT;
        /// The function is compiled for a big-endian target.
        22 BIG_ENDIAN;
        /// The compiler wrote the function.
        23 ARTIFICIAL;
        /// The function is compiled for a target on which `vector_lookup` is one instruction.
        24 BYTE_SHUFFLE;
        /// The program needs this call to be a tail call, so only a return may follow it.
        25 MUST_TAIL;
        /// The subtraction is of two pointers into one object, so its result points nowhere.
        26 POINTER_DIFFERENCE;
        /// The compiler can take no edit to the function at this place.
        27 FROZEN;
    }
    /// How two integers or pointers are compared. Each predicate stands beside its negation.
    words Predicate {
        /// `==`.
        0 Eq "eq";
        /// `!=`.
        1 Ne "ne";
        /// Unsigned `<`.
        2 Ult "ult";
        /// Unsigned `>=`.
        3 Uge "uge";
        /// Unsigned `>`.
        4 Ugt "ugt";
        /// Unsigned `<=`.
        5 Ule "ule";
        /// Signed `<`.
        6 Slt "slt";
        /// Signed `>=`.
        7 Sge "sge";
        /// Signed `>`.
        8 Sgt "sgt";
        /// Signed `<=`.
        9 Sle "sle";
    }
    /// How far an edge can be edited.
    words EdgeKind {
        /// It can be split, or led elsewhere.
        0 Normal "normal";
        /// An exception or an `asm goto` takes it. Only its arguments can change.
        1 Fixed "fixed";
        /// A computed goto or a `longjmp` takes it. Nothing about it can change.
        2 Abnormal "abnormal";
    }
    /// How two floats are compared. With a NaN, those that start with `U` hold and the others do not.
    words FloatPredicate {
        /// `==`.
        0 Oeq "oeq";
        /// `!=`.
        1 Une "une";
        /// `<`.
        2 Olt "olt";
        /// `!(a < b)`.
        3 Uge "uge";
        /// `>`.
        4 Ogt "ogt";
        /// `!(a > b)`.
        5 Ule "ule";
        /// `<=`.
        6 Ole "ole";
        /// `!(a <= b)`.
        7 Ugt "ugt";
        /// `>=`.
        8 Oge "oge";
        /// `!(a >= b)`.
        9 Ult "ult";
        /// `a < b || a > b`.
        10 One "one";
        /// `!(a < b || a > b)`.
        11 Ueq "ueq";
        /// Neither is NaN.
        12 Ord "ord";
        /// One is NaN.
        13 Uno "uno";
    }
    /// The arithmetic that [`Opcode::Overflows`] asks about.
    words Checked {
        /// Signed `+`.
        0 SAdd "sadd";
        /// Signed `-`.
        1 SSub "ssub";
        /// Signed `*`.
        2 SMul "smul";
        /// Unsigned `+`.
        3 UAdd "uadd";
        /// Unsigned `-`.
        4 USub "usub";
        /// Unsigned `*`.
        5 UMul "umul";
    }
    /// How an atomic op orders the accesses around it, as in C.
    words MemoryOrder {
        /// `memory_order_relaxed`.
        0 Relaxed "relaxed";
        /// `memory_order_acquire`.
        1 Acquire "acquire";
        /// `memory_order_release`.
        2 Release "release";
        /// `memory_order_acq_rel`.
        3 AcquireRelease "acq_rel";
        /// `memory_order_seq_cst`.
        4 Sequential "seq_cst";
    }
    /// What [`Opcode::AtomicUpdate`] stores.
    words Update {
        /// Its operand.
        0 Exchange "exchange";
        /// The old value plus its operand.
        1 Add "add";
        /// The old value minus its operand.
        2 Sub "sub";
        /// The bitwise and of the two.
        3 And "and";
        /// The bitwise or of the two.
        4 Or "or";
        /// The bitwise exclusive or of the two.
        5 Xor "xor";
    }
}}}
