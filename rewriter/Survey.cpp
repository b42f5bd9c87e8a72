#include "rewriter/Survey.h"

#include "rewriter/Owner.h"

using namespace clang;
using mpilint::facts::Symbol;
using mpilint::program::Action;

namespace mpilint::rewriter {
namespace {

/// Notes what one function does with one owner.
class Reader {
public:
  Reader(Symbol Owner, OwnerNotes &Notes, const FlowGraph &Flow)
      : Owner(Owner), Notes(Notes), Flow(Flow), Unit(Flow.Unit) {}

  void read() {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Flow.Function);
    if (Constructor && !Constructor->isDefaulted())
      for (const CXXCtorInitializer *Each : Constructor->inits())
        if (Each->getMember() && is(*Each->getMember()))
          store(*Each->getInit(), *Each->getInit(), {Each->getMember()});
    forEachWithin(&Flow.Body, [&](const Stmt &Part) { read(Part); });
    Notes.Released |= Releases;
    Notes.Shared |= IsCopied;
    // After a free through a copy, the constant only marks it as gone.
    if (Initializes && !Releases && !(IsCopied && ReleasesAny))
      Notes.Initializers.insert(
          Constructor ? Symbol() : Unit.Names.symbolOf(Flow.Function));
    // A move takes the handle from another object, and resets that one.
    Notes.ObjectsCopied |= TakesFromOther && !Initializes;
  }

private:
  bool is(const NamedDecl &Named) const {
    return Unit.Names.symbolOf(Named) == Owner;
  }
  OwnerUse mine(OwnerUse Use) const {
    return Use && is(*Use.Declared) ? Use : OwnerUse();
  }

  void read(const Stmt &Part) {
    if (const auto *Sets = dyn_cast<BinaryOperator>(&Part);
        Sets && Sets->getOpcode() == BO_Assign) {
      OwnerUse Into = mine(ownerOf(Sets->getLHS()));
      if (Into && (Into.Index || !isArrayOfHandles(Sets->getType())))
        store(*Sets->getRHS(), Part, Into);
      IsCopied |= !Into && mine(ownerOf(Sets->getRHS()));
    } else if (const auto *List = dyn_cast<InitListExpr>(&Part)) {
      if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
        for (auto [Field, Value] : llvm::zip(Record->fields(), List->inits()))
          if (Value && is(*Field))
            store(*Value, Part, {Field});
    } else if (isa<DeclStmt, ReturnStmt>(Part)) {
      for (const Stmt *Value : Part.children())
        IsCopied |= bool(mine(ownerOf(dyn_cast_or_null<Expr>(Value))));
    } else if (std::optional<CallView> Call = Unit.viewOf(Part)) {
      read(*Call, Part);
    }
  }

  static bool isArrayOfHandles(QualType Type) {
    return Type->isPointerType() && facts::handleKindOf(Type->getPointeeType());
  }

  void read(const CallView &Call, const Stmt &Part) {
    for (const program::Effect &One : Call.effects())
      ReleasesAny |= One.Does == Action::Releases;
    for (const program::Effect &One : Call.effects())
      if (OwnerUse Into = mine(ownerOf(Call, One))) {
        if (One.Does == Action::Creates)
          make(Call, One, Part, Into);
        Releases |= One.Does == Action::Releases;
        Notes.Borrows |= One.Does == Action::Writes;
        Notes.Shared |=
            One.Does == Action::Adopts || One.Does == Action::Copies;
      }
    if (Call.isUnknown())
      for (const Expr *Argument : Call.Arguments)
        if (Argument) {
          Notes.Borrows |= bool(mine(ownerOf(pointeeOf(*Argument))));
          Notes.Shared |= bool(mine(ownerOf(Argument)));
        }
  }

  void make(const CallView &Call, const program::Effect &Made, const Stmt &At,
            OwnerUse Into) {
    Notes.Creates = Call.mpi();
    Notes.MayBeNull |= Made.MayBeNull;
    Notes.MayBePredefined |= Made.MayBePredefined;
    Notes.Persistent |= Made.Persistent;
    report::Location Where = Unit.locationOf(At.getBeginLoc());
    Making Described = describeMaking(At, Into, Flow);
    Described.Conditional |= !Made.Always;
    Described.Builds |= !Flow.parentOf(At);
    Notes.Makings[Where] = std::move(Described);
  }

