//! The typed view of `affine.for` and `affine.parallel`.

use indexmap::IndexSet;

use super::map_op::{ValueMap, map_property, set_map_property};
use super::{add_body, ints, name, set_property};
use crate::affine::{AffineExpr, AffineMap, Var};
use crate::{Attr, AttrKind, Block, Module, NewOp, Op, Place, Type, TypeKind, Value};

/// The properties that hold the lower and the upper bound of an `affine.for`.
pub(super) const FOR_MAPS: [&str; 2] = ["lowerBoundMap", "upperBoundMap"];
/// The same for `affine.parallel`, whose maps list the bounds of all its indices.
pub(super) const PARALLEL_MAPS: [&str; 2] = ["lowerBoundsMap", "upperBoundsMap"];
/// How many results of those maps belong to each index.
pub(super) const PARALLEL_GROUPS: [&str; 2] = ["lowerBoundsGroups", "upperBoundsGroups"];

/// The reductions of `affine.parallel`, in the order of their codes.
pub(super) const REDUCTIONS: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];

const VERIFIED: &str = "a verified affine loop has its bounds and steps";

/// The values that one index of a loop takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopRange {
    /// The index starts at the greatest of these results.
    pub lower: ValueMap,
    /// It stays below the least of these.
    pub upper: ValueMap,
    /// It grows by this positive number.
    pub step: i64,
}

/// An `affine.for`, which has one index, or an `affine.parallel`, which has any number.
/// The methods expect an op that has been verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineLoop {
    op: Op,
    is_parallel: bool,
}

impl AffineLoop {
    /// The view of an op, if it is an affine loop.
    pub fn from_op(module: &Module, op: Op) -> Option<Self> {
        match name(module, op) {
            "affine.for" => Some(Self { op, is_parallel: false }),
            "affine.parallel" => Some(Self { op, is_parallel: true }),
            _ => None,
        }
    }

    /// Creates an `affine.for` that carries a value for each of `inits`. Its body holds an
    /// `affine.yield` of nothing; give it the next values with [`Module::set_operands`].
    pub fn create_for(
        module: &mut Module,
        place: Place,
        range: LoopRange,
        inits: &[Value],
    ) -> Self {
        let results: Vec<_> = inits.iter().map(|&init| module.type_of(init)).collect();
        let (name, regions) = (module.intern("affine.for"), [module.create_region()]);
        add_body(module, regions[0], &[&[Type::INDEX], results.as_slice()].concat());
        let new =
            NewOp { operands: inits, results: &results, regions: &regions, ..NewOp::new(name) };
        let created = Self { op: module.insert_op(place, new), is_parallel: false };
        created.set_ranges(module, &[range]);
        created
    }

    /// The op itself.
    pub fn op(self) -> Op {
        self.op
    }

    /// Whether it is an `affine.parallel`.
    pub fn is_parallel(self) -> bool {
        self.is_parallel
    }

    /// The block that is repeated.
    pub fn body(self, module: &Module) -> Block {
        module.blocks(module.regions(self.op)[0])[0]
    }

    /// Its induction variables.
    pub fn indices(self, module: &Module) -> &[Value] {
        let arguments = module.block_args(self.body(module));
        if self.is_parallel { arguments } else { &arguments[..1] }
    }

    /// The first values of what an `affine.for` carries. They are its last operands.
    pub fn inits(self, module: &Module) -> &[Value] {
        let operands = module.operands(self.op);
        let count = if self.is_parallel { 0 } else { module.results(self.op).len() };
        &operands[operands.len() - count..]
    }

