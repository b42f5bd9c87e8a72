#include "rewriter/Locals.h"

#include "rewriter/edit/Layout.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/proof/Placement.h"
#include "rewriter/unseen/Conduct.h"

#include <deque>

using namespace clang;

namespace mpilint::rewriter {
namespace {

constexpr size_t MaxFollowedToTheEnd = 16;

struct Job {
  LeakedPlace Handle;
  std::set<size_t> Findings;
};

/// One job for each place, however many calls create into it.
Job &jobFor(const LeakedPlace &Handle, std::deque<Job> &Jobs) {
  for (Job &Each : Jobs)
    if (Each.Handle.Owner == Handle.Owner && !Handle.Elements)
      return Each;
  Jobs.push_back({Handle});
  Jobs.back().Handle.Leaks.clear();
  return Jobs.back();
}

class Writer {
public:
  explicit Writer(const FlowGraph &Flow) : Flow(Flow), Unit(Flow.Unit) {}

  llvm::Error write(const Release &Free, const LeakedPlace &Handle, Patch &To) {
    const model::Call *Frees =
        releaseCallOf(Handle.Kind, Free.Of.View.mpi(), Free.Of.Made.Persistent);
    if (!Frees)
      Frees = releaseCallNear(Free.Of, Handle);
    if (!Frees)
      return refuse("it is not known which call frees '" + Handle.Name + "'");
    Insertion Added{.Room = Free.Room,
                    .Under = Free.Under,
                    .Order = Flow.orderOf(*Free.Of.Call),
                    .MayFollowResult = Free.MayFollowResult};
    std::string Name = Handle.Name;
    Guard When = Free.When;
    if (!Free.MacroTest.empty())
      When.Conditions.insert(When.Conditions.begin(), Free.MacroTest);
    if (Free.Saved) {
      Name = nameOfCopy(Handle);
      To.Insertions.push_back(
          {.Room = {Side::Before, Free.Room.Of},
           .Lines = {declarationOf(Name, Handle) + " = " + Handle.Name + ";"},
           .Under = Free.Under,
           .Declares = true});
      if (Free.MayStay)
        When.Conditions.push_back(Name + " != " + Handle.Name);
    }
    if (const std::optional<Sweep> &Elements = Handle.Elements) {
      addGuard({std::exchange(When.Conditions, Elements->Conditions)}, Name,
               Flow, Added.Lines);
      llvm::append_range(Added.Lines, Elements->Headers);
      When.Excluded.insert(Elements->Others.begin(), Elements->Others.end());
      if (Elements->Revisits)
        When.Excluded.insert(nullOf(Handle.Kind));
    }
    addGuard(When, Name, Flow, Added.Lines);
    if (Free.Stubbed &&
        (!hasStandIn(*Frees, Free.Of.Call, Flow) ||
         !llvm::all_of(When.Excluded, [&](const model::Constant *Named) {
           return Named->Kind == model::HandleKind::Memory ||
                  Unit.alternatives().hasStandIn(Named->Name);
         })))
      return refuse("another configuration has a stand-in for the call that "
                    "creates '" +
                    Handle.Name + "', and none for its free");
    Added.Lines.push_back(
        spellFree(*Frees, Name, Free.Of.Call, Free.Room, Flow));
    To.Insertions.push_back(std::move(Added));
    return llvm::Error::success();
  }

  void initialize(const LeakedPlace &Handle, const Placement &Placed,
                  Patch &To) {
    if (llvm::none_of(Placed.Frees, [](const Release &Free) {
          return Free.When.NeedsInitializer;
        }))
      return;
    std::string Null = " = " + spellConstant(*nullOf(Handle.Kind), Unit);
    if (Placed.FirstMention)
      To.Insertions.push_back({.Room = *Placed.FirstMention,
                               .Lines = {Handle.Name + Null + ";"},
                               .Order = UINT_MAX});
    else
      To.Edits.insert({fileOf(Flow).Path,
                       *initializerOffset(*Handle.Owner.Root, Unit), 0, Null});
  }

private:
  /// A factory's kind of keyval shows in its body, or in another path's free.
  const model::Call *releaseCallNear(const Creation &Leak,
                                     const LeakedPlace &Handle) const {
    std::set<const model::Call *> Found;
    for (const Stmt *Body :
         {&Flow.Body, static_cast<const Stmt *>(Leak.View.Callee->getBody())})
      forEachWithin(Body, [&](const Stmt &Part) {
        CallView Call = Unit.viewOf(Part).value_or(CallView());
        for (const link::Effect &One : Call.effects()) {
          const Expr *Argument = Call.argumentOf(One);
          if (!Call.mpi() || One.Kind != Handle.Kind || !Argument ||
              !pointeeOf(*Argument))
            continue;
          if (Body != &Flow.Body && One.Does == link::Action::Creates)
            Found.insert(releaseCallOf(Handle.Kind, Call.mpi(), false));
          else if (One.Does == link::Action::Releases &&
                   placeOf(*pointeeOf(*Argument), Unit) == Handle.Owner)
            Found.insert(Call.mpi());
        }
      });
    return Found.size() == 1 ? *Found.begin() : nullptr;
  }

