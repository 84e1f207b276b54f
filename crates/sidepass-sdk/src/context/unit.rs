//! What [`Pass::run_unit`](crate::Pass::run_unit) can do beyond one function.

use rustc_hash::FxHashMap;
use sidepass_wire::{Bytes, Constant, DeclFlags, Declaration, Property, Query, Symbol};

use super::Context;
use super::runner::Visit;
use crate::Result;
use crate::callee::{CType, Callee, Prototype};
use crate::function::Function;

/// These belong to [`Pass::run_unit`](crate::Pass::run_unit), and fail in any other hook.
impl Context<'_> {
    /// The functions that the unit has a body for. Each comes after those that it calls, unless they
    /// call it back.
    pub fn functions(&mut self) -> Result<Vec<Declaration>> {
        let mut graph = self.call_graph()?;
        graph.retain(|node| node.function.flags.contains(DeclFlags::DEFINED));
        let mut unseen: FxHashMap<_, _> =
            graph.iter().map(|it| (&it.function.symbol, it)).collect();
        // Each entry is a function to enter, or one whose callees are done.
        let mut pending: Vec<_> = graph.iter().rev().map(|it| Ok(&it.function.symbol)).collect();
        let mut order = Vec::new();
        while let Some(next) = pending.pop() {
            match next.map(|symbol| unseen.remove(symbol)) {
                Ok(Some(node)) => {
                    pending.push(Err(&node.function));
                    pending.extend(node.calls.iter().filter_map(|it| it.callee.as_ref()).map(Ok));
                }
                Ok(None) => {}
                Err(done) => order.push(done.clone()),
            }
        }
        Ok(order)
    }

    /// Opens a function, to read it or to edit it. One is open at a time, and any may be opened
    /// again. Gives `None` if it has no body here or is kept from this pass, or if its edit was
    /// dropped.
    pub fn edit<T>(
        &mut self,
        function: &Symbol,
        edit: impl FnOnce(&mut Function, &mut Context) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.visit(Some(function), |func, cx| edit(func, cx)) {
            Ok(Visit::Absent) => Ok(None),
            Ok(Visit::Skipped(_)) => self.ask::<()>(Query::Close).map(|()| None),
            Ok(Visit::Seen(value)) => self.ask::<()>(Query::Close).map(|()| Some(value)),
            Err(failure) => {
                let message = format!("the edit of '{function}' failed");
                self.failure.get_or_insert(failure);
                Err(message.into())
            }
        }
    }

    /// Adds a private function, whose name gets a suffix. It takes and gives scalars. `body` starts
    /// with an entry block that only returns.
    pub fn create_function(
        &mut self,
        name: &str,
        prototype: &Prototype,
        body: impl FnOnce(&mut Function, &mut Context) -> Result<()>,
    ) -> Result<Callee> {
        let query = Query::CreateFunction { name: name.into(), prototype: prototype.wire.clone() };
        let symbol: Symbol = self.ask(query)?;
        self.created.insert(symbol.clone());
        self.edit(&symbol, body)?.ok_or("the new function cannot be edited")?;
        Ok(Callee::of(symbol, prototype))
    }

    /// Adds a private copy of a function. It lacks each parameter that is `bound`, by position, to a
    /// constant, and it takes the `added` ones after the rest. [`Context::callee`] can call it.
    ///
    /// It fails, with the reason, for a function that cannot be copied: one that is variadic,
    /// takes a label's address, or may be replaced when the program is linked.
    pub fn clone_function(
        &mut self,
        original: &Symbol,
        bound: &[(usize, Constant)],
        added: &[CType],
    ) -> Result<Symbol> {
        let bound = bound.iter().map(|(index, value)| (*index as u32, value.clone())).collect();
        let added = added.iter().map(|ty| ty.to_wire()).collect();
        let clone: Symbol =
            self.ask(Query::CloneFunction { symbol: original.clone(), bound, added })?;
        self.created.insert(clone.clone());
        Ok(clone)
    }

    /// Changes what a global starts with. The contents have the form that
    /// [`Context::initializer`] gives, and a part that is [`Constant::Unknown`] stays as it is.
    /// Code in which the front end has already folded a `const` global keeps the old value.
    pub fn set_initializer(&mut self, global: &Symbol, contents: Constant) -> Result<()> {
        self.ask(Query::SetInitializer { symbol: global.clone(), contents })
    }

    /// Maps each part of a global's contents that is no aggregate. `map` also gets the part's offset
    /// in bytes. It does nothing if the unit does not define the global.
    ///
    /// For a pointer into a literal, as in `"text" + 2`, `map` gets the whole literal. The global
    /// then points as far into what `map` gives.
    pub fn edit_initializer(
        &mut self,
        global: &Symbol,
        mut map: impl FnMut(Constant, u64, &mut Context) -> Result<Constant>,
    ) -> Result<()> {
        let Some(old) = self.initializer(global)? else { return Ok(()) };
        let parts: Vec<(u64, Bytes)> =
            self.ask(Query::InitializerParts { symbol: global.clone() })?;
        let (mut new, mut parts) = (old.clone(), parts.into_iter());
        let mut pending = vec![&mut new];
        while let Some(part) = pending.pop() {
            if let Constant::Aggregate { members } = part {
                pending.extend(members.iter_mut().rev());
            } else if let Some((offset, Bytes(before))) = parts.next() {
                let mut whole = std::mem::replace(part, Constant::Unknown);
                if let Constant::String { bytes } = &mut whole {
                    bytes.0.splice(..0, before.iter().copied());
                }
                *part = advanced(map(whole, offset, self)?, before.len());
            }
        }
        if new == old { Ok(()) } else { self.set_initializer(global, new) }
    }

    /// Sets the section, the linkage or an attribute of a function or a global that the unit
    /// defines. Its [`Declaration`] shows them.
    pub fn set_property(&mut self, symbol: &Symbol, property: Property) -> Result<()> {
        self.ask(Query::SetProperty { symbol: symbol.clone(), property })
    }
}

fn advanced(mut pointer: Constant, distance: usize) -> Constant {
    match &mut pointer {
        Constant::Address { offset, .. } => *offset += distance as i128,
        Constant::String { bytes } => _ = bytes.0.drain(..distance.min(bytes.0.len())),
        _ => {}
    }
    pointer
}
