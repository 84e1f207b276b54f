//! A dump of a log, kept so that it can be read again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use sidepass_ir::Module;

use crate::document::Part;

pub type Reader = fn(Part<'_>) -> Result<Module>;

/// A dump that can be read again, and then gives its ops the same ids.
#[derive(Clone)]
pub enum Snapshot {
    File(Arc<PathBuf>),
    Text(Arc<Excerpt>),
}

pub struct Excerpt {
    name: String,
    text: String,
    first_line: u32,
    read: Reader,
}

impl Excerpt {
    fn part(&self) -> Part<'_> {
        Part { name: &self.name, text: &self.text, first_line: self.first_line }
    }

    pub fn read(&self) -> Result<Module> {
        (self.read)(self.part())
    }
}

impl Snapshot {
    pub fn of_file(path: &Path) -> Self {
        Self::File(Arc::new(path.into()))
    }

    pub fn of_part(Part { name, text, first_line }: Part<'_>, read: Reader) -> Self {
        Self::Text(Arc::new(Excerpt { name: name.into(), text: text.into(), first_line, read }))
    }

    pub fn part(&self) -> Option<Part<'_>> {
        let Self::Text(it) = self else { return None };
        Some(it.part())
    }

    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(a), Self::File(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}
