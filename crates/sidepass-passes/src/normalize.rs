//! `normalize`: one text for all spellings of a program. The work is in `sidepass-diff`.

use std::path::PathBuf;

use sidepass_diff::{NormalizeOptions, normalize};
use sidepass_sdk::prelude::*;

const REORDER: Opt<bool> =
    Opt::flag("reorder", true, "Put blocks and pure ops in a canonical order");
const SORT: Opt<bool> = Opt::flag("sort-operands", true, "Sort the operands of commutative ops");
const RENAME: Opt<bool> = Opt::flag("rename", true, "Name values, blocks and aliases from hashes");
const KEEP_NAMES: Opt<bool> = Opt::flag("keep-names", false, "Rename only what is just numbered");
const TABLE: Opt<Option<PathBuf>> =
    Opt::path("table", "A TOML file that lists more pure and commutative ops");

pub struct Normalize;

impl Pass for Normalize {
    const INFO: Info = Info::new("normalize")
        .summary("Reorders and renames a file into one canonical text")
        .stage(Stage::File)
        .options(&[REORDER.spec(), SORT.spec(), RENAME.spec(), KEEP_NAMES.spec(), TABLE.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        if sidepass_tile::Program::of(module).is_some() {
            return Ok(sidepass_tile::normalize(module)?);
        }
        let mut options = NormalizeOptions::default();
        options.reorder = cx.option(&REORDER);
        options.sort_operands = cx.option(&SORT);
        options.rename = cx.option(&RENAME);
        options.keep_names = cx.option(&KEEP_NAMES);
        if let Some(path) = cx.option(&TABLE) {
            let mut load =
                || -> Result<()> { Ok(options.table.extend(&std::fs::read_to_string(&path)?)?) };
            load().map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        }
        normalize(module, &options);
        Ok(())
    }
}
