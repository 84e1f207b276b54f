//! The rules of each affine op. An error continues a sentence that starts with the op's name.

use super::guard::set_of;
use super::loops::{FOR_MAPS, PARALLEL_GROUPS, PARALLEL_MAPS, REDUCTIONS};
use super::map_op::{AffineMapOp, MapOpKind, map_property};
use super::scope::{is_valid_dim, is_valid_symbol};
use super::{DYNAMIC, ints, name};
use crate::affine::AffineMap;
use crate::text::type_to_string;
use crate::{Block, Module, Op, Region, Type, TypeKind, Value};

type Checked<T = ()> = Result<T, String>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

pub(super) fn guard(module: &Module, op: Op) -> Checked {
    let set = set_of(module, op).ok_or("needs an integer set as its 'condition'")?;
    check_count(module.operands(op), "set", set.dims(), set.symbols())?;
    check_roles(module, op, module.operands(op), set.dims())?;
    let [then, otherwise] = regions(module, op)?;
    let has_else = !module.blocks(otherwise).is_empty();
    require!(has_else || module.result(op).is_none(), "has results, and so needs an else region");
    for (region, which) in [(then, "then region"), (otherwise, "else region")] {
        if region == then || has_else {
            let block = body(module, region, which)?;
            require!(module.block_args(block).is_empty(), "must have no arguments in its {which}");
        }
    }
    Ok(())
}

pub(super) fn sequential_loop(module: &Module, op: Op) -> Checked {
    let ([lower, upper], inits) = bounds(module, op, FOR_MAPS)?;
    require!(!lower.results().is_empty(), "needs a result in its lower bound");
    require!(!upper.results().is_empty(), "needs a result in its upper bound");
    let sizes = [lower.inputs(), upper.inputs(), inits.len()].map(|size| size as i64);
    require!(
        ints(module, op, "operandSegmentSizes").is_some_and(|stated| stated == sizes),
        "needs {sizes:?} as its 'operandSegmentSizes', to match its bounds"
    );
    let step = module.attr(op, "step").and_then(|step| module.as_int(step));
    require!(matches!(step.map(i64::try_from), Some(Ok(1..))), "needs a positive 'step'");
    let [region] = regions(module, op)?;
    let carried = match module.block_args(body(module, region, "body")?) {
        [index, carried @ ..] if module.type_of(*index) == Type::INDEX => carried,
        _ => return Err("needs an index as the first argument of its body".into()),
    };
    check_like_results(module, inits, "starts with", op)?;
    check_like_results(module, carried, "carries", op)
}

pub(super) fn parallel_loop(module: &Module, op: Op) -> Checked {
    let (maps, extra) = bounds(module, op, PARALLEL_MAPS)?;
    require!(extra.is_empty(), "has more operands than its bounds take");
    let [region] = regions(module, op)?;
    let indices = module.block_args(body(module, region, "body")?);
    check_indices(module, indices.iter().copied(), "the arguments of its body")?;
    let positive_for_each_index = |key| {
        ints(module, op, key)
            .filter(|all| all.len() == indices.len() && all.iter().all(|&each| each > 0))
            .ok_or_else(|| format!("needs a positive number for each index in its '{key}'"))
    };
    positive_for_each_index("steps")?;
    for (key, map) in PARALLEL_GROUPS.into_iter().zip(maps) {
        let total: i128 = positive_for_each_index(key)?.into_iter().map(i128::from).sum();
        let results = map.results().len();
        require!(total == results as i128, "has '{key}' for {total} bounds, and {results} bounds");
    }
    check_reductions(module, op)
}

fn check_reductions(module: &Module, op: Op) -> Checked {
    let codes = ints(module, op, "reductions").filter(|all| all.len() == module.results(op).len());
    let codes = codes.ok_or("needs one reduction for each result")?;
    for (code, result) in codes.into_iter().zip(module.results(op)) {
        let kind = *REDUCTIONS.get(code as usize).ok_or("has an unknown kind of reduction")?;
        let fits = match module.type_kind(module.type_of(result)) {
            _ if kind == "assign" => true,
            TypeKind::Float(_) => kind.ends_with('f'),
            TypeKind::Int(..) => !kind.ends_with('f'),
            _ => false,
        };
        require!(fits, "cannot reduce {} with \"{kind}\"", types(module, [result]));
    }
    Ok(())
}

