//! `--dump-ir`: what one pass saw of one unit, and what it made of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use sidepass_ir::text::{Locations, PrintOptions, op_to_string};
use sidepass_ir::{Module, Op};

use super::Job;
use crate::files::write_atomically;
use crate::{Result, Stamp};

#[derive(Default)]
pub(crate) struct Dumps {
    /// What the paths of the two files start with.
    stem: Option<PathBuf>,
    /// Whether the texts are of whole modules, and not of functions.
    is_whole: bool,
    before: String,
    after: String,
    times_seen: FxHashMap<String, u32>,
    /// The unit's main file, and the others that its functions name.
    source: String,
    headers: BTreeSet<String>,
}

pub(super) fn function_text(module: &Module, func: Op) -> String {
    let options = PrintOptions::default().generic(true).locations(Locations::Positions);
    op_to_string(module, func, &options).trim_end().to_owned() + "\n"
}

pub(super) fn as_module(functions: &str) -> String {
    format!("\"builtin.module\"() ({{\n{functions}}}) : () -> ()\n")
}

impl Dumps {
    pub fn direct_to(&mut self, job: Job) {
        if let (None, Some(folder)) = (&self.stem, &job.setup.dump_ir) {
            self.stem = Some(folder.join(job.dump_stem()));
            self.source.clone_from(&job.unit.source);
        }
    }

    pub fn note_sources(&mut self, module: &Module, func: Op) {
        for file in module.walk(func).filter_map(|op| Some(module.str(module.pos(op).file?))) {
            if file != self.source && !self.headers.contains(file) {
                self.headers.insert(file.into());
            }
        }
    }

    pub fn set_whole(&mut self, before: String, after: String) {
        (self.before, self.after, self.is_whole) = (before, after, true);
    }

    /// A pass beside several instances of a GCC pass sees a function several times, and a module
    /// may hold each name only once.
    pub fn add(&mut self, symbol: &str, before: &str, after: &str) {
        let times = self.times_seen.entry(symbol.into()).or_default();
        *times += 1;
        for (all, text) in [(&mut self.before, before), (&mut self.after, after)] {
            match text.rsplit_once("sym_name = \"").filter(|_| *times > 1) {
                Some((head, tail)) => *all += &format!("{head}sym_name = \"{times}:{tail}"),
                None => *all += text,
            }
        }
    }

    /// Writes and forgets the texts, unless the pass has seen nothing.
    pub fn write(&mut self) -> Result<()> {
        let Dumps { stem, is_whole, before, after, source, headers, .. } = std::mem::take(self);
        let Some(stem) = stem.filter(|_| !before.is_empty()) else { return Ok(()) };
        let sources = [&source].into_iter().chain(&headers).filter(|_| !is_whole);
        let stamps: String = sources.filter_map(|name| Stamp::line_for(name)).collect();
        for (side, text) in [("before", before), ("after", after)] {
            let text = if is_whole { text } else { as_module(&text) + &stamps };
            let mut path = stem.clone().into_os_string();
            path.push(format!(".{side}.mlir"));
            write_atomically(path.as_ref(), text.as_bytes())?;
        }
        Ok(())
    }
}
