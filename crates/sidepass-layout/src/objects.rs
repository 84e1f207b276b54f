//! Checks the objects of a link. One that was built with no plan may share no symbol that a plan
//! took to be closed, as its code has the old layouts and no facts were made of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};

use crate::Plan;
use crate::passes::link_guard::{CLASH, CLOSED, LTO_MARK, main_mark};
use crate::recheck::PLAN_AGAIN;

/// What a command gives the linker.
#[derive(Default)]
pub struct Link {
    /// Objects, archives and shared libraries. Any other file is passed over.
    pub files: Vec<PathBuf>,
    /// Whether it compiles some objects itself.
    pub has_sources: bool,
    /// Whether it may take members of an archive that nothing refers to.
    pub takes_whole_archives: bool,
}

/// The global symbols of an object.
#[derive(Default)]
struct Symbols {
    name: String,
    is_member: bool,
    is_shared: bool,
    defined: BTreeSet<String>,
    used: BTreeSet<String>,
}

impl Symbols {
    fn read(name: String, bytes: &[u8], is_member: bool) -> Option<Symbols> {
        let file = object::File::parse(bytes).ok()?;
        let is_shared = file.kind() == ObjectKind::Dynamic;
        let mut found = Symbols { name, is_member, is_shared, ..Symbols::default() };
        for symbol in if is_shared { file.dynamic_symbols() } else { file.symbols() } {
            let list = if symbol.is_undefined() { &mut found.used } else { &mut found.defined };
            list.extend(symbol.name().ok().filter(|_| symbol.is_global()).map(String::from));
        }
        let is_lto_table = |name: &str| name.starts_with(".gnu.lto_.symtab");
        for section in file.sections().filter(|section| section.name().is_ok_and(is_lto_table)) {
            found.add_lto_table(section.data().ok()?);
        }
        Some(found)
    }

    /// Each entry is a name, a group, a kind, and 13 bytes more. Kinds 2 and 3 are undefined.
    fn add_lto_table(&mut self, mut table: &[u8]) {
        while let [name, _group, [kind, rest @ ..]] =
            Vec::from_iter(table.splitn(3, |byte| *byte == 0))[..]
        {
            let list = if matches!(kind, 2 | 3) { &mut self.used } else { &mut self.defined };
            list.insert(String::from_utf8_lossy(name).into());
            table = rest.get(13..).unwrap_or_default();
        }
    }

    fn is_planned(&self) -> bool {
        let is_mark = |name: &String| {
            name == CLASH
                || name.starts_with(LTO_MARK)
                || name.contains("_built_under_this_layout_plan_")
        };
        self.defined.iter().any(is_mark)
    }
}

fn read_all(path: &Path) -> Result<Vec<Symbols>> {
    let (bytes, name) = (fs::read(path)?, path.display());
    let Ok(archive) = ArchiveFile::parse(&*bytes) else {
        return Ok(Vec::from_iter(Symbols::read(name.to_string(), &bytes, false)));
    };
    let mut members = Vec::new();
    for member in archive.members() {
        let member = member?;
        let inner = String::from_utf8_lossy(member.name());
        let bytes = match member.is_thin() {
            true => &fs::read(path.with_file_name("").join(&*inner))?,
            false => member.data(&*bytes)?,
        };
        members.extend(Symbols::read(format!("{name}({inner})"), bytes, true));
    }
    Ok(members)
}

impl Link {
    /// Fails if it would mix layouts. Gives the symbol that a shared library must define for itself.
    pub fn check(&self, plan_path: Option<&Path>) -> Result<Option<String>> {
        let plan = plan_path.map(Plan::read).transpose()?;
        if plan.as_ref().is_some_and(|plan| plan.orders().is_empty()) {
            return Ok(None);
        }
        let read = |path: &PathBuf| {
            read_all(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let objects = self.files.iter().map(read).collect::<Result<Vec<_>>>()?;
        let (planned, others): (Vec<_>, Vec<_>) =
            objects.into_iter().flatten().partition(Symbols::is_planned);
        let closed: BTreeSet<String> = match plan.as_ref().zip(plan_path) {
            Some((plan, _)) if plan.is_proved() => plan.program.closed.iter().cloned().collect(),
            Some(_) if self.has_sources => BTreeSet::new(),
            Some((plan, path)) => {
                let proof = plan.current_program(path).and_then(|program| plan.prove(&program));
                proof
                    .map_err(|error| {
                        anyhow::anyhow!("the layout plan no longer fits: {error:#}; {PLAN_AGAIN}")
                    })?
                    .into_iter()
                    .collect()
            }
            None => {
                let closed = planned.iter().filter(|object| object.defined.contains(CLOSED));
                closed.flat_map(|object| object.defined.iter().cloned()).collect()
            }
        };
        for object in &others {
            let is_only_there = |name: &&String| {
                !self.has_sources && planned.iter().all(|other| !other.defined.contains(*name))
            };
            let is_linked = !object.is_member || self.takes_whole_archives;
            let mut defined = object
                .defined
                .intersection(&closed)
                .filter(|name| !object.is_shared && (is_linked || is_only_there(name)));
            let mut used =
                object.used.intersection(&closed).filter(|name| is_linked && *name != "main");
            if let Some(symbol) = defined.next().or(used.next()) {
                bail!(
                    "{} was not built under the layout plan, yet shares '{symbol}' with code that was; \
                     build it in the same way as the rest",
                    object.name
                );
            }
        }
        Ok(plan.as_ref().filter(|plan| !plan.program.closed.is_empty()).map(main_mark))
    }
}
