#include "rewriter/proof/Certainty.h"

#include "rewriter/edit/Layout.h"

using namespace clang;

namespace mpilint::rewriter {

Certainty::Setting::Setting(const LeakedPlace &Handle, const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  const SourceFile &File = fileOf(Flow);
  for (const Creation &Leak : Handle.Leaks) {
    std::vector<const Branch *> Around =
        File.branchesAt(Unit.offsetOf(Leak.Call->getBeginLoc()));
    if (&Leak != &Handle.Leaks.front())
      std::erase_if(Around, [&](const Branch *B) { return !isShared(*B); });
    Shared = std::move(Around);
  }
  const VarDecl &Root = *Handle.Owner.Root;
  const Stmt &Scope = Flow.scopeOf(Root);
  unsigned Declared =
      Root.isLocalVarDecl() ? Flow.Unit.offsetOf(Root.getLocation()) : 0;
  for (const Obscurity &Each : Flow.obscurities()) {
    // What holds the variable's whole life does not come between its steps.
    bool Holds =
        Flow.isWithin(&Scope, *Each.Of) &&
        (Each.Offset < Declared || Each.Offset >= Flow.Unit.endOffsetOf(Scope));
    if (Holds || !applies(Each.Under) || (Each.Under && isShared(*Each.Under)))
      continue;
    const Obscurity *&Worst = Statements[Each.Of];
    Worst = Worst && Worst->Is > Each.Is ? Worst : &Each;
  }
}

Certainty::Certainty(const Setting &Given, const FlowGraph &Flow)
    : Given(Given), Optional(Flow.nodes().size()) {
  UnitView &Unit = Flow.Unit;
  std::vector<const Branch *> Others = Flow.Varied.Compiled;
  std::erase_if(Others,
                [&](const Branch *Each) { return Given.isShared(*Each); });
  for (auto [Id, Each] : llvm::enumerate(Flow.nodes())) {
    Optional[Id] = Each.MayVanish;
    if (Others.empty() || Each.Room || !Each.Within)
      continue;
    const auto *Value = dyn_cast<Expr>(Each.Within);
    unsigned Offset =
        Unit.offsetOf(Value ? Value->getExprLoc() : Each.Within->getBeginLoc());
    if (llvm::any_of(Others, [&](const Branch *Other) {
          return Other->Begin <= Offset && Offset <= Other->End;
        }))
      Optional.set(Id);
  }
  findObscure(Flow);
  findQuietEnds(Flow);
}

bool Certainty::Setting::isShared(const Branch &Each) const {
  return llvm::any_of(Shared, [&](const Branch *Other) {
    return Other->Directives == Each.Directives;
  });
}

bool Certainty::Setting::applies(const Branch *Under) const {
  // The directives of one branch begin with those of its earlier siblings.
  return !Under || llvm::none_of(Shared, [&](const Branch *Other) {
    return Other->Directives.size() != Under->Directives.size() &&
           llvm::all_of(llvm::zip(Other->Directives, Under->Directives),
                        [](auto Pair) { return get<0>(Pair) == get<1>(Pair); });
  });
}

void Certainty::findObscure(const FlowGraph &Flow) {
  if (Given.Statements.empty())
    return;
  for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
    for (const Stmt *Part = Each.Within; Part; Part = Flow.parentOf(*Part))
      if (Given.Statements.contains(Part)) {
        const Obscurity *Found = Given.Statements.at(Part);
        const Obscurity *&Worst = Obscure[Id];
        Worst = Worst && Worst->Is > Found->Is ? Worst : Found;
        Optional[Id] = !Each.Room;
      }
}

void Certainty::findQuietEnds(const FlowGraph &Flow) {
  MayEndQuietly.resize(Flow.nodes().size());
  auto NeedsMpi = [&](NodeId Id) {
    const std::optional<CallView> &Call = Flow[Id].Call;
    return Call && Call->mpi() && !isOptional(Id) &&
           Call->Effects->NeedsMpi == link::Frequency::Always;
  };
  SmallVector<NodeId> Pending;
  // Any other function may end the process, or throw.
  for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
    if (Each.Out.empty() || Each.Stops ||
        (Each.Call && Each.Call->From != facts::Origin::Inert &&
         !Each.Call->mpi()) ||
        llvm::any_of(Each.Hidden, [](const HiddenText *Code) {
          return llvm::is_contained(Code->Text, "(");
        }))
      Pending.push_back(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    if (MayEndQuietly.test(Id) || NeedsMpi(Id))
      continue;
    MayEndQuietly.set(Id);
    llvm::append_range(Pending, Flow.predecessorsOf(Id));
  }
}

const Certainty &Groundwork::certaintyFor(const LeakedPlace &Handle) {
  Certainty::Setting Given(Handle, Flow);
  return Certainties.try_emplace(Given, Given, Flow).first->second;
}

} // namespace mpilint::rewriter
