// The unit of the LLVM shim that is a plugin of Clang's front end: it takes the passes' pragmas and
// attributes, and notes which declarations come from system headers.
//
// With -save-temps the passes run in another process, so the notes travel in the module, as a
// comment in its assembly.
//
// OFFERS: PRAGMAS ATTRIBUTES SYSTEM_HEADERS
// BUILT: on first need

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/LiteralSupport.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>

#include "parts.h"

namespace sidepass {
namespace {

// What was parsed, and the symbols that have attributes or come from system headers.
using Notes = std::pair<std::vector<wire::Event>, std::vector<wire::Declaration>>;
constexpr StringLiteral note_start = "/*sidepass ", note_end = "*/\n";

// Clang makes the handlers of attributes itself, and gives them no data.
std::vector<wire::Event> parsed;

template <class Message> std::string as_text(const Message &message) {
    Writer out(wire::protocol_version);
    out.put(message);
    return note_start.str() + toHex(out.bytes);
}

template <class Message> Message from_text(StringRef text) {
    return Reader(fromHex(text.drop_front(note_start.size())), wire::protocol_version)
        .get<Message>();
}

// The LLVM half reports a bad setup.
std::vector<wire::PassSetup> passes() try {
    return read_setup(setup_text()).passes;
} catch (const Refusal &) {
    return {};
}

wire::Location place_of(clang::SourceLocation location, const clang::SourceManager &sources) {
    clang::PresumedLoc place = sources.getPresumedLoc(location);
    return place.isValid() ? wire::Location{place.getFilename(), place.getLine(), place.getColumn()}
                           : wire::Location{};
}

wire::Constant value_of(const clang::Expr *arg, const clang::ASTContext &context) {
    namespace c = wire::constant;
    if (auto text = dyn_cast<clang::StringLiteral>(arg->IgnoreParenImpCasts()))
        return {c::Bytes{text->getBytes().str() + '\0'}};
    clang::Expr::EvalResult result;
    if (arg->isValueDependent() || !arg->EvaluateAsRValue(result, context)) return {c::Unknown{}};
    if (result.Val.isInt()) {
        const APSInt &number = result.Val.getInt();
        return {c::Int{number.getBitWidth(), signed_bits_of(number.extOrTrunc(128))}};
    }
    APInt bits = result.Val.isFloat() ? result.Val.getFloat().bitcastToAPInt() : APInt();
    if (bits.getBitWidth() != 32 && bits.getBitWidth() != 64) return {c::Unknown{}};
    return {c::Float{bits.getBitWidth(), bits.getZExtValue()}};
}

struct Attributes final : clang::ParsedAttrInfo {
    std::vector<std::string> names;
    std::vector<Spelling> spellings;

    Attributes() {
        for (const wire::PassSetup &pass : passes())
            for (const std::string &name : pass.attributes)
                names.insert(names.end(), {name, "gnu::" + name});
        for (size_t index = 0; index < names.size(); index += 2)
            spellings.insert(spellings.end(),
                             {{clang::ParsedAttr::AS_GNU, names[index].c_str()},
                              {clang::ParsedAttr::AS_CXX11, names[index + 1].c_str()},
                              {clang::ParsedAttr::AS_C23, names[index + 1].c_str()}});
        Spellings = spellings;
        OptArgs = 15;
    }

    AttrHandling handleDeclAttribute(clang::Sema &, clang::Decl *decl,
                                     const clang::ParsedAttr &written) const override {
        clang::ASTContext &context = decl->getASTContext();
        StringRef name = written.getAttrName()->getName();
        if (name.starts_with("__") && name.ends_with("__")) name = name.drop_front(2).drop_back(2);
        auto named = dyn_cast<clang::NamedDecl>(decl);
        wire::event::Attribute event{name.str(),
                                     {},
                                     named ? named->getNameAsString() : "",
                                     place_of(decl->getLocation(), context.getSourceManager())};
        for (unsigned index = 0; index < written.getNumArgs(); index++)
            event.args.push_back(written.isArgExpr(index)
                                     ? value_of(written.getArgAsExpr(index), context)
                                     : wire::constant::Unknown{});
        // This attribute holds any text, changes no code, and follows a declaration into its
        // definition, a template's instances and a precompiled header.
        decl->addAttr(clang::SwiftAttrAttr::CreateImplicit(
            context, as_text(std::pair(event.name, event.args))));
        parsed.push_back(std::move(event));
        return AttributeApplied;
    }
};

struct Pragma final : clang::PragmaHandler {
    std::string space;
    Pragma(const std::string &space, const std::string &name) : PragmaHandler(name), space(space) {}

    static std::string text_of(const clang::Token &token, clang::Preprocessor &lexer) {
        if (clang::tok::isStringLiteral(token.getKind()))
            return clang::StringLiteralParser(token, lexer).GetString().str();
        std::string text = lexer.getSpelling(token);
        u64 number;
        bool is_integer = token.is(clang::tok::numeric_constant) &&
                          !StringRef(text).rtrim("uUlL").getAsInteger(0, number);
        return is_integer ? std::to_string(number) : text;
    }

