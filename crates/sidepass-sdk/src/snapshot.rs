//! Builds the IR of a function from a shim's snapshot, and remembers the shim's numbers for it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Assembly, Case, Detail, Flags, Memory, Opcode};
use sidepass_ir::{
    Attr, AttrKind, Block, Id, IdMap, Module, Name, NewOp, Op, Place, Pos, Type, TypeKind, Value,
};
use sidepass_wire::{self as wire, Malformed, Site, Snapshot, Touch, Ty};

use crate::callee::scalar_to_wire;

/// What a shim has sent once for the whole unit.
#[derive(Default)]
pub(crate) struct Tables {
    strings: Vec<Name>,
    types: FxHashMap<Ty, Type>,
}

/// The shim's numbers for the parts of one function. New parts have none.
#[derive(Default)]
pub(crate) struct Numbering {
    first_op: usize,
    first_block: usize,
    block_count: usize,
    values: IdMap<Value, Option<u32>>,
    by_number: Vec<Option<Value>>,
    location_handles: Vec<u64>,
    pub op_count: u32,
    pub value_count: u32,
}

impl Numbering {
    pub fn op(&self, op: Op) -> Option<u32> {
        let number = op.index().checked_sub(self.first_op)? as u32;
        (number < self.op_count).then_some(number)
    }

    pub fn op_with(&self, number: u32) -> Option<Op> {
        (number < self.op_count).then(|| Op::from_index(self.first_op + number as usize))
    }

    pub fn value_with(&self, number: u32) -> Option<Value> {
        *self.by_number.get(number as usize)?
    }

    /// Blocks are created in the order of their numbers, so this holds for new ones too.
    pub fn block(&self, block: Block) -> u32 {
        (block.index() - self.first_block) as u32
    }

    /// The blocks of the snapshot.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<> {
        (self.first_block..self.first_block + self.block_count).map(Block::from_index)
    }

    pub fn value(&self, value: Value) -> Option<u32> {
        self.values[value]
    }

    pub fn location_handle(&self, op: Op) -> Option<u64> {
        self.location_handles.get(op.index().checked_sub(self.first_op)?).copied()
    }
}

/// A function that a host has put into the IR.
pub(crate) struct Opened {
    pub func: Op,
    pub numbering: Rc<Numbering>,
    pub pinned: Vec<Value>,
}

impl Opened {
    /// A function of a file, in which nothing has a number.
    pub fn in_place(func: Op) -> Self {
        Self { func, numbering: Rc::default(), pinned: Vec::new() }
    }
}

pub(crate) fn vector_type(module: &mut Module, lanes: u32, element: Type) -> Type {
    module.intern_type(TypeKind::Vector { shape: [(lanes.into(), false)].into(), element })
}

impl Tables {
    /// Replaces the contents of `module` with the function.
    pub fn decode(
        &mut self,
        module: &mut Module,
        snapshot: &Snapshot,
    ) -> Result<Opened, Malformed> {
        module.clear();
        self.strings.extend(snapshot.new_strings.iter().map(|text| module.intern(text)));
        let args = snapshot.blocks.iter().map(Vec::len);
        let value_count = args.chain(snapshot.ops.iter().map(|op| op.results.len())).sum();
        let numbering = Numbering {
            first_op: module.op_count(),
            first_block: module.block_count(),
            block_count: snapshot.blocks.len(),
            op_count: snapshot.ops.len() as u32,
            value_count: value_count as u32,
            ..Numbering::default()
        };
        let values = vec![None; value_count];
        Decoder { tables: self, module, numbering, values, blocks: Vec::new() }.function(snapshot)
    }

    /// The wire's form of a type, if the shim can build it or has sent it.
    pub fn type_to_wire(&self, module: &Module, ty: Type) -> Option<Ty> {
        match module.type_kind(ty) {
            TypeKind::Vector { shape, element } => {
                Some(Ty::Vector { lanes: shape.first()?.0.try_into().ok()?, bits: element.bits()? })
            }
            _ => scalar_to_wire(ty)
                .or_else(|| self.types.iter().find(|entry| *entry.1 == ty).map(|entry| *entry.0)),
        }
    }

    fn string(&self, index: u32) -> Result<Name, Malformed> {
        self.strings.get(index as usize).copied().ok_or(Malformed("no such string"))
    }
}

struct Decoder<'a> {
    tables: &'a mut Tables,
    module: &'a mut Module,
    numbering: Numbering,
    values: Vec<Option<Value>>,
    blocks: Vec<Block>,
}

