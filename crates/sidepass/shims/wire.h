// The messages between a shim and a server. sidepass-wire defines the same ones, and documents
// them.
#pragma once

#include "codec.h"

// One message to a line reads best beside the Rust definitions.
// clang-format off
namespace sidepass::wire {

constexpr u64 protocol_version = 1;

// ---- Functions and scripts: function.rs

enum class Opcode : u8 {
    Func, Const, Undef, Address, String, Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl,
    LShr, AShr, SMin, SMax, UMin, UMax, FAdd, FSub, FMul, FDiv, Compare, Select, Copy, ZeroExtend,
    SignExtend, Truncate, PtrToInt, IntToPtr, Offset, TrailingZeros, LeadingZeros, Load, Store,
    Kill, Hide, SpeculativeLoad, VectorEq, MaskAll, MaskFirstClear, Call, Opaque, Br, CondBr,
    Switch, Dispatch, Return, Resume, Unreachable, Last = Unreachable
};

inline bool is_terminator(Opcode code) { return code >= Opcode::Br; }

// Whether an op of the snapshot can be given a new value by step::Redefine.
inline bool is_arithmetic(Opcode code) {
    return code >= Opcode::Const && code < Opcode::Load;
}

namespace flag {
enum : u32 {
    Reads = 1 << 0,
    Writes = 1 << 1,
    MayTrap = 1 << 2,
    MayThrow = 1 << 3,
    MayNotReturn = 1 << 4,
    NoSignedWrap = 1 << 5,
    NoUnsignedWrap = 1 << 6,
    InBounds = 1 << 7,
    Volatile = 1 << 8,
    Atomic = 1 << 9,
    Implicit = 1 << 10,
    StartsBlock = 1 << 11,
    EndsBlock = 1 << 12,
    ResultInMemory = 1 << 13,
    Likely = 1 << 14,
    Unlikely = 1 << 15,
    DeclaredInline = 1 << 16,
    AlwaysInline = 1 << 17,
    NeverInline = 1 << 18,
    Sanitized = 1 << 19,
    OptimizeSize = 1 << 20,
    NoInstrument = 1 << 21,
    BigEndian = 1 << 22,
    Artificial = 1 << 23,
};
}

enum class Predicate : u8 { Eq, Ne, Ult, Uge, Ugt, Ule, Slt, Sge, Sgt, Sle, Last = Sle };
enum class EdgeKind : u8 { Normal, Fixed, Abnormal, Last = Abnormal };

namespace ty {
struct Int { u32 bits; FIELDS(bits) };
struct Ptr {};
struct F32 {};
struct F64 {};
struct Vector { u32 lanes, bits; FIELDS(lanes, bits) };
struct Opaque { u32 name; FIELDS(name) };
}
using Ty = OneOf<ty::Int, ty::Ptr, ty::F32, ty::F64, ty::Vector, ty::Opaque>;

struct Case { u128 low, high; u32 successor; FIELDS(low, high, successor) };

namespace detail {
struct None {};
struct Bits { u128 bits; FIELDS(bits) };
struct Bytes { std::string bytes; FIELDS(bytes) };
struct Symbol { u32 name; FIELDS(name) };
struct What { u32 name; FIELDS(name) };
struct Cases { std::vector<Case> cases; FIELDS(cases) };
struct Edges { std::vector<EdgeKind> kinds; FIELDS(kinds) };
}
using Detail = OneOf<detail::None, detail::Bits, detail::Bytes, detail::Symbol, Predicate,
                            detail::What, detail::Cases, detail::Edges>;

struct Site { u32 file = 0, line = 0, column = 0; u64 handle = 0; FIELDS(file, line, column, handle) };
struct Def { u32 value; Ty ty; FIELDS(value, ty) };

struct Op {
    Opcode code = Opcode::Opaque;
    u32 flags = 0, block = 0;
    std::vector<Def> results;
    std::vector<u32> operands, successors;
    Detail detail;
    Site site;
    FIELDS(code, flags, block, results, operands, successors, detail, site)
};

struct Snapshot {
    std::vector<std::string> new_strings;
    std::string symbol, name;
    Site site;
    u32 flags = 0, pointer_bits = 0, vector_bytes = 0, page_bytes = 0;
    std::optional<Ty> result;
    std::vector<std::vector<Def>> blocks;
    std::vector<Op> ops;
    std::vector<u32> pinned;
    FIELDS(new_strings, symbol, name, site, flags, pointer_bits, vector_bytes, page_bytes, result,
           blocks, ops, pinned)
};

struct Spot { u32 block; std::optional<u32> before, located_at; FIELDS(block, before, located_at) };
struct Branch { u32 target; std::vector<u32> args; FIELDS(target, args) };

namespace step {
struct Insert { Spot spot; Op op; FIELDS(spot, op) };
struct Move { Spot spot; u32 op; bool follows; FIELDS(spot, op, follows) };
struct Copy { Spot spot; u32 op; std::vector<Def> results; FIELDS(spot, op, results) };
struct Redefine { Spot spot; u32 op, value; FIELDS(spot, op, value) };
struct SetOperand { u32 op, index, value; FIELDS(op, index, value) };
struct SetBranch { u32 op, index; Branch branch; FIELDS(op, index, branch) };
struct Terminate { Spot spot; Op op; std::vector<Branch> branches; FIELDS(spot, op, branches) };
}
using Step = OneOf<step::Insert, step::Move, step::Copy, step::Redefine, step::SetOperand,
                          step::SetBranch, step::Terminate>;

struct Script {
    std::vector<std::string> symbols;
    u32 new_blocks, new_values;
    std::vector<std::pair<u32, Def>> new_args;
    std::optional<u32> unwind_block;
    std::vector<Step> steps;
    std::vector<u32> erased_ops, dead_blocks;
    bool changes_values;
    FIELDS(symbols, new_blocks, new_values, new_args, unwind_block, steps, erased_ops, dead_blocks,
           changes_values)
};

// ---- The program around a function: program.rs

struct Location {
    std::string file;
    u32 line = 0, column = 0;
    u64 handle = 0;
    FIELDS(file, line, column, handle)
    std::string text() const { return file + ":" + std::to_string(line) + ":" + std::to_string(column); }
};

struct Unit {
    std::string source, host, language;
    std::vector<std::string> command;
    bool is_link_time = false, is_whole_program = false;
    FIELDS(source, host, language, command, is_link_time, is_whole_program)
};

using TypeId = u32;

struct Field {
    std::string name;
    TypeId ty = 0;
    std::optional<u64> bit_offset;
    std::optional<u32> bit_width;
    u64 align = 0;
    bool is_volatile = false;
    Location location;
    FIELDS(name, ty, bit_offset, bit_width, align, is_volatile, location)
};

namespace shape {
struct Void {};
struct Integer { u32 bits; bool is_signed; FIELDS(bits, is_signed) };
struct Float { u32 bits; FIELDS(bits) };
struct Pointer { TypeId to; FIELDS(to) };
struct Array { TypeId element; std::optional<u64> count; FIELDS(element, count) };
struct Vector { TypeId element; u64 lanes; FIELDS(element, lanes) };
struct Function { TypeId result; std::vector<TypeId> params; bool variadic; FIELDS(result, params, variadic) };
struct Struct { std::vector<Field> members; FIELDS(members) };
struct Union { std::vector<Field> members; FIELDS(members) };
struct Enum { std::vector<std::pair<std::string, i128>> values; FIELDS(values) };
struct Other {};
}
using Shape = OneOf<shape::Void, shape::Integer, shape::Float, shape::Pointer, shape::Array,
                           shape::Vector, shape::Function, shape::Struct, shape::Union, shape::Enum,
                           shape::Other>;

namespace qualifier {
enum : u32 { Const = 1, Volatile = 2, Restrict = 4, Atomic = 8 };
}

struct SourceType {
    std::string name;
    Shape shape;
    std::optional<u64> size;
    u64 align = 1;
    u32 qualifiers = 0;
    Location location;
    FIELDS(name, shape, size, align, qualifiers, location)
};

struct Constant;
// Deeper initialisers are sent as Unknown.
constexpr int max_constant_depth = 100;
namespace constant {
struct Int { u32 bits; i128 value; FIELDS(bits, value) };
struct Float { u32 bits; u64 encoding; FIELDS(bits, encoding) };
struct Bytes { std::string bytes; FIELDS(bytes) };
struct String { std::string bytes; FIELDS(bytes) };
struct Address { std::string symbol; i128 offset; FIELDS(symbol, offset) };
struct Null {};
struct Zeros { u64 size, align; FIELDS(size, align) };
struct Aggregate { std::vector<Constant> members; FIELDS(members) };
struct Unknown {};
}
struct Constant {
    OneOf<constant::Int, constant::Float, constant::Bytes, constant::String, constant::Address,
                 constant::Null, constant::Zeros, constant::Aggregate, constant::Unknown> value;
    FIELDS(value)
};

enum class DeclKind : u8 { Function, Global, Local, Parameter, Other, Last = Other };

namespace decl_flag {
enum : u32 {
    Defined = 1, Public = 2, ReadOnly = 4, ThreadLocal = 8, Artificial = 16, System = 32,
    InMemory = 64, AddressTaken = 128, DeclaredInline = 256
};
}

struct Declaration {
    std::string symbol, name;
    DeclKind kind = DeclKind::Other;
    std::optional<TypeId> ty;
    std::optional<u64> size;
    u32 flags = 0;
    std::vector<std::pair<std::string, std::vector<Constant>>> attributes;
    Location location;
    FIELDS(symbol, name, kind, ty, size, flags, attributes, location)
};

struct Global {
    std::string name;
    std::optional<Constant> contents;
    u32 flags;
    std::optional<std::string> section;
    FIELDS(name, contents, flags, section)
};

struct CallNode {
    Declaration function;
    std::vector<std::pair<std::optional<std::string>, Location>> calls;
    FIELDS(function, calls)
};

// ---- C as it was parsed: syntax.rs

enum class NodeKind : u8 {
    Other, Integer, Local, Global, Field, Index, Dereference, AddressOf, Convert, Offset, Step,
    Equality, Order, Add, Multiply, Assign, Call, Choose, Sequence, Loop, Aggregate, Element, Define,
    Function, Attribute, Asm, Subtract, Negate
};
enum class ObservationKind : u8 { Definition, SizeOf, Conversion, AddressOf, Relation, Arithmetic };

struct Span { u32 file, line, column, end_line, end_column; FIELDS(file, line, column, end_line, end_column) };
struct Observation { ObservationKind kind; TypeId ty, other; Span span; FIELDS(kind, ty, other, span) };

struct Node {
    NodeKind kind;
    TypeId ty;
    std::vector<u32> operands;
    i128 value;
    std::string text;
    u32 flags;
    Span span;
    FIELDS(kind, ty, operands, value, text, flags, span)
};

struct Syntax {
    std::vector<std::string> files;
    std::vector<Node> nodes;
    std::vector<Observation> observations;
    FIELDS(files, nodes, observations)
};

namespace layout_flag {
enum : u32 { System = 1, Packed = 2, Aligned = 4, ForeignAbi = 8 };
}

struct Definition { TypeId ty; std::string tag; u32 flags; FIELDS(ty, tag, flags) };

// ---- Events: program.rs

namespace event {
struct Include { std::string file; FIELDS(file) };
struct Type { TypeId ty; FIELDS(ty) };
struct Declared { Declaration declaration; FIELDS(declaration) };
struct ParsedFunction { Declaration declaration; FIELDS(declaration) };
struct Pragma { std::string name; std::vector<std::string> tokens; Location location; FIELDS(name, tokens, location) };
struct Attribute {
    std::string name;
    std::vector<Constant> args;
    std::string subject;
    Location location;
    FIELDS(name, args, subject, location)
};
struct BeforeIpa {};
struct AfterIpa {};
struct BeforeAllPasses { std::string function; FIELDS(function) };
struct AfterAllPasses { std::string function; FIELDS(function) };
struct BeforePass { std::string pass; std::optional<std::string> function; FIELDS(pass, function) };
struct AfterPass { std::string pass; std::optional<std::string> function; FIELDS(pass, function) };
struct ParsedUnit {};
struct Layout { TypeId ty; FIELDS(ty) };
}
using Event = OneOf<event::Include, event::Type, event::Declared, event::ParsedFunction,
                           event::Pragma, event::Attribute, event::BeforeIpa, event::AfterIpa,
                           event::BeforeAllPasses, event::AfterAllPasses, event::BeforePass,
                           event::AfterPass, Syntax, event::ParsedUnit, event::Layout>;

// ---- The setup of a compile: manifest.rs and setup.rs

enum class Relation : u8 { Before, After, Instead, Last = Instead };

namespace placement {
struct Early {};
struct Loop {};
struct Late {};
struct Unit {};
struct Gcc { Relation relation; std::string pass; u32 instance; FIELDS(relation, pass, instance) };
struct Events {};
struct File {};
}
using Placement = OneOf<placement::Early, placement::Loop, placement::Late, placement::Unit,
                               placement::Gcc, placement::Events, placement::File>;

namespace wants {
enum : u32 { LoopsOnly = 1, Layout = 2 };
}

namespace events {
enum : u32 {
    Unit = 1, Include = 2, Type = 4, Declaration = 8, ParsedFunction = 16, Ipa = 32, AllPasses = 64,
    EachPass = 128, Syntax = 256
};
}

struct PassSetup {
    std::string name;
    u64 server;
    Placement placement;
    u32 wants, events;
    std::vector<std::pair<std::string, std::string>> pragmas;
    std::vector<std::string> attributes;
    std::vector<std::pair<std::string, std::string>> options;
    std::vector<std::string> functions, skip_functions;
    FIELDS(name, server, placement, wants, events, pragmas, attributes, options, functions, skip_functions)
};

enum class OnError : u8 { Fail, Skip, Last = Skip };

struct Setup {
    std::vector<std::string> servers;
    std::vector<PassSetup> passes;
    u64 timeout_ms;
    OnError on_error;
    bool verify, stats;
    std::optional<std::string> recordings;
    FIELDS(servers, passes, timeout_ms, on_error, verify, stats, recordings) // The rest is for servers.
};

// ---- The conversation: message.rs

namespace request {
struct Hello { u64 version; std::string setup; Unit unit; FIELDS(version, setup, unit) };
struct BeginUnit { u64 pass; FIELDS(pass) };
struct Function { u64 pass; Snapshot snapshot; FIELDS(pass, snapshot) };
struct Notify { u64 pass; Event event; FIELDS(pass, event) };
struct EndUnit { u64 pass; FIELDS(pass) };
struct Applied { u64 pass; FIELDS(pass) };
}
using Request = OneOf<request::Hello, request::BeginUnit, request::Function, request::Notify,
                             request::EndUnit, request::Applied>;

namespace query {
struct MayAlias { std::vector<std::pair<u32, u32>> pairs; FIELDS(pairs) };
struct MayPointTo { u32 value; std::string symbol; FIELDS(value, symbol) };
struct MayShareObject { u32 first, second; FIELDS(first, second) };
struct Describe { std::string symbol; FIELDS(symbol) };
struct Locals {};
struct Globals {};
struct Initializer { std::string symbol; FIELDS(symbol) };
struct Type { TypeId ty; FIELDS(ty) };
struct CallGraph {};
struct DeclareFunction { std::string name; std::vector<Ty> params; std::optional<Ty> result; FIELDS(name, params, result) };
struct CreateGlobal { Global global; FIELDS(global) };
struct CreateLocal { std::string name; u64 size, align; FIELDS(name, size, align) };
struct CreateConstructor { std::string callee; std::vector<Constant> args; u32 priority; FIELDS(callee, args, priority) };
struct CreateType { Shape shape; FIELDS(shape) };
struct CreateStruct { std::string name; std::vector<Field> members; FIELDS(name, members) };
struct Diagnose { bool is_error; Location location; std::string message; FIELDS(is_error, location, message) };
struct Definition { TypeId ty; FIELDS(ty) };
struct ReorderFields { TypeId ty; std::vector<u64> order; FIELDS(ty, order) };
struct AppendAssembly { std::string text; FIELDS(text) };
}
using Query = OneOf<query::MayAlias, query::MayPointTo, query::MayShareObject, query::Describe,
                           query::Locals, query::Globals, query::Initializer, query::Type,
                           query::CallGraph, query::DeclareFunction, query::CreateGlobal,
                           query::CreateLocal, query::CreateConstructor, query::CreateType,
                           query::CreateStruct, query::Diagnose, query::Definition,
                           query::ReorderFields, query::AppendAssembly>;

namespace reply {
struct Failed { std::string what; std::vector<std::string> notes; std::optional<Location> location; FIELDS(what, notes, location) };
struct Done {};
struct Skipped { std::string reason; FIELDS(reason) };
}
using Reply = OneOf<reply::Failed, reply::Done, reply::Skipped, Script, Query>;

} // namespace sidepass::wire
