//! What the reductions of `affine.parallel` mean in arith.

use sidepass_sdk::ir::affine::AffineLoop;
use sidepass_sdk::ir::{Attr, AttrKind, TypeKind};
use sidepass_sdk::prelude::*;

pub struct Reduction {
    pub op_name: String,
    pub ty: Type,
    /// The result of reducing nothing.
    pub identity: Attr,
}

/// `None` if arith lacks the op or the identity for one of them.
pub fn all_of(module: &mut Module, of: AffineLoop) -> Option<Vec<Reduction>> {
    let pairs = of.reductions(module).into_iter().zip(module.results(of.op()));
    let lower = |(kind, result)| {
        let ty = module.type_of(result);
        let suffix = if matches!(kind, "maxs" | "maxu" | "mins" | "minu") { "i" } else { "" };
        let identity = identity(module, kind, ty)?;
        Some(Reduction { op_name: format!("arith.{kind}{suffix}"), ty, identity })
    };
    pairs.map(lower).collect()
}

fn identity(module: &mut Module, kind: &str, ty: Type) -> Option<Attr> {
    if let TypeKind::Float(format) = *module.type_kind(ty) {
        let value = match kind {
            "addf" => 0.0,
            "mulf" => 1.0,
            "maximumf" => f64::NEG_INFINITY,
            "minimumf" => f64::INFINITY,
            "maxnumf" | "minnumf" => f64::NAN,
            _ => return None,
        };
        return Some(module.intern_attr(AttrKind::Float(format.encode(value), ty)));
    }
    let most_negative = -1 << (ty.bits()? - 1);
    let value = match kind {
        "addi" | "ori" | "xori" | "maxu" => 0,
        "muli" => 1,
        "andi" | "minu" => -1,
        "maxs" => most_negative,
        "mins" => !most_negative,
        _ => return None,
    };
    Some(module.int_attr(value, ty))
}
