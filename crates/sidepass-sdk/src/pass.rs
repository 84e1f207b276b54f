//! The [`Pass`] trait, and how a pass describes itself.

use sidepass_ir::Module;
use sidepass_wire::{Event, Events, PassInfo, Placement, Relation, TypeId, Wants};

use crate::{Context, Function, OptSpec, Result};

/// A compiler pass. One value of it serves one unit, so its fields can gather facts.
///
/// Every hook is optional.
#[allow(unused_variables)]
pub trait Pass {
    /// Its name, where it runs and what it needs.
    const INFO: Info;

    /// Comes before any other hook. Without [`Events::UNIT`], a unit that has nothing for the
    /// pass neither begins nor ends.
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Looks at one function, and may edit it.
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Looks at a whole file under `sidepass opt`, and may edit it. Afterwards, unless the stage
    /// is [`Stage::File`], [`Pass::run`] sees each `host.func` in it.
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Hears of an event that [`Info`] asked for.
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Chooses the order of a struct's fields, as its definition ends. It needs
    /// [`Info::lays_out`]. The answer lists the declared position of each field, from the lowest
    /// offset up; `None` leaves the struct alone.
    ///
    /// Accesses, `sizeof`, `offsetof`, initialisers and debug information follow the new order.
    /// The pass must see to it that the program cannot tell, and that all its units agree.
    fn layout(&mut self, ty: TypeId, cx: &mut Context) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    /// Comes after every other hook.
    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }
}

/// Where a pass sees functions. `docs/stages.md` shows where each lies in each compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Just after SSA is built and before inlining, at every -O level.
    Early,
    /// After inlining and before the compiler's loop passes, when it optimizes.
    Loop,
    /// After the compiler's optimizations, at every -O level.
    Late,
    /// All functions in a row, callees first, with the whole call graph known.
    Unit,
    /// Before a GCC pass: its name, and its instance from 1, or 0 for all.
    BeforeGcc(&'static str, u32),
    /// After a GCC pass.
    AfterGcc(&'static str, u32),
    /// In place of a GCC pass.
    InsteadOfGcc(&'static str, u32),
    /// Nowhere: the pass only listens to events.
    Events,
    /// On files, under `sidepass opt`, and in no compiler.
    File,
}

impl Stage {
    fn placement(self) -> Placement {
        let gcc = |relation, pass: &str, instance| Placement::Gcc {
            relation,
            pass: pass.into(),
            instance,
        };
        match self {
            Stage::Early => Placement::Early,
            Stage::Loop => Placement::Loop,
            Stage::Late => Placement::Late,
            Stage::Unit => Placement::Unit,
            Stage::BeforeGcc(pass, instance) => gcc(Relation::Before, pass, instance),
            Stage::AfterGcc(pass, instance) => gcc(Relation::After, pass, instance),
            Stage::InsteadOfGcc(pass, instance) => gcc(Relation::Instead, pass, instance),
            Stage::Events => Placement::Events,
            Stage::File => Placement::File,
        }
    }
}

/// What a pass says about itself.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub(crate) name: &'static str,
    summary: &'static str,
    pub(crate) stage: Stage,
    pub(crate) wants: Wants,
    pub(crate) is_verified: bool,
    events: Events,
    pragmas: &'static [(&'static str, &'static str)],
    attributes: &'static [&'static str],
    pub(crate) options: &'static [OptSpec],
    runtime: Option<&'static str>,
}

impl Info {
    /// A pass that `-p NAME` runs on every function, at [`Stage::Early`].
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            summary: "",
            stage: Stage::Early,
            wants: Wants::empty(),
            is_verified: false,
            events: Events::empty(),
            pragmas: &[],
            attributes: &[],
            options: &[],
            runtime: None,
        }
    }

    /// One line of help, for `sidepass passes`.
    pub const fn summary(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Where it runs, unless the user gives the option `at`.
    pub const fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    /// It needs only the functions that have a loop, so the others need not be sent.
    pub const fn loops_only(self) -> Self {
        Self { wants: self.wants.union(Wants::LOOPS_ONLY), ..self }
    }

    /// It adds calls or counters, so it must not see the functions that cannot have them: those
    /// marked `no_instrument_function`, and those that resolve an ifunc.
    pub const fn instruments(self) -> Self {
        Self { wants: self.wants.union(Wants::INSTRUMENTS), ..self }
    }

    /// It needs the source types of declarations, or the names of locals. Without this, Clang
    /// gives them only under `-g`.
    pub const fn source_types(self) -> Self {
        Self { wants: self.wants.union(Wants::SOURCE_TYPES), ..self }
    }

    /// The IR of each function is verified before the pass sees it, even without `--verify`.
    pub const fn verified(self) -> Self {
        Self { is_verified: true, ..self }
    }

    /// It has a [`Pass::layout`] hook, which only GCC calls, and only for C.
    pub const fn lays_out(self) -> Self {
        Self { wants: self.wants.union(Wants::LAYOUT), ..self }
    }

    /// The events that it listens to.
    pub const fn events(self, events: Events) -> Self {
        Self { events, ..self }
    }

    /// The pragmas that it registers, each as namespace and name.
    pub const fn pragmas(self, pragmas: &'static [(&'static str, &'static str)]) -> Self {
        Self { pragmas, ..self }
    }

    /// The names that it registers for `__attribute__`.
    pub const fn attributes(self, attributes: &'static [&'static str]) -> Self {
        Self { attributes, ..self }
    }

    /// Its options. See [`Opt`](crate::Opt).
    pub const fn options(self, options: &'static [OptSpec]) -> Self {
        Self { options, ..self }
    }

    /// C source that `sidepass cc` links into the program, such as `include_str!("runtime.c")`.
    pub const fn runtime(self, source: &'static str) -> Self {
        Self { runtime: Some(source), ..self }
    }

    pub(crate) fn to_wire(self) -> PassInfo {
        PassInfo {
            name: self.name.into(),
            summary: self.summary.into(),
            placement: self.stage.placement(),
            wants: self.wants,
            events: self.events,
            pragmas: self
                .pragmas
                .iter()
                .map(|&(space, name)| (space.into(), name.into()))
                .collect(),
            attributes: self.attributes.iter().map(|&name| name.into()).collect(),
            options: self.options.iter().map(|spec| spec.to_wire()).collect(),
            runtime: self.runtime.map(Into::into),
        }
    }
}

/// [`Pass`] without its constant, so that passes of different types fit in one list.
pub(crate) trait DynPass {
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()>;
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()>;
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()>;
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()>;
    fn end_unit(&mut self, cx: &mut Context) -> Result<()>;
}

impl<P: Pass> DynPass for P {
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        Pass::begin_unit(self, cx)
    }
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        Pass::run(self, func, cx)
    }
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        Pass::run_module(self, module, cx)
    }
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        let &Event::Layout { ty } = event else { return Pass::event(self, event, cx) };
        Pass::layout(self, ty, cx)?.map_or(Ok(()), |order| cx.reorder_fields(ty, order))
    }
    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        Pass::end_unit(self, cx)
    }
}
