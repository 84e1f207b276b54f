//! The attributes that VIEW, ASSEMBLE, CONVERT, CALL and the copies have of their own.
//! A dump holds them as one positional array, `attr`; the IR gives each part a name.

use std::slice::Iter;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Memory, Sym};

/// An op's own attributes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Detail {
    /// VIEW: where the output lies in the input's raw tensor, and the memory that it goes to.
    View(Window),
    /// ASSEMBLE: where the input goes in the output, and the memory that it comes from.
    Assemble(Window),
    /// CONVERT.
    Convert {
        /// The source memory.
        from: Memory,
        /// The target memory.
        to: Memory,
    },
    /// CALL.
    Call {
        /// The callee's hash before it was compiled. Calls resolve by
        /// [`Operation::callee_hash`](super::Operation::callee_hash) instead.
        hash: u64,
        /// The lists of arguments.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        args: Vec<Vec<Sym>>,
        /// The arguments in one list.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        flat_args: Vec<Sym>,
    },
    /// A copy towards the core. Its memory is the target.
    CopyIn(Transfer),
    /// A copy away from the core. Its memory is the source.
    CopyOut(Transfer),
}

/// The part of a tensor that a VIEW reads or an ASSEMBLE writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// The memory of the part.
    pub memory: Memory,
    /// The offset, as far as it is known at compile time.
    pub offset: Vec<i64>,
    /// The offset at run time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dyn_offset: Vec<Sym>,
    /// How much of the part holds data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub valid_shape: Vec<Sym>,
}

/// What a copy moves. `offset`, `shape` and `raw_shape` have one length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transfer {
    /// The memory on the core's side.
    pub memory: Memory,
    /// Where the part lies in the whole.
    pub offset: Vec<Immediate>,
    /// The shape of the part.
    pub shape: Vec<Immediate>,
    /// The shape of the whole.
    pub raw_shape: Vec<Immediate>,
    /// How much of the part holds data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub valid_shape: Vec<Immediate>,
}

/// One extent or offset of a copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Immediate {
    /// The function's parameter of this index.
    Param(i64),
    /// A bare number, as older dumps have.
    Plain(i64),
    /// A value that was never set.
    Invalid(()),
    /// A symbolic scalar.
    #[serde(untagged)]
    Value(Sym),
}

/// Which layout an `attr` array has. It follows from the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    View,
    Assemble,
    Convert,
    Call,
    /// Later versions keep adding copies, so every other opcode gets this one.
    Copy,
}

impl Layout {
    pub fn of(opcode: &str) -> Layout {
        match opcode {
            "VIEW" | "VIEW_TYPE" | "SLICE" => Layout::View,
            "ASSEMBLE" | "ASSEMBLE_SSA" | "CONTRACT" => Layout::Assemble,
            "CONVERT" => Layout::Convert,
            "CALL" | "BLOCK_CALL" => Layout::Call,
            _ => Layout::Copy,
        }
    }
}

struct Words<'a>(Iter<'a, Json>);

type ReadItem<'a, T> = fn(&mut Words<'a>) -> Option<T>;

impl<'a> Words<'a> {
    fn int(&mut self) -> Option<i64> {
        self.0.next()?.as_i64()
    }

    fn memory(&mut self) -> Option<Memory> {
        self.int().map(Memory)
    }

    fn sym(&mut self) -> Option<Sym> {
        Sym::decode(self.0.next()?)
    }

    fn immediate(&mut self) -> Option<Immediate> {
        match self.int()? {
            0 => Some(Immediate::Invalid(())),
            1 => {
                let word = self.0.next()?;
                let plain = word.as_i64().map(Immediate::Plain);
                plain.or_else(|| Sym::decode(word).map(Immediate::Value))
            }
            2 => self.int().map(Immediate::Param),
            _ => None,
        }
    }

    fn repeated<T>(&mut self, count: usize, item: ReadItem<'a, T>) -> Option<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    fn counted<T>(&mut self, item: ReadItem<'a, T>) -> Option<Vec<T>> {
        let count = self.int()?.try_into().ok()?;
        self.repeated(count, item)
    }

    fn window(&mut self) -> Option<Window> {
        Some(Window {
            memory: self.memory()?,
            offset: self.counted(Self::int)?,
            dyn_offset: self.counted(Self::sym)?,
            valid_shape: self.counted(Self::sym)?,
        })
    }

