// A trace gives each handle that it sees made an object of its own. One is lost
// if no release on any path may get it, no other code has had a chance to, and
// the callers cannot reach it at the end. If they can, they are traced in turn.

#include "checkers/rules/LostHandles.h"

#include "checkers/engine/Trace.h"
#include "checkers/ownership/Contradictions.h"

namespace mpilint::rules {
namespace {

using facts::Function;
using facts::Stmt;
using model::Role;

constexpr uint64_t BudgetPerFunction = 40'000;
/// In steps: callers are traced with a function of at most this cost inside.
constexpr uint64_t LargestCallee = 6'000;
constexpr unsigned LongestUnrolledLoop = 8;
/// An accessor, or a function that allocates and clears an object.
constexpr uint32_t SmallFunction = 24;

/// The functions that leave a new handle to their callers, with their costs.
using Giving = llvm::DenseMap<const Function *, uint64_t>;

class HandleTrace : public Trace {
public:
  HandleTrace(Context &Code, const ownership::Analysis &Owned,
              const link::Summaries &Declared, const Giving &Givers)
      : Trace(Code), Owned(Owned), Declared(Declared), Givers(Givers) {
    MostUnrolledPasses = LongestUnrolledLoop + 1;
  }

  /// The handles that something may have released, or taken over.
  llvm::DenseSet<ObjectId> Ended;
  /// Those that it saw released, as a caller's trace would too.
  llvm::DenseSet<ObjectId> Released;

private:
  bool enters(const Frame &In, const Stmt &Call,
              const Function &Callee) override;
  bool unrolls(const Frame &In, const llvm::BitVector &Body) override;
  void callMpi(const MpiCall &Call) override;
  void skip(const Frame &In, const Stmt &Call, const Function *Callee) override;

  Value argumentsOf(const Frame &In, const Stmt &Call);
  bool holdsOpenHandle(const Value &Roots);
  Value handlesIn(const MpiCall &Call, unsigned Position);
  /// Other code may now end every handle that it can reach.
  void endExposed(std::optional<model::HandleKind> OfKind);

