// The units that are built on first need. Each of these is null in a shim that lacks its unit.
#pragma once

#include "program.h"

namespace sidepass {

Part *new_front_end(Program &, Session &) __attribute__((weak));
Part *new_whole_unit(Program &, Session &) __attribute__((weak));

} // namespace sidepass
