//! Reads what the compiler knows beyond a function's ops, and sets what the linker sees.

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Linkage, Property};

/// Notes each function's name, what is known of its result, and its hottest block's count.
pub struct Inspect;

impl Pass for Inspect {
    const INFO: Info = Info::new("inspect").stage(Stage::Late);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let mut note = func.qualified_name();
        let returned = func.find::<host::Return>().pop().map(|it| func.operands(it.op()).to_vec());
        if let Some(&[value]) = returned.as_deref() {
            let facts = cx.value_facts(func, value)?;
            note += &format!(" to {} zeros {:#x}", facts.unsigned_range.1, facts.zeros & 0xff);
        }
        if let Some(most) = cx.frequencies()?.iter().filter_map(|block| block.1.count).max() {
            note += &format!(" ran {most}");
        }
        cx.note(Anchor::Here, note);
        Ok(())
    }
}

/// Gives each function and global the properties that its name asks for, and notes the result.
pub struct Relink;

impl Pass for Relink {
    const INFO: Info = Info::new("relink").whole_unit();

    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        let mut all = [cx.functions()?, cx.globals()?].concat();
        all.sort_by_key(|it| it.name.clone());
        for symbol in all.into_iter().map(|it| it.symbol) {
            let property = match symbol.name().split('_').next() {
                Some("placed") => Property::Section { name: format!("own_{symbol}") },
                Some("weak") => Property::Linkage { linkage: Linkage::Weak },
                Some("private") => Property::Linkage { linkage: Linkage::Private },
                Some("public") => Property::Linkage { linkage: Linkage::Public },
                Some("kept") => Property::Attribute { name: "noinline".into(), is_set: true },
                _ => continue,
            };
            cx.set_property(&symbol, property)?;
            let now = cx.declaration(&symbol)?;
            cx.note(Anchor::Here, format!("{symbol} {:?} {:?}", now.linkage, now.section));
        }
        Ok(())
    }
}
