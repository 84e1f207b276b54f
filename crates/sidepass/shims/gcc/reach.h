// The functions that some others may call, directly or not.
#pragma once

#include "gcc.h"

namespace sidepass {

class Reach {
  public:
    // Gives the function from which to search, or null.
    using Root = cgraph_node *(*)(cgraph_node *);

    explicit Reach(Root root_of) : root_of(root_of) {}

    bool contains(tree decl) {
        if (std::exchange(searched_in, symtab->state) != symtab->state) search();
        return uids.count(DECL_UID(decl)) || uids.count(DECL_UID(DECL_ORIGIN(decl)));
    }

  private:
    Root root_of;
    std::unordered_set<unsigned> uids;
    symtab_state searched_in = PARSING;

    void search() {
        std::vector<cgraph_node *> pending;
        cgraph_node *node;
        FOR_EACH_FUNCTION (node)
            if (cgraph_node *root = root_of(node)) pending.push_back(root);
        while (!pending.empty()) {
            node = pending.back();
            pending.pop_back();
            if (!uids.insert(DECL_UID(node->decl)).second) continue;
            for (cgraph_edge *call = node->callees; call; call = call->next_callee)
                pending.push_back(call->callee->ultimate_alias_target());
        }
    }
};

inline cgraph_node *resolver_of(cgraph_node *node) {
    return node->ifunc_resolver && node->analyzed ? node->get_alias_target() : nullptr;
}

inline bool has_transaction(function *body) {
    bool has = false;
    for_each_statement(
        [&](gimple *statement) {
            tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : nullptr;
            has |= gimple_code(statement) == GIMPLE_TRANSACTION ||
                   (callee && fndecl_built_in_p(callee, BUILT_IN_TM_START));
        },
        body);
    return has;
}

inline cgraph_node *if_transactional(cgraph_node *node) {
    function *body = DECL_STRUCT_FUNCTION(node->decl);
    tree attributes = TYPE_ATTRIBUTES(TREE_TYPE(node->decl));
    bool is_marked = node->tm_clone || lookup_attribute_by_prefix("transaction_", attributes);
    return is_marked || (body && body->cfg && has_transaction(body)) ? node : nullptr;
}

} // namespace sidepass
