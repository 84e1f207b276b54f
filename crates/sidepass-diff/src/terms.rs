//! Computes a value for each type and attribute from those inside it, once and with no recursion.

use sidepass_ir::text::{Term, outline};
use sidepass_ir::{Attr, AttrKind, IdMap, Module, Type};

pub struct Memo<T> {
    attrs: IdMap<Attr, Option<T>>,
    types: IdMap<Type, Option<T>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { attrs: IdMap::default(), types: IdMap::default() }
    }
}

impl<T: Copy> Memo<T> {
    #[inline]
    fn known(&self, term: Term) -> Option<T> {
        match term {
            Term::Attr(attr) => self.attrs[attr],
            Term::Type(ty) => self.types[ty],
        }
    }

    /// The value of a term. `combine` gets a term, its [`outline`], and the terms inside it with
    /// their values.
    #[inline]
    pub fn get(
        &mut self,
        module: &Module,
        term: Term,
        mut combine: impl FnMut(Term, String, &[(Term, T)]) -> T,
    ) -> T {
        self.known(term).unwrap_or_else(|| self.compute(module, term, &mut combine))
    }

    fn compute(&mut self, module: &Module, top: Term, combine: &mut Combine<'_, T>) -> T {
        let visit = |term| (term, outline(module, term), Vec::new());
        let (mut open, mut current) = (Vec::new(), visit(top));
        loop {
            let (term, (text, inner), done) = &mut current;
            if let Some(&next) = inner.get(done.len()) {
                match self.known(next) {
                    Some(value) => done.push((next, value)),
                    None => open.push(std::mem::replace(&mut current, visit(next))),
                }
                continue;
            }
            let value = combine(*term, std::mem::take(text), done);
            match *term {
                Term::Attr(attr) => self.attrs[attr] = Some(value),
                Term::Type(ty) => self.types[ty] = Some(value),
            }
            match open.pop() {
                Some(outer) => current = outer,
                None => return value,
            }
        }
    }
}

type Combine<'a, T> = dyn FnMut(Term, String, &[(Term, T)]) -> T + 'a;

pub fn attr_kind(module: &Module, term: Term) -> Option<&AttrKind> {
    match term {
        Term::Attr(attr) => Some(module.attr_kind(attr)),
        Term::Type(_) => None,
    }
}

pub fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// Tells, for each character in turn, whether it belongs to a string in quotes.
#[derive(Default)]
pub struct Quotes {
    is_open: bool,
    is_escaped: bool,
}

impl Quotes {
    pub fn covers(&mut self, c: char) -> bool {
        let was_open = self.is_open;
        self.is_open ^= c == '"' && !self.is_escaped;
        self.is_escaped = was_open && c == '\\' && !self.is_escaped;
        was_open || self.is_open
    }
}

/// The outline of a term; for a verbatim op, without the spaces that part no two words.
pub fn tightened(module: &Module, term: Term, text: String) -> String {
    if !matches!(attr_kind(module, term), Some(AttrKind::Verbatim(_))) {
        return text;
    }
    let (mut tight, mut quotes, mut chars) =
        (String::new(), Quotes::default(), text.chars().peekable());
    let joins = |c: char| is_word_char(c) || c == '%';
    while let Some(c) = chars.next() {
        if quotes.covers(c)
            || c != ' '
            || tight.ends_with(joins) && chars.peek().is_some_and(|&c| joins(c))
        {
            tight.push(c);
        }
    }
    tight
}
