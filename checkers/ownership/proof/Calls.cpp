// Calls of the project's functions, and of code that is not here. A body is
// entered if it may do something to the handle. Otherwise the proof forgets
// what the callee may write, and goes on.

#include "checkers/ownership/proof/Follower.h"

#include "checkers/link/Spelling.h"
#include "checkers/model/CLibrary.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {
namespace {

/// In blocks and statements. Conditions often ask a function this small.
constexpr size_t TinyBody = 12;
constexpr size_t MostFramesForTiny = 4;
constexpr size_t MostFrames = 24;

/// The summary says that it does more with the argument than borrow it.
bool actsOn(const ownership::FunctionFlow &Callee, size_t Argument) {
  int Index = Argument;
  return Argument >= Callee.Parameters.size() ||
         any_of(Callee.Summary.Effects,
                [&](const Effect &One) {
                  return One.Does != Action::Uses &&
                         (One.On.Argument == Index || One.To.Argument == Index);
                }) ||
         any_of(Callee.Links, [&](const ownership::Link &Each) {
           return Each.At.Argument == Index;
         });
}

bool keeps(const ownership::FunctionFlow &Callee, size_t Argument) {
  return any_of(Callee.Summary.Effects, [&](const Effect &One) {
    return (One.Does == Action::Adopts || One.Does == Action::Copies) &&
           One.On == Slot{static_cast<int>(Argument), 0};
  });
}

/// How many locals are declared before the last try block, if there is one.
std::optional<int64_t> localsBeforeTry(const Function &In) {
  std::optional<int64_t> Most;
  for (const Block &Each : In.Blocks)
    if (startsTry(In, Each))
      Most = std::max(Most.value_or(0), In[Each.Value].Value);
  return Most;
}

} // namespace

std::string Follower::quotedCallee(const Stmt &Call) const {
  return describeCallee(All.Linked, here(), Call);
}

bool Follower::leadsToHandle(const Value &Given, const Memory &State) const {
  return Exists &&
         (Given == Atoms::handle() || Table[Given.Base].Is == Atom::Element ||
          State.hasVital([&](const Cell &One) { return covers(Given, One); }));
}

void Follower::setResult(const Stmt &Call, Memory &State,
                         std::optional<Value> Result) {
  if (Call.Target)
    State.write(evaluate(Call.Target, State), Call.Size,
                Result ? Contents{{{}, Call.Size, *Result}} : Contents());
}

bool Follower::call(const Stmt &Call, Memory &State) {
  SmallVector<Value, 8> Given;
  for (const Argument &Each : Call.Arguments) {
    // A record that is passed whole stands for the memory that it comes from.
    const Expr &E = here()[Each.Value];
    bool Whole = E.Kind == ExprKind::Load && E.Value > int64_t(sizeof(void *));
    Given.push_back(Call.From == Origin::Mpi
                        ? unconverted(Each.Value, State)
                        : evaluate(Whole ? E.Left : Each.Value, State));
  }
  if (const CallEffects *Does = Code.describedEffectsOf(here(), Call))
    return callDescribed(Call, *Does, Given, State);
  Targets Callees = All.Linked.namedTargetsOf(here(), Call);
  Paths After;
  auto Add = [&](Paths More) {
    if (After && More)
      After->join(*More);
    else if (More)
      After = std::move(More);
  };
  for (const Function *Callee : Callees.Definitions) {
    if (Callee->Opaque && Exists)
      giveUp(Obstacle::budget(describeOpaque(*Callee) + ", and is called at " +
                              lineOf(Call.Where)));
    if (Callee->Opaque)
      continue;
    if (isWorthEntering(*Callee, Call, Given, State))
      Add(enter(*Callee, Call, State));
    else if (Memory Next = State; stepOver(*Callee, Call, Given, Next))
      Add(std::move(Next));
  }
  if (Callees.Unseen || Callees.Definitions.empty()) {
    callUnseen(Call, Given, State);
    Add(std::move(State));
  }
  if (After) {
    State = std::move(*After);
    forgetTemporaries(Call, Callees, State);
  }
  return After && !Found.Stopped;
}

