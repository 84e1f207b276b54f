//! A pass's line to the compiler and to the user.

mod remarks;

use std::path::Path;

use sidepass_ir::{Op, Type, Value};
use sidepass_wire::{
    CallNode, Constant, Declaration, Definition, Field, Global, Query, Reader, Shape, SourceType,
    Symbol, TypeId, Unit, Wire,
};

pub use remarks::{Anchor, Remark, RemarkKind};

use crate::server::Link;
use crate::snapshot::{Numbering, scalar_to_wire};
use crate::{Info, Opt, Result, facts};

/// What a hook can ask of the compiler, and tell the user.
///
/// When a file is the host there is no compiler to ask. Alias questions then get the cautious
/// answer, lists are empty, and new symbols are taken on trust.
pub struct Context<'a> {
    pub(crate) info: &'a Info,
    pub(crate) options: &'a [(String, String)],
    pub(crate) unit: &'a Unit,
    pub(crate) link: Option<&'a mut dyn Link>,
    pub(crate) numbering: Option<&'a Numbering>,
    pub(crate) remarks: Vec<Remark>,
}

/// A function that new code can call, from [`Context::declare`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callee {
    symbol: Symbol,
    pub(crate) params: Vec<Type>,
    pub(crate) result: Option<Type>,
}

impl Callee {
    /// Its symbol.
    pub fn symbol(&self) -> &Symbol {
        &self.symbol
    }
}

