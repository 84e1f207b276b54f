//! `layout report`: what reordering each struct is worth, and what stands in the way.

mod drawing;
mod worth;

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::facts::{Record, RecordId, Site};
use crate::plan::Entry;
use crate::{Plan, Profile, Program};
use worth::Candidate;

/// A longer line of source is cut.
const MAX_LINE: usize = 120;
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// The structs of a program, from the one that would save the most.
pub struct Report<'a> {
    candidates: Vec<Candidate<'a>>,
    profile: Option<&'a Profile>,
    /// Each struct, as every unit sees it.
    views: BTreeMap<&'a RecordId, Vec<&'a Record>>,
    limit: usize,
}

impl<'a> Report<'a> {
    /// Ranks the structs of a plan that was made from `program`. The first `limit` get a drawing.
    pub fn new(
        program: &'a Program,
        plan: &'a Plan,
        profile: Option<&'a Profile>,
        limit: usize,
    ) -> Report<'a> {
        let mut views = BTreeMap::<_, Vec<_>>::new();
        for record in program.units.iter().flat_map(|unit| &unit.records) {
            views.entry(&record.id).or_default().push(record);
        }
        Report { candidates: worth::rank(plan, profile), profile, views, limit }
    }

    /// The fields that no code reads or takes the address of.
    fn never_read(&self, entry: &'a Entry) -> Vec<&'a str> {
        let views = &self.views[&entry.id];
        let any_use = || views.iter().flat_map(|view| &view.members).any(|it| it.heat > 0);
        let is_read = |field: usize| views.iter().any(|view| view.members[field].is_read);
        let fields = entry.fields.iter().enumerate().filter(|(field, _)| !is_read(*field));
        if any_use() { fields.map(|(_, name)| &**name).collect() } else { Vec::new() }
    }

    fn write_ranking(&self, f: &mut fmt::Formatter, gainers: &[&Candidate]) -> fmt::Result {
        let width = gainers.iter().map(|it| it.entry.title().len()).max().unwrap_or(0);
        let objects = if self.profile.is_some() { "objects" } else { "" };
        writeln!(f, "{:width$}  {:>14}  {objects:>11}  {:>11}", "", "size", "saves")?;
        for it in gainers {
            let sizes = format!("{} -> {}", it.entry.size, it.new_size);
            let objects = self.profile.map(|_| it.objects.to_string()).unwrap_or_default();
            let (title, state) = (it.entry.title(), it.state());
            writeln!(f, "{title:width$}  {sizes:>14}  {objects:>11}  {:>11}  {state}", it.saves)?;
        }
        let total = |is_refused: bool| {
            let such = gainers.iter().filter(|it| it.entry.refused.is_some() == is_refused);
            such.map(|it| it.saves).fold(0, u64::saturating_add)
        };
        let Some(Profile { peak, .. }) = self.profile else {
            return writeln!(f, "\nWith no profile, these are the bytes that one object saves.");
        };
        let share = |bytes: u64| 100.0 * bytes as f64 / (*peak).max(1) as f64;
        let [planned, refused] = [false, true].map(total);
        writeln!(
            f,
            "\nOf {peak} bytes at the peak, a plan saves {planned} ({:.1}%). \
             The refused structs would save {refused} ({:.1}%) more.",
            share(planned),
            share(refused)
        )
    }

    fn write_details(&self, f: &mut fmt::Formatter, it: &Candidate<'a>) -> fmt::Result {
        let entry = it.entry;
        let counts = self.profile.and_then(|profile| profile.structs.get(&entry.id));
        writeln!(f, "\n{} at {}, {}", entry.title(), entry.at, it.state())?;
        drawing::draw(f, it, counts)?;
        let never_read = self.never_read(entry);
        let is_idle =
            |field: usize| counts.is_some_and(|it| matches!(it.of_field(field), [0, _, 0]));
        let idle = entry.fields.iter().enumerate().filter(|(field, _)| is_idle(*field));
        let idle = idle.map(|(_, name)| &**name).filter(|name| !never_read.contains(name));
        let lists = [("not read in the profile", Vec::from_iter(idle)), ("never read", never_read)];
        for (what, names) in lists.iter().rev().filter(|(_, names)| !names.is_empty()) {
            writeln!(f, "  {what}: {}", names.join(", "))?;
        }
        for line in entry.keeps.iter().chain(&entry.refused).flatten() {
            writeln!(f, "  {line}")?;
            if let Some(source) = source_line(line) {
                writeln!(f, "      {source}")?;
            }
        }
        if entry.refused.is_some() && !entry.name.is_empty() {
            let name = &entry.name;
            writeln!(f, "  If you know it to be safe: sidepass layout patch PLAN --also {name}")?;
        }
        Ok(())
    }
}

/// The line that a reason ends by naming.
fn source_line(reason: &str) -> Option<String> {
    let site = Site::try_from(reason.rsplit_once(", at ")?.1.to_owned()).ok()?;
    let path = Some(std::path::Path::new(&site.file)).filter(|path| path.is_file())?;
    let bytes = crate::read_bytes(path, MAX_SOURCE_BYTES).ok()?;
    let line = bytes.split(|byte| *byte == b'\n').nth((site.line as usize).checked_sub(1)?)?;
    let mut shown = format!("{} | ", site.line);
    for letter in String::from_utf8_lossy(line).trim().chars().take(MAX_LINE) {
        shown.write_char(if letter.is_control() { ' ' } else { letter }).ok()?;
    }
    Some(shown)
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (gainers, others): (Vec<_>, Vec<_>) =
            self.candidates.iter().partition(|it| it.new_size < it.entry.size);
        if gainers.is_empty() {
            writeln!(f, "No struct would get smaller.")?;
        } else {
            self.write_ranking(f, &gainers)?;
        }
        gainers.iter().take(self.limit).try_for_each(|it| self.write_details(f, it))?;
        let rest = gainers.iter().skip(self.limit).chain(&others);
        let unread = rest.map(|it| (it.entry, self.never_read(it.entry)));
        for (position, (entry, names)) in unread.filter(|(_, names)| !names.is_empty()).enumerate()
        {
            if position == 0 {
                writeln!(f, "\nFields of other structs that are never read:")?;
            }
            writeln!(f, "  {}: {}", entry.title(), names.join(", "))?;
        }
        Ok(())
    }
}
