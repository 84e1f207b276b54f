//! Parses GNU C from the tokens that the compiler has read.
//!
//! GCC's own trees will not do for a proof: by the time a plugin sees them, `sizeof`, `offsetof`
//! and `&s.b - &s.a` are plain numbers, and casts are gone. Here only what no layout changes is
//! folded. The compiler has accepted the unit, so nothing is checked. A declaration that is not
//! understood is skipped, and all that it names is given up.

mod declarations;
mod declarators;
mod expressions;
mod formats;
mod initializers;
mod literals;
mod operators;
mod records;
mod statements;
pub mod tree;
pub mod types;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_sdk::syntax::{Position, Tokens};

pub use initializers::Braces;
use tree::*;
use types::*;

/// Expressions, statements and declarators that nest deeper are not understood.
const MAX_DEPTH: usize = 500;

/// Asks the compiler about a definition, by its line and the names of its fields.
pub type Describe<'a> = &'a mut dyn FnMut(u32, &[Field]) -> Option<Layout>;

pub struct Unit {
    pub target: Target,
    pub records: Vec<Record>,
    pub symbols: Vec<Symbol>,
    /// The structs whose layout the source itself depends on, and how.
    pub fixed: Vec<(RecordIndex, &'static str, At)>,
    /// The words of assembly, and the targets of aliases.
    pub named: Vec<(String, At)>,
    /// Where it skipped a declaration, with the words and the structs in that.
    pub skipped: Vec<(At, Vec<String>, Vec<RecordIndex>)>,
    pub braces: Vec<Braces>,
    /// The place of each token that `At` counts.
    pub positions: Vec<Position>,
}

/// The token at which understanding ended.
struct NotUnderstood(At);

type Parsed<T> = Result<T, NotUnderstood>;

#[derive(Clone)]
enum Binding {
    Typedef(Type),
    /// A variable, a function or an enumerator.
    Value(Form, Type),
}

#[derive(Default)]
struct Scope<'t> {
    names: FxHashMap<&'t str, Binding>,
    tags: FxHashMap<&'t str, Type>,
}

struct Parser<'t, 'd> {
    source: &'t Tokens,
    words: Vec<&'t str>,
    from_macro: Vec<Option<(u32, Position)>>,
    next: At,
    depth: usize,
    describe: Describe<'d>,
    unit: Unit,
    scopes: Vec<Scope<'t>>,
    /// The symbols that have linkage, by their names in the source.
    linked: FxHashMap<&'t str, usize>,
    body: Body,
    flow: statements::Flow<'t>,
    /// The bounds of variable arrays that no statement has yet taken, each with its local.
    bounds: Vec<(usize, Expr)>,
}

pub fn parse(source: &Tokens, describe: Describe) -> Option<Unit> {
    let [short, int, long, long_long, pointer, long_double] =
        <[u32; 6]>::try_from(&source.sizes[..]).ok()?.map(u64::from);
    let is_char_signed = source.is_char_signed;
    let target = Target { short, int, long, long_long, pointer, long_double, is_char_signed };
    let words = source.tokens.iter().map(|token| source.words.get(token.word as usize));
    let words: Vec<&str> =
        words.map(|word| word.map(|word| respelled(word))).collect::<Option<_>>()?;
    let kept = without_plain_pragmas(&words);
    let mut parser = Parser {
        source,
        words: kept.iter().map(|&at| words[at]).collect(),
        from_macro: kept.iter().map(|&at| source.tokens[at].from_macro).collect(),
        next: 0,
        depth: 0,
        describe,
        unit: Unit {
            target,
            records: Vec::new(),
            symbols: Vec::new(),
            fixed: Vec::new(),
            named: Vec::new(),
            skipped: Vec::new(),
            braces: Vec::new(),
            positions: kept.iter().map(|&at| source.tokens[at].at).collect(),
        },
        scopes: vec![Scope::default()],
        linked: FxHashMap::default(),
        body: Body::default(),
        flow: Default::default(),
        bounds: Vec::new(),
    };
    while parser.next < parser.words.len() {
        let start = parser.next;
        if let Err(NotUnderstood(at)) = parser.external_declaration() {
            parser.skip_declaration(start, at);
        }
    }
    Some(parser.unit)
}

/// One spelling for each keyword that has several.
fn respelled(word: &str) -> &str {
    match word {
        "__attribute" => "__attribute__",
        "__asm" => "__asm__",
        "__typeof" => "__typeof__",
        "__typeof_unqual" => "__typeof_unqual__",
        "__alignof" | "__alignof__" => "_Alignof",
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__signed" | "__signed__" => "signed",
        "__inline" => "__inline__",
        "__restrict" => "__restrict__",
        "__thread" => "_Thread_local",
        "__complex" | "__complex__" => "_Complex",
        "__real" => "__real__",
        "__imag" => "__imag__",
        "<%" => "{",
        "%>" => "}",
        "<:" => "[",
        ":>" => "]",
        _ => word,
    }
}

