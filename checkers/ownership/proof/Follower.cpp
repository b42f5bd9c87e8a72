#include "checkers/ownership/proof/Follower.h"

#include "checkers/link/Spelling.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {

Trail Follower::follow(ArrayRef<CallPoint> Calls, const ownership::Event &Made,
                       int64_t &Steps) {
  const Function &Outermost = *Calls.front().In;
  Creation = &Made;
  Creator = Calls.back().In;
  StepsLeft = &Steps;
  Frames = {&Outermost};
  Exists = false;
  CreatedBySomeThreads = any_of(
      Calls, [](const CallPoint &Each) { return Each.Call->BySomeThreads; });
  Found = {};
  Suspect.clear();
  Decisive = {};

  auto [Entry, IsNew] = Beginnings.try_emplace(&Outermost);
  if (int64_t Granted = Steps; IsNew) {
    if (TooFew.contains(&Outermost) && Granted <= TooFew[&Outermost])
      spend(std::max<int64_t>(Granted, 0) + 1);
    else if (!run(0, 0, Memory(Table), &Entry->second) && Steps < 0)
      TooFew[&Outermost] = Granted;
  }
  if (Found.Stopped) {
    Beginnings.erase(Entry);
    return Found;
  }
  if (Paths Returned = create(Calls, Entry->second)) {
    AtomId Result = Table.result(Outermost).Base;
    Found.HandedBack = Returned->hasVital([&](const Cell &One) {
      return One.At.Base == Result || !Table[One.At.Base].isBornHere();
    });
    Found.Doubt = Suspect;
    if (!Found.HandedBack || Outermost.Kind == FunctionKind::Main)
      giveUp(explain("'" + Outermost.Name.text() +
                     "' may end without releasing it"));
  }
  return Found;
}

Follower::Paths Follower::create(ArrayRef<CallPoint> Calls,
                                 const Entries &Before) {
  const auto &[In, Number, Call] = Calls.front();
  auto Entry = Before.find(Number);
  if (Entry == Before.end())
    return std::nullopt;
  Paths State = Entry->second;
  ArrayRef<Stmt> Statements = In->Blocks[Number].Statements;
  size_t Position = Call - Statements.data();
  for (const Stmt &Each : Statements.take_front(Position))
    if (!execute(Each, *State))
      return std::nullopt;

  if (Calls.size() > 1) {
    push(*Calls[1].In, *Call, *State);
    Entries Inside;
    run(0, 0, *State, &Inside);
    State = Found.Stopped ? std::nullopt : create(Calls.drop_front(), Inside);
    pop(*Call, State);
  } else if (!giveHandle(*Call, *State)) {
    return std::nullopt;
  }
  if (!State ||
      !keepsHandle(*State, "the result of " + quotedCallee(*Call) +
                               " is not kept at " + lineOf(Call->Where)))
    return std::nullopt;
  return run(Number, Position + 1, std::move(*State));
}

bool Follower::spend(int64_t Steps) {
  *StepsLeft -= Steps;
  if (*StepsLeft < 0)
    giveUp(Obstacle::budget("not all paths of '" + Frames.front()->Name.str() +
                            "' were followed"));
  return !Found.Stopped;
}

void Follower::giveUp(Obstacle Why) {
  if (!Found.Stopped)
    Found.Stopped = std::move(Why);
}

void Follower::noteRelease(const Memory &State) {
  Found.Released = true;
  if (State.LastFork.At)
    Decisive = State.LastFork;
}

bool Follower::keepsHandle(const Memory &State, const Twine &Otherwise) {
  if (Exists && !State.holdsHandle())
    giveUp(explain(Otherwise));
  return !Found.Stopped;
}

std::string Follower::explain(const Twine &Otherwise) const {
  if (!Suspect.empty())
    return Suspect;
  if (!Decisive.At)
    return Otherwise.str();
  return formatv("{0}, depending on {1} at line {2}", Otherwise.str(),
                 describeCondition(All.Linked, *Decisive.In, *Decisive.At),
                 Decisive.At->Where.Line);
}

std::string Follower::lineOf(Position Where) const {
  return formatv("line {0} of '{1}'", Where.Line, here().Name.text());
}

} // namespace mpilint::ownership::proof
