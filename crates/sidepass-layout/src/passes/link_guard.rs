//! Makes a link fail unless all its objects were built under the same plan.
//!
//! Each object defines one symbol in a COMDAT group that is named after the plan, so two plans
//! define it twice. Each also refers to a mark of the units that it needs and of `main`, which an
//! object built with no plan lacks. The guards keep the text valid when LTO joins that of several units.

use sidepass_sdk::prelude::*;

use crate::{Plan, digest};

/// Every planned object defines this, unless it holds only LTO's code.
pub const CLASH: &str = "sidepass_objects_were_built_under_different_layout_plans";
/// Such an object defines a symbol that starts with this.
pub const LTO_MARK: &str = "sidepass_planned_";
/// An object defines this if its plan takes its public symbols to have no other users.
pub const CLOSED: &str = "sidepass_layout_plan_is_closed";

pub fn add(plan: &Plan, position: usize, cx: &mut Context) -> Result<()> {
    let has_flag = |is_such: fn(&str) -> bool| cx.unit().command.iter().any(|flag| is_such(flag));
    // CMake and libtool say so when an object is for a shared library.
    let is_shared = has_flag(|flag| {
        flag.starts_with("-D") && (flag.ends_with("_EXPORTS") || flag.ends_with(" PIC"))
    });
    let may_be_shared = has_flag(|flag| flag.eq_ignore_ascii_case("-fpic"));
    if has_flag(|flag| flag.starts_with("-flto")) {
        let name = format!("{LTO_MARK}{}", digest(&plan.program.units[position].source));
        cx.create_global(
            Global::new(name, Constant::int(8, 0)).with(DeclFlags::PUBLIC | DeclFlags::READ_ONLY),
        )?;
    }
    let needs_main = !may_be_shared || (!is_shared && !plan.program.closed.is_empty());
    cx.append_assembly(assembly(plan, position, needs_main))
}

/// What each unit with a `main` defines, and the others refer to.
pub fn main_mark(plan: &Plan) -> String {
    format!("sidepass_main_built_under_this_layout_plan_{}", plan.fingerprint())
}

fn assembly(plan: &Plan, position: usize, needs_main: bool) -> String {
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
    let mut needs: Vec<String> = units[position].needs.iter().map(|&other| mark(other)).collect();
    needs.extend((needs_main && units.iter().any(|unit| unit.main)).then(|| main_mark(plan)));
    let mut marks = vec![mark(position)];
    marks.extend(units[position].main.then(|| main_mark(plan)));
    if plan.orders().is_empty() {
        needs.clear();
    } else if !plan.program.closed.is_empty() {
        marks.push(CLOSED.into());
    }
    let references: String = needs.iter().map(|mark| format!("\t.dc.a {mark}\n")).collect();
    let definition = |mark: &String| {
        format!(
            ".ifndef {mark}\n\
             \t.pushsection .rodata.sidepass_unit,\"a\",%progbits\n\
             \t.weak {mark}\n\
             \t.type {mark}, %object\n\
             \t.size {mark}, 1\n\
             {mark}: .byte 0\n\
             \t.popsection\n\
             .endif\n"
        )
    };
    let definitions: String = marks.iter().map(definition).collect();
    format!(
        ".ifndef .Lsidepass_plan_{fingerprint}\n\
         \t.set .Lsidepass_plan_{fingerprint}, 1\n\
         \t.pushsection .rodata.sidepass_plan,\"aG\",%progbits,sidepass_plan_{fingerprint},comdat\n\
         \t.globl {CLASH}\n\
         \t.hidden {CLASH}\n\
         {CLASH}: .byte 0\n\
         \t.popsection\n\
         .endif\n\
         {definitions}\
         \t.pushsection .data.rel.ro.sidepass_needs,\"awR\",%progbits\n\
         \t.balign 8\n\
         {references}\
         \t.popsection"
    )
}
