//! Interned types. Two types are equal exactly when their ids are.

use crate::attrs::{Attr, Piece};
use crate::float::FloatKind;
use crate::ids::{Id, Name, define_id};
use crate::module::Module;

define_id! {
    /// An interned type. [`Module::type_kind`] tells what it is.
    pub Type
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `index`.
    Index,
    /// `i32`, `si8` or `ui64`: the width in bits, and the sign.
    Int(u32, Signedness),
    /// `f32` and its relatives.
    Float(FloatKind),
    /// `(inputs) -> results`.
    Function {
        /// The parameter types.
        inputs: Box<[Type]>,
        /// The result types.
        results: Box<[Type]>,
    },
    /// `vector<4x[8]xf32>`.
    Vector {
        /// Each extent, and whether it is scalable.
        shape: Box<[(u64, bool)]>,
        /// The type of a lane.
        element: Type,
    },
    /// A dialect's type, as the text after `!`.
    Dialect(Name),
    /// A dialect's type whose text after `!` mentions aliases.
    DialectWithAliases(Box<[Piece]>),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Box<[Type]>),
    /// `tensor<4x?xf32>`.
    Tensor {
        /// The extents; `None` for `*`.
        shape: Option<Shape>,
        /// The type of an element.
        element: Type,
        /// What follows the element type.
        encoding: Option<Attr>,
    },
    /// `memref<4x?xf32, strided<[?, 1]>, 3>`.
    MemRef {
        /// The extents; `None` for `*`.
        shape: Option<Shape>,
        /// The type of an element.
        element: Type,
        /// The layout, unless it is the identity.
        layout: Option<Attr>,
        /// The memory space, unless it is the default.
        space: Option<Attr>,
    },
    /// The type of a value that a verbatim op defines, until a use states it.
    Unknown,
}

/// The extents of a tensor or memref. `None` is `?`.
pub type Shape = Box<[Option<u64>]>;

/// Whether an integer type carries a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `iN`: the op decides.
    Signless,
    /// `siN`.
    Signed,
    /// `uiN`.
    Unsigned,
}

/// Signless integers up to this width have fixed ids, equal to their width.
const FIXED_INT_BITS: u32 = 128;

impl Type {
    /// `index`.
    pub const INDEX: Type = Type::at(0);
    /// `i1`, the result of a compare.
    pub const I1: Type = Type::int(1);
    /// `i8`.
    pub const I8: Type = Type::int(8);
    /// `i16`.
    pub const I16: Type = Type::int(16);
    /// `i32`.
    pub const I32: Type = Type::int(32);
    /// `i64`.
    pub const I64: Type = Type::int(64);
    /// `f32`.
    pub const F32: Type = Type::at(FIXED_INT_BITS as usize + 1);
    /// `f64`.
    pub const F64: Type = Type::at(FIXED_INT_BITS as usize + 2);
    /// `!host.ptr`, a pointer into the default address space.
    pub const PTR: Type = Type::at(FIXED_INT_BITS as usize + 3);
    /// See [`TypeKind::Unknown`].
    pub const UNKNOWN: Type = Type::at(FIXED_INT_BITS as usize + 4);

    /// The signless integer of this width.
    ///
    /// # Panics
    /// Unless `bits` is from 1 to 128. Wider ones go through [`Module::intern_type`].
    pub const fn int(bits: u32) -> Type {
        assert!(bits >= 1 && bits <= FIXED_INT_BITS, "Type::int takes 1 to 128 bits");
        Type::at(bits as usize)
    }

    /// The width of a signless integer of up to 128 bits; `None` for any other type.
    #[inline]
    pub fn bits(self) -> Option<u32> {
        Some(self.index() as u32).filter(|bits| (1..=FIXED_INT_BITS).contains(bits))
    }
}

impl Module {
    /// Interns the types that have constants, in the order of their ids.
    pub(crate) fn intern_fixed_types(&mut self) {
        self.intern_type(TypeKind::Index);
        for bits in 1..=FIXED_INT_BITS {
            self.intern_type(TypeKind::Int(bits, Signedness::Signless));
        }
        self.intern_type(TypeKind::Float(FloatKind::F32));
        self.intern_type(TypeKind::Float(FloatKind::F64));
        let pointer = self.intern("host.ptr");
        self.intern_type(TypeKind::Dialect(pointer));
        self.intern_type(TypeKind::Unknown);
    }

    /// The id of a type.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        Type::at(self.types.insert_full(kind).0)
    }

    /// What a type is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        &self.types[ty.index()]
    }

    /// The type `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The inputs and results of a function type.
    pub fn as_function(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_kind(ty) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Option<Type> {
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The extents of a vector, or of a ranked tensor or memref.
    pub fn shape(&self, ty: Type) -> Option<Shape> {
        match self.type_kind(ty) {
            TypeKind::Vector { shape, .. } => Some(shape.iter().map(|dim| Some(dim.0)).collect()),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.clone(),
            _ => None,
        }
    }

    /// The number of extents of a vector, or of a ranked tensor or memref.
    #[inline]
    pub fn rank(&self, ty: Type) -> Option<usize> {
        match self.type_kind(ty) {
            TypeKind::Vector { shape, .. } => Some(shape.len()),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => {
                shape.as_ref().map(|shape| shape.len())
            }
            _ => None,
        }
    }

    /// The width in bits of an integer or float type. `index` is stored in 64.
    #[inline]
    pub fn width(&self, ty: Type) -> Option<u32> {
        match self.type_kind(ty) {
            TypeKind::Index => Some(64),
            TypeKind::Int(bits, _) => Some(*bits),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }
}
