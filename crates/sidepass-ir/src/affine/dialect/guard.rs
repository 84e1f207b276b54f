//! The typed view of `affine.if`.

use super::{add_body, name, set_property};
use crate::affine::IntegerSet;
use crate::{AttrKind, Block, Module, NewOp, Op, Place, Region, Type, Value};

/// An integer set, and the values of its dims and then its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The set.
    pub set: IntegerSet,
    /// One value for each of its inputs.
    pub operands: Vec<Value>,
}

/// An `affine.if`: it runs its then block if its operands are a point of its set, and its else
/// block if not. The methods expect an op that has been verified.
///
/// ```
/// # use sidepass_ir::affine::{self, AffineExpr, AffineIf, Condition, Constraint, IntegerSet};
/// # use sidepass_ir::{Module, Place, text};
/// let mut module = Module::new();
/// affine::register(&mut module);
/// let mut module = text::parse_into(module, "affine.for %i = 0 to 8 {}", "a.mlir", 1)?;
/// let outer = module.first_op(module.body()).unwrap();
/// let body = affine::AffineLoop::from_op(&module, outer).unwrap().body(&module);
///
/// let set = IntegerSet::new(1, 0, [Constraint::zero(AffineExpr::dim(0) % 2)]);
/// let condition = Condition { set, operands: module.block_args(body).to_vec() };
/// let guard = AffineIf::create(&mut module, Place::Start(body), condition, &[]);
///
/// assert_eq!(guard.condition(&module).set.to_string(), "(d0) : (d0 mod 2 == 0)");
/// assert_eq!(guard.else_block(&module), None);
/// assert_eq!(sidepass_ir::verify(&module, module.root()), Ok(()));
/// # Ok::<(), text::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineIf(Op);

impl AffineIf {
    /// The view of an op, if it is an `affine.if`.
    pub fn from_op(module: &Module, op: Op) -> Option<Self> {
        (name(module, op) == "affine.if").then_some(Self(op))
    }

    /// Creates one with a then block and, if it has results, an else block. Each block holds an
    /// `affine.yield` of nothing; give it the results with [`Module::set_operands`].
    pub fn create(
        module: &mut Module,
        place: Place,
        condition: Condition,
        results: &[Type],
    ) -> Self {
        let name = module.intern("affine.if");
        let regions = [module.create_region(), module.create_region()];
        let new = NewOp { results, regions: &regions, ..NewOp::new(name) };
        let guard = Self(module.insert_op(place, new));
        guard.set_condition(module, condition);
        add_body(module, regions[0], &[]);
        if !results.is_empty() {
            guard.ensure_else_block(module);
        }
        guard
    }

    /// The op itself.
    pub fn op(self) -> Op {
        self.0
    }

    /// Its set and operands.
    pub fn condition(self, module: &Module) -> Condition {
        let set = set_of(module, self.0).expect("a verified affine.if has a set").clone();
        Condition { set, operands: module.operands(self.0).to_vec() }
    }

    /// Replaces its set and operands.
    pub fn set_condition(self, module: &mut Module, condition: Condition) {
        let set = module.intern_attr(AttrKind::IntegerSet(condition.set));
        set_property(module, self.0, "condition", set);
        module.set_operands(self.0, &condition.operands);
    }

    /// The region of the then block.
    pub fn then_region(self, module: &Module) -> Region {
        module.regions(self.0)[0]
    }

    /// The region of the else block. It may be empty.
    pub fn else_region(self, module: &Module) -> Region {
        module.regions(self.0)[1]
    }

    /// The block that runs if the condition holds.
    pub fn then_block(self, module: &Module) -> Block {
        module.blocks(self.then_region(module))[0]
    }

    /// The block that runs if the condition fails.
    pub fn else_block(self, module: &Module) -> Option<Block> {
        module.blocks(self.else_region(module)).first().copied()
    }

    /// The else block, which is added if there is none.
    pub fn ensure_else_block(self, module: &mut Module) -> Block {
        let region = self.else_region(module);
        if module.blocks(region).is_empty() {
            add_body(module, region, &[]);
        }
        module.blocks(region)[0]
    }
}

pub(super) fn set_of(module: &Module, op: Op) -> Option<&IntegerSet> {
    match module.attr_kind(module.attr(op, "condition")?) {
        AttrKind::IntegerSet(set) => Some(set),
        _ => None,
    }
}
