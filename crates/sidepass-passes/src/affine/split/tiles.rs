//! Finds the tiles around a guard. Their shape is worth more than the guard costs.
//!
//! LLVM unrolls or vectorizes a tile whole, and turns its guard into a mask. Whatever is changed
//! there can cost ten times the time. A cut gives the tile a length that varies. Without its guard,
//! it is unrolled and the loop around it is vectorized, with gathers. Even cutting off the tiles
//! that do nothing can have that effect. So no loop of a tiled nest is cut.

use sidepass_sdk::ir::affine::{AffineIf, AffineLoop};
use sidepass_sdk::prelude::*;

use super::cut::window;
use crate::affine::rewrite::ancestors;
use crate::affine::sum::Sum;
use crate::affine::symbolic::{Axis, read_guard, values, variable};

/// The indices around one guard, from the inside.
pub struct Tiles(Vec<Level>);

struct Level {
    owner: AffineLoop,
    is_tile: bool,
    is_short: bool,
}

impl Tiles {
    pub fn around(module: &Module, guard: AffineIf) -> Self {
        let (mut owners, mut axes) = (Vec::new(), Vec::new());
        for owner in ancestors(module, guard.op()).filter_map(|op| AffineLoop::from_op(module, op))
        {
            axes.extend(Axis::all_of(module, owner));
            owners.resize(axes.len(), owner);
        }
        let sums: Vec<_> =
            read_guard(module, guard).iter().filter_map(|it| Sum::of(&it.expr)).collect();
        let level = |(position, owner): (usize, AffineLoop)| {
            let (axis, outer) = (&axes[position], &axes[position + 1..]);
            let is_tile =
                slides(axis, outer) || sums.iter().any(|it| is_low_digit(axis, outer, it));
            Level { owner, is_tile, is_short: window(axis).is_some() }
        };
        Self(owners.into_iter().enumerate().map(level).collect())
    }

    pub fn are_inside(&self, of: AffineLoop) -> bool {
        self.0.iter().take_while(|level| level.owner != of).any(|level| level.is_tile)
    }

    /// Whether a loop is a tile, or a short loop in one.
    pub fn include(&self, of: AffineLoop) -> bool {
        let mut outwards = self.0.iter().skip_while(|level| level.owner != of);
        let mut own = outwards.clone().take_while(|level| level.owner == of);
        own.any(|level| level.is_tile || level.is_short) && outwards.any(|level| level.is_tile)
    }
}

/// As `i = t to t + 32` does, or the last, partial tile `i = t to n` of a `t` with a longer step.
fn slides(axis: &Axis, outer: &[Axis]) -> bool {
    axis.lower.iter().any(|lower| {
        let start = outer.iter().find(|it| values(lower).any(|value| value == it.index));
        let has_length = Axis { lower: vec![lower.clone()], ..axis.clone() }.max_extent().is_some();
        start.is_some_and(|start| has_length || start.step > axis.step)
    })
}

/// As `i = 0 to 32` is in `32 * t + i`.
fn is_low_digit(axis: &Axis, outer: &[Axis], sum: &Sum) -> bool {
    let factor = |of: &Axis| {
        let term = sum.terms.iter().find(|(term, _)| *term == variable(of.index));
        term.map_or(0, |(_, factor)| factor.saturating_abs())
    };
    let Some(extent) = axis.max_extent().filter(|&extent| extent > axis.step) else { return false };
    let length = factor(axis).saturating_mul(extent);
    length > 0 && outer.iter().any(|it| factor(it).saturating_mul(it.step) >= length)
}