/// An object that is passed by value is the callee's parameter, and facts copy
/// it. Its destructor will see what the callee did.
void Follower::forgetTemporaries(const Stmt &Call, const Targets &Callees,
                                 Memory &State) {
  for (const Argument &Each : Call.Arguments) {
    const Expr &E = here()[Each.Value];
    if (!Each.Record || E.Kind != ExprKind::Load ||
        here()[E.Left].Kind != ExprKind::Local)
      continue;
    AtomId Object = Table.local(here(), here()[E.Left].Value).Base;
    if (Table[Object].Is == Atom::Temporary &&
        State.forget([&](const Cell &One, bool) {
          return One.At.Base == Object && One.At.Field &&
                 (Callees.Unseen ||
                  any_of(Callees.Definitions, [&](const Function *Callee) {
                    return Code.touches(*Callee, One.At.Field);
                  }));
        }) &&
        Suspect.empty())
      Suspect = formatv("{0} at {1} may take it out of its parameter",
                        quotedCallee(Call), lineOf(Call.Where));
  }
}

bool Follower::mayOverwrite(const Function &Callee, const Argument &Passed,
                            const Value &Given, const Cell &One) const {
  return !Passed.ReadOnly && covers(Given, One) &&
         Code.has(Callee, Trait::WritesThroughPointers) &&
         (!One.At.Field || One.At.Field == Given.Field || !Passed.Record ||
          is_contained(here().Overwrites, Passed.Record));
}

bool Follower::isWorthEntering(const Function &Callee, const Stmt &Call,
                               ArrayRef<Value> Given, const Memory &State) {
  if (const Shape &Graph = shapeOf(Callee);
      Graph.Size <= TinyBody && Graph.Heads.none() &&
      Frames.size() <= MostFramesForTiny && !is_contained(Frames, &Callee))
    return true;
  if (!Exists)
    return false;
  for (auto [Index, One] : enumerate(Given))
    if (leadsToHandle(One, State) &&
        (actsOn(All.of(Callee), Index) || Call.Size > sizeof(void *)))
      return true;
  return State.hasVital([&](const Cell &One) {
    const Atom &Object = Table[One.At.Base];
    Symbol Home = One.At.Field ? One.At.Field : Object.Name;
    return Code.touches(Callee, One.At.Field) ||
           Code.touches(Callee, Object.Name) ||
           (Home && Code.isLent(Home) && !Object.isBornHere() &&
            Code.has(Callee, Trait::StoresHandlesAfar)) ||
           any_of(zip(Call.Arguments, Given), [&](const auto &Each) {
             return mayOverwrite(Callee, std::get<0>(Each), std::get<1>(Each),
                                 One);
           });
  });
}

void Follower::push(const Function &Callee, const Stmt &Call, Memory &State) {
  SmallVector<Contents> Passed;
  for (auto [Index, Each] : enumerate(Call.Arguments))
    if (Index < Callee.ParameterCount)
      Passed.push_back(
          contentsOf(Each.Value, Callee.Locals[Index].Size, State));
    else if (!Each.ReadOnly)
      State.write(evaluate(Each.Value, State), 0);
  for (auto [Index, Parts] : enumerate(Passed))
    State.write(Table.local(Callee, Index), 0, Parts);
  Frames.push_back(&Callee);
}

void Follower::pop(const Stmt &Call, Paths &Returned) {
  Value Result = Table.result(*Frames.pop_back_val());
  if (!Returned)
    return;
  Contents Parts;
  for (const Cell &One : Returned->cells())
    if (One.At.Base == Result.Base)
      Parts.push_back({{.Offset = One.At.Offset, .Field = One.At.Field},
                       std::min(One.Size, Call.Size),
                       One.Holds});
  Returned->discard([&](AtomId Object) { return Object == Result.Base; });
  if (Call.Target)
    Returned->write(evaluate(Call.Target, *Returned), Call.Size, Parts);
}

Follower::Paths Follower::enter(const Function &Callee, const Stmt &Call,
                                Memory State) {
  if (is_contained(Frames, &Callee))
    giveUp(quotedCallee(Call) + " may change it, and is recursive");
  else if (Frames.size() >= MostFrames)
    giveUp(Obstacle::budget("the calls down to " + quotedCallee(Call) +
                            " nest too deeply"));
  if (Found.Stopped)
    return std::nullopt;
  push(Callee, Call, State);
  Paths Returned = run(0, 0, std::move(State));
  pop(Call, Returned);
  return Returned;
}

