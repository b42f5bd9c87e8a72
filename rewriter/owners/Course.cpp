#include "rewriter/owners/Course.h"

#include "checkers/model/Deferral.h"
#include "rewriter/WholeProgram.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::rewriter {
namespace {

/// A bit for the flag being down, and one for its being up.
using States = uint8_t;
constexpr States Down = 1, Up = 2;

/// Follows one flag through the program, with a summary for each function and
/// each state in which it is called.
class Rehearsal {
public:
  Rehearsal(const Course &Program,
            function_ref<Course::Turn(const Instant &)> Change,
            function_ref<bool(const Instant &)> Test)
      : Program(Program), Change(Change), Test(Test) {}

  States call(const Function &Callee, States In) {
    States Out = 0;
    for (States One : {Down, Up}) {
      if (!(In & One))
        continue;
      Context Key(&Callee, One);
      if (Summaries.try_emplace(Key).second)
        summarize(Key);
      if (!Stack.empty())
        Summaries[Key].Users.insert(Stack.back());
      Out |= Summaries[Key].Out;
    }
    return Out;
  }

  /// Recursion leaves summaries that were read too early.
  States callToTheEnd(const Function &Callee, States In) {
    call(Callee, In);
    while (!Outdated.empty() && !Met)
      summarize(Outdated.pop_back_val());
    return call(Callee, In);
  }

  bool Met = false;
  /// Those in which the process is ended by a call.
  States Stopped = 0;

private:
  using Context = std::pair<const Function *, States>;
  struct Summary {
    States Out = 0;
    SmallSetVector<Context, 2> Users;
  };

  States pass(const Instant &Now, States In) {
    if (!In)
      return In;
    Course::Turn Does = Change(Now);
    if (Does != Course::Turn::Keeps)
      In = Does == Course::Turn::Raises ? Up : Down;
    Met = Met || ((In & Up) && Test(Now));
    return In;
  }

  States run(const Course::Callees &Called, States In) {
    States Out = Called.Direct ? 0 : In;
    for (int Round = Called.Direct; Round < 2; ++Round, In = Out)
      for (const Function *Each : Called.All)
        Out |= call(*Each, In);
    return Out;
  }

  void summarize(Context Key) {
    const Function &In = *Key.first;
    Stack.push_back(Key);
    std::vector<States> Entries(In.Blocks.size());
    Entries[0] = Key.second;
    States Out = 0;
    for (SmallVector<BlockId> Pending = {0}; !Pending.empty() && !Met;) {
      const Block &Here = In.Blocks[Pending.back()];
      States Now = Entries[Pending.pop_back_val()];
      auto Do = [&](const Stmt *Each) {
        Now = pass({In, Here, Each, false}, Now);
        Now = pass({In, Here, Each, true}, run(Program.calleesOf(*Each), Now));
      };
      for (const Stmt &Each : Here.Statements) {
        for_each(Program.interludesBefore(&Each), Do);
        Do(&Each);
      }
      for_each(Program.interludesBefore(&Here), Do);
      Now = pass({In, Here, nullptr, false}, Now);
      Now = pass({In, Here, nullptr, true}, Now);
      if (Here.Successors.empty())
        (Here.Exit == ExitKind::Stop ? Stopped : Out) |= Now;
      for (BlockId Next : Here.Successors)
        if (Now & ~Entries[Next]) {
          Entries[Next] |= Now;
          Pending.push_back(Next);
        }
    }
    Stack.pop_back();
    Summary &Known = Summaries[Key];
    if (Out & ~Known.Out)
      Outdated.insert(Known.Users.begin(), Known.Users.end());
    Known.Out |= Out;
  }

  const Course &Program;
  function_ref<Course::Turn(const Instant &)> Change;
  function_ref<bool(const Instant &)> Test;
  DenseMap<Context, Summary> Summaries;
  SetVector<Context> Outdated;
  std::vector<Context> Stack;
};

} // namespace

bool isBefore(Position A, Position B) {
  return std::tie(A.Line, A.Column) < std::tie(B.Line, B.Column);
}

bool Span::holds(Position At) const {
  return At.File == From.File && !isBefore(At, From) && !isBefore(To, At);
}

Symbol keyOf(Symbol Name) {
  if (!Name.text().contains('<'))
    return Name;
  std::string Plain;
  int Depth = 0;
  for (char Each : Name.text()) {
    Depth += Each == '<';
    if (Depth <= 0)
      Plain += Each;
    Depth -= Each == '>';
  }
  return Symbol(Plain);
}

