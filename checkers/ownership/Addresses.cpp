#include "checkers/ownership/Addresses.h"

#include "checkers/ownership/Cursors.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// Visits the address of each value from which the address is computed.
void forEachRead(const Function &In, ExprId Address,
                 function_ref<void(ExprId)> Visit) {
  for (SmallVector<ExprId> Pending = {Address}; !Pending.empty();) {
    const Expr &E = In[Pending.pop_back_val()];
    if (E.Kind == ExprKind::Load)
      Visit(E.Left);
    copy_if(std::array{E.Left, E.Right}, std::back_inserter(Pending),
            [](ExprId Operand) { return Operand; });
  }
}

/// The variable or field that an address lies in, whatever the object.
std::pair<Symbol, int64_t> storageOf(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Index)
    Address = In[Address].Left;
  const Expr &E = In[Address];
  return {E.Name, E.Kind == ExprKind::Local ? E.Value : -1};
}

} // namespace

std::optional<FixedPlace> fixedPlaceOf(const Function &In, ExprId Address) {
  for (int64_t Offset = 0;; Address = In[Address].Left) {
    const Expr &E = In[Address];
    if (E.Kind == ExprKind::Global)
      return FixedPlace(E.Name, Offset);
    if (E.Kind == ExprKind::Field)
      Offset += E.Value;
    else if (E.Kind == ExprKind::Index && isInt<24>(E.Value) &&
             In[E.Right].Kind == ExprKind::Integer &&
             isInt<24>(In[E.Right].Value))
      Offset += E.Value * In[E.Right].Value;
    else
      return std::nullopt;
  }
}

bool staysPut(const Function &In, ExprId Pointer) {
  bool Stays = true;
  forEachRead(In, Pointer, [&](ExprId Read) {
    unsigned Values = 0;
    for (const Block &Part : In.Blocks)
      for (const Stmt &Step : Part.Statements) {
        const Expr &Stored = In[Step.Value], &Source = In[Stored.Left];
        bool IsResult = Stored.Kind == ExprKind::Load &&
                        Source.Kind == ExprKind::Local &&
                        !In.Locals[Source.Value].Name;
        Values += Step.Kind == StmtKind::Store && !IsResult &&
                  Stored.Kind != ExprKind::Integer &&
                  areAlike(In, Step.Target, Read);
      }
    Stays &= Values <= 1;
  });
  return Stays;
}

bool movesPlace(const Function &In, const Stmt &Step, ExprId Address,
                bool AnyElement) {
  bool Moves = false;
  // So it does if the object around it is assigned.
  for (ExprId Part = Address;
       In[Part].Kind == ExprKind::Field || In[Part].Kind == ExprKind::Index;)
    Moves |= areAlike(In, Part = In[Part].Left, Step.Target) && !Step.Assigns;
  ExprId Watched = AnyElement ? arrayOf(In, Address) : Address;
  forEachRead(In, Watched, [&](ExprId Read) {
    auto Writes = [&](ExprId Id) {
      return Id && In[Id].Kind != ExprKind::Load &&
             storageOf(In, Id) == storageOf(In, Read);
    };
    Moves |= Writes(Step.Target) ||
             any_of(Step.Arguments, [&](const Argument &Given) {
               return !Given.ReadOnly && Writes(Given.Value);
             });
  });
  return Moves;
}

bool hasNonlocalIndex(const Function &In, ExprId Address) {
  bool Nonlocal = false;
  if (In[Address].Kind == ExprKind::Index)
    forEachRead(In, In[Address].Right, [&](ExprId Read) {
      Nonlocal |= In[Read].Kind != ExprKind::Local;
    });
  return Nonlocal;
}

} // namespace mpilint::ownership
