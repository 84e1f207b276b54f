//! Where the elements of a memref are, as far as its type tells.

use sidepass_ir::{AttrKind, Module, Type, TypeKind};

/// An extent, stride or offset. `None` is `?`.
pub type Number = Option<i64>;

#[derive(PartialEq)]
pub struct Layout {
    pub offset: Number,
    pub strides: Vec<Number>,
}

impl Layout {
    /// `None` without a rank, and for a layout that is an affine map or a dialect's.
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        let TypeKind::MemRef { shape: Some(_), layout, .. } = module.type_kind(ty) else {
            return None;
        };
        match layout.map(|layout| module.attr_kind(layout)) {
            None => Some(Self::dense(&extents(module, ty))),
            Some(AttrKind::Strided { strides, offset }) => {
                Some(Self { offset: *offset, strides: strides.to_vec() })
            }
            Some(_) => None,
        }
    }

    /// Rows without gaps. As in MLIR, the strides outside an empty extent are not known.
    fn dense(extents: &[Number]) -> Self {
        let (mut strides, mut stride) = (Vec::new(), Some(1));
        for &extent in extents.iter().rev() {
            strides.push(stride);
            stride = product(stride, extent.filter(|&extent| extent != 0));
        }
        strides.reverse();
        Self { offset: Some(0), strides }
    }
}

pub fn extents(module: &Module, ty: Type) -> Vec<Number> {
    let shape = module.shape(ty).unwrap_or_default();
    shape.iter().map(|&extent| extent?.try_into().ok()).collect()
}

/// Whether MLIR sees a layout other than the identity, which `strided<[1]>` also spells.
pub fn has_layout(module: &Module, ty: Type) -> bool {
    let is_identity =
        |layout: Layout| layout.offset == Some(0) && matches!(*layout.strides, [] | [Some(1)]);
    matches!(module.type_kind(ty), TypeKind::MemRef { layout: Some(_), .. })
        && Layout::of(module, ty).is_some_and(|layout| !is_identity(layout))
}

/// Zero times anything is known. Like MLIR's, the product wraps.
pub fn product(a: Number, b: Number) -> Number {
    if a == Some(0) || b == Some(0) { Some(0) } else { Some(a?.wrapping_mul(b?)) }
}

pub fn may_be_equal(a: Number, b: Number) -> bool {
    a.is_none() || b.is_none() || a == b
}

pub fn spell(number: Number) -> String {
    number.map_or("?".into(), |number| number.to_string())
}
