//! `sidepass.toml`: a project's passes, their options, and the files and functions they see.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use sidepass_wire::OnError;

use crate::document::Part;
use crate::pipeline::{self, FileFilter, Glob, PassOptions, Request};

const FILE_NAME: &str = "sidepass.toml";
const FORMAT_VERSION: u32 = 1;
const MAX_SIZE: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// Its own file, in a folder with no symbolic links.
    #[serde(skip)]
    path: PathBuf,
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    servers: Vec<PathBuf>,
    remarks: Option<PathBuf>,
    dump_ir: Option<PathBuf>,
    verify: bool,
    stats: bool,
    #[serde(deserialize_with = "timeout")]
    timeout: Option<u64>,
    #[serde(deserialize_with = "on_error")]
    on_error: Option<OnError>,
    #[serde(rename = "pass")]
    passes: Vec<Pass>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Pass {
    name: String,
    #[serde(default)]
    options: BTreeMap<String, Value>,
    #[serde(default)]
    files: Vec<Glob>,
    #[serde(default)]
    skip_files: Vec<Glob>,
    #[serde(default, deserialize_with = "name_globs")]
    functions: Vec<String>,
    #[serde(default, deserialize_with = "name_globs")]
    skip_functions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, an integer, a boolean or a list of strings")]
enum Value {
    Text(String),
    Integer(i64),
    Switch(bool),
    List(Vec<String>),
}

impl Value {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Integer(number) => number.to_string(),
            Self::Switch(on) => on.to_string(),
            Self::List(items) => items.join(","),
        }
    }
}

impl Config {
    /// The first config at or above the current folder, or else above the source file.
    pub fn nearest(source: Option<&Path>) -> Result<Option<Self>> {
        let above = |start: PathBuf| {
            start.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
        };
        let found = env::current_dir().ok().and_then(above);
        let Some(path) = found.or_else(|| above(source?.canonicalize().ok()?)) else {
            return Ok(None);
        };
        // A config names programs to run, and anyone can leave one in /tmp.
        let owner = fs::metadata(&path)?.uid();
        ensure!(
            owner == 0 || owner == rustix::process::geteuid().as_raw(),
            "{} belongs to another user; name it with --config to trust it, or give --no-config",
            path.display()
        );
        Self::read(&path).map(Some)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let size = fs::metadata(path).map_or(0, |file| file.len());
        ensure!(size <= MAX_SIZE, "{name} is larger than the limit of {MAX_SIZE} bytes");
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let config: Self = toml::from_str(&text).map_err(|error| {
            let before = text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            let column = before.rsplit('\n').next().unwrap_or_default().len() + 1;
            let file = Part { name: &name.to_string(), text: &text, first_line: 1 };
            file.error(line as u32, column as u32, error.message())
        })?;
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        Ok(Self { path: folder.join(path.file_name().unwrap_or_default()), ..config })
    }

    /// The command line's options, and this config wherever they are silent.
    pub fn under(self, given: &PassOptions) -> PassOptions {
        let folder = self.path.parent().unwrap_or(&self.path);
        let locate = |path: PathBuf| folder.join(path);
        let passes = if given.passes.is_empty() {
            self.passes.into_iter().map(|pass| pass.into_request(&self.path)).collect()
        } else {
            given.passes.clone()
        };
        // A bare name that is no file here is a program on PATH.
        let servers = self.servers.into_iter().map(|server| {
            let is_bare = server.components().count() == 1 && !folder.join(&server).is_file();
            if is_bare { server } else { locate(server) }
        });
        PassOptions {
            passes,
            servers: given.servers.iter().cloned().chain(servers).collect(),
            remarks: given.remarks.clone().or(self.remarks.map(locate)),
            dump_ir: given.dump_ir.clone().or(self.dump_ir.map(locate)),
            verify: given.verify || self.verify,
            stats: given.stats || self.stats,
            timeout_ms: given.timeout_ms.or(self.timeout),
            on_error: given.on_error.or(self.on_error),
        }
    }
}

impl Pass {
    fn into_request(self, config: &Path) -> Request {
        let options = self.options.into_iter().map(|(key, value)| (key, Some(value.into_text())));
        Request {
            name: self.name,
            options: options.collect(),
            config: Some(config.to_owned()),
            files: FileFilter { only: self.files, skip: self.skip_files },
            functions: self.functions,
            skip_functions: self.skip_functions,
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    match u32::deserialize(input)? {
        FORMAT_VERSION => Ok(()),
        _ => Err(Error::custom(format!("this sidepass reads version {FORMAT_VERSION} only"))),
    }
}

fn name_globs<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let globs = Vec::<String>::deserialize(input)?;
    let checked = globs.iter().try_for_each(|text| glob::Pattern::new(text).map(drop));
    checked.map(|()| globs).map_err(Error::custom)
}

fn timeout<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u64>, D::Error> {
    pipeline::parse_timeout(&f64::deserialize(input)?.to_string()).map(Some).map_err(Error::custom)
}

fn on_error<'de, D: Deserializer<'de>>(input: D) -> Result<Option<OnError>, D::Error> {
    pipeline::parse_on_error(&String::deserialize(input)?).map(Some).map_err(Error::custom)
}
