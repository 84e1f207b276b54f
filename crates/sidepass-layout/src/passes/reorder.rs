//! `struct-reorder`: the second build, which follows a plan and checks that it still fits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use sidepass_sdk::json;
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::TypeId;

use super::facts::Listener;
use super::link_guard;
use crate::Plan;
use crate::facts::{RecordId, Unit, canonical};
use crate::gather::records::Types;
use crate::recheck::PLAN_AGAIN;

const PLAN: Opt<Option<PathBuf>> = Opt::path("plan", "The plan that `sidepass layout plan` wrote");
const WHOLE_PROGRAM: Opt<bool> = Opt::flag(
    StructReorder::WHOLE_PROGRAM,
    false,
    "Plan from the sources of this one command, by compiling them twice",
);

const SHUFFLE: Opt<i64> = Opt::integer(
    StructReorder::SHUFFLE,
    0,
    "For tests of whole-program: a seed, from which each accepted struct gets any legal order",
);

/// Gives each struct the order that a plan has for it.
#[derive(Default)]
pub struct StructReorder {
    /// The plan, and this unit's position in it.
    plan: Option<(Plan, usize)>,
    /// The fields of each struct that moves, with the gap before each.
    orders: BTreeMap<RecordId, Vec<(usize, u32)>>,
    types: Types,
    listener: Listener,
}

impl StructReorder {
    /// The name that `-p` takes.
    pub const NAME: &str = crate::stored::REORDER_PASS;
    /// The option that `sidepass cc` turns into a plan.
    pub const WHOLE_PROGRAM: &str = "whole-program";

    /// The option that `sidepass cc` plans with.
    pub const SHUFFLE: &str = "shuffle";

    fn finish(&self, unit: Unit, cx: &mut Context) -> Result<()> {
        let (Some((plan, position)), Some(path)) = (&self.plan, cx.option(&PLAN)) else {
            return Ok(());
        };
        let sizes: BTreeMap<_, _> =
            unit.records.iter().map(|record| (record.id.clone(), record.size)).collect();
        match check(plan, &path, *position, unit, cx) {
            Ok(()) => {
                remark_on(plan, *position, &sizes, cx);
                return link_guard::add(plan, *position, cx);
            }
            Err(error) => cx.error(
                Anchor::Here,
                format!("the layout plan no longer fits: {error:#}; {PLAN_AGAIN}"),
            ),
        }
        Ok(())
    }
}

/// Fails unless the unit has the structs and the sizes of the plan, and its orders are still proved.
fn check(
    plan: &Plan,
    path: &Path,
    position: usize,
    mut unit: Unit,
    cx: &Context,
) -> anyhow::Result<()> {
    let (entries, sizes) =
        (BTreeMap::from_iter(plan.structs.iter().map(|entry| (&entry.id, entry))), plan.sizes()?);
    for record in unit.records.iter().filter(|record| !record.is_union) {
        let Some(entry) = entries.get(&record.id) else {
            bail!("the struct at {} is new or has changed", record.site)
        };
        let planned = sizes.get(&record.id).copied();
        // A header that is being precompiled keeps its layout.
        if let Some(planned) = planned.filter(|_| !unit.source.ends_with(".h")) {
            ensure!(
                planned == record.size,
                "{} has {} bytes, and not {planned}",
                entry.title(),
                record.size
            );
        }
    }
    let folder = plan.changes_folder(path);
    let is_as_planned = plan.is_proved() && plan.program.units[position].facts == unit.seal;
    if plan.orders().is_empty() || (is_as_planned && !folder.exists()) {
        return Ok(());
    }
    ensure!(
        !plan.is_proved() || folder.parent().is_some_and(Path::is_dir),
        "the code has changed, and the facts that the plan was made from are gone"
    );
    plan.restore_sizes(&mut unit);
    cx.write_facts(&folder, json::to_value(unit)?).map_err(|error| anyhow::anyhow!(error))?;
    plan.recheck(path)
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

fn remark_on(plan: &Plan, position: usize, sizes: &BTreeMap<RecordId, u64>, cx: &mut Context) {
    let (orders, pinned) = (plan.orders(), plan.pinned());
    let introduced = plan.program.units[position].introduces.as_ref();
    for entry in
        plan.structs.iter().filter(|entry| introduced.is_none_or(|ids| ids.contains(&entry.id)))
    {
        let Some(&size) = sizes.get(&entry.id) else { continue };
        let (at, title) = (&entry.at.location(), entry.title());
        let keeps = String::from_iter(entry.keeps.iter().flatten().map(|line| format!("; {line}")));
        let remark = match (&entry.refused, orders.contains_key(&entry.id)) {
            (Some(reasons), _) => {
                cx.missed(at, format!("{title} is refused: {}", reasons.join("; ")))
            }
            (None, true) => cx.applied(
                at,
                format!("{title} is reordered, from {} to {size} bytes{keeps}", entry.size),
            ),
            (None, false) if pinned.contains(&entry.id) => {
                cx.missed(at, format!("{title} is pinned"))
            }
            (None, false) => cx.note(at, format!("{title} keeps its order{keeps}")),
        };
        remark.data("struct", &*entry.name).data("size", entry.size).data("new_size", size);
    }
}

impl Pass for StructReorder {
    const INFO: Info = Info::new(Self::NAME)
        .summary("Reorders struct fields to remove padding, where the program cannot tell (GCC, C)")
        .stage(Stage::Events)
        .events(Listener::EVENTS)
        .lays_out()
        .options(&[PLAN.spec(), WHOLE_PROGRAM.spec(), SHUFFLE.spec()]);

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        if cx.unit().is_link_time {
            return Ok(());
        }
        match find_unit(cx) {
            Ok((plan, position)) => {
                let orders = plan.orders();
                for (entry, order) in
                    plan.structs.iter().filter_map(|entry| Some((entry, orders.get(&entry.id)?)))
                {
                    let gap = |field: usize| {
                        entry.gaps.as_ref().and_then(|gaps| gaps.get(field).copied())
                    };
                    let places = order.iter().map(|&field| (field, gap(field).unwrap_or(0)));
                    self.orders.insert(entry.id.clone(), places.collect());
                }
                self.plan = Some((plan, position));
            }
            Err(message) => cx.error(Anchor::Here, message),
        }
        let Some(unit) = Listener::foreign(cx) else { return Ok(()) };
        cx.missed(Anchor::Here, "struct-reorder did nothing here, as it works only on C");
        self.finish(unit, cx)
    }

    fn layout(&mut self, ty: TypeId, cx: &mut Context) -> Result<Option<Vec<usize>>> {
        let tag = self.types.definition(ty, cx)?.tag;
        let first_with_tag = self.orders.range(RecordId(format!("{tag}#"))..).next();
        if first_with_tag.is_none_or(|(id, _)| id.tag() != tag) {
            return Ok(None);
        }
        // The tag may have been described while it was incomplete.
        self.types = Types::default();
        if let Some(places) = self.orders.get(&self.types.record_id(ty, cx)?) {
            cx.spread_fields(ty, places.clone())?;
        }
        Ok(None)
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        self.listener.hear(event, cx)?.map_or(Ok(()), |unit| self.finish(unit, cx))
    }
}
