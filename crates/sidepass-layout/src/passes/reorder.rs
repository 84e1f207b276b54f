//! `struct-reorder`: the second build, which follows a plan and checks that it still fits.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::TypeId;

use super::facts::Listener;
use super::link_guard;
use crate::Plan;
use crate::facts::{RecordId, Unit, canonical};
use crate::gather::types::Types;

const PLAN: Opt<Option<PathBuf>> = Opt::path("plan", "The plan that `sidepass layout plan` wrote");
const WHOLE_PROGRAM: Opt<bool> = Opt::flag(
    StructReorder::WHOLE_PROGRAM,
    false,
    "Plan from the sources of this one command, by compiling them twice",
);

const PLAN_AGAIN: &str = "compile with `-p struct-facts` and plan again";

/// Gives each struct the order that a plan has for it.
#[derive(Default)]
pub struct StructReorder {
    /// The plan, and this unit's position in it.
    plan: Option<(Plan, usize)>,
    orders: BTreeMap<RecordId, Vec<usize>>,
    types: Types,
    listener: Listener,
}

impl StructReorder {
    /// The name that `-p` takes.
    pub const NAME: &str = "struct-reorder";
    /// The option that `sidepass cc` turns into a plan.
    pub const WHOLE_PROGRAM: &str = "whole-program";

    fn finish(&self, unit: &Unit, cx: &mut Context) -> Result<()> {
        let Some((plan, position)) = &self.plan else { return Ok(()) };
        if plan.program.units[*position].facts == unit.digest() {
            remark_on(plan, unit, cx);
            let may_be_shared =
                cx.unit().command.iter().any(|flag| flag.eq_ignore_ascii_case("-fpic"));
            return cx.append_assembly(link_guard::assembly(plan, *position, may_be_shared));
        }
        let is_new = |id: &RecordId| plan.structs.iter().all(|entry| entry.id != *id);
        match unit.records.iter().find(|record| !record.is_system && !record.is_union && is_new(&record.id)) {
            Some(record) => cx.error(Anchor::Here, format!("the layout plan no longer fits: the struct at {} is new or has changed; {PLAN_AGAIN}", record.site)),
            None => cx.error(
                Anchor::Here,
                format!(
                    "the layout plan no longer fits how {} uses its pointers and structs; {PLAN_AGAIN}. \
                     If the plan is fresh, the code depends on the old size of a struct: pin that in the plan",
                    cx.unit().source
                ),
            ),
        }
        Ok(())
    }
}

fn find_unit(cx: &Context) -> Result<(Plan, usize), String> {
    let Some(path) = cx.option(&PLAN) else {
        return Err(match cx.option(&WHOLE_PROGRAM) {
            true => "struct-reorder:whole-program works only through `sidepass cc`".into(),
            false => "struct-reorder needs plan=PLAN or whole-program=true".into(),
        });
    };
    let plan = Plan::read(&path).map_err(|error| format!("{error:#}"))?;
    let source = canonical(&cx.unit().source);
    match plan.program.units.iter().position(|unit| unit.source == source) {
        Some(position) => Ok((plan, position)),
        None => {
            Err(format!("the layout plan {} has not seen {source}; {PLAN_AGAIN}", path.display()))
        }
    }
}

fn remark_on(plan: &Plan, unit: &Unit, cx: &mut Context) {
    let (orders, pinned) = (plan.orders(), plan.pinned());
    let entries: BTreeMap<_, _> = plan.structs.iter().map(|entry| (&entry.id, entry)).collect();
    for record in unit.records.iter().filter(|record| !record.is_system) {
        let Some(entry) = entries.get(&record.id) else { continue };
        let (at, title) = (&record.site.location(), entry.title());
        let remark = match (&entry.refused, orders.contains_key(&entry.id)) {
            (Some(reasons), _) => {
                cx.missed(at, format!("{title} is refused: {}", reasons.join("; ")))
            }
            (None, true) => cx.applied(
                at,
                format!("{title} is reordered, from {} to {} bytes", entry.size, record.size),
            ),
            (None, false) if pinned.contains(&entry.id) => {
                cx.missed(at, format!("{title} is pinned"))
            }
            (None, false) => cx.note(at, format!("{title} keeps its order")),
        };
        remark.data("struct", &*entry.name).data("size", entry.size).data("new_size", record.size);
    }
}

impl Pass for StructReorder {
    const INFO: Info = Info::new(Self::NAME)
        .summary("Reorders struct fields to remove padding, where the program cannot tell (GCC, C)")
        .stage(Stage::Events)
        .events(Events::UNIT.union(Events::SYNTAX))
        .lays_out()
        .options(&[PLAN.spec(), WHOLE_PROGRAM.spec()]);

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        if cx.unit().is_link_time {
            return Ok(());
        }
        match find_unit(cx) {
            Ok((plan, position)) => {
                self.orders =
                    plan.orders().into_iter().map(|(id, order)| (id.clone(), order)).collect();
                self.plan = Some((plan, position));
            }
            Err(message) => cx.error(Anchor::Here, message),
        }
        Listener::foreign(cx).map_or(Ok(()), |unit| self.finish(&unit, cx))
    }

    fn layout(&mut self, ty: TypeId, cx: &mut Context) -> Result<Option<Vec<usize>>> {
        let tag = self.types.definition(ty, cx)?.tag;
        let first_with_tag = self.orders.range(RecordId(format!("{tag}#"))..).next();
        if first_with_tag.is_none_or(|(id, _)| id.tag() != tag) {
            return Ok(None);
        }
        // The tag may have been described while it was incomplete.
        self.types = Types::default();
        Ok(self.orders.get(&self.types.record_id(ty, cx)?).cloned())
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        self.listener.hear(event, cx)?.map_or(Ok(()), |unit| self.finish(&unit, cx))
    }
}