  void store(const Expr &Stored, const Stmt &At, OwnerUse Into) {
    const Expr *Value = Stored.IgnoreImplicit()->IgnoreParenCasts();
    if (const model::Constant *Named = Unit.Names.constantOf(*Value)) {
      Notes.Constants.insert(Named);
      Initializes = true;
    } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value)) {
      store(*Default->getExpr(), At, Into);
    } else if (const auto *List = dyn_cast<InitListExpr>(Value)) {
      for (const Expr *Each : List->inits())
        store(*Each, At, Into);
    } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Value)) {
      store(*Choice->getTrueExpr(), At, Into);
      store(*Choice->getFalseExpr(), At, Into);
    } else if (mine(ownerOf(Value))) {
      TakesFromOther = true;
    } else if (const VarDecl *Local = variableOf(Value);
               Local && Local->isLocalVarDecl() && Local->hasLocalStorage()) {
      storeLocal(*Local, At, Into);
    } else if (std::optional<CallView> Call = Unit.viewOf(*Value)) {
      storeResult(*Call, *Value, At, Into);
    } else if (!isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(Value) &&
               !Value->isNullPointerConstant(Unit.Context,
                                             Expr::NPC_NeverValueDependent)) {
      Notes.Borrows = true;
    }
  }

  void storeResult(const CallView &Call, const Expr &Value, const Stmt &At,
                   OwnerUse Into) {
    for (const program::Effect &One : Call.effects())
      if (One.Does == Action::Creates && One.On == program::Slot())
        return make(Call, One, At, Into);
    // std::exchange, or the constructor of a container of handles.
    if (Call.From == facts::Origin::Standard && Call.Arguments.size() > 1)
      for (const Expr *Argument : Call.Arguments)
        if (Argument && Unit.Names.constantOf(*Argument->IgnoreImplicit()))
          return store(*Argument, At, Into);
    Notes.Borrows |= !isa<CXXConstructExpr>(Value);
  }

  void storeLocal(const VarDecl &Local, const Stmt &At, OwnerUse Into) {
    if (!Followed.insert({&Local, &At}).second)
      return;
    if (Local.getInit())
      store(*Local.getInit(), At, Into);
    for (const Access &One : accessesOf(Local, Flow, false)) {
      if (One.Does == Touch::Assigned && One.Value)
        store(*One.Value, At, Into);
      const std::optional<CallView> &Call = Flow[One.At].Call;
      bool Lent = One.Does == Touch::Passed && One.As.Depth == 1;
      Notes.Borrows |= One.Does == Touch::Exposed || (Lent && !Call->Effects);
      if (One.Does == Touch::Passed)
        for (const program::Effect &Each : Call->effects()) {
          if (Each.On == One.As && Each.Does == Action::Creates)
            make(*Call, Each, At, Into);
          Notes.Borrows |= Each.On == One.As && Each.Does == Action::Writes;
        }
    }
  }

  Symbol Owner;
  OwnerNotes &Notes;
  const FlowGraph &Flow;
  UnitView &Unit;
  bool IsCopied = false, ReleasesAny = false;
  bool Releases = false, Initializes = false, TakesFromOther = false;
  std::set<std::pair<const VarDecl *, const Stmt *>> Followed;
};