    void HandlePragma(clang::Preprocessor &lexer, clang::PragmaIntroducer start,
                      clang::Token &token) override {
        wire::event::Pragma event{
            space + " " + getName().str(), {}, place_of(start.Loc, lexer.getSourceManager())};
        for (lexer.LexUnexpandedToken(token); token.isNot(clang::tok::eod);
             lexer.LexUnexpandedToken(token))
            event.tokens.push_back(text_of(token, lexer));
        parsed.push_back(std::move(event));
    }
};

class NoteWriter final : public clang::ASTConsumer {
  public:
    explicit NoteWriter(clang::CompilerInstance &compiler) : compiler(compiler) {}

    void HandleTranslationUnit(clang::ASTContext &context) override {
        if (compiler.getDiagnostics().hasErrorOccurred() || !makes_code()) return;
        mangler.emplace(context);
        visit(*context.getTranslationUnitDecl());
        std::string text =
            as_text(Notes(std::exchange(parsed, {}), std::move(symbols))) + note_end.str();
        clang::QualType type = context.getStringLiteralArrayType(context.CharTy, text.size());
        auto comment =
            clang::StringLiteral::Create(context, text, clang::StringLiteralKind::Ordinary, false,
                                         type, clang::SourceLocation());
        auto assembly = clang::FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(),
                                                        comment, {}, {});
        compiler.getASTConsumer().HandleTopLevelDecl(clang::DeclGroupRef(assembly));
    }

  private:
    clang::CompilerInstance &compiler;
    std::optional<clang::ASTNameGenerator> mangler;
    std::vector<wire::Declaration> symbols;
    Numbers seen;

    bool makes_code() const {
        using namespace clang::frontend;
        return is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM},
                            compiler.getFrontendOpts().ProgramAction);
    }

    void visit(const clang::Decl &decl) {
        if (!seen.try_emplace(&decl).second) return;
        if (auto pattern = dyn_cast<clang::FunctionTemplateDecl>(&decl);
            pattern && pattern->isFirstDecl())
            for (const clang::Decl *instance : pattern->specializations()) visit(*instance);
        if (auto pattern = dyn_cast<clang::ClassTemplateDecl>(&decl);
            pattern && pattern->isFirstDecl())
            for (const clang::Decl *instance : pattern->specializations()) visit(*instance);
        if (auto befriended = dyn_cast<clang::FriendDecl>(&decl);
            befriended && befriended->getFriendDecl())
            visit(*befriended->getFriendDecl());
        if (decl.isTemplated() || decl.isInvalidDecl()) return;
        auto variable = dyn_cast<clang::VarDecl>(&decl);
        if ((variable && variable->hasGlobalStorage()) ||
            (isa<clang::FunctionDecl>(decl) && !isa<clang::CXXDeductionGuideDecl>(decl)))
            note(decl);
        if (auto scope = dyn_cast<clang::DeclContext>(&decl))
            for (const clang::Decl *member : scope->decls()) visit(*member);
    }

    // A declaration has the attributes of those before it.
    void note(const clang::Decl &decl) {
        if (&decl != decl.getMostRecentDecl()) return;
        wire::Declaration noted;
        for (auto attribute : decl.specific_attrs<clang::SwiftAttrAttr>())
            if (attribute->getAttribute().starts_with(note_start))
                noted.attributes.push_back(
                    from_text<decltype(noted.attributes)::value_type>(attribute->getAttribute()));
        if (compiler.getSourceManager().isInSystemHeader(decl.getLocation()) &&
            (decl.isUsed(false) || decl.hasBody()))
            noted.flags = wire::decl_flags::System;
        if (!noted.flags && noted.attributes.empty()) return;
        std::vector<std::string> names = mangler->getAllManglings(&decl);
        if (names.empty()) names.push_back(mangler->getName(&decl));
        for (std::string &name : names) symbols.emplace_back(noted).symbol = std::move(name);
    }
};

struct FrontEnd final : clang::PluginASTAction {
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                          StringRef) override {
        Names registered;
        for (const wire::PassSetup &pass : passes())
            for (const auto &[space, name] : pass.pragmas)
                if (registered.try_emplace(space + " " + name).second)
                    compiler.getPreprocessor().AddPragmaHandler(space, new Pragma(space, name));
        return std::make_unique<NoteWriter>(compiler);
    }
    bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &) override {
        return !passes().empty();
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

clang::FrontendPluginRegistry::Add<FrontEnd> front_end("sidepass",
                                                       "tells sidepass's passes about the source");
clang::ParsedAttrInfoRegistry::Add<Attributes> attributes("sidepass",
                                                          "the attributes of sidepass's passes");

} // namespace

std::vector<wire::Event> read_front_end(Program &program) {
    StringRef assembly = program.module.getModuleInlineAsm();
    size_t start = assembly.rfind(note_start), end = assembly.find(note_end, start);
    if (end == assembly.npos) return {};
    auto [events, symbols] = from_text<Notes>(assembly.slice(start, end));
    program.module.setModuleInlineAsm(assembly.take_front(start).str() +
                                      assembly.substr(end + note_end.size()).str());
    for (const wire::Declaration &symbol : symbols) {
        wire::Declaration &noted = program.from_source[symbol.symbol];
        noted.flags |= symbol.flags;
        noted.attributes.insert(noted.attributes.end(), symbol.attributes.begin(),
                                symbol.attributes.end());
    }
    return std::move(events);
}

} // namespace sidepass
