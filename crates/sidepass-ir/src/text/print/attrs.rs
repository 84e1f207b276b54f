//! Attributes and locations.

use super::{Locations, Printer};
use crate::text::Term;
use crate::{Attr, AttrKind, Location, Name, Op, Type};

impl Printer<'_> {
    pub(super) fn spell_attr(&mut self, attr: Attr) -> &mut Self {
        let module = self.module;
        self.attr_body(attr);
        match (module.attr_kind(attr), module.attr_type(attr)) {
            (AttrKind::Int(_, Type::I1), _) | (_, None) => self,
            (_, Some(ty)) => self.put(" : ").put(ty),
        }
    }

    /// Writes an attribute without the `: type` at its end.
    pub fn attr_body(&mut self, attr: Attr) -> &mut Self {
        let module = self.module;
        match module.attr_kind(attr) {
            AttrKind::Unit => self.put("unit"),
            AttrKind::Int(value, Type::I1) => self.put(if *value == 0 { "false" } else { "true" }),
            AttrKind::Int(value, _) => self.put(value),
            AttrKind::WideInt(bytes, ty) => self.scalar(bytes, *ty),
            AttrKind::Float(bits, ty) => self.scalar(&bits.to_le_bytes(), *ty),
            AttrKind::String(bytes) => self.string(bytes),
            AttrKind::Type(ty) => self.put(ty),
            // An alias cannot be followed by a type.
            AttrKind::Typed(inner, _) => self.attr_body(*inner),
            AttrKind::Array(all) => self.put("[").separated(all, |p, &a| p.short_attr(a)).put("]"),
            AttrKind::Dict(entries) => self.entries(entries),
            AttrKind::SymbolRef(path) => path.iter().enumerate().fold(self, |p, (index, &name)| {
                p.put(if index == 0 { "" } else { "::" }).symbol_name(module.str(name))
            }),
            AttrKind::Dialect(text) => self.put("#").put(module.str(*text)),
            AttrKind::DialectWithAliases(pieces) => self.put("#").pieces(pieces),
            AttrKind::Verbatim(pieces) => self.pieces(pieces),
            AttrKind::AffineMap(map) => self.put(format_args!("affine_map<{map}>")),
            AttrKind::IntegerSet(set) => self.put(format_args!("affine_set<{set}>")),
            AttrKind::DenseArray(data, element) => self.dense_array(data, *element),
            AttrKind::Dense(..) | AttrKind::DenseStrings(..) => {
                self.put("dense<").dense(attr).put(">")
            }
            AttrKind::DenseResource(key, _) => {
                self.put("dense_resource<").key(module.str(*key)).put(">")
            }
            AttrKind::Sparse { indices, values, .. } => self.sparse(*indices, *values),
            AttrKind::Strided { strides, offset } => {
                self.put("strided<[").separated(strides, |p, &stride| p.extent(stride)).put("]");
                if *offset != Some(0) {
                    self.put(", offset: ").extent(*offset);
                }
                self.put(">")
            }
            AttrKind::Distinct(id, inner) => {
                let number = module.extras.distinct_numbers.get(id).unwrap_or(id);
                let inner = Some(inner).filter(|&&inner| inner != Attr::UNIT);
                self.put("distinct[").put(number).put("]<").list(inner).put(">")
            }
            AttrKind::Location(location) => self.put("loc(").spell_location(location).put(")"),
        }
    }

    /// Writes an attribute, without its type if that is the default for its digits.
    pub(super) fn short_attr(&mut self, attr: Attr) -> &mut Self {
        match *self.module.attr_kind(attr) {
            AttrKind::Int(_, Type::I64) => self.attr_body(attr),
            AttrKind::Float(bits, Type::F64) if f64::from_bits(bits as u64).is_finite() => {
                self.attr_body(attr)
            }
            _ => self.put(attr),
        }
    }

    fn entries<'a>(&mut self, entries: impl IntoIterator<Item = &'a (Name, Attr)>) -> &mut Self {
        let module = self.module;
        self.put("{").separated(entries, |p, &(key, value)| {
            p.key(module.str(key));
            if value == Attr::UNIT { p } else { p.put(" = ").put(value) }
        });
        self.put("}")
    }

    /// Writes ` {a = 1}` with an op's properties and attributes but those in `except`, if any.
    pub fn attr_dict(&mut self, op: Op, except: &[&str]) -> &mut Self {
        self.attr_dict_after(" ", op, except)
    }

    /// Like [`attr_dict`](Self::attr_dict), after the keyword `attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, except: &[&str]) -> &mut Self {
        self.attr_dict_after(" attributes ", op, except)
    }

    fn attr_dict_after(&mut self, prefix: &str, op: Op, except: &[&str]) -> &mut Self {
        let module = self.module;
        let all =
            module.entries(module.properties(op)).iter().chain(module.entries(module.attrs(op)));
        let mut entries: Vec<_> =
            all.filter(|entry| !except.contains(&module.str(entry.0))).collect();
        entries.sort_by_key(|entry| module.str(entry.0));
        if entries.is_empty() { self } else { self.put(prefix).entries(entries) }
    }

    /// Writes ` loc(…)`, if there is a location and the options ask for it.
    pub fn location(&mut self, location: Option<Attr>) -> &mut Self {
        match location.filter(|_| self.options.locations == Locations::Written) {
            Some(location) if self.is_foreign => self.put(location),
            Some(location) => self.put(" loc(").inner_location(location).put(")"),
            None => self,
        }
    }

    fn inner_location(&mut self, attr: Attr) -> &mut Self {
        match self.module.attr_kind(attr) {
            _ if self.abbreviate(Term::Attr(attr), true) => self,
            AttrKind::Location(location) => self.deeper(|p| p.spell_location(location)),
            _ => self.put(attr),
        }
    }

    pub(super) fn spell_location(&mut self, location: &Location) -> &mut Self {
        let module = self.module;
        match *location {
            Location::Unknown => self.put("unknown"),
            Location::File { file, start, end } => {
                self.string(module.str(file).as_bytes())
                    .put(format_args!(":{}:{}", start.0, start.1));
                match end {
                    _ if end == start => self,
                    (line, column) if line == start.0 => self.put(" to :").put(column),
                    (line, column) => self.put(format_args!(" to {line}:{column}")),
                }
            }
            Location::Named(name, inner) => {
                self.string(module.str(name).as_bytes());
                inner.into_iter().fold(self, |p, inner| p.put("(").inner_location(inner).put(")"))
            }
            Location::CallSite(callee, caller) => self
                .put("callsite(")
                .inner_location(callee)
                .put(" at ")
                .inner_location(caller)
                .put(")"),
            Location::Fused(metadata, ref parts) => {
                self.put("fused");
                if let Some(metadata) = metadata {
                    self.put("<").put(metadata).put(">");
                }
                self.put("[").separated(parts, |p, &part| p.inner_location(part)).put("]")
            }
        }
    }
}
