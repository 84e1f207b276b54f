//! Modules that hold the text of another language, such as LLVM IR.
//!
//! Every op of such a module is verbatim, and its pieces are all of its text after `%name = `. A
//! [`Printer`](super::Printer) then writes one op at a time, with the names as they are. Only the
//! language's own reader can check such a module.

use crate::{Attr, IdMap, Module, Name};

/// What such a module holds besides its ops.
#[derive(Clone, Debug, Default)]
pub struct Foreign {
    /// For each attribute that the text refers to by a name.
    pub definitions: IdMap<Attr, Option<Definition>>,
    /// Those of them that stand for the address of a block.
    pub addresses: Vec<Attr>,
    /// The first name that is used and has no definition.
    pub undefined: Option<Name>,
}

/// A name for an attribute, such as `!5 = !{i32 1}`.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// With its sigil.
    pub name: Name,
    /// What follows the `=`, as a verbatim attribute; `None` if the text does not say.
    pub text: Option<Attr>,
    /// Its line; 0 if unknown.
    pub line: u32,
}

#[doc(hidden)]
impl Module {
    #[inline]
    pub fn definition(&self, attr: Attr) -> Option<Definition> {
        self.extras.foreign.as_ref()?.definitions[attr]
    }

    pub fn set_definition(&mut self, attr: Attr, definition: Definition) {
        self.extras.foreign.get_or_insert_default().definitions[attr] = Some(definition);
    }
}
