//! The text of LLVM IR. It is read into ops in blocks, so MLIR's format compares and draws it.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sidepass_diff::{DiffOptions, NormalizeOptions};
use sidepass_ir::Module;
use sidepass_llvm::Extent;
use sidepass_tile::Costs;

use super::mlir::Mlir;
use super::{DumpAfter, Format, Writer};
use crate::change::Changes;
use crate::document::Part;
use crate::output;
use crate::view::Drawing;

/// Bitcode, and the wrapper that Apple's targets put around it.
const BITCODE: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub struct Llvm;

impl Format for Llvm {
    fn noun(&self) -> &'static str {
        "LLVM IR"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[".ll", ".llir", ".bc"]
    }

    fn decode(&self, _: &Path, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
        match BITCODE.iter().any(|magic| bytes.starts_with(magic)) {
            true => disassemble(name, &bytes),
            false => Ok(bytes),
        }
    }

    fn claims_text(&self, part: Part<'_>) -> bool {
        sidepass_llvm::recognizes(part.text) || part.name.trim_end_matches(".gz").ends_with(".ll")
    }

    fn claims_program(&self, module: &Module) -> bool {
        sidepass_llvm::is_llvm(module)
    }

    fn read(&self, part: Part<'_>) -> Result<Module> {
        let module = parse(part, Extent::File)?;
        if let Some(name) = sidepass_llvm::undefined(&module) {
            let file = part.name;
            output::warning(format_args!(
                "{file} does not define {name}, so what it says is not known"
            ));
        }
        Ok(module)
    }

    fn writers(&self) -> &'static [Writer] {
        &[Writer {
            name: "llvm",
            help: "LLVM IR, if that is what was read",
            write: |module, options| {
                ensure!(sidepass_llvm::is_llvm(module), "only LLVM IR can be written as LLVM IR");
                Ok(sidepass_llvm::write(module, options))
            },
        }]
    }

    fn normalize(&self, module: &mut Module, options: &NormalizeOptions) -> Result<()> {
        Mlir.normalize(module, options)
    }

    fn diff(&self, old: Module, new: Module, options: &DiffOptions) -> Result<Changes> {
        Mlir.diff(old, new, options)
    }

    fn draw<'m>(&self, module: &'m Module, costs: &Costs) -> Result<Box<dyn Drawing + 'm>> {
        Mlir.draw(module, costs)
    }

    fn is_open_to_passes(&self) -> bool {
        false
    }

    fn drop_locations(&self, module: &mut Module) {
        sidepass_llvm::erase_debug_ops(module);
    }

    fn comment_marker(&self) -> Option<&'static str> {
        Some(";")
    }

    fn dump_after(&self, _: &str) -> Option<DumpAfter> {
        None
    }
}

pub fn parse(part: Part<'_>, extent: Extent) -> Result<Module> {
    sidepass_llvm::read(part.text, part.name, part.first_line, extent)
        .map_err(|error| part.error_at(error.offset, error.message))
}

/// The newest `llvm-dis` on the path: it reads the bitcode of all older versions.
fn find_disassembler() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let entries = env::split_paths(&path).filter_map(|folder| folder.read_dir().ok()).flatten();
    let numbered = entries.filter_map(|entry| {
        let path = entry.ok()?.path();
        let version: u32 = path.file_name()?.to_str()?.strip_prefix("llvm-dis-")?.parse().ok()?;
        Some((version, path))
    });
    let plain = which::which("llvm-dis").ok().map(|path| {
        let text =
            Command::new(&path).arg("--version").output().map(|it| it.stdout).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let version =
            text.split_once("version ").and_then(|it| it.1.split('.').next()?.parse().ok());
        (version.unwrap_or(0), path)
    });
    numbered.chain(plain).max_by_key(|found| found.0).map(|found| found.1)
}

fn disassemble(name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
    let Some(tool) = find_disassembler() else {
        bail!(
            "{name} is LLVM bitcode, and there is no llvm-dis on the path to turn it into text; \
             install LLVM's tools, or compile with -S -emit-llvm"
        );
    };
    let mut copy = tempfile::NamedTempFile::new()?;
    copy.write_all(bitcode)?;
    let output = Command::new(&tool).stdin(copy.reopen()?).output();
    let output = output.with_context(|| format!("cannot start {}", tool.display()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} cannot read {name}: {}", tool.display(), complaint.trim());
    Ok(output.stdout)
}
