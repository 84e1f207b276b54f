//! `sidepass.toml`: a project's passes, their options, and the files and functions they see.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use sidepass_wire::OnError;

use crate::document::Source;
use crate::pipeline::{self, FileFilter, Glob, PassOptions, Request};

const FILE_NAME: &str = "sidepass.toml";
const FORMAT_VERSION: u32 = 1;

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
    pub layout: Layout,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    /// The program's own functions that hand out memory, or take it back.
    pub allocators: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Pass {
    name: String,
    #[serde(default)]
    options: BTreeMap<String, Value>,
    #[serde(default, deserialize_with = "not_empty")]
    files: Vec<Glob>,
    #[serde(default)]
    skip_files: Vec<Glob>,
    #[serde(default, deserialize_with = "not_empty")]
    functions: Vec<NameGlob>,
    #[serde(default)]
    skip_functions: Vec<NameGlob>,
}

/// A glob for functions. It is only checked here, since the pass's server does the matching.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct NameGlob(String);

impl TryFrom<String> for NameGlob {
    type Error = glob::PatternError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        glob::Pattern::new(&text).map(|_| Self(text))
    }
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
    /// The first config at or above a source file or, with none, the current folder.
    pub fn find(source: Option<&Path>) -> Option<PathBuf> {
        let start = source.map_or_else(env::current_dir, Path::canonicalize).ok()?;
        start.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
    }

    /// The first config at or above the current folder, or else above the source file.
    pub fn nearest(source: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = Self::find(None).or_else(|| Self::find(Some(source?))) else {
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
        let source = Source::read_config(path)?;
        let file = source.whole();
        let config: Self = toml::from_str(file.text).map_err(|error| {
            file.error_at(error.span().unwrap_or_default().start, error.message())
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
            functions: self.functions.into_iter().map(|glob| glob.0).collect(),
            skip_functions: self.skip_functions.into_iter().map(|glob| glob.0).collect(),
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    match u32::deserialize(input)? {
        FORMAT_VERSION => Ok(()),
        _ => Err(Error::custom(format!("this sidepass reads version {FORMAT_VERSION} only"))),
    }
}

/// An empty list would read as no list, and so choose everything.
fn not_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    let list = Some(Vec::deserialize(input)?).filter(|list| !list.is_empty());
    list.ok_or_else(|| Error::custom("the list is empty; leave the key out to choose everything"))
}

fn timeout<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u64>, D::Error> {
    pipeline::parse_timeout(&f64::deserialize(input)?.to_string()).map(Some).map_err(Error::custom)
}

fn on_error<'de, D: Deserializer<'de>>(input: D) -> Result<Option<OnError>, D::Error> {
    pipeline::parse_on_error(&String::deserialize(input)?).map(Some).map_err(Error::custom)
}
