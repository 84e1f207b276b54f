//! What is known about opcodes and intrinsics, after LLVM's language reference. Whatever is not
//! listed here may have any effect.

use sidepass_ir::{Attr, AttrKind, Block, Id, Module, Op, Type};

use crate::reader::Reader;

/// What an instruction does besides giving its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Anything.
    #[default]
    Effects,
    /// It reads memory, or is undefined for some operands.
    ReadsOrTraps,
    /// Nothing.
    Pure,
}

/// What the order of instructions and of operands depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Meaning {
    /// What it does.
    pub reach: Reach,
    /// Its operands may change places: for a phi, each with its block.
    pub is_commutative: bool,
    /// No instruction may move from before it to after it.
    pub is_tied: bool,
    /// It is a phi.
    pub is_phi: bool,
}

const KEY: &str = "meaning";

impl Meaning {
    pub(crate) const PURE: Self =
        Self { reach: Reach::Pure, is_commutative: false, is_tied: false, is_phi: false };

    /// That of an op which the reader has made.
    pub fn of(module: &Module, op: Op) -> Self {
        let bits = module.attr(op, KEY).and_then(|attr| module.as_int(attr)).unwrap_or(0);
        let reach = match bits & 3 {
            1 => Reach::ReadsOrTraps,
            2 => Reach::Pure,
            _ => Reach::Effects,
        };
        Self {
            reach,
            is_commutative: bits & 4 != 0,
            is_tied: bits & 8 != 0,
            is_phi: bits & 16 != 0,
        }
    }

    fn bits(self) -> i128 {
        let flags = [(self.is_commutative, 4), (self.is_tied, 8), (self.is_phi, 16)];
        flags.iter().filter(|flag| flag.0).fold(self.reach as i128, |bits, flag| bits | flag.1)
    }
}

impl Reader<'_> {
    pub(crate) fn meaning_attrs(&mut self, meaning: Meaning) -> Attr {
        *self.meanings.entry(meaning).or_insert_with(|| {
            let bits = self.module.int_attr(meaning.bits(), Type::I8);
            self.module.dict_with(Attr::EMPTY_DICT, KEY, Some(bits))
        })
    }
}

/// What stands inside the distinct attribute of a block's address. Its number is the block's.
pub const BLOCK_ADDRESS: Attr = Attr::EMPTY_DICT;

/// The block, if an attribute is the label in a `blockaddress`.
pub fn addressed_block(module: &Module, attr: Attr) -> Option<Block> {
    match *module.attr_kind(attr) {
        AttrKind::Distinct(index, BLOCK_ADDRESS) if crate::is_llvm(module) => {
            Some(Block::from_index(index as usize))
        }
        _ => None,
    }
}

/// Each block whose address is taken, with the attribute that stands for its label.
pub fn block_addresses(module: &Module) -> impl Iterator<Item = (Block, Attr)> {
    let all = module.extras().foreign.iter().flat_map(|foreign| &foreign.addresses);
    all.filter_map(|&attr| Some((addressed_block(module, attr)?, attr)))
}

pub fn is_commutative(opcode: &str) -> bool {
    matches!(opcode, "add" | "mul" | "and" | "or" | "xor" | "fadd" | "fmul")
}

fn divides(opcode: &str) -> bool {
    matches!(opcode, "sdiv" | "udiv" | "srem" | "urem")
}

pub fn is_binary(opcode: &str) -> bool {
    is_commutative(opcode)
        || divides(opcode)
        || matches!(
            opcode,
            "sub" | "shl" | "lshr" | "ashr" | "fsub" | "fdiv" | "frem" | "icmp" | "fcmp"
        )
}

pub fn is_symmetric(predicate: &str) -> bool {
    matches!(predicate, "eq" | "ne" | "oeq" | "one" | "ueq" | "une" | "ord" | "uno")
}

pub fn reach_of(opcode: &str) -> Reach {
    match opcode {
        _ if divides(opcode) => Reach::ReadsOrTraps,
        _ if is_binary(opcode) => Reach::Pure,
        "getelementptr" | "select" | "freeze" | "fneg" | "trunc" | "zext" | "sext" | "fptrunc"
        | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "ptrtoint" | "ptrtoaddr"
        | "inttoptr" | "bitcast" | "addrspacecast" | "extractelement" | "insertelement"
        | "shufflevector" | "extractvalue" | "insertvalue" => Reach::Pure,
        _ => Reach::Effects,
    }
}

/// Whether an intrinsic is one of these. Its name goes on with its types.
fn is_among(name: &str, stems: &[&str]) -> bool {
    let name = name.strip_prefix("llvm.").unwrap_or_default();
    stems.iter().any(|stem| {
        name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

pub fn is_commutative_intrinsic(name: &str) -> bool {
    const STEMS: &[&str] = &[
        "smax",
        "smin",
        "umax",
        "umin",
        "maximum",
        "minimum",
        "maxnum",
        "minnum",
        "sadd.sat",
        "uadd.sat",
        "sadd.with.overflow",
        "uadd.with.overflow",
        "smul.with.overflow",
        "umul.with.overflow",
    ];
    is_among(name, STEMS)
}

pub fn is_pure_intrinsic(name: &str) -> bool {
    const STEMS: &[&str] = &[
        "abs",
        "bitreverse",
        "bswap",
        "ceil",
        "copysign",
        "cos",
        "ctlz",
        "ctpop",
        "cttz",
        "exp",
        "exp2",
        "fabs",
        "floor",
        "fma",
        "fmuladd",
        "fshl",
        "fshr",
        "is.fpclass",
        "log",
        "log10",
        "log2",
        "pow",
        "powi",
        "round",
        "roundeven",
        "scmp",
        "sin",
        "sqrt",
        "ssub.sat",
        "ssub.with.overflow",
        "trunc",
        "ucmp",
        "usub.sat",
        "usub.with.overflow",
        "vector.reduce",
    ];
    is_among(name, STEMS) || is_commutative_intrinsic(name)
}

/// Whether an intrinsic must stand just before a terminator, or may move what pointers point to.
pub fn ends_its_block(name: &str) -> bool {
    is_among(name, &["experimental.deoptimize", "amdgcn.cs.chain", "experimental.gc.statepoint"])
}
