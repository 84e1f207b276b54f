//! The typed view of the ops that apply one map: computations and memory accesses.

use super::{name, set_property};
use crate::affine::AffineMap;
use crate::{AttrKind, Module, NewOp, Op, Place, Type, Value};

/// An affine map, and the values of its dims and then its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueMap {
    /// The map.
    pub map: AffineMap,
    /// One value for each of its inputs.
    pub operands: Vec<Value>,
}

/// What an [`AffineMapOp`] does with the results of its map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MapOpKind {
    /// `affine.apply` gives the only one.
    Apply,
    /// `affine.min` gives the least.
    Min,
    /// `affine.max` gives the greatest.
    Max,
    /// `affine.load` reads the element there.
    Load,
    /// `affine.store` writes the element there.
    Store,
    /// `affine.vector_load` reads a vector that starts there.
    VectorLoad,
    /// `affine.vector_store` writes a vector that starts there.
    VectorStore,
    /// `affine.prefetch` announces an access there.
    Prefetch,
}

/// An op that applies one map. The methods expect an op that has been verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineMapOp {
    op: Op,
    kind: MapOpKind,
}

impl AffineMapOp {
    /// The view of an op, if it is of a [`MapOpKind`].
    pub fn from_op(module: &Module, op: Op) -> Option<Self> {
        let kind = match name(module, op).strip_prefix("affine.")? {
            "apply" => MapOpKind::Apply,
            "min" => MapOpKind::Min,
            "max" => MapOpKind::Max,
            "load" => MapOpKind::Load,
            "store" => MapOpKind::Store,
            "vector_load" => MapOpKind::VectorLoad,
            "vector_store" => MapOpKind::VectorStore,
            "prefetch" => MapOpKind::Prefetch,
            _ => return None,
        };
        Some(Self { op, kind })
    }

    /// Creates an `affine.apply`.
    pub fn create_apply(module: &mut Module, place: Place, map: ValueMap) -> Self {
        Self::create(module, place, "affine.apply", map)
    }

    /// Creates an `affine.min`.
    pub fn create_min(module: &mut Module, place: Place, map: ValueMap) -> Self {
        Self::create(module, place, "affine.min", map)
    }

    /// Creates an `affine.max`.
    pub fn create_max(module: &mut Module, place: Place, map: ValueMap) -> Self {
        Self::create(module, place, "affine.max", map)
    }

    fn create(module: &mut Module, place: Place, name: &str, map: ValueMap) -> Self {
        let name = module.intern(name);
        let op = module.insert_op(place, NewOp { results: &[Type::INDEX], ..NewOp::new(name) });
        let created = Self::from_op(module, op).expect("the name is that of a computation");
        created.set_map(module, map);
        created
    }

    /// The op itself.
    pub fn op(self) -> Op {
        self.op
    }

    /// What it does.
    pub fn kind(self) -> MapOpKind {
        self.kind
    }

    /// The operands before those of the map: the value to store, if any, then the memref, if any.
    pub fn leading_operands(self, module: &Module) -> &[Value] {
        &module.operands(self.op)[..self.leading_count()]
    }

    /// Its map and that map's operands.
    pub fn map(self, module: &Module) -> ValueMap {
        let map = map_property(module, self.op, "map").expect("a verified op has its map").clone();
        ValueMap { map, operands: module.operands(self.op)[self.leading_count()..].to_vec() }
    }

    /// Replaces its map and that map's operands.
    pub fn set_map(self, module: &mut Module, map: ValueMap) {
        let operands = [self.leading_operands(module), &map.operands].concat();
        module.set_operands(self.op, &operands);
        set_map_property(module, self.op, "map", map.map);
    }

    pub(super) fn leading_count(self) -> usize {
        match self.kind {
            MapOpKind::Apply | MapOpKind::Min | MapOpKind::Max => 0,
            MapOpKind::Load | MapOpKind::VectorLoad | MapOpKind::Prefetch => 1,
            MapOpKind::Store | MapOpKind::VectorStore => 2,
        }
    }
}

pub(super) fn map_property<'m>(module: &'m Module, op: Op, key: &str) -> Option<&'m AffineMap> {
    match module.attr_kind(module.attr(op, key)?) {
        AttrKind::AffineMap(map) => Some(map),
        _ => None,
    }
}

pub(super) fn set_map_property(module: &mut Module, op: Op, key: &str, map: AffineMap) {
    let map = module.intern_attr(AttrKind::AffineMap(map));
    set_property(module, op, key, map);
}
