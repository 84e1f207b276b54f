//! The dialects that are read natively. Most ops are rows of data: see `format`.

mod arith;
mod builtin;
mod cf;
mod flags;
mod format;
mod func;
mod layout;
mod math;
mod memref;
mod memref_custom;
mod memref_views;
mod mixed;
pub(crate) mod rules;
mod scf;
mod scf_loops;

use sidepass_ir::text::syntax::Syntax;
use sidepass_ir::{Effects, Module, OpInfo, Traits};

/// Describes the ops of builtin, func, arith, math, cf, scf, memref and affine.
pub fn register(module: &mut Module) {
    let dialects: [(_, &[&[Row]]); 7] = [
        ("builtin", &[builtin::OPS]),
        ("func", &[func::OPS]),
        ("arith", &[arith::OPS]),
        ("math", &[math::OPS]),
        ("cf", &[cf::OPS]),
        ("scf", &[scf::OPS, scf_loops::OPS]),
        ("memref", &[memref::OPS, memref_custom::OPS]),
    ];
    for (dialect, tables) in dialects {
        for (names, info) in tables.iter().copied().flatten() {
            for name in names.split_whitespace() {
                module.describe_op(&format!("{dialect}.{name}"), *info);
            }
        }
        module.complete_dialect(dialect);
    }
    sidepass_ir::affine::register(module);
}

/// The names of ops that are alike, with spaces between them, and their description.
type Row = (&'static str, OpInfo);

const fn with_traits(traits: Traits, syntax: &'static dyn Syntax) -> OpInfo {
    OpInfo::new(traits).syntax(syntax)
}

const fn pure(syntax: &'static dyn Syntax) -> OpInfo {
    with_traits(Traits::empty(), syntax)
}

const fn commutative(syntax: &'static dyn Syntax) -> OpInfo {
    with_traits(Traits::COMMUTATIVE, syntax)
}

const fn terminator(syntax: &'static dyn Syntax) -> OpInfo {
    with_traits(Traits::TERMINATOR, syntax)
}

const fn trapping(syntax: &'static dyn Syntax) -> OpInfo {
    pure(syntax).effects(|_, _| Effects::MAY_TRAP)
}

const fn reading(syntax: &'static dyn Syntax) -> OpInfo {
    pure(syntax).effects(|_, _| Effects::READS | Effects::MAY_TRAP)
}

const fn writing(syntax: &'static dyn Syntax) -> OpInfo {
    pure(syntax).effects(|_, _| Effects::READS | Effects::WRITES | Effects::MAY_TRAP)
}

const fn anything(syntax: &'static dyn Syntax) -> OpInfo {
    pure(syntax).effects(|_, _| Effects::all())
}
