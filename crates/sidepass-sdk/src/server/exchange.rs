//! The text in which a module goes from `sidepass opt` to a user's binary and back.
//!
//! It is MLIR, in which each op's location is `fused[position, written location]`, so that
//! remarks point into the user's file and not into this text.

use sidepass_ir::text::{self, ParseError, PrintOptions};
use sidepass_ir::{AttrKind, Location, Module, Op, Pos};

/// The text of a module, whose locations it overwrites.
pub fn export_module(module: &mut Module) -> String {
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        let Pos { file, line, column } = module.pos(op);
        let (start, end) = ((line, column), (line, column));
        let pos = file.map_or(Location::Unknown, |file| Location::File { file, start, end });
        let parts =
            [module.intern_attr(AttrKind::Location(pos))].into_iter().chain(module.location(op));
        let both = module.intern_attr(AttrKind::Location(Location::Fused(None, parts.collect())));
        module.set_location(op, Some(both));
    }
    text::print(module, &PrintOptions::default())
}

/// Undoes [`export_module`].
pub fn import_module(text: &str) -> Result<Module, ParseError> {
    let mut module = sidepass_mlir::parse(text, "the text of a pass")?;
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        restore(&mut module, op);
    }
    Ok(module)
}

fn restore(module: &mut Module, op: Op) -> Option<()> {
    let AttrKind::Location(Location::Fused(_, parts)) = module.attr_kind(module.location(op)?)
    else {
        return None;
    };
    let pos = match *module.attr_kind(*parts.first()?) {
        AttrKind::Location(Location::File { file, start: (line, column), .. }) => {
            Pos { file: Some(file), line, column }
        }
        _ => Pos::default(),
    };
    module.set_location(op, parts.get(1).copied());
    module.set_pos(op, pos);
    Some(())
}
