// What MPI's calls do to infos and their hints. An info's object holds a mark
// for each hint that it may have, and one for the last call that used it.

#include "checkers/engine/Trace.h"
#include "checkers/model/InfoKeys.h"
#include "checkers/model/Libraries.h"
#include "checkers/rules/hints/Hint.h"
#include "checkers/rules/hints/Inspections.h"

namespace mpilint::rules {
namespace {

using namespace engine;
using facts::Function;
using facts::FunctionKind;
using facts::Stmt;
using model::InfoUse;
using model::Role;

constexpr unsigned LongestTable = 128;
enum Drawer : uint8_t { HintMarks, UseMarks };

/// The texts that an argument may be, or why they are not known.
struct Texts {
  llvm::SmallVector<Atom, 1> Known;
  Unknowns Why;

  std::optional<Symbol> only() const {
    bool IsOne =
        Why.empty() && llvm::all_equal(llvm::map_range(
                           Known, [](const Atom &One) { return One.Name; }));
    return IsOne ? std::optional(Known[0].Name) : std::nullopt;
  }
};

class HintTrace : public Trace {
public:
  HintTrace(Context &Code, const Depth &Wanted, Surroundings &Around)
      : Trace(Code), Wanted(Wanted), Around(Around) {
    KeepsDeadCode = KeepsExits = true;
    MostUnrolledPasses = LongestTable;
  }

  TracedHints trace(const Function &Root);

private:
  bool enters(const Frame &In, const Stmt &Call,
              const Function &Callee) override;
  bool unrolls(const Frame &In, const llvm::BitVector &Body) override;
  bool follows(Symbol Global) override {
    return Wanted.Globals.contains(Global);
  }
  void callMpi(const MpiCall &Call) override;
  void skip(const Frame &In, const Stmt &Call, const Function *Callee) override;
  void miss(const Function &Callee) override { Result.Missed.insert(&Callee); }
  void noteBranch(const Frame &In, BlockId At,
                  const Value &Condition) override {
    Truths[{In.Code, At}] = Condition.truth();
  }

  bool mayBeFilteredOut(const MpiCall &Call, Role Use) const;
  bool matters(const Function &Callee) const;
  void runAround(const link::Program &Whole, FunctionKind Kind);
  Unknowns blame(TermId Id) const;
  Unknowns holdersOf(const Value &Infos) const;
  Texts textsIn(const MpiCall &Call, Role Use);
  llvm::SmallVector<HintPart, 1> partsOf(const MpiCall &Call,
                                         const Texts &Given) const;
  unsigned supplierOf(const MpiCall &Call, const Texts &Given,
                      const Atom &One) const;
  bool isInfo(const Atom &One) const {
    return One.Is == Kind::Handle &&
           Made.at(One.Id).formal().Kind == model::HandleKind::Info;
  }
  llvm::SmallVector<uint32_t> marksOf(const Atom &Info, Drawer Which) const;
  void setMarks(const Atom &Info, Drawer Which, llvm::ArrayRef<uint32_t> Marks);

  uint32_t hintFor(const MpiCall &Call, const HintPart &Key,
                   const HintPart &Text);
  void setKey(const MpiCall &Call, const Value &Infos);
  void removeKey(const MpiCall &Call, const Value &Infos,
                 const Stmt *Hint::*Reason);
  void readKey(const Value &Infos, const Texts &Keys);
  void use(const StmtIn &Call, const Value &Infos, InfoUse How);

