#include "rewriter/OwnerGuard.h"

#include "rewriter/Spelling.h"

using namespace clang;

namespace mpilint::rewriter {

std::optional<report::Edit> initializerFor(const ValueDecl &Owner,
                                           model::HandleKind Kind,
                                           const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  const auto *Global = dyn_cast<VarDecl>(&Owner);
  if (!Global || Global->getAnyInitializer())
    return std::nullopt;
  for (const VarDecl *Each : Global->redecls())
    // A header's tentative definition would become several definitions.
    if (Each->isThisDeclarationADefinition() &&
        Unit.Sources.isInMainFile(Each->getLocation()) &&
        Unit.Sources.isInMainFile(Flow.Body.getBeginLoc()))
      if (std::optional<unsigned> Offset = initializerOffset(*Each, Unit))
        return report::Edit{Unit.fileOf(Each->getLocation()).Path, *Offset, 0,
                            " = " + spellConstant(*nullOf(Kind), Unit)};
  return std::nullopt;
}

llvm::Error excludeConstants(const OwnerNotes &Notes, model::HandleKind Kind,
                             Guard &When) {
  if (Notes.MayBeNull)
    When.Excluded.insert(nullOf(Kind));
  When.Excluded.insert(Notes.Constants.begin(), Notes.Constants.end());
  if (!Notes.MayBePredefined)
    return llvm::Error::success();
  auto Predefined = predefinedResults(Kind);
  if (!Predefined)
    return refuse("it may hold a predefined handle, which must not be freed");
  When.Excluded.insert(Predefined->begin(), Predefined->end());
  return llvm::Error::success();
}

} // namespace mpilint::rewriter
