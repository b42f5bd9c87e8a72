// Notes each value that a function gives to a watched field or global.

#include "checkers/model/Lifetimes.h"
#include "rewriter/owners/UseReader.h"
#include "rewriter/proof/LeakedPlace.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Fates.h"

using namespace clang;
using mpilint::facts::Symbol;
using mpilint::link::Action;
using mpilint::model::HandleKind;

namespace mpilint::rewriter {

bool UseReader::movesBetweenObjects(const CallView &Call, const Expr &Whole,
                                    Symbol Key) {
  auto IsOwn = [&](const Expr *Argument) {
    OwnerUse Own = ownerOf(Argument);
    return Own && keyOf(*Own.Declared, Unit) == Key;
  };
  const Expr *Second = Call.Arguments[1];
  if (!Call.Arguments[0] || !IsOwn(Call.Arguments[0]) ||
      Call.Callee->isOverloadedOperator())
    return false;
  if (const model::Constant *Named =
          Unit.Names.constantOf(*Second->IgnoreImplicit());
      Named && Into.Owners.contains(Key)) {
    Into.Owners[Key].Constants.insert(Named);
    Reset.push_back(&Whole);
    return true;
  }
  return IsOwn(Second) && Call.Callee->getReturnType()->isVoidType();
}

Setting &UseReader::note(Setting::Kind Does, const Stmt &At, OwnerUse Own) {
  if (!Flow)
    Flow.emplace(Unit, Function);
  Setting Next = describeSetting(At, Own, *Flow);
  Next.Does = Does;
  auto &Known = notesOf(*Own.Declared)->Settings;
  return Known.insert_or_assign({Next.At.location(), Does}, Next).first->second;
}

void UseReader::give(const CallView &Call, const link::Effect &Made,
                     const Stmt &At, OwnerUse Own) {
  OwnerNotes &Notes = *notesOf(*Own.Declared);
  if (Made.Does == Action::Writes) {
    // What a function of the project writes is asked of its body.
    if (Call.From == facts::Origin::Mpi)
      note(Setting::Borrows, At, Own);
    return;
  }
  Notes.Creates = Call.mpi();
  Notes.Mixed |= Made.Kind != Notes.Kind;
  Notes.Incomplete |= Made.Kind != HandleKind::Request && Call.pendingOn() &&
                      Call.pendingOn()->Kind == HandleKind::Request;
  Notes.MayBeNull |= Made.MayBeNull || Made.Kind == HandleKind::File;
  Notes.MayBePredefined |= Made.MayBePredefined;
  Notes.Persistent |= Made.Persistent;
  Setting &Creation = note(Setting::Creates, At, Own);
  Creation.Always = Made.Always;
  Creation.Told &= Made.Always;
  if (Made.Kind != HandleKind::Window ||
      (Call.mpi() && !model::givesWindowMemory(*Call.mpi())))
    return;
  const Expr *Base =
      Call.mpi() ? pointeeOf(**(Call.Arguments.end() - 2)) : nullptr;
  OwnerUse Kept = ownerOf(Base);
  Notes.Memory.insert(Kept && Kept.home() == Own.home()
                          ? keyOf(*Kept.Declared, Unit)
                          : Symbol());
}

void UseReader::store(const Expr &Stored, const Stmt &At, OwnerUse Own) {
  OwnerNotes &Notes = *notesOf(*Own.Declared);
  const Expr *Value = Stored.IgnoreImplicit()->IgnoreParenCasts();
  const model::Constant *Named = Unit.Names.constantOf(*Value);
  bool IsZero =
      isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(Value) ||
      Value->isNullPointerConstant(Unit.Context, Expr::NPC_NeverValueDependent);
  if (!Named && IsZero && Notes.Kind == HandleKind::Memory)
    Named = nullOf(Notes.Kind);
  OwnerUse From = ownerOf(Value);
  if (Named) {
    Notes.Constants.insert(Named);
    if (Own.Member)
      Reset.push_back(Own.Member);
    note(Setting::Constant, At, Own);
  } else if (IsZero) {
    Notes.Cleared |= isa<BinaryOperator>(At);
  } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value)) {
    store(*Default->getExpr(), At, Own);
  } else if (const auto *List = dyn_cast<InitListExpr>(Value)) {
    for (const Expr *Each : List->inits())
      store(*Each, At, Own);
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Value)) {
    store(*Choice->getTrueExpr(), At, Own);
    store(*Choice->getFalseExpr(), At, Own);
  } else if (const auto *Chain = dyn_cast<BinaryOperator>(Value);
             Chain && Chain->getOpcode() == BO_Assign) {
    store(*Chain->getRHS(), At, Own);
  } else if (const VarDecl *Local = variableOf(Value);
             Local && Local->isLocalVarDecl() && Local->hasLocalStorage()) {
    storeLocal(*Local, *Value, At, Own);
  } else if (std::optional<CallView> Call = Unit.viewOf(*Value)) {
    storeResult(*Call, *Value, At, Own);
  } else if ((!From || From.Declared != Own.Declared) &&
             !(depthOf(Own.Declared->getType(), &Notes) == 1 && !Own.Index &&
               isNewMemory(*Value, Unit))) {
    note(Setting::Borrows, At, Own);
  }
}

