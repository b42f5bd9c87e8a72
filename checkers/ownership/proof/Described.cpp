// Calls that are known by their effects: MPI's, and those that the user or an
// earlier run describes. An MPI call succeeds, since by default an error
// aborts. That is not so of files and tools, nor once the program sets an error
// handler.

#include "checkers/ownership/proof/Follower.h"

#include "checkers/model/Communication.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {
namespace {

/// The least that a write of a handle covers, with any library.
constexpr uint32_t SmallestHandle = sizeof(int);

bool isGiven(Slot At, ArrayRef<Value> Given) {
  return At.Argument >= 0 && At.Argument < std::ssize(Given);
}

/// Where a call says whether it did its work.
std::optional<Value> flagOf(const model::Call *Mpi, ArrayRef<Value> Given) {
  std::optional<unsigned> Index =
      Mpi ? model::communicationOf(*Mpi).find(model::Operand::Flag)
          : std::nullopt;
  return Index && *Index < Given.size() ? std::optional(Given[*Index])
                                        : std::nullopt;
}

void answer(Memory &State, const Value &Flag, int64_t Answer) {
  State.write(Flag, sizeof(int), {{{}, sizeof(int), Value::number(Answer)}});
}

/// With another library's sizes no load finds the handle, and nothing is
/// proved.
uint32_t sizeOfHandle(const Unit &Facts, model::HandleKind Kind) {
  if (Kind == model::HandleKind::Keyval)
    return sizeof(int);
  return Facts.Library == Symbol("mpich") && Kind != model::HandleKind::File &&
                 Kind != model::HandleKind::Memory
             ? sizeof(int)
             : sizeof(void *);
}

} // namespace

Value Follower::addressOf(Slot At, ArrayRef<Value> Given, Memory &State) {
  assert(At.Depth > 0 && "the slot is a value, and has no address");
  Value Address = Given[At.Argument];
  for (unsigned Level = 1; Level < At.Depth; ++Level)
    Address = State.load(Address, sizeof(void *));
  return Address;
}

/// Whether the array that starts at First may not include the handle.
bool Follower::mayLieOutside(const model::Call *Mpi, const Value &First,
                             ArrayRef<Value> Given, const Memory &State) {
  std::optional<unsigned> Count =
      Mpi ? model::communicationOf(*Mpi).find(model::Operand::Count)
          : std::nullopt;
  if (!Count || *Count >= Given.size())
    return true;
  Value End = Table.advance(First, Given[*Count], HandleSize);
  return none_of(State.cells(), [&](const Cell &One) {
    return One.Holds == Atoms::handle() && One.At.Base == First.Base &&
           !State.Known.mayDiffer(One.At, First, {.High = -1}) &&
           !State.Known.mayDiffer(One.At, End, {.Low = 0});
  });
}

/// Whether the handle may outlive an effect that ends handles. If so, the state
/// becomes that of the paths on which it does.
bool Follower::mayKeep(const Stmt &Call, const Effect &End,
                       ArrayRef<Value> Given, Memory &State,
                       std::optional<Value> &FalseFlag) {
  const model::Call *Mpi = model::findCall(here().calleeOf(Call).text());
  auto Doubt = [&](StringRef What) {
    if (Suspect.empty())
      Suspect = formatv("{0} at {1} {2}", quotedCallee(Call),
                        lineOf(Call.Where), What);
    return true;
  };
  Value Subject = Given[End.On.Argument];
  if (End.On.Depth > 0) {
    Value Address = addressOf(End.On, Given, State);
    if (!leadsToHandle(Address, State))
      return true;
    if (End.Array && mayLieOutside(Mpi, Address, Given, State))
      return Doubt("may not be given its element");
    Subject = End.Array ? Atoms::handle() : State.load(Address, HandleSize);
  }
  const Atom &Read = Table[Subject.Base];
  if (Subject != Atoms::handle() && Read.Is != Atom::Element)
    return true;
  if (!End.Always) {
    // A test of one request, or of all, that leaves it pending says so.
    std::optional<Value> Flag = flagOf(Mpi, Given);
    if (Flag && Subject == Atoms::handle() &&
        !model::communicationOf(*Mpi).find(model::Operand::Index)) {
      Found.Released = true;
      FalseFlag = Flag;
    }
    return Doubt("may leave it as it is");
  }
  noteRelease(State);
  return Subject != Atoms::handle() &&
         State.Known.assume(Read.Left, Read.Right, Range::nonzero()) &&
         Doubt("may not reach its element");
}