pub(super) fn terminator(module: &Module, op: Op) -> Checked {
    regions::<0>(module, op)?;
    require!(module.result(op).is_none(), "must have no results");
    let is_affine =
        |&op: &Op| matches!(name(module, op), "affine.if" | "affine.for" | "affine.parallel");
    let parent = module.parent_op(op).filter(is_affine);
    let parent = parent.ok_or("must end a region of affine.if, affine.for or affine.parallel")?;
    check_like_results(module, module.operands(op), "yields", parent)
}

/// `affine.apply`, `affine.min` and `affine.max`, whose operands need not be valid dims.
pub(super) fn computation(module: &Module, op: Op) -> Checked {
    regions::<0>(module, op)?;
    let (map, operands) = (map(module, op, "map")?, module.operands(op));
    check_count(operands, "map", map.dims(), map.symbols())?;
    require!(module.results(op).len() == 1, "must have one result");
    check_indices(module, values(module, op), "its operands and result")?;
    if name(module, op) != "affine.apply" {
        require!(!map.results().is_empty(), "needs a result in its map");
        return Ok(());
    }
    require!(map.results().len() == 1, "needs a map with one result");
    for (position, &operand) in operands[map.dims()..].iter().enumerate() {
        let varies = !is_valid_symbol(module, operand, op) && is_valid_dim(module, operand, op);
        require!(!varies, "takes a dim as symbol {position}");
    }
    Ok(())
}

pub(super) fn access(module: &Module, op: Op) -> Checked {
    regions::<0>(module, op)?;
    let access = AffineMapOp::from_op(module, op).expect("only accesses have this verifier");
    let (leading, indices) =
        module.operands(op).split_at_checked(access.leading_count()).ok_or("needs a memref")?;
    let (memref, stored) = leading.split_last().expect("an access has a memref");
    let TypeKind::MemRef { shape: Some(shape), element, .. } =
        module.type_kind(module.type_of(*memref))
    else {
        return Err(format!("needs a ranked memref, and has {}", types(module, [*memref])));
    };
    let map = map(module, op, "map")?;
    let (subscripts, rank) = (map.results().len(), shape.len());
    require!(subscripts == rank, "has {subscripts} subscripts for a memref of rank {rank}");
    check_count(indices, "map", map.dims(), map.symbols())?;
    check_roles(module, op, indices, map.dims())?;
    let moved: Vec<_> = stored.iter().copied().chain(module.results(op)).collect();
    let is_element = |ty| module.same_type(ty, *element);
    let fits = match (access.kind(), moved.as_slice()) {
        (MapOpKind::Prefetch, moved) => moved.is_empty(),
        (MapOpKind::Load | MapOpKind::Store, &[value]) => is_element(module.type_of(value)),
        (_, &[value]) => matches!(
            module.type_kind(module.type_of(value)),
            TypeKind::Vector { element, .. } if is_element(*element)
        ),
        _ => false,
    };
    require!(fits, "cannot move {} to or from {}", types(module, moved), types(module, [*memref]));
    Ok(())
}

pub(super) fn prefetch(module: &Module, op: Op) -> Checked {
    let number = |key| module.attr(op, key).and_then(|attr| module.as_int(attr));
    require!(matches!(number("localityHint"), Some(0..=3)), "needs a locality from 0 to 3");
    require!(number("isWrite").and(number("isDataCache")).is_some(), "needs its two flags");
    access(module, op)
}

pub(super) fn linearize(module: &Module, op: Op) -> Checked {
    let (extents, dynamic) = basis(module, op)?;
    let digits = module.operands(op).len().saturating_sub(dynamic);
    require!(module.results(op).len() == 1, "must have one result");
    require!(
        ints(module, op, "operandSegmentSizes") == Some(vec![digits as i64, dynamic as i64])
            && module.operands(op).len() >= dynamic,
        "has 'operandSegmentSizes' that do not match its operands and basis"
    );
    check_digits(digits, extents.len())
}

pub(super) fn delinearize(module: &Module, op: Op) -> Checked {
    let (extents, dynamic) = basis(module, op)?;
    require!(module.operands(op).len() == dynamic + 1, "needs an operand for each dynamic extent");
    require!(extents.iter().all(|&n| n > 0 || n == DYNAMIC), "needs positive extents in its basis");
    check_digits(module.results(op).len(), extents.len())
}

