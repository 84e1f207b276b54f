//! `sidepass opt`: reads a file, verifies it, runs passes on it and prints it.

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sidepass_ir::Module;
use sidepass_ir::text::{Locations, PrintOptions};
use sidepass_sdk::internal::FileRun;

use crate::document::{Part, SPLIT_MARKER, Source};
use crate::format::{self, Document, FORMATS, Writer};
use crate::output;
use crate::pipeline::{PassOptions, Pipeline, built_in_passes};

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
    #[arg(long, value_name = "FORMAT", value_parser = writer_by_name())]
    to: Option<&'static Writer>,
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

fn writer_by_name() -> impl TypedValueParser<Value = &'static Writer> {
    let writers = || FORMATS.iter().rev().flat_map(|format| format.writers());
    PossibleValuesParser::new(writers().map(|it| PossibleValue::new(it.name).help(it.help)))
        .map(move |name| writers().find(|it| it.name == name).expect("clap has checked it"))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let pipeline = args.passes.resolve()?;
    let source = format::open(&args.input)?;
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
        let document = format::load(part)?;
        let module = &document.module;
        let format = format::of(module);
        ensure!(
            !self.generic || format.is_open_to_passes(),
            "{} has no generic form",
            format.noun()
        );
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
        let format = format::of(&document.module);
        if !format.is_open_to_passes() {
            let (noun, setup) = (format.noun(), &pipeline.setup);
            if let Some(pass) = setup.passes.iter().find(|pass| pass.name != "normalize") {
                bail!("{name} is {noun}, on which only normalize runs, and not '{}'", pass.name);
            }
            let own = format.writers()[0].name;
            ensure!(self.to.is_none_or(|it| it.name == own), "{noun} can only be written as that");
            ensure!(setup.dump_ir.is_none(), "--dump-ir writes MLIR, and {name} is {noun}");
        }
        if self.no_locations {
            format.drop_locations(&mut document.module);
        }
        run_passes(pipeline, &mut document.module, name)?;
        let locations = if self.no_locations { Locations::Hidden } else { Locations::Written };
        let options = PrintOptions::default().generic(self.generic).locations(locations).verified();
        let writer = self.to.unwrap_or(&document.text_format.writers()[0]);
        (writer.write)(&document.module, &options).context(name.to_owned())
    }
}

fn run_passes(pipeline: &Pipeline, module: &mut Module, source: &str) -> Result<()> {
    let setup = &pipeline.setup;
    for (index, pass) in setup.passes.iter().enumerate() {
        let run = FileRun { setup, index, source, check: &check_format };
        let outcome = if Some(pass.server) == pipeline.built_in_server {
            run.run(&mut built_in_passes(), module).map(drop)
        } else {
            run.run_in(&setup.servers[pass.server], module)
        };
        outcome.map_err(|error| anyhow!("{error}"))?;
    }
    Ok(())
}

fn check_format(module: &Module) -> Result<(), String> {
    let format = format::of(module);
    let outcome = format.verify_form(module).and_then(|()| format.verify(module));
    outcome.map_err(|fault| format.describe(module, fault))
}
