//! Finds assertions such as `_Static_assert(sizeof(struct s) == 40, "")`. The compiler keeps no trace
//! of one that holds, so they are read from the source.

use std::collections::BTreeSet;
use std::fs;

use super::Gathered;
use crate::facts::{Cause, Reach, RecordId, Site, Type};
use crate::tokens::Source;

pub(super) fn refuse_asserted(unit: &mut Gathered, main_file: &str) {
    let records = unit.types.defined.values().filter(|defined| !defined.record.is_system);
    let sites = records
        .map(|defined| &defined.record.site)
        .chain(unit.measured.iter().map(|(_, site)| site));
    let files: BTreeSet<String> =
        sites.map(|site| site.file.clone()).chain([main_file.into()]).collect();
    for file in files {
        // Source from a pipe cannot be read again. Its assertions still stop the second build.
        let Ok(text) = fs::read(&file) else { continue };
        for (record, line) in asserted(unit, &file, &Source::new(&text)) {
            let reason = Cause::ExplicitLayout.because("an assertion fixes its size or an offset");
            unit.refuse(
                &Type::of_record(&record),
                Reach::Contents,
                reason,
                Site { file: file.clone(), line, column: 1 },
            );
        }
    }
}

fn asserted(unit: &Gathered, file: &str, source: &Source) -> Vec<(RecordId, u32)> {
    let mut found = Vec::new();
    for start in 0..source.len() {
        let is_assertion = source.is(start + 1, "(")
            && source.text(start).windows(6).any(|word| word.eq_ignore_ascii_case(b"assert"));
        let Some(end) = is_assertion.then(|| source.closing(start + 1)).flatten() else { continue };
        let has_number = (start..end).any(|token| source.text(token)[0].is_ascii_digit());
        if !has_number
            || !(start..end).any(|token| source.is(token, "=") && source.is(token + 1, "="))
        {
            continue;
        }
        let lines = source.line(start)..=source.line(end);
        if (start..end).any(|token| source.is(token, "sizeof")) {
            let measured = unit
                .measured
                .iter()
                .filter(|(_, site)| lines.contains(&site.line) && site.file == file);
            found.extend(measured.map(|(record, _)| (record.clone(), *lines.start())));
        }
        for token in (start..end).filter(|&token| source.text(token).ends_with(b"offsetof")) {
            let name = source.word(token + if source.is(token + 2, "struct") { 3 } else { 2 });
            let named =
                unit.types.defined.iter().filter(|(_, defined)| defined.names.contains(&*name));
            found.extend(named.map(|(id, _)| (id.clone(), *lines.start())));
        }
    }
    found
}
