//! Builds the IR of a function from a shim's snapshot, and remembers the shim's numbers for it.

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Case, Detail, EdgeKind, Flags, Opcode, Predicate};
use sidepass_ir::{
    AttrKind, Block, Id, IdMap, Module, Name, NewOp, Op, Place, Pos, Type, TypeKind, Value,
};
use sidepass_wire::{self as wire, Malformed, Site, Snapshot, Ty};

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
    values: IdMap<Value, Option<u32>>,
    location_handles: Vec<u64>,
    pub op_count: u32,
    pub value_count: u32,
}

impl Numbering {
    pub fn op(&self, op: Op) -> Option<u32> {
        let number = op.index().checked_sub(self.first_op)? as u32;
        (number < self.op_count).then_some(number)
    }

    /// Blocks are created in the order of their numbers, so this holds for new ones too.
    pub fn block(&self, block: Block) -> u32 {
        (block.index() - self.first_block) as u32
    }

    pub fn value(&self, value: Value) -> Option<u32> {
        self.values[value]
    }

    pub fn location_handle(&self, op: Op) -> Option<u64> {
        self.location_handles.get(op.index().checked_sub(self.first_op)?).copied()
    }
}

/// A function in the IR.
pub(crate) struct Decoded {
    pub func: Op,
    pub numbering: Numbering,
    pub pinned: Vec<Value>,
}

pub(crate) fn scalar_to_wire(ty: Type) -> Option<Ty> {
    match ty {
        Type::PTR => Some(Ty::Ptr),
        Type::F32 => Some(Ty::F32),
        Type::F64 => Some(Ty::F64),
        _ => ty.bits().map(|bits| Ty::Int { bits }),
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
    ) -> Result<Decoded, Malformed> {
        module.clear();
        self.strings.extend(snapshot.new_strings.iter().map(|text| module.intern(text)));
        let args = snapshot.blocks.iter().map(Vec::len);
        let value_count = args.chain(snapshot.ops.iter().map(|op| op.results.len())).sum();
        let numbering = Numbering {
            first_op: module.op_count(),
            first_block: module.block_count(),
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
    fn function(mut self, snapshot: &Snapshot) -> Result<Decoded, Malformed> {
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
        Ok(Decoded { func, pinned: pinned.collect::<Result<_, _>>()?, numbering: self.numbering })
    }

    fn function_attrs(&mut self, snapshot: &Snapshot) -> Result<sidepass_ir::Attr, Malformed> {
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
        Ok(module.dict(flags(snapshot.flags)?.entries().chain(entries).collect()))
    }

    fn op(&mut self, sent: &wire::Op, next_leaf: &mut Place) -> Result<Op, Malformed> {
        let opcode = Opcode::ALL.get(usize::from(sent.code)).ok_or(Malformed("no such opcode"))?;
        let results: Vec<Type> =
            sent.results.iter().map(|def| self.ty(def.ty)).collect::<Result<_, _>>()?;
        let successors: Vec<Block> =
            sent.successors.iter().map(|&number| self.block(number)).collect::<Result<_, _>>()?;
        let is_leaf = sent.block == 0
            && sent.operands.is_empty()
            && flags(sent.flags)?.contains(Flags::IMPLICIT);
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
        let attrs = self.detail(&sent.detail)?.to_attrs(self.module, flags(sent.flags)?, ty);
        self.module.set_attrs(op, attrs);
        Ok(())
    }

    fn detail(&self, detail: &wire::Detail) -> Result<Detail, Malformed> {
        fn nth<T: Copy>(all: &[T], index: u8) -> Result<T, Malformed> {
            all.get(usize::from(index)).copied().ok_or(Malformed("no such predicate or edge"))
        }
        let case = |&((low, high), successor): &((u128, u128), u32)| Case {
            low: low as i128,
            high: high as i128,
            successor: successor as usize,
        };
        Ok(match detail {
            wire::Detail::None => Detail::None,
            wire::Detail::Bits { bits } => Detail::Bits(*bits),
            wire::Detail::Bytes { bytes } => Detail::Bytes(bytes.0.clone()),
            wire::Detail::Symbol { name } => Detail::Symbol(self.tables.string(*name)?),
            wire::Detail::What { name } => Detail::What(self.tables.string(*name)?),
            wire::Detail::Predicate { predicate } => {
                Detail::Predicate(nth(&Predicate::ALL, *predicate)?)
            }
            wire::Detail::Cases { cases } => Detail::Cases(cases.iter().map(case).collect()),
            wire::Detail::Edges { kinds } => {
                let kinds = kinds.iter().map(|&kind| nth(&EdgeKind::ALL, kind));
                Detail::Edges(kinds.collect::<Result<_, _>>()?)
            }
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

fn flags(bits: u32) -> Result<Flags, Malformed> {
    Flags::from_bits(bits).ok_or(Malformed("unknown flags"))
}
