#include "rewriter/unseen/Conduct.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/SideEffects.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

/// How many other units one answer may rest on.
constexpr size_t MaxUnits = 16;

const FunctionDecl *definitionOf(const FunctionDecl *Function) {
  const FunctionDecl *Definition = nullptr;
  return Function && Function->getBody(Definition) && !Definition->isWeak()
             ? Definition
             : nullptr;
}

/// Whether the test holds for any MPI call that the program makes.
bool anyMpiCall(
    const WholeProgram &Program,
    llvm::function_ref<bool(const facts::Function &, const facts::Stmt &,
                            const model::Call &)>
        Test) {
  for (const facts::Unit &Each : Program.Units)
    for (const facts::Function &Function : Each.Functions)
      for (const facts::Block &Block : Function.Blocks)
        for (const facts::Stmt &Call : Block.Statements)
          if (const model::Call *Mpi = mpiCallOf(Function, Call);
              Mpi && Test(Function, Call, *Mpi))
            return true;
  return false;
}

} // namespace

Symbol Conduct::name(const FunctionDecl &Function) {
  Symbol Id = Unit.Names.symbolOf(Function);
  Named[Id] = &Function;
  return Id;
}

ArrayRef<size_t> Conduct::unitsDefining(Symbol Function) {
  if (!Homes) {
    Homes.emplace();
    for (auto [Index, Each] : llvm::enumerate(Program.Units))
      for (const facts::Function &Defined : Each.Functions)
        if (auto &Known = (*Homes)[Defined.Id];
            Known.empty() || !Defined.Shared)
          Known.push_back(Index);
  }
  auto Found = Homes->find(Function);
  return Found == Homes->end() ? ArrayRef<size_t>() : ArrayRef(Found->second);
}

bool Conduct::isDefined(const FunctionDecl &Function) {
  return definitionOf(&Function) || !unitsDefining(name(Function)).empty();
}

void Conduct::digestUnit(size_t Index) {
  auto Read = [&](ASTContext &Context, Preprocessor &Macros) {
    UnitView Other(Context, Macros, Unit.Callees, Program);
    llvm::SetVector<Symbol> Pending;
    for (const FunctionDecl *Each : Other.definitions())
      if (llvm::is_contained(unitsDefining(Other.conduct().name(*Each)),
                             Index) &&
          Each->isExternallyVisible())
        Pending.insert(Other.conduct().name(*Each));
    for (size_t Next = 0, Exported = Pending.size(); Next < Pending.size();
         ++Next) {
      Symbol Id = Pending[Next];
      const FunctionDecl *Function =
          definitionOf(Other.conduct().Named.lookup(Id));
      if (!Function || (Next >= Exported && Far.contains(Id)))
        continue;
      const Digest &Made = Far[Id].emplace_back(digestOf(*Function, Other));
      Pending.insert(Made.Runs.Callees.begin(), Made.Runs.Callees.end());
    }
  };
  Parsed[Index] = !llvm::errorToBool(Program.Parse(Index, Read));
}

const std::vector<Digest> *Conduct::digestsOf(Symbol Function, Spent &Units) {
  static const std::vector<Digest> None;
  if (const FunctionDecl *Definition = definitionOf(Named.lookup(Function))) {
    if (!Near.contains(Function))
      Near[Function] = {digestOf(*Definition, Unit)};
    return &Near[Function];
  }
  ArrayRef<size_t> Wanted = unitsDefining(Function);
  // A function of a header came with the unit that calls it.
  if (Wanted.size() > 1 || !Far.contains(Function) ||
      (!Wanted.empty() && Parsed.contains(Wanted.front())))
    for (size_t Index : Wanted) {
      Units.insert(Index);
      if (Units.size() > MaxUnits || !Program.Parse)
        return nullptr;
      if (!Parsed.contains(Index))
        digestUnit(Index);
      if (!Parsed[Index])
        return nullptr;
    }
  auto Found = Far.find(Function);
  if (Found != Far.end())
    return &Found->second;
  return Wanted.empty() ? &None : nullptr;
}

const Activity &Conduct::activityOf(Symbol Function) {
  if (auto Known = Activities.find(Function); Known != Activities.end())
    return Known->second;
  Activity All;
  Switches Given;
  Spent Units;
  llvm::SetVector<Symbol> Reached;
  Reached.insert(Function);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const std::vector<Digest> *Found = digestsOf(Reached[Next], Units);
    if (!Found || Found->empty()) {
      All.raise(Found ? Risk::Library : Risk::Pointer);
      continue;
    }
    for (const Digest &Each : *Found) {
      Activity Own = Each.Runs;
      std::erase_if(Own.Needs,
                    [&](auto &Need) { return Given.contains(Need); });
      All.add(Own);
      Given.insert(Each.Has.begin(), Each.Has.end());
      Reached.insert(Each.Runs.Callees.begin(), Each.Runs.Callees.end());
    }
  }
  return Activities[Function] = All;
}

Activity Conduct::resolve(Activity Own) {
  for (Symbol Callee : std::exchange(Own.Callees, {}))
    Own.add(activityOf(Callee));
  return Own;
}