std::vector<Survey::Act> actsOf(const FunctionDecl &Function, Survey &Into,
                                UnitView &Unit) {
  std::vector<Survey::Act> Acts;
  auto Mention = [&](Survey::Act::Kind Does, const NamedDecl *Named) {
    if (Named && Into.Owners.contains(Unit.Names.symbolOf(*Named)))
      Acts.push_back({Does, Unit.Names.symbolOf(*Named)});
  };
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      Mention(Survey::Act::Uses, Each->getMember());
  forEachWithin(Function.getBody(), [&](const Stmt &Part) {
    if (isa<MemberExpr, DeclRefExpr>(Part))
      Mention(Survey::Act::Uses, ownerOf(cast<Expr>(&Part)).Declared);
    if (const auto *Sets = dyn_cast<BinaryOperator>(&Part);
        Sets && Sets->getOpcode() == BO_Assign)
      Mention(Survey::Act::Writes, ownerOf(Sets->getLHS()).Declared);
    if (isa<InitListExpr>(Part))
      if (const auto *Record = cast<Expr>(Part).getType()->getAsRecordDecl())
        for (const FieldDecl *Field : Record->fields())
          Mention(Survey::Act::Uses, Field);
    if (const auto *If = dyn_cast<IfStmt>(&Part))
      for (const Stmt *Arm : {If->getThen(), If->getElse()})
        forEachWithin(Arm, [&](const Stmt &Inner) {
          if (auto Call = Unit.viewOf(Inner); Call && Call->Callee)
            Into.CalledInBranch.insert(Unit.Names.symbolOf(*Call->Callee));
        });
    std::optional<CallView> Call = Unit.viewOf(Part);
    if (!Call || !Call->Callee)
      return;
    for (const program::Effect &One : Call->effects())
      if (One.Does == Action::Creates)
        Mention(Survey::Act::Writes, ownerOf(*Call, One).Declared);
    if (Call->From == facts::Origin::Program)
      Acts.push_back({Survey::Act::Calls, Unit.Names.symbolOf(*Call->Callee)});
  });
  return Acts;
}

/// Runs functions from top to bottom, to see a use after the teardown.
struct Rehearsal {
  const Survey &Notes;
  Symbol Global, Teardown;
  bool Misused = false;
  std::map<std::pair<Symbol, bool>, bool> Results = {};

  /// Whether the handle is freed afterwards.
  bool run(Symbol Function, bool Freed) {
    auto Body = Notes.Bodies.find(Function);
    if (Function == Teardown || Body == Notes.Bodies.end())
      return Freed || Function == Teardown;
    auto [Known, IsNew] = Results.try_emplace({Function, Freed}, Freed);
    if (!IsNew)
      return Known->second;
    for (const Survey::Act &Each : Body->second)
      if (Each.Does == Survey::Act::Calls)
        Freed = run(Each.Of, Freed);
      else if (Each.Of == Global && Each.Does == Survey::Act::Writes)
        Freed = false;
      else if (Each.Of == Global)
        Misused |= Freed;
    return Known->second = Freed;
  }
};

} // namespace

void Survey::add(UnitView &Unit) {
  for (const FunctionDecl *Function : Unit.definitions()) {
    SeesMain |= Function->isMain();
    std::vector<Act> &Acts = Bodies[Unit.Names.symbolOf(*Function)];
    Acts = actsOf(*Function, *this, Unit);
    std::set<Symbol> Mentioned;
    for (const Act &Each : Acts)
      if (Each.Does != Act::Calls)
        Mentioned.insert(Each.Of);
    if (Mentioned.empty() || Function->isDefaulted())
      continue;
    FlowGraph Flow(Unit, *Function);
    for (Symbol Owner : Mentioned)
      Reader(Owner, Owners[Owner], Flow).read();
  }
  for (const VarDecl *Global : Unit.globals()) {
    auto Notes = Owners.find(Unit.Names.symbolOf(*Global));
    if (Notes == Owners.end() || !Global->getInit())
      continue;
    if (const model::Constant *Named =
            Unit.Names.constantOf(*Global->getInit())) {
      Notes->second.Constants.insert(Named);
      Notes->second.Initializers.insert(Symbol());
    }
  }
  for (auto &[Owner, Notes] : Owners)
    surveyObjects(Owner, Notes, Unit);
}

bool Survey::actsAsLocal(Symbol Global, Symbol Function) const {
  auto Names = [&](const Act &Each) { return Each.Of == Global; };
  for (const auto &[Id, Acts] : Bodies)
    if (llvm::any_of(Acts, Names) != (Id == Function))
      return false;
  // A cache is tested before it is filled, or is never freed.
  const OwnerNotes &Notes = Owners.at(Global);
  return Notes.Released && !Notes.Shared &&
         llvm::find_if(Bodies.at(Function), Names)->Does != Act::Uses;
}

bool Survey::isUsedAfter(Symbol Global, Symbol Teardown) const {
  Rehearsal Run{*this, Global, Teardown};
  for (const auto &Entry : Bodies)
    Run.run(Entry.first, false);
  return Run.Misused;
}

} // namespace mpilint::rewriter
