#include "checkers/ownership/Pairs.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

std::optional<std::string> closeFor(StringRef Name, StringRef Open,
                                    StringRef Close) {
  if (!Open.contains('*'))
    return Name == Open ? std::optional(Close.str()) : std::nullopt;
  auto [Prefix, Suffix] = Open.split('*');
  if (!Name.consume_front(Prefix) || !Name.consume_back(Suffix))
    return std::nullopt;
  auto [Before, After] = Close.split('*');
  return Close.contains('*') ? (Before + Name + After).str() : Close.str();
}

/// It loops for ever or exits with a failure, so a close would be dead code.
bool neverSucceeds(const Function &In) {
  return all_of(In.Blocks, [&](const Block &Each) {
    if (Each.Exit != ExitKind::Stop || Each.Statements.empty())
      return Each.Exit != ExitKind::Return;
    return all_of(Each.Statements.back().Arguments, [&](const Argument &Given) {
      return In[Given.Value].Kind == ExprKind::Integer && In[Given.Value].Value;
    });
  });
}

class PairChecker {
public:
  PairChecker(Flows &All, const Owners &Known, const Options &Settings)
      : All(All), Known(Known), Settings(Settings) {
    if (Settings.Pairs.empty())
      return;
    for (const Unit &Facts : All.Linked.units()) {
      for (const Function &Each : Facts.Functions)
        Names[Each.Id] = Each.Name;
      for (const Declaration &Each : Facts.Declarations)
        Names[Each.Id] = Each.Name;
    }
  }

  void check(const Function &Caller, const Stmt &Call, report::Results &Out) {
    StringRef Name = nameOf(Caller.calleeOf(Call));
    std::optional<std::string> Close;
    // Another library may finalise MPI, but it knows none of the user's pairs.
    if (Call.From == Origin::Mpi)
      for (const model::CallPair &Each : model::builtinPairs())
        if (Name == StringRef(Each.Open) && Known.isSealed(Caller) &&
            !alwaysAborts(Caller) && !neverSucceeds(Caller))
          Close = Each.Close;
    for (const DeclaredPair &Each : Settings.Pairs)
      if (!Close && !Name.empty())
        Close = closeFor(Name, Each.Open, Each.Close);
    if (!Close || mayRun(*Close, Caller))
      return;
    Out.Findings.push_back(
        {.Where = Call.Where.location(),
         .Message = formatv("'{0}' is called, but '{1}' is called nowhere in "
                            "the program",
                            Name, *Close),
         .Function = Caller.Name.str()});
  }

private:
  StringRef nameOf(Symbol Callee) const {
    const model::Call *Mpi = model::findCall(Callee.text());
    return Mpi ? StringRef(Mpi->Name) : Names.lookup(Callee).text();
  }

  bool alwaysAborts(const Function &Caller) const {
    const FunctionFlow &Flow = All.of(Caller);
    return Flow.Summary.NeverReturns &&
           any_of(Flow.Steps, [](const FunctionFlow::Step &Each) {
             return Each.Callee->Wraps && Each.Callee->NeverReturns;
           });
  }

  bool mayRun(StringRef Close, const Function &Caller) {
    bool Runs = false;
    for (const Program &Each : All.Linked.programs())
      if (Each.Reachable.contains(&Caller)) {
        if (!Each.Complete || mentionsIn(Each).contains(Close))
          return true;
        Runs = true;
      }
    return !Runs;
  }

  const StringSet<> &mentionsIn(const Program &Whole) {
    auto [Entry, IsNew] = Mentions.try_emplace(&Whole);
    if (IsNew) {
      DenseSet<Symbol> Seen;
      for (const Function *Each : Whole.Reachable)
        for (const Expr &E : Each->Expressions)
          if (E.Kind == ExprKind::Function && Seen.insert(E.Name).second)
            Entry->second.insert(nameOf(E.Name));
    }
    return Entry->second;
  }

  Flows &All;
  const Owners &Known;
  const Options &Settings;
  DenseMap<Symbol, Symbol> Names;
  DenseMap<const Program *, StringSet<>> Mentions;
};

} // namespace

void findUnclosedPairs(Flows &All, const Owners &Known, const Options &Settings,
                       report::Results &Out) {
  if (!Settings.enabled(report::Rule::HandleLeak))
    return;
  PairChecker Checker(All, Known, Settings);
  for (const Function *Caller : All.Linked.functions())
    for (const Block &Each : Caller->Blocks)
      for (const Stmt &S : Each.Statements)
        if (S.Kind == StmtKind::Call &&
            (S.From == Origin::Mpi || !Settings.Pairs.empty()))
          Checker.check(*Caller, S, Out);
}

} // namespace mpilint::ownership