bool Follower::changesAtAnyCall(const Cell &One) {
  const Atom &Object = Table[One.At.Base];
  const Global *Variable =
      Object.Is == Atom::Global ? All.Linked.findGlobal(Object.Name) : nullptr;
  return (Variable &&
          (!Variable->Defined || Code.isTouchedByCallback(Object.Name))) ||
         (Object.Lent && Code.isTouchedByCallback(One.At.Field));
}

bool Follower::isExposed(const Memory &State) const {
  return State.hasVital(
      [&](const Cell &One) { return !Table[One.At.Base].isBornHere(); });
}

/// Unknown code hides what it can reach, and nothing else.
bool Follower::isOpenToUnseen(const Cell &One, bool Vital, const Memory &State,
                              bool Exposed) {
  const Atom &Object = Table[One.At.Base];
  if (!Vital)
    return Object.Lent || Object.Is == Atom::Global;
  if (State.isAstray(One.At.Base) || Code.isOpen(Object.Name))
    return true;
  // A callback finds a local only through memory that outlives the frames.
  return Code.isOpen(One.At.Field) && (!Object.Frame || Exposed);
}

void Follower::checkWaysOut(const Stmt &Call, bool LibraryMayThrow,
                            function_ref<bool(Trait)> Has,
                            const Memory &State) {
  auto Named = [&] { return quotedCallee(Call) + " at " + lineOf(Call.Where); };
  if (Has(Trait::Finalizes))
    giveUp(explain(Named() + " may finalize MPI first"));
  if (Has(Trait::IsUnread))
    giveUp(
        Obstacle::budget(Named() + " calls a function that could not be read"));
  if (Has(Trait::Jumps))
    giveUp("control may leave through " + Named());
  if (Has(Trait::Throws) ||
      (LibraryMayThrow && Code.has(here(), Trait::IsGuarded)))
    unwind(State, Named() + " may throw");
}

void Follower::checkUnseenWaysOut(const Stmt &Call, const Memory &State) {
  if (Exists)
    checkWaysOut(
        Call, Footprints::mayThrow(here(), Call),
        [&](Trait Which) { return Code.mayCallBack(here(), Call, Which); },
        State);
}

bool Follower::stepOver(const Function &Callee, const Stmt &Call,
                        ArrayRef<Value> Given, Memory &State) {
  const ownership::FunctionFlow &Flow = All.of(Callee);
  bool Unseen = Code.has(Callee, Trait::CallsUnseen) ||
                Code.has(Callee, Trait::CallsStandard);
  bool Exposed = Unseen && isExposed(State);
  if (Flow.Summary.NeedsMpi != Frequency::Never)
    forgetSharedBuffers(State);
  bool Roams = Code.has(Callee, Trait::WritesThroughPointers);
  bool Lost = State.forget([&](const Cell &One, bool Vital) {
    const Atom &Object = Table[One.At.Base];
    if (Object.Frame && !Object.Lent)
      return false;
    if (Unseen && isOpenToUnseen(One, Vital, State, Exposed))
      return true;
    Symbol Home = One.At.Field ? One.At.Field : Object.Name;
    bool Pointed = Roams && (!Home || Code.isLent(Home));
    if (Vital)
      return Pointed && State.isAstray(One.At.Base);
    return Pointed || changesAtAnyCall(One) ||
           Code.touches(Callee, One.At.Field) ||
           Code.touches(Callee, Object.Name) ||
           any_of(enumerate(Given), [&](const auto &Each) {
             return (covers(Each.value(), One) && actsOn(Flow, Each.index())) ||
                    mayOverwrite(Callee, Call.Arguments[Each.index()],
                                 Each.value(), One);
           });
  });
  if (Lost && Suspect.empty())
    Suspect =
        quotedCallee(Call) + " at " + lineOf(Call.Where) + " may change it";
  // It may have made its changes before it leaves by another way.
  if (Exists)
    checkWaysOut(
        Call, Unseen || Code.has(Callee, Trait::CallsChecked),
        [&](Trait Which) { return Code.has(Callee, Which); }, State);
  if (Flow.Summary.NeverReturns || Found.Stopped)
    return false;
  for (auto [Index, One] : enumerate(Given))
    if (keeps(Flow, Index) && Table[One.Base].isObject())
      State.letStray(One.Base);
  setResult(Call, State);
  return true;
}

