//! What `cc` and `flags` share: from their options to the flags that attach passes to a compiler.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sidepass_wire::Placement;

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
    /// The options, with what the project's config says about these arguments filled in.
    pub fn with_config(&self, arguments: &Arguments) -> Result<PassOptions> {
        let config = match &self.config {
            _ if self.no_config => None,
            Some(path) => Some(Config::read(path)?),
            None => Config::nearest(arguments.sources.first().map(PathBuf::as_path))?,
        };
        Ok(config.map_or_else(|| self.passes.clone(), |config| config.under(&self.passes)))
    }

    /// The passes that have a part in a run of the compiler with these arguments.
    pub fn pipeline(&self, arguments: &Arguments) -> Result<Pipeline> {
        let mut options = self.with_config(arguments)?;
        if arguments.lto && options.passes.iter().any(|pass| !pass.files.admits_all()) {
            output::warning(
                "with -flto, `files` and `skip-files` do not limit what runs at link time",
            );
        }
        let sources = &arguments.sources;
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
    pub fn new(mut pipeline: Pipeline, compiler: &OsStr, arguments: &Arguments) -> Result<Self> {
        let mut passes = pipeline.setup.passes.iter();
        if let Some(pass) = passes.find(|pass| pass.placement == Placement::File) {
            bail!(
                "pass '{0}' works on files, not in a compiler; run `sidepass opt -p {0} FILE`",
                pass.name
            );
        }
        let compiler = Compiler::identify(compiler, &arguments.toolchain_flags)?;
        compiler.host.check(&pipeline)?;
        let inputs = pipeline.setup.servers.iter().cloned().chain(pipeline.named_files());
        let digests: Result<Vec<String>> = inputs.map(|file| cache::file_digest(&file)).collect();
        pipeline.setup.digest = cache::digest(&digests?);
        pipeline.setup.recordings = cache::private_folder("recordings");
        pipeline.setup.bisect = env::var_os(BISECT_VARIABLE).map(PathBuf::from);
        Ok(Self { pipeline, compiler })
    }

    /// The flags that make the compiler run the passes. The shim is built if need be.
    pub fn flags(&self, arguments: &Arguments, shim_dir: Option<&Path>) -> Result<Vec<OsString>> {
        let shim = shim::provide(&self.compiler, shim_dir)?;
        Ok(self.compiler.host.flags(&shim, &self.pipeline.setup, arguments))
    }

    /// The objects that a link needs for the passes' run-time code.
    pub fn runtime_objects(&self, arguments: &Arguments) -> Result<Vec<OsString>> {
        let objects = runtime::objects(&self.pipeline, &self.compiler, arguments)?;
        Ok(objects.into_iter().map(PathBuf::into_os_string).collect())
    }

    /// Whether the compile may read or write files that a cache or a worker knows nothing about.
    pub fn has_side_files(&self) -> bool {
        let setup = &self.pipeline.setup;
        [&setup.remarks, &setup.dump_ir, &setup.bisect].iter().any(|path| path.is_some())
            || self.pipeline.named_paths().any(|path| !path.is_file())
    }
}
