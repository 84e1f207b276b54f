//! Symbolic scalars: flat prefix arrays in a dump, and infix text such as `(i*32)` in the IR.

use std::fmt;
use std::slice::Iter;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;

/// The deepest expression that is taken apart. A deeper one in a dump is kept as it is.
const MAX_DEPTH: usize = 200;

/// An integer that may be known only at run time.
///
/// Its text puts each operator in parentheses, `((i*32)+16)`, and a name that is no identifier
/// in backticks.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Json")]
#[non_exhaustive]
pub enum Sym {
    /// A constant.
    Constant(i64),
    /// A named value, such as a loop's counter.
    Symbol(String),
    /// A call of a run-time function.
    Call(String, Vec<Sym>),
    /// An operator and its operands.
    Apply(SymOp, Vec<Sym>),
}

/// An operator of a [`Sym`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymOp(u8);

/// The operators' signs, by their number in a dump. Number 16 is a call.
const SIGNS: [&str; 21] = [
    "+", "-", "!", "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "<:min:>", "<:max:>",
    "", "@min", "@max", "@and", "@or",
];
const CALL: u8 = 16;

impl SymOp {
    /// The operator's sign, such as `*`. Those of any number of operands are `@min`, `@max`,
    /// `@and` and `@or`.
    pub fn sign(self) -> &'static str {
        SIGNS[usize::from(self.0)]
    }

    /// How many operands it takes; `None` for any number.
    pub fn arity(self) -> Option<usize> {
        match self.0 {
            0..3 => Some(1),
            3..CALL => Some(2),
            _ => None,
        }
    }
}

impl Sym {
    /// Reads one whole prefix array.
    pub(crate) fn decode(array: &Json) -> Option<Sym> {
        let mut words = array.as_array()?.iter();
        Self::decode_next(&mut words, 0).filter(|_| words.next().is_none())
    }

    fn decode_next(words: &mut Iter<Json>, depth: usize) -> Option<Sym> {
        let (tag, word) = (words.next()?.as_u64()?, words.next()?);
        match tag {
            0 => Some(Sym::Constant(word.as_u64()?.cast_signed())),
            1 => word.as_str().filter(|name| !name.contains('`')).map(|s| Sym::Symbol(s.into())),
            2 if depth < MAX_DEPTH => {
                let op = SymOp(word.as_u64().filter(|&op| op < SIGNS.len() as u64)? as u8);
                let count = op.arity().or_else(|| words.next()?.as_u64()?.try_into().ok())?;
                let mut operands = (0..count).map(|_| Self::decode_next(words, depth + 1));
                if op.0 != CALL {
                    return Some(Sym::Apply(op, operands.collect::<Option<_>>()?));
                }
                let Sym::Symbol(callee) = operands.next()?? else { return None };
                Some(Sym::Call(callee, operands.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    /// The prefix array.
    pub(crate) fn encode(&self) -> Json {
        let mut words = Vec::new();
        self.encode_into(&mut words);
        Json::Array(words)
    }

    fn encode_into(&self, words: &mut Vec<Json>) {
        let operands = match self {
            Sym::Constant(value) => {
                return words.extend([0, value.cast_unsigned()].map(Json::from));
            }
            Sym::Symbol(name) => return words.extend([1.into(), name.as_str().into()]),
            Sym::Call(callee, args) => {
                words.extend([2, CALL.into(), args.len() + 1, 1].map(Json::from));
                words.push(callee.as_str().into());
                args
            }
            Sym::Apply(op, operands) => {
                words.extend([2, op.0].map(Json::from));
                words.extend(op.arity().is_none().then(|| operands.len().into()));
                operands
            }
        };
        operands.iter().for_each(|operand| operand.encode_into(words));
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

fn write_name(f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
    let is_plain =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_char);
    if is_plain { f.write_str(name) } else { write!(f, "`{name}`") }
}

fn write_operands(f: &mut fmt::Formatter<'_>, operands: &[Sym]) -> fmt::Result {
    f.write_str("(")?;
    for (index, operand) in operands.iter().enumerate() {
        f.write_str(if index > 0 { "," } else { "" })?;
        fmt::Display::fmt(operand, f)?;
    }
    f.write_str(")")
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sym::Constant(value) => write!(f, "{value}"),
            Sym::Symbol(name) => write_name(f, name),
            Sym::Call(callee, args) => write_name(f, callee).and_then(|()| write_operands(f, args)),
            Sym::Apply(op, operands) => match (op.arity(), &operands[..]) {
                // The space tells the negation of 5 from the constant -5.
                (Some(1), [Sym::Constant(value)]) => write!(f, "({} {value})", op.sign()),
                (Some(1), [operand]) => write!(f, "({}{operand})", op.sign()),
                (Some(2), [left, right]) => write!(f, "({left}{}{right})", op.sign()),
                _ => f.write_str(op.sign()).and_then(|()| write_operands(f, operands)),
            },
        }
    }
}

/// Reads the text of a [`Sym`]. An error is what was expected at `rest`.
struct Parser<'a> {
    rest: &'a str,
}

type Parsed<T> = Result<T, &'static str>;

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    fn operator(&mut self, codes: std::ops::Range<u8>) -> Option<SymOp> {
        self.rest = self.rest.trim_start();
        let matching = codes.map(SymOp).filter(|op| self.rest.starts_with(op.sign()));
        let op = matching.max_by_key(|op| op.sign().len())?;
        self.take(op.sign().len());
        Some(op)
    }

    fn at_number(&self) -> bool {
        self.rest.strip_prefix('-').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit())
    }

    /// A term, or one operator with its terms.
    fn expression(&mut self, depth: usize) -> Parsed<Sym> {
        self.rest = self.rest.trim_start();
        if !self.at_number()
            && let Some(op) = self.operator(0..3)
        {
            return Ok(Sym::Apply(op, vec![self.term(depth)?]));
        }
        let left = self.term(depth)?;
        match self.operator(3..CALL) {
            Some(op) => Ok(Sym::Apply(op, vec![left, self.term(depth)?])),
            None => Ok(left),
        }
    }

    fn term(&mut self, depth: usize) -> Parsed<Sym> {
        if depth > MAX_DEPTH {
            return Err("at most 200 levels of nesting");
        }
        if self.eat("(") {
            let inner = self.expression(depth + 1)?;
            return self.eat(")").then_some(inner).ok_or("')': each operator needs its own pair");
        }
        if self.at_number() {
            let digits = self.rest[1..].bytes().take_while(u8::is_ascii_digit).count();
            return self.take(digits + 1).parse().map(Sym::Constant).or(Err("a 64-bit number"));
        }
        if let Some(op) = self.operator(CALL + 1..SIGNS.len() as u8) {
            self.eat("(").then_some(()).ok_or("'('")?;
            return Ok(Sym::Apply(op, self.operands(depth)?));
        }
        let name = self.name()?.to_owned();
        Ok(if self.eat("(") { Sym::Call(name, self.operands(depth)?) } else { Sym::Symbol(name) })
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if self.eat("`") {
            let name = self.take(self.rest.find('`').ok_or("a closing '`'")?);
            self.take(1);
            return Ok(name);
        }
        let name = self.take(self.rest.find(|c| !is_name_char(c)).unwrap_or(self.rest.len()));
        if name.is_empty() { Err("a number, a name or '('") } else { Ok(name) }
    }

    fn operands(&mut self, depth: usize) -> Parsed<Vec<Sym>> {
        let mut operands = Vec::new();
        while !self.eat(")") {
            if !operands.is_empty() && !self.eat(",") {
                return Err("',' or ')'");
            }
            operands.push(self.expression(depth + 1)?);
        }
        Ok(operands)
    }
}

impl FromStr for Sym {
    type Err = String;

