#include "checkers/ranks/Tokens.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mpilint::ranks {
namespace {

using facts::ExitKind;
using facts::ExprKind;
using facts::Stmt;
using facts::StmtKind;
using model::ConstantClass;
using Overlay = Member::Overlay;
using Place = std::pair<PathId, const Stmt *>;

/// The calls that use the envelopes of one token.
struct Token {
  std::vector<const Traffic *> Sends, Receives;
};

/// What a rank has done with the token. From Forwarded on, the last send.
enum Phase : unsigned { Idle, Holding, Forwarded };

/// Follows the paths of the functions that touch the token. It knows simple
/// variables, such as flags, more exactly than the survey does.
class TokenPaths {
public:
  TokenPaths(Survey &Envelopes, const Token &Calls)
      : Code(Envelopes.Code), AnyRank(Envelopes.AnyRank),
        Whole(Envelopes.Whole), Calls(Calls) {}

  /// The send that a rank may end after, if none can end with the token.
  const Traffic *findLastHop();

private:
  struct Point {
    PathId Path;
    BlockId At;
    size_t Next;
    unsigned Has;
    auto operator<=>(const Point &) const = default;
  };

  bool findRelevant();
  bool completesReceive(const RankCall &Call) const;
  void reach(const Point &To, const Overlay &Known);
  void follow(Point From, Overlay Known);
  bool call(const Frame &In, const Stmt &Step, Point &After, Overlay &Known);
  void callMpi(const RankCall &Call, Point &After, Overlay &Known);
  void leave(const Frame &In, const Point &From, Overlay &Known);
  bool assume(const Frame &In, facts::ExprId Condition, bool Truth,
              Overlay &Known);
  void assign(const Value &Address, int64_t Size, const Value &New,
              Overlay &Known);
  void end(unsigned Has);

  Job &Code;
  Member &AnyRank;
  const Stretch &Whole;
  const Token &Calls;