  const ownership::Analysis &Owned;
  const link::Summaries &Declared;
  const Giving &Givers;
};

Value HandleTrace::argumentsOf(const Frame &In, const Stmt &Call) {
  Value All;
  for (const facts::Argument &Given : Call.Arguments) {
    const facts::Expr &Node = (*In.Code)[Given.Value];
    bool Whole =
        Node.Kind == facts::ExprKind::Load && Node.Value > WidestScalar;
    for (const Atom &One :
         Mem.locate(evaluate(In, Whole ? Node.Left : Given.Value)))
      if (One.isReference())
        All.add(One);
  }
  return All;
}

bool HandleTrace::holdsOpenHandle(const Value &Roots) {
  return llvm::any_of(Mem.reachableFrom(Roots), [&](const Atom &One) {
    return One.Is == Kind::Handle && !Ended.contains(One.Id);
  });
}

bool HandleTrace::enters(const Frame &In, const Stmt &Call,
                         const Function &Callee) {
  const link::Traits &Does = Code.All.Does;
  if (Givers.contains(&Callee))
    return true;
  bool IsSmall = Does.sizeOf(Callee) <= SmallFunction;
  if (IsSmall && !Does.has(Callee, link::CallsMpi))
    return true;
  return !Made.empty() &&
         (IsSmall || (!Owned.Borrowers.contains(&Callee) &&
                      Does.has(Callee, link::ChangesHandles))) &&
         holdsOpenHandle(argumentsOf(In, Call));
}

bool HandleTrace::unrolls(const Frame &In, const llvm::BitVector &Body) {
  for (BlockId At : Body.set_bits())
    for (const Stmt &Step : In.Code->Blocks[At].Statements)
      if (Step.Assigns ||
          (Code.All.Does.of(*In.Code, Step) & link::ChangesHandles))
        return true;
  return false;
}

void HandleTrace::endExposed(std::optional<model::HandleKind> OfKind) {
  for (auto [Id, To] : Mem.Exposures)
    if (!OfKind || Made.at(Id).formal().Kind == OfKind)
      Ended.insert(Id);
}

Value HandleTrace::handlesIn(const MpiCall &Call, unsigned Position) {
  const model::Parameter &Formal = Call.Model.Parameters[Position];
  const Value &Given = Call.argument(Position);
  if (!Formal.Indirect)
    return Given;
  std::optional<int64_t> Count =
      Formal.Array ? Call[Operand::Count].number() : 1;
  Value All = Mem.gather(
      Given, Count ? std::optional(*Count * Call.handleSize()) : std::nullopt);
  if (!Count || *Count > 0)
    All.add(Mem.load(Given, Call.handleSize()));
  return All;
}

void HandleTrace::callMpi(const MpiCall &Call) {
  for (auto [Position, Formal] : llvm::enumerate(Call.Model.Parameters)) {
    if (Formal.Use < Role::Releases || Formal.Use > Role::MayComplete)
      continue;
    Value Given = handlesIn(Call, Position);
    for (const Atom &One : Given)
      if (One.Is == Kind::Handle && (Formal.Use == Role::Releases ||
                                     !Made.at(One.Id).formal().Persistent)) {
        Ended.insert(One.Id);
        Released.insert(One.Id);
      }
    if (Given.mayBeUnknown())
      endExposed(Formal.Kind);
  }
  // A handle that is sent as bytes may come back.
  for (const Atom &One :
       Mem.gather(Call[Operand::SendBuffer], Call.length(Side::Send)))
    if (One.Is == Kind::Handle && !Call[Operand::SendBuffer].Pointee)
      Ended.insert(One.Id);
  Trace::callMpi(Call);
}

void HandleTrace::skip(const Frame &In, const Stmt &Call,
                       const Function *Callee) {
  const link::CallEffects *Said =
      Callee ? nullptr : Declared.effectsOf(In.Code->calleeOf(Call));
  bool Borrows =
      Callee
          ? Owned.Borrowers.contains(Callee) && !Call.InNewThread
          : Said && llvm::all_of(Said->Effects, [&](const link::Effect &One) {
              return One.Does == link::Action::Uses ||
                     (One.On.Argument >= 0 &&
                      One.On.Argument < std::ssize(Call.Arguments) &&
                      !holdsOpenHandle(
                          evaluate(In, Call.Arguments[One.On.Argument].Value)));
            });
  bool Allocates = Callee && Owned.Allocators.contains(Callee) &&
                   !Code.All.Does.has(*Callee, link::ChangesHandles) &&
                   Call.Size == WidestScalar &&
                   Mem.reachableFrom(argumentsOf(In, Call)).size() <= 1 &&
                   !holdsOpenHandle(argumentsOf(In, Call));
  if (!Allocates &&
      !(Borrows && (Callee || !Call.Target || Call.Size < WidestScalar))) {
    Trace::skip(In, Call, Callee);
    return endExposed(std::nullopt);
  }
  Mem.forgetReachable(argumentsOf(In, Call));
  Mem.forgetExposed();
  Value Result = resultOf(In, Call);
  if (Allocates) {
    ObjectId Id = makeObject(In, Call, 0);
    Mem.revive(Id, Value::unknown());
    Result = Atom::pointer(Id);
  } else if (Call.Target && Call.Size >= WidestScalar) {
    // It may return a pointer into what it was given.
    Mem.escape(argumentsOf(In, Call));
    endExposed(std::nullopt);
  }
  giveResult(In, Call, Result, Write::Strong);
}

class Search {
public:
  Search(Findings &Out, const ownership::Analysis &Owned,
         const link::Summaries &Declared)
      : Out(Out), Owned(Owned), Declared(Declared) {}

  void run();

private:
  bool isWorthTracing(const Function &Root) const;
  bool dependsOnEarlierPass(const StmtIn &Call) const;
  void examine(const Function &Root);
  void report(const Chain &Calls, const MadeHandle &Lost, bool Several);

