#include "rewriter/owners/Owner.h"

#include "clang/Basic/Builtins.h"

using namespace clang;

namespace mpilint::rewriter {

bool finalizes(const Stmt &Part, UnitView &Unit) {
  std::optional<CallView> Call = Unit.viewOf(Part);
  return Call && Call->Effects &&
         Call->Effects->Finalizes != link::Frequency::Never &&
         !Call->Effects->NeverReturns;
}

OwnerUse ownerOf(const Expr *Object) {
  if (!Object)
    return {};
  OwnerUse Use;
  Object = Object->IgnoreParenImpCasts();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Object);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object)) {
    Use.Index = Element->getIdx();
    Object = Element->getBase()->IgnoreParenImpCasts();
  } else if (Call && Call->getOperator() == OO_Subscript) {
    Use.Index = Call->getArg(1);
    Object = Call->getArg(0)->IgnoreParenImpCasts();
  }
  const auto *Member = dyn_cast<MemberExpr>(Object);
  const auto *Reference = dyn_cast<DeclRefExpr>(Object);
  const ValueDecl *Named = Member      ? Member->getMemberDecl()
                           : Reference ? Reference->getDecl()
                                       : nullptr;
  if (isa_and_nonnull<FieldDecl>(Named) && Member)
    return {Named, Member, Use.Index};
  const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
  if (Variable && Variable->hasGlobalStorage())
    return {Variable->getCanonicalDecl(), nullptr, Use.Index};
  return {};
}

OwnerUse ownerOf(const CallView &Call, const link::Effect &One) {
  const Expr *Argument = Call.argumentOf(One);
  if (!Argument || One.On.Depth > 1)
    return {};
  return ownerOf(One.On.Depth == 0 ? Argument->IgnoreParenCasts()
                                   : pointeeOf(*Argument));
}

facts::Symbol keyOf(const NamedDecl &Named, UnitView &Unit) {
  return keyOf(Unit.Names.symbolOf(Named));
}

Span spanOf(const Stmt &Part, UnitView &Unit) {
  CharSourceRange Whole = Unit.Sources.getExpansionRange(Part.getSourceRange());
  return {Unit.Names.positionOf(Whole.getBegin()),
          Unit.Names.positionOf(Whole.getEnd())};
}

std::set<std::string> branchesAround(SourceLocation Where, UnitView &Unit) {
  std::set<std::string> Found;
  const SourceFile &File = Unit.fileOf(Where);
  for (const Branch *Each : File.branchesAt(Unit.offsetOf(Where)))
    if (File.isConditional(Each->Begin))
      Found.insert(llvm::join(Each->Directives, "\n"));
  return Found;
}

report::Location meaningOf(StringRef Word, SourceLocation Where,
                           const FunctionDecl &In, UnitView &Unit) {
  if (const MacroInfo *Macro =
          Unit.Macros
              .getMacroDefinitionAtLoc(Unit.Macros.getIdentifierInfo(Word),
                                       Unit.Sources.getFileLoc(Where))
              .getMacroInfo())
    return Unit.locationOf(Macro->getDefinitionLoc());
  std::vector<const NamedDecl *> Found = Unit.lookUp(Word, &In);
  return Found.empty() ? report::Location()
                       : Unit.locationOf(Found.front()->getLocation());
}

bool releases(const FunctionDecl &Function, facts::Symbol Key, UnitView &Unit) {
  return anyWithin(Function.getBody(), [&](const Stmt &Part) {
    CallView Call = Unit.viewOf(Part).value_or(CallView());
    return llvm::any_of(Call.effects(), [&](const link::Effect &One) {
      OwnerUse Use = ownerOf(Call, One);
      return One.Does == link::Action::Releases && Use &&
             keyOf(*Use.Declared, Unit) == Key;
    });
  });
}

bool fillsMemory(const CallView &Call) {
  unsigned Kind = Call.Callee ? Call.Callee->getMemoryFunctionKind() : 0;
  return Kind == Builtin::BImemset || Kind == Builtin::BIbzero;
}

llvm::BitVector reachFrom(NodeId From, const FlowGraph &Flow,
                          llvm::function_ref<bool(NodeId)> Stops,
                          llvm::function_ref<bool(const Edge &)> Open) {
  llvm::BitVector Reached(Flow.nodes().size());
  for (SmallVector<NodeId> Pending = {From}; !Pending.empty();)
    for (const Edge &Step : Flow[Pending.pop_back_val()].Out)
      if (!Reached.test(Step.To) && (!Open || Open(Step))) {
        Reached.set(Step.To);
        if (!Stops || !Stops(Step.To))
          Pending.push_back(Step.To);
      }
  return Reached;
}

} // namespace mpilint::rewriter
