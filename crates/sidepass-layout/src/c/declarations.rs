//! Declarations of variables, functions and typedef names.

use super::declarators::{Declarator, Specifiers};
use super::*;

impl<'t> Parser<'t, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        (self.body, self.flow, self.bounds) = Default::default();
        if self.is_at_assembly() {
            let start = self.next;
            self.next += 1;
            self.skip_brackets();
            self.note_named(start..self.next);
            // From GCC 15 on, it may have operands.
            let names = self.words[start + 1..self.next].iter().filter(|word| is_name(word));
            return self.known((names.count() == 0).then_some(()));
        }
        if self.eat(";") { Ok(()) } else { self.declaration().map(drop) }
    }

    pub(super) fn is_at_assembly(&self) -> bool {
        self.peek() == "__asm__" || self.is_at_keyword(&["asm"])
    }

    pub(super) fn is_at_static_assertion(&self) -> bool {
        self.peek() == "_Static_assert" || self.is_at_keyword(&["static_assert"])
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<bool> {
        if !self.is_at_static_assertion() {
            return Ok(false);
        }
        self.next += 1;
        let claim = self.parenthesized(Self::expression)?;
        self.fix_sizes(&claim, "an assertion fixes its size or an offset");
        self.expect(";").map(|()| true)
    }

    pub(super) fn new_local(&mut self, ty: Type) -> usize {
        self.body.locals.push(Local { ty, is_addressed: false, is_aligned: false });
        self.body.locals.len() - 1
    }

    /// The statements that work out the bounds so far. `storage` is that of an array of bytes.
    pub(super) fn take_bounds(&mut self, storage: Option<usize>) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for (local, bound) in std::mem::take(&mut self.bounds) {
            let ty = self.body.locals[local].ty.clone();
            let holder = Expr { kind: Form::Local(local), ty, at: bound.at };
            let part = Part { path: Vec::new(), indices: Vec::new(), value: bound };
            statements.push(Stmt::Define(holder.clone(), vec![part]));
            statements.extend((storage != Some(local)).then_some(Stmt::Bound(holder)));
        }
        statements
    }

    pub(super) fn declaration(&mut self) -> Parsed<Vec<Stmt>> {
        let mut statements = Vec::new();
        if self.static_assertion()? {
            return Ok(statements);
        }
        let specifiers = self.specifiers()?;
        while !self.eat(";") {
            let mut found = self.declarator(&specifiers)?;
            self.known((!found.name.is_empty()).then_some(()))?;
            let mut label = None;
            if self.is_at_assembly() {
                let start = self.next + 1;
                self.next += 1;
                self.skip_brackets();
                let strings =
                    self.words[start..self.next].iter().filter(|word| word.ends_with('"'));
                label = Some(strings.map(|word| word.trim_matches('"')).collect::<String>());
                self.attributes(&mut found.attributes)?;
            }
            if specifiers.storage == "typedef" {
                if let Some(record) = found.ty.record() {
                    self.unit.records[record].typedef.get_or_insert_with(|| found.name.into());
                }
                self.bind(found.name, Binding::Typedef(found.ty));
            } else if !found.ty.is_function() {
                statements.extend(self.variable(&specifiers, found, label)?);
            } else {
                let symbol = self.declare(&found, specifiers.storage, label);
                if !matches!(self.peek(), "," | ";") {
                    return self.function(symbol, found).map(|()| statements);
                }
            }
            if self.peek() != ";" {
                self.expect(",")?;
            }
        }
        statements.extend(self.take_bounds(None));
        Ok(statements)
    }

    /// Finds or makes the symbol of a function or a static variable, and binds its name.
    fn declare(&mut self, found: &Declarator<'t>, storage: &str, label: Option<String>) -> usize {
        let is_linked = self.scopes.len() == 1 || storage == "extern" || found.ty.is_function();
        let index = match is_linked {
            true => self.linked_symbol(found.name, &found.ty, found.at, storage != "static"),
            false => self.new_symbol(found.name, &found.ty, found.at, false),
        };
        let symbol = &mut self.unit.symbols[index];
        let says_less = match &*found.ty.kind {
            Kind::Array(_, length) => *length == Length::Open,
            Kind::Function(_, params) => params.is_empty(),
            _ => false,
        };
        if !says_less {
            symbol.ty = found.ty.clone();
        }
        symbol.attributes.extend(found.attributes.names.iter().map(|name| name.to_string()));
        if let Some(label) = label.filter(|_| !symbol.is_system) {
            symbol.name = label;
        }
        let ty = symbol.ty.clone();
        self.bind(found.name, Binding::Value(Form::Symbol(index), ty));
        index
    }

    pub(super) fn linked_symbol(
        &mut self,
        name: &'t str,
        ty: &Type,
        at: At,
        is_public: bool,
    ) -> usize {
        let index = match self.linked.get(name) {
            Some(&index) => index,
            None => self.new_symbol(name, ty, at, is_public),
        };
        self.linked.insert(name, index);
        self.unit.symbols[index].is_system |= self.is_system(at);
        index
    }

    fn new_symbol(&mut self, name: &str, ty: &Type, at: At, is_public: bool) -> usize {
        self.unit.symbols.push(Symbol {
            name: name.into(),
            ty: ty.clone(),
            at,
            is_public,
            is_system: false,
            is_defined: false,
            attributes: Vec::new(),
            body: None,
        });
        self.unit.symbols.len() - 1
    }

    fn variable(
        &mut self,
        specifiers: &Specifiers<'t>,
        mut found: Declarator<'t>,
        label: Option<String>,
    ) -> Parsed<Vec<Stmt>> {
        let (at, has_value, is_outermost) = (found.at, self.eat("="), self.scopes.len() == 1);
        let mut parts = Vec::new();
        if specifiers.ty.is_none() {
            let value = self.assignment()?;
            found.ty = value.ty.clone();
            parts.push(Part { path: Vec::new(), indices: Vec::new(), value });
        }
        let is_static = is_outermost || !specifiers.storage.is_empty();
        let kind = match is_static {
            true => Form::Symbol(self.declare(&found, specifiers.storage, label)),
            false => Form::Local(self.new_local(found.ty.clone())),
        };
        let mut ty = found.ty;
        if let Form::Symbol(symbol) = kind {
            ty = self.unit.symbols[symbol].ty.clone();
        }
        let storage = match &*ty.kind {
            Kind::Array(element, Length::Variable(bound)) if element.is_char() && !is_static => {
                Some(*bound)
            }
            _ => None,
        };
        let mut statements = self.take_bounds(storage);
        self.bind(found.name, Binding::Value(kind.clone(), ty.clone()));
        if has_value && parts.is_empty() {
            (parts, ty) = self.initializer(&ty, Some(at))?;
            self.bind(found.name, Binding::Value(kind.clone(), ty.clone()));
        }
        // It can be used where the compiler needs a constant.
        if found.attributes.names.contains(&"constexpr") {
            let how = "a constant holds its size or an offset";
            parts.iter().for_each(|part| self.fix_sizes(&part.value, how));
        }
        let variable = Expr { kind, ty: ty.clone(), at };
        match variable.kind {
            Form::Local(local) => {
                self.check_reads_itself(local, &parts);
                self.body.locals[local].ty = ty;
                self.body.locals[local].is_aligned = found.attributes.names.contains(&"aligned");
                statements.push(Stmt::Define(variable.clone(), parts));
                if let Some(cleanup) = found.attributes.cleanup {
                    let address = self.address_of(variable);
                    statements.push(Stmt::Expr(self.call(cleanup, vec![address])?));
                }
            }
            Form::Symbol(index) if has_value || specifiers.storage != "extern" => {
                let symbol = &mut self.unit.symbols[index];
                (symbol.ty, symbol.is_defined, symbol.at) = (ty, true, at);
                statements.push(Stmt::Define(variable, parts));
                if is_outermost && has_value {
                    let body = std::mem::take(&mut self.body);
                    let statements = std::mem::take(&mut statements);
                    self.unit.symbols[index].body = Some(Body { at, statements, ..body });
                }
            }
            _ => {}
        }
        Ok(statements)
    }

    /// In `struct s x = {.start = p, .end = x.start + n}`, the compiler fills the fields by offset.
    fn check_reads_itself(&mut self, local: usize, parts: &[Part]) {
        let Some(record) = self.body.locals[local].ty.elements().0.record() else { return };
        let mut pending: Vec<_> = parts.iter().map(|part| (&part.value, false)).collect();
        while let Some((expr, is_place)) = pending.pop() {
            match expr.kind {
                Form::Local(found) if found == local && !is_place => {
                    let how = "an initialiser reads the object that it is filling";
                    return self.unit.fixed.push((record, how, expr.at));
                }
                Form::Member(..) | Form::Step { .. } | Form::Cast(_) => {
                    pending.extend(expr.operands().into_iter().map(|inner| (inner, is_place)))
                }
                // What `x.array[0]` reads is behind an address too.
                Form::Deref(_) if !is_place => {
                    let inside = expr.walk().filter(|inner| matches!(inner.kind, Form::Local(_)));
                    pending.extend(inside.map(|inner| (inner, false)));
                }
                _ => {
                    let is_place = matches!(expr.kind, Form::AddressOf(_) | Form::Deref(_));
                    pending.extend(expr.operands().into_iter().map(|inner| (inner, is_place)));
                }
            }
        }
    }

    fn function(&mut self, index: usize, found: Declarator<'t>) -> Parsed<()> {
        let params = self.known(found.params.filter(|_| self.scopes.len() == 1))?;
        // Such a body only stands in for the library's, or for an instruction.
        let symbol = &self.unit.symbols[index];
        let is_library = self.is_system(found.at) || symbol.is_system;
        if is_library && symbol.attributes.iter().any(|name| name == "gnu_inline") {
            self.skip_brackets();
            return Ok(());
        }
        self.scopes.push(params.scope);
        // Before prototypes, the parameters were declared here.
        while self.peek() != "{" {
            let specifiers = self.specifiers()?;
            while !self.eat(";") {
                let param = self.declarator(&specifiers)?;
                self.known((!param.name.is_empty()).then_some(()))?;
                self.bind_param(&param);
                self.eat(",");
            }
        }
        for name in params.names {
            let local = match self.lookup(name) {
                Some(&Binding::Value(Form::Local(local), _)) if !name.is_empty() => local,
                _ => self.new_local(Type::from(Kind::Void).pointer()),
            };
            self.body.params.push(local);
        }
        let Kind::Function(result, _) = &*found.ty.kind else { return self.known(None) };
        self.flow.result = Some(result.clone());
        let mut statements = self.take_bounds(None);
        statements.push(Stmt::Block(self.block()?));
        self.scopes.pop();
        let body = Body { at: found.at, statements, ..std::mem::take(&mut self.body) };
        let symbol = &mut self.unit.symbols[index];
        (symbol.ty, symbol.at, symbol.is_defined) = (found.ty, found.at, true);
        symbol.body = Some(body);
        Ok(())
    }
}