impl Context<'_> {
    /// Asks the compiler, or gives `None` if there is none.
    pub(crate) fn try_ask<T: Wire>(&mut self, query: Query) -> Result<Option<T>> {
        let Some(link) = &mut self.link else { return Ok(None) };
        let answer = link.ask(query)?;
        Ok(Some(Reader::new(&answer).get::<Result<T, String>>()??))
    }

    fn ask<T: Wire>(&mut self, query: Query) -> Result<T> {
        self.try_ask(query)?.ok_or_else(|| "this needs a compiler, not a file".into())
    }

    /// The value of an option.
    ///
    /// # Panics
    /// If the option is not among the pass's [`Info::options`].
    #[track_caller]
    pub fn option<T>(&self, option: &Opt<T>) -> T {
        let name = option.spec().name;
        let is_listed = self.info.options.iter().any(|spec| spec.name == name);
        assert!(is_listed, "the option '{name}' is not listed in Info::options");
        option.value(self.options)
    }

    /// What is being compiled, by which compiler, and whether at link time.
    pub fn unit(&self) -> &Unit {
        self.unit
    }

    /// Stores facts about this unit in a folder, for [`facts::read`] in a later build.
    pub fn write_facts(&self, folder: &Path, facts: serde_json::Value) -> Result<()> {
        facts::write(folder, self.info.name, &self.unit.source, facts)
    }

    /// For each pair of a load or store and another op: may the other write what the first
    /// touches, or read what the first writes? Two loads alias if they may overlap.
    ///
    /// The answers describe the function as the pass received it, with the same values in both
    /// ops. They may rely on C's type rules, so they justify moving a load up, and not a store.
    /// A new op may alias anything.
    pub fn may_alias(&mut self, pairs: &[(Op, Op)]) -> Result<Vec<bool>> {
        let number = |op| self.numbering?.op(op);
        let numbered: Vec<_> = pairs.iter().map(|&(a, b)| number(a).zip(number(b))).collect();
        let pairs = numbered.iter().flatten().copied().collect();
        let answers: Vec<bool> = self.try_ask(Query::MayAlias { pairs })?.unwrap_or_default();
        let mut answers = answers.into_iter();
        Ok(numbered.iter().map(|pair| pair.and_then(|_| answers.next()).unwrap_or(true)).collect())
    }

    /// Whether a pointer may point into a variable.
    pub fn may_point_to(&mut self, pointer: Value, variable: &Symbol) -> Result<bool> {
        let Some(value) = self.number(pointer) else { return Ok(true) };
        self.ask(Query::MayPointTo { value, symbol: variable.clone() })
    }

    /// Whether two pointers may point into one object.
    pub fn may_share_object(&mut self, first: Value, second: Value) -> Result<bool> {
        let Some(values) = self.number(first).zip(self.number(second)) else { return Ok(true) };
        self.ask(Query::MayShareObject { values })
    }

    fn number(&self, value: Value) -> Option<u32> {
        self.numbering?.value(value)
    }

    /// The declaration of a function or a variable.
    pub fn declaration(&mut self, symbol: &Symbol) -> Result<Declaration> {
        self.ask(Query::Declaration { symbol: symbol.clone() })
    }

    /// The parameters and locals of the current function.
    pub fn locals(&mut self) -> Result<Vec<Declaration>> {
        Ok(self.try_ask(Query::Locals)?.unwrap_or_default())
    }

    /// The global variables that the unit defines or uses.
    pub fn globals(&mut self) -> Result<Vec<Declaration>> {
        Ok(self.try_ask(Query::Globals)?.unwrap_or_default())
    }

    /// The initial contents of a global, if the unit gives any.
    pub fn initializer(&mut self, global: &Symbol) -> Result<Option<Constant>> {
        self.ask(Query::Initializer { symbol: global.clone() })
    }

    /// What a type of the source language is.
    pub fn source_type(&mut self, ty: TypeId) -> Result<SourceType> {
        self.ask(Query::Type { ty })
    }

    /// The struct or union behind any qualifiers and typedef names. Only GCC can tell.
    pub fn definition(&mut self, ty: TypeId) -> Result<Definition> {
        self.ask(Query::Definition { ty })
    }

    pub(crate) fn reorder_fields(&mut self, ty: TypeId, order: Vec<usize>) -> Result<()> {
        self.ask(Query::ReorderFields { ty, order })
    }

    /// Adds assembly at file scope, as `asm("…");` does. Only GCC can, and only until the source
    /// is parsed.
    pub fn append_assembly(&mut self, text: impl Into<String>) -> Result<()> {
        self.ask(Query::AppendAssembly { text: text.into() })
    }

    /// The unit's functions with their calls. It is whole at [`Stage::Unit`](crate::Stage::Unit).
    pub fn call_graph(&mut self) -> Result<Vec<CallNode>> {
        Ok(self.try_ask(Query::CallGraph)?.unwrap_or_default())
    }

    /// A C function that new code can call: the unit's own of this name, or else an external one.
    /// It must return normally: no exception or `longjmp` may leave it.
    pub fn declare(&mut self, name: &str, params: &[Type], result: Option<Type>) -> Result<Callee> {
        let scalar = |&ty: &Type| {
            scalar_to_wire(ty).ok_or("a declared function takes integers, floats and pointers")
        };
        let query = Query::DeclareFunction {
            name: name.into(),
            params: params.iter().map(scalar).collect::<Result<_, _>>()?,
            result: result.as_ref().map(scalar).transpose()?,
        };
        Ok(Callee { symbol: self.new_symbol(name, query)?, params: params.into(), result })
    }

    /// Adds a global variable to the unit. It is kept even if no code uses it.
    pub fn create_global(&mut self, global: Global) -> Result<Symbol> {
        self.new_symbol(&global.name.clone(), Query::CreateGlobal { global })
    }

    /// Adds `size` bytes to the current function's frame.
    pub fn create_local(&mut self, name: &str, size: u64, align: u64) -> Result<Symbol> {
        self.new_symbol(name, Query::CreateLocal { name: name.into(), size, align })
    }

    fn new_symbol(&mut self, name: &str, query: Query) -> Result<Symbol> {
        Ok(self.try_ask(query)?.unwrap_or_else(|| Symbol::new(name)))
    }

    /// Has the program call a function before `main`. Lower priorities run first; C's own
    /// constructors have 101 to 65535. Only early, whole-unit and event passes can do this.
    pub fn create_constructor(
        &mut self,
        callee: &Callee,
        args: Vec<Constant>,
        priority: u16,
    ) -> Result<()> {
        let (callee, priority) = (callee.symbol.clone(), priority.into());
        self.try_ask::<()>(Query::CreateConstructor { callee, args, priority }).map(drop)
    }

    /// Makes `void`, or an integer, float, pointer or array type.
    pub fn create_type(&mut self, shape: Shape) -> Result<TypeId> {
        self.ask(Query::CreateType { shape })
    }

    /// Lays out a new struct as the compiler would. The fields are new, or copied from another
    /// type; their offsets are ignored. [`Context::source_type`] shows the result.
    pub fn create_struct(&mut self, name: &str, fields: Vec<Field>) -> Result<TypeId> {
        self.ask(Query::CreateStruct { name: name.into(), fields })
    }
}
