//! Ops: their results, the generic form, and the choice of a custom syntax.

use super::region::Owner;
use super::{Operand, Parsed, Parser};
use crate::text::syntax::Syntax;
use crate::text::word_len;
use crate::{Attr, Block, Id, Name, NewOp, Op, Place, Pos, Region, Type, Value};

/// The most results that one op may have.
const MAX_RESULTS: u32 = 1 << 16;

/// What a [`Syntax`] fills in as it reads an op.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OpParts {
    /// The operands.
    pub operands: Vec<Value>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// The successors.
    pub successors: Vec<Block>,
    /// The regions.
    pub regions: Vec<Region>,
    /// The properties and attributes together. [`Parser::set`] adds one.
    pub attrs: Vec<(Name, Attr)>,
    /// What stood in `<{…}>`, or the text of a verbatim op.
    pub(super) properties: Option<Attr>,
    /// Each name of results, and how many it stands for.
    pub(super) names: Vec<(Operand, u32)>,
}

impl OpParts {
    fn clear(&mut self) {
        self.operands.clear();
        self.results.clear();
        self.successors.clear();
        self.regions.clear();
        self.attrs.clear();
        self.names.clear();
        self.properties = None;
    }

    pub(super) fn named_results(&self) -> usize {
        self.names.iter().map(|name| name.1 as usize).sum()
    }
}

