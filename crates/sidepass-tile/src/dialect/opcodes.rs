//! What follows from an opcode: its core type, and what a pass may do to it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::CoreType;

const VECTOR: &str = "\
    ABS ACOS ACOSH ADD ADDS ADD_BRC ASIN ASINH ATAN ATAN2 ATANH AXPY BITWISEAND BITWISEANDS \
    BITWISELEFTSHIFT BITWISELEFTSHIFTS BITWISENOT BITWISEOR BITWISEORS BITWISERIGHTSHIFT \
    BITWISERIGHTSHIFTS BITWISEXOR BITWISEXORS BRCB CAST CEIL CMP CMPS COMPACT COMP_SWAP CONCAT \
    COPYSIGN COS COSH CUM_PROD CUM_SUM DEINTERLEAVE DEINTERLEAVE_SINGLE DEQUANTIZE DIV DIVS \
    DIV_BRC ERF ERFC EXP EXP2 EXPAND EXPANDEXPDIF EXPM1 FILLPAD FLOOR FLOORDIV FLOORDIVS FUSED_OP \
    GATHER_ELEMENT GATHER_FROM_UB GATHER_MASK GATHER_MASK_BUILDIN GCD GCDS GCD_BRC HYPOT INDEX_ADD \
    INDEX_ADD_UB INTERLEAVE ISFINITE ISNAN LN LOGICALAND LOGICALNOT LReLU Log1p MAXIMUM MAXS \
    MAX_BRC MAX_POOL MERGE MINIMUM MINS MIN_BRC MOD MODS MUL MULS MUL_BRC NEG ONEHOT \
    ONLINE_SOFTMAX ONLINE_SOFTMAX_UPDATE PACK PAD PAIRARGMAX PAIRARGMIN PAIRMAX PAIRMIN PAIRPROD \
    PAIRSUM PERMUTE PERMUTE_ELEMENT POW POWS PRELU QUANTIZE_ASYM QUANTIZE_SYM QUANT_MX RANGE \
    RECIPROCAL REGISTER_COPY REG_ALLOC RELU REM REMRS REMS ROUND ROWARGMAXWITHVALUE_LINE \
    ROWARGMAXWITHVALUE_SINGLE ROWARGMAX_SINGLE ROWARGMINWITHVALUE_LINE ROWARGMINWITHVALUE_SINGLE \
    ROWARGMIN_SINGLE ROWEXPMAX ROWEXPSUM ROWMAX ROWMAXLINE ROWMAX_COMBINE_AXIS_SINGLE \
    ROWMAX_SINGLE ROWMINLINE ROWMIN_SINGLE ROWPRODLINE ROWPROD_SINGLE ROWSUM ROWSUMLINE \
    ROWSUM_COMBINE_AXIS_SINGLE ROWSUM_SINGLE RSQRT SBITWISELEFTSHIFT SBITWISERIGHTSHIFT SCATTER \
    SCATTER_ELEMENT SHMEM_GET SHMEM_GET_GM2UB SHMEM_LOAD SHMEM_PUT SHMEM_PUT_UB2GM SHMEM_SET \
    SHMEM_SIGNAL SHMEM_STORE SIGN SIGNBIT SIN SINH SORT SQRT SUB SUBS SUB_BRC S_ADD S_ADDS S_DIV \
    S_DIVS S_MAX S_MAXS S_MIN S_MINS S_MUL S_MULS S_SUB S_SUBS TAN TANH TOPK_EXTRACT TOPK_MERGE \
    TOPK_SORT TRIUL TRUNC UB_ALLOC UB_COPY_IN UB_COPY_L1 UB_COPY_L1_ND UB_COPY_ND2NZ UB_COPY_OUT \
    UB_TO_UB UNIFORM UNPACK VEC_DUP WHERE_SS WHERE_ST WHERE_TS WHERE_TT";

