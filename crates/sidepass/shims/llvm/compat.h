// Everything that differs between the supported versions of LLVM.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Attributes.h>

namespace sidepass::compat {

// Says that a function keeps no copy of a pointer.
#if LLVM_VERSION_MAJOR >= 21
constexpr auto no_capture = llvm::Attribute::Captures;
#else
constexpr auto no_capture = llvm::Attribute::NoCapture;
#endif

} // namespace sidepass::compat
