//! Writes the arith ops that compute affine expressions.

use rustc_hash::FxHashMap;
use sidepass_sdk::ir::affine::{AffineExpr, BinaryOp, ExprKind, ValueMap, Var};
use sidepass_sdk::ir::{Attr, NewOp, Place, Region};
use sidepass_sdk::prelude::*;

use crate::affine::rewrite::inherit_location;

/// The predicates of `arith.cmpi`, by their codes.
#[derive(Clone, Copy)]
pub enum Sign {
    Zero = 0,
    Negative = 2,
    Positive = 4,
    NonNegative = 5,
}

/// Adds ops at one place on behalf of the op that is being lowered.
pub struct Emitter<'m> {
    pub module: &'m mut Module,
    origin: Op,
    place: Place,
    indices: FxHashMap<i64, Value>,
}

impl<'m> Emitter<'m> {
    pub fn before(module: &'m mut Module, origin: Op) -> Self {
        Self { module, origin, place: Place::Before(origin), indices: FxHashMap::default() }
    }

    /// An emitter for the same op at another place.
    pub fn at(&mut self, place: Place) -> Emitter<'_> {
        Emitter { place, ..Emitter::before(self.module, self.origin) }
    }

    pub fn op(
        &mut self,
        name: &str,
        operands: &[Value],
        results: &[Type],
        regions: &[Region],
    ) -> Op {
        let parts = NewOp { operands, results, regions, ..NewOp::new(self.module.intern(name)) };
        let op = self.module.insert_op(self.place, parts);
        inherit_location(self.module, op, self.origin);
        op
    }

    /// The op that stands in for the one being lowered, with its results and attributes.
    pub fn substitute(&mut self, name: &str, operands: &[Value], regions: &[Region]) -> Op {
        let old = self.module.results(self.origin);
        let types: Vec<_> = old.clone().map(|result| self.module.type_of(result)).collect();
        let op = self.op(name, operands, &types, regions);
        self.module.set_attrs(op, self.module.attrs(self.origin));
        for (old, new) in old.zip(self.module.results(op)) {
            self.module.set_value_name(new, self.module.value_name(old));
        }
        op
    }

    pub fn set_property(&mut self, op: Op, key: &str, value: Attr) {
        let properties = self.module.dict_with(self.module.properties(op), key, Some(value));
        self.module.set_properties(op, properties);
    }

    fn value(
        &mut self,
        name: &str,
        operands: &[Value],
        ty: Type,
        property: Option<(&str, Attr)>,
    ) -> Value {
        let op = self.op(name, operands, &[ty], &[]);
        if let Some((key, value)) = property {
            self.set_property(op, key, value);
        }
        self.module.result(op).expect("the op was given a result")
    }

    pub fn constant(&mut self, value: Attr, ty: Type) -> Value {
        self.value("arith.constant", &[], ty, Some(("value", value)))
    }

    pub fn index(&mut self, number: i64) -> Value {
        if !self.indices.contains_key(&number) {
            let attr = self.module.int_attr(number.into(), Type::INDEX);
            let value = self.constant(attr, Type::INDEX);
            self.indices.insert(number, value);
        }
        self.indices[&number]
    }

    pub fn binary(&mut self, name: &str, lhs: Value, rhs: Value) -> Value {
        self.value(name, &[lhs, rhs], self.module.type_of(lhs), None)
    }

    pub fn has_sign(&mut self, value: Value, sign: Sign) -> Value {
        let (zero, predicate) = (self.index(0), self.module.int_attr(sign as i128, Type::I64));
        self.value("arith.cmpi", &[value, zero], Type::I1, Some(("predicate", predicate)))
    }

    /// One affine operator. A divisor is positive, and arith's division rounds toward zero.
    pub fn affine(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        let (sign, correction) = match op {
            BinaryOp::Add => return self.binary("arith.addi", lhs, rhs),
            BinaryOp::Mul => return self.binary("arith.muli", lhs, rhs),
            BinaryOp::FloorDiv => (Sign::Negative, self.index(-1)),
            BinaryOp::CeilDiv => (Sign::Positive, self.index(1)),
            BinaryOp::Mod => (Sign::Negative, rhs),
        };
        let remainder = self.binary("arith.remsi", lhs, rhs);
        let rough =
            if op == BinaryOp::Mod { remainder } else { self.binary("arith.divsi", lhs, rhs) };
        let is_off = self.has_sign(remainder, sign);
        let corrected = self.binary("arith.addi", rough, correction);
        self.value("arith.select", &[is_off, corrected, rough], Type::INDEX, None)
    }

    /// `operands` has the values of `dims` dims and then of the symbols.
    pub fn expr(&mut self, expr: &AffineExpr, dims: usize, operands: &[Value]) -> Value {
        match expr.kind() {
            ExprKind::Constant(number) => self.index(*number),
            ExprKind::Var(Var::Dim(position)) => operands[*position],
            ExprKind::Var(Var::Symbol(position)) => operands[dims + position],
            ExprKind::Binary(op, lhs, rhs) => {
                let (lhs, rhs) = (self.expr(lhs, dims, operands), self.expr(rhs, dims, operands));
                self.affine(*op, lhs, rhs)
            }
        }
    }

    pub fn map(&mut self, ValueMap { map, operands }: &ValueMap) -> Vec<Value> {
        map.results().iter().map(|result| self.expr(result, map.dims(), operands)).collect()
    }

    /// The results of a map, combined by `arith.minsi` or `arith.maxsi`.
    pub fn extremum(&mut self, combine: &str, map: &ValueMap) -> Value {
        let results = self.map(map).into_iter();
        results.reduce(|a, b| self.binary(combine, a, b)).expect("a verified bound has a result")
    }
}
