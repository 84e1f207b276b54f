//! The shims number opcodes and flags as the dialect does.

use sidepass_ir::host::{Flags, Opcode};

const WIRE_H: &str = include_str!("../../../shims/wire.h");

/// The entries between the braces that follow `start`.
fn entries(start: &str) -> Vec<&'static str> {
    let body =
        WIRE_H.split_once(start).unwrap().1.split_once('{').unwrap().1.split_once('}').unwrap().0;
    body.split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty() && !entry.starts_with("Last"))
        .collect()
}

#[test]
fn opcodes_are_in_the_same_order() {
    let names: Vec<String> = Opcode::ALL.iter().map(|opcode| format!("{opcode:?}")).collect();
    assert_eq!(entries("enum class Opcode"), names);
}

#[test]
fn flags_have_the_same_bits() {
    let spell = |(name, flag): (&str, Flags)| {
        format!("{} = 1 << {}", name.replace('_', ""), flag.bits().ilog2())
    };
    let ours: Vec<String> = Flags::all().iter_names().map(spell).collect();
    assert_eq!(
        entries("namespace flag {").iter().map(|entry| entry.to_uppercase()).collect::<Vec<_>>(),
        ours
    );
}

#[test]
fn the_protocol_version_is_the_same() {
    assert!(WIRE_H.contains(&format!("protocol_version = {};", sidepass_wire::PROTOCOL_VERSION)));
}
