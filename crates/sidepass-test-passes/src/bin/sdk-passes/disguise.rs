//! Takes the SDK at its word on which constants can be replaced.

use sidepass_sdk::prelude::*;

/// Computes at run time each integer constant that the compiler does not need as it is.
pub struct Disguise;

impl Pass for Disguise {
    const INFO: Info = Info::new("disguise").instruments();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let zero = cx.create_global(Global::new("zero", Constant::int(64, 0)))?;
        for old in func.all_ops().filter_map(|op| func.result(op)).collect::<Vec<_>>() {
            let (ty, Some(number)) = (func.type_of(old), func.constant(old)) else { continue };
            let mut uses: Vec<_> = func.uses(old).collect();
            uses.retain(|it| func.is_operand_replaceable(it.op, it.index));
            if uses.is_empty() || !matches!(ty.bits(), Some(8..=64)) {
                continue;
            }
            let mut at = func.at_start(func.entry());
            let address = at.address(&zero);
            let unknown = at.volatile_load(Type::I64, address);
            let sum = at.add(unknown, number);
            let new = at.resize(sum, ty);
            uses.iter().for_each(|it| func.set_operand(it.op, it.index, new));
            cx.applied(Anchor::Here, "disguised a constant");
        }
        Ok(())
    }
}