impl Parser<'_> {
    /// Gives an op a property or an attribute.
    pub fn set(&mut self, op: &mut OpParts, key: &str, value: Attr) {
        op.attrs.push((self.module.intern(key), value));
    }

    /// Gives an op the property `operandSegmentSizes`.
    pub fn set_segments(&mut self, op: &mut OpParts, sizes: &[usize]) {
        let sizes: Vec<_> = sizes.iter().map(|&size| size as i64).collect();
        let sizes = self.module.int_array_attr(&sizes, Type::I32);
        self.set(op, "operandSegmentSizes", sizes);
    }

    /// Reads `{a = 1, b}` into an op, if a brace is next.
    #[inline]
    pub fn attr_dict(&mut self, op: &mut OpParts) -> Parsed<()> {
        if self.is_at("{") && !self.is_at("{-#") {
            op.attrs.extend(self.dict_entries()?);
        }
        Ok(())
    }

    /// Reads `attributes {a = 1, b}` into an op, if that keyword is next.
    pub fn attr_dict_with_keyword(&mut self, op: &mut OpParts) -> Parsed<()> {
        op.attrs.extend(self.after("attributes", Self::dict_entries)?.unwrap_or_default());
        Ok(())
    }

    /// Reads an op, and puts it at the end of a block.
    pub(super) fn op(&mut self, block: Block) -> Parsed<()> {
        let start = self.at;
        let pos = self.pos(start);
        let mut parts = self.spare_parts.pop().unwrap_or_default();
        self.result_names(&mut parts)?;
        let name = match self.peek() {
            Some(b'"') => self.generic_op(&mut parts)?,
            _ => self.custom_op(start, &mut parts)?,
        };
        let op = self.build(name, &mut parts, start, pos)?;
        self.module.move_op(op, Place::End(block));
        parts.clear();
        self.spare_parts.push(parts);
        Ok(())
    }

    fn result_names(&mut self, parts: &mut OpParts) -> Parsed<()> {
        if !self.is_at("%") {
            return Ok(());
        }
        let mut total = 0u32;
        loop {
            let name = self.operand()?;
            let count = self.after(":", Self::integer)?.unwrap_or(1);
            total = total.saturating_add(count);
            if count == 0 || total > MAX_RESULTS {
                let message = format_args!("an op's names stand for 1 to {MAX_RESULTS} results");
                return self.fail_at(name.offset, message);
            }
            parts.names.push((name, count));
            if !self.eat(",") {
                return self.expect("=");
            }
        }
    }

    /// Whether `%a, %b:2 =` and the name of an op stand at an offset.
    pub(super) fn results_start_at(&self, mut at: usize) -> bool {
        while self.byte_at(at) == Some(b'%') {
            at = self.token_after(at);
            if self.byte_at(at) == Some(b':') {
                at = self.token_after(self.token_after(at));
            }
            match self.byte_at(at) {
                Some(b',') => at = self.token_after(at),
                Some(b'=') => {
                    let name = self.bytes_from(self.token_after(at));
                    return name.starts_with(b"\"") || word_len(name) > 0;
                }
                _ => break,
            }
        }
        false
    }

    fn syntax_of(&self, name: Name) -> Option<&'static dyn Syntax> {
        self.module.op_infos[name]?.syntax
    }

    fn enter(&mut self, name: Name, is_verbatim: bool) {
        let own = self.syntax_of(name).and_then(|syntax| syntax.default_dialect());
        let inherited = self.scope.owner.default_dialect.filter(|_| !is_verbatim);
        self.scope.current =
            Owner { name: Some(name), is_verbatim, default_dialect: own.or(inherited) };
    }

    fn generic_op(&mut self, parts: &mut OpParts) -> Parsed<Name> {
        if self.is_at("\"\"") {
            return self.fail("the name of an op cannot be empty");
        }
        let name = self.quoted_name()?;
        self.enter(name, false);
        let operands = self.list("(", ")", Self::operand)?;
        if self.is_at("[") {
            parts.successors = self.list("[", "]", Self::successor)?;
        }
        if self.is_at("<") {
            parts.properties = Some(self.between("<", ">", Self::attr)?);
        }
        if self.is_at("(") {
            parts.regions = self.list("(", ")", |p| p.region(&[]))?;
        }
        self.attr_dict(parts)?;
        self.expect(":")?;
        let (inputs, results) = self.signature()?;
        parts.operands = self.resolve_all(&operands, &inputs)?;
        parts.results = results;
        Ok(name)
    }

    /// The described op that a name with no prefix stands for here.
    pub(super) fn unprefixed_op(&self, word: &str) -> Option<Name> {
        let dialects = self.scope.owner.default_dialect.into_iter().chain(["builtin"]);
        let mut names = dialects.filter_map(|d| self.module.find_name(&format!("{d}.{word}")));
        names.find(|&name| self.syntax_of(name).is_some())
    }

    fn custom_op(&mut self, start: usize, parts: &mut OpParts) -> Parsed<Name> {
        let (name_start, word) = (self.at, self.peek_word());
        let known =
            if word.bytes().any(|byte| byte == b'.') { None } else { self.unprefixed_op(word) };
        let name = known.unwrap_or_else(|| self.module.intern(word));
        let syntax = self.syntax_of(name);
        if syntax.is_none() {
            self.check_may_be_verbatim(word, name)?;
        }
        self.skip_to(name_start + word.len());
        self.enter(name, syntax.is_none());
        match syntax {
            Some(syntax) => syntax.parse(self, parts)?,
            None => self.verbatim_op(start, parts)?,
        }
        Ok(name)
    }

    fn check_may_be_verbatim(&self, word: &str, name: Name) -> Parsed<()> {
        let dialect = word.split_once('.').map(|(dialect, _)| dialect);
        if word.is_empty() {
            self.fail(format_args!(
                "expected an op, found '{:.40}'",
                self.next_token().escape_debug()
            ))
        } else if self.module.op_infos[name].is_some() {
            self.fail(format_args!("'{word}' has only the generic form, \"{word}\"(…)"))
        } else if dialect.is_none() && !self.scope.owner.is_verbatim {
            self.fail(format_args!("'{word}' is not an op here; most ops start with their dialect"))
        } else if dialect.is_some_and(|dialect| self.module.complete_dialects.contains(&dialect)) {
            self.fail(format_args!("'{word}' is not an op of its dialect in MLIR 22"))
        } else {
            Ok(())
        }
    }

    fn build(&mut self, name: Name, parts: &mut OpParts, start: usize, pos: Pos) -> Parsed<Op> {
        let (named, results) = (parts.named_results(), parts.results.len());
        if named != results && named != 0 {
            return self
                .fail_at(start, format_args!("the op has {results} results, but {named} names"));
        }
        let (properties, attrs) = self.sort_out_attrs(name, parts, start)?;
        let mut first = self.module.value_count();
        let op = self.module.create_op(NewOp {
            name,
            operands: &parts.operands,
            results: &parts.results,
            successors: &parts.successors,
            regions: &parts.regions,
            properties,
            attrs,
            pos,
        });
        let location = self.optional_location()?;
        self.module.set_location(op, location);
        for &(name, count) in &parts.names {
            self.check_not_guessed(name)?;
            self.define(name, Value::from_index(first), count)?;
            first += count as usize;
        }
        Ok(op)
    }

    /// Gives an op's properties and attributes, the same wherever each was written.
    fn sort_out_attrs(
        &mut self,
        name: Name,
        parts: &mut OpParts,
        start: usize,
    ) -> Parsed<(Attr, Attr)> {
        let mut properties = parts.properties.unwrap_or(Attr::EMPTY_DICT);
        if parts.attrs.is_empty() && parts.properties.is_none() {
            return Ok((properties, Attr::EMPTY_DICT));
        }
        if let Some(syntax) = self.syntax_of(name) {
            let module = &self.module;
            let mut entries =
                Vec::with_capacity(module.entries(properties).len() + parts.attrs.len());
            entries.extend(module.entries(properties));
            if entries.is_empty() && properties != Attr::EMPTY_DICT {
                return self.fail_at(start, "the properties of this op must be a dictionary");
            }
            let is_property = |key| syntax.properties().contains(&module.str(key));
            entries.extend(parts.attrs.extract_if(.., |entry| is_property(entry.0)));
            entries.retain(|&(key, value)| !syntax.is_default(module, module.str(key), value));
            properties = self.checked_dict(entries, start)?;
        }
        Ok((properties, self.checked_dict(parts.attrs.clone(), start)?))
    }
}
