// What the unit edit.cc gives the rest of the shim.
#pragma once

#include "locals.h"
#include "numbered.h"

namespace sidepass {

// A script, with all that it refers to.
struct Edit {
    Program &program;
    Locals &locals;
    Function &function;
    Numbered &numbered;
    const wire::Script &script;
};

// Throws a Refusal for a script that LLVM cannot apply, while nothing has changed yet.
void check_script(const Edit &);

void apply_script(const Edit &);

// The attribute of a function that no pass is to see.
constexpr const char *made_by_a_pass = "sidepass-constructor";

// Answers the queries that add to the program.
struct Additions {
    virtual ~Additions() = default;
    // Returns false if the query is of another kind. `locals` is null outside a function.
    virtual bool answer(const wire::Query &, Locals *locals, Writer &) = 0;
    // Keeps the new globals even if no code uses them. It copies a list, so it runs once a stage.
    virtual void keep_globals() = 0;
    // At -O0 nothing else would.
    virtual void drop_unused_literals() = 0;
};
std::unique_ptr<Additions> new_additions(Program &);

} // namespace sidepass
