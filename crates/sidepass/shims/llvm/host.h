// Clang as the session's host: it describes the unit, answers queries and reports errors.
#pragma once

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>

#include "function.h"
#include "sanitizers.h"
#include "uninstrumented.h"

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
    explicit LlvmHost(Module &module) : program(module) {
        program.is_sanitized = is_sanitized(module, command);
    }

    Program program;
    std::unique_ptr<Additions> additions = new_additions(program);
    std::vector<std::unique_ptr<Part>> parts;
    Uninstrumented uninstrumented;
    // Those of the stage that is running.
    FunctionAnalysisManager *analyses = nullptr;

    wire::Unit unit() override {
        return {program.module.getSourceFileName(), "clang " LLVM_VERSION_STRING, language(),
                command};
    }

    void answer(const wire::Query &query, HostFunction *current, Writer &out) override {
        function = static_cast<LlvmFunction *>(current);
        if (additions->answer(query, function ? &function->locals : nullptr, out)) return;
        for (const auto &part : parts)
            if (part->answer(query, out)) return;
        query.visit([&](const auto &asked) { out.put(this->answer_to(asked)); });
    }

    std::unique_ptr<HostFunction> open(const std::string &symbol) override {
        auto found = dyn_cast<Function>(&program.find(symbol));
        return found && !found->isDeclaration() ? open(*found) : nullptr;
    }

    std::unique_ptr<HostFunction> open(Function &body) {
        return std::make_unique<LlvmFunction>(program, body, *analyses,
                                              uninstrumented.contains(body));
    }

    void error(const wire::Location &place, const std::string &message,
               const std::vector<std::string> &notes) override {
        report(DS_Error, place, message);
        for (const std::string &note : notes)
            program.module.getContext().diagnose(Message(DS_Note, note));
    }

  private:
    std::vector<std::string> command = own_command();
    // The function that the current query is about.
    LlvmFunction *function = nullptr;

    static std::vector<std::string> own_command() {
        SmallVector<const char *, 64> words;
        auto line = MemoryBuffer::getFileAsStream("/proc/self/cmdline");
        for (StringRef rest = line ? (*line)->getBuffer() : ""; !rest.empty();
             rest = rest.split('\0').second)
            words.push_back(rest.data());
        BumpPtrAllocator memory;
        consumeError(
            cl::ExpansionContext(memory, cl::TokenizeGNUCommandLine).expandResponseFiles(words));
        return {words.begin(), words.end()};
    }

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
        if (place.line == 0 || module.empty())
            return context.diagnose(Message(
                severity, place.line == 0
                              ? message
                              : place.file + ":" + std::to_string(place.line) + ": " + message));
        Metadata *file = DIFile::get(context, place.file, "");
        DebugLoc where = DILocation::get(context, place.line, place.column,
                                         DILexicalBlockFile::get(context, file, file, 0));
        context.diagnose(DiagnosticInfoUnsupported(*module.begin(), message, where, severity));
    }

    LlvmFunction &current() const {
        require(function, no_function);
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
        return current().may_share_object(current().pointer_with(asked.values.first),
                                          current().pointer_with(asked.values.second));
    }
    wire::Declaration answer_to(const wire::query::Declaration &asked) {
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
    std::optional<std::string> answer_to(const wire::query::ConstantBytes &asked) {
        return Program::constant_bytes(
            dyn_cast_or_null<GlobalVariable>(find_global(program.module, asked.symbol)));
    }
    wire::SourceType answer_to(const wire::query::Type &asked) {
        return program.types.describe(asked.ty);
    }
    std::vector<wire::CallNode> answer_to(const wire::query::CallGraph &) {
        return program.call_graph();
    }
    std::optional<wire::ValueFacts> answer_to(const wire::query::ValueFacts &asked) {
        return current().facts_of(asked.value);
    }
    std::vector<wire::Frequency> answer_to(const wire::query::Frequencies &) {
        return current().frequencies();
    }
    std::pair<std::vector<wire::Ty>, std::optional<wire::Ty>>
    answer_to(const wire::query::Signature &asked) {
        return program.signature_of(program.find(asked.symbol));
    }
    template <class Query> Nothing answer_to(const Query &) {
        throw Refusal{"only GCC's front end can do that"};
    }
    Nothing answer_to(const wire::query::Diagnose &asked) {
        DiagnosticSeverity severity = asked.is_error ? DS_Error : DS_Warning;
        if (function && asked.location.line == 0)
            program.module.getContext().diagnose(
                DiagnosticInfoUnsupported(function->function, asked.message, {}, severity));
        else
            report(severity, asked.location, asked.message);
        return {};
    }
};

} // namespace sidepass
