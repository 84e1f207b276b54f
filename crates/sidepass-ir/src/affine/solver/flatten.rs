//! Turns affine constraints into linear ones, with one more variable for each distinct quotient.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_traits::Zero;
use rustc_hash::FxBuildHasher;

use super::search::find_point;
use super::system::{Row, System};
use super::{Unknown, Work};
use crate::affine::{AffineExpr, BinaryOp, Constraint, ExprKind, Var};

/// A sparse row: the coefficients that are not zero, by column.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Linear {
    terms: BTreeMap<usize, BigInt>,
    constant: BigInt,
}

impl Linear {
    fn constant(value: impl Into<BigInt>) -> Self {
        Self { constant: value.into(), ..Self::default() }
    }

    fn column(column: usize) -> Self {
        Self { terms: [(column, 1.into())].into(), ..Self::default() }
    }

    /// `self + other * factor`.
    fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.constant += &other.constant * factor;
        for (&column, coefficient) in &other.terms {
            let sum = self.terms.remove(&column).unwrap_or_default() + coefficient * factor;
            if !sum.is_zero() {
                self.terms.insert(column, sum);
            }
        }
        self
    }

    fn to_row(&self, columns: usize) -> Row {
        let coefficient = |column| self.terms.get(&column).cloned().unwrap_or_default();
        Row {
            coefficients: (0..columns).map(coefficient).collect(),
            constant: self.constant.clone(),
        }
    }
}

/// What a column stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Column {
    Input(Var),
    Floor { dividend: Linear, divisor: i64 },
}

/// Linear constraints under construction.
#[derive(Clone, Default)]
pub(super) struct Flattener {
    columns: IndexSet<Column, FxBuildHasher>,
    equalities: Vec<Linear>,
    inequalities: Vec<Linear>,
}

impl Flattener {
    pub fn of(constraints: &[Constraint], work: &mut Work) -> Result<Self, Unknown> {
        let mut flat = Self::default();
        for constraint in constraints {
            let row = flat.flatten(&constraint.expr, work)?;
            if constraint.is_equality { &mut flat.equalities } else { &mut flat.inequalities }
                .push(row);
        }
        Ok(flat)
    }

    /// Adds `expr * sign > 0`.
    pub fn require_sign(
        &mut self,
        expr: &AffineExpr,
        sign: i32,
        work: &mut Work,
    ) -> Result<(), Unknown> {
        let row = self.flatten(expr, work)?;
        self.inequalities.push(Linear::constant(-1).plus(&row, sign.into()));
        Ok(())
    }

    pub fn confine_to_64_bits(&mut self) {
        for (column, meaning) in self.columns.iter().enumerate() {
            if let Column::Input(_) = meaning {
                let input = Linear::column(column);
                let above_min = input.clone().plus(&Linear::constant(i64::MIN), -1);
                self.inequalities.extend([above_min, Linear::constant(i64::MAX).plus(&input, -1)]);
            }
        }
    }

    pub fn is_empty(&self, work: &mut Work) -> Result<bool, Unknown> {
        Ok(find_point(self.system(&[], work)?, work)?.is_none())
    }

    /// The constraints as dense rows. An output that none of them mentions is 0.
    pub fn system(&self, outputs: &[Var], work: &mut Work) -> Result<System, Unknown> {
        let columns = self.columns.len();
        let rows = self.equalities.len() + self.inequalities.len() + outputs.len();
        work.spend(rows.saturating_mul(columns))?;
        let output = |&var| {
            let column = self.columns.get_index_of(&Column::Input(var));
            column.map(Linear::column).unwrap_or_default().to_row(columns)
        };
        Ok(System {
            columns,
            equalities: self.equalities.iter().map(|row| row.to_row(columns)).collect(),
            inequalities: self.inequalities.iter().map(|row| row.to_row(columns)).collect(),
            outputs: outputs.iter().map(output).collect(),
        })
    }

    fn flatten(&mut self, expr: &AffineExpr, work: &mut Work) -> Result<Linear, Unknown> {
        match expr.kind() {
            _ if !expr.is_affine() => Err(Unknown::NotAffine),
            ExprKind::Constant(value) => Ok(Linear::constant(*value)),
            ExprKind::Var(var) => {
                Ok(Linear::column(self.columns.insert_full(Column::Input(*var)).0))
            }
            ExprKind::Binary(op, lhs, rhs) => {
                let (left, right) = (self.flatten(lhs, work)?, self.flatten(rhs, work)?);
                work.spend(1 + left.terms.len() + right.terms.len())?;
                Ok(match rhs.as_constant() {
                    Some(number) => self.combine(*op, left, number),
                    None => left.plus(&right, 1),
                })
            }
        }
    }

    fn combine(&mut self, op: BinaryOp, lhs: Linear, number: i64) -> Linear {
        match op {
            BinaryOp::Add => lhs.plus(&Linear::constant(number), 1),
            BinaryOp::Mul => Linear::default().plus(&lhs, number),
            BinaryOp::FloorDiv => self.floor(lhs, number),
            BinaryOp::CeilDiv => self.floor(lhs.plus(&Linear::constant(number - 1), 1), number),
            BinaryOp::Mod => lhs.clone().plus(&self.floor(lhs, number), -number),
        }
    }

    /// The quotient is the one integer that leaves a remainder from 0 to `divisor - 1`.
    fn floor(&mut self, dividend: Linear, divisor: i64) -> Linear {
        let (column, is_new) =
            self.columns.insert_full(Column::Floor { dividend: dividend.clone(), divisor });
        let quotient = Linear::column(column);
        if is_new {
            let remainder = dividend.plus(&quotient, -divisor);
            self.inequalities
                .extend([Linear::constant(divisor - 1).plus(&remainder, -1), remainder]);
        }
        quotient
    }
}
