//! MLIR text, of any dialect. The dumps of `--dump-ir` are MLIR too.

use std::path::Path;

use anyhow::{Result, bail};
use sidepass_diff::{DiffOptions, NormalizeOptions, Program};
use sidepass_ir::{Module, text};
use sidepass_tile::Costs;

use super::{DumpAfter, Format, Writer, on_both};
use crate::change::Changes;
use crate::document::Part;
use crate::view::{Drawing, code};

const BYTECODE: &[u8] = b"ML\xefR";

pub struct Mlir;

impl Format for Mlir {
    fn noun(&self) -> &'static str {
        "plain MLIR"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[".mlir", ".ttir", ".ttgir", ".pto"]
    }

    fn decode(&self, path: &Path, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if bytes.starts_with(BYTECODE) {
            let file = shlex::try_quote(name).ok().filter(|_| path != Path::new("-"));
            bail!(
                "{name} is MLIR bytecode; this turns it into text:\n  \
                 mlir-opt --allow-unregistered-dialect --mlir-print-op-generic {}",
                file.unwrap_or("FILE".into())
            );
        }
        Ok(bytes)
    }

    fn claims_text(&self, _: Part<'_>) -> bool {
        true
    }

    fn claims_program(&self, _: &Module) -> bool {
        true
    }

    fn read(&self, part: Part<'_>) -> Result<Module> {
        let module = parse(part)?;
        sidepass_mlir::verify(&module).map_err(|fault| self.blame(part, &module, fault))?;
        Ok(module)
    }

    fn writers(&self) -> &'static [Writer] {
        &[Writer {
            name: "mlir",
            help: "MLIR text",
            write: |module, options| Ok(text::print(module, options)),
        }]
    }

    fn normalize(&self, module: &mut Module, options: &NormalizeOptions) -> Result<()> {
        sidepass_diff::normalize(module, options);
        Ok(())
    }

    fn diff(&self, old: Module, new: Module, options: &DiffOptions) -> Result<Changes> {
        let [old, new] = on_both([old, new], |module| Program::new(module, options))?;
        Ok(sidepass_diff::diff(&old, &new).into())
    }

    fn draw<'m>(&self, m: &'m Module, _: &Costs) -> Result<Box<dyn Drawing + 'm>> {
        Ok(Box::new(code::Functions::new(m)))
    }

    fn comment_marker(&self) -> Option<&'static str> {
        Some("//")
    }

    fn dump_after(&self, file_name: &str) -> Option<DumpAfter> {
        let stem = file_name.strip_suffix(".before.mlir")?;
        Some(DumpAfter { file_name: format!("{stem}.after.mlir"), stem: stem.into() })
    }
}

/// Reads a text, and does not verify it.
pub fn parse(part: Part<'_>) -> Result<Module> {
    text::parse_into(sidepass_mlir::new_module(), part.text, part.name, part.first_line)
        .map_err(|error| part.error(error.line(), error.column(), error.message()))
}
