//! Computes a value for each type and attribute from those inside it, once and with no recursion.

use sidepass_ir::text::{Term, outline};
use sidepass_ir::{Attr, AttrKind, IdMap, Module, Piece, Type};
use sidepass_llvm::is_llvm;

pub struct Memo<T> {
    attrs: IdMap<Attr, Option<T>>,
    types: IdMap<Type, Option<T>>,
    /// See [`parts`].
    pub sees_debug: bool,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { attrs: IdMap::default(), types: IdMap::default(), sees_debug: false }
    }
}

/// The [`outline`] of a term, without what is only a name: the number of a distinct attribute.
/// The debug info in LLVM's text is left out, unless `sees_debug`.
pub fn parts(module: &Module, term: Term, sees_debug: bool) -> (String, Vec<Term>) {
    match attr_kind(module, term) {
        Some(&AttrKind::Distinct(_, inner)) => ("distinct".into(), vec![Term::Attr(inner)]),
        Some(AttrKind::Verbatim(pieces)) if is_llvm(module) => {
            let (mut text, mut inner) = (String::new(), Vec::new());
            for &piece in pieces.iter() {
                match piece {
                    Piece::Text(tokens) => text += module.str(tokens),
                    Piece::Location(_) if !sees_debug => {}
                    Piece::Attr(attr) | Piece::Location(attr) => {
                        text.push('\0');
                        inner.push(Term::Attr(attr));
                    }
                    Piece::Successor => text.push('\u{1}'),
                    _ => text.push('\u{2}'),
                }
            }
            (text, inner)
        }
        _ => outline(module, term),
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

    /// The value of a term. `combine` gets a term, the text of its [`parts`], and the terms inside it with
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
        let sees_debug = self.sees_debug;
        let visit = |term| (term, parts(module, term, sees_debug), Vec::new());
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
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn covers(&mut self, c: char) -> bool {
        let was_open = self.is_open;
        self.is_open ^= c == '"' && !self.is_escaped;
        self.is_escaped = was_open && c == '\\' && !self.is_escaped;
        was_open || self.is_open
    }
}

/// The outline of a term; for a verbatim op, without the spaces that part no two words, and
/// without the names of a declaration's arguments.
pub fn tightened(module: &Module, term: Term, text: String) -> String {
    if is_llvm(module) || !matches!(attr_kind(module, term), Some(AttrKind::Verbatim(_))) {
        return text;
    }
    let (mut tight, mut quotes, mut chars) =
        (String::new(), Quotes::default(), text.chars().peekable());
    let joins = |c: char| is_word_char(c) || c == '%';
    while let Some(c) = chars.next() {
        let is_quoted = quotes.covers(c);
        while c == '%' && !is_quoted && chars.next_if(|&c| is_word_char(c) || c == '-').is_some() {}
        if is_quoted
            || c != ' '
            || tight.ends_with(joins) && chars.peek().is_some_and(|&c| joins(c))
        {
            tight.push(c);
        }
    }
    tight
}
