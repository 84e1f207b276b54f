//! The parts of a declaration that make a type: specifiers, attributes and declarators.

use super::*;

#[derive(Default, Clone)]
pub struct Attributes<'t> {
    /// Without underscores around them.
    pub names: Vec<&'t str>,
    pub cleanup: Option<Expr>,
    vector_bytes: Option<u64>,
    mode: Option<&'t str>,
}

pub struct Specifiers<'t> {
    /// `None` where the initialiser gives the type.
    pub ty: Option<Type>,
    /// `typedef`, `extern`, `static` or nothing.
    pub storage: &'t str,
    pub attributes: Attributes<'t>,
}

pub struct Declarator<'t> {
    /// Empty if it is abstract.
    pub name: &'t str,
    pub at: At,
    pub ty: Type,
    /// What the parameter list next to the name declares.
    pub params: Option<Params<'t>>,
    pub attributes: Attributes<'t>,
}

pub struct Params<'t> {
    pub names: Vec<&'t str>,
    pub scope: Scope<'t>,
}

enum Derivation {
    Pointer(u8),
    Array(Length),
    Function(Vec<Type>),
}

#[rustfmt::skip]
const BASIC: &[&str] = &[
    "void", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "_Bool",
    "_Complex", "__int128", "__int128_t", "__uint128_t", "__builtin_va_list",
];
#[rustfmt::skip]
const OTHER_FLOATS: &[(&str, u64)] = &[
    ("_Float16", 2), ("__bf16", 2), ("__fp16", 2), ("_Float32", 4), ("_Float32x", 8),
    ("_Float64", 8), ("_Float64x", 16), ("_Float128", 16), ("__float128", 16), ("__float80", 16),
    ("__ibm128", 16), ("__ieee128", 16), ("_Decimal32", 4), ("_Decimal64", 8), ("_Decimal128", 16),
];
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "struct", "union", "enum", "const", "volatile", "__restrict__", "_Atomic", "typedef", "extern",
    "static", "auto", "register", "_Thread_local", "__inline__", "_Noreturn", "_Alignas",
    "__typeof__", "__typeof_unqual__", "__auto_type", "__attribute__",
];
#[rustfmt::skip]
const DIALECT_KEYWORDS: &[&str] = &[
    "bool", "inline", "restrict", "typeof", "typeof_unqual", "alignas", "thread_local", "constexpr",
];

fn other_float(word: &str) -> Option<u64> {
    OTHER_FLOATS.iter().find(|(name, _)| *name == word).map(|(_, bytes)| *bytes)
}

