//! What a pass tells the user: remarks, which go to a file, and diagnostics, which the compiler
//! prints. Both wait for the end of the hook, when it is known whether the edit stands.

use serde_json::{Map, Value, json};
use sidepass_wire::{Location, Symbol};

use super::Context;
use crate::Anchor;

/// What kind of thing a pass says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemarkKind {
    /// It made a change.
    Applied,
    /// It declined to make one.
    Missed,
    /// It noticed something.
    Note,
    /// The compiler warns.
    Warning,
    /// The compile fails.
    Error,
}

impl RemarkKind {
    pub(crate) fn as_str(self) -> &'static str {
        ["applied", "missed", "note", "warning", "error"][self as usize]
    }

    pub(crate) fn is_diagnostic(self) -> bool {
        matches!(self, RemarkKind::Warning | RemarkKind::Error)
    }
}

/// One thing that a pass says.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remark {
    /// Its kind.
    pub kind: RemarkKind,
    /// Its text.
    pub message: String,
    /// The function that it is about, by its qualified name. It is filled in after the hook, unless the pass sets it.
    pub function: Option<String>,
    /// Its place, which is filled in after the hook.
    pub location: Location,
    /// Values for tools to read.
    pub data: Map<String, Value>,
    pub(crate) anchor: Anchor,
    pub(crate) symbol: Option<Symbol>,
}

impl Remark {
    /// Adds a value for tools to read.
    pub fn data(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.data.insert(key.into(), value.into());
        self
    }

    /// Its line in a remarks file.
    pub(crate) fn to_line(&self, pass: &str, dump: Option<&str>) -> String {
        let mut line = json!({
            "pass": pass,
            "kind": self.kind.as_str(),
            "function": self.function.as_deref().unwrap_or_default(),
            "file": self.location.file,
            "line": self.location.line,
            "column": self.location.column,
            "message": self.message,
            "data": self.data,
        });
        if let Some(symbol) =
            self.symbol.as_ref().filter(|it| Some(it.name()) != self.function.as_deref())
        {
            line["symbol"] = symbol.name().into();
        }
        if let Some(dump) = dump {
            line["dump"] = dump.into();
        }
        format!("{line}\n")
    }
}

impl Context<'_> {
    fn say(&mut self, kind: RemarkKind, anchor: Anchor, message: String) -> &mut Remark {
        let (location, data) = Default::default();
        self.remarks.push(Remark {
            kind,
            message,
            function: None,
            location,
            data,
            anchor,
            symbol: None,
        });
        self.remarks.last_mut().expect("one was just pushed")
    }

    /// Remarks that the pass made a change. The remark is dropped if the edit is.
    pub fn applied(&mut self, at: impl Into<Anchor>, message: impl ToString) -> &mut Remark {
        self.say(RemarkKind::Applied, at.into(), message.to_string())
    }

    /// Remarks that the pass declined to make a change, and why.
    pub fn missed(&mut self, at: impl Into<Anchor>, reason: impl ToString) -> &mut Remark {
        self.say(RemarkKind::Missed, at.into(), reason.to_string())
    }

    /// Remarks on something that the pass found.
    pub fn note(&mut self, at: impl Into<Anchor>, message: impl ToString) -> &mut Remark {
        self.say(RemarkKind::Note, at.into(), message.to_string())
    }

    /// Has the compiler warn. `-Werror` and `-w` act on it as on the compiler's own warnings.
    pub fn warning(&mut self, at: impl Into<Anchor>, message: impl ToString) {
        self.say(RemarkKind::Warning, at.into(), message.to_string());
    }

    /// Has the compiler report an error in the user's program. The pass goes on, so that the
    /// user sees all such errors at once.
    pub fn error(&mut self, at: impl Into<Anchor>, message: impl ToString) {
        self.say(RemarkKind::Error, at.into(), message.to_string());
    }
}
