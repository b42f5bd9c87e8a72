#include "rewriter/owners/Births.h"

#include <map>
#include <set>

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::rewriter {
namespace {

/// Past these, the answer is no.
constexpr size_t MaxVisits = 100000, MaxSteps = 12;

/// An address, by the variable from which it is reached.
struct Route {
  int64_t Local = -1;
  Symbol Global;
  Steps Rest;

  bool operator<(const Route &Other) const {
    return std::tie(Local, Global, Rest) <
           std::tie(Other.Local, Other.Global, Other.Rest);
  }
  bool operator==(const Route &) const = default;
  bool hasRootOf(const Route &Other) const {
    return Local == Other.Local && Global == Other.Global;
  }
  bool leadsTo(const Route &Goal) const {
    return hasRootOf(Goal) && Rest.size() <= Goal.Rest.size() &&
           std::equal(Rest.begin(), Rest.end(), Goal.Rest.begin());
  }
  /// The goal, once the value From is kept at this address.
  Route holding(const Route &From, const Route &Goal) const {
    Route Result = *this;
    Result.Rest.push_back(followPointer());
    append_range(Result.Rest, drop_begin(Goal.Rest, From.Rest.size()));
    return Result;
  }
};

std::optional<Route> routeOf(const Function &In, ExprId Address) {
  const Expr &Last = In[Address];
  if (Last.Kind == ExprKind::Local)
    return Route{Last.Value};
  if (Last.Kind == ExprKind::Global)
    return Route{.Global = keyOf(Last.Name)};
  if (!is_contained({ExprKind::Field, ExprKind::Index, ExprKind::Load},
                    Last.Kind))
    return std::nullopt;
  std::optional<Route> Result = routeOf(In, Last.Left);
  if (Result)
    Result->Rest.push_back(Last.Kind == ExprKind::Field  ? keyOf(Last.Name)
                           : Last.Kind == ExprKind::Load ? followPointer()
                                                         : someElement());
  return Result;
}

bool isZero(const Expr &Value) {
  return (Value.Kind == ExprKind::Integer ||
          Value.Kind == ExprKind::Constant) &&
         !Value.Value &&
         (!Value.Name || model::findConstant(Value.Name.text())->Class ==
                             model::ConstantClass::Success);
}

/// The value that a block's branch compares with zero, and the successor for
/// which it is zero.
std::pair<ExprId, unsigned> testOf(const Function &In, const Block &Here) {
  std::pair<ExprId, unsigned> Test(Here.Value, 1);
  for (;;) {
    const Expr &Outer = In[Test.first];
    bool Compares =
        Outer.Op == Operator::Equal || Outer.Op == Operator::NotEqual;
    if (Outer.Op != Operator::Not &&
        !(Compares && (isZero(In[Outer.Left]) || isZero(In[Outer.Right]))))
      return Test;
    Test.first = Compares && isZero(In[Outer.Left]) ? Outer.Right : Outer.Left;
    Test.second ^= Outer.Op != Operator::NotEqual;
  }
}

/// An object whose field has no value yet.
struct Unset {
  /// The ways to the field's address.
  std::set<Route> Goals;
  /// There are other ways too.
  bool Escaped = false;

  bool operator<(const Unset &Other) const {
    return std::tie(Goals, Escaped) < std::tie(Other.Goals, Other.Escaped);
  }
};

class Search {
public:
  Search(const Giving &Value, const Moment &Free, const Course &Program)
      : Value(Value), Free(Free), Program(Program),
        Freeing(Program.reaching(Free.In)) {
    Handled = Program.anyMpiCall([](const model::Call &Each) {
      return any_of(Each.Parameters, [](const model::Parameter &One) {
        return One.Kind == model::HandleKind::ErrorHandler;
      });
    });
  }

  void start(const Birth &Born) {
    Route Goal{.Global = Born.Global, .Rest = Born.Route};
    if (Value.Field)
      Goal.Rest.push_back(Value.Field);
    if (Relevant.empty()) {
      Relevant = Program.reaching(
          Program.naming(Value.Field ? Value.Field : Born.Global));
      Relevant.insert(Freeing.begin(), Freeing.end());
    }
    if (!Born.In)
      return startMains({{Goal}});
    for (const Function *In : Program.definedAt(*Born.In)) {
      bool Found = Born.Global && startIn(*In, Goal, Born.By);
      for (auto [Index, Each] : enumerate(In->Locals))
        if (Born.Local && Each.Name == Born.Local) {
          Goal.Local = Index;
          Found |= startIn(*In, Goal, Born.By);
        }
      Failed |= !Found;
    }
  }

  bool Failed = false;

private:
  /// With the value that the function returns.
  using Ends = std::set<std::pair<Unset, ExprId>>;

  void startMains(const Unset &Object) {
    Failed |= Program.mains().empty();
    for (const Function *Main : Program.mains())
      rise(*Main, 0, 0, Object);
  }

  bool startIn(const Function &In, const Route &Goal, std::optional<Span> By) {
    bool Found = !By;
    if (!By)
      rise(In, 0, 0, {{Goal}});
    for (auto [Id, Here] : enumerate(In.Blocks))
      for (auto [Index, Each] : enumerate(Here.Statements))
        if (auto Target = routeOf(In, Each.Target);
            By && By->holds(Each.Where) && Target && Target->leadsTo(Goal)) {
          Found = true;
          rise(In, Id, Index + 1, {{Goal}});
        }
    return Found;
  }

  /// Goes on to the function's end, and then in each of its callers.
  void rise(const Function &In, BlockId From, size_t Index,
            const Unset &First) {
    if (!Risen.insert({&In, From, Index, First}).second)
      return;
    bool Starts =
        In.Kind == FunctionKind::Constructor && !From && !Index &&
        all_of(First.Goals, [](const Route &Goal) { return Goal.Local == 0; });
    if (std::exchange(Constructing, Starts) != Starts)
      Summaries.clear();
    for (const auto &[Last, Result] : walk(In, From, Index, First)) {
      Unset Outside = seenByCaller(In, Last, Result, nullptr);
      if (Outside.Goals.empty() && !Outside.Escaped)
        continue;
      if (In.Kind == FunctionKind::Startup)
        startMains(Outside);
      Failed |= Program.isOpen(In) || (In.Kind == FunctionKind::Main &&
                                       Freeing.contains(&Program.ending()));
      for (const Course::CallPlace &Each : Program.sitesOf(In)) {
        Failed |= !Program.calleesOf(Each.call()).Direct;
        if (!Failed)
          rise(*Each.In, Each.Block, Each.Index + 1,
               seenByCaller(In, Last, Result, &Each));
      }
    }
  }

  /// Without a site, it keeps the goals that some caller could have.
  static Unset seenByCaller(const Function &In, const Unset &Last,
                            ExprId Result, const Course::CallPlace *At) {
    Unset Outside{.Escaped = Last.Escaped};
    auto Add = [&](ExprId Theirs, auto Translate) {
      if (auto Base = At ? routeOf(*At->In, Theirs) : Route())
        add(Translate(*Base), Outside);
      else
        Outside.Escaped = true;
    };
    std::optional<Route> Returned = routeOf(In, Result);
    for (const Route &Goal : Last.Goals) {
      if (Goal.Global)
        Outside.Goals.insert(Goal);
      if (Returned && Returned->leadsTo(Goal))
        Add(At ? At->call().Target : 0,
            [&](const Route &Base) { return Base.holding(*Returned, Goal); });
      // An object that is returned by value.
      else if (Returned && Returned->hasRootOf(Goal) &&
               Returned->Rest.size() == 1)
        Outside.Escaped = true;
      if (Goal.Global || Goal.Local >= In.ParameterCount || Goal.Rest.empty() ||
          Goal.Rest[0] != followPointer())
        continue;
      bool Given = At && size_t(Goal.Local) < At->call().Arguments.size();
      Add(Given ? At->call().Arguments[Goal.Local].Value : 0, [&](Route Base) {
        append_range(Base.Rest, drop_begin(Goal.Rest));
        return Base;
      });
    }
    return Outside;
  }

  static void add(const Route &Goal, Unset &To) {
    if (Goal.Rest.size() > MaxSteps || is_contained(Goal.Rest, someElement()))
      To.Escaped = true;
    else
      To.Goals.insert(Goal);
  }

  Ends walk(const Function &In, BlockId From, size_t First,
            const Unset &Start) {
    Ends Result;
    std::set<std::pair<BlockId, Unset>> Seen;
    std::vector<std::pair<BlockId, Unset>> Pending = {{From, Start}};
    for (; !Pending.empty() && !Failed; First = 0) {
      auto [Id, Now] = std::move(Pending.back());
      Pending.pop_back();
      Failed |= ++Visits > MaxVisits || In.Opaque;
      const Block &Here = In.Blocks[Id];
      if (!all_of(drop_begin(Here.Statements, First),
                  [&, &Now = Now](const Stmt &Each) {
                    return survives({In, Here, &Each, false}, Now);
                  }) ||
          !survives({In, Here, nullptr, false}, Now))
        continue;
      if (Here.Exit == ExitKind::Stop)
        Failed |= Freeing.contains(&Program.ending()) && isShared(In, Now);
      else if (Here.Successors.empty())
        Result.insert({Now, Here.Value});
      for (auto [Index, Next] : enumerate(Here.Successors))
        if (isTaken(In, Here, Index, Now) && Seen.insert({Next, Now}).second)
          Pending.emplace_back(Next, Now);
    }
    return Result;
  }

  /// There is no object where its pointer is null, and MPI's errors are fatal
  /// unless a file or a handler says otherwise.
  bool isTaken(const Function &In, const Block &Here, unsigned Successor,
               const Unset &Now) const {
    auto [Tested, IfZero] = testOf(In, Here);
    std::optional<Route> Read = routeOf(In, Tested);
    if (Here.Exit != ExitKind::Branch || !Read)
      return true;
    if (Successor == IfZero)
      return none_of(Now.Goals,
                     [&](const Route &Goal) { return Read->leadsTo(Goal); });
    for (const Stmt &Each : reverse(Here.Statements)) {
      if (In[Tested].Kind != ExprKind::Load ||
          routeOf(In, Each.Target) != routeOf(In, In[Tested].Left))
        continue;
      if (Each.Kind == StmtKind::Store) {
        Tested = Each.Value;
        continue;
      }
      const model::Call *Mpi = Instant{In, Here, &Each, true}.mpi();
      return Handled || !Mpi || Mpi->ReturnsValue ||
             any_of(Mpi->Parameters, [](const model::Parameter &One) {
               return One.Kind == model::HandleKind::File;
             });
    }
    return true;
  }

  static bool isShared(const Function &In, const Unset &Now) {
    return Now.Escaped || any_of(Now.Goals, [&](const Route &Goal) {
             return Goal.Local < In.ParameterCount;
           });
  }

  static bool touches(const Function &In, const Stmt &Does, const Unset &Now) {
    auto Reaches = [&](ExprId Address) {
      std::optional<Route> Own = routeOf(In, Address);
      return Own && any_of(Now.Goals, [&](const Route &Goal) {
               return Goal.leadsTo(*Own);
             });
    };
    return Reaches(Does.Target) ||
           any_of(Does.Arguments,
                  [&](const Argument &Each) { return Reaches(Each.Value); });
  }

  static bool isIn(ArrayRef<Span> Any, Position At) {
    return any_of(Any, [&](const Span &Each) { return Each.holds(At); });
  }

  bool gives(const Instant &At, const Unset &Now) const {
    for (const Span &Whole : Value.Wholes)
      if (Whole.holds(At.where()))
        for (const Block &Each : At.In.Blocks)
          for (const Stmt &Inner : Each.Statements)
            if (Whole.holds(Inner.Where) && touches(At.In, Inner, Now))
              return true;
    if (!At.Does || !touches(At.In, *At.Does, Now) ||
        isIn(Value.Switched, At.where()))
      return false;
    std::optional<Route> Target = routeOf(At.In, At.Does->Target);
    if (Target && Now.Goals.contains(*Target))
      return Value.Stores && (Value.Zeroes || !isZero(At.In[At.Does->Value]));
    return is_contained(Value.Calls, At.where());
  }

  /// False if the field has its value afterwards, or the object is gone.
  bool survives(const Instant &At, Unset &Now) {
    Failed |= Free.isPast(At);
    for (const Stmt *Hidden : Program.interludesBefore(
             At.Does ? static_cast<const void *>(At.Does) : &At.Within))
      Failed |= Program.mayJump(*Hidden) || Program.mayCall(*Hidden, Freeing);
    if (Failed || gives(At, Now))
      return false;
    if (!At.Does)
      return true;
    const Stmt &Does = *At.Does;
    if (Does.Kind == StmtKind::Deallocate) {
      std::optional<Route> Gone = routeOf(At.In, Does.Arguments[0].Value);
      return !Gone || none_of(Now.Goals, [&](const Route &Goal) {
        return Gone->leadsTo(Goal) &&
               !is_contained(drop_begin(Goal.Rest, Gone->Rest.size()),
                             followPointer());
      });
    }
    if (Does.Kind == StmtKind::Call && !survivesCall(At.In, Does, Now))
      return false;
    std::optional<Route> Target = routeOf(At.In, Does.Target),
                         Stored = routeOf(At.In, Does.Value);
    for (const Route &Goal : std::exchange(Now.Goals, {})) {
      if (!Target || !Target->leadsTo(Goal) || *Target == Goal ||
          Goal.Rest[Target->Rest.size()] != followPointer())
        Now.Goals.insert(Goal);
      if (Does.Kind != StmtKind::Store || !Stored || !Stored->leadsTo(Goal))
        continue;
      if (Target)
        add(Target->holding(*Stored, Goal), Now);
      Now.Escaped |= !Target;
    }
    return Now.Escaped || !Now.Goals.empty();
  }

  bool survivesCall(const Function &In, const Stmt &Call, Unset &Now) {
    Unset Inside;
    for (const Route &Goal : Now.Goals) {
      if (Goal.Global && Program.mayCall(Call, Relevant))
        Inside.Goals.insert(Goal);
      for (auto [Index, Each] : enumerate(Call.Arguments))
        if (std::optional<Route> Given = routeOf(In, Each.Value)) {
          if (Given->leadsTo(Goal))
            add(Route{int64_t(Index)}.holding(*Given, Goal), Inside);
          else if (Given->hasRootOf(Goal) && Call.From == Origin::Program &&
                   !Given->Rest.empty() &&
                   Given->Rest.back() == someElement() &&
                   Route{Goal.Local,
                         Goal.Global,
                         {Given->Rest.begin(), Given->Rest.end() - 1}}
                       .leadsTo(Goal))
            Now.Escaped = true;
        }
    }
    const Course::Callees &Called = Program.calleesOf(Call);
    if (Inside.Goals.empty() || !Called.Direct) {
      Now.Escaped |= Inside.Escaped ||
                     (!Inside.Goals.empty() && Call.From != Origin::Mpi &&
                      Call.From != Origin::Inert);
      Failed |= isShared(In, Now) && Program.mayCall(Call, Freeing);
      Failed |= Value.Throws && !Constructing && Call.From != Origin::Mpi;
      return true;
    }
    bool Misses =
        isIn(Value.Optional, Call.Where) || isIn(Value.Switched, Call.Where);
    for (const Function *Callee : Called.All) {
      // A call that is under way counts as leaving it unset.
      auto [Known, IsNew] =
          Summaries.try_emplace({Callee, Inside}, Ends{{Inside, UnknownExpr}});
      if (IsNew)
        Known->second = walk(*Callee, 0, 0, Inside);
      for (const auto &[Last, Result] : Known->second) {
        Misses = true;
        Now.Escaped |=
            Last.Escaped || any_of(Last.Goals, [&](const Route &One) {
              std::optional<Route> Returned = routeOf(*Callee, Result);
              return (One.Local < Callee->ParameterCount &&
                      !Inside.Goals.contains(One)) ||
                     (Returned && Returned->leadsTo(One));
            });
      }
    }
    return Misses;
  }

  const Giving &Value;
  const Moment &Free;
  const Course &Program;
  const Functions Freeing;
  Functions Relevant;
  /// The program has to do with error handlers.
  bool Handled = false;
  /// An object whose constructor throws is never destroyed.
  bool Constructing = false;
  size_t Visits = 0;
  std::set<std::tuple<const Function *, BlockId, size_t, Unset>> Risen;
  std::map<std::pair<const Function *, Unset>, Ends> Summaries;
};

} // namespace

Symbol followPointer() { return Symbol("*"); }
Symbol someElement() { return Symbol("[]"); }

bool isAlwaysGiven(ArrayRef<Birth> Births, const Giving &Value,
                   const Moment &Free, const Course &Program) {
  Search Ways(Value, Free, Program);
  for (const Birth &Each : Births)
    if (!Each.Zeroed || !Value.Zeroes)
      Ways.start(Each);
  return !Ways.Failed;
}

} // namespace mpilint::rewriter
