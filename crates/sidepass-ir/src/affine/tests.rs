//! Expressions against plain arithmetic, the solver against trying every point, and the builders.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Module, Place, Type, text, verify};

/// An expression as written, over two dims.
#[derive(Clone, Debug)]
enum Tree {
    Dim(usize),
    Sum(Box<Tree>, Box<Tree>),
    WithNumber(BinaryOp, Box<Tree>, i64),
}

impl Tree {
    fn build(&self) -> AffineExpr {
        match self {
            Tree::Dim(position) => AffineExpr::dim(*position),
            Tree::Sum(lhs, rhs) => lhs.build() + rhs.build(),
            Tree::WithNumber(op, lhs, n) => AffineExpr::binary(*op, lhs.build(), (*n).into()),
        }
    }

    fn value(&self, point: [i64; 2]) -> i64 {
        match self {
            Tree::Dim(position) => point[*position],
            Tree::Sum(lhs, rhs) => lhs.value(point) + rhs.value(point),
            Tree::WithNumber(op, lhs, number) => match (op, lhs.value(point)) {
                (BinaryOp::Add, lhs) => lhs + number,
                (BinaryOp::Mul, lhs) => lhs * number,
                (BinaryOp::FloorDiv, lhs) => lhs.div_euclid(*number),
                (BinaryOp::CeilDiv, lhs) => -(-lhs).div_euclid(*number),
                (BinaryOp::Mod, lhs) => lhs.rem_euclid(*number),
            },
        }
    }
}

fn tree() -> impl Strategy<Value = Tree> {
    use BinaryOp::*;
    (0..2usize).prop_map(Tree::Dim).prop_recursive(5, 12, 2, |inner| {
        let number = prop_oneof![
            (prop::sample::select(vec![Add, Mul]), -6..=6i64),
            (prop::sample::select(vec![FloorDiv, CeilDiv, Mod]), 1..=6i64),
        ];
        prop_oneof![
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| Tree::Sum(a.into(), b.into())),
            2 => (inner, number).prop_map(|(lhs, (op, n))| Tree::WithNumber(op, lhs.into(), n)),
        ]
    })
}

const REACH: i64 = 4;

fn points() -> impl Iterator<Item = [i64; 2]> {
    (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |y| [x, y]))
}

fn set(dims: usize, sides: impl IntoIterator<Item = AffineExpr>) -> IntegerSet {
    IntegerSet::new(dims, 0, sides.into_iter().map(Constraint::non_negative))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn simplifying_keeps_every_value(tree in tree()) {
        let expr = tree.build();
        for point in points() {
            prop_assert_eq!(expr.evaluate(&point, &[]), Some(tree.value(point)));
        }
    }

    #[test]
    fn a_sample_exists_exactly_if_some_point_fits(trees in prop::collection::vec(tree(), 1..5)) {
        let fits = |point| trees.iter().all(|tree| tree.value(point) > 0);
        let square = [0, 1].map(AffineExpr::dim).map(|x| [x.clone() + REACH, -x + REACH]);
        let sides = trees.iter().map(|tree| tree.build() - 1).chain(square.into_iter().flatten());
        match Solver::default().sample(&set(2, sides)).unwrap() {
            Some(point) => prop_assert!(fits([point.dims[0], point.dims[1]])),
            None => prop_assert!(!points().any(fits)),
        }
    }
}

#[test]
fn what_is_not_affine_is_kept_and_unknown() {
    let (x, n) = (|| AffineExpr::dim(0), || AffineExpr::symbol(0));
    for (expr, text) in [
        (x() * n(), "d0 * s0"),
        (x() % n(), "d0 mod s0"),
        (x().floor_div(0), "d0 floordiv 0"),
        (x().ceil_div(-2), "d0 ceildiv -2"),
        (x() + i64::MAX + 1, "d0 + 9223372036854775807 + 1"),
        (x() * (1 << 62) * 4, "(d0 * 4611686018427387904) * 4"),
        (AffineExpr::constant(i64::MIN), "-9223372036854775807 - 1"),
    ] {
        assert_eq!(expr.to_string(), text);
        let set = IntegerSet::new(1, 1, [Constraint::non_negative(expr)]);
        assert_eq!(Solver::default().is_empty(&set), Err(Unknown::NotAffine));
    }
}

#[test]
fn points_beyond_64_bits_count_but_cannot_be_sampled() {
    let [x, y] = [0, 1].map(AffineExpr::dim);
    let far = set(2, [x.clone() - i64::MAX, y - x * 2]);
    assert_eq!(Solver::default().is_empty(&far), Ok(false));
    assert_eq!(Solver::default().sample(&far), Err(Unknown::PointTooLarge));
}

#[test]
fn the_work_limit_gives_unknown() {
    let chain =
        |dims| set(dims, (1..dims).map(|i| AffineExpr::dim(i) - AffineExpr::dim(i - 1) * 2));
    assert_eq!(Solver::default().is_empty(&chain(10)), Ok(false));
    assert_eq!(Solver::with_work_limit(100).is_empty(&chain(10)), Err(Unknown::WorkLimit));
    assert_eq!(Solver::default().is_empty(&chain(10_000)), Err(Unknown::WorkLimit));
}

#[test]
fn the_typed_views_build_valid_ops() {
    let mut module = Module::new();
    register(&mut module);
    let number = |value| ValueMap { map: AffineMap::constant(value), operands: Vec::new() };
    let end = Place::End(module.body());
    let zero = AffineMapOp::create_apply(&mut module, end, number(0)).op();
    let zero = module.result(zero).unwrap();
    let range = LoopRange { lower: number(1), upper: number(9), step: 2 };
    let outer = AffineLoop::create_for(&mut module, end, range.clone(), &[zero]);
    assert_eq!(outer.ranges(&module), [range]);

    let (body, index) = (outer.body(&module), outer.indices(&module)[0]);
    let condition =
        |least| Condition { set: set(1, [AffineExpr::dim(0) - least]), operands: vec![index] };
    let guard = AffineIf::create(&mut module, Place::Start(body), condition(3), &[Type::INDEX]);
    guard.set_condition(&mut module, condition(5));
    let (then, otherwise) = (guard.then_block(&module), guard.else_block(&module).unwrap());
    let seven = AffineMapOp::create_max(&mut module, Place::Start(then), number(7)).op();
    let (seven, result) = (module.result(seven).unwrap(), module.result(guard.op()).unwrap());
    for (block, value) in [(then, seven), (otherwise, zero), (body, result)] {
        module.set_operands(module.last_op(block).unwrap(), &[value]);
    }

    assert_eq!(verify(&module, module.root()), Ok(()));
    expect_test::expect![[r#"
        module {
          %0 = affine.apply affine_map<() -> (0)>()
          %1 = affine.for %arg0 = 1 to 9 step 2 iter_args(%arg1 = %0) -> (index) {
            %2 = affine.if affine_set<(d0) : (d0 - 5 >= 0)>(%arg0) -> index {
              %3 = affine.max affine_map<() -> (7)>()
              affine.yield %3 : index
            } else {
              affine.yield %0 : index
            }
            affine.yield %2 : index
          }
        }
    "#]]
    .assert_eq(&text::print(&module, &Default::default()));
}
