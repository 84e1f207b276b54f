// GCC's headers, in the order that they need.
#pragma once

// GCC's system.h poisons names that the standard headers use, so those come first.
#include <memory>
#include <unordered_set>

#include "../session.h"

// clang-format off
#include "gcc-plugin.h"
#include "plugin-version.h"
#include "backend.h"
#include "target.h"
#include "tree.h"
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "ssa.h"
#include "cgraph.h"
#include "context.h"
#include "pass_manager.h"
#include "diagnostic.h"
#include "opts.h"
#include "toplev.h"
#include "langhooks.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "tree-vector-builder.h"
#include "attribs.h"
#include "calls.h"
#include "builtins.h"
#include "varasm.h"
#include "except.h"
#include "cfganal.h"
#include "cfgcleanup.h"
#include "cfgloop.h"
#include "gimple-iterator.h"
#include "gimple-walk.h"
#include "gimplify.h"
#include "tree-cfg.h"
#include "tree-cfgcleanup.h"
#include "tree-dfa.h"
#include "tree-eh.h"
#include "tree-into-ssa.h"
#include "tree-ssa.h"
#include "tree-ssa-loop-manip.h"
#include "tree-ssa-loop-niter.h"
#include "tree-scalar-evolution.h"
#include "internal-fn.h"
#include "value-query.h"
#include "sreal.h"
#include "memmodel.h"
#include "ipa-utils.h"
#include "ipa-modref-tree.h"
#include "ipa-modref.h"
#include "debug.h"
#include "tree-iterator.h"
#include "c-family/c-pragma.h"
// clang-format on

#include "compat.h"

namespace sidepass {

using wire::Opcode;
namespace flag = wire::op_flags;

inline std::string text_of(tree identifier) {
    return identifier ? std::string(IDENTIFIER_POINTER(identifier), IDENTIFIER_LENGTH(identifier))
                      : "";
}

inline std::string bytes_of(tree string) {
    return {TREE_STRING_POINTER(string), size_t(TREE_STRING_LENGTH(string))};
}

inline std::optional<u64> constant_size(tree size) {
    if (size && tree_fits_uhwi_p(size)) return tree_to_uhwi(size);
    return std::nullopt;
}

// The value of an INTEGER_CST, extended by the sign of its type.
inline i128 value_of(tree constant) {
    wide_int bits = wi::to_wide(constant, 128);
    return i128(u128(u64(bits.elt(1))) << 64 | u64(bits.elt(0)));
}

inline tree int_constant(tree type, u128 bits) {
    HOST_WIDE_INT halves[] = {HOST_WIDE_INT(bits), HOST_WIDE_INT(bits >> 64)};
    return wide_int_to_tree(type, wide_int::from_array(halves, 2, 128));
}

// The IEEE encoding of a float or a double.
inline u64 encoding_of(tree constant) {
    unsigned char bytes[8] = {};
    int size = native_encode_expr(constant, bytes, sizeof bytes);
    u64 encoding = 0;
    for (int byte = 0; byte < size; byte++)
        encoding |= u64(bytes[BYTES_BIG_ENDIAN ? size - 1 - byte : byte]) << 8 * byte;
    return encoding;
}

inline tree float_constant(tree type, u64 encoding) {
    unsigned char bytes[8];
    int size = int_size_in_bytes(type);
    for (int byte = 0; byte < size; byte++)
        bytes[BYTES_BIG_ENDIAN ? size - 1 - byte : byte] = encoding >> 8 * byte;
    tree constant = native_interpret_expr(type, bytes, size);
    require(constant, "the target cannot hold a float constant");
    return constant;
}

inline wire::Location location_of(location_t location) {
    if (LOCATION_LOCUS(location) <= BUILTINS_LOCATION) return {};
    expanded_location place = expand_location(location);
    return {place.file ? place.file : "", u32(place.line), u32(place.column),
            get_pure_location(location)};
}

// A handle comes from a server, so it is checked against the line table.
inline location_t location_from(const wire::Location &location) {
    bool is_ordinary = location.handle <= line_table->highest_location;
    bool is_macro = location.handle >= LINEMAPS_MACRO_LOWEST_LOCATION(line_table) &&
                    location.handle <= MAX_LOCATION_T;
    return is_ordinary || is_macro ? location_t(location.handle) : UNKNOWN_LOCATION;
}

// Has GCC call a method of an object that lives to the end.
template <auto Method, class Listener> void on(plugin_event event, Listener *listener) {
    auto call = [](void *data, void *listener) {
        (static_cast<Listener *>(listener)->*Method)(data);
    };
    register_callback("sidepass", event, call, listener);
}

template <class Visit> void for_each_statement(Visit visit, function *body = cfun) {
    basic_block bb;
    FOR_EACH_BB_FN (bb, body)
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
            visit(gsi_stmt(at));
}

// Keeps trees alive from one pass to the next, when GCC collects garbage.
inline std::vector<tree> &roots() {
    static std::vector<tree> trees;
    return trees;
}

inline tree rooted(tree node) { return roots().emplace_back(node); }

} // namespace sidepass