static bool names(const Expr &Part, Symbol Key) {
  return (Part.Kind == ExprKind::Field || Part.Kind == ExprKind::Global) &&
         keyOf(Part.Name) == Key;
}

bool isAddressOf(Symbol Key, const Function &In, ExprId Address) {
  if (In[Address].Kind == ExprKind::Index) {
    Address = In[Address].Left;
    if (In[Address].Kind == ExprKind::Load)
      Address = In[Address].Left;
  }
  return names(In[Address], Key);
}

bool mentions(Symbol Key, const Function &In, ExprId Value) {
  return Value && (names(In[Value], Key) || mentions(Key, In, In[Value].Left) ||
                   mentions(Key, In, In[Value].Right));
}

const model::Call *Instant::mpi() const {
  return Does ? mpiCallOf(In, *Does) : nullptr;
}

bool Instant::starts() const {
  return !Done && &Within == In.Blocks.data() &&
         (!Does ? Within.Statements.empty() : Does == Within.Statements.data());
}

bool Instant::returns() const {
  return !Does && Within.Successors.empty() && Within.Exit != ExitKind::Stop;
}

bool Instant::mentions(Symbol Key) const {
  auto Has = [&](ExprId Id) { return rewriter::mentions(Key, In, Id); };
  return Does ? Has(Does->Target) || Has(Does->Value) ||
                    any_of(Does->Arguments,
                           [&](const Argument &One) { return Has(One.Value); })
              : Has(Within.Value);
}

bool Moment::isPast(const Instant &Now) const {
  if (!In.contains(&Now.In))
    return false;
  return (Rest && Rest->holds(Now.where())) ||
         (Now.returns() && Now.In.Kind != FunctionKind::Main);
}

Course::Callees &Course::standIn(Function &Group) {
  if (Group.Blocks.empty()) {
    Group.Expressions.resize(1);
    Group.Blocks = {{.Statements = {{.Kind = StmtKind::Call}}}};
  }
  return Calls[Group.Blocks[0].Statements.data()];
}

Course::Course(ArrayRef<Unit> Units) : Linked(Units, link::View::Whole) {
  for (const link::Program &Each : Linked.programs())
    if (Each.Main)
      Mains.push_back(Each.Main);
    else
      for (const Function *Definition : Each.Reachable)
        if (Definition->Exported && Linked.callersOf(*Definition).empty())
          Open.insert(Definition);
  append_range(standIn(Library).All, Open);
  for (Function *Group : {&Stored, &Callbacks, &Hooks, &Beginning, &Ending})
    standIn(*Group);
  for (const Function *Each : Linked.functions()) {
    Defined[Each->Where.location()].insert(Each);
    for (Symbol Base : Each->Overrides)
      Overriders[Base].push_back(Each);
    if (Each->Kind == FunctionKind::Startup)
      standIn(Beginning).All.push_back(Each);
    if (Each->Kind == FunctionKind::Shutdown)
      standIn(Ending).All.push_back(Each);
    if (Linked.isAddressTaken(*Each))
      standIn(Stored).All.push_back(Each);
    for (const Expr &Part : Each->Expressions)
      if (Part.Kind == ExprKind::Field || Part.Kind == ExprKind::Global ||
          Part.Kind == ExprKind::Function)
        Namers[keyOf(Part.Name)].insert(Each);
  }
  // What overrides a function that the program never calls is for a library.
  for (const auto &[Base, Each] : Overriders)
    if (!Namers.contains(keyOf(Base)))
      copy_if(Each, std::back_inserter(standIn(Hooks).All),
              [&](const Function *Hook) {
                return Hook->Kind != FunctionKind::Destructor &&
                       !Linked.resolve(Base, Linked.unitOf(*Hook));
              });
  standIn(Ending).All.push_back(&Hooks);
  std::vector All = Linked.functions().vec();
  for (const Function *Each : All)
    for (const Block &Part : Each->Blocks)
      for (const Stmt &Call : Part.Statements)
        if (Call.Kind == StmtKind::Call)
          connect(*Each, Call);
  All.insert(All.end(), {&Stored, &Callbacks, &Hooks, &Ending});
  for (const Function *Each : All)
    for (auto [Id, Part] : enumerate(Each->Blocks))
      for (auto [Index, Call] : enumerate(Part.Statements))
        for (const Function *Callee : calleesOf(Call).All)
          Sites[Callee].push_back({Each, static_cast<BlockId>(Id), Index});
}