/// The tokens that are left without the pragmas that say nothing of where data lies.
fn without_plain_pragmas(words: &[&str]) -> Vec<usize> {
    const PLAIN: &str = "ignored warning error push pop default hidden protected internal ON OFF \
        DEFAULT for simd sections parallel loop master masked taskloop nowait ordered untied \
        mergeable nogroup read write update capture seq_cst relaxed acquire release acq_rel \
        private firstprivate lastprivate shared reduction schedule collapse num_threads if final \
        copyin copyprivate proc_bind safelen simdlen grainsize num_tasks priority threads";
    let is_plain = |pragma: &[&str]| {
        let mut depth = 0;
        pragma.iter().all(|&word| {
            depth += i32::from(word == "(") - i32::from(word == ")");
            word != "sizeof"
                && (depth > 0 || !is_name(word) || PLAIN.split(' ').any(|plain| plain == word))
        })
    };
    let (mut kept, mut at) = (Vec::with_capacity(words.len()), 0);
    while at < words.len() {
        let length =
            words[at..].iter().take_while(|word| words[at] == "#pragma" && !word.is_empty());
        match length.count() {
            length if length > 0 && is_plain(&words[at + 1..at + length]) => at += length,
            _ if words[at] == "__extension__" => {}
            _ => kept.push(at),
        }
        at += 1;
    }
    kept
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || "_$\\".contains(first))
        && !word.ends_with(['"', '\''])
}

impl<'t> Parser<'t, '_> {
    fn peek(&self) -> &'t str {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> &'t str {
        self.words.get(self.next + count).copied().unwrap_or_default()
    }

    fn take(&mut self) -> &'t str {
        self.next += 1;
        self.words.get(self.next - 1).copied().unwrap_or_default()
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_there = self.peek() == word;
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        let is_there = self.eat(word);
        self.known(is_there.then_some(()))
    }

    fn name(&mut self) -> Parsed<&'t str> {
        self.known(is_name(self.peek()).then_some(()))?;
        Ok(self.take())
    }

    fn known<T>(&self, found: Option<T>) -> Parsed<T> {
        found.ok_or(NotUnderstood(self.next))
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inside = parse(self)?;
        self.expect(")").map(|()| inside)
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        self.known((self.depth < MAX_DEPTH).then_some(()))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(Scope::default());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    /// Moves past a token and, if that is a bracket, past its partner.
    fn skip_brackets(&mut self) {
        let mut depth = 0;
        loop {
            match self.take() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            if depth <= 0 || self.next >= self.words.len() {
                return;
            }
        }
    }

    fn lookup(&self, name: &str) -> Option<&Binding> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }

    fn bind(&mut self, name: &'t str, binding: Binding) {
        self.scopes.last_mut().expect("the file's scope stays").names.insert(name, binding);
    }

    /// Whether the next token is a keyword of only some dialects, and no name in this unit.
    fn is_at_keyword(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.peek()) && self.lookup(self.peek()).is_none()
    }

    fn is_system(&self, at: At) -> bool {
        let file = self.unit.positions.get(at).map(|position| position.file as usize);
        file.and_then(|file| self.source.files.get(file)).is_some_and(|(_, is_system)| *is_system)
    }

    /// Notes each word of some string literals as the possible name of a symbol.
    fn note_named(&mut self, tokens: std::ops::Range<At>) {
        let strings = self.words[tokens.clone()].iter().filter(|word| word.ends_with('"'));
        let text: String = strings.map(|word| word.trim_matches('"')).collect();
        let text = text.replace("\\n", " ").replace("\\t", " ");
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words = words.filter(|word| is_name(word));
        self.unit.named.extend(words.map(|word| (word.to_owned(), tokens.start)));
    }

    fn skip_declaration(&mut self, start: At, failure: At) {
        (self.next, self.depth) = (start, 0);
        self.scopes.truncate(1);
        let end = if self.peek() == "#pragma" { "" } else { ";" };
        while self.next < self.words.len() && !self.eat(end) {
            let is_body =
                self.peek() == "{" && self.next > start && self.words[self.next - 1] == ")";
            self.skip_brackets();
            if is_body {
                break;
            }
        }
        let tokens = start..self.next.min(self.words.len());
        self.note_named(tokens.clone());
        let mut words: Vec<&str> =
            self.words[tokens].iter().copied().filter(|word| is_name(word)).collect();
        words.sort_unstable();
        words.dedup();
        let mut pending: Vec<Type> = Vec::new();
        for word in &words {
            let (Binding::Typedef(ty) | Binding::Value(_, ty)) = match self.lookup(word) {
                Some(binding) => binding,
                None => &Binding::Typedef(Kind::Void.into()),
            };
            pending.extend([ty].into_iter().chain(self.scopes[0].tags.get(word)).cloned());
        }
        let mut records = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match &*ty.kind {
                Kind::Pointer(inner) | Kind::Array(inner, _) => pending.push(inner.clone()),
                Kind::Function(result, params) => {
                    pending.extend(params.iter().chain([result]).cloned())
                }
                Kind::Record(record) if records.insert(*record) => pending
                    .extend(self.unit.records[*record].fields.iter().map(|field| field.ty.clone())),
                _ => {}
            }
        }
        let linker_name = |word: &&str| match self.linked.get(word) {
            Some(&symbol) => self.unit.symbols[symbol].name.clone(),
            None => word.to_string(),
        };
        let words = words.iter().map(linker_name).collect();
        self.unit.skipped.push((failure.min(self.words.len() - 1), words, Vec::from_iter(records)));
    }
}

impl Unit {
    /// The struct's position among the facts, if it is the program's own.
    pub fn own(&self, record: RecordIndex) -> Option<u32> {
        self.records[record].layout.as_ref()?.own
    }

    /// The size of a type that is no array.
    pub fn bytes(&self, ty: &Type) -> Option<u64> {
        match &*ty.kind {
            Kind::Void | Kind::Function(..) => Some(1),
            Kind::Integer(integer) => Some(integer.bytes),
            Kind::Float(_, bytes) | Kind::Vector(_, bytes) => Some(*bytes),
            Kind::Pointer(_) => Some(self.target.pointer),
            Kind::Record(record) => Some(self.records[*record].layout.as_ref()?.size),
            Kind::VaList | Kind::Array(..) => None,
        }
    }
}
