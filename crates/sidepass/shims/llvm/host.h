// Clang as the session's host: it describes the unit, answers queries and reports errors.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include "function.h"

namespace sidepass {

// A diagnostic with no place.
class Message final : public DiagnosticInfo {
  public:
    Message(DiagnosticSeverity severity, const std::string &text)
        : DiagnosticInfo(getNextAvailablePluginDiagnosticKind(), severity), text(text) {}
    void print(DiagnosticPrinter &out) const override { out << text; }

  private:
    const std::string &text;
};

class LlvmHost final : public Host {
  public:
    explicit LlvmHost(Module &module) : program(module) {}

    Program program;
    Creator creator{program};
    // The function that a pass is running on.
    LlvmFunction *function = nullptr;

    wire::Unit unit() override {
        wire::Unit unit;
        unit.source = program.module.getSourceFileName();
        unit.host = "clang " LLVM_VERSION_STRING;
        if (auto line = MemoryBuffer::getFileAsStream("/proc/self/cmdline"))
            for (StringRef rest = (*line)->getBuffer(); !rest.empty();
                 rest = rest.split('\0').second)
                unit.command.push_back(rest.split('\0').first.str());
        unit.language = language();
        return unit;
    }

    void answer(const wire::Query &query, size_t, HostFunction *, Writer &out) override {
        query.visit([&](const auto &asked) { out.put(this->answer_to(asked)); });
    }

    void error(const wire::Location &place, const std::string &message,
               const std::vector<std::string> &notes) override {
        report(DS_Error, place, message);
        for (const std::string &note : notes)
            program.module.getContext().diagnose(Message(DS_Note, note));
    }

  private:
    struct Nothing {};

    // LLVM IR does not say, but only C++ has mangled names.
    std::string language() const {
        auto is_mangled = [](const GlobalValue &global) {
            return global.getName().starts_with("_Z");
        };
        StringRef extension = StringRef(program.module.getSourceFileName()).rsplit('.').second;
        if (any_of(program.module, is_mangled) ||
            is_contained({"cc", "cpp", "cxx", "c++", "C", "ii"}, extension))
            return "C++";
        return extension == "c" || extension == "i" ? "C" : "";
    }

    // Of LLVM's diagnostics, this is the one that Clang shows with its source line. It needs a
    // function, whose own place Clang takes if it gets no other.
    void report(DiagnosticSeverity severity, const wire::Location &place,
                const std::string &message) {
        Module &module = program.module;
        LLVMContext &context = module.getContext();
        if (!function && (place.line == 0 || module.empty()))
            return context.diagnose(Message(
                severity, place.line == 0
                              ? message
                              : place.file + ":" + std::to_string(place.line) + ": " + message));
        DebugLoc where;
        if (place.line != 0) {
            Metadata *file = DIFile::get(context, place.file, "");
            where = DILocation::get(context, place.line, place.column,
                                    DILexicalBlockFile::get(context, file, file, 0));
        }
        context.diagnose(DiagnosticInfoUnsupported(function ? function->function : *module.begin(),
                                                   message, where, severity));
    }

    LlvmFunction &current() const {
        require(function, "that can be asked only about the function that the pass is running on");
        return *function;
    }

    std::vector<u8> answer_to(const wire::query::MayAlias &asked) {
        std::vector<u8> answers;
        for (auto [access, other] : asked.pairs)
            answers.push_back(current().may_alias(access, other));
        return answers;
    }
    bool answer_to(const wire::query::MayPointTo &asked) {
        Value *variable = current().locals.slot(asked.symbol);
        if (!variable && current().locals.describe(asked.symbol)) return false;
        return current().may_share_object(current().pointer_with(asked.value),
                                          variable ? variable : &program.find(asked.symbol));
    }
    bool answer_to(const wire::query::MayShareObject &asked) {
        return current().may_share_object(current().pointer_with(asked.first),
                                          current().pointer_with(asked.second));
    }
    wire::Declaration answer_to(const wire::query::Describe &asked) {
        auto local = function ? function->locals.describe(asked.symbol) : std::nullopt;
        return local ? *local : program.describe(program.find(asked.symbol));
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Locals &) {
        return current().locals.all();
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Globals &) {
        return program.globals();
    }
    std::optional<wire::Constant> answer_to(const wire::query::Initializer &asked) {
        return program.initializer(program.find(asked.symbol));
    }
    wire::SourceType answer_to(const wire::query::Type &asked) {
        return program.types.describe(asked.ty);
    }
    std::vector<wire::CallNode> answer_to(const wire::query::CallGraph &) {
        return program.call_graph();
    }

    std::string answer_to(const wire::query::DeclareFunction &asked) {
        return creator.declare(asked), asked.name;
    }
    std::string answer_to(const wire::query::CreateGlobal &asked) {
        return creator.global(asked.global);
    }
    std::string answer_to(const wire::query::CreateLocal &asked) {
        return current().locals.create(asked.name, creator.bytes_type(asked.size),
                                       SourceTypes::alignment(asked.align));
    }
    Nothing answer_to(const wire::query::CreateConstructor &asked) {
        return creator.constructor(asked), Nothing{};
    }
    wire::TypeId answer_to(const wire::query::CreateType &asked) {
        return program.types.create(asked.shape);
    }
    wire::TypeId answer_to(const wire::query::CreateStruct &asked) {
        return program.types.create_struct(asked.name, asked.members);
    }
    Nothing answer_to(const wire::query::Definition &) {
        throw Refusal{"only GCC can tell a struct's definition"};
    }
    Nothing answer_to(const wire::query::ReorderFields &) {
        throw Refusal{"only GCC can reorder fields"};
    }
    Nothing answer_to(const wire::query::AppendAssembly &) {
        throw Refusal{"only GCC can add assembly"};
    }
    Nothing answer_to(const wire::query::Diagnose &asked) {
        return report(asked.is_error ? DS_Error : DS_Warning, asked.location, asked.message),
               Nothing{};
    }
};

} // namespace sidepass