impl<'t> Parser<'t, '_> {
    pub(super) fn is_at_specifier(&self) -> bool {
        let word = self.peek();
        is_name(word)
            && match self.lookup(word) {
                Some(binding) => matches!(binding, Binding::Typedef(_)),
                None => {
                    [BASIC, KEYWORDS, DIALECT_KEYWORDS].iter().any(|list| list.contains(&word))
                        || other_float(word).is_some()
                }
            }
    }

    pub(super) fn attributes(&mut self, found: &mut Attributes<'t>) -> Parsed<()> {
        loop {
            let close = match (self.peek(), self.ahead(1)) {
                ("__attribute__", _) => ")",
                ("[", "[") => "]",
                _ => return Ok(()),
            };
            self.next += if close == ")" { 3 } else { 2 };
            while !self.eat(close) {
                if !self.eat(",") {
                    self.attribute(found)?;
                }
            }
            self.expect(close)?;
        }
    }

    fn attribute(&mut self, found: &mut Attributes<'t>) -> Parsed<()> {
        let mut name = self.name()?.trim_matches('_');
        if self.eat("::") || (self.eat(":") && self.eat(":")) {
            name = self.name()?.trim_matches('_');
        }
        found.names.push(name);
        let start = self.next;
        match name {
            _ if self.peek() != "(" => {}
            "cleanup" => found.cleanup = Some(self.parenthesized(Self::expression)?),
            "mode" => found.mode = Some(self.parenthesized(Self::name)?.trim_matches('_')),
            "aligned" => drop(self.parenthesized(Self::constant)?),
            "vector_size" => {
                let bytes = self.parenthesized(Self::constant)?;
                found.vector_bytes = Some(self.known(bytes)? as u64);
            }
            _ => self.skip_brackets(),
        }
        if matches!(name, "alias" | "ifunc" | "weakref" | "symver") {
            self.note_named(start..self.next);
        }
        Ok(())
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers<'t>> {
        let (mut basic, mut named, mut qualifiers) = (Vec::new(), None, 0);
        let (mut storage, mut attributes) = ("", Attributes::default());
        let (mut is_inferred, mut is_atomic) = (false, false);
        loop {
            self.attributes(&mut attributes)?;
            let (word, has_type) = (self.peek(), named.is_some() || !basic.is_empty());
            let typedef = self.lookup(word).cloned();
            if !self.is_at_specifier() || (has_type && (typedef.is_some() || word == "bool")) {
                break;
            }
            self.next += 1;
            match word {
                _ if typedef.is_some() => {
                    named = typedef.map(|(Binding::Typedef(ty) | Binding::Value(_, ty))| ty)
                }
                "typedef" | "extern" | "static" => storage = word,
                "const" => qualifiers |= CONST,
                "constexpr" => attributes.names.push(word),
                "volatile" => qualifiers |= VOLATILE,
                "auto" | "__auto_type" => is_inferred = true,
                "_Noreturn" => attributes.names.push("noreturn"),
                "_Alignas" | "alignas" => {
                    attributes.names.push("aligned");
                    self.parenthesized(|this| match this.is_at_specifier() {
                        true => this.type_name().map(drop),
                        false => this.constant().map(drop),
                    })?
                }
                "_Atomic" => {
                    is_atomic = true;
                    if self.peek() == "(" {
                        named = Some(self.parenthesized(Self::type_name)?);
                    }
                }
                "struct" | "union" => {
                    named = Some(self.nested(|this| this.record(word == "union"))?)
                }
                "enum" => named = Some(self.nested(Self::enumeration)?),
                _ if word.contains("typeof") => {
                    let ty = self.parenthesized(|this| match this.is_at_specifier() {
                        true => this.type_name(),
                        false => Ok(this.expression()?.ty),
                    })?;
                    named = Some(if word.contains("unqual") { ty.unqualified() } else { ty });
                }
                _ if word == "bool" || BASIC.contains(&word) || other_float(word).is_some() => {
                    basic.push(word)
                }
                _ => {}
            }
        }
        if let Some(record) = named.as_ref().and_then(Type::record).filter(|_| is_atomic) {
            self.unit.fixed.push((record, "a whole one is atomic", self.next - 1));
        }
        let ty = named.or_else(|| (!is_inferred || !basic.is_empty()).then(|| self.basic(&basic)));
        Ok(Specifiers { ty: ty.map(|ty| ty.qualified(qualifiers)), storage, attributes })
    }

    pub(super) fn basic(&self, words: &[&str]) -> Type {
        let (target, has) = (&self.unit.target, |word| words.contains(&word));
        let float = match words.iter().find_map(|word| Some((*word, other_float(word)?))) {
            None if has("float") => Some(("float", 4)),
            None if has("double") && has("long") => Some(("long double", target.long_double)),
            None if has("double") || has("_Complex") => Some(("double", 8)),
            other => other,
        };
        let rank = match float {
            Some((name, bytes)) if has("_Complex") => {
                return Kind::Float(format!("complex {name}"), 2 * bytes).into();
            }
            Some((name, bytes)) => return Kind::Float(name.into(), bytes).into(),
            None if has("void") => return Kind::Void.into(),
            None if has("__builtin_va_list") => return Kind::VaList.into(),
            None if words == ["char"] => return target.char(),
            None if has("_Bool") || has("bool") => return target.integer(Rank::Bool, false),
            None if has("char") => Rank::Char,
            None if has("short") => Rank::Short,
            None if words.iter().any(|word| word.contains("int128")) => Rank::Wide,
            None => match words.iter().filter(|word| **word == "long").count() {
                0 => Rank::Int,
                1 => Rank::Long,
                _ => Rank::LongLong,
            },
        };
        target.integer(rank, !has("unsigned") && !has("__uint128_t"))
    }

    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.nested(Self::specifiers)?;
        Ok(self.declarator(&specifiers)?.ty)
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers<'t>) -> Parsed<Declarator<'t>> {
        let mut found = Declarator {
            name: "",
            at: self.next,
            ty: specifiers.ty.clone().unwrap_or_else(|| Kind::Void.into()),
            params: None,
            attributes: specifiers.attributes.clone(),
        };
        let derivations = self.derivations(&mut found)?;
        self.attributes(&mut found.attributes)?;
        if let Some(mode) = found.attributes.mode {
            let rank = match mode {
                "QI" | "byte" => Some(Rank::Char),
                "HI" => Some(Rank::Short),
                "SI" => Some(Rank::Int),
                "DI" => Some(Rank::LongLong),
                "TI" => Some(Rank::Wide),
                "word" | "pointer" => Some(Rank::Long),
                _ => None,
            };
            found.ty = match found.ty.integer().zip(rank) {
                Some((integer, rank)) => self.unit.target.integer(rank, integer.is_signed),
                None => Kind::Float(mode.into(), 32).into(),
            };
        }
        if let Some(bytes) = found.attributes.vector_bytes {
            found.ty = Kind::Vector(found.ty, bytes).into();
        }
        for derivation in derivations.into_iter().rev() {
            found.ty = match derivation {
                Derivation::Pointer(qualifiers) => found.ty.pointer().qualified(qualifiers),
                Derivation::Array(length) => Kind::Array(found.ty, length).into(),
                Derivation::Function(params) => Kind::Function(found.ty, params).into(),
            };
        }
        Ok(found)
    }

    fn qualifiers(&mut self, attributes: &mut Attributes<'t>) -> Parsed<u8> {
        let mut qualifiers = 0;
        loop {
            self.attributes(attributes)?;
            match self.peek() {
                "const" => qualifiers |= CONST,
                "volatile" => qualifiers |= VOLATILE,
                "__restrict__" | "_Atomic" | "static" => {}
                _ if self.is_at_keyword(&["restrict"]) => {}
                _ => return Ok(qualifiers),
            }
            self.next += 1;
        }
    }

    /// From the name outward.
    fn derivations(&mut self, found: &mut Declarator<'t>) -> Parsed<Vec<Derivation>> {
        self.attributes(&mut found.attributes)?;
        if self.eat("*") {
            let pointer = Derivation::Pointer(self.qualifiers(&mut found.attributes)?);
            let mut inner = self.nested(|this| this.derivations(found))?;
            inner.push(pointer);
            return Ok(inner);
        }
        let mut derivations = Vec::new();
        if is_name(self.peek()) && self.peek() != "__asm__" {
            (found.at, found.name) = (self.next, self.take());
        } else if self.eat("(") {
            if self.peek() == ")" || (self.is_at_specifier() && self.peek() != "__attribute__") {
                self.next -= 1;
            } else {
                derivations = self.nested(|this| this.derivations(found))?;
                self.expect(")")?;
            }
        }
        loop {
            self.attributes(&mut found.attributes)?;
            if self.eat("[") {
                self.qualifiers(&mut found.attributes)?;
                derivations.push(Derivation::Array(self.length()?));
                self.expect("]")?;
            } else if self.peek() == "(" {
                let (types, params) = self.nested(|this| this.parenthesized(Self::params))?;
                if derivations.is_empty() {
                    found.params = Some(params);
                }
                derivations.push(Derivation::Function(types));
            } else {
                return Ok(derivations);
            }
        }
    }

    fn length(&mut self) -> Parsed<Length> {
        if self.peek() == "]" || (self.ahead(1) == "]" && self.eat("*")) {
            return Ok(Length::Open);
        }
        let bound = self.assignment()?;
        let is_local = self.scopes.len() > 1 && !self.flow.is_in_record;
        // A local buffer for one struct may be as good as an allocation.
        if !(is_local && matches!(bound.kind, Form::SizeOf(..))) {
            self.fix_sizes(&bound, "an array bound or an assertion uses its size or an offset");
        }
        Ok(match bound.constant() {
            Some(length) => Length::Known(length as u64),
            None if self.scopes.len() == 1 => Length::Unknown,
            None => {
                let local = self.new_local(self.unit.target.size_t());
                self.bounds.push((local, bound));
                Length::Variable(local)
            }
        })
    }

    fn params(&mut self) -> Parsed<(Vec<Type>, Params<'t>)> {
        let (mut types, mut names) = (Vec::new(), Vec::new());
        self.scopes.push(Scope::default());
        while self.peek() != ")" && !self.eat("...") {
            let specifiers = self.specifiers()?;
            let param = self.declarator(&specifiers)?;
            if !param.ty.is_void() {
                types.push(self.bind_param(&param));
                names.push(param.name);
            }
            if !self.eat(",") {
                break;
            }
        }
        Ok((types, Params { names, scope: self.scopes.pop().unwrap_or_default() }))
    }

    /// Declares a parameter as a local, and gives its type.
    pub(super) fn bind_param(&mut self, param: &Declarator<'t>) -> Type {
        let ty = match &*param.ty.kind {
            Kind::Array(element, _) => element.pointer(),
            Kind::Function(..) => param.ty.pointer(),
            _ => param.ty.clone(),
        };
        let local = self.new_local(ty.clone());
        self.bind(param.name, Binding::Value(Form::Local(local), ty.clone()));
        ty
    }
}