void UseReader::storeResult(const CallView &Call, const Expr &Value,
                            const Stmt &At, OwnerUse Own) {
  Symbol Key = keyOf(*Own.Declared, Unit);
  for (const link::Effect &One : Call.effects())
    if (One.Does == Action::Creates && One.On == link::Slot()) {
      Into.Usages[Key].Value.Passes.push_back(
          {Unit.conduct().name(*Call.Callee), link::Slot::Result, 0, true});
      return give(Call, One, At, Own);
    }
  if (Call.From != facts::Origin::Standard)
    return (void)note(Setting::Borrows, At, Own);
  if (Call.Arguments.size() == 2 && movesBetweenObjects(Call, Value, Key))
    return;
  // A container that is given only its size, and perhaps one constant.
  bool Empty = isa<CXXConstructExpr>(Value);
  for (const Expr *Each : llvm::drop_begin(Call.Arguments, Empty))
    if (Unit.Names.constantOf(*Each->IgnoreImplicit()))
      store(*Each, At, Own);
    else
      Empty &= isa<CXXDefaultArgExpr>(Each) ||
               (Each->isPRValue() && Each->getType()->isIntegerType());
  if (!Empty)
    note(Setting::Borrows, At, Own);
}

void UseReader::storeLocal(const VarDecl &Local, const Expr &Value,
                           const Stmt &At, OwnerUse Own) {
  Symbol Key = keyOf(*Own.Declared, Unit);
  std::set<const Stmt *> &Stores = Fed[{&Local, Key}];
  if (!Stores.insert(&At).second)
    return;
  // Then one handle may go to several objects or elements.
  bool Repeats = Stores.size() > 1;
  for (const Stmt *Outer = &At; Outer; Outer = Parents.getParent(Outer))
    Repeats |=
        isLoop(*Outer) &&
        !spanOf(*Outer, Unit).holds(Unit.Names.positionOf(Local.getLocation()));
  Into.Usages[Key].Copied |= Repeats && (Own.home() || Own.Index);
  follow(Local, Value, {Key, 0, Link::Copy, /*Feeds=*/true});
  if (!Flow)
    Flow.emplace(Unit, Function);
  if (Local.getInit())
    store(*Local.getInit(), At, Own);
  if (!Flow->valid() || Local.getType()->isReferenceType())
    return (void)note(Setting::Borrows, At, Own);
  for (const Access &One : accessesOf(Local, *Flow, false)) {
    if (One.Does == Touch::Assigned && One.Value)
      store(*One.Value, At, Own);
    const std::optional<CallView> &Call = (*Flow)[One.At].Call;
    bool Filled = One.Does == Touch::Passed && One.As.Depth == 1;
    if (One.Does == Touch::Exposed || (Filled && !Call->Effects))
      note(Setting::Borrows, At, Own);
    if (!Filled)
      continue;
    if (Call->From == facts::Origin::Program && Call->Callee)
      Into.Usages[Key].Place.Passes.push_back(
          {Unit.conduct().name(*Call->Callee), One.As.Argument, 1, true});
    for (const link::Effect &Each : Call->effects())
      if (Each.On == One.As &&
          (Each.Does == Action::Creates || Each.Does == Action::Writes))
        give(*Call, Each, At, Own);
  }
}

} // namespace mpilint::rewriter
