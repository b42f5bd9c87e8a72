// What one statement does in a trace.

#include "checkers/engine/Trace.h"

namespace mpilint::engine {

using facts::Function;
using facts::Stmt;
using facts::StmtKind;

TermId Trace::termOfCall(TermKind Is, const Frame &In, const Stmt &Call,
                         Symbol Name) {
  return Names->add({.Is = Is,
                     .Name = Name,
                     .Path = In.Path,
                     .Block = currentBlock(),
                     .Step = &Call});
}

/// Says where a constant was stored, and makes any other value one of its own.
void Trace::name(const Frame &In, const Stmt *Step, Bytes &Data) {
  Value &Stored = Data.front().Holds;
  if (Data.size() != 1 || Stored.empty())
    return;
  Term New{.Is = TermKind::Assigned,
           .Path = In.Path,
           .Block = currentBlock(),
           .Step = Step};
  if (Stored.isConstant()) {
    Stored.Term = Names->add(New);
  } else if (Stored.mayBeUnknown() && !Names->isExact(Stored.Term) &&
             (*Names)[Stored.Term].Is != TermKind::Unset) {
    New.Is = TermKind::Stored;
    New.Left = Stored.Term;
    Stored.Term = Names->add(New);
  }
}

void Trace::noteStore(const Frame &In, const Stmt &Step, Bytes &Data) {
  if (!Data.empty())
    name(In, &Step, Data);
}

ObjectId Trace::globalObject(const Frame &In, Symbol Name) {
  if (auto Known = Globals.find(Name); Known != Globals.end())
    return Known->second;
  ObjectId Id = Globals[Name] = Mem.allocate();
  if (auto Size = Code.Linked.sizeOfGlobal(Name, Code.Linked.unitOf(*In.Code)))
    Mem.setExtent(Id, Size);
  if (follows(Name))
    return Id;
  const ConstantGlobals::Writes *Constants =
      Code.All.Constants.find(Name, Code.Linked.unitOf(*In.Code));
  for (size_t Index = 0; Constants && Index < Constants->All.size(); ++Index) {
    auto [Writer, Step, Offset] = Constants->All[Index];
    Bytes Data = fetch({Writer}, Step->Value, Step->Size);
    Kind Is = Data[0].Holds.begin()->Is;
    bool IsText = Is == Kind::String || Is == Kind::Text;
    bool First = Writer->Kind == facts::FunctionKind::Startup;
    Atom Place = Atom::pointer(Id).offsetBy(Offset);
    if (Constants->Lent && !IsText &&
        !(First && Data[0].Holds.number() == 0 && Constants->All.size() > 1 &&
          Step->Size >= WidestScalar))
      Data[0].Holds = Value::unknown();
    if (!First && !IsText && !Mem.cellAt(Place))
      Data[0].Holds.add(Atom::integer(0));
    Mem.write(Place, Data, First ? Write::Strong : Write::Weak);
  }
  Mem.publish(Id, Names->add({.Is = TermKind::Global, .Name = Name}));
  return Id;
}

Value Trace::follow(const AccessPath &Way, const Frame &In, const Stmt &Call,
                    int64_t Size) {
  if (Way.Parameter >= std::ssize(Call.Arguments))
    return Value::unknown();
  Value Reached = Way.Parameter < 0
                      ? Atom::pointer(globalObject(In, Way.Global))
                      : evaluate(In, Call.Arguments[Way.Parameter].Value);
  for (const AccessPath::Step &Each : Way.Steps) {
    Value Address;
    for (Atom One : Mem.locate(Reached)) {
      One = One.offsetBy(Each.Offset);
      if (One.Is == Kind::Pointer && Each.Field)
        One.Name = Each.Field;
      Address.add(One);
    }
    Reached =
        Mem.load(Address, &Each == &Way.Steps.back() ? Size : WidestScalar);
  }
  return Reached;
}

Value Trace::resultOf(const Frame &, const Stmt &) {
  Value Result = Value::unknown();
  Result.Term = Mem.Cause;
  return Result;
}

void Trace::lend(const Frame &In, const Stmt &Call,
                 const llvm::BitVector &Kept) {
  for (auto [Index, Given] : llvm::enumerate(Call.Arguments)) {
    if (Index < Kept.size() && Kept.test(Index))
      continue;
    const facts::Expr &Node = (*In.Code)[Given.Value];
    bool Loaded = Node.Kind == facts::ExprKind::Load;
    if (Loaded && Node.Value > WidestScalar) {
      for (const Cell &Part : fetch(In, Given.Value, Node.Value))
        Mem.escape(Part.Holds);
      continue;
    }
    Value Passed = evaluate(In, Given.Value);
    // What is loaded may be an iterator or a closure, which is written through.
    if (Given.ReadOnly && (!Loaded || !Given.Record) &&
        llvm::none_of(Passed,
                      [](auto &One) { return One.Is == Kind::Handle; })) {
      Mem.escapeContents(Passed);
      continue;
    }
    Mem.escape(Passed);
    if (!Given.ReadOnly)
      Mem.noteLent(Passed);
  }
  Mem.forgetExposed();
}

void Trace::skip(const Frame &In, const Stmt &Call, const Function *Callee) {
  // One that writes nothing can only return what it is given.
  if (!Callee || Code.All.Does.has(*Callee, link::Writes) || Call.Target)
    lend(In, Call);
  giveResult(In, Call, resultOf(In, Call), Write::Strong);
}

bool Trace::call(const Frame &In, const Stmt &Call) {
  Symbol Named = In.Code->calleeOf(Call);
  if (Call.From == facts::Origin::Inert) {
    Mem.Cause = termOfCall(TermKind::Foreign, In, Call, Named);
    callLibrary(In, Call, Write::Strong);
    return true;
  }
  Callees Possible = resolve(In, Call);
  bool Unseen =
      Possible.Unseen || (Possible.Definitions.empty() && Possible.Mpi.empty());
  size_t Ways = Unseen + Possible.Definitions.size() + Possible.Mpi.size();
  std::optional<Memory::State> Before, After;
  if (Ways > 1)
    Before = Mem.state();
  bool Completes = false;
  auto Try = [&](TermKind Is, Symbol Name, auto Run) {
    if (Before)
      Mem.restore(*Before);
    Mem.Cause = termOfCall(Is, In, Call, Name);
    if (!Run())
      return;
    Completes = true;
    if (Before)
      gather(After, {In.Path, currentBlock()});
  };
  for (const model::Call *Model : Possible.Mpi)
    Try(TermKind::Output, Symbol(Model->Name), [&] {
      callMpi(MpiCall(*this, In, Call, *Model, Write::Strong));
      return true;
    });
  if (Unseen)
    Try(TermKind::Foreign, Named, [&] {
      skip(In, Call, nullptr);
      return true;
    });
  for (const Function *Callee : Possible.Definitions)
    Try(TermKind::Skipped, Callee->Id, [&] {
      if (!Call.InNewThread && enters(In, Call, *Callee)) {
        const CallPath &Way = Code.path(Code.enter(In.Path, Call, *Callee));
        if (Way.Parent == In.Path && Way.Call == &Call)
          return enter(In, Call, *Callee);
        Mem.Cause = termOfCall(TermKind::Foreign, In, Call, Callee->Id);
        miss(*Callee);
      }
      skip(In, Call, Callee);
      return true;
    });
  if (After)
    Mem.restore(std::move(*After));
  return Completes;
}

bool Trace::execute(const Frame &In, const Stmt &Step) {
  switch (Step.Kind) {
  case StmtKind::Call:
    return call(In, Step);
  case StmtKind::Store:
    store(In, Step, Write::Strong);
    break;
  case StmtKind::Allocate: {
    ObjectId Id = makeObject(In, Step, 0);
    Mem.revive(Id, Step.Value ? evaluate(In, Step.Value) : Value());
    allocate(In, Step, Atom::pointer(Id), Write::Strong);
    break;
  }
  case StmtKind::Deallocate:
    Value Address = evaluate(In, Step.Arguments[0].Value);
    if (const Atom *Only = Address.onlyBesideNull();
        Only && Only->Is == Kind::Pointer && !Mem.standsForSeveral(Only->Id))
      Mem.reset(Only->Id);
  }
  return true;
}

/// For a question about a communicator.
bool Trace::answer(const MpiCall &Call) {
  bool AsksRank = Call.Means.Does == Meaning::Rank;
  if (!AsksRank && Call.Means.Does != Meaning::Size)
    return false;
  Value Answer = Atom::range(AsksRank ? 0 : 1, INT32_MAX);
  const Value &On = Call[Operand::Communicator];
  if (const Atom *Only = On.only(Kind::Communicator);
      Only && Only->Id == SelfId)
    Answer = Atom::integer(!AsksRank);
  else
    Answer.Term = Names->add({.Is = AsksRank ? TermKind::Rank : TermKind::Size,
                              .Left = Names->of(On)});
  Call.put(AsksRank ? Operand::Rank : Operand::Size, Answer);
  return true;
}

void Trace::callMpi(const MpiCall &Call) {
  giveResult(Call.In, Call.Step,
             Call.mayFail() ? resultOf(Call.In, Call.Step) : Atom::integer(0),
             Write::Strong);
  if (answer(Call) || Call.computeAddress())
    return;
  Call.forgetOutputs();
  for (auto [Position, Formal] : llvm::enumerate(Call.Model.Parameters))
    if ((Formal.Use == model::Role::Creates ||
         (Formal.Use == model::Role::Lends &&
          Call.Means.Does == Meaning::Connect)) &&
        !Formal.Array && Formal.Kind != model::HandleKind::Memory &&
        Formal.Kind != model::HandleKind::Keyval)
      Call.create(Position);
    else if (Formal.Use == model::Role::Lends)
      Mem.forget(Call.argument(Position), Call.handleSize());
}

} // namespace mpilint::engine
