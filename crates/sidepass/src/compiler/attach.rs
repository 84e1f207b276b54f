//! What `cc` and `flags` share: from their options to the flags that attach passes to a compiler.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sidepass_wire::Abilities;

use super::{Arguments, Compiler, Goal, runtime, shim};
use crate::config::Config;
use crate::pipeline::{PassOptions, Pipeline};
use crate::{cache, output};

/// Names the folder through which `sidepass bisect` steers the compiles under it.
pub const BISECT_VARIABLE: &str = "SIDEPASS_BISECT";

#[derive(clap::Args)]
pub struct AttachOptions {
    #[command(flatten)]
    passes: PassOptions,
    /// Read this file, and not the nearest sidepass.toml
    #[arg(long, value_name = "FILE", env = "SIDEPASS_CONFIG")]
    config: Option<PathBuf>,
    /// Read no sidepass.toml
    #[arg(long)]
    no_config: bool,
    /// Take the shim from a folder that `sidepass shim build` made
    #[arg(long, value_name = "DIR", env = "SIDEPASS_SHIM_DIR")]
    pub shim_dir: Option<PathBuf>,
}

impl AttachOptions {
    /// Whether there is no pass to run, whichever of these files are the sources. The compiler
    /// need not be asked then, and may be any program.
    pub fn names_no_pass<'a>(&self, mut files: impl Iterator<Item = &'a Path>) -> bool {
        let is_given = !self.passes.passes.is_empty();
        let mut may_have_config = || {
            self.config.is_some()
                || Config::find(None).is_some()
                || files.any(|file| Config::find(Some(file)).is_some())
        };
        !is_given && (self.no_config || !may_have_config())
    }

    /// The project's config for these arguments.
    pub fn config(&self, arguments: &Arguments) -> Result<Option<Config>> {
        Ok(match &self.config {
            _ if self.no_config => None,
            Some(path) => Some(Config::read(path)?),
            None => Config::nearest(arguments.compiles.sources.first().map(PathBuf::as_path))?,
        })
    }

    /// The options, with what the project's config says about these arguments filled in.
    pub fn with_config(&self, arguments: &Arguments) -> Result<PassOptions> {
        let config = self.config(arguments)?;
        Ok(config.map_or_else(|| self.passes.clone(), |config| config.under(&self.passes)))
    }

    /// The passes that have a part in a run of the compiler with these arguments.
    pub fn pipeline(&self, arguments: &Arguments) -> Result<Pipeline> {
        let mut options = self.with_config(arguments)?;
        if arguments.compiles.lto && options.passes.iter().any(|pass| !pass.files.admits_all()) {
            output::warning(
                "with -flto, `files` and `skip-files` do not limit what runs at link time",
            );
        }
        let sources = &arguments.compiles.sources;
        options.passes.retain(|pass| {
            // A link needs the run-time code of every pass that saw one of its objects.
            arguments.goal != Goal::Compile
                || sources.is_empty()
                || sources.iter().any(|source| pass.admits(source))
        });
        let mut pipeline = options.resolve()?;
        for (index, pass) in options.passes.iter().enumerate() {
            let skipped = sources.iter().filter(|source| !pass.admits(source));
            let skipped = skipped.map(|source| (index, source.display().to_string()));
            pipeline.setup.skipped_sources.extend(skipped);
        }
        Ok(pipeline)
    }
}

/// Passes, and a compiler that can run them.
pub struct Attachment {
    pub pipeline: Pipeline,
    pub compiler: Compiler,
}

impl Attachment {
    pub fn new(mut pipeline: Pipeline, compiler: Compiler) -> Result<Self> {
        let offered = shim::abilities(&compiler);
        let mut needs = Abilities::empty();
        for pass in &pipeline.setup.passes {
            for (ability, words) in pass.needs() {
                let name = &pass.name;
                if ability == Abilities::MODULES {
                    bail!(
                        "pass '{name}' {words}, not in a compiler; run `sidepass opt -p {name} FILE`"
                    );
                } else if !offered.contains(ability) {
                    bail!("pass '{name}' {words}, which only GCC offers; compile with GCC");
                }
                needs |= ability;
            }
        }
        pipeline.setup.abilities = shim::abilities_for(&compiler, needs);
        let inputs = pipeline.setup.servers.iter().cloned().chain(pipeline.named_files());
        let digests: Result<Vec<String>> = inputs.map(|file| cache::file_digest(&file)).collect();
        pipeline.setup.digest = cache::digest(&digests?);
        pipeline.setup.recordings = cache::private_folder("recordings");
        pipeline.setup.bisect = env::var_os(BISECT_VARIABLE).map(PathBuf::from);
        Ok(Self { pipeline, compiler })
    }

    /// The flags that make the compiler run the passes, and link their run-time code. The shim is
    /// built if need be.
    pub fn flags(&self, arguments: &Arguments, shim_dir: Option<&Path>) -> Result<Vec<OsString>> {
        let shim = shim::provide(&self.compiler, self.pipeline.setup.abilities, shim_dir)?;
        let mut objects = Vec::new();
        if arguments.goal == Goal::Link {
            objects = runtime::objects(&self.pipeline, &self.compiler, arguments)?;
        }
        let objects = objects.into_iter().map(PathBuf::into_os_string).collect();
        Ok(self.compiler.host.flags(&shim, &self.pipeline.setup, arguments, objects))
    }

    /// Names each source that no pass will see. The shim says so itself wherever it gets to run.
    pub fn note_obstacles(&self, arguments: &Arguments) {
        let compiles = &arguments.compiles;
        for (source, obstacle) in compiles.sources.iter().zip(&compiles.obstacles) {
            let Some(why) = obstacle else { continue };
            for pass in &self.pipeline.setup.passes {
                let (name, source) = (&pass.name, source.display());
                output::note(format_args!("pass '{name}' never ran on {source}: {why}"));
            }
        }
    }

    /// Whether the compile may read or write files that a cache or a worker knows nothing about.
    pub fn has_side_files(&self) -> bool {
        let setup = &self.pipeline.setup;
        [&setup.remarks, &setup.dump_ir, &setup.bisect].iter().any(|path| path.is_some())
            || self.pipeline.named_paths().any(|path| !path.is_file())
    }
}
