// The units that are built on first need. Each of these is null in a shim that lacks its unit.
#pragma once

#include <functional>

#include "program.h"

namespace sidepass {

// The setup, as sidepass put it on the command line. It is empty in a linker.
const std::string &setup_text();

// Takes what the front end has left in the module. Returns the events that it saw.
std::vector<wire::Event> read_front_end(Program &) __attribute__((weak));

Part *new_whole_unit(Program &) __attribute__((weak));

// Tells passes of each frame as Clang makes machine code, and then calls `finish`.
void watch_frames(Program &, Session &, std::function<void()> finish) __attribute__((weak));

} // namespace sidepass
