// Finds the mentions of buffers that the slice must keep for pending-buffer: in
// the text, those between the start of an operation and the last completion.

#include "checkers/model/Lifetimes.h"
#include "checkers/model/Requirements.h"
#include "checkers/path/Callees.h"

namespace mpilint::path {
namespace {

/// The variable or field that holds the buffer, or points to it.
const ValueDecl *holderOf(const Expr *Address) {
  while (true) {
    Address = Address->IgnoreParenCasts();
    if (const ValueDecl *Named = namedBy(*Address))
      return Named;
    if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Address))
      Address = Method->getImplicitObjectArgument();
    else if (const auto *Element = dyn_cast<CXXOperatorCallExpr>(Address))
      Address = Element->getArg(0);
    else if (isa<UnaryOperator, BinaryOperator, ArraySubscriptExpr>(Address))
      Address = cast<Expr>(*Address->child_begin());
    else
      return nullptr;
  }
}

/// The arguments that hold the buffers of the operations that it starts.
SmallVector<int, 2> buffersStartedBy(const link::CallEffects &Call) {
  SmallVector<int, 2> Found;
  if (const model::Call *Mpi = Call.Wraps) {
    if (model::windowStepOf(*Mpi) == model::WindowStep::Access ||
        Mpi->find(model::Role::Creates))
      for (const model::Buffer &Each : model::requirementsOf(*Mpi).Buffers)
        Found.push_back(Each.Address);
    return Found;
  }
  for (const facts::BufferUse &Each : Call.BufferUses)
    if (Each.Lasts)
      Found.push_back(Each.Start.Parameter);
  return Found;
}

bool mayComplete(const link::CallEffects &Call) {
  return Call.Synchronizes ||
         llvm::any_of(Call.Effects, [](const link::Effect &One) {
           return One.Does == link::Action::Completes;
         });
}

} // namespace

void Callees::noteBufferUses(const FunctionDecl &Definition) {
  std::vector<const Stmt *> InOrder;
  forEachStmt(Definition.getBody(),
              [&](const Stmt &Part) { InOrder.push_back(&Part); });
  std::ranges::reverse(InOrder);
  // From the start, to the completion or the end of the function.
  llvm::SmallDenseMap<const ValueDecl *, size_t> Starts;
  size_t FirstStart = InOrder.size(), LastStart = 0, End = InOrder.size();
  bool StartsUnnamed = false;
  for (auto [Place, Part] : llvm::enumerate(InOrder)) {
    const auto *Call = dyn_cast<CallExpr>(Part);
    const link::CallEffects *Does =
        Call ? resolve(Call->getDirectCallee()).Effects : nullptr;
    if (!Does)
      continue;
    SmallVector<int, 2> Buffers = buffersStartedBy(*Does);
    for (int Index : Buffers)
      if (Index -= isa<CXXMemberCallExpr>(Call);
          Index >= 0 && Index < int(Call->getNumArgs()))
        Starts.try_emplace(holderOf(Call->getArg(Index)), Place);
    StartsUnnamed |= Does->leavesPending() && !Does->Wraps;
    if (!Buffers.empty() || Does->leavesPending()) {
      FirstStart = std::min(FirstStart, Place);
      LastStart = Place;
    } else if (mayComplete(*Does)) {
      End = Place;
    }
  }
  if (FirstStart == InOrder.size())
    return;
  for (auto [Place, Part] : llvm::enumerate(InOrder)) {
    const ValueDecl *Named = namedBy(*Part);
    if (!Named)
      continue;
    const link::CallEffects *Does =
        resolve(dyn_cast<FunctionDecl>(Named)).Effects;
    // A callee's buffer may be any field or global.
    bool MayBeAny = Does ? !Does->BufferUses.empty()
                         : StartsUnnamed && !isa<FunctionDecl>(Named) &&
                               !Named->getDeclContext()->isFunctionOrMethod();
    auto Start = Starts.find(Named);
    if (!MayBeAny && Start == Starts.end())
      continue;
    // A completion before the start is for the next pass of a loop.
    if (End < LastStart ||
        ((MayBeAny ? FirstStart : Start->second) < Place && Place < End))
      BufferUses.insert(Part);
  }
}

} // namespace mpilint::path