void Course::connect(const Function &In, const Stmt &Call) {
  Callees Found;
  link::Targets Named = Linked.targetsOf(In, Call);
  SmallVector<const Function *> Given;
  bool Erased = false;
  for (const Argument &Each : Call.Arguments) {
    Erased |= model::hidesCallees(Each.Record.text(), !Each.ReadOnly);
    if (const Expr &Value = In[Each.Value]; Value.Kind == ExprKind::Function) {
      if (const Function *Own = Linked.resolve(Value.Name, Linked.unitOf(In)))
        Given.push_back(Own);
      append_range(Given, Overriders.lookup(Value.Name));
    }
  }
  if (Named.Mpi) {
    MpiCalls.insert(Named.Mpi);
    append_range(standIn(Callbacks).All, Given);
    if (Given.empty() && Named.Mpi->find(model::Role::Callback))
      standIn(Callbacks).All.push_back(&Stored);
    if (Named.Mpi->Phase != model::Lifecycle::AnyTime)
      Found.All = {&Callbacks};
  } else if (Call.From == Origin::Program) {
    append_range(Found.All, Named.Definitions);
    Found.Unseen = Named.Unseen || !Named.MpiThroughPointer.empty();
    Found.Direct = !Found.Unseen;
    if (Found.Unseen)
      Found.All.push_back(&Stored);
  } else if (model::runsAtExit(In.calleeOf(Call).text())) {
    if (Given.empty())
      Given.push_back(&Stored);
    append_range(standIn(Ending).All, Given);
  } else if (Call.From == Origin::Standard) {
    // Looking into a container or a smart pointer runs none of its elements.
    if (!Call.Arguments.empty() && Call.Arguments[0].ReadOnly &&
        Call.Arguments[0].Record)
      erase_if(Given, [](const Function *Each) {
        return Each->Kind == FunctionKind::Destructor;
      });
    append_range(Found.All, Given);

    if (Erased || model::waitsForThread(In.calleeOf(Call).text()))
      Found.All.push_back(&Stored);
  }
  if (!Named.Mpi && !Found.Direct && !standIn(Hooks).All.empty())
    Found.All.push_back(&Hooks);
  if (!Found.All.empty())
    Calls[&Call] = std::move(Found);
}

const Course::Callees &Course::calleesOf(const Stmt &Call) const {
  static const Callees None;
  auto Found = Calls.find(&Call);
  return Found == Calls.end() ? None : Found->second;
}

ArrayRef<Course::CallPlace> Course::sitesOf(const Function &Callee) const {
  auto Found = Sites.find(&Callee);
  return Found == Sites.end() ? ArrayRef<CallPlace>() : ArrayRef(Found->second);
}

bool Course::mayCall(const Stmt &Call, const Functions &Any) const {
  return any_of(calleesOf(Call).All,
                [&](const Function *Each) { return Any.contains(Each); });
}

Functions Course::reaching(Functions Targets) const {
  for (auto Pending = to_vector(Targets); !Pending.empty();)
    for (const CallPlace &Each : sitesOf(*Pending.pop_back_val()))
      for (const Function *Caller : {Each.In, Hosts.lookup(Each.In)})
        if (Caller && Targets.insert(Caller).second)
          Pending.push_back(Caller);
  return Targets;
}

Functions Course::where(function_ref<bool(const Function &)> Test) const {
  Functions Found;
  for (const Function *Each : Linked.functions())
    if (Test(*Each))
      Found.insert(Each);
  return Found;
}

Functions Course::naming(Symbol Key) const { return Namers.lookup(Key); }

Functions Course::definedAt(Position Where) const {
  auto Found = Defined.find(Where.location());
  return Found == Defined.end() ? Functions() : Found->second;
}

bool Course::anyMpiCall(function_ref<bool(const model::Call &)> Test) const {
  return any_of(MpiCalls, [&](const model::Call *Each) { return Test(*Each); });
}

bool Course::mayMeet(function_ref<Turn(const Instant &)> Change,
                     function_ref<bool(const Instant &)> Test,
                     bool AnyOrder) const {
  Rehearsal Run(*this, Change, Test);
  States First = Run.callToTheEnd(Beginning, Down), Last = 0;
  for (const Function *Each : Mains)
    Last |= Run.callToTheEnd(*Each, First);
  if (AnyOrder)
    Run.callToTheEnd(Library, First);
  for (const Function *Each : Open)
    Last |= Run.callToTheEnd(*Each, First);
  Run.callToTheEnd(Ending, Last | Run.Stopped);
  return Run.Met;
}

} // namespace mpilint::rewriter
