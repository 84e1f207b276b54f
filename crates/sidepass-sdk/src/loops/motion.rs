//! How a term changes while iterations keep to one path.
//!
//! [`Evolution`](crate::Evolution) says what holds on every path. On one path more is known: a
//! cursor that an escape moves by two moves by one, and so does a cursor in a field.

use rustc_hash::FxHashMap;
use sidepass_ir::host::Opcode;

use super::term::{all_ones, signed};
use super::{Expr, Term};
use crate::Decline;

pub(super) const NOT_A_COUNTER: Decline = Decline("the loop carries a value that is not a counter");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Fixed,
    /// By this much in each iteration, until the operand of an extension or of a right shift wraps.
    Step(i128),
    /// It follows from the elements of streams, and from what is fixed.
    Data,
    /// It follows from those and from counters.
    Mixed,
}

impl Motion {
    pub fn by(step: i128) -> Motion {
        if step == 0 { Motion::Fixed } else { Motion::Step(step) }
    }

    pub fn step(self) -> Option<i128> {
        match self {
            Motion::Fixed => Some(0),
            Motion::Step(step) => Some(step),
            Motion::Data | Motion::Mixed => None,
        }
    }
}

/// The motion of what the loop carries, by its term: an argument of the header, or the load of a
/// place that the path writes. It is `None` where that is unknown.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Motions(pub FxHashMap<Term, Option<Motion>>);

impl Motions {
    pub fn of(&self, term: &Term) -> Result<Motion, Decline> {
        let carried = || self.0.get(term).unwrap_or(&Some(Motion::Fixed)).ok_or(NOT_A_COUNTER);
        let parts: Vec<Motion> =
            term.parts().map(|part| self.of(part)).collect::<Result<_, _>>()?;
        match (term.expr(), &parts[..]) {
            (Expr::Value(_), _) | (Expr::Load(_), [Motion::Fixed]) => carried(),
            (Expr::Load(_), [Motion::Step(_)]) => Ok(Motion::Data),
            (Expr::Load(_), [Motion::Data]) => Err(Decline(
                "the loop looks its elements up in memory that is not a constant table",
            )),
            (Expr::Load(_), _) => {
                Err(Decline("the loop does not read one element after the other"))
            }
            _ if parts.iter().all(|&part| part == Motion::Fixed) => Ok(Motion::Fixed),
            (Expr::Other(..), _) => {
                Err(Decline("the loop computes with more than simple integer arithmetic"))
            }
            _ if parts.iter().all(|part| matches!(part, Motion::Fixed | Motion::Data)) => {
                Ok(Motion::Data)
            }
            // Steps that cancel do so only until an extension wraps.
            _ => Ok(step_of(term, &parts)
                .filter(|&step| step != 0)
                .map_or(Motion::Mixed, Motion::Step)),
        }
    }

    /// The step of a term that is fixed or moves evenly.
    pub fn step(&self, term: &Term) -> Option<i128> {
        self.of(term).ok()?.step()
    }
}

fn step_of(term: &Term, parts: &[Motion]) -> Option<i128> {
    let steps: Vec<i128> = parts.iter().map(|part| part.step()).collect::<Option<_>>()?;
    let step = match term.expr() {
        Expr::Binary(Opcode::Add | Opcode::Offset, ..) => steps[0].wrapping_add(steps[1]),
        Expr::Binary(Opcode::Sub, ..) => steps[0].wrapping_sub(steps[1]),
        Expr::Binary(Opcode::Xor, _, b) if b.constant() == Some(all_ones(term.bits())) => {
            steps[0].wrapping_neg()
        }
        Expr::Cast(..) => steps[0],
        Expr::Binary(Opcode::AShr | Opcode::LShr, _, count) => {
            let count = (count.constant()? % u128::from(term.bits())) as u32;
            (steps[0].trailing_zeros() >= count).then_some(steps[0] >> count)?
        }
        _ => steps[0].wrapping_mul(term.scale()?),
    };
    Some(signed(step as u128, term.bits()))
}