/// Whether the flow graph lets the slot be a place that the handle gets to.
bool Follower::mayMeetHandle(const Stmt &Call, Slot At) {
  if (!Exists)
    return false;
  const ownership::FunctionFlow &Flow = All.of(here());
  spend(Flow.Events.size() / 16);
  const auto Writing = find_if(Flow.Events, [&](const ownership::Event &Each) {
    return Each.Call == &Call && Each.Did.On == At;
  });
  if (Writing == Flow.Events.end() || !Writing->Node || !Creation->Node)
    return true;
  if (Writing->Did.Kind != Creation->Did.Kind)
    return false;
  // The nodes of two functions are compared only if they outlive both.
  if (&here() != Creator &&
      (All.Graph.isPrivateTo(Writing->Node, Flow.Number) ||
       All.Graph.isPrivateTo(Creation->Node, All.of(*Creator).Number)))
    return true;
  constexpr size_t MostNodes = 64;
  auto Held = All.Graph.reach(Creation->Node, std::nullopt, MostNodes);
  return Held.size() > MostNodes ||
         Held.contains(All.Graph.find(Writing->Node));
}

/// A buffer that starts at a field may go on over the next ones.
void Follower::writeBuffer(const Stmt &Call, const model::Call &Mpi,
                           ArrayRef<Value> Given, Memory &State) {
  std::optional<Reception> Into = receptionOf(here(), Call, Mpi);
  if (!Into ||
      here()[Call.Arguments[Into->Buffer].Value].Kind != ExprKind::Field)
    return;
  Value Start = Given[Into->Buffer];
  Start.Field = {};
  std::optional<model::Element> Item = model::elementOf(Into->Type.text());
  if (Item && Into->Count && Given[*Into->Count].isNumber()) {
    if (int64_t Size = Given[*Into->Count].Offset * Item->Bytes;
        Size > Item->Bytes)
      State.write(Start, std::min<int64_t>(Size, UINT32_MAX));
  } else if (!Item || Item->Bytes == 1) {
    State.write(Start, 0);
  }
}

void Follower::writeOutputs(const Stmt &Call, const CallEffects &Does,
                            ArrayRef<Value> Given, Memory &State) {
  if (Call.From == Origin::Mpi) {
    for (auto [Parameter, Address, Passed] :
         zip(Does.Wraps->Parameters, Given, Call.Arguments))
      if (Parameter.Use == model::Role::Output &&
          Table[Address.Base].Is != Atom::Constant) {
        if (is_contained(here().Overwrites, Passed.Record))
          forgetAliasedRecords(Address, State);
        State.write(Address, 0);
      }
    writeBuffer(Call, *Does.Wraps, Given, State);
  }
  for (const Effect &One : Does.Effects) {
    Slot Written = One.Does == Action::Copies ? One.To : One.On;
    if (!isGiven(Written, Given) || One.Does == Action::Uses ||
        One.Does == Action::Commits || One.Does == Action::Starts)
      continue;
    if (One.Does == Action::Adopts) {
      if (Suspect.empty() && leadsToHandle(Given[Written.Argument], State))
        Suspect = formatv("{0} at {1} may keep it", quotedCallee(Call),
                          lineOf(Call.Where));
      if (Call.From != Origin::Mpi &&
          !Call.Arguments[Written.Argument].ReadOnly)
        State.write(Given[Written.Argument], 0);
    } else if (Written.Depth > 0) {
      Value Address = addressOf(Written, Given, State);
      // A request that is still pending stays where it is.
      if (One.Does == Action::Completes)
        State.forget([&](const Cell &Each, bool Vital) {
          return !Vital && covers(Address, Each);
        });
      else
        State.write(Address, One.Array ? 0 : SmallestHandle, {},
                    mayMeetHandle(Call, Written));
    }
  }
}

