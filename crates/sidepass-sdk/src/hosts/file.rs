//! A file as the host. Passes edit it in place, and there is no compiler to ask.

use sidepass_ir::host::Opcode;
use sidepass_ir::{Block, Module, Op, verify};
use sidepass_wire::{
    Abilities, Declaration, Location, PROTOCOL_VERSION, Query, Symbol, Wire, Writer,
};

use super::{Answer, Host};
use crate::Result;
use crate::failure::Failure;
use crate::function::{Function, location_of};
use crate::snapshot::Opened;

/// The rules of a file's format. The error is the place and the rule, in words.
pub(crate) type Check<'a> = &'a dyn Fn(&Module) -> Result<(), String>;

pub(crate) struct File<'a> {
    check: Check<'a>,
    /// The functions that are still on offer, the last one first.
    functions: Option<Vec<Op>>,
    /// What the pass has asked to print: whether it is an error, where, and what.
    pub diagnostics: Vec<(bool, Location, String)>,
}

impl<'a> File<'a> {
    pub fn new(check: Check<'a>) -> Self {
        Self { check, functions: None, diagnostics: Vec::new() }
    }
}

fn functions(module: &Module) -> impl Iterator<Item = Op> + '_ {
    module.walk(module.root()).filter(|&op| Opcode::of(module, op) == Some(Opcode::Func))
}

fn answer(value: impl Wire) -> Result<Answer> {
    let mut out = Writer::default();
    out.put(&Ok::<_, String>(value));
    Ok(Answer { bytes: out.0, version: PROTOCOL_VERSION })
}

impl Host for File<'_> {
    fn abilities(&self) -> Abilities {
        Abilities::MODULES
    }

    /// Lists are empty, and new symbols are taken on trust. No op has a number to ask about.
    fn ask(&mut self, query: Query) -> Result<Answer> {
        match query {
            Query::Locals | Query::Globals | Query::CallGraph | Query::Frequencies => {
                answer(Vec::<Declaration>::new())
            }
            Query::DeclareFunction { name, .. } | Query::CreateLocal { name, .. } => answer(name),
            Query::ConstantBytes { .. } => answer(None::<String>),
            Query::CreateGlobal { global } => answer(global.name),
            Query::CreateConstructor { .. } | Query::Close => answer(()),
            Query::Diagnose { is_error, location, message } => {
                self.diagnostics.push((is_error, location, message));
                answer(())
            }
            _ => Err("this needs a compiler, not a file".into()),
        }
    }

    fn open(&mut self, module: &mut Module, symbol: Option<&Symbol>) -> Result<Option<Opened>> {
        let name_of = |op| module.as_str(module.attr(op, "sym_name")?);
        let found = match symbol {
            Some(symbol) => functions(module).find(|&op| name_of(op) == Some(symbol.name())),
            None => {
                let all = || functions(module).collect::<Vec<_>>().into_iter().rev().collect();
                self.functions.get_or_insert_with(all).pop()
            }
        };
        Ok(found.map(Opened::in_place))
    }

    fn commit(&mut self, _: &Function, _: &[Block]) -> Result<(), Failure> {
        Ok(())
    }

    fn verify(&self, module: &Module) -> Result<(), Failure> {
        if let Err(violation) = verify(module, module.root()) {
            let place = location_of(module, violation.op);
            return Err(Failure::invalid_edit(violation.message, Some(place)));
        }
        (self.check)(module).map_err(|fault| Failure::invalid_edit(fault, None))
    }
}