const CUBE: &str = "\
    A_MULACC_B A_MULACC_Bt A_MUL_B A_MUL_Bt At_MUL_B At_MUL_Bt BT_ALLOC CONCAT_C CONV CONV2D \
    CONV3D CONV_ADD CONV_D2S FIX_ALLOC FIX_COPY_IN FIX_COPY_IN_ELT_ANTIQ FIX_COPY_IN_MTE2_ANTIQ \
    FIX_COPY_IN_QUANT_POST FIX_COPY_IN_QUANT_PRE FIX_COPY_IN_RELU_POST FIX_COPY_IN_RELU_PRE \
    GATHER_IN_L1 IMG2COL L0AMX_ALLOC L0A_ALLOC L0BMX_ALLOC L0B_ALLOC L0C_ALLOC L0C_COPY_L1 \
    L0C_COPY_OUT L0C_COPY_OUT_CONV L0C_COPY_UB L0C_COPY_UB_DUAL_DST L0C_RESHAPE_COPY_OUT L1_ALLOC \
    L1_COPY_IN L1_COPY_IN_A_SCALE L1_COPY_IN_B_SCALE L1_COPY_IN_CONV L1_COPY_IN_DMA \
    L1_COPY_IN_FractalZ L1_COPY_OUT L1_COPY_OUT_DMA L1_COPY_UB L1_LOOP_ENHANCE L1_RESHAPE_COPY_IN \
    L1_TO_BT L1_TO_L0A L1_TO_L0A_SCALE L1_TO_L0At L1_TO_L0B L1_TO_L0B_SCALE L1_TO_L0Bt L1_TO_L1 \
    LOAD2D";

/// The ops of no fixed core that do nothing but fill their outputs.
const PURE_MIXED: &str = "\
    ARGSORT ASSEMBLE BITSORT CONVERT COPY_IN COPY_OUT EXTRACT EXTRACTSINGLE GATHER GATHER_IN_UB \
    MRGSORT RESHAPE TOPK TRANSPOSE_MOVEIN TRANSPOSE_MOVEOUT TRANSPOSE_VNCHWCONV VIEW VIEW_TYPE";

/// Ops of a fixed core that hold one of these words allocate, talk to other devices, draw random
/// numbers, update an input in place, or stand for other ops.
const IMPURE_WORDS: [&str; 8] =
    ["_ALLOC", "SHMEM", "UNIFORM", "SCATTER", "INDEX_", "AXPY", "FUSED", "COMP_SWAP"];

static KNOWN: LazyLock<FxHashMap<&str, CoreType>> = LazyLock::new(|| {
    let lists = [
        (VECTOR, CoreType::AIV),
        (CUBE, CoreType::AIC),
        (PURE_MIXED, CoreType::MIX),
        ("SHMEM_WAIT_UNTIL", CoreType::AICPU),
    ];
    let entries = |(list, core): (&'static str, _)| list.split(' ').map(move |name| (name, core));
    lists.into_iter().flat_map(entries).collect()
});

impl CoreType {
    /// The core type of an opcode. It is MIX if the opcode runs on any core, or is unknown.
    pub fn of_opcode(opcode: &str) -> CoreType {
        KNOWN.get(opcode).copied().unwrap_or(CoreType::MIX)
    }
}

/// Whether an op's place in the list is its meaning: syncs, barriers and phase marks.
pub(crate) fn is_sync(opcode: &str) -> bool {
    opcode.contains("SYNC")
        || ["BAR.", "PHASE", "WAIT_FLAG"].iter().any(|start| opcode.starts_with(start))
}

pub(crate) fn is_alloc(opcode: &str) -> bool {
    opcode.ends_with("_ALLOC")
}

/// Whether an op is known to do nothing but compute its outputs from its inputs.
pub(crate) fn is_pure(opcode: &str) -> bool {
    KNOWN.contains_key(opcode) && !IMPURE_WORDS.iter().any(|word| opcode.contains(word))
}

/// Whether an op is known to leave the storage of its inputs as it is.
pub(crate) fn keeps_inputs(opcode: &str) -> bool {
    is_pure(opcode) && !opcode.contains("MULACC") && opcode != "CONV_ADD"
}
