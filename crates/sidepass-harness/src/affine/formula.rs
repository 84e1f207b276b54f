//! Random sums with divisions. They are kept as written, so that an oracle sees them without
//! the simplification under test.

use fastrand::Rng;
use sidepass_ir::affine::{AffineExpr, BinaryOp};

/// `constant + factor * term + …`.
#[derive(Clone)]
pub struct Formula {
    pub terms: Vec<(i64, Term)>,
    pub constant: i64,
}

#[derive(Clone)]
pub enum Term {
    Variable(usize),
    Division(BinaryOp, Formula, i64),
}

/// What [`Formula::random`] may draw.
#[derive(Clone, Copy)]
pub struct Shape {
    pub variables: usize,
    /// The largest factor, constant and divisor.
    pub magnitude: i64,
    /// How deep divisions may nest.
    pub division_depth: u32,
}

impl Formula {
    pub fn random(rng: &mut Rng, shape: Shape) -> Formula {
        let number = |rng: &mut Rng| rng.i64(-shape.magnitude..=shape.magnitude);
        let mut terms = Vec::new();
        let certain = rng.usize(..shape.variables);
        for variable in 0..shape.variables {
            if variable == certain || rng.bool() {
                terms.push((number(rng), Term::Variable(variable)));
            }
        }
        if shape.division_depth > 0 && rng.u8(..3) == 0 {
            let op = [BinaryOp::FloorDiv, BinaryOp::CeilDiv, BinaryOp::Mod][rng.usize(..3)];
            let inner = Shape { division_depth: shape.division_depth - 1, ..shape };
            let (dividend, divisor) = (Formula::random(rng, inner), rng.i64(1..=shape.magnitude));
            terms.push((rng.i64(-3..=3), Term::Division(op, dividend, divisor + 1)));
        }
        Formula { terms, constant: number(rng) }
    }

    /// `total - self`.
    pub fn subtracted_from(&self, total: i64) -> Formula {
        let terms = self.terms.iter().map(|(factor, term)| (-factor, term.clone())).collect();
        Formula { terms, constant: total - self.constant }
    }

    pub fn has_division(&self) -> bool {
        self.terms.iter().any(|(_, term)| matches!(term, Term::Division(..)))
    }

    /// The first `dims` variables are dims, and the rest symbols.
    pub fn to_expr(&self, dims: usize) -> AffineExpr {
        let term = |term: &Term| match term {
            Term::Variable(position) if *position < dims => AffineExpr::dim(*position),
            Term::Variable(position) => AffineExpr::symbol(position - dims),
            Term::Division(op, dividend, divisor) => {
                AffineExpr::binary(*op, dividend.to_expr(dims), (*divisor).into())
            }
        };
        self.terms
            .iter()
            .fold(self.constant.into(), |sum, (factor, each)| sum + term(each) * *factor)
    }

    /// The text for isl, over `x0`, `x1` and so on.
    pub fn to_isl(&self) -> String {
        self.to_text(|op, dividend, divisor| match op {
            BinaryOp::FloorDiv => format!("floor(({dividend}) / {divisor})"),
            BinaryOp::CeilDiv => format!("ceil(({dividend}) / {divisor})"),
            _ => format!("(({dividend}) mod {divisor})"),
        })
    }

    /// The text for MLIR, over `x0`, `x1` and so on.
    pub fn to_mlir(&self) -> String {
        self.to_text(|op, dividend, divisor| format!("(({dividend}) {op} {divisor})"))
    }

    fn to_text(&self, divide: fn(BinaryOp, String, i64) -> String) -> String {
        self.terms.iter().fold(self.constant.to_string(), |sum, (factor, term)| {
            let term = match term {
                Term::Variable(position) => format!("x{position}"),
                Term::Division(op, dividend, divisor) => {
                    divide(*op, dividend.to_text(divide), *divisor)
                }
            };
            format!("{sum} {} {} * {term}", if *factor < 0 { '-' } else { '+' }, factor.abs())
        })
    }
}