  llvm::DenseMap<Place, unsigned> SendAt;
  llvm::DenseSet<Place> ReceiveAt;
  llvm::DenseSet<uint32_t> Posted;
  llvm::SetVector<const Visit *> Relevant;
  /// Written by functions that are not followed.
  llvm::DenseSet<ObjectId> Untracked;
  std::map<Point, Overlay> States;
  std::set<Point> Pending;
  std::optional<unsigned> Last;
  bool Failed = false;
};

bool TokenPaths::completesReceive(const RankCall &Call) const {
  return !Posted.empty() && Call.Means.Does != Meaning::Start &&
         llvm::any_of(Call.requests(), [&](const Atom &Handle) {
           return Handle.Is == Kind::Unknown ||
                  (Handle.Is == Kind::Request && Posted.contains(Handle.Id));
         });
}

/// False unless the functions that matter form trees of calls.
bool TokenPaths::findRelevant() {
  for (auto [Index, Send] : llvm::enumerate(Calls.Sends)) {
    const Endpoint &Own = Code.endpoint(Send->From);
    SendAt[{Own.Path, Own.Call}] = Index;
    Relevant.insert(Whole.find(Own.Path));
  }
  for (const Traffic *Receive : Calls.Receives) {
    const Endpoint &Own = Code.endpoint(Receive->From);
    Relevant.insert(Whole.find(Own.Path));
    if (!Own.Meaning->has(Operand::NewRequest))
      ReceiveAt.insert({Own.Path, Own.Call});
    for (auto [Id, One] : llvm::enumerate(AnyRank.Requests))
      for (const Traffic &Plan : One.Plans)
        if (Plan.From == Receive->From)
          Posted.insert(Id);
  }
  for (const Visit &One : Whole.visits())
    if (One.Exits || (One.UsesRequests && !Posted.empty()))
      Relevant.insert(&One);
  for (size_t Index = 0; Index < Relevant.size(); ++Index)
    for (const Visit *Caller : Relevant[Index]->Callers) {
      if (Caller->In->Path != Code.path(Relevant[Index]->In->Path).Parent)
        return false;
      Relevant.insert(Caller);
    }
  for (const Visit &One : Whole.visits())
    if ((One.Entry || !Relevant.contains(&One)) &&
        One.In->Code->Kind != facts::FunctionKind::Startup)
      for (ObjectId Id : One.Written)
        if (Id - One.In->FirstLocal >= One.In->Code->Locals.size())
          Untracked.insert(Id);
  return Code.spend(Whole.visits().size() + AnyRank.Requests.size());
}

void TokenPaths::reach(const Point &To, const Overlay &Known) {
  auto [Entry, Changed] = States.try_emplace(To, Known);
  Overlay &Old = Entry->second;
  for (auto It = Old.begin(); It != Old.end(); ++It)
    if (auto Other = Known.find(It->first); Other != Known.end()) {
      Changed |= It->second.add(Other->second);
    } else {
      Old.erase(It);
      Changed = true;
    }
  Failed |= !Code.spend(1 + Known.size() / 4);
  if (Changed)
    Pending.insert(To);
}

void TokenPaths::assign(const Value &Address, int64_t Size, const Value &New,
                        Overlay &Known) {
  for (const Atom &To : Address)
    for (auto It = Known.begin(); To.Is == Kind::Pointer && It != Known.end();
         ++It)
      if (auto [Id, Offset] = It->first;
          Id == To.Id && (To.Anywhere || !Size ||
                          (Offset >= To.Low && Offset < To.Low + Size)))
        Known.erase(It);
  const Atom *To = Address.only(Kind::Pointer);
  if (To && !To->Anywhere && !To->Many && !AnyRank.Mem.hasEscaped(To->Id) &&
      !Untracked.contains(To->Id) && Size > 0 && Size <= 8 &&
      !New.mayBeUnknown())
    Known[{To->Id, To->Low}] = New;
}

/// Narrows the variable that a branch tests. False if it cannot go that way.
bool TokenPaths::assume(const Frame &In, facts::ExprId Condition, bool Truth,
                        Overlay &Known) {
  llvm::SaveAndRestore<const Overlay *> Use(AnyRank.Current, &Known);
  if (AnyRank.evaluate(In, Condition).truth() == !Truth)
    return false;
  const facts::Expr *Node = &(*In.Code)[Condition];
  while (Node->Kind == ExprKind::Unary || Node->Kind == ExprKind::Binary)
    Node = &(*In.Code)[Node->Left];
  if (Node->Kind != ExprKind::Load)
    return true;
  Value Address = AnyRank.evaluate(In, Node->Left), Kept;
  auto Try = [&](const Atom &One) {
    Overlay Trial = Known;
    llvm::SaveAndRestore<const Overlay *> Use(AnyRank.Current, &Trial);
    assign(Address, Node->Value, One, Trial);
    return AnyRank.evaluate(In, Condition).truth() != !Truth;
  };
  Value Tested = AnyRank.evaluate(In, Node - In.Code->Expressions.data());
  for (const Atom &One : Tested) {
    if (One.Is != Kind::Unknown) {
      if (Try(One))
        Kept.add(One);
      continue;
    }
    bool MustBeZero = Try(Atom::integer(0)) &&
                      !Try(Atom::range(INT64_MIN, -1)) &&
                      !Try(Atom::range(1, INT64_MAX));
    Kept.add(MustBeZero ? Atom::integer(0) : One);
  }
  if (!Kept.empty())
    assign(Address, Node->Value, Kept, Known);
  return true;
}

void TokenPaths::callMpi(const RankCall &Call, Point &After, Overlay &Known) {
  for (auto [Formal, Actual] :
       llvm::zip(Call.Model.Parameters, Call.Step.Arguments))
    if (Formal.Use == model::Role::Output || Formal.Indirect)
      assign(AnyRank.evaluate(Call.In, Actual.Value), 0, {}, Known);
  Place Here(After.Path, &Call.Step);
  if (auto Send = SendAt.find(Here); Send != SendAt.end() && After.Has != Idle)
    After.Has = Forwarded + Send->second;
  if (!ReceiveAt.contains(Here) && !completesReceive(Call))
    return;
  if (Call.has(Operand::Flag)) {
    // It may be another request that has completed.
    Overlay Missed = Known;
    if (ReceiveAt.contains(Here) || Call.requests().size() == 1)
      assign(Call[Operand::Flag], sizeof(int), Atom::integer(0), Missed);
    reach(After, Missed);
    assign(Call[Operand::Flag], sizeof(int), Atom::integer(1), Known);
  }
  After.Has = Holding;
}

/// False if it goes on only from the callees' returns.
bool TokenPaths::call(const Frame &In, const Stmt &Step, Point &After,
                      Overlay &Known) {
  Callees Possible = AnyRank.resolve(In, Step);
  bool Continues = Possible.Definitions.empty() || Possible.Unseen;
  for (const facts::Function *Callee : Possible.Definitions) {
    const Visit *Next = Whole.find(Code.enter(In.Path, Step, *Callee));
    if (!Relevant.contains(Next)) {
      Continues = true;
      continue;
    }
    Overlay Inside = Known;
    for (uint32_t Index = 0; Index < Callee->Locals.size(); ++Index) {
      Value Local = Atom::pointer(Next->In->FirstLocal + Index);
      assign(Local, 0, {}, Inside);
      if (Index <
          std::min<size_t>(Callee->ParameterCount, Step.Arguments.size()))
        assign(Local, Callee->Locals[Index].Size,
               AnyRank.evaluate(In, Step.Arguments[Index].Value), Inside);
    }
    reach({Next->In->Path, 0, 0, After.Has}, Inside);
  }
  assign(AnyRank.evaluate(In, Step.Target), Step.Size, {}, Known);
  if (Step.From == facts::Origin::Inert)
    for (const facts::Argument &Actual : Step.Arguments)
      if (!Actual.ReadOnly)
        assign(AnyRank.evaluate(In, Actual.Value), 0, {}, Known);
  for (const model::Call *Model : Possible.Mpi) {
    Point Own = After;
    Overlay Left = Known;
    callMpi(RankCall(AnyRank, In, Step, *Model, Write::Weak), Own, Left);
    reach(Own, Left);
  }
  return Continues && (Possible.Mpi.empty() || !Possible.Definitions.empty());
}

void TokenPaths::end(unsigned Has) {
  Failed |= Has == Holding;
  if (Has >= Forwarded)
    Last = std::min(Has - Forwarded, Last.value_or(~0U));
}

void TokenPaths::leave(const Frame &In, const Point &From, Overlay &Known) {
  const facts::Block &Part = In.Code->Blocks[From.At];
  for (auto [Index, Next] : llvm::enumerate(Part.Successors)) {
    Overlay Narrowed = Known;
    if (Whole.find(In.Path)->Live.test(Next) &&
        (Part.Exit == ExitKind::Jump ||
         assume(In, Part.Value, Index == 0, Narrowed)))
      reach({From.Path, Next, 0, From.Has}, Narrowed);
  }
  const CallPath &Path = Code.path(From.Path);
  // A handler may go on to a normal end.
  if (Part.Exit == ExitKind::Throw)
    Failed |= From.Has == Holding;
  if (!Part.Successors.empty() || In.Shape->Doomed.test(From.At))
    return;
  if (Part.Exit == ExitKind::Stop || Path.Parent == NoPath)
    return end(From.Has);
  const Frame &Caller = *Whole.find(Path.Parent)->In;
  assign(AnyRank.evaluate(Caller, Path.Call->Target), Path.Call->Size,
         AnyRank.evaluate(In, Part.Value), Known);
  auto [At, Index] = link::locate(*Caller.Code, *Path.Call);
  reach({Path.Parent, At, Index + 1, From.Has}, Known);
}

void TokenPaths::follow(Point From, Overlay Known) {
  llvm::SaveAndRestore<const Overlay *> Use(AnyRank.Current, &Known);
  const Frame &In = *Whole.find(From.Path)->In;
  const std::vector<Stmt> &Statements = In.Code->Blocks[From.At].Statements;
  while (From.Next < Statements.size()) {
    const Stmt &Step = Statements[From.Next++];
    Failed |= !AnyRank.spend();
    if (Step.Kind == StmtKind::Call) {
      if (!call(In, Step, From, Known))
        return;
    } else if (Step.Kind != StmtKind::Deallocate) {
      bool Stores = Step.Kind == StmtKind::Store && Step.Size <= 8;
      assign(AnyRank.evaluate(In, Step.Target), Step.Size,
             Stores ? AnyRank.evaluate(In, Step.Value) : Value(), Known);
    }
  }
  leave(In, From, Known);
}

const Traffic *TokenPaths::findLastHop() {
  if (!findRelevant())
    return nullptr;
  for (const Visit *One : Relevant)
    if (Code.path(One->In->Path).Parent == NoPath)
      reach({One->In->Path, 0, 0, Idle}, Overlay());
  while (!Pending.empty() && !Failed) {
    Point Next = Pending.extract(Pending.begin()).value();
    follow(Next, States.at(Next));
  }
  return Failed || !Last ? nullptr : Calls.Sends[*Last];
}

bool includes(const Value &All, const Value &Some) {
  return !Some.mayBeUnknown() && llvm::all_of(Some, [&](const Atom &One) {
    return llvm::is_contained(All, One);
  });
}

/// The sends that certainly use the envelopes, and the receives that may.
Token tokenOf(Survey &Envelopes, const Traffic &Seed, bool AnyTag,
              bool MayAddressNobody) {
  Token Result;
  Traffic Wanted = Seed;
  if (AnyTag)
    Wanted.Tag = Value::unknown();
  for (const Traffic &One : Envelopes.traffic()) {
    const Endpoint &Own = Envelopes.Code.endpoint(One.From);
    if (Own.Does == Side::Receive && Envelopes.mayMatch(Wanted, One))
      Result.Receives.push_back(&One);
    if (Own.Does != Side::Send || Own.Meaning->Persistent ||
        !includes(Seed.Communicator, One.Communicator) ||
        (!AnyTag && !includes(Seed.Tag, One.Tag)) ||
        One.Peer.mayBe(ConstantClass::NoProcess) || Envelopes.isOptional(One))
      continue;
    if (!MayAddressNobody || llvm::all_of(One.Peer, [](const Atom &Peer) {
          return Peer.Is == Kind::Integer || Peer.Computed;
        }))
      Result.Sends.push_back(&One);
  }
  return Result;
}

} // namespace

std::vector<LastHop> findLastHops(Survey &Envelopes,
                                  llvm::DenseSet<EndpointId> Reported) {
  std::vector<LastHop> Result;
  std::set<std::vector<const Traffic *>> Tried;
  bool MayAddressNobody = Envelopes.Code.namesNoProcess();
  for (bool AnyTag : {false, true})
    for (const Traffic &Seed : Envelopes.traffic()) {
      if (Envelopes.sideOf(Seed) != Side::Send ||
          !Envelopes.Code.spend(Envelopes.traffic().size() / 4) ||
          !Envelopes.exposureOf(Seed).empty())
        continue;
      Token Calls = tokenOf(Envelopes, Seed, AnyTag, MayAddressNobody);
      if (Calls.Sends.empty() || Calls.Receives.empty() ||
          !Tried.insert(Calls.Sends).second ||
          llvm::any_of(Calls.Sends, [&](const Traffic *Send) {
            return Reported.contains(Send->From);
          }))
        continue;
      if (const Traffic *Send = TokenPaths(Envelopes, Calls).findLastHop()) {
        Result.push_back({Send, Calls.Receives.front()});
        Reported.insert(Send->From);
      }
    }
  return Result;
}

} // namespace mpilint::ranks