    fn from_str(text: &str) -> Result<Sym, String> {
        let mut parser = Parser { rest: text };
        let parsed = parser.expression(0).and_then(|sym| match parser.rest.trim() {
            "" => Ok(sym),
            _ => Err("the end: each operator needs its own parentheses"),
        });
        parsed.map_err(|expected| {
            let column = text.len() - parser.rest.len() + 1;
            format!("at column {column} of the expression {text:?}: expected {expected}")
        })
    }
}

#[doc(hidden)]
impl TryFrom<Json> for Sym {
    type Error = String;

    fn try_from(value: Json) -> Result<Sym, String> {
        match (value.as_i64(), value.as_str()) {
            (Some(constant), _) => Ok(Sym::Constant(constant)),
            (_, Some(text)) => text.parse(),
            _ => Err(format!("expected an integer or an expression in quotes, not {value}")),
        }
    }
}

impl Serialize for Sym {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Sym::Constant(value) => value.serialize(serializer),
            _ => serializer.collect_str(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn any_sym() -> impl Strategy<Value = Sym> {
        let name = "[a-z0-9_ (@-]{0,4}";
        let leaf = prop_oneof![any::<i64>().prop_map(Sym::Constant), name.prop_map(Sym::Symbol)];
        leaf.prop_recursive(4, 24, 3, move |inner| {
            let parts = (0..SIGNS.len() as u8, name, prop::collection::vec(inner, 3), 0..4_usize);
            parts.prop_map(|(op, name, mut operands, count)| {
                operands.truncate(SymOp(op).arity().unwrap_or(count));
                if op == CALL { Sym::Call(name, operands) } else { Sym::Apply(SymOp(op), operands) }
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn text_and_prefix_forms_lose_nothing(sym in any_sym()) {
            prop_assert_eq!(&sym.to_string().parse(), &Ok(sym.clone()));
            prop_assert_eq!(Sym::decode(&sym.encode()), Some(sym));
        }
    }

    #[test]
    fn typed_text_may_have_spaces_and_no_outer_parentheses() {
        let sym: Sym = " (i * 32) - -1 ".parse().unwrap();
        assert_eq!(sym.encode(), json!([2, 4, 2, 5, 1, "i", 0, 32, 0, u64::MAX]));
        assert!("i*32+1".parse::<Sym>().unwrap_err().contains("column 5"));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth| json!([[2, 1].repeat(depth), vec![0, 7]].concat());
        let deepest = Sym::decode(&nested(MAX_DEPTH)).unwrap();
        assert_eq!(deepest.to_string().parse(), Ok(deepest));
        assert_eq!(Sym::decode(&nested(MAX_DEPTH + 1)), None);
        assert!("(".repeat(100_000).parse::<Sym>().unwrap_err().contains("nesting"));
    }
}
