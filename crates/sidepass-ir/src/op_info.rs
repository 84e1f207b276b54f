//! What is known about each kind of op, as data. Passes ask for these properties, not for names.

use crate::ids::{Name, Op};
use crate::module::Module;
use crate::text::syntax::Syntax;

bitflags::bitflags! {
    /// What running an op may do besides giving its results. Each is a separate question:
    /// a division touches no memory, yet must not run early.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// Reads memory.
        const READS = 1;
        /// Writes memory, or has another effect that can be observed.
        const WRITES = 1 << 1;
        /// Faults, or is undefined, for some operands.
        const MAY_TRAP = 1 << 2;
        /// May raise an exception.
        const MAY_THROW = 1 << 3;
        /// May exit, jump away or run for ever.
        const MAY_NOT_RETURN = 1 << 4;
    }
}

bitflags::bitflags! {
    /// Structural properties of a kind of op.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u16 {
        /// Ends a block.
        const TERMINATOR = 1;
        /// The order of the operands does not matter.
        const COMMUTATIVE = 1 << 1;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 2;
        /// In its regions a use may come before its definition.
        const GRAPH_REGIONS = 1 << 3;
        /// The blocks of its regions need no terminator.
        const NO_TERMINATOR = 1 << 4;
    }
}

/// The description of a kind of op.
#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    pub(crate) traits: Traits,
    effects: fn(&Module, Op) -> Effects,
    pub(crate) verify: fn(&Module, Op) -> Result<(), String>,
    pub(crate) syntax: Option<&'static dyn Syntax>,
}

impl OpInfo {
    /// An op with these traits, no effects and no rules of its own.
    pub const fn new(traits: Traits) -> Self {
        Self { traits, effects: |_, _| Effects::empty(), verify: |_, _| Ok(()), syntax: None }
    }

    /// Sets how to find the effects of one such op.
    pub const fn effects(self, effects: fn(&Module, Op) -> Effects) -> Self {
        Self { effects, ..self }
    }

    /// Sets the op's own rules. The error is the broken rule, in words.
    pub const fn verify(self, verify: fn(&Module, Op) -> Result<(), String>) -> Self {
        Self { verify, ..self }
    }

    /// Sets the op's custom syntax.
    pub const fn syntax(self, syntax: &'static dyn Syntax) -> Self {
        Self { syntax: Some(syntax), ..self }
    }

    /// Checks the op's own rules.
    pub(crate) fn check(&self, module: &Module, op: Op) -> Result<(), String> {
        self.syntax.map_or(Ok(()), |syntax| syntax.check(module, op))?;
        (self.verify)(module, op)
    }
}

impl Module {
    /// Describes the ops of this name.
    pub fn describe_op(&mut self, name: &str, info: OpInfo) -> Name {
        let name = self.intern(name);
        self.op_infos[name] = Some(info);
        name
    }

    /// Says that every op of a dialect has been described, so that any other name in custom
    /// syntax is a mistake.
    pub fn complete_dialect(&mut self, dialect: &'static str) {
        self.complete_dialects.push(dialect);
    }

    /// The description of an op, or `None` if its kind is unknown.
    #[inline]
    pub fn op_info(&self, op: Op) -> Option<&OpInfo> {
        self.op_infos[self.op_name(op)].as_ref()
    }

    /// Whether an op is known to have all of these traits.
    #[inline]
    pub fn has_traits(&self, op: Op, traits: Traits) -> bool {
        self.op_info(op).is_some_and(|info| info.traits.contains(traits))
    }

    /// What an op itself may do, apart from the ops in its regions. An unknown op may do anything.
    #[inline]
    pub fn effects(&self, op: Op) -> Effects {
        self.op_info(op).map_or(Effects::all(), |info| (info.effects)(self, op))
    }
}
