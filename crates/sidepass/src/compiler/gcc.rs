//! GCC, which loads the shim as a plugin of `cc1`, `cc1plus` and `lto1`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sidepass_wire::{Abilities, Setup};

use super::{Arguments, Compiles, Facts, Host, Plan, Probe, joined};

const OLDEST_VERSION: u32 = 11;

pub struct Gcc;

impl Host for Gcc {
    fn name(&self) -> &'static str {
        "GCC"
    }

    fn shim_folder(&self) -> &'static str {
        "gcc"
    }

    fn recognize(&self, probe: &mut Probe) -> Result<Option<Facts>> {
        let Some(banner) = probe.plan.line("gcc version ") else { return Ok(None) };
        let version = banner.split(' ').next().unwrap_or(banner).to_owned();
        let target = probe.plan.line("Target: ").unwrap_or_default().to_owned();
        let cc1 = probe
            .plan
            .jobs
            .iter()
            .flat_map(|job| &job.words)
            .find(|word| Path::new(word).ends_with("cc1"));
        let backend =
            cc1.and_then(|cc1| which::which(cc1).ok()).context("cannot find GCC's cc1")?;
        // A wrapper script stays the same when the driver that it calls is replaced.
        if let Some(Ok(driver)) = probe.plan.line("COLLECT_GCC=").map(which::which) {
            probe.depend_on(&driver);
        }
        // GCC prints the bare name when the folder is not installed yet.
        let mut plugins = PathBuf::from(probe.ask("-print-file-name=plugin")?);
        if plugins == Path::new("plugin") {
            plugins = Path::new(&probe.ask("-print-libgcc-file-name")?).with_file_name("plugin");
        }
        let headers = std::path::absolute(plugins.join("include"))?;
        Ok(Some(Facts { version, target, backend, headers }))
    }

    fn shim_build_flags(&self, facts: &Facts, _: Abilities) -> Result<Vec<OsString>> {
        let major = facts.major();
        ensure!(
            major >= OLDEST_VERSION,
            "GCC {} is too old; sidepass needs GCC {OLDEST_VERSION} or newer",
            facts.version
        );
        ensure!(
            facts.headers.join("gcc-plugin.h").is_file(),
            "the plugin headers of GCC {} are missing from {}; on Debian or Ubuntu, install the \
             package {}",
            facts.version,
            facts.headers.display(),
            package(major, facts)
        );
        Ok(vec!["-isystem".into(), facts.headers.clone().into()])
    }

    fn read(&self, plan: &Plan) -> Compiles {
        // The driver lists its options with their values, so the other operands are its inputs.
        let mut inputs: Vec<&OsString> = plan.operands.iter().collect();
        let options = plan.words_after("COLLECT_GCC_OPTIONS=");
        for value in &options {
            if let Some(index) = inputs.iter().position(|input| *input == value) {
                inputs.remove(index);
            }
        }
        // A front end either preprocesses or gets a name for its dumps. The assembler does neither.
        let front_ends = plan.jobs.iter().filter(|job| {
            (job.has("-dumpbase") || job.has("-E")) && !job.has("-lang-asm") && !job.links()
        });
        let mut found = Compiles {
            only_prints: front_ends
                .clone()
                .any(|job| job.has("help-dummy") || job.has("--version")),
            lto: options.iter().rev().find_map(|option| match option.to_str()? {
                "-fno-lto" => Some(false),
                option => (option == "-flto" || option.starts_with("-flto=")).then_some(true),
            }) == Some(true),
            ..Compiles::default()
        };
        if front_ends.clone().any(|job| !job.has("-E")) {
            let is_source = |input: &&OsString| front_ends.clone().any(|job| job.has(input));
            found.sources = inputs.into_iter().filter(is_source).map(PathBuf::from).collect();
        }
        found
    }

    /// A link gets them too: it runs `lto1` on any object that holds GIMPLE, even with no `-flto`.
    fn flags(
        &self,
        shim: &Path,
        setup: &Setup,
        _: &Arguments,
        objects: Vec<OsString>,
    ) -> Vec<OsString> {
        let setup = format!("-fplugin-arg-sidepass-setup={}", setup.to_flag());
        [joined("-fplugin=", shim), setup.into()].into_iter().chain(objects).collect()
    }
}

fn package(major: u32, facts: &Facts) -> String {
    let is_cross = facts.backend.iter().any(|part| part == "gcc-cross")
        || !facts.target.starts_with(env::consts::ARCH);
    if is_cross {
        format!("gcc-{major}-plugin-dev-{}", facts.target.replace('_', "-"))
    } else {
        format!("gcc-{major}-plugin-dev")
    }
}
