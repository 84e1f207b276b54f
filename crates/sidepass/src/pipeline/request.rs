//! One `-p`, as the user wrote it, and its check against what the pass takes.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use sidepass_wire::{OptionInfo, PassInfo, PassSetup, Placement};

use super::{FileFilter, absolute, placement};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub name: String,
    /// Keys with their values. A bare word has none.
    pub options: Vec<(String, Option<String>)>,
    /// The config that asked for it, unless the command line did.
    pub config: Option<PathBuf>,
    pub files: FileFilter,
    pub functions: Vec<String>,
    pub skip_functions: Vec<String>,
}

impl FromStr for Request {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        if name.is_empty() {
            return Err("the name of the pass is missing");
        }
        let options = options.split(',').filter(|option| !option.is_empty()).map(|option| {
            match option.split_once('=') {
                Some((key, value)) => (key.trim().to_owned(), Some(value.to_owned())),
                None => (option.to_owned(), None),
            }
        });
        Ok(Self { name: name.to_owned(), options: options.collect(), ..Self::default() })
    }
}

impl Request {
    /// Whether the pass is to see a source file.
    pub fn admits(&self, source: &Path) -> bool {
        self.files.admits(source, self.base())
    }

    /// Where relative paths start.
    fn base(&self) -> &Path {
        self.config.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Adds to an error the config that caused it, if one did.
    pub(super) fn blame(&self, error: Error) -> Error {
        match &self.config {
            Some(config) => error.context(config.display().to_string()),
            None => error,
        }
    }

    pub(super) fn check(&self, info: &PassInfo, server: usize) -> Result<PassSetup> {
        let mut pass = PassSetup {
            name: info.name.clone(),
            server,
            placement: info.placement.clone(),
            wants: info.wants,
            events: info.events,
            pragmas: info.pragmas.clone(),
            attributes: info.attributes.clone(),
            options: Vec::new(),
            functions: self.functions.clone(),
            skip_functions: self.skip_functions.clone(),
        };
        for (key, value) in self.pairs(info)? {
            if key == "at" {
                pass.placement = moved(info, &value)?;
            } else {
                let value = self.check_value(find_option(info, &key)?, value)?;
                pass.options.retain(|(earlier, _)| *earlier != key);
                pass.options.push((key, value));
            }
        }
        Ok(pass)
    }

    /// Gives bare words their meaning: a switch that is on, or more of a text that has commas.
    fn pairs(&self, info: &PassInfo) -> Result<Vec<(String, String)>> {
        let kind = |key: &str| find_option(info, key).map_or("", |option| &option.kind);
        let mut pairs: Vec<(String, String)> = Vec::new();
        for (word, value) in &self.options {
            match (value, pairs.last_mut()) {
                (Some(value), _) => pairs.push((word.clone(), value.clone())),
                (None, _) if kind(word) == "bool" => pairs.push((word.clone(), "true".to_owned())),
                (None, Some((key, text))) if matches!(kind(key), "text" | "path") => {
                    *text = format!("{text},{word}");
                }
                (None, _) => {
                    let kind = &find_option(info, word)?.kind;
                    bail!("option '{word}' of pass '{}' needs a value: {word}=<{kind}>", info.name);
                }
            }
        }
        Ok(pairs)
    }

    fn check_value(&self, option: &OptionInfo, value: String) -> Result<String> {
        let (fits, expected) = match option.kind.as_str() {
            "text" => return Ok(value),
            "path" if value.is_empty() => return Ok(value),
            "path" => {
                let path = absolute(&self.base().join(&value))?;
                let text = path.to_str().with_context(|| format!("{path:?} is not UTF-8"))?;
                return Ok(text.to_owned());
            }
            "bool" => (value.parse::<bool>().is_ok(), "true or false".to_owned()),
            "integer" => (value.parse::<i64>().is_ok(), "an integer".to_owned()),
            choices => (
                choices.split('|').any(|choice| choice == value),
                format!("one of {}", choices.replace('|', ", ")),
            ),
        };
        ensure!(
            fits,
            "option '{}' of pass '{}' takes {expected}, not '{value}'",
            option.name,
            self.name
        );
        Ok(value)
    }
}

fn moved(info: &PassInfo, at: &str) -> Result<Placement> {
    ensure!(
        !matches!(info.placement, Placement::File | Placement::Events),
        "pass '{}' sees no compiler's functions, so it takes no option 'at'",
        info.name
    );
    placement::parse(at).with_context(|| {
        format!("option 'at' of pass '{}' takes {}, not '{at}'", info.name, placement::SYNTAX)
    })
}

fn find_option<'a>(info: &'a PassInfo, key: &str) -> Result<&'a OptionInfo> {
    info.options.iter().find(|option| option.name == key).with_context(|| {
        let mut known: Vec<&str> = info.options.iter().map(|option| option.name.as_str()).collect();
        if !matches!(info.placement, Placement::File | Placement::Events) {
            known.push("at");
        }
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        format!("pass '{}' has no option '{key}'; its options are: {known}", info.name)
    })
}
