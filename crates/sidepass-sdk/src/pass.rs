//! The [`Pass`] trait.

use sidepass_ir::Module;
use sidepass_wire::{Event, TypeId};

use crate::{Context, Function, Info, Result};

/// A compiler pass. One value of it serves one unit, so its fields can gather facts.
///
/// Every hook is optional.
#[allow(unused_variables)]
pub trait Pass {
    /// Its name, where it runs and what it needs.
    const INFO: Info;

    /// Comes before any other hook. Without [`Events::UNIT`](crate::Events::UNIT), a unit that has nothing for the
    /// pass neither begins nor ends.
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Looks at one function, and may edit it.
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Looks at a whole file under `sidepass opt`, and may edit it. Afterwards, unless the stage
    /// is [`Stage::File`](crate::Stage::File), [`Pass::run`] sees each `host.func` in it.
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Looks at the whole unit, after the early stage and before inlining. It needs
    /// [`Info::whole_unit`]. It can open any function with [`Context::edit`], add and clone
    /// functions, and change globals.
    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Hears of an event that [`Info`] asked for.
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Chooses the order of a struct's fields, as its definition ends. It needs
    /// [`Info::lays_out`]. The answer lists the declared position of each field, from the lowest
    /// offset up; `None` leaves the struct alone.
    ///
    /// Accesses, `sizeof`, `offsetof`, initialisers and debug information follow the new order.
    /// The pass must see to it that the program cannot tell, and that all its units agree.
    fn layout(&mut self, ty: TypeId, cx: &mut Context) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    /// Comes after every other hook.
    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }
}

/// [`Pass`] without its constant, so that passes of different types fit in one list.
pub(crate) trait DynPass {
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()>;
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()>;
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()>;
    fn run_unit(&mut self, cx: &mut Context) -> Result<()>;
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()>;
    fn end_unit(&mut self, cx: &mut Context) -> Result<()>;
}

impl<P: Pass> DynPass for P {
    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        Pass::begin_unit(self, cx)
    }
    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        Pass::run(self, func, cx)
    }
    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        Pass::run_module(self, module, cx)
    }
    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        Pass::run_unit(self, cx)
    }
    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        let &Event::Layout { ty } = event else { return Pass::event(self, event, cx) };
        Pass::layout(self, ty, cx)?.map_or(Ok(()), |order| cx.reorder_fields(ty, order))
    }
    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        Pass::end_unit(self, cx)
    }
}
