//! Locations.

use super::{Parsed, Parser};
use crate::{Attr, AttrKind, Location};

impl Parser<'_> {
    /// Reads `loc(…)`, if it is next.
    pub fn optional_location(&mut self) -> Parsed<Option<Attr>> {
        self.is_at("loc").then(|| self.location()).transpose()
    }

    pub(super) fn location(&mut self) -> Parsed<Attr> {
        self.expect("loc")?;
        self.between("(", ")", Self::inner_location)
    }

    fn inner_location(&mut self) -> Parsed<Attr> {
        let start = self.at;
        if self.is_at("#") {
            self.read_later_aliases()?;
            let attr = self.nested(Self::dialect_attr)?;
            return match self.module.attr_kind(attr) {
                AttrKind::Location(_) | AttrKind::Dialect(_) | AttrKind::DialectWithAliases(_) => {
                    Ok(attr)
                }
                _ => self.fail_at(start, "this alias is not a location"),
            };
        }
        let location = self.nested(Self::location_kind)?;
        Ok(self.module.intern_attr(AttrKind::Location(location)))
    }

    fn location_kind(&mut self) -> Parsed<Location> {
        if self.eat("unknown") {
            Ok(Location::Unknown)
        } else if self.eat("callsite") {
            self.between("(", ")", |p| {
                let callee = p.inner_location()?;
                p.expect("at")?;
                Ok(Location::CallSite(callee, p.inner_location()?))
            })
        } else if self.eat("fused") {
            let metadata = self.is_at("<").then(|| self.between("<", ">", Self::attr));
            let metadata = metadata.transpose()?;
            Ok(Location::Fused(metadata, self.list("[", "]", Self::inner_location)?.into()))
        } else if self.is_at("\"") {
            self.file_or_name()
        } else {
            self.expected("a location")
        }
    }

    fn file_or_name(&mut self) -> Parsed<Location> {
        let name = self.quoted_name()?;
        let Some(line) = self.after(":", Self::integer)? else {
            let inner = self.is_at("(").then(|| self.between("(", ")", Self::inner_location));
            return Ok(Location::Named(name, inner.transpose()?));
        };
        let start = (line, self.after(":", Self::integer)?.unwrap_or(0));
        let end = self.after("to", |p| {
            let line = if p.is_at(":") { line } else { p.integer()? };
            p.expect(":")?;
            Ok((line, p.integer()?))
        })?;
        Ok(Location::File { file: name, start, end: end.unwrap_or(start) })
    }
}
