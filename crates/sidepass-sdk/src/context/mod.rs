//! A pass's line to the compiler and to the user.

mod bisect;
mod dumps;
pub(crate) mod fields;
mod remarks;
mod runner;
mod unit;

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use sidepass_ir::{Block, Module, Op, Type, Value};
use sidepass_wire::{
    Abilities, Bytes, CallNode, Constant, Declaration, Definition, Field, Frequency, Global, Query,
    Shape, SourceType, Symbol, Ty, TypeId, Unit, ValueFacts, Wire,
};

pub use bisect::edit_file_stem;
pub(crate) use dumps::Dumps;
pub use remarks::{Remark, RemarkKind};
pub(crate) use runner::{Job, Visit};

use crate::callee::{Callee, Prototype, scalar_from_wire, scalar_to_wire};
use crate::failure::Failure;
use crate::function::Function;
use crate::hosts::Host;
use crate::snapshot::Numbering;
use crate::{Opt, Result, facts};

/// What a hook can ask of the compiler, and tell the user.
///
/// When a file is the host there is no compiler to ask. Alias questions then get the cautious
/// answer, lists are empty, and new symbols are taken on trust.
pub struct Context<'a> {
    pub(crate) job: Job<'a>,
    host: &'a mut dyn Host,
    /// It is lent out while a function is open.
    module: Option<&'a mut Module>,
    dumps: &'a mut Dumps,
    /// The host's numbers for the open function.
    numbering: Rc<Numbering>,
    /// The functions that the pass has made in this step.
    created: FxHashSet<Symbol>,
    /// What the current hook has said.
    remarks: Vec<Remark>,
    /// What earlier hooks of this step have said.
    said: Vec<Remark>,
    failure: Option<Failure>,
}

impl<'a> Context<'a> {
    fn new(
        job: Job<'a>,
        host: &'a mut dyn Host,
        module: &'a mut Module,
        dumps: &'a mut Dumps,
    ) -> Self {
        let (numbering, created, remarks, said, failure) = Default::default();
        Self { job, host, module: Some(module), dumps, numbering, created, remarks, said, failure }
    }
}

