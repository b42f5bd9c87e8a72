#include "driver/IncludeOrder.h"

#include "driver/LibraryScan.h"

#include "clang/AST/RecursiveASTVisitor.h"

using namespace llvm;
using namespace clang;

namespace mpilint::driver {
namespace {

class Watcher : public PPCallbacks {
public:
  Watcher(const Preprocessor &Macros, IncludeOrder &Order)
      : Macros(Macros), Sources(Macros.getSourceManager()), Order(Order) {}

private:
  void FileChanged(SourceLocation Where, FileChangeReason,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (auto File = Sources.getFileEntryRefForID(Sources.getFileID(Where)))
      Order.Entered.try_emplace(File->getUniqueID(), Order.Lines.size());
  }

  void InclusionDirective(SourceLocation Where, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (auto File = Sources.getFileEntryRefForID(Sources.getFileID(Where));
        File && !isLibraryHeader(*File, Sources.getFileCharacteristic(Where)))
      Order.Lines.push_back(Where);
  }

  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Macro) override {
    test(Name, Macro);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Macro) override {
    test(Name, Macro);
  }
  void Defined(const Token &Name, const MacroDefinition &Macro,
               SourceRange) override {
    test(Name, Macro);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override {
    if (Macros.isParsingIfOrElifDirective())
      test(Name, Macro);
  }

  /// The C library settles among its own headers who declares what, under
  /// reserved names and in any order. So does mpi.h with <cstdint>.
  void test(const Token &Name, const MacroDefinition &Macro) {
    const MacroInfo *Definition = Macro.getMacroInfo();
    if (!Definition ||
        !Sources.isLoadedSourceLocation(Definition->getDefinitionLoc()))
      return;
    SourceLocation Where = Sources.getExpansionLoc(Name.getLocation());
    StringRef File = Sources.getFilename(Where),
              Spelt = Name.getIdentifierInfo()->getName();
    if ((!Spelt.starts_with("_") || Spelt.starts_with("__cpp_lib_")) &&
        !isStandardHeader(File) && !isMpiHeader(File))
      Order.Tests.emplace_back(Where, Definition->getDefinitionLoc());
  }

  const Preprocessor &Macros;
  const SourceManager &Sources;
  IncludeOrder &Order;
};

/// Stops at the first name that is used before its header is included.
class EarlyUses : public RecursiveASTVisitor<EarlyUses> {
public:
  EarlyUses(const SourceManager &Sources, const IncludeOrder &Alone,
            ArrayRef<SourceLocation> Lines)
      : Sources(Sources), Alone(Alone), Lines(Lines) {}

  bool VisitDeclRefExpr(const DeclRefExpr *Use) {
    return isDeclaredBy(Use->getLocation(), Use->getFoundDecl());
  }
  /// In a template. Operators are looked up again when it is instantiated, and
  /// under `std::` a later header adds overloads only for its own types.
  bool VisitUnresolvedLookupExpr(const UnresolvedLookupExpr *Use) {
    return Use->getQualifier() || !Use->getName().isIdentifier() ||
           all_of(Use->decls(), [&](const NamedDecl *Each) {
             return isDeclaredBy(Use->getNameLoc(), Each);
           });
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Use) {
    return isDeclaredBy(Use.getBeginLoc(), Use.getTypePtr()->getDecl());
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc Use) {
    return isDeclaredBy(
        Use.getBeginLoc(),
        Use.getTypePtr()->getTemplateName().getAsTemplateDecl());
  }

  /// A trait may find out whether the class is complete.
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc &Use) {
    const CXXRecordDecl *Class =
        Use.getArgument().getKind() == TemplateArgument::Type
            ? Use.getArgument()
                  .getAsType()
                  .getNonReferenceType()
                  ->getAsCXXRecordDecl()
            : nullptr;
    if (const auto *Instance =
            dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
      Class = Instance->getSpecializedTemplate()->getTemplatedDecl();
    return (!Class || !Class->hasDefinition() ||
            isReadBy(Use.getLocation(),
                     Class->getDefinition()->getLocation())) &&
           RecursiveASTVisitor::TraverseTemplateArgumentLoc(Use);
  }

  bool isReadBy(SourceLocation Use, SourceLocation Declared) const {
    if (Use.isInvalid() || !Sources.isLoadedSourceLocation(Declared))
      return true;
    OptionalFileEntryRef File = Sources.getFileEntryRefForID(
        Sources.getFileID(Sources.getExpansionLoc(Declared)));
    if (!File)
      return true;
    auto Found = Alone.Entered.find(File->getUniqueID());
    return Found != Alone.Entered.end() &&
           (!Found->second ||
            Sources.isBeforeInTranslationUnit(Lines[Found->second - 1],
                                              Sources.getExpansionLoc(Use)));
  }

private:
  bool isDeclaredBy(SourceLocation Use, const Decl *Named) const {
    if (const auto *Function = dyn_cast_or_null<FunctionDecl>(Named);
        Function && Function->getPrimaryTemplate())
      Named = Function->getPrimaryTemplate();
    return !Named || any_of(Named->redecls(), [&](const Decl *Each) {
      return isReadBy(Use, Each->getLocation());
    });
  }

  const SourceManager &Sources;
  const IncludeOrder &Alone;
  ArrayRef<SourceLocation> Lines;
};

} // namespace

void IncludeOrder::attachToPreprocessor(Preprocessor &Macros) {
  Macros.addPPCallbacks(std::make_unique<Watcher>(Macros, *this));
}

bool seesHeaderEarly(ASTContext &Context, const IncludeOrder &Alone,
                     const IncludeOrder &WithPrelude) {
  if (Alone.Lines.size() != WithPrelude.Lines.size())
    return true;
  const SourceManager &Sources = Context.getSourceManager();
  EarlyUses Finder(Sources, Alone, WithPrelude.Lines);
  for (auto [Test, Definition] : WithPrelude.Tests)
    if (!Finder.isReadBy(Test, Definition))
      return true;
  return any_of(
      Context.getTranslationUnitDecl()->noload_decls(), [&](Decl *Each) {
        SourceLocation Start = Sources.getExpansionLoc(Each->getBeginLoc());
        return Start.isValid() && !Each->isFromASTFile() &&
               !WithPrelude.Lines.empty() &&
               Sources.isBeforeInTranslationUnit(Start,
                                                 WithPrelude.Lines.back()) &&
               !isStandardHeader(Sources.getFilename(Start)) &&
               !Finder.TraverseDecl(Each);
      });
}

} // namespace mpilint::driver