  Findings &Out;
  const ownership::Analysis &Owned;
  const link::Summaries &Declared;
  Giving Givers;
};

/// It may create a handle, and its callees leave it a share of the budget.
bool Search::isWorthTracing(const Function &Root) const {
  uint64_t Cost = 0;
  for (const facts::Block &Part : Root.Blocks)
    for (const Stmt &Step : Part.Statements) {
      if (Step.Kind != facts::StmtKind::Call)
        continue;
      link::Targets Callees = Out.All.Linked.targetsOf(Root, Step);
      Cost += Callees.Mpi && Callees.Mpi->find(Role::Creates);
      for (const Function *Each : Callees.Definitions)
        Cost += Givers.lookup(Each);
    }
  return Cost && Cost <= BudgetPerFunction / 2;
}

void Search::report(const Chain &Calls, const MadeHandle &Lost, bool Several) {
  ownership::Repetition Runs = Owned.Runs.lookup(Calls.front().In);
  const StmtIn &First = Calls.front();
  BlockId At = link::locate(*First.In, *First.Step).first;
  bool Repeats =
      Runs == ownership::Repetition::Repeats ||
      (Several && ownership::repeats(*First.In, link::blocksInLoops(*First.In),
                                     At, facts::UnknownExpr));
  bool Once = !Repeats && Runs == ownership::Repetition::Once;
  if (llvm::any_of(Calls, [&](const StmtIn &Each) {
        // The caller may know which of several unlike functions it gets.
        link::Targets Callees = Out.All.Linked.targetsOf(*Each.In, *Each.Step);
        BlockId Own = link::locate(*Each.In, *Each.Step).first;
        return Out.All.Shapes.of(*Each.In).Doomed.test(Own) ||
               llvm::any_of(Callees.Definitions,
                            [&](const Function *Callee) {
                              return Callees.Definitions.size() > 1 &&
                                     !Givers.contains(Callee);
                            }) ||
               Owned.Settled.contains(Each.location()) ||
               ownership::contradictoryBlocks(*Each.In).test(Own);
      }))
    return;
  // One call may leave several.
  if (report::Finding *Last = Out.has(report::Rule::HandleLeak, Calls)
                                  ? &Out.Results.Findings.back()
                                  : nullptr) {
    if (report::Location Where = Calls.back().location();
        Last->Where == First.location() &&
        !Out.Settings.IgnoredKinds.contains(*Lost.formal().Kind) &&
        !llvm::is_contained(Last->Echoes, Where)) {
      Last->Notes.push_back({Where, "what this call makes is lost too"});
      Last->Echoes.push_back(Where);
    }
    return;
  }
  if (Out.addLeak(Calls, First, *Lost.By, Lost.Position, "is never {0}",
                  Repeats, Once))
    Out.Results.Verdicts.push_back(report::Verdict::reported(
        report::Subject::Creation, Calls.back().location()));
}

/// The call stands in a branch of a loop that can be left early. Whatever leads
/// there may have ended the loop in an earlier pass.
bool Search::dependsOnEarlierPass(const StmtIn &Call) const {
  const Function &In = *Call.In;
  const link::Outline &Shape = Out.All.Shapes.of(In);
  BlockId At = link::locate(In, *Call.Step).first, Header = Shape.LoopOf[At];
  if (Header == NoBlock)
    return false;
  const llvm::BitVector &Body = Shape.Loops.at(Header);
  auto IsInner = [&](BlockId Id) { return Id != Header && Body.test(Id); };
  return llvm::any_of(Shape.guardsOf(In, At), IsInner) &&
         llvm::any_of(Body.set_bits(), [&](BlockId From) {
           return IsInner(From) &&
                  llvm::any_of(In.Blocks[From].Successors, [&](BlockId To) {
                    return !Body.test(To) && !Shape.Doomed.test(To);
                  });
         });
}

void Search::examine(const Function &Root) {
  Context Code(Out.All);
  Code.grant(BudgetPerFunction);
  HandleTrace Own(Code, Owned, Declared, Givers);
  if (!Own.run(Root))
    return;
  llvm::DenseSet<ObjectId> Reachable;
  Value Outside;
  for (const Atom &One : Own.Mem.exposedObjects())
    if (!Own.Made.contains(One.Id))
      Outside.add(One);
  for (const Atom &One : Own.Mem.reachableFrom(Outside))
    if (One.Is == Kind::Handle)
      Reachable.insert(One.Id);
  // What goes anywhere but to a parameter's memory or a global is not followed.
  for (auto [Id, To] : Own.Mem.Exposures)
    Own.Names->forEachOrigin(To, [&, Id = Id](TermId Origin) {
      const Term &From = (*Own.Names)[Origin];
      if (From.Is == TermKind::Parameter && From.Number < 0)
        Reachable.insert(Id);
      else if (From.Is != TermKind::Parameter && From.Is != TermKind::Global)
        Own.Ended.insert(Id);
    });
  std::map<std::pair<PathId, const Stmt *>, unsigned> Instances;
  std::set<std::pair<PathId, const Stmt *>> SometimesReleased;
  for (const auto &[Id, Each] : Own.Made) {
    ++Instances[{Each.Path, Each.Call}];
    if (Own.Released.contains(Id))
      SometimesReleased.emplace(Each.Path, Each.Call);
  }
  for (const auto &[Id, Each] : Own.Made) {
    if (Each.formal().Use == Role::Lends)
      continue;
    if (Reachable.contains(Id) && !Own.Released.contains(Id) &&
        Code.spent() <= LargestCallee)
      Givers[&Root] = Code.spent();
    if (Reachable.contains(Id) || Own.Ended.contains(Id) ||
        Each.formal().MayBePredefined)
      continue;
    Chain Calls = Code.chainOf(Each.Path, *Each.Call);
    if (!SometimesReleased.contains({Each.Path, Each.Call}) ||
        llvm::none_of(Calls, [&](const StmtIn &Call) {
          return dependsOnEarlierPass(Call);
        }))
      report(Calls, Each,
             Own.Mem.standsForSeveral(Id) ||
                 Instances[{Each.Path, Each.Call}] > 1);
  }
}

void Search::run() {
  for (const Function *Root : Out.All.Linked.functions())
    if (Out.All.Does.has(*Root, link::ChangesHandles) && !Root->Opaque &&
        isWorthTracing(*Root))
      examine(*Root);
}

} // namespace

void findLostHandles(Findings &Out, const ownership::Analysis &Owned,
                     const link::Summaries &Declared) {
  if (Out.Settings.enabled(report::Rule::HandleLeak))
    Search(Out, Owned, Declared).run();
}

} // namespace mpilint::rules
