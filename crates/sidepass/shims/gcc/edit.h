// What the unit edit.cc gives the rest of the shim.
#pragma once

#include "numbered.h"
#include "program.h"

namespace sidepass {

// Throws a Refusal for a script that GCC cannot apply, while nothing has changed yet.
void check_script(Program &, const Numbered &, const wire::Script &);

// If GCC rejects the result, the compile ends with the error `blame`.
void apply_script(Program &, Numbered &, const wire::Script &, const std::string &blame);

void verify_function();

// Gives the current function's calls the virtual operands that they need, now that an edit has made
// some function less pure than they say.
void refresh_calls(const Program &);

// Answers the queries that add to the program.
struct Additions : Part {
    // Building a function changes the current one, so this waits for a moment between functions.
    virtual void build_constructors() = 0;
};
Additions *new_additions(Program &);

} // namespace sidepass
