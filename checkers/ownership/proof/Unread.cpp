#include "checkers/ownership/proof/Unread.h"

#include "checkers/link/Spelling.h"
#include "checkers/model/Communication.h"

using namespace llvm;
using namespace mpilint::facts;
using mpilint::report::Obstacle;
using mpilint::report::Rule;
using mpilint::report::Subject;

namespace mpilint::ownership::proof {
namespace {

bool isUndescribed(ownership::Flows &All, const Function &In,
                   const Stmt &Call) {
  Symbol Callee = In.calleeOf(Call);
  return Call.Kind == StmtKind::Call && Call.From == Origin::Program &&
         Callee && All.Linked.namedTargetsOf(In, Call).Definitions.empty() &&
         !All.Declared.effectsOf(Callee) && !All.Outside.effectsOf(Callee);
}

std::optional<int64_t> localAt(const Function &In, ExprId Address) {
  return In[Address].Kind == ExprKind::Local &&
                 In[Address].Value >= In.ParameterCount
             ? std::optional(In[Address].Value)
             : std::nullopt;
}

/// Adds each function without source that alone can have filled a local which
/// the program then releases.
void findCreators(ownership::Flows &All, const ownership::FunctionFlow &Flow,
                  DenseSet<Symbol> &Creators) {
  const Function &In = *Flow.Definition;
  SmallDenseSet<int64_t> Released;
  for (const ownership::Event &Each : Flow.Events)
    if (Slot On = Each.Did.On; Each.Did.Does == Action::Releases &&
                               On.Depth == 1 && On.Argument >= 0 &&
                               On.Argument < std::ssize(Each.Call->Arguments))
      if (auto Local = localAt(In, Each.Call->Arguments[On.Argument].Value))
        Released.insert(*Local);
  if (Released.empty())
    return;
  SmallPtrSet<const Stmt *, 8> Filling;
  for (const ownership::Event &Each : Flow.Events)
    if (Each.Did.Does == Action::Creates || Each.Did.Does == Action::Writes)
      Filling.insert(Each.Call);
  SmallDenseMap<int64_t, Symbol> Fillers;
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements) {
      if (auto Local = localAt(In, S.Target);
          Local && In[S.Value].Kind != ExprKind::Constant)
        Released.erase(*Local);
      for (const Argument &Given : S.Arguments) {
        std::optional<int64_t> Local = localAt(In, Given.Value);
        if (Local && Filling.contains(&S))
          Released.erase(*Local);
        else if (Local && !Given.ReadOnly && isUndescribed(All, In, S))
          Fillers.try_emplace(*Local, In.calleeOf(S));
      }
    }
  for (auto [Local, Callee] : Fillers)
    if (Released.contains(Local))
      Creators.insert(Callee);
}

class Counter {
public:
  Counter(ownership::Flows &All, const Options &Settings,
          std::vector<report::Verdict> &Verdicts)
      : All(All), Settings(Settings), Verdicts(Verdicts) {
    if (Settings.enabled(Rule::HandleLeak))
      for (const ownership::FunctionFlow &Flow : All.Functions)
        findCreators(All, Flow, Creators);
  }

  void count(const Function &In) {
    for (const Mention &Each : In.Mentions)
      add(In, Each, Obstacle::budget(describeOpaque(In)));
    for (const Block &Each : In.Blocks) {
      addPointer(In, Each.Value, Each.Where);
      for (const Stmt &S : Each.Statements) {
        if (S.Kind == StmtKind::Store)
          addPointer(In, S.Value, S.Where);
        for (const Argument &Given : S.Arguments)
          addPointer(In, Given.Value, S.Where);
        if (S.Kind == StmtKind::Call && In.calleeOf(S) &&
            Creators.contains(In.calleeOf(S)))
          Verdicts.push_back(report::Verdict::undecided(
              Subject::Creation, S.Where.location(),
              Obstacle::unknown(
                  describeCallee(All.Linked, In, S) +
                  " seems to create a handle, and is not analysed")));
      }
    }
  }

private:
  void addPointer(const Function &In, ExprId Value, Position Where) {
    const Expr &E = In[Value];
    if (E.Kind == ExprKind::Function && model::findCall(E.Name.text()))
      add(In, {E.Name, Where},
          Obstacle::unknown("'" + E.Name.str() +
                            "' is called through a pointer"));
  }

  bool creates(const Function &In, Symbol Callee) const {
    const CallEffects *Does = All.Declared.effectsOf(Callee);
    const Function *Definition =
        All.Linked.resolve(Callee, All.Linked.unitOf(In));
    if (!Does)
      Does = Definition ? &All.of(*Definition).Summary
                        : All.Outside.effectsOf(Callee);
    return Does && any_of(Does->Effects, [](const Effect &One) {
             return One.Does == Action::Creates && One.Kind;
           });
  }

  void add(const Function &In, const Mention &Call, const Obstacle &Why) {
    auto Add = [&](Subject About, std::initializer_list<Rule> Rules) {
      if (any_of(Rules, [&](Rule Id) { return Settings.enabled(Id); }))
        Verdicts.push_back(
            report::Verdict::undecided(About, Call.Where.location(), Why));
    };
    if (creates(In, Call.Callee))
      Add(Subject::Creation, {Rule::HandleLeak});
    const model::Call *Mpi = model::findCall(Call.Callee.text());
    if (!Mpi)
      return;
    model::Meaning Does = model::communicationOf(*Mpi).Does;
    if (Does == model::Meaning::Transfer || Does == model::Meaning::Claim)
      Add(Subject::Message, {Rule::UnmatchedSend, Rule::UnmatchedRecv});
    if (any_of(Mpi->Parameters, [](const model::Parameter &Each) {
          return Each.Info == model::InfoUse::SetsKey;
        }))
      Add(Subject::InfoKey, {Rule::UnreadInfoKey, Rule::InvalidInfoValue});
  }

  ownership::Flows &All;
  const Options &Settings;
  std::vector<report::Verdict> &Verdicts;
  DenseSet<Symbol> Creators;
};

} // namespace

void countUnreadCalls(ownership::Flows &All, const Options &Settings,
                      std::vector<report::Verdict> &Verdicts) {
  Counter Calls(All, Settings, Verdicts);
  for (const Function *Each : All.Linked.functions())
    Calls.count(*Each);
}

} // namespace mpilint::ownership::proof
