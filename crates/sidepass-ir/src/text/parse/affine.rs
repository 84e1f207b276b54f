//! Affine expressions, maps and integer sets.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::affine::{AffineExpr, AffineMap, BinaryOp, Constraint, IntegerSet, Var};

/// Reads a dim or a symbol.
type Leaf<'a, 's> = &'a mut dyn FnMut(&mut Parser<'s>) -> Parsed<AffineExpr>;

/// The names in `(d0, d1)[s0]`.
#[derive(Default)]
struct Inputs<'s> {
    vars: FxHashMap<&'s str, Var>,
    dims: usize,
    symbols: usize,
}

impl<'s> Inputs<'s> {
    fn declare(&mut self, p: &mut Parser<'s>, var: Var) -> Parsed<()> {
        let start = p.at;
        let name = p.word("the name of a dim or symbol")?;
        match self.vars.insert(name, var) {
            Some(_) => p.fail_at(start, format_args!("'{name}' is declared twice")),
            None => Ok(()),
        }
    }

    fn expr(&self, p: &mut Parser<'s>) -> Parsed<AffineExpr> {
        p.affine_expr(&mut |p| {
            let start = p.at;
            let name = p.word("an affine expression")?;
            match self.vars.get(name) {
                Some(&var) => Ok(var.into()),
                None => p.fail_at(start, format_args!("'{name}' is not a declared dim or symbol")),
            }
        })
    }
}

impl<'s> Parser<'s> {
    fn affine_inputs(&mut self) -> Parsed<Inputs<'s>> {
        let mut inputs = Inputs::default();
        inputs.dims =
            self.list("(", ")", |p| inputs.declare(p, Var::Dim(inputs.vars.len())))?.len();
        if self.is_at("[") {
            let dims = inputs.dims;
            let symbol = |p: &mut Self| inputs.declare(p, Var::Symbol(inputs.vars.len() - dims));
            inputs.symbols = self.list("[", "]", symbol)?.len();
        }
        Ok(inputs)
    }

    /// Reads what stands inside `affine_map<…>`.
    pub fn affine_map(&mut self) -> Parsed<AffineMap> {
        let inputs = self.affine_inputs()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| inputs.expr(p))?;
        Ok(AffineMap::new(inputs.dims, inputs.symbols, results))
    }

    pub(super) fn integer_set(&mut self) -> Parsed<IntegerSet> {
        let inputs = self.affine_inputs()?;
        self.expect(":")?;
        let constraints = self.list("(", ")", |p| {
            let lhs = inputs.expr(p)?;
            let Some(relation) = [">", "<", "="].into_iter().find(|&first| p.eat(first)) else {
                return p.expected("'>=', '<=' or '=='");
            };
            p.expect("=")?;
            let rhs = inputs.expr(p)?;
            Ok(match relation {
                ">" => Constraint::non_negative(lhs - rhs),
                "<" => Constraint::non_negative(rhs - lhs),
                _ => Constraint::zero(lhs - rhs),
            })
        })?;
        Ok(IntegerSet::new(inputs.dims, inputs.symbols, constraints))
    }

    /// Reads an affine expression. `leaf` reads each operand that is not a number, a negation
    /// or in parentheses.
    pub fn affine_expr(&mut self, leaf: Leaf<'_, 's>) -> Parsed<AffineExpr> {
        let mut sum = self.affine_term(leaf)?;
        loop {
            let start = self.at;
            let term = if self.eat("+") {
                self.affine_term(leaf)?
            } else if self.eat("-") {
                -self.affine_term(leaf)?
            } else {
                return Ok(sum);
            };
            sum = self.affine_binary(start, BinaryOp::Add, sum, term)?;
        }
    }

    fn affine_term(&mut self, leaf: Leaf<'_, 's>) -> Parsed<AffineExpr> {
        const OPERATORS: [(&str, BinaryOp); 4] = [
            ("*", BinaryOp::Mul),
            ("floordiv", BinaryOp::FloorDiv),
            ("ceildiv", BinaryOp::CeilDiv),
            ("mod", BinaryOp::Mod),
        ];
        let mut term = self.affine_operand(leaf)?;
        loop {
            let start = self.at;
            let Some((_, op)) = OPERATORS.into_iter().find(|(token, _)| self.eat(token)) else {
                return Ok(term);
            };
            let operand = self.affine_operand(leaf)?;
            term = self.affine_binary(start, op, term, operand)?;
        }
    }

    fn affine_operand(&mut self, leaf: Leaf<'_, 's>) -> Parsed<AffineExpr> {
        if self.is_at("(") {
            self.nested(|p| p.between("(", ")", |p| p.affine_expr(leaf)))
        } else if self.eat("-") {
            Ok(-self.nested(|p| p.affine_operand(leaf))?)
        } else if self.is_at_number() {
            self.integer().map(AffineExpr::constant)
        } else {
            leaf(self)
        }
    }

    fn affine_binary(
        &self,
        offset: usize,
        op: BinaryOp,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Parsed<AffineExpr> {
        match op {
            BinaryOp::Mul if lhs.has_dims() && rhs.has_dims() => {
                self.fail_at(offset, "a product of two dims is not affine")
            }
            BinaryOp::FloorDiv | BinaryOp::CeilDiv | BinaryOp::Mod if rhs.has_dims() => {
                self.fail_at(offset, "a division by a dim is not affine")
            }
            _ if lhs.depth().max(rhs.depth()) >= AffineExpr::MAX_DEPTH => {
                let limit = AffineExpr::MAX_DEPTH;
                self.fail_at(offset, format_args!("this expression is over {limit} levels deep"))
            }
            _ => Ok(AffineExpr::binary(op, lhs, rhs)),
        }
    }
}
