//! `normalize`: one text for all spellings of a program. Each format has its own normal form.

use std::path::PathBuf;

use sidepass_diff::NormalizeOptions;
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
        let format = super::of(module);
        let mut options = NormalizeOptions::default();
        options.reorder = cx.option(&REORDER);
        options.sort_operands = cx.option(&SORT);
        options.rename = cx.option(&RENAME);
        options.keep_names = cx.option(&KEEP_NAMES);
        let table = cx.option(&TABLE);
        if !format.has_normalize_options() {
            let given = [
                ("reorder", !options.reorder),
                ("sort-operands", !options.sort_operands),
                ("rename", !options.rename),
                ("keep-names", options.keep_names),
                ("table", table.is_some()),
            ];
            for (name, _) in given.into_iter().filter(|&(_, is_given)| is_given) {
                let noun = format.noun();
                cx.warning(
                    module.root(),
                    format!("normalize ignores its option '{name}' on {noun}"),
                );
            }
        } else if let Some(path) = table {
            let mut load =
                || -> Result<()> { Ok(options.table.extend(&std::fs::read_to_string(&path)?)?) };
            load().map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        }
        Ok(format.normalize(module, &options)?)
    }
}
