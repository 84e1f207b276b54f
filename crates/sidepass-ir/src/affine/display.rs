//! Prints expressions, maps and sets as MLIR does between `affine_map<` or `affine_set<` and `>`.

use std::fmt::{self, Debug, Display, Formatter, Write};

use super::expr::fold::with_number;
use super::expr::{AffineExpr, BinaryOp, ExprKind, Var};
use super::map::AffineMap;
use super::set::{Constraint, IntegerSet};

struct ExprWriter<'a, W> {
    out: &'a mut W,
    write_var: &'a mut dyn FnMut(&mut W, Var) -> fmt::Result,
}

impl<W: Write> ExprWriter<'_, W> {
    fn bare(&mut self, expr: &AffineExpr) -> fmt::Result {
        match expr.kind() {
            ExprKind::Constant(value) => write!(self.out, "{value}"),
            ExprKind::Var(var) => (self.write_var)(self.out, *var),
            ExprKind::Binary(BinaryOp::Add, lhs, rhs) => {
                self.bare(lhs)?;
                self.summand(rhs)
            }
            ExprKind::Binary(BinaryOp::Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => {
                self.out.write_char('-')?;
                self.grouped(lhs)
            }
            ExprKind::Binary(op, lhs, rhs) => {
                self.grouped(lhs)?;
                write!(self.out, " {op} ")?;
                self.grouped(rhs)
            }
        }
    }

    fn grouped(&mut self, expr: &AffineExpr) -> fmt::Result {
        if expr.depth() == 1 {
            return self.bare(expr);
        }
        self.out.write_char('(')?;
        self.bare(expr)?;
        self.out.write_char(')')
    }

    /// The right side of a sum with its sign, so that a negative one reads as a subtraction.
    fn summand(&mut self, expr: &AffineExpr) -> fmt::Result {
        match (expr.as_constant(), with_number(expr, BinaryOp::Mul)) {
            (Some(value @ ..0), _) => write!(self.out, " - {}", -value),
            (_, Some((rest, -1))) => {
                self.out.write_str(" - ")?;
                let is_sum = matches!(rest.kind(), ExprKind::Binary(BinaryOp::Add, ..));
                if is_sum { self.grouped(rest) } else { self.bare(rest) }
            }
            (_, Some((rest, factor @ ..-1))) => {
                self.out.write_str(" - ")?;
                self.grouped(rest)?;
                write!(self.out, " * {}", -factor)
            }
            _ => {
                self.out.write_str(" + ")?;
                self.bare(expr)
            }
        }
    }
}

impl AffineExpr {
    /// Prints the expression with other names for its dims and symbols.
    pub(super) fn write_with<W: Write>(
        &self,
        out: &mut W,
        mut write_var: impl FnMut(&mut W, Var) -> fmt::Result,
    ) -> fmt::Result {
        ExprWriter { out, write_var: &mut write_var }.bare(self)
    }
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_with(f, |f, var| write!(f, "{var}"))
    }
}

impl Debug for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Var::Dim(position) => write!(f, "d{position}"),
            Var::Symbol(position) => write!(f, "s{position}"),
        }
    }
}

impl Display for BinaryOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            BinaryOp::Add => "+",
            BinaryOp::Mul => "*",
            BinaryOp::FloorDiv => "floordiv",
            BinaryOp::CeilDiv => "ceildiv",
            BinaryOp::Mod => "mod",
        })
    }
}

impl Display for Constraint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl Display for AffineMap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims(), self.symbols())?;
        write_list(f, " -> (", self.results(), ")")
    }
}

impl Display for IntegerSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims(), self.symbols())?;
        write_list(f, " : (", self.constraints(), ")")
    }
}

fn write_inputs(f: &mut Formatter<'_>, dims: usize, symbols: usize) -> fmt::Result {
    write_list(f, "(", (0..dims).map(Var::Dim), ")")?;
    if symbols > 0 {
        write_list(f, "[", (0..symbols).map(Var::Symbol), "]")?;
    }
    Ok(())
}

fn write_list(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (position, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if position == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}
