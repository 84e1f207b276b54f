//! Gives old ops other operands, in the ways that a shim could lose or misplace.

use sidepass_sdk::Copies;
use sidepass_sdk::prelude::*;

/// Edits each function as its name asks.
#[derive(Default)]
pub struct Retarget {
    call_sites: Vec<Location>,
}

impl Pass for Retarget {
    const INFO: Info = Info::new("retarget").stage(Stage::Loop);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (call, entry) = (func.find::<host::Call>().pop().ok_or("no call"), func.entry());
        let name = func.name().to_owned();
        match name.as_str() {
            "change_after_copying" => {
                let call = call?;
                func.after(call).copy(call, &mut Copies::default());
                let seven = func.before(call).int(Type::I32, 7);
                func.set_operand(call, 0, seven);
            }
            "devirtualize" => {
                let call = call?;
                let mut at = func.before(call);
                let (callee, five) = (at.address(&Symbol::new("pair")), at.int(Type::I32, 5));
                func.set_operand(call, 0, callee);
                func.set_operand(call, 1, five);
            }
            "rebase" => {
                let first = func.find::<host::Address>()[0].op();
                let second = func.at_start(entry).address(&Symbol::new("second"));
                func.replace_uses(func.result(first).ok_or("no address")?, second);
            }
            "refused" => {
                let (address, mut at) = (func.params()[0], func.at_start(entry));
                let too_narrow = at.byte_vector(2);
                at.load(too_narrow, address);
            }
            "warned" => self.call_sites.push(func.location(call?)),
            _ => return Ok(()),
        }
        cx.applied(Anchor::Here, name);
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        for site in &self.call_sites {
            cx.warning(site, "a call");
        }
        Ok(())
    }
}