    /// How an `affine.parallel` combines each result, by MLIR's name, such as `addf`.
    pub fn reductions(self, module: &Module) -> Vec<&'static str> {
        let codes = ints(module, self.op, "reductions").filter(|_| self.is_parallel);
        codes.into_iter().flatten().map(|code| REDUCTIONS[code as usize]).collect()
    }

    /// The range of each index.
    pub fn ranges(self, module: &Module) -> Vec<LoopRange> {
        let [lower, upper] = self.bounds(module);
        if !self.is_parallel {
            let step = module.attr(self.op, "step").and_then(|step| module.as_int(step));
            return vec![LoopRange { lower, upper, step: step.expect(VERIFIED) as i64 }];
        }
        let numbers = |key| ints(module, self.op, key).expect(VERIFIED);
        let lower = ungroup(&lower, &numbers(PARALLEL_GROUPS[0]));
        let upper = ungroup(&upper, &numbers(PARALLEL_GROUPS[1]));
        let ranges = lower.into_iter().zip(upper).zip(numbers("steps"));
        ranges.map(|((lower, upper), step)| LoopRange { lower, upper, step }).collect()
    }

    /// Replaces the range of each index.
    ///
    /// # Panics
    /// Unless there is one range for each index.
    pub fn set_ranges(self, module: &mut Module, ranges: &[LoopRange]) {
        assert_eq!(ranges.len(), self.indices(module).len(), "a loop needs a range for each index");
        let inits = self.inits(module).to_vec();
        let [lower, upper] = match ranges {
            [range] if !self.is_parallel => {
                let sizes = [&range.lower.operands, &range.upper.operands, &inits];
                let sizes = module.int_array_attr(&sizes.map(|each| each.len() as i64), Type::I32);
                set_property(module, self.op, "operandSegmentSizes", sizes);
                let step = module.int_attr(range.step.into(), Type::INDEX);
                set_property(module, self.op, "step", step);
                [range.lower.clone(), range.upper.clone()]
            }
            _ => self.set_groups_and_steps(module, ranges),
        };
        module.set_operands(self.op, &[lower.operands, upper.operands, inits].concat());
        for (key, map) in self.map_keys().into_iter().zip([lower.map, upper.map]) {
            set_map_property(module, self.op, key, map);
        }
    }

    fn set_groups_and_steps(self, module: &mut Module, ranges: &[LoopRange]) -> [ValueMap; 2] {
        let steps = numbers_attr(module, ranges.iter().map(|range| range.step));
        set_property(module, self.op, "steps", steps);
        [0, 1].map(|side| {
            let bounds: Vec<_> = ranges.iter().map(|r| [&r.lower, &r.upper][side]).collect();
            let sizes: Vec<_> = bounds.iter().map(|bound| bound.map.results().len()).collect();
            let groups = groups_attr(module, &sizes);
            set_property(module, self.op, PARALLEL_GROUPS[side], groups);
            concatenate(&bounds)
        })
    }

    fn map_keys(self) -> [&'static str; 2] {
        if self.is_parallel { PARALLEL_MAPS } else { FOR_MAPS }
    }

    /// The lower and upper bounds of all indices, as the op stores them.
    pub(super) fn bounds(self, module: &Module) -> [ValueMap; 2] {
        let mut operands = module.operands(self.op).iter().copied();
        self.map_keys().map(|key| {
            let map = map_property(module, self.op, key).expect(VERIFIED).clone();
            ValueMap { operands: operands.by_ref().take(map.inputs()).collect(), map }
        })
    }
}

/// Each group gets only the operands that it uses.
fn ungroup(all: &ValueMap, sizes: &[i64]) -> Vec<ValueMap> {
    let mut results = all.map.results().iter();
    let group = |&size: &i64| gather(results.by_ref().take(size as usize).map(|each| (each, all)));
    sizes.iter().map(group).collect()
}

/// One map with the results of all, and the operands that they use, each once, in order of use.
pub(super) fn concatenate(parts: &[&ValueMap]) -> ValueMap {
    gather(parts.iter().flat_map(|&part| part.map.results().iter().map(move |each| (each, part))))
}

/// A map of these results, each of which comes with the map that it is from.
fn gather<'a>(results: impl Iterator<Item = (&'a AffineExpr, &'a ValueMap)>) -> ValueMap {
    let (mut dims, mut symbols) = (IndexSet::new(), IndexSet::new());
    let renumber = |(result, ValueMap { map, operands }): (&AffineExpr, &ValueMap)| {
        result.substitute(&mut |var| match var {
            Var::Dim(at) => AffineExpr::dim(dims.insert_full(operands[at]).0),
            Var::Symbol(at) => AffineExpr::symbol(symbols.insert_full(operands[map.dims() + at]).0),
        })
    };
    let results: Vec<_> = results.map(renumber).collect();
    let map = AffineMap::new(dims.len(), symbols.len(), results);
    ValueMap { map, operands: dims.into_iter().chain(symbols).collect() }
}

/// `[1, 2]`.
pub(super) fn numbers_attr(module: &mut Module, numbers: impl IntoIterator<Item = i64>) -> Attr {
    let elements = numbers.into_iter().map(|n| module.int_attr(n.into(), Type::I64)).collect();
    module.intern_attr(AttrKind::Array(elements))
}

/// `dense<[1, 2]> : tensor<2xi32>`.
pub(super) fn groups_attr(module: &mut Module, sizes: &[usize]) -> Attr {
    let shape = Some([Some(sizes.len() as u64)].into());
    let ty = module.intern_type(TypeKind::Tensor { shape, element: Type::I32, encoding: None });
    let stored = match sizes {
        [first, rest @ ..] if rest.iter().all(|size| size == first) => &sizes[..1],
        _ => sizes,
    };
    let bytes = stored.iter().flat_map(|&size| (size as u32).to_le_bytes());
    module.intern_attr(AttrKind::Dense(bytes.collect(), ty))
}