void Follower::callUnseen(const Stmt &Call, ArrayRef<Value> Given,
                          Memory &State) {
  bool Inert = Call.From == Origin::Inert;
  bool Again = Inert && model::libraryRoleOf(here().calleeOf(Call).text()) ==
                            model::LibraryRole::ReturnsTwice;
  bool Exposed = !Inert && isExposed(State);
  bool Sees = false, Lost = false;
  for (auto [One, Passed] : zip(Given, Call.Arguments))
    Sees |= (!Inert || !Passed.ReadOnly) && leadsToHandle(One, State);
  for (auto [One, Passed] : zip(Given, Call.Arguments)) {
    // An iterator or another record may hold a pointer that is not to const.
    bool MayHidePointer = !Inert &&
                          (Call.From == Origin::Standard || Passed.Record) &&
                          leadsToHandle(One, State);
    if ((Passed.ReadOnly && !MayHidePointer) || One == Atoms::handle())
      continue;
    if (is_contained(here().Overwrites, Passed.Record))
      Lost |= forgetAliasedRecords(One, State);
    Lost |= State.write(One, 0);
    if (!Inert && Table[One.Base].isObject() && !One.Field)
      State.letStray(One.Base);
  }
  Lost |= State.forget([&](const Cell &One, bool Vital) {
    if (!Inert)
      return isOpenToUnseen(One, Vital, State, Exposed);
    return !Vital && (Again || changesAtAnyCall(One));
  });
  if ((Lost || (Sees && !Inert)) && Suspect.empty())
    Suspect = formatv(Sees ? "it goes to {0} at {1}, which is not analysed"
                           : "{0} at {1} may change it, and is not analysed",
                      quotedCallee(Call), lineOf(Call.Where));
  checkUnseenWaysOut(Call, State);
  setResult(Call, State);
}

/// Facts run destructors only on the paths that they show.
std::optional<bool> Follower::unwindFrame(const Memory &State,
                                          ArrayRef<Value> Unfinished) {
  const Function &In = here();
  std::optional<int64_t> Outside = localsBeforeTry(In);
  // Later locals die first.
  std::map<int64_t, std::pair<const Stmt *, const Function *>, std::greater<>>
      Locals;
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements) {
      if (!spend() || S.Arguments.size() != 1)
        continue;
      const Expr &Object = In[S.Arguments[0].Value];
      if (Object.Kind != ExprKind::Local || Object.Value < Outside.value_or(0))
        continue;
      const Function *Callee =
          All.Linked.resolve(In.calleeOf(S), All.Linked.unitOf(In));
      if (Callee && Callee->Kind == FunctionKind::Destructor)
        Locals.try_emplace(Object.Value, &S, Callee);
    }
  for (const auto &[Index, End] : Locals) {
    const auto &[Call, Destructor] = End;
    Value Object = Table.local(In, Index);
    if (leadsToHandle(Object, State) && !is_contained(Unfinished, Object) &&
        !enter(*Destructor, *Call, State))
      return true;
    if (Code.has(*Destructor, Trait::Finalizes))
      return false;
  }
  // A handler may do anything before the remaining objects die.
  return Outside ? std::optional(false) : std::nullopt;
}

void Follower::unwind(const Memory &State, const Twine &Cause) {
  // A destructor that throws ends the program.
  if (Unwinding)
    return;
  // An object whose constructor throws is not destroyed.
  SmallVector<Value> Unfinished;
  for (const Cell &One : State.cells())
    if (const Function *In = Table[One.At.Base].Frame;
        In && In->Kind == FunctionKind::Constructor &&
        One.At == Table.local(*In, 0))
      Unfinished.push_back({One.Holds.Base});
  SaveAndRestore Nested(Unwinding, true);
  SaveAndRestore Active(Frames);
  SaveAndRestore Released(Found.Released);
  for (; !Frames.empty(); Frames.pop_back())
    if (std::optional<bool> Releases = unwindFrame(State, Unfinished)) {
      if (*Releases)
        return;
      break;
    }
  giveUp(Suspect.empty() ? Cause.str() : Suspect);
}

} // namespace mpilint::ownership::proof