void Follower::forgetSharedBuffers(Memory &State) {
  if (Code.sharesBuffers())
    State.forget([&](const Cell &One, bool Vital) {
      const Atom &Object = Table[One.At.Base];
      return !Vital &&
             (One.At.Field && !Object.Frame ? Code.isShared(One.At.Field)
                                            : Object.Lent);
    });
}

bool Follower::callDescribed(const Stmt &Call, const CallEffects &Does,
                             ArrayRef<Value> Given, Memory &State) {
  bool IsMpi = Call.From == Origin::Mpi;
  std::optional<Value> FalseFlag;
  for (const Effect &One : Does.Effects) {
    bool Ends = One.Does == Action::Releases ||
                (One.Does == Action::Completes && !Creation->Did.Persistent) ||
                // The user's word that it takes the handle over.
                (One.Does == Action::Adopts && One.Always && !IsMpi &&
                 &Does == All.Declared.effectsOf(here().calleeOf(Call)));
    if (Exists && Ends && isGiven(One.On, Given) &&
        !mayKeep(Call, One, Given, State, FalseFlag))
      return false;
  }
  if (Exists && Does.Finalizes != Frequency::Never) {
    if (!Decisive.At)
      Decisive = State.LastFork;
    giveUp(explain(quotedCallee(Call) + " may come first, at " +
                   lineOf(Call.Where)));
  }
  if (Does.NeverReturns || Found.Stopped)
    return false;
  writeOutputs(Call, Does, Given, State);
  forgetSharedBuffers(State);
  State.forget([&](const Cell &One, bool Vital) {
    return !Vital && changesAtAnyCall(One);
  });
  if (FalseFlag)
    answer(State, *FalseFlag, 0);
  bool Exposed = !IsMpi && isExposed(State);
  if (!IsMpi && State.forget([&](const Cell &One, bool Vital) {
        return isOpenToUnseen(One, Vital, State, Exposed) ||
               is_contained(Does.Touches, One.At.Field);
      }) &&
      Suspect.empty())
    Suspect = formatv("{0} at {1} may change it", quotedCallee(Call),
                      lineOf(Call.Where));
  checkUnseenWaysOut(Call, State);
  bool Succeeds = Does.Wraps && !Does.Wraps->ReturnsValue &&
                  !model::returnsErrors(*Does.Wraps) && !Code.handlesErrors();
  setResult(Call, State, Succeeds ? std::optional(Value()) : std::nullopt);
  return !Found.Stopped;
}

bool Follower::giveHandle(const Stmt &Call, Memory &State) {
  const CallEffects &Does = *Code.describedEffectsOf(here(), Call);
  const Effect &Made = *find_if(Does.Effects, [&](const Effect &One) {
    return One.Does == Action::Creates && One.On == Creation->Did.On;
  });
  bool Returned = Made.On.Argument == Slot::Result;
  if (Made.Array || (Returned && Made.On.Depth > 0)) {
    giveUp(quotedCallee(Call) +
           " gives an array of them, which is not followed");
    return false;
  }
  SmallVector<Value, 8> Given;
  for (const Argument &Each : Call.Arguments)
    Given.push_back(evaluate(Each.Value, State));
  if (!callDescribed(Call, Does, Given, State))
    return false;
  // There is a handle only if the call succeeded.
  if (Does.Wraps && !Does.Wraps->ReturnsValue)
    setResult(Call, State, Value());
  if (std::optional<Value> Flag = flagOf(Does.Wraps, Given))
    answer(State, *Flag, 1);

  HandleSize = sizeOfHandle(All.Linked.unitOf(here()), *Made.Kind);
  Value Place = Returned            ? evaluate(Call.Target, State)
                : Made.On.Depth > 0 ? addressOf(Made.On, Given, State)
                                    : Value();
  if (!Returned || Call.Target)
    State.write(Place, HandleSize, {{{}, HandleSize, Atoms::handle()}});
  State.Known.anchorAt(Place, HandleSize);
  Exists = true;
  return true;
}

} // namespace mpilint::ownership::proof
