//! The whole of the shims' `wire.h`: each message, and the table of ops.

use crate::op_rows::RELEASED;
use crate::{
    CallNode, Class, Declaration, Definition, Frequency, Header, NamedField, OP_ROWS, OpRow,
    OpTraits, PROTOCOL_VERSION, Reply, Request, Setup, Slot, SourceType, ValueFacts, Wire,
};

/// The whole text of `wire.h`.
pub fn cpp_header() -> String {
    let mut header = Header::default();
    // Answers are not reached from the messages that ask for them.
    let roots = [
        Request::cpp_type,
        Reply::cpp_type,
        Setup::cpp_type,
        Declaration::cpp_type,
        SourceType::cpp_type,
        CallNode::cpp_type,
        Definition::cpp_type,
        ValueFacts::cpp_type,
        Frequency::cpp_type,
        NamedField::cpp_type,
        OpTraits::cpp_type,
    ];
    for root in roots {
        root(&mut header);
    }
    let rows: String = OP_ROWS.iter().enumerate().map(row_text).collect();
    let known_flags: String = RELEASED.iter().map(|it| format!("(1u << {}) - 1, ", it.1)).collect();
    format!(
        "// Generated from the crate sidepass-wire, which documents each message.\n\
         #pragma once\n#include \"codec.h\"\n#include \"op_row.h\"\n\
         namespace sidepass::wire {{\n\
         constexpr u64 protocol_version = {PROTOCOL_VERSION};\n\
         {}\
         inline constexpr OpRow op_rows[] = {{\n{rows}}};\n\
         inline const OpRow &row_of(Opcode code) {{ return op_rows[size_t(code)]; }}\n\
         inline bool is_terminator(Opcode code) {{ return row_of(code).is_terminator; }}\n\
         inline bool is_arithmetic(Opcode code) {{ return row_of(code).is_arithmetic; }}\n\
         inline constexpr u32 flags_of_version[] = {{0, {known_flags}~0u}};\n\
         }}\n",
        header.into_text()
    )
}

fn row_text((number, row): (usize, &OpRow)) -> String {
    let since = 1 + RELEASED.iter().filter(|version| version.0 <= number).count();
    let range = |(least, most): (usize, usize)| format!("{{{least}, {}}}", most as u32);
    let successors = match row.class {
        Class::Terminator(least, most) => (least, most),
        _ => (0, 0),
    };
    format!(
        "{{{since}, {}, {}, {}, {}, {}, {}, Detail::tag_of<detail::{}>()}}, // {}\n",
        matches!(row.class, Class::Terminator(..)),
        matches!(row.class, Class::Leaf | Class::Arithmetic),
        row.traits.bits(),
        range(Slot::counts(row.rule.takes)),
        range(Slot::counts(row.rule.gives)),
        range(successors),
        row.detail.unwrap_or("None"),
        row.name,
    )
}
