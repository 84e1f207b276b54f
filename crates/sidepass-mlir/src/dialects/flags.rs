//! The sets of flags on arithmetic: `fastmath<nnan,ninf>` and `overflow<nsw>`.

use sidepass_ir::text::syntax::{OpParts, Parsed, Parser};
use sidepass_ir::{Attr, AttrKind, Module};

#[derive(Debug)]
pub struct Flags {
    pub key: &'static str,
    keyword: &'static str,
    names: &'static [&'static str],
    /// The name of all flags together.
    all: Option<&'static str>,
    separator: &'static str,
}

pub const FASTMATH: &Flags = &Flags {
    key: "fastmath",
    keyword: "fastmath",
    names: &["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"],
    all: Some("fast"),
    separator: ",",
};

pub const OVERFLOW: &Flags = &Flags {
    key: "overflowFlags",
    keyword: "overflow",
    names: &["nsw", "nuw"],
    all: None,
    separator: ", ",
};

impl Flags {
    fn every_bit(&self) -> u32 {
        (1 << self.names.len()) - 1
    }

    fn bits_of(&self, name: &str) -> Option<u32> {
        match name {
            "none" => Some(0),
            _ if Some(name) == self.all => Some(self.every_bit()),
            _ => Some(1 << self.names.iter().position(|&known| known == name)?),
        }
    }

    /// The flags in an attribute, if it is of this kind.
    pub fn bits(&self, module: &Module, attr: Attr) -> Option<u32> {
        let AttrKind::Dialect(text) = *module.attr_kind(attr) else { return None };
        let text = module.str(text).strip_prefix("arith.")?.strip_prefix(self.keyword)?;
        let mut names = text.strip_prefix('<')?.strip_suffix('>')?.split(',');
        names.try_fold(0, |bits, name| Some(bits | self.bits_of(name.trim())?))
    }

    /// `keyword<flags>`, as MLIR spells it.
    pub fn spell(&self, bits: u32) -> String {
        let set = self.names.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
        let names = match self.all {
            _ if bits == 0 => vec!["none"],
            Some(all) if bits == self.every_bit() => vec![all],
            _ => set.map(|(_, &name)| name).collect(),
        };
        format!("{}<{}>", self.keyword, names.join(self.separator))
    }

    /// Reads `keyword<flags>`, if it is next.
    pub fn parse(&self, p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
        if !p.eat(self.keyword) {
            return Ok(());
        }
        let flag = |p: &mut Parser<'_>| match self.bits_of(p.peek_word()) {
            Some(bits) => p.word("a flag").map(|_| bits),
            None => p.expected(format_args!("one of {}", self.names.join(", "))),
        };
        let bits = p.between("<", ">", |p| p.separated(flag))?.into_iter().fold(0, |a, b| a | b);
        let text = p.module().intern(&format!("arith.{}", self.spell(bits)));
        let attr = p.module().intern_attr(AttrKind::Dialect(text));
        p.set(op, self.key, attr);
        Ok(())
    }
}
