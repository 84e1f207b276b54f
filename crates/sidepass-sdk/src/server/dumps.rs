//! `--dump-ir`: what one pass saw of one unit, and what it made of it.

use std::path::Path;

use rustc_hash::FxHashMap;
use sidepass_ir::text::{Locations, PrintOptions, op_to_string};
use sidepass_ir::{Module, Op};

use crate::Result;
use crate::files::write_atomically;

#[derive(Default)]
pub(super) struct Dumps {
    before: String,
    after: String,
    times_seen: FxHashMap<String, u32>,
}

pub(super) fn function_text(module: &Module, func: Op) -> String {
    let options = PrintOptions::default().generic(true).locations(Locations::Positions);
    op_to_string(module, func, &options).trim_end().to_owned() + "\n"
}

pub(super) fn as_module(functions: &str) -> String {
    format!("\"builtin.module\"() ({{\n{functions}}}) : () -> ()\n")
}

pub(super) fn write_pair(folder: &Path, stem: &str, before: &str, after: &str) -> Result<()> {
    write_atomically(&folder.join(format!("{stem}.before.mlir")), before.as_bytes())?;
    write_atomically(&folder.join(format!("{stem}.after.mlir")), after.as_bytes())
}

impl Dumps {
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

    /// Writes nothing if the pass has seen no function.
    pub fn write(&self, folder: &Path, stem: &str) -> Result<()> {
        if self.before.is_empty() {
            return Ok(());
        }
        write_pair(folder, stem, &as_module(&self.before), &as_module(&self.after))
    }
}