  const Depth &Wanted;
  Surroundings &Around;
  TracedHints Result;
  std::vector<const Stmt *> Uses;
  /// Of each branch, when it last ran.
  llvm::DenseMap<std::pair<const Function *, BlockId>, std::optional<bool>>
      Truths;
  llvm::DenseMap<std::pair<PathId, const Stmt *>,
                 llvm::SmallVector<uint32_t, 1>>
      HintsOfCall;
  /// The infos that each hint was set on, and those that anything used.
  llvm::SetVector<std::pair<uint32_t, ObjectId>> Placed;
  llvm::DenseSet<ObjectId> Used;
  /// The hints that were replaced at once, before other code could see them.
  llvm::DenseSet<uint32_t> Fleeting;
};

bool HintTrace::matters(const Function &Callee) const {
  return Wanted.Unfinished->contains(&Callee) ||
         Wanted.Callees.contains(Callee.Id) ||
         llvm::any_of(Wanted.Globals, [&](Symbol Global) {
           return Around.usersOf(Global).contains(&Callee);
         });
}

bool HintTrace::enters(const Frame &In, const Stmt &Call,
                       const Function &Callee) {
  return matters(Callee) ||
         llvm::any_of(Call.Arguments, [&](const facts::Argument &Given) {
           const facts::Expr &Node = (*In.Code)[Given.Value];
           bool Whole =
               Node.Kind == facts::ExprKind::Load && Node.Value > WidestScalar;
           return llvm::any_of(
               Mem.reachableFrom(evaluate(In, Whole ? Node.Left : Given.Value)),
               [&](const Atom &One) { return isInfo(One); });
         });
}

bool HintTrace::unrolls(const Frame &In, const llvm::BitVector &Body) {
  for (BlockId At : Body.set_bits())
    for (const Stmt &Step : In.Code->Blocks[At].Statements) {
      if (Step.Kind != facts::StmtKind::Call)
        continue;
      link::Targets Callees = Code.Linked.targetsOf(*In.Code, Step);
      if ((Callees.Mpi && Callees.Mpi->find(Role::InfoKey)) ||
          llvm::any_of(Callees.Definitions, [&](const Function *Each) {
            return Wanted.Unfinished->contains(Each);
          }))
        return true;
    }
  return false;
}

Unknowns HintTrace::blame(TermId Id) const {
  Unknowns Found;
  Names->forEachOrigin(Id, [&](TermId Origin) {
    const Term &From = (*Names)[Origin];
    if (From.Is == TermKind::Parameter)
      Found.FromCaller = true;
    else if (From.Is == TermKind::Global)
      Found.Globals.insert(From.Name);
    else if (From.Is == TermKind::Skipped)
      Found.Callees.insert(From.Name);
    else
      Found.Lost = true;
    if (From.Name &&
        (From.Is == TermKind::Foreign || From.Is == TermKind::Output))
      Found.Foreign.insert(From.Name);
  });
  Found.Lost |= Found.empty();
  return Found;
}

/// The other code that may hold an info that the trace did not see created.
Unknowns HintTrace::holdersOf(const Value &Infos) const {
  Unknowns Holders = Infos.mayBeUnknown() ? blame(Infos.Term) : Unknowns();
  Holders.Lost |= Infos.mayBe(model::ConstantClass::PredefinedHandle);
  return Holders;
}

Texts HintTrace::textsIn(const MpiCall &Call, Role Use) {
  Texts Found;
  std::optional<unsigned> Position = Call.Model.find(Use);
  const Value &Given =
      Call.argument(Position.value_or(Call.Model.Parameters.size()));
  for (const Atom &One : Given) {
    Value Held = One.Is == Kind::Pointer ? Value() : One;
    Held.Term = Given.Term;
    if (const Cell *Whole = Mem.cellAt(One))
      // A write into the text has left only its beginning.
      Held = llvm::any_of(Whole->Holds,
                          [&](const Atom &Part) {
                            return Part.Is == Kind::Text &&
                                   Whole->Size < std::ssize(Part.Name.text());
                          })
                 ? Value::unknown()
                 : Whole->Holds;
    else if (One.Is == Kind::Pointer)
      Held = One.Anywhere ? Mem.gather(One, std::nullopt) : Mem.load(One, 1);
    for (const Atom &Part : Held)
      if (Part.Is == (One.Is == Kind::Pointer ? Kind::Text : Kind::String) &&
          !Part.Anywhere)
        Found.Known.push_back(Part);
      else if (Part.Is == Kind::Unknown)
        Found.Why.add(blame(Held.Term));
      else
        Found.Why.Lost |= !(Part.isNumber() && !Part.Low) ||
                          (One.Is == Kind::Pointer && !One.Anywhere);
    if (One.Is == Kind::Pointer && One.Anywhere && Mem.sourceOf(One.Id) &&
        Found.Known.empty())
      Found.Why.add(blame(Mem.sourceOf(One.Id)));
  }
  Found.Why.Lost |= Found.Known.empty() && Found.Why.empty();
  return Found;
}

/// How many calls down the innermost running function is that had a hand in
/// spelling the text out.
unsigned HintTrace::supplierOf(const MpiCall &Call, const Texts &Given,
                               const Atom &One) const {
  unsigned Index = Call.chain().size() - 1;
  if (!Given.Why.empty())
    return Index;
  llvm::SmallDenseSet<PathId> Spellers;
  for (PathId Path = One.Id; Path != NoPath; Path = Code.path(Path).Parent)
    Spellers.insert(Path);
  unsigned Own = Index;
  for (PathId Path = Call.In.Path; Path != NoPath;
       Path = Code.path(Path).Parent, --Own)
    if (Spellers.contains(Path))
      return Own;
  return Index;
}

/// Each text by itself, unless any is unknown.
llvm::SmallVector<HintPart, 1> HintTrace::partsOf(const MpiCall &Call,
                                                  const Texts &Given) const {
  if (!Given.Why.empty())
    return {{std::nullopt, Given.Why, supplierOf(Call, Given, {})}};
  llvm::SmallVector<HintPart, 1> Each;
  for (const Atom &One : Given.Known)
    // Beside others, an empty string stands for "none".
    if (!One.Name.text().empty() || Given.only())
      Each.push_back({Symbol(One.Name.text().split('\0').first),
                      {},
                      supplierOf(Call, Given, One)});
  return Each;
}

llvm::SmallVector<uint32_t> HintTrace::marksOf(const Atom &Info,
                                               Drawer Which) const {
  llvm::SmallVector<uint32_t> Marks;
  if (const Cell *Own = isInfo(Info)
                            ? Mem.cellAt(Atom::pointer(Info.Id).offsetBy(Which))
                            : nullptr)
    for (const Atom &One : Own->Holds)
      if (One.Is == Kind::Mark)
        Marks.push_back(One.Id);
  return Marks;
}

void HintTrace::setMarks(const Atom &Info, Drawer Which,
                         llvm::ArrayRef<uint32_t> Marks) {
  Value All;
  for (uint32_t Id : Marks)
    All.add(Atom::handle(Kind::Mark, Id));
  Mem.store(Atom::pointer(Info.Id).offsetBy(Which), 1, All, Write::Strong);
}

uint32_t HintTrace::hintFor(const MpiCall &Call, const HintPart &Key,
                            const HintPart &Text) {
  auto &Known = HintsOfCall[{Call.In.Path, &Call.Step}];
  for (uint32_t Id : Known)
    if (Hint &Old = Result.Hints[Id];
        Old.Key.Text == Key.Text && Old.Value.Text == Text.Text) {
      Old.Key.Why.add(Key.Why);
      Old.Value.Why.add(Text.Why);
      return Id;
    }
  Known.push_back(Result.Hints.size());
  Result.Hints.push_back({Call.chain(), Key, Text});
  return Known.back();
}

void HintTrace::removeKey(const MpiCall &Call, const Value &Infos,
                          const Stmt *Hint::*Reason) {
  const Atom *Info = Infos.onlyBesideNull();
  Texts Keys = textsIn(Call, Role::InfoKey);
  if (!Info || !isInfo(*Info) || Mem.standsForSeveral(Info->Id) || !Keys.only())
    return;
  StmtIn Culprit = Call.chain()[supplierOf(Call, Keys, Keys.Known[0])];
  auto Marks = marksOf(*Info, HintMarks);
  llvm::erase_if(Marks, [&](uint32_t Id) {
    Hint &Old = Result.Hints[Id];
    if (Old.Key.Text != Keys.only())
      return false;
    if (!(Old.*Reason))
      Old.*Reason = Culprit.Step;
    const StmtIn &Setter = Old.Chain[Old.Key.SuppliedAt];
    if (!Mem.sourceOf(Info->Id) && Setter.In == Culprit.In &&
        link::locate(*Setter.In, *Setter.Step).first ==
            link::locate(*Culprit.In, *Culprit.Step).first)
      Fleeting.insert(Id);
    return true;
  });
  setMarks(*Info, HintMarks, Marks);
}

/// It comes from a table, and a test within the loop may pass over its row.
bool HintTrace::mayBeFilteredOut(const MpiCall &Call, Role Use) const {
  Chain Calls = Call.chain();
  auto [Place, Position] = passerOf(Calls, *Call.Model.find(Use));
  auto [In, Step] = Calls[Place];
  if (Position >= Step->Arguments.size() ||
      (*In)[Step->Arguments[Position].Value].Kind == facts::ExprKind::String)
    return false;
  const link::Outline &Shape = Code.Shapes.of(*In);
  BlockId At = link::locate(*In, *Step).first;
  return llvm::any_of(Shape.guardsOf(*In, At), [&, In = In](BlockId Guard) {
    const auto &Next = In->Blocks[Guard].Successors;
    BlockId Header = Shape.LoopOf[Guard];
    if (Header == NoBlock || !Shape.Loops.at(Header).test(Next[0]) ||
        !Shape.Loops.at(Header).test(Next[1]))
      return false;
    std::optional<bool> Truth = Truths.lookup({In, Guard});
    return !Truth || !link::reachedBefore(*In, Next[!*Truth], Guard).test(At);
  });
}

void HintTrace::setKey(const MpiCall &Call, const Value &Infos) {
  removeKey(Call, Infos, &Hint::Overwritten);
  Texts Keys = textsIn(Call, Role::InfoKey),
        Values = textsIn(Call, Role::InfoValue);
  Keys.Why.Lost |= mayBeFilteredOut(Call, Role::InfoKey);
  Values.Why.Lost |=
      mayBeFilteredOut(Call, Role::InfoValue) ||
      isInspected(Call, *Call.Model.find(Role::InfoValue), Code.Shapes);
  // One table holds both, and the index does not tell them apart.
  Keys.Why.Lost |=
      !Keys.only() && llvm::any_of(Keys.Known, [&](const Atom &One) {
        return llvm::is_contained(Values.Known, One);
      });
  Unknowns Holders = holdersOf(Infos);
  // Setting a key on no info at all is another kind of mistake.
  Holders.Lost |= Holders.empty() &&
                  llvm::none_of(Infos, [&](auto &One) { return isInfo(One); });
  for (const HintPart &Key : partsOf(Call, Keys))
    for (const HintPart &Text : partsOf(Call, Values)) {
      uint32_t Id = hintFor(Call, Key, Text);
      Hint &New = Result.Hints[Id];
      New.Ambiguous |= !Keys.only() && !Values.only();
      New.SharedWith.add(Holders);
      for (const Atom &Info : Infos) {
        if (!isInfo(Info))
          continue;
        auto Marks = marksOf(Info, HintMarks);
        Marks.push_back(Id);
        setMarks(Info, HintMarks, Marks);
        Placed.insert({Id, Info.Id});
        for (uint32_t Earlier : marksOf(Info, UseMarks))
          New.EarlierUse = Uses[Earlier];
      }
    }
}

void HintTrace::readKey(const Value &Infos, const Texts &Keys) {
  for (const Atom &Key : Keys.Known)
    Result.KeysRead.insert(Key.Name);
  for (const Atom &Info : Infos)
    for (uint32_t Id : marksOf(Info, HintMarks)) {
      Hint &Held = Result.Hints[Id];
      Held.ReadByProgram |= Keys.Why.Lost || !Held.Key.Text ||
                            llvm::any_of(Keys.Known, [&](const Atom &Key) {
                              return Held.Key.Text == Key.Name;
                            });
      // A deeper look may tell which key is asked for.
      Held.SharedWith.add(Keys.Why);
    }
}

void HintTrace::use(const StmtIn &Call, const Value &Infos, InfoUse How) {
  if (!llvm::is_contained(Uses, Call.Step))
    Uses.push_back(Call.Step);
  for (const Atom &Info : Infos) {
    if (!isInfo(Info))
      continue;
    setMarks(Info, UseMarks, llvm::find(Uses, Call.Step) - Uses.begin());
    if (How != InfoUse::Duplicates)
      Used.insert(Info.Id);
    for (uint32_t Id : marksOf(Info, HintMarks))
      if (auto &Known = Result.Hints[Id].Consumers;
          model::consumesHints(How) &&
          !llvm::is_contained(Known, Consumption{How, Call}))
        Known.push_back({How, Call});
  }
}

void HintTrace::callMpi(const MpiCall &Call) {
  // The same statement may then make a new info, with no past.
  if (std::optional<unsigned> Freed = Call.Model.find(Role::Releases)) {
    Value Held = Mem.load(Call.argument(*Freed), Call.handleSize());
    if (const Atom *Info = Held.only(Kind::Handle);
        Info && isInfo(*Info) && !Mem.standsForSeveral(Info->Id))
      Mem.reset(Info->Id);
  }
  llvm::SmallVector<uint32_t> Copied;
  for (auto [Position, Formal] : llvm::enumerate(Call.Model.Parameters)) {
    if (Formal.Kind != model::HandleKind::Info || Formal.Use != Role::Borrows)
      continue;
    Value Infos = Formal.Array
                      ? Mem.gather(Call.argument(Position), std::nullopt)
                      : Call.argument(Position);
    if (Formal.Info == InfoUse::SetsKey)
      setKey(Call, Infos);
    else if (Formal.Info == InfoUse::DeletesKey)
      removeKey(Call, Infos, &Hint::Deleted);
    else
      use({Call.In.Code, &Call.Step}, Infos, Formal.Info);
    if (Formal.Info == InfoUse::ReadsKey || Formal.Info == InfoUse::WalksKeys)
      readKey(Infos, textsIn(Call, Role::InfoKey));
    for (const Atom &Info :
         Formal.Info == InfoUse::Duplicates ? Infos : Value())
      Copied.append(marksOf(Info, HintMarks));
  }
  Trace::callMpi(Call);
  if (Copied.empty())
    return;
  Atom Copy =
      Atom::handle(Kind::Handle, makeObject(Call.In, Call.Step,
                                            *Call.Model.find(Role::Creates)));
  Copied.append(marksOf(Copy, HintMarks));
  setMarks(Copy, HintMarks, Copied);
  for (uint32_t Id : Copied)
    Placed.insert({Id, Copy.Id});
}

void HintTrace::skip(const Frame &In, const Stmt &Call,
                     const Function *Callee) {
  const facts::Declaration *Declared =
      Callee ? nullptr : Code.Linked.findDeclaration(In.Code->calleeOf(Call));
  auto Listed = Declared ? model::findLibraryFunction(Declared->Name.text())
                         : std::nullopt;
  if (!Listed || !Listed->OpensFiles)
    return Trace::skip(In, Call, Callee);
  llvm::BitVector Kept(Call.Arguments.size());
  for (auto [Index, Slot] : llvm::enumerate(llvm::drop_begin(Declared->Slots)))
    if (Slot.Kind == model::HandleKind::Info && !Slot.Indirect &&
        Index < Kept.size()) {
      use({In.Code, &Call}, evaluate(In, Call.Arguments[Index].Value),
          InfoUse::File);
      Kept.set(Index);
    }
  lend(In, Call, Kept);
  giveResult(In, Call, resultOf(In, Call), Write::Strong);
}

/// Units start and end in no fixed order, so one may see what another does
/// later.
void HintTrace::runAround(const link::Program &Whole, FunctionKind Kind) {
  std::vector<const Function *> Parts;
  for (const Function *Part : Whole.Reachable)
    if (Part->Kind == Kind && matters(*Part))
      Parts.push_back(Part);
  for (unsigned Round = Parts.size() > 1 ? 2 : 1; Round > 0; --Round)
    for (const Function *Part : Parts)
      if (Memory::State Before = Mem.state(); !run(*Part) || Round > 1) {
        Mem.join(Before, Mem.state(), {NoPath, NoBlock});
        Mem.restore(Before);
      }
}

TracedHints HintTrace::trace(const Function &Root) {
  const link::Program *Whole = Around.programOf(Root);
  if (Whole)
    runAround(*Whole, FunctionKind::Startup);
  bool Returns = run(Root);
  if (Whole && Exited) {
    if (Returns)
      Mem.join(*Exited, Mem.state(), {NoPath, NoBlock});
    Mem.restore(*Exited);
  }
  if (Whole)
    runAround(*Whole, FunctionKind::Shutdown);

  std::multimap<ObjectId, TermId> Holders(Mem.Exposures.begin(),
                                          Mem.Exposures.end());
  // Replacing a key matters only if the info is used at all.
  llvm::DenseSet<uint32_t> OnUsedInfo;
  for (auto [Id, Info] : Placed) {
    if (Used.contains(Info) || Holders.contains(Info))
      OnUsedInfo.insert(Id);
    if (!Fleeting.contains(Id))
      for (auto [Own, To] : llvm::make_range(Holders.equal_range(Info)))
        Result.Hints[Id].SharedWith.add(blame(To));
  }
  for (auto [Id, Each] : llvm::enumerate(Result.Hints))
    if (!OnUsedInfo.contains(Id))
      Each.Overwritten = Each.Deleted = nullptr;
  Result.OverBudget = isOverBudget();
  return std::move(Result);
}

} // namespace

void Unknowns::add(const Unknowns &More) {
  FromCaller |= More.FromCaller;
  Lost |= More.Lost;
  Globals.set_union(More.Globals);
  Callees.set_union(More.Callees);
  Foreign.set_union(More.Foreign);
}

TracedHints traceHints(const Function &Root, const Depth &Wanted,
                       Surroundings &Around, Context &Code) {
  return HintTrace(Code, Wanted, Around).trace(Root);
}

} // namespace mpilint::rules