  std::string nameOfCopy(const LeakedPlace &Handle) {
    const Place &Owner = Handle.Owner;
    std::string Base =
        "old_" + (!Owner.Steps.empty() && Owner.Steps.back().Field
                      ? Owner.Steps.back().Field->getName()
                      : Owner.Root->getName())
                     .str();
    std::string Name = unusedName(Base, Flow);
    for (int Number = 2; !Copies.insert(Name).second; ++Number)
      Name = unusedName(Base + std::to_string(Number), Flow);
    return Name;
  }

  std::string declarationOf(StringRef Name, const LeakedPlace &Handle) const {
    QualType Type = Handle.Owner.Root->getType();
    StringRef Standard = model::traitsOf(Handle.Kind).TypeName;
    if (!Handle.Owner.Steps.empty() || Type->getContainedAutoType() ||
        Flow.Function.isTemplateInstantiation())
      return (!Standard.empty()                          ? Standard.str() + " "
              : Handle.Kind == model::HandleKind::Memory ? "void *"
                                                         : "int ") +
             Name.str();
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    Type.print(Out, Unit.Context.getPrintingPolicy(), Name);
    return Text;
  }

  const FlowGraph &Flow;
  UnitView &Unit;
  llvm::StringSet<> Copies;
};

} // namespace

std::vector<Remedy> mendLocals(ArrayRef<Reported> Leaks, const FlowGraph &Flow,
                               report::Safety Limit) {
  std::vector<Remedy> Remedies;
  std::deque<Job> Jobs;
  Groundwork Common(Flow);
  std::map<const VarDecl *, bool> IsCopied;
  for (const auto &[Finding, Leak, ActsAsLocal] : Leaks) {
    StringRef Never = Flow.Unit.conduct().whyNeverFreed(*Leak.Made.Kind,
                                                        Leak.Made.Persistent);
    llvm::Expected<LeakedPlace> Handle =
        Never.empty() ? subjectOf(Leak, Flow, ActsAsLocal) : refuse(Never);
    if (!Handle) {
      Remedies.push_back(
          {.Findings = {Finding}, .Shortfall = toString(Handle.takeError())});
      continue;
    }
    Handle->Crowded = Leaks.size() > MaxFollowedToTheEnd;
    Job &Own = jobFor(*Handle, Jobs);
    Own.Findings.insert(Finding);
    Own.Handle.Leaks.push_back(Leak);
    const Place &Owner = Handle->Owner;
    auto [Copied, IsNew] = IsCopied.try_emplace(Owner.Root);
    if (IsNew)
      Copied->second = llvm::any_of(
          accessesOf(*Owner.Root, Flow, !Owner.Steps.empty()),
          [](const Access &One) { return One.Does == Touch::Copied; });
    if (!Copied->second)
      continue;
    for (const auto &[At, To] : movesOf(*Handle, Common)) {
      Job &Heir = jobFor({To, Handle->Kind, To.Root->getName().str()}, Jobs);
      Own.Handle.MovesOut.insert(At);
      Heir.Findings.insert(Finding);
      Heir.Handle.MovesIn[At] = Heir.Handle.Leaks.size();
      Heir.Handle.Leaks.push_back(Leak);
    }
  }

  Writer Text(Flow);
  for (const Job &Each : Jobs) {
    Remedy Result{Each.Findings};
    auto Mend = [&]() -> llvm::Error {
      llvm::Expected<Placement> Placed = place(Each.Handle, Common, Limit);
      if (!Placed)
        return Placed.takeError();
      Result.Level = Each.Handle.Owner.Root->hasLocalStorage()
                         ? Placed->Level
                         : report::Safety::Unsafe;
      Text.initialize(Each.Handle, *Placed, Result.Changes);
      for (const Release &Free : Placed->Frees)
        if (llvm::Error Problem = Text.write(Free, Each.Handle, Result.Changes))
          return Problem;
      return llvm::Error::success();
    };
    if (llvm::Error Problem = Mend())
      Result = {.Findings = Each.Findings,
                .Shortfall = toString(std::move(Problem))};
    Remedies.push_back(std::move(Result));
  }
  // A finding is mended wholly, or not at all.
  std::map<size_t, std::string> Refused;
  for (bool Spread = true; std::exchange(Spread, false);)
    for (Remedy &Each : Remedies) {
      for (size_t Id : Each.Findings)
        if (Each.Shortfall.empty() && Refused.contains(Id)) {
          Each.Changes = {};
          Each.Shortfall = Refused[Id];
        }
      for (size_t Id : Each.Findings)
        Spread |= !Each.Shortfall.empty() &&
                  Refused.emplace(Id, Each.Shortfall).second;
    }
  return Remedies;
}

} // namespace mpilint::rewriter
