//! An op's `tile`. A dump has three flat lists; the IR names their parts, leaves out the unset
//! ones, and marks with `unit` a list that the dump does not have.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::dialect::{CubeTile, DistributedTile};

const NO_RANK: i64 = 32767;

fn unset_lists() -> [(&'static str, Json); 3] {
    let comm = json!([0, 0, 0, 0, 0, 0, 0, 0, 0, NO_RANK]);
    [("comm", comm), ("cube", json!(vec![0; 14])), ("vec", json!([]))]
}

fn lift_cube(list: &Json) -> Option<Json> {
    let words = Vec::<u32>::deserialize(list).ok()?;
    let extents: Vec<u64> = match words.len() {
        6 => words.into_iter().map(u64::from).collect(),
        14 => words.chunks(2).map(|pair| u64::from(pair[1]) << 32 | u64::from(pair[0])).collect(),
        _ => return None,
    };
    let n = extents.len() - 2;
    Some(json!({"m": extents[..2], "k": extents[2..n], "n": extents[n..]}))
}

fn lower_cube(cube: CubeTile) -> Result<Json, String> {
    let extents = [&cube.m, &cube.k, &cube.n].into_iter().flatten().copied();
    match (cube.m.len(), cube.k.len(), cube.n.len()) {
        (2, 2, 2) => Ok(extents.collect()),
        (2, 3, 2) => {
            Ok(extents.flat_map(|extent| [extent as u32, (extent >> 32) as u32]).collect())
        }
        _ => Err("a cube tile has two extents for m, three for k and two for n".into()),
    }
}

fn lift_comm(list: &Json) -> Option<Json> {
    let words = Vec::<i64>::deserialize(list).ok().filter(|words| words.len() == 10)?;
    Some(json!({"row": words[..3], "col": words[3..6], "rank": words[6..9], "rank_id": words[9]}))
}

pub(super) fn lift(value: &Json) -> Option<Json> {
    let mut tile = value.as_object().filter(|tile| !tile.contains_key("verbatim"))?.clone();
    for (key, unset) in unset_lists() {
        let readable = match (key, tile.remove(key)) {
            (_, None) => Json::Null,
            (_, Some(list)) if list == unset => continue,
            ("cube", Some(list)) => lift_cube(&list)?,
            ("comm", Some(list)) => lift_comm(&list)?,
            (_, Some(list)) => Vec::<i64>::deserialize(list).ok()?.into(),
        };
        tile.insert(key.into(), readable);
    }
    Some(tile.into())
}

pub(super) fn lower(value: &Json) -> Result<Json, String> {
    let mut tile = value.as_object().ok_or("expected an object")?.clone();
    for (key, unset) in unset_lists() {
        let in_key = |error: serde_json::Error| format!("in '{key}': {error}");
        let list = match (key, tile.remove(key)) {
            (_, None) => unset,
            (_, Some(Json::Null)) => continue,
            ("cube", Some(cube)) => lower_cube(CubeTile::deserialize(cube).map_err(in_key)?)?,
            ("comm", Some(comm)) => {
                let comm = DistributedTile::deserialize(comm).map_err(in_key)?;
                [&comm.row[..], &comm.col, &comm.rank, &[comm.rank_id]].concat().into()
            }
            (_, Some(list)) => Vec::<i64>::deserialize(list).map_err(in_key)?.into(),
        };
        tile.insert(key.into(), list);
    }
    Ok(tile.into())
}
