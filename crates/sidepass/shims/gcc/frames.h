// Tells passes how much stack each function takes, just before GCC writes its assembly.
#pragma once

#include "program.h"

namespace sidepass {

struct Frames {
    Program &program;
    Session &session;

    void install() {
        on<&Frames::start>(PLUGIN_START_UNIT, this);
        on<&Frames::before_pass>(PLUGIN_PASS_EXECUTION, this);
    }

    // GCC then keeps the figures of -fstack-usage, and writes no file.
    void start(void *) { flag_stack_usage_info = true; }

    void before_pass(void *data) {
        const opt_pass &pass = *static_cast<opt_pass *>(data);
        if (pass.type != RTL_PASS || strcmp(pass.name, "final") != 0 || !cfun->su) return;
        wire::event::Frame frame{program.describe(cfun->decl)};
        frame.bytes = std::max<HOST_WIDE_INT>(current_function_static_stack_size, 0) +
                      constant_lower_bound(current_function_pushed_stack_size) +
                      current_function_dynamic_stack_size;
        frame.is_dynamic = current_function_has_unbounded_dynamic_stack_size;
        for (rtx_insn *instruction = get_insns(); instruction; instruction = NEXT_INSN(instruction))
            if (CALL_P(instruction)) frame.callees.push_back(callee_of(instruction));
        session.broadcast(wire::events::Frame, frame);
    }

    std::optional<std::string> callee_of(rtx_insn *instruction) {
        rtx call = PATTERN(instruction);
        if (GET_CODE(call) == PARALLEL) call = XVECEXP(call, 0, 0);
        if (GET_CODE(call) == SET) call = SET_SRC(call);
        if (GET_CODE(call) != CALL || !MEM_P(XEXP(call, 0))) return std::nullopt;
        tree decl = MEM_EXPR(XEXP(call, 0));
        rtx target = XEXP(XEXP(call, 0), 0);
        if (GET_CODE(target) == SYMBOL_REF) decl = SYMBOL_REF_DECL(target);
        cgraph_node *node =
            decl && TREE_CODE(decl) == FUNCTION_DECL ? cgraph_node::get(decl) : nullptr;
        if (node) return program.symbols.name_of(node->ultimate_alias_target()->decl);
        if (GET_CODE(target) == SYMBOL_REF) return targetm.strip_name_encoding(XSTR(target, 0));
        return std::nullopt;
    }
};

} // namespace sidepass
