//! How a pass describes itself.

use sidepass_wire::{Events, OptionInfo, PassInfo, Placement, Relation, Wants};

use crate::options::OptSpec;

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
    name: &'static str,
    summary: &'static str,
    stage: Stage,
    wants: Wants,
    is_verified: bool,
    events: Events,
    pragmas: &'static [(&'static str, &'static str)],
    attributes: &'static [&'static str],
    options: &'static [OptSpec],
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

    /// It has a [`Pass::run_unit`](crate::Pass::run_unit) hook. Its `run` is then not called, unless
    /// [`Info::stage`] follows this.
    pub const fn whole_unit(self) -> Self {
        Self { wants: self.wants.union(Wants::WHOLE_UNIT), stage: Stage::Events, ..self }
    }

    /// It needs [`DeclFlags::SYSTEM`](crate::program::DeclFlags::SYSTEM), which Clang gives only on
    /// request.
    pub const fn system_headers(self) -> Self {
        Self { wants: self.wants.union(Wants::SYSTEM_HEADERS), ..self }
    }

    /// The IR of each function is verified before the pass sees it, even without `--verify`.
    pub const fn verified(self) -> Self {
        Self { is_verified: true, ..self }
    }

    /// It has a [`Pass::layout`](crate::Pass::layout) hook, which only GCC calls, and only for C.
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

    fn to_wire(self) -> PassInfo {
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

/// An [`Info`] that is put together at run time, for [`Server::pass_as`](crate::Server::pass_as).
#[derive(Clone, Debug)]
pub struct OwnedInfo {
    pub(crate) wire: PassInfo,
    pub(crate) is_verified: bool,
}

impl From<Info> for OwnedInfo {
    fn from(info: Info) -> Self {
        Self { wire: info.to_wire(), is_verified: info.is_verified }
    }
}

impl OwnedInfo {
    /// The name that `-p` takes.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.wire.name = name.into();
        self
    }

    /// One line of help.
    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.wire.summary = summary.into();
        self
    }

    /// Adds an option that is any text, for [`Context::option_text`](crate::Context::option_text).
    pub fn option(mut self, name: &str, default: &str, help: &str) -> Self {
        let [name, kind, default, help] = [name, "text", default, help].map(str::to_owned);
        self.wire.options.push(OptionInfo { name, kind, default, help });
        self
    }

    /// Registers a pragma.
    pub fn pragma(mut self, namespace: impl Into<String>, name: impl Into<String>) -> Self {
        self.wire.pragmas.push((namespace.into(), name.into()));
        self
    }

    /// Registers an attribute.
    pub fn attribute(mut self, name: impl Into<String>) -> Self {
        self.wire.attributes.push(name.into());
        self
    }

    /// C source that `sidepass cc` links into the program.
    pub fn runtime(mut self, source: impl Into<String>) -> Self {
        self.wire.runtime = Some(source.into());
        self
    }
}
