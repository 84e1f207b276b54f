//! `struct-profile`: makes a program count its objects, and the uses of their fields.

use rustc_hash::FxHashMap;
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Shape, TypeId, UseKind};
use sidepass_sdk::syntax::LayoutFlags;

use crate::gather::records::Types;
use crate::profile::COUNTERS;

/// Calls the run time before each use of a field of one of the program's own structs.
#[derive(Default)]
pub struct StructProfile {
    /// What the run time is told of each struct.
    descriptions: FxHashMap<TypeId, String>,
}

impl Pass for StructProfile {
    const INFO: Info = Info::new("struct-profile")
        .summary("Counts live structs and the uses of their fields, for `sidepass layout` (GCC, C)")
        .stage(Stage::Early)
        .instruments()
        .events(Events::TYPE)
        .runtime(include_str!("profile.c"));

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        let unit = cx.unit();
        if !unit.host.starts_with("gcc") {
            cx.error(Anchor::Here, "struct-profile needs GCC");
        } else if unit.language != "C" && !unit.is_link_time {
            cx.missed(Anchor::Here, "struct-profile did nothing here, as it works only on C");
        }
        Ok(())
    }

    // Under -flto, the types lose what their ids are made of before any function is seen.
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        let &Event::Type { ty } = event else { return Ok(()) };
        let is_c = cx.unit().language == "C";
        let own = cx.definition(ty).ok().filter(|it| !it.flags.contains(LayoutFlags::SYSTEM));
        let Some(definition) = own.filter(|_| is_c) else { return Ok(()) };
        let described = cx.source_type(ty)?;
        if let (Shape::Struct { fields }, Some(size)) = (described.shape, described.size) {
            let (id, counters) = (Types::default().record_id(ty, cx)?, COUNTERS * fields.len());
            self.descriptions.insert(definition.ty, format!("{size} {counters} {}", id.0));
        }
        Ok(())
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        if self.descriptions.is_empty() {
            return Ok(());
        }
        let mut counted = 0;
        for used in cx.field_uses(func)? {
            let Some(description) = self.descriptions.get(&used.ty) else { continue };
            if func.flags(used.op).contains(Flags::STARTS_BLOCK) || !func.is_usable(used.object) {
                cx.missed(used.op, "the use of a field is tied to setjmp");
                continue;
            }
            let hook =
                cx.declare("sidepass_struct_use", &[Type::PTR, Type::I32, Type::PTR], None)?;
            let counter = match used.kind {
                UseKind::Read => 0,
                UseKind::Write => 1,
                UseKind::Address => 2,
            };
            let counter = COUNTERS * used.field + counter;
            func.before(used.op).call_with(&hook, &[description, &counter, &used.object]);
            counted += 1;
        }
        if counted > 0 {
            cx.applied(Anchor::Here, format!("uses of fields that are counted: {counted}"));
        }
        Ok(())
    }
}