impl Context<'_> {
    fn ask<T: Wire>(&mut self, query: Query) -> Result<T> {
        self.host.ask(query)?.decode()
    }

    /// What the host can do besides showing functions and taking edits. A compiler's answer leaves
    /// out the parts of its shim that no pass has asked for.
    pub fn abilities(&self) -> Abilities {
        self.host.abilities()
    }

    /// The value of an option.
    ///
    /// # Panics
    /// If the option is not among the pass's [`Info::options`](crate::Info::options).
    #[track_caller]
    pub fn option<T>(&self, option: &Opt<T>) -> T {
        let name = option.spec().name();
        let Some(text) = self.option_text(&name) else {
            panic!("the option '{name}' is not listed in Info::options")
        };
        option.parse(text)
    }

    /// The value of an option as the user gave it, or else its default. Gives `None` if the pass
    /// has no option of this name.
    pub fn option_text(&self, name: &str) -> Option<&str> {
        let declared = self.job.info.wire.options.iter().find(|option| option.name == name)?;
        let given = self.job.setup.passes[self.job.index].options.iter().rfind(|it| it.0 == name);
        Some(given.map_or(&declared.default, |it| &it.1))
    }

    /// What is being compiled, by which compiler, and whether at link time.
    pub fn unit(&self) -> &Unit {
        self.job.unit
    }

    /// Stores facts about this unit in a folder, for [`facts::read`] in a later build.
    pub fn write_facts(&self, folder: &Path, facts: serde_json::Value) -> Result<()> {
        facts::write(folder, &self.job.info.wire.name, &self.job.unit.source, facts)
    }

    /// For each pair of a load or store and another op: may the other write what the first
    /// touches, or read what the first writes? Two loads alias if they may overlap.
    ///
    /// The answers describe the function as the pass received it, with the same values in both
    /// ops. They may rely on C's type rules, so they justify moving a load up, and not a store.
    /// A new op may alias anything.
    pub fn may_alias(&mut self, pairs: &[(Op, Op)]) -> Result<Vec<bool>> {
        let number = |op| self.numbering.op(op);
        let numbered: Vec<_> = pairs.iter().map(|&(a, b)| number(a).zip(number(b))).collect();
        let pairs: Vec<_> = numbered.iter().flatten().copied().collect();
        let answers: Vec<bool> =
            if pairs.is_empty() { Vec::new() } else { self.ask(Query::MayAlias { pairs })? };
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

    /// The ranges and the known bits of an integer of the function as the pass received it. The
    /// compilers know more at the later stages.
    ///
    /// # Panics
    /// If the value is not an integer.
    #[track_caller]
    pub fn value_facts(&mut self, func: &Function, value: Value) -> Result<ValueFacts> {
        let bits = func.type_of(value).bits().expect("only an integer has ranges");
        let known = match self.number(value) {
            Some(value) => self.ask(Query::ValueFacts { value })?,
            None => None,
        };
        Ok(known.unwrap_or(ValueFacts::unknown(bits)))
    }

    /// How often each block runs, of the function as the pass received it. The list is empty where
    /// the compiler has made no guess yet, as in GCC before the loop stage.
    pub fn frequencies(&mut self) -> Result<Vec<(Block, Frequency)>> {
        let all: Vec<Frequency> = self.ask(Query::Frequencies)?;
        Ok(self.numbering.blocks().zip(all).collect())
    }

    fn number(&self, value: Value) -> Option<u32> {
        self.numbering.value(value)
    }

    /// The declaration of a function or a variable.
    pub fn declaration(&mut self, symbol: &Symbol) -> Result<Declaration> {
        self.ask(Query::Declaration { symbol: symbol.clone() })
    }

    /// The parameters and locals of the current function.
    pub fn locals(&mut self) -> Result<Vec<Declaration>> {
        self.ask(Query::Locals)
    }

    /// The global variables that the unit defines or uses.
    pub fn globals(&mut self) -> Result<Vec<Declaration>> {
        self.ask(Query::Globals)
    }

    /// The initial contents of a global, if the unit gives any.
    pub fn initializer(&mut self, global: &Symbol) -> Result<Option<Constant>> {
        self.ask(Query::Initializer { symbol: global.clone() })
    }

    /// The bytes of a constant global, if every read is sure to see them. That rules out a weak
    /// one, and one that holds an address. A global of 64 KiB or more gives `None` too.
    pub fn constant_bytes(&mut self, global: &Symbol) -> Result<Option<Vec<u8>>> {
        let bytes: Option<Bytes> = self.ask(Query::ConstantBytes { symbol: global.clone() })?;
        Ok(bytes.map(|bytes| bytes.0))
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

    /// For tests of a `layout` hook: lays out its struct with these fields, each behind a gap.
    #[doc(hidden)]
    pub fn spread_fields(&mut self, ty: TypeId, places: Vec<(usize, u32)>) -> Result<()> {
        self.ask(Query::SpreadFields { ty, places })
    }

    /// Adds assembly at file scope, as `asm("…");` does. Only GCC can, and only until the source
    /// is parsed.
    pub fn append_assembly(&mut self, text: impl Into<String>) -> Result<()> {
        self.ask(Query::AppendAssembly { text: text.into() })
    }

    /// The unit's functions with their calls. It is whole at [`Stage::Unit`](crate::Stage::Unit).
    pub fn call_graph(&mut self) -> Result<Vec<CallNode>> {
        self.ask(Query::CallGraph)
    }

    /// A C function that new code can call: the unit's own of this name, or else an external one.
    /// It must return normally: no exception or `longjmp` may leave it.
    ///
    /// If the unit has a prototype for it, that counts. If not, the sign of an `i8` or an `i16` is
    /// unknown, and a call that passes one is refused: use [`Context::declare_as`].
    pub fn declare(&mut self, name: &str, params: &[Type], result: Option<Type>) -> Result<Callee> {
        let scalar = |&ty: &Type| {
            scalar_to_wire(ty).ok_or("a declared function takes integers, floats and pointers")
        };
        let query = Query::DeclareFunction {
            name: name.into(),
            params: params.iter().map(scalar).collect::<Result<_, _>>()?,
            result: result.as_ref().map(scalar).transpose()?,
            prototype: None,
        };
        let mut callee =
            Callee { symbol: self.ask(query)?, params: params.into(), result, prototype: None };
        // The pass's own run-time code has always been given unsigned integers.
        if self.job.info.wire.runtime.as_ref().is_some_and(|source| source.contains(name)) {
            callee.assume_unsigned();
        }
        Ok(callee)
    }

    /// As [`Context::declare`], with all that the C ABI needs to know, and the function's promises.
    pub fn declare_as(&mut self, name: &str, prototype: &Prototype) -> Result<Callee> {
        let wire = Some(prototype.wire.clone());
        let query = Query::DeclareFunction {
            name: name.into(),
            params: Vec::new(),
            result: None,
            prototype: wire,
        };
        Ok(Callee::of(self.ask(query)?, prototype))
    }

    /// One of the unit's own functions, for new code to call. It must take and give only scalars.
    pub fn callee(&mut self, function: &Symbol) -> Result<Callee> {
        let (params, result): (Vec<Ty>, Option<Ty>) =
            self.ask(Query::Signature { symbol: function.clone() })?;
        let scalar = |ty| {
            scalar_from_wire(ty)
                .ok_or_else(|| format!("'{function}' takes or gives more than scalars"))
        };
        let params = params.into_iter().map(scalar).collect::<Result<_, _>>()?;
        Ok(Callee {
            symbol: function.clone(),
            params,
            result: result.map(scalar).transpose()?,
            prototype: None,
        })
    }

    /// Adds a global variable to the unit. It is kept even if no code uses it.
    pub fn create_global(&mut self, global: Global) -> Result<Symbol> {
        self.ask(Query::CreateGlobal { global })
    }

    /// Adds `size` bytes to the current function's frame.
    pub fn create_local(&mut self, name: &str, size: u64, align: u64) -> Result<Symbol> {
        self.ask(Query::CreateLocal { name: name.into(), size, align })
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
        self.ask(Query::CreateConstructor { callee, args, priority })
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
