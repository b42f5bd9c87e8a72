// Expressions, and the statements that are no calls.

#include "checkers/ownership/proof/Follower.h"

#include "checkers/link/Spelling.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {

static bool isWideConversion(const Expr &E) {
  constexpr int64_t IntBits = 32;
  return E.Kind == ExprKind::Unary && E.Value >= IntBits &&
         (E.Op == Operator::ToSigned || E.Op == Operator::ToUnsigned);
}

Value Follower::unconverted(ExprId Id, Memory &State, unsigned Depth) {
  while (isWideConversion(here()[Id]))
    Id = here()[Id].Left;
  return compute(here()[Id], State, Depth);
}

Value Follower::evaluate(ExprId Id, Memory &State, unsigned Depth) {
  const Expr &E = here()[Id];
  Value Found = compute(E, State, Depth);
  return E.AsUnsigned && State.Known.mayDiffer(Found, {}, {.High = -1})
             ? Table.wrapped(Found)
             : Found;
}

Value Follower::compute(const Expr &E, Memory &State, unsigned Depth) {
  constexpr unsigned MostLevels = 16;
  if (Depth == MostLevels || E.Volatile || !spend())
    return Table.fresh();
  auto Operand = [&](ExprId Part) { return evaluate(Part, State, Depth + 1); };
  switch (E.Kind) {
  case ExprKind::Integer:
    return Table.number(E.Value);
  case ExprKind::Constant: {
    const model::Constant *Named = model::findConstant(E.Name.text());
    if (Named->Class == model::ConstantClass::Success)
      return {};
    return Named->Kind || !E.Value ? Table.named(Atom::Constant, E.Name)
                                   : Table.number(E.Value);
  }
  case ExprKind::Local:
    return Table.local(here(), E.Value);
  case ExprKind::Global:
    return Table.named(Atom::Global, E.Name);
  case ExprKind::Field: {
    Value Address = Table.advance(Operand(E.Left), Table.number(E.Value), 1);
    Address.Field = E.Name;
    return Address;
  }
  case ExprKind::Index: {
    Value Start = Operand(E.Left);
    return Table.advance(Start, unconverted(E.Right, State, Depth + 1),
                         E.Value);
  }
  case ExprKind::Load:
    return State.load(Operand(E.Left), E.Value);
  case ExprKind::Unary: {
    Value Given = Operand(E.Left);
    // A count is taken to fit in an int.
    if (isWideConversion(E) &&
        (Table[Given.Base].isObject() ||
         !State.Known.mayDiffer(Given, {}, {.High = -1})) &&
        !Given.isNumber())
      return Given;
    return Table.apply(E.Op, Given, Value::number(E.Value));
  }
  case ExprKind::Binary: {
    Value Left = Operand(E.Left);
    return Table.apply(E.Op, Left, Operand(E.Right));
  }
  default:
    return Table.fresh();
  }
}

Contents Follower::contentsOf(ExprId Id, uint32_t Size, Memory &State) {
  const Expr &E = here()[Id];
  if (E.Kind == ExprKind::Load && E.Value == Size && !E.Volatile &&
      !E.AsUnsigned)
    return State.read(evaluate(E.Left, State), Size);
  if (E.Kind == ExprKind::Unknown || !Size || Size > sizeof(void *))
    return {};
  return {{{}, Size, evaluate(Id, State)}};
}

bool Follower::forgetAliasedRecords(const Value &Address, Memory &State) const {
  const Atom &Written = Table[Address.Base];
  if (here().Overwrites.empty() || !Written.Lent)
    return false;
  return State.forget([&](const Cell &One, bool Vital) {
    const Atom &Held = Table[One.At.Base];
    bool InSight = Vital && (Held.isBornHere() || Written.isBornHere()) &&
                   !State.isAstray(One.At.Base) &&
                   !State.isAstray(Address.Base);
    return One.At.Base != Address.Base && Held.Lent && !InSight &&
           !(Written.isObject() && Held.isObject()) &&
           is_contained(here().Overwrites, recordOf(One.At.Field));
  });
}

void Follower::store(const Stmt &S, Memory &State) {
  const Function &In = here();
  Contents New = contentsOf(S.Value, S.Size, State);
  bool IsHandle =
      S.Assigns ? S.Assigns == Creation->Did.Kind
                : In[S.Value].Kind == ExprKind::Constant &&
                      Table[evaluate(S.Value, State).Base].Is == Atom::Constant;
  Value Address = evaluate(S.Target, State);
  if (!S.Size || S.Size > sizeof(void *))
    forgetAliasedRecords(Address, State);
  State.write(Address, S.Size, New, IsHandle);
  // An element whose index is unknown can never be found again.
  if (const Expr &Place = In[S.Target];
      Place.Kind == ExprKind::Index && !Place.Right && Suspect.empty() &&
      any_of(New, [](auto &Part) { return Part.Holds == Atoms::handle(); }))
    Suspect = formatv("it is put in {0} at {1}, whose elements are not "
                      "told apart",
                      describeContainer(In, Place.Left), lineOf(S.Where));
}

bool Follower::execute(const Stmt &S, Memory &State) {
  if (!Exists || !S.BySomeThreads || CreatedBySomeThreads)
    return perform(S, State);
  Memory Others = State;
  if (perform(S, State)) {
    State.join(Others);
  } else {
    State = std::move(Others);
    if (Suspect.empty())
      Suspect = "not every OpenMP thread runs " + lineOf(S.Where);
  }
  return keepsHandle(State, "not every OpenMP thread runs " + lineOf(S.Where));
}

bool Follower::perform(const Stmt &S, Memory &State) {
  if (!spend())
    return false;
  const char *Fate = "may be overwritten";
  switch (S.Kind) {
  case StmtKind::Store:
    store(S, State);
    break;
  case StmtKind::Allocate:
    setResult(S, State, Table.fresh({.Is = Atom::Heap}));
    break;
  case StmtKind::Deallocate: {
    AtomId Freed = evaluate(S.Arguments[0].Value, State).Base;
    State.discard([&](AtomId Object) { return Object == Freed; });
    Fate = "may lose the memory that holds it";
    break;
  }
  case StmtKind::Call:
    if (!call(S, State))
      return false;
    break;
  }
  if (Exists && !State.holdsHandle())
    giveUp(explain(formatv("it {0} at {1}", Fate, lineOf(S.Where))));
  return !Found.Stopped;
}

} // namespace mpilint::ownership::proof
