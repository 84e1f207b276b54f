//! `sidepass opt`: reads a file, verifies it, runs passes on it and prints it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sidepass_ir::Module;
use sidepass_ir::text::{self, Locations, PrintOptions};
use sidepass_sdk::internal::{FileRun, export_module, import_module};
use sidepass_wire::OnError;

use crate::document::{Document, Format, Part, SPLIT_MARKER, Source};
use crate::output;
use crate::pipeline::{PassOptions, Pipeline};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sidepass opt -p normalize kernel.mlir")]
pub struct Args {
    /// The file to read; - is stdin
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// Write here, and not to stdout; a name that ends in .gz is gzipped
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write [default: that of the input]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// Write every op in MLIR's generic form
    #[arg(long)]
    generic: bool,
    /// Leave out every loc(...)
    #[arg(long)]
    no_locations: bool,
    /// Treat the parts between '// -----' lines as files of their own
    #[arg(long)]
    split_input_file: bool,
    #[command(flatten)]
    passes: PassOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let pipeline = args.passes.resolve()?;
    let source = Source::read(&args.input)?;
    let text = if args.split_input_file {
        args.transform_parts(&pipeline, &source)?
    } else {
        let (document, name) = (args.load(source.whole())?, source.name.clone());
        drop(source);
        args.transform(&pipeline, document, &name)?
    };
    let mut bytes = text.into_bytes();
    if args.output.as_ref().is_some_and(|path| path.extension() == Some("gz".as_ref())) {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&bytes[..], flate2::Compression::default())
            .read_to_end(&mut packed)?;
        bytes = packed;
    }
    output::write_to(args.output.as_deref(), &bytes)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn load(&self, part: Part<'_>) -> Result<Document> {
        let document = part.load()?;
        let module = &document.module;
        let is_verbatim = |&op: &_| module.verbatim(op).is_some();
        if let Some(op) =
            self.generic.then(|| module.walk(module.root()).find(is_verbatim)).flatten()
        {
            let (pos, name) = (module.pos(op), module.str(module.op_name(op)));
            let message = format_args!(
                "--generic needs the types of '{name}', whose custom syntax is not known; \
                 print the input with --mlir-print-op-generic"
            );
            return Err(part.error(pos.line, pos.column, message));
        }
        Ok(document)
    }

    /// Reports the error of every part, and not only the first.
    fn transform_parts(&self, pipeline: &Pipeline, source: &Source) -> Result<String> {
        let parts = source.whole().split(|line| line == SPLIT_MARKER);
        let texts = parts.iter().filter_map(|&(_, part)| {
            let text = self.load(part).and_then(|it| self.transform(pipeline, it, part.name));
            text.map_err(|error| output::error(format_args!("{error:#}"))).ok()
        });
        let texts: Vec<_> = texts.collect();
        let failed = parts.len() - texts.len();
        ensure!(failed == 0, "{failed} of the {} parts of {} failed", parts.len(), source.name);
        Ok(texts.join(&format!("\n{SPLIT_MARKER}\n")))
    }

    fn transform(&self, pipeline: &Pipeline, mut document: Document, name: &str) -> Result<String> {
        run_passes(pipeline, &mut document.module, name)?;
        let locations = if self.no_locations { Locations::Hidden } else { Locations::Written };
        let options = PrintOptions::default().generic(self.generic).locations(locations).verified();
        Ok(match self.to.unwrap_or(document.format) {
            Format::Mlir => text::print(&document.module, &options),
            Format::PyptoJson => {
                sidepass_tile::lost_in_json(&document.module).into_iter().for_each(output::warning);
                sidepass_tile::write_json(&document.module).context(name.to_owned())?
            }
            Format::PyptoSsa => {
                sidepass_tile::write_ssa(&document.module).context(name.to_owned())?
            }
        })
    }
}

fn run_passes(pipeline: &Pipeline, module: &mut Module, source: &str) -> Result<()> {
    let setup = &pipeline.setup;
    for (index, pass) in setup.passes.iter().enumerate() {
        let run = FileRun { setup, index, source };
        let may_restore = setup.on_error == OnError::Skip && is_graph(module);
        let unchanged = may_restore.then(|| module.clone());
        if Some(pass.server) == pipeline.built_in_server {
            run.run(&mut sidepass_passes::server(), module).map_err(|error| anyhow!("{error}"))?;
        } else {
            *module = run_in(&setup.servers[pass.server], &run, module)
                .with_context(|| format!("pass '{}' failed", pass.name))?;
        }
        if let Some(Err(fault)) = is_graph(module).then(|| sidepass_tile::verify(module)) {
            let place = sidepass_tile::json_place(module, fault.op);
            let message = format!("pass '{}' made an invalid edit: {place}: {fault}", pass.name);
            let Some(unchanged) = unchanged else { bail!(message) };
            output::warning(format_args!("{message}\nnote: the pass was skipped"));
            *module = unchanged;
        }
    }
    Ok(())
}

fn is_graph(module: &Module) -> bool {
    sidepass_tile::Program::of(module).is_some()
}

/// Runs a pass of a user's binary, which reads and writes a file.
fn run_in(server: &Path, run: &FileRun<'_>, module: &mut Module) -> Result<Module> {
    let folder = tempfile::tempdir()?;
    let [input, output] = ["in.mlir", "out.mlir"].map(|name| folder.path().join(name));
    fs::write(&input, export_module(module))?;
    let mut command = Command::new(server);
    command.arg("transform").args([&run.setup.to_flag(), &run.index.to_string(), run.source]);
    let status = command.args([&input, &output]).status();
    let status = status.with_context(|| format!("cannot start {}", server.display()))?;
    if !status.success() {
        bail!("{} ended with {status}", server.display());
    }
    Ok(import_module(&fs::read_to_string(&output)?)?)
}
