//! The rules of each `host` op: its types, its detail and its place.

use super::{Detail, Flags, Opcode, successor_operands};
use crate::text::type_to_string;
use crate::{Module, Op, Type, TypeKind};

pub(super) fn verify_op(module: &Module, op: Op) -> Result<(), String> {
    let Some(opcode) = Opcode::of(module, op) else { return Ok(()) };
    if module.regions(op).len() != usize::from(opcode == Opcode::Func) {
        return Err("has the wrong number of regions".into());
    }
    if opcode == Opcode::Func {
        return verify_function(module, op);
    }
    let function = module.parent_op(op).filter(|&f| Opcode::of(module, f) == Some(Opcode::Func));
    let function = function.ok_or("must be directly inside a 'host.func'")?;
    let own_operands = verify_edges(module, op, opcode)?;
    let operands: Vec<Type> =
        module.operands(op)[..own_operands].iter().map(|&value| module.type_of(value)).collect();
    let results: Vec<Type> = module.results(op).map(|value| module.type_of(value)).collect();
    let signature = Signature { module, function, operands: &operands, results: &results };
    signature.check(opcode).map_err(|rule| {
        let list = |types: &[Type]| {
            types.iter().map(|&ty| type_to_string(module, ty)).collect::<Vec<_>>().join(", ")
        };
        format!("{rule}, but its type is ({}) -> ({})", list(&operands), list(&results))
    })?;
    verify_detail(module, op, opcode, &operands)?;
    verify_place(module, op)
}

fn verify_function(module: &Module, op: Op) -> Result<(), String> {
    let region = module.regions(op)[0];
    let entry = *module.blocks(region).first().ok_or("needs an entry block")?;
    let (inputs, _) = function_type(module, op).ok_or("needs a 'function_type'")?;
    if !module.block_args(entry).iter().map(|&arg| module.type_of(arg)).eq(inputs.iter().copied()) {
        return Err("has parameters that differ from its 'function_type'".into());
    }
    let mut ops = module.blocks(region).iter().flat_map(|&block| module.ops(block));
    match ops.find(|&inner| Opcode::of(module, inner).is_none()) {
        Some(other) => Err(format!("cannot hold '{}'", module.str(module.op_name(other)))),
        None => Ok(()),
    }
}

fn function_type(module: &Module, function: Op) -> Option<(&[Type], &[Type])> {
    let &crate::AttrKind::Type(ty) = module.attr_kind(module.attr(function, "function_type")?)
    else {
        return None;
    };
    match module.type_kind(ty) {
        TypeKind::Function { inputs, results } => Some((inputs, results)),
        _ => None,
    }
}

/// Checks the successors and their arguments, and returns how many operands are the op's own.
fn verify_edges(module: &Module, op: Op, opcode: Opcode) -> Result<usize, String> {
    let (successors, operands) = (module.successors(op), module.operands(op));
    let allowed = match opcode {
        Opcode::Br => 1..=1,
        Opcode::CondBr => 2..=2,
        Opcode::Switch | Opcode::Dispatch => 1..=usize::MAX,
        _ => 0..=0,
    };
    if !allowed.contains(&successors.len()) {
        return Err(format!("cannot have {} successors", successors.len()));
    }
    let (mut own, mut end) = (operands.len(), operands.len());
    for (&block, range) in successors.iter().zip(successor_operands(module, op)) {
        (own, end) = (own.min(range.start), range.end);
        let passed = operands.get(range).unwrap_or_default().iter();
        let types = module.block_args(block).iter().map(|&arg| module.type_of(arg));
        if !passed.map(|&value| module.type_of(value)).eq(types) {
            let position = module.block_position(block);
            return Err(format!("passes values that do not match the arguments of ^bb{position}"));
        }
    }
    if end == operands.len() { Ok(own) } else { Err("has the wrong number of operands".into()) }
}

struct Signature<'a> {
    module: &'a Module,
    function: Op,
    operands: &'a [Type],
    results: &'a [Type],
}