impl Decoder<'_> {
    fn function(mut self, snapshot: &Snapshot) -> Result<Opened, Malformed> {
        let region = self.module.create_region();
        for args in &snapshot.blocks {
            let block = self.module.append_block(region, &[]);
            self.blocks.push(block);
            for arg in args {
                let ty = self.ty(arg.ty)?;
                let value = self.module.add_block_arg(block, ty);
                self.define(arg.value, value)?;
            }
        }
        let mut next_leaf = Place::Start(self.block(0)?);
        let mut ops = Vec::with_capacity(snapshot.ops.len());
        for op in &snapshot.ops {
            ops.push(self.op(op, &mut next_leaf)?);
        }
        // Only now does every value exist.
        let mut operands = Vec::new();
        for (&op, sent) in ops.iter().zip(&snapshot.ops) {
            operands.clear();
            for &number in &sent.operands {
                operands.push(self.value(number)?);
            }
            self.module.set_operands(op, &operands);
            self.attach_attrs(op, sent)?;
        }
        let (attrs, pos) = (self.function_attrs(snapshot)?, self.pos(snapshot.site)?);
        let new = NewOp { regions: &[region], attrs, pos, ..NewOp::new(Opcode::Func.name()) };
        let func = self.module.insert_op(Place::End(self.module.body()), new);
        self.numbering.location_handles.push(snapshot.site.handle);
        let pinned = snapshot.pinned.iter().map(|&number| self.value(number));
        let pinned = pinned.collect::<Result<_, _>>()?;
        self.numbering.by_number = self.values;
        Ok(Opened { func, pinned, numbering: Rc::new(self.numbering) })
    }

    fn function_attrs(&mut self, snapshot: &Snapshot) -> Result<Attr, Malformed> {
        let results = snapshot.result.map(|ty| self.ty(ty)).transpose()?.into_iter().collect();
        let module = &mut *self.module;
        let inputs = module.block_args(self.blocks[0]).iter().map(|&arg| module.type_of(arg));
        let signature =
            module.intern_type(TypeKind::Function { inputs: inputs.collect(), results });
        if !matches!(snapshot.pointer_bits, 8..=64) {
            return Err(Malformed("pointers have an impossible width"));
        }
        let entries = [
            ("sym_name", module.string_attr(snapshot.symbol.name())),
            ("source_name", module.string_attr(&snapshot.name)),
            ("function_type", module.intern_attr(AttrKind::Type(signature))),
            ("pointer_bits", module.int_attr(snapshot.pointer_bits.into(), Type::I64)),
            ("vector_bytes", module.int_attr(snapshot.vector_bytes.into(), Type::I64)),
            ("page_bytes", module.int_attr(snapshot.page_bytes.into(), Type::I64)),
        ];
        let entries = entries.map(|(key, value)| (module.intern(key), value));
        Ok(module.dict(flags(snapshot.flags).entries().chain(entries).collect()))
    }

    fn op(&mut self, sent: &wire::Op, next_leaf: &mut Place) -> Result<Op, Malformed> {
        let opcode = Opcode::from(sent.code);
        let results: Vec<Type> =
            sent.results.iter().map(|def| self.ty(def.ty)).collect::<Result<_, _>>()?;
        let successors: Vec<Block> =
            sent.successors.iter().map(|&number| self.block(number)).collect::<Result<_, _>>()?;
        let is_leaf = sent.block == 0
            && sent.operands.is_empty()
            && flags(sent.flags).contains(Flags::IMPLICIT);
        let place = if is_leaf { *next_leaf } else { Place::End(self.block(sent.block)?) };
        let pos = self.pos(sent.site)?;
        let new =
            NewOp { results: &results, successors: &successors, pos, ..NewOp::new(opcode.name()) };
        let op = self.module.insert_op(place, new);
        if is_leaf {
            *next_leaf = Place::After(op);
        }
        for (def, value) in sent.results.iter().zip(self.module.results(op)) {
            self.define(def.value, value)?;
        }
        self.numbering.location_handles.push(sent.site.handle);
        Ok(op)
    }

    fn attach_attrs(&mut self, op: Op, sent: &wire::Op) -> Result<(), Malformed> {
        let typed = self.module.result(op).or(self.module.operands(op).first().copied());
        let ty = typed.map_or(Type::I64, |value| self.module.type_of(value));
        let mut form = sent.form.map(|index| self.tables.string(index)).transpose()?;
        let mut detail = self.detail(&sent.detail)?;
        // Where it can, the form is a part of the detail, so that ops which differ also look so.
        match (&mut detail, form) {
            (Detail::Memory(memory), _) => memory.alias = form.take(),
            (Detail::What(word), Some(rest)) => {
                let whole = format!("{} {}", self.module.str(*word), self.module.str(rest));
                (*word, form) = (self.module.intern(&whole), None);
            }
            _ => {}
        }
        let module = &mut *self.module;
        let mut attrs = detail.to_attrs(module, flags(sent.flags), ty);
        if let Some(form) = form {
            let form = module.intern_attr(AttrKind::SymbolRef([form].into()));
            attrs = module.dict_with(attrs, "form", Some(form));
        }
        let fixed =
            sent.fixed.iter().map(|&index| module.int_attr(index.into(), Type::I64)).collect();
        let touches = sent.touches.iter().map(|touch| touch_attr(module, touch)).collect();
        for (key, list) in [("fixed", fixed), ("touches", touches)] as [(_, Box<[Attr]>); 2] {
            if !list.is_empty() {
                let list = module.intern_attr(AttrKind::Array(list));
                attrs = module.dict_with(attrs, key, Some(list));
            }
        }
        module.set_attrs(op, attrs);
        Ok(())
    }

    fn detail(&self, detail: &wire::Detail) -> Result<Detail, Malformed> {
        let case = |case: &wire::Case| Case {
            low: case.low as i128,
            high: case.high as i128,
            successor: case.successor as usize,
        };
        Ok(match detail {
            wire::Detail::None => Detail::None,
            wire::Detail::Bits { bits } => Detail::Bits(*bits),
            wire::Detail::Bytes { bytes } => Detail::Bytes(bytes.0.clone()),
            wire::Detail::Symbol { name } => Detail::Symbol(self.tables.string(*name)?),
            wire::Detail::What { name } => Detail::What(self.tables.string(*name)?),
            wire::Detail::Predicate { predicate } => Detail::Predicate((*predicate).into()),
            wire::Detail::Cases { cases } => Detail::Cases(cases.iter().map(case).collect()),
            wire::Detail::Edges { kinds } => {
                Detail::Edges(kinds.iter().map(|&kind| kind.into()).collect())
            }
            wire::Detail::FloatPredicate { predicate } => {
                Detail::FloatPredicate((*predicate).into())
            }
            wire::Detail::Checked { operation } => Detail::Checked((*operation).into()),
            &wire::Detail::Memory { align, order, update, bit_offset } => {
                let mut memory = Memory::aligned(align);
                (memory.order, memory.update) = (order.map(Into::into), update.map(Into::into));
                memory.bit_offset = bit_offset;
                Detail::Memory(memory)
            }
            &wire::Detail::Prefetch { for_write, locality } => {
                Detail::Prefetch { for_write, locality }
            }
            wire::Detail::Asm { text, constraints, clobbers } => Detail::Asm(Assembly {
                text: text.clone(),
                constraints: constraints.clone(),
                clobbers: clobbers.clone(),
            }),
        })
    }

    fn ty(&mut self, ty: Ty) -> Result<Type, Malformed> {
        let int = |bits| match bits {
            1..=128 => Ok(Type::int(bits)),
            _ => Err(Malformed("an integer has an impossible width")),
        };
        Ok(match ty {
            Ty::Int { bits } => int(bits)?,
            Ty::Ptr => Type::PTR,
            Ty::F32 => Type::F32,
            Ty::F64 => Type::F64,
            Ty::Vector { lanes, bits } => vector_type(self.module, lanes, int(bits)?),
            Ty::Opaque { .. } if self.tables.types.contains_key(&ty) => self.tables.types[&ty],
            Ty::Opaque { name } => {
                let plain = |c: char| c.is_ascii_alphanumeric() || " _.*".contains(c);
                let name = self.module.str(self.tables.string(name)?).replace(|c| !plain(c), "_");
                let text = self.module.intern(&format!("host.opaque<\"{name}\">"));
                let opaque = self.module.intern_type(TypeKind::Dialect(text));
                self.tables.types.insert(ty, opaque);
                opaque
            }
        })
    }

    fn pos(&self, Site { file, line, column, .. }: Site) -> Result<Pos, Malformed> {
        let file = (line != 0).then(|| self.tables.string(file)).transpose()?;
        Ok(Pos { file, line, column })
    }

    fn define(&mut self, number: u32, value: Value) -> Result<(), Malformed> {
        let slot = self.values.get_mut(number as usize).filter(|slot| slot.is_none());
        *slot.ok_or(Malformed("values are not numbered once each"))? = Some(value);
        self.numbering.values[value] = Some(number);
        Ok(())
    }

    fn value(&self, number: u32) -> Result<Value, Malformed> {
        self.values.get(number as usize).copied().flatten().ok_or(Malformed("no such value"))
    }

    fn block(&self, number: u32) -> Result<Block, Malformed> {
        self.blocks.get(number as usize).copied().ok_or(Malformed("no such block"))
    }
}

fn touch_attr(module: &mut Module, touch: &Touch) -> Attr {
    let size =
        touch.size_operand.map_or(("bytes", touch.bytes), |index| ("size_operand", index.into()));
    let numbers = [("operand", touch.operand.into()), size];
    let mut entries =
        numbers.map(|(key, number)| (key, module.int_attr(number.into(), Type::I64))).to_vec();
    entries.extend(touch.reads.then_some(("reads", Attr::UNIT)));
    entries.extend(touch.writes.then_some(("writes", Attr::UNIT)));
    let entries = entries.into_iter().map(|(key, value)| (module.intern(key), value)).collect();
    module.dict(entries)
}

fn flags(sent: wire::OpFlags) -> Flags {
    Flags::from_bits_retain(sent.bits())
}