/// The static basis, and how many of its extents are operands.
fn basis(module: &Module, op: Op) -> Checked<(Vec<i64>, usize)> {
    regions::<0>(module, op)?;
    check_indices(module, values(module, op), "its operands and results")?;
    let extents = ints(module, op, "static_basis").ok_or("needs a 'static_basis'")?;
    let dynamic = extents.iter().filter(|&&extent| extent == DYNAMIC).count();
    Ok((extents, dynamic))
}

/// The extent of the first digit may be left out.
fn check_digits(digits: usize, extents: usize) -> Checked {
    let fits = digits == extents || digits == extents + 1;
    require!(fits, "has {digits} indices for a basis of {extents} extents");
    Ok(())
}

fn values(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    module.operands(op).iter().copied().chain(module.results(op))
}

fn types(module: &Module, values: impl IntoIterator<Item = Value>) -> String {
    let each = values.into_iter().map(|value| type_to_string(module, module.type_of(value)));
    format!("({})", each.collect::<Vec<_>>().join(", "))
}

fn map<'m>(module: &'m Module, op: Op, key: &str) -> Checked<&'m AffineMap> {
    map_property(module, op, key).ok_or_else(|| format!("needs an affine map as its '{key}'"))
}

fn regions<const COUNT: usize>(module: &Module, op: Op) -> Checked<[Region; COUNT]> {
    require!(module.successors(op).is_empty(), "must have no successors");
    let regions = module.regions(op);
    regions.try_into().map_err(|_| format!("needs {COUNT} regions, and has {}", regions.len()))
}

fn body(module: &Module, region: Region, which: &str) -> Checked<Block> {
    let &[block] = module.blocks(region) else {
        return Err(format!("must have exactly one block in its {which}"));
    };
    let yields = module.last_op(block).is_some_and(|last| name(module, last) == "affine.yield");
    require!(yields, "must end its {which} with affine.yield");
    Ok(block)
}

/// The maps of a loop's bounds, and the operands that come after theirs.
fn bounds<'m>(
    module: &'m Module,
    op: Op,
    keys: [&str; 2],
) -> Checked<([&'m AffineMap; 2], &'m [Value])> {
    let maps = [map(module, op, keys[0])?, map(module, op, keys[1])?];
    let mut rest = module.operands(op);
    for map in maps {
        let own =
            rest.split_off(..map.inputs()).ok_or("has fewer operands than its bounds take")?;
        check_roles(module, op, own, map.dims())?;
    }
    Ok((maps, rest))
}

fn check_count(operands: &[Value], taker: &str, dims: usize, symbols: usize) -> Checked {
    let count = operands.len();
    require!(
        count == dims + symbols,
        "has {count} operands for a {taker} of {dims} dims and {symbols} symbols"
    );
    Ok(())
}

fn check_indices(module: &Module, values: impl IntoIterator<Item = Value>, what: &str) -> Checked {
    match values.into_iter().find(|&value| module.type_of(value) != Type::INDEX) {
        Some(other) => {
            Err(format!("needs index as the type of {what}, not {}", types(module, [other])))
        }
        None => Ok(()),
    }
}

fn check_roles(module: &Module, op: Op, operands: &[Value], dims: usize) -> Checked {
    check_indices(module, operands.iter().copied(), "its dims and symbols")?;
    let (dims, symbols) = operands.split_at(dims);
    if let Some(position) = dims.iter().position(|&dim| !is_valid_dim(module, dim, op)) {
        return Err(format!(
            "has an invalid dim {position}: it must be an affine loop's index, a symbol, \
             or an affine.apply of those"
        ));
    }
    match symbols.iter().position(|&symbol| !is_valid_symbol(module, symbol, op)) {
        Some(position) => Err(format!(
            "has an invalid symbol {position}: it must be defined at the top of the function, \
             or computed without effects from such values"
        )),
        None => Ok(()),
    }
}

fn check_like_results(module: &Module, values: &[Value], verb: &str, owner: Op) -> Checked {
    let results = module.results(owner);
    let is_alike = |(&a, b)| module.same_type(module.type_of(a), module.type_of(b));
    require!(
        values.len() == results.len() && values.iter().zip(results.clone()).all(is_alike),
        "{verb} {}, but the results of the {} are {}",
        types(module, values.iter().copied()),
        name(module, owner),
        types(module, results)
    );
    Ok(())
}