/// The user has declared what it does. An editor's stored summaries look the
/// same, so there only an attribute counts.
bool Conduct::isDescribed(Symbol Function) {
  const FunctionDecl *Declared = Named.lookup(Function);
  const link::CallEffects *Said = Unit.Callees.effectsOf(Function);
  return Said && !Said->ByConvention &&
         (Program.Parse || (Declared && Declared->hasAttr<AnnotateAttr>()));
}

Fate Conduct::resolve(Fate Own, Switches Given) {
  // What Kept and ContentKept mean to the asker, and whether it gets what is
  // put there.
  using Question = std::tuple<Symbol, int, unsigned, unsigned, unsigned>;
  llvm::SetVector<Question> Asked;
  auto Ask = [&](const Fate &Of, unsigned Self, unsigned Content, bool Fills) {
    for (const Fate::Pass &Each : Of.Passes) {
      bool IsResult = Each.Slot == link::Slot::Result;
      Asked.insert({Each.Callee, Each.Slot, Each.Depth >= 0 ? Self : Content,
                    Each.Depth >= 1 && !IsResult ? Self : Content,
                    Fills && Each.Fills});
    }
  };
  Ask(Own, Fate::Kept, Fate::ContentKept, /*Fills=*/true);
  Own.Passes.clear();
  Spent Units;
  for (size_t Next = 0; Next < Asked.size(); ++Next) {
    auto [Callee, Slot, Self, Content, Fills] = Asked[Next];
    const std::vector<Digest> *Found = digestsOf(Callee, Units);
    if (!Found || (Found->empty() && !isDescribed(Callee))) {
      Own.Bits |= Self | Content | (Fills ? Fate::Foreign : 0U);
      continue;
    }
    for (const Digest &Each : *Found) {
      // The rest of a variadic call, or a function of the standard library.
      if (Slot >= static_cast<int>(Each.Arguments.size()) || !Each.Traced) {
        Own.Bits |= (Each.PrintsRest ? 0U : Self) | Content |
                    (Fills ? Fate::Foreign : 0U);
        continue;
      }
      if (!std::ranges::includes(Given, Each.Runs.Needs))
        Own.Bits |= Self | Content | Fate::Varies;
      Given.insert(Each.Has.begin(), Each.Has.end());
      const Fate &Inner = Slot < 0 ? Each.Result : Each.Arguments[Slot];
      unsigned Apart = Fate::Kept | Fate::ContentKept |
                       (Fills ? 0U : Fate::OfMaking) |
                       (Self == Fate::Kept ? 0U : Fate::Deallocated);
      Own.Bits |= (Inner.Bits & ~Apart) | (Inner.Bits & Fate::Kept ? Self : 0) |
                  (Inner.Bits & Fate::ContentKept ? Content : 0);
      if (Fills)
        Own.Constants.insert(Inner.Constants.begin(), Inner.Constants.end());
      Ask(Inner, Self, Content, Fills);
    }
  }
  return Own;
}

Fate Conduct::fateOf(const FunctionDecl &Callee, int Slot, Switches Given) {
  return resolve(Fate{.Passes = {{name(Callee), Slot, 0, /*Fills=*/true}}},
                 std::move(Given));
}

bool Conduct::onlyMainFinalizes() {
  if (!OnlyMainFinalizes)
    OnlyMainFinalizes =
        !anyMpiCall(Program, [](const facts::Function &In, const facts::Stmt &,
                                const model::Call &Mpi) {
          return In.Kind != facts::FunctionKind::Main && endsMpi(Mpi);
        });
  return *OnlyMainFinalizes;
}

const std::string &Conduct::whyNeverFreed(model::HandleKind Kind,
                                          bool Persistent) {
  auto [Known, IsNew] = NeverFreed.try_emplace({Kind, Persistent});
  if (Kind == model::HandleKind::Message)
    Known->second = "it needs a receive, and none is invented";
  else if (Kind == model::HandleKind::Request && !Persistent)
    Known->second = "it needs a wait, and none is invented";
  else if (IsNew)
    Known->second = sideEffectOfFreeing(Kind, Unit);
  return Known->second;
}

bool Conduct::copiesAttributes() {
  auto Copies = [&](const facts::Function &In, const facts::Stmt &Call,
                    const model::Call &Mpi) {
    std::optional<unsigned> Made = Mpi.find(model::Role::Creates),
                            Copy = Mpi.find(model::Role::Callback);
    if (!Made || !Copy ||
        Mpi.Parameters[*Made].Kind != model::HandleKind::Keyval)
      return false;
    // The callback that deletes follows the one that copies.
    return llvm::none_of(ArrayRef(Call.Arguments).slice(*Copy, 2),
                         [&](const facts::Argument &Each) {
                           const facts::Expr &Given = In[Each.Value];
                           return Given.Kind == facts::ExprKind::Integer ||
                                  (Given.Kind == facts::ExprKind::Function &&
                                   model::isNullCallback(Given.Name.text()));
                         });
  };
  if (!CopiesAttributes)
    CopiesAttributes = anyMpiCall(Program, Copies);
  return *CopiesAttributes;
}

} // namespace mpilint::rewriter