impl Signature<'_> {
    /// The error is the rule that the types break.
    fn check(&self, opcode: Opcode) -> Result<(), &'static str> {
        use Opcode::*;
        const PTR: Type = Type::PTR;
        let int = |ty: Type| ty.bits().is_some();
        let float = |ty| ty == Type::F32 || ty == Type::F64;
        let scalar = |ty| int(ty) || float(ty) || ty == PTR;
        let mask = |ty| self.lanes(ty).is_some_and(|(_, element)| element == Type::I1);
        let masks = |types: &[Type]| match *types {
            [only] => mask(only),
            [first, second] => first == second && self.lanes(first) == Some((16, Type::I1)),
            _ => false,
        };
        let word = |ty: Type| {
            let bits = self.module.attr(self.function, "pointer_bits");
            ty.bits().map(i128::from) == bits.and_then(|bits| self.module.as_int(bits)).or(Some(64))
        };
        macro_rules! rule {
            ($shape:pat $(if $test:expr)?, $rule:literal) => {
                match (self.operands, self.results) {
                    $shape $(if $test)? => Ok(()),
                    _ => Err($rule),
                }
            };
        }
        match opcode {
            Const => rule!((&[], &[r]) if scalar(r), "gives an integer, a float or a pointer"),
            Undef => rule!((&[], &[_]), "gives one value"),
            Address | String => rule!((&[], &[PTR]), "gives a pointer"),
            Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | SMin | SMax | UMin
            | UMax => {
                rule!((&[a, b], &[r]) if int(r) && a == r && b == r, "needs one integer type")
            }
            Shl | LShr | AShr => {
                rule!((&[a, b], &[r]) if int(r) && a == r && int(b), "shifts an integer by an integer")
            }
            FAdd | FSub | FMul | FDiv => {
                rule!((&[a, b], &[r]) if float(r) && a == r && b == r, "needs one float type")
            }
            Compare => rule!(
                (&[a, b], &[Type::I1]) if a == b && (int(a) || a == PTR),
                "compares two integers of one type, or two pointers"
            ),
            Select => rule!(
                (&[Type::I1, a, b], &[r]) if scalar(r) && a == r && b == r,
                "takes an i1 and two scalars of one type"
            ),
            Copy => rule!((&[a], &[r]) if a == r, "keeps the type"),
            ZeroExtend | SignExtend => {
                rule!((&[a], &[r]) if int(a) && a.bits() < r.bits(), "makes an integer wider")
            }
            Truncate => {
                rule!((&[a], &[r]) if int(r) && r.bits() < a.bits(), "makes an integer narrower")
            }
            PtrToInt => {
                rule!((&[PTR], &[r]) if word(r), "turns a pointer into an integer of its width")
            }
            IntToPtr => rule!((&[a], &[PTR]) if word(a), "takes an integer of a pointer's width"),
            Offset => {
                rule!((&[PTR, b], &[PTR]) if word(b), "takes a pointer and an integer of its width")
            }
            TrailingZeros | LeadingZeros => {
                rule!((&[a], &[r]) if a == r && (r == Type::I32 || r == Type::I64), "works on i32 or i64")
            }
            Load => {
                rule!((&[PTR], &[r]) if self.fills_bytes(r), "reads whole bytes through a pointer")
            }
            Store => {
                rule!((&[PTR, v], &[]) if self.fills_bytes(v), "writes whole bytes through a pointer")
            }
            Kill => rule!((&[PTR], &[]), "takes a pointer"),
            Hide => rule!((&[PTR], &[PTR]), "takes and gives a pointer"),
            SpeculativeLoad => rule!(
                (&[PTR, b], &[r]) if word(b) && self.fills_bytes(r),
                "reads whole bytes at an offset from a pointer"
            ),
            VectorEq => rule!(
                (&[a, b], &[r]) if a == b && mask(r) && self.lanes(a) == self.lanes(r).map(|(n, _)| (n, Type::I8)),
                "turns two vectors of bytes into a mask"
            ),
            MaskAll => rule!(
                (all, &[Type::I1]) if masks(all),
                "turns a mask, or two of 16 lanes, into an i1"
            ),
            MaskFirstClear => rule!(
                (all, &[Type::I32]) if masks(all),
                "turns a mask, or two of 16 lanes, into an i32"
            ),
            Call => rule!((_, &[] | &[_]), "gives at most one value"),
            Func | Opaque => Ok(()),
            Br | Dispatch | Resume | Unreachable => {
                rule!((&[], &[]), "takes no operand of its own")
            }
            CondBr => rule!((&[Type::I1], &[]), "branches on an i1"),
            Switch => rule!((&[a], &[]) if int(a), "branches on an integer"),
            Return => {
                let declared =
                    function_type(self.module, self.function).map(|(_, results)| results);
                rule!((a, &[]) if a.is_empty() || Some(a) == declared, "returns the function's result type")
            }
        }
    }

    fn lanes(&self, ty: Type) -> Option<(u64, Type)> {
        match self.module.type_kind(ty) {
            TypeKind::Vector { shape, element } if shape.len() == 1 => Some((shape[0].0, *element)),
            _ => None,
        }
    }

    fn fills_bytes(&self, ty: Type) -> bool {
        let whole = |ty: Type| ty.bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        whole(ty)
            && self.lanes(ty).is_none_or(|(count, lane)| count.is_power_of_two() && whole(lane))
    }
}

