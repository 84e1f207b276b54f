//! `sidepass view --log`: a heading for each pass that changed something, over what it changed.

use anyhow::{Context, Result, bail};
use sidepass_ir::Module;
use sidepass_tile::Costs;

use super::draw;
use crate::change::{Outcome, Section};
use crate::commands::diff::Filter;
use crate::log::Log;
use crate::output;
use crate::snapshot::Snapshot;
use crate::view::{Group, Origin, Page, Programs, Provenance};

pub fn add(page: &mut Page, log: Log, filter: &Filter, costs: &Costs) -> Result<()> {
    let Log { steps, mut notes, errors, .. } = log;
    notes.extend(errors.iter().map(|error| format!("a dump is left out: {error:#}")));
    let unfinished = steps.iter().filter(|step| matches!(step.outcome, Outcome::Unfinished));
    let unfinished = unfinished.filter_map(|step| step.pass.as_ref());
    notes.extend(unfinished.map(|pass| format!("{pass} left no dump of its result")));
    notes.iter().for_each(output::note);
    let changed = steps.iter().filter(|step| step.differs()).count();
    page.notes = vec![format!("{changed} of the log's {} dumps show a change", steps.len())];
    page.notes.extend(notes);

    for mut step in steps {
        filter.apply(&mut step);
        let Outcome::Compared(mut changes) = step.outcome else { continue };
        changes.sections.retain(|section| page.wants(section));
        for sections in changes.sections.chunk_by(share_a_heading) {
            let title = sections[0].culprit();
            add_sections(page, sections, costs).with_context(|| format!("cannot draw {title}"))?;
        }
    }
    match (page.is_empty(), changed) {
        (true, 0) => bail!("no pass of the log changed anything"),
        (true, _) => bail!("no change of the log fits --pass and --function"),
        _ => Ok(()),
    }
}

fn share_a_heading(first: &Section, second: &Section) -> bool {
    let is_same = |pair| match pair {
        (Some(first), Some(second)) => Snapshot::is(first, second),
        (first, second) => first.is_none() && second.is_none(),
    };
    first.passes == second.passes
        && first.dumps.iter().zip(&second.dumps).all(|(a, b)| is_same((a.as_ref(), b.as_ref())))
}

fn add_sections(page: &mut Page, sections: &[Section], costs: &Costs) -> Result<()> {
    let dumps = &sections[0].dumps;
    let [old, new]: [Result<Option<Module>>; 2] =
        dumps.each_ref().map(|dump| dump.as_ref().map(Snapshot::load).transpose());
    let (old, new) = (old?, new?);
    // The log is no source: the page shows its dumps already.
    let name = |dump: &Snapshot| match dump {
        Snapshot::File(path) => Some(path.display().to_string()),
        Snapshot::Text(_) => Some(dump.part()?.name.into()),
    };
    let unshown = dumps.iter().flatten().filter_map(name).collect();
    let from = Provenance { origin: Origin { unshown, ..Origin::default() }, dump: None };
    let drawings = [draw(old.as_ref(), costs)?, draw(new.as_ref(), costs)?];
    let group = Group { title: sections[0].culprit(), notes: Vec::new() };
    page.add(group, from, Programs::Step(drawings, sections))
}
