//! Attributes.

use super::{Parsed, Parser};
use crate::{Attr, AttrKind, Name, Type};

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Parsed<Attr> {
        self.nested(|p| p.attr_of(None))
    }

    /// Reads an attribute whose type is known, and so not written.
    pub fn attr_of_type(&mut self, ty: Type) -> Parsed<Attr> {
        self.nested(|p| p.attr_of(Some(ty)))
    }

    fn attr_of(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let kind = match self.peek() {
            Some(b'0'..=b'9' | b'-') => {
                let literal = self.literal()?;
                let default = if literal.is_float { Type::F64 } else { Type::I64 };
                let ty = if ty.is_some() { ty } else { self.after(":", Self::ty)? };
                return self.number_attr(literal, ty.unwrap_or(default));
            }
            Some(b'"') => {
                let bytes = self.string()?;
                let string = self.module.string_attr(bytes);
                return self.maybe_typed(string);
            }
            Some(b'{') => return self.dict(),
            Some(b'#') => return self.dialect_attr(),
            Some(b'@') => return self.symbol_ref(),
            Some(b'[') => AttrKind::Array(self.list("[", "]", Self::attr)?.into()),
            _ if self.is_at_type() => AttrKind::Type(self.ty()?),
            _ if self.is_at("loc") => return self.location(),
            _ => self.keyword_attr(ty)?,
        };
        Ok(self.module.intern_attr(kind))
    }

    fn keyword_attr(&mut self, ty: Option<Type>) -> Parsed<AttrKind> {
        let start = self.at;
        match self.word("an attribute")? {
            "unit" => Ok(AttrKind::Unit),
            "true" => Ok(AttrKind::Int(-1, Type::I1)),
            "false" => Ok(AttrKind::Int(0, Type::I1)),
            "affine_map" => self.between("<", ">", Self::affine_map).map(AttrKind::AffineMap),
            "affine_set" => self.between("<", ">", Self::integer_set).map(AttrKind::IntegerSet),
            "array" => self.between("<", ">", Self::dense_array),
            "dense" => self.dense(ty),
            "sparse" => self.sparse(ty),
            "dense_resource" => {
                let key = self.between("<", ">", |p| p.key("the key of a resource"))?;
                Ok(AttrKind::DenseResource(key, ty.map_or_else(|| self.colon_type(), Ok)?))
            }
            "strided" => self.between("<", ">", Self::strided),
            "distinct" => {
                let id = self.between("[", "]", Self::integer)?;
                self.module.extras.distinct_numbers.insert(id, id);
                let inner = |p: &mut Self| if p.is_at(">") { Ok(Attr::UNIT) } else { p.attr() };
                Ok(AttrKind::Distinct(id, self.between("<", ">", inner)?))
            }
            word => self.fail_at(start, format_args!("expected an attribute, found '{word:.40}'")),
        }
    }

    pub(super) fn maybe_typed(&mut self, attr: Attr) -> Parsed<Attr> {
        Ok(match self.after(":", Self::ty)? {
            Some(ty) => self.module.intern_attr(AttrKind::Typed(attr, ty)),
            None => attr,
        })
    }

    fn strided(&mut self) -> Parsed<AttrKind> {
        let step = |p: &mut Self| if p.eat("?") { Ok(None) } else { p.integer().map(Some) };
        let strides = self.list("[", "]", step)?.into();
        let offset = self.after(",", |p| {
            p.expect("offset")?;
            p.expect(":")?;
            step(p)
        })?;
        Ok(AttrKind::Strided { strides, offset: offset.unwrap_or(Some(0)) })
    }

    fn symbol(&mut self) -> Parsed<Name> {
        self.expect("@")?;
        self.key("the name of a symbol")
    }

    /// Reads `@name`, and gives the name as a string attribute.
    pub fn symbol_name(&mut self) -> Parsed<Attr> {
        let name = self.symbol()?;
        let bytes = self.module.str(name).as_bytes().into();
        Ok(self.module.intern_attr(AttrKind::String(bytes)))
    }

    /// Reads `@outer::@inner`.
    pub fn symbol_ref(&mut self) -> Parsed<Attr> {
        let mut path = vec![self.symbol()?];
        while self.eat("::") {
            path.push(self.symbol()?);
        }
        Ok(self.module.intern_attr(AttrKind::SymbolRef(path.into())))
    }

    /// Reads `{a = 1, b}`.
    pub fn dict(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let entries = self.dict_entries()?;
        self.checked_dict(entries, start)
    }

    pub(super) fn dict_entries(&mut self) -> Parsed<Vec<(Name, Attr)>> {
        self.list("{", "}", |p| {
            if p.is_at("\"\"") {
                return p.fail("the name of an attribute cannot be empty");
            }
            let key = p.key("the name of an attribute")?;
            Ok((key, p.after("=", Self::attr)?.unwrap_or(Attr::UNIT)))
        })
    }

    pub(super) fn checked_dict(
        &mut self,
        entries: Vec<(Name, Attr)>,
        start: usize,
    ) -> Parsed<Attr> {
        if entries.is_empty() {
            return Ok(Attr::EMPTY_DICT);
        }
        let dict = self.module.dict(entries);
        match self.module.entries(dict).windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => {
                let key = self.module.str(pair[0].0);
                self.fail_at(start, format_args!("the attribute '{key}' is given twice"))
            }
            None => Ok(dict),
        }
    }
}