fn verify_detail(module: &Module, op: Op, opcode: Opcode, operands: &[Type]) -> Result<(), String> {
    let successors = module.successors(op).len();
    let fault = match (opcode, Detail::of(module, op)) {
        (Opcode::Const, Detail::Bits(_)) | (Opcode::String, Detail::Bytes(_)) => return Ok(()),
        (Opcode::Const | Opcode::String, _) => "needs a 'value'",
        (Opcode::Address, Detail::None) => "needs a 'symbol'",
        (Opcode::Compare, Detail::None) => "needs a 'predicate'",
        (Opcode::Call, Detail::None) if operands.first() != Some(&Type::PTR) => {
            "needs a 'symbol', or a pointer as its first operand"
        }
        (Opcode::Switch, Detail::Cases(cases))
            if cases.iter().all(|c| c.successor < successors) =>
        {
            let mut lows: Vec<i128> = cases.iter().map(|case| case.low).collect();
            lows.sort_unstable();
            if lows.windows(2).all(|pair| pair[0] != pair[1]) {
                return Ok(());
            }
            "has two cases for one value"
        }
        (Opcode::Switch, _) => "needs 'cases' that lead to its successors",
        (Opcode::Dispatch, Detail::Edges(kinds)) if kinds.len() == successors => return Ok(()),
        (Opcode::Dispatch, _) => "needs one of 'edges' for each successor",
        (Opcode::SpeculativeLoad, _) => {
            let base = module.defining_op(module.operands(op)[0]);
            if base.and_then(|base| Opcode::of(module, base)) == Some(Opcode::Hide) {
                return Ok(());
            }
            "needs a pointer that comes straight from 'host.hide'"
        }
        _ => return Ok(()),
    };
    Err(fault.into())
}

fn verify_place(module: &Module, op: Op) -> Result<(), String> {
    let flags = Flags::of(module, op);
    if flags.contains(Flags::ENDS_BLOCK)
        && module.next_op(op).is_some_and(|next| module.next_op(next).is_some())
    {
        return Err("ends its block, so only the terminator may follow it".into());
    }
    let mut earlier = std::iter::successors(module.prev_op(op), |&prev| module.prev_op(prev));
    if flags.contains(Flags::STARTS_BLOCK)
        && earlier.any(|prev| !Flags::of(module, prev).contains(Flags::IMPLICIT))
    {
        return Err("starts its block, so nothing may go before it".into());
    }
    Ok(())
}
