// The unit of the LLVM shim that changes the program.

#include "apply.h"
#include "create.h"

namespace sidepass {

void check_script(const Edit &edit) { ApplicableCheck{edit}.run(); }

void apply_script(const Edit &edit) { Applier(edit).run(); }

std::unique_ptr<Additions> new_additions(Program &program) {
    return std::make_unique<Creator>(program);
}

} // namespace sidepass