    fn transfer(&mut self) -> Option<Transfer> {
        let memory = self.memory()?;
        let offset = self.counted(Self::immediate)?;
        let shape = self.repeated(offset.len(), Self::immediate)?;
        let raw_shape = self.repeated(offset.len(), Self::immediate)?;
        let valid_shape = self.counted(Self::immediate)?;
        Some(Transfer { memory, offset, shape, raw_shape, valid_shape })
    }
}

fn push_syms(words: &mut Vec<Json>, syms: &[Sym]) {
    words.push(syms.len().into());
    words.extend(syms.iter().map(Sym::encode));
}

fn push_immediates(words: &mut Vec<Json>, immediates: &[Immediate]) {
    for immediate in immediates {
        match immediate {
            Immediate::Invalid(()) => words.push(0.into()),
            Immediate::Value(sym) => words.extend([1.into(), sym.encode()]),
            Immediate::Plain(value) => words.extend([1, *value].map(Json::from)),
            Immediate::Param(index) => words.extend([2, *index].map(Json::from)),
        }
    }
}

impl Detail {
    /// Reads an `attr` array, if all of it follows the layout.
    pub(crate) fn decode(array: &Json, layout: Layout) -> Option<Detail> {
        let mut words = Words(array.as_array()?.iter());
        let detail = match layout {
            Layout::View => Detail::View(words.window()?),
            Layout::Assemble => Detail::Assemble(words.window()?),
            Layout::Convert => Detail::Convert { from: words.memory()?, to: words.memory()? },
            Layout::Call => Detail::Call {
                hash: words.0.next()?.as_u64()?,
                args: words.counted(|words| words.counted(Words::sym))?,
                flat_args: words.counted(Words::sym)?,
            },
            Layout::Copy => match words.int()? {
                0 => Detail::CopyIn(words.transfer()?),
                1 => Detail::CopyOut(words.transfer()?),
                _ => return None,
            },
        };
        words.0.next().is_none().then_some(detail)
    }

    /// The `attr` array, if an op of this layout can hold it.
    pub(crate) fn encode(&self, layout: Layout) -> Result<Json, String> {
        let mut words = Vec::new();
        match (self, layout) {
            (Detail::View(window), Layout::View) | (Detail::Assemble(window), Layout::Assemble) => {
                words.extend([window.memory.0.into(), window.offset.len().into()]);
                words.extend(window.offset.iter().map(|&offset| Json::from(offset)));
                push_syms(&mut words, &window.dyn_offset);
                push_syms(&mut words, &window.valid_shape);
            }
            (Detail::Convert { from, to }, Layout::Convert) => {
                words.extend([from.0, to.0].map(Json::from));
            }
            (Detail::Call { hash, args, flat_args }, Layout::Call) => {
                words.extend([(*hash).into(), args.len().into()]);
                args.iter().for_each(|list| push_syms(&mut words, list));
                push_syms(&mut words, flat_args);
            }
            (Detail::CopyIn(copy) | Detail::CopyOut(copy), Layout::Copy) => {
                let rank = copy.offset.len();
                if copy.shape.len() != rank || copy.raw_shape.len() != rank {
                    return Err("offset, shape and raw_shape must have one length".into());
                }
                let is_out = i64::from(matches!(self, Detail::CopyOut(_)));
                words.extend([is_out.into(), copy.memory.0.into(), rank.into()]);
                for list in [&copy.offset, &copy.shape, &copy.raw_shape] {
                    push_immediates(&mut words, list);
                }
                words.push(copy.valid_shape.len().into());
                push_immediates(&mut words, &copy.valid_shape);
            }
            _ => return Err("this is the attribute of another opcode".into()),
        }
        Ok(Json::Array(words))
    }

    /// Every symbolic scalar, in the order of the dump.
    pub(crate) fn syms_mut(&mut self) -> Vec<&mut Sym> {
        match self {
            Detail::View(window) | Detail::Assemble(window) => {
                window.dyn_offset.iter_mut().chain(&mut window.valid_shape).collect()
            }
            Detail::Convert { .. } => Vec::new(),
            Detail::Call { args, flat_args, .. } => {
                args.iter_mut().flatten().chain(flat_args).collect()
            }
            Detail::CopyIn(copy) | Detail::CopyOut(copy) => {
                let Transfer { offset, shape, raw_shape, valid_shape, .. } = copy;
                let immediates = [offset, shape, raw_shape, valid_shape].into_iter().flatten();
                let syms = immediates.filter_map(|immediate| match immediate {
                    Immediate::Value(sym) => Some(sym),
                    _ => None,
                });
                syms.collect()
            }
        }
    }
}
