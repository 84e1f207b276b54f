//! The top level of a file: aliases, ops and resources.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::text::{Resource, Term};
use crate::{Module, Place};

#[derive(Default)]
pub(super) struct Aliases<'s> {
    /// By name, with the `#` or `!`.
    terms: FxHashMap<&'s str, Term>,
    /// From the start to the end of each definition that was read ahead of its turn.
    read_ahead: Option<FxHashMap<usize, usize>>,
}

impl Aliases<'_> {
    pub fn get(&self, name: &str) -> Option<Term> {
        self.terms.get(name).copied()
    }
}

impl Parser<'_> {
    pub(super) fn file(mut self) -> Parsed<Module> {
        self.at = self.token_start(0);
        let (root, body) = (self.module.root(), self.module.body());
        let pos = self.pos(self.at);
        self.module.set_pos(root, pos);
        while let Some(first) = self.peek() {
            let read_ahead = self.aliases.read_ahead.as_ref().and_then(|ends| ends.get(&self.at));
            match (first, read_ahead) {
                (_, Some(&end)) => self.skip_to(end),
                (b'#' | b'!', _) => self.alias_definition()?,
                _ if self.is_at("{-#") => self.resources()?,
                _ => self.op(body)?,
            }
        }
        self.check_labels_defined()?;
        self.check_values_defined()?;
        self.unwrap_only_module();
        Ok(self.module)
    }

    /// A file that is one `module` op needs no other around it.
    fn unwrap_only_module(&mut self) {
        let module = &mut self.module;
        let (root, body) = (module.root(), module.body());
        let Some(only) = module.first_op(body).filter(|&only| {
            module.next_op(only).is_none()
                && module.op_name(only) == module.op_name(root)
                && crate::text::MODULE_OP.check(module, only).is_ok()
        }) else {
            return;
        };
        module.detach_op(only);
        let inner = module.blocks(module.regions(only)[0])[0];
        while let Some(op) = module.first_op(inner) {
            module.move_op(op, Place::End(body));
        }
        module.set_properties(root, module.properties(only));
        module.set_attrs(root, module.attrs(only));
        module.set_pos(root, module.pos(only));
        module.set_location(root, module.location(only));
    }

    fn alias_definition(&mut self) -> Parsed<()> {
        let start = self.at;
        if self.token_len(start) == 1 || !self.looks_like_alias(start) {
            return self.fail("expected an op, or an alias, whose name has no '.'");
        }
        let name = self.take(self.token_len(start));
        // Lines are counted forwards only.
        let line = if self.aliases.read_ahead.is_none() { self.pos(start).line } else { 0 };
        self.expect("=")?;
        let term =
            if name.starts_with('#') { Term::Attr(self.attr()?) } else { Term::Type(self.ty()?) };
        if self.aliases.terms.insert(name, term).is_some() {
            return self.fail_at(start, format_args!("the alias '{name}' is defined twice"));
        }
        let name = self.module.intern(&name[1..]);
        self.module.extras.aliases.push((name, term));
        self.module.extras.alias_lines.entry(term).or_insert(line);
        Ok(())
    }

    /// A location may use an alias from further down. If the next token is such a one, this
    /// reads all the definitions that are still to come.
    pub(super) fn read_later_aliases(&mut self) -> Parsed<()> {
        let resume = self.at;
        if self.aliases.read_ahead.is_some() || self.alias_at(resume).is_some() {
            return Ok(());
        }
        self.aliases.read_ahead = Some(FxHashMap::default());
        let mut ends = FxHashMap::default();
        let (mut at, mut braces) = (self.token_start(0), 0usize);
        while let Some(first) = self.byte_at(at) {
            let mut next = self.token_after(at);
            match first {
                b'{' => braces += 1,
                b'}' => braces = braces.saturating_sub(1),
                b'#' | b'!' if braces == 0 && at > resume && self.byte_at(next) == Some(b'=') => {
                    self.skip_to(at);
                    self.alias_definition()?;
                    ends.insert(at, self.last_end);
                    next = self.at;
                }
                _ => {}
            }
            at = next;
        }
        self.aliases.read_ahead = Some(ends);
        self.skip_to(resume);
        Ok(())
    }

    fn resources(&mut self) -> Parsed<()> {
        self.resource_table("{-#", "#-}", |p, section| {
            p.resource_table("{", "}", |p, owner| {
                p.resource_table("{", "}", |p, key| {
                    let len = match p.peek_word() {
                        word @ ("true" | "false") => word.len(),
                        _ if p.is_at("\"") => p.string_end(p.at)? - p.at,
                        _ => return p.expected("a string, 'true' or 'false'"),
                    };
                    let [section, owner, key, value] =
                        [section, owner, key, p.take(len)].map(String::from);
                    p.module.extras.resources.push(Resource { section, owner, key, value });
                    Ok(())
                })
            })
        })
    }

    fn resource_table(
        &mut self,
        open: &str,
        close: &str,
        mut value: impl FnMut(&mut Self, &str) -> Parsed<()>,
    ) -> Parsed<()> {
        let entry = |p: &mut Self| {
            let key = p.key("a key")?;
            let key = p.module.str(key).to_owned();
            p.expect(":")?;
            value(p, &key)
        };
        self.list(open, close, entry).map(drop)
    }
}
