//! Makes a link fail unless all its objects were built under the same plan.
//!
//! Each object defines one symbol in a COMDAT group that is named after the plan, so two plans
//! define it twice. Each also refers to a mark of the units that it needs, which an object built
//! with no plan lacks. The guards keep the text valid when LTO joins that of several units.

use crate::{Plan, digest};

const CLASH: &str = "sidepass_objects_were_built_under_different_layout_plans";

pub fn assembly(plan: &Plan, position: usize, may_be_shared: bool) -> String {
    let (fingerprint, units) = (plan.fingerprint(), &plan.program.units);
    let mark = |position: usize| {
        let source = &units[position].source;
        let file = source
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        format!("sidepass_{file}_built_under_this_layout_plan_{}", digest(&(source, &fingerprint)))
    };
    let mut needs = units[position].needs.clone();
    // A shared library must link without the program that loads it.
    needs.extend(
        units.iter().position(|unit| unit.main).filter(|&main| main != position && !may_be_shared),
    );
    if plan.orders().is_empty() {
        needs.clear();
    }
    let references: String =
        needs.into_iter().map(|other| format!("\t.dc.a {}\n", mark(other))).collect();
    let own = mark(position);
    format!(
        ".ifndef .Lsidepass_plan_{fingerprint}\n\
         \t.set .Lsidepass_plan_{fingerprint}, 1\n\
         \t.pushsection .rodata.sidepass_plan,\"aG\",%progbits,sidepass_plan_{fingerprint},comdat\n\
         \t.globl {CLASH}\n\
         \t.hidden {CLASH}\n\
         {CLASH}: .byte 0\n\
         \t.popsection\n\
         .endif\n\
         .ifndef {own}\n\
         \t.pushsection .rodata.sidepass_unit,\"a\",%progbits\n\
         \t.weak {own}\n\
         \t.type {own}, %object\n\
         \t.size {own}, 1\n\
         {own}: .byte 0\n\
         \t.popsection\n\
         .endif\n\
         \t.pushsection .data.rel.ro.sidepass_needs,\"awR\",%progbits\n\
         \t.balign 8\n\
         {references}\
         \t.popsection"
    )
}
