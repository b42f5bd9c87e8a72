#include "checkers/engine/Process.h"

#include "checkers/facts/Arithmetic.h"

namespace mpilint::engine {

using facts::Expr;
using facts::ExprId;
using facts::ExprKind;
using facts::Function;
using facts::Operator;
using facts::Stmt;

namespace {

/// Facts do not say whether a 64-bit number is signed, which matters to these
/// operators once it is negative. Nobody orders an unsigned one against zero.
bool dependsOnSign(const Function &In, Operator Op, ExprId Side,
                   const Atom &Own, const Atom &Other) {
  bool Orders = Op >= Operator::Less && Op <= Operator::GreaterEqual &&
                (Other.Low != 0 || Other.High != 0);
  if (Own.Low >= 0 ||
      !(Orders || Op == Operator::Divide || Op == Operator::Remainder ||
        Op == Operator::ShiftRight))
    return false;
  while (In[Side].Kind == ExprKind::Binary)
    Side = In[Side].Left;
  return Own.Low < INT32_MIN ||
         (In[Side].Kind == ExprKind::Load && In[Side].Value == 8);
}

} // namespace

const Frame &Process::frameAt(PathId Path, unsigned Depth) {
  auto [Entry, IsNew] = Frames.try_emplace({Path, Depth});
  if (IsNew) {
    const Function &Body = *Code.path(Path).Code;
    ObjectId First = Mem.allocate();
    Entry->second = {&Body, &Code.Shapes.of(Body), Path, First};
    for (auto [Index, Local] : llvm::enumerate(Body.Locals))
      if (ObjectId Id = Index ? Mem.allocate() : First; Local.Size)
        Mem.setExtent(Id, Local.Size);
    Mem.Work += Body.Locals.size();
  }
  return Entry->second;
}

void Process::resetLocals(const Frame &Of) {
  for (size_t Local = 0; Local < Of.Code->Locals.size(); ++Local, ++Mem.Work)
    Mem.reset(Of.FirstLocal + Local);
}

ObjectId Process::makeObject(const Frame &, const Stmt &, unsigned) {
  return Mem.allocate();
}

Value Process::evaluateAddress(const Frame &In, const Expr &Node) {
  if (Node.Kind == ExprKind::Field)
    if (std::optional<Atom> Shared = placeOfField(In, Node.Name))
      return *Shared;
  std::optional<int64_t> Offset = Node.Value;
  Value Index = Atom::integer(1);
  if (Node.Kind == ExprKind::Index) {
    Index = evaluate(In, Node.Right);
    if (!Index.number() || !Node.Value ||
        llvm::MulOverflow(*Index.number(), Node.Value, *Offset))
      Offset.reset();
  }
  Value Bases = evaluate(In, Node.Left), Result;
  TermId Start = Bases.Term;
  for (Atom Base : Mem.locate(Bases)) {
    if (Base.Is == Kind::Pointer && !Base.Anywhere && !Offset && Names &&
        Bases.size() == 1)
      Start = Names->literal(Base.Low);
    if (Base.Is == Kind::Pointer || Base.Is == Kind::String) {
      Base = Base.offsetBy(Offset.value_or(INT64_MAX));
      if (Node.Kind == ExprKind::Field && Base.Is == Kind::Pointer)
        Base.Name = Node.Name;
    } else if (!Base.isNumber() || Base.Low != 0) {
      Base = Atom::unknown();
    }
    Mem.Work += Result.size() / 4;
    Result.add(Base);
  }
  // An offset that is not known still has a name.
  if (Names && llvm::any_of(Result, [](auto &One) { return One.Anywhere; }))
    Result.Term =
        Names->operation(Operator::Add, Start,
                         Names->operation(Operator::Multiply, Names->of(Index),
                                          Names->literal(Node.Value)));
  return Result;
}

Value Process::evaluateBinary(const Frame &In, const Expr &Node) {
  Value Left = evaluate(In, Node.Left), Right = evaluate(In, Node.Right);
  const Atom *A = Left.only(Kind::Integer), *B = Right.only(Kind::Integer);
  if (A && B) {
    if (dependsOnSign(*In.Code, Node.Op, Node.Left, *A, *B) ||
        dependsOnSign(*In.Code, Node.Op, Node.Right, *B, *A))
      return Value::unknown();
    if (A->FromRank || A->FromSize || B->FromRank || B->FromSize)
      noteArithmetic(In, Node, *A, *B);
  } else if (!isComparison(Node.Op)) {
    // An address may be rebuilt from the result, unless that is a distance.
    if (Node.Op != Operator::Subtract || !Right.only(Kind::Pointer)) {
      Mem.escape(Left);
      Mem.escape(Right);
    }
  }
  Value Result = applyBinary(Node.Op, Left, Right);
  if (!Names || Result.isConstant())
    return Result;
  const Term &First = (*Names)[Left.Term], &Second = (*Names)[Right.Term];
  if (isComparison(Node.Op) && First.Left == Second.Left &&
      std::min(First.Is, Second.Is) == TermKind::Rank &&
      std::max(First.Is, Second.Is) == TermKind::Size)
    return Atom::integer(*facts::apply(Node.Op, First.Is == TermKind::Size,
                                       Second.Is == TermKind::Size));
  Result.Term = Names->operation(Node.Op, Names->of(Left), Names->of(Right));
  return Result;
}

/// For a value that may change behind the program's back.
void Process::loosen(Value &Changing) {
  bool Points = false;
  for (const Atom &One : Changing)
    if (One.Is == Kind::Pointer) {
      Mem.setExtent(One.Id, std::nullopt);
      Points = true;
    }
  if (Names)
    Changing.add(Points ? Atom::integer(0) : Atom::unknown());
}

Value Process::evaluate(const Frame &In, ExprId Id) {
  const Expr &Node = (*In.Code)[Id];
  ++Mem.Work;
  Value Result = compute(In, Node);
  if (Node.Volatile)
    loosen(Result);
  if (Node.Pointee)
    Result.Pointee = Node.Pointee;
  return Result;
}

Value Process::compute(const Frame &In, const Expr &Node) {
  switch (Node.Kind) {
  case ExprKind::Unknown: {
    Value Result = Value::unknown();
    if (Names && (Node.Left || Node.Right))
      Result.Term =
          Names->operation(Operator::None, evaluate(In, Node.Left).Term,
                           evaluate(In, Node.Right).Term);
    return Result;
  }
  case ExprKind::Integer:
    return Atom::integer(Node.Value);
  case ExprKind::String: {
    if (!Names)
      return Atom::pointer(Literals);
    Atom Text = Atom::handle(Kind::String, In.Path);
    Text.Name = Node.Name;
    return Text;
  }
  case ExprKind::Constant:
    return Atom::constant(Node.Name);
  case ExprKind::Local:
    return Atom::pointer(In.FirstLocal + Node.Value);
  case ExprKind::Global:
    return Atom::pointer(globalObject(In, Node.Name));
  case ExprKind::Function: {
    Atom Result = Atom::handle(Kind::Function, 0);
    Result.Name = Node.Name;
    Result.Definition =
        Code.Linked.resolve(Node.Name, Code.Linked.unitOf(*In.Code));
    return Result;
  }
  case ExprKind::Field:
  case ExprKind::Index:
    return evaluateAddress(In, Node);
  case ExprKind::Load:
    return load(evaluate(In, Node.Left), Node.Value);
  case ExprKind::Unary: {
    Value Operand = evaluate(In, Node.Left);
    Value Result = applyUnary(Node.Op, Operand, Node.Value);
    if (Names && !Result.isConstant())
      Result.Term =
          Node.Op >= Operator::ToSigned
              ? Operand.Term
              : Names->operation(Node.Op, Operand.Term, Names->literal(0));
    return Result;
  }
  case ExprKind::Binary:
    return evaluateBinary(In, Node);
  }
  llvm_unreachable("facts have no other expressions");
}

Bytes Process::fetch(const Frame &In, ExprId Id, int64_t Size) {
  const Expr &Node = (*In.Code)[Id];
  if (Node.Kind == ExprKind::Load && Node.Value == Size && !Node.Volatile &&
      !Node.Pointee)
    return Mem.read(evaluate(In, Node.Left), Size);
  return bytesOf(evaluate(In, Id), Size);
}

void Process::allocate(const Frame &In, const Stmt &Step, Atom Address,
                       Write How) {
  std::optional<int64_t> Size = evaluate(In, Step.Extent).number();
  Mem.setExtent(Address.Id, How == Write::Strong ? Size : std::nullopt);
  Mem.store(evaluate(In, Step.Target), sizeof(int64_t), Address, How);
}

/// False unless the extent is known, and small enough to write item by item.
bool Process::storeExtent(const Frame &In, const Stmt &Step, Write How) {
  constexpr int64_t MostItems = 256;
  std::optional<int64_t> Size = evaluate(In, Step.Extent).number();
  if (!Size || *Size < 0 || !llvm::isInt<40>(*Size))
    return false;
  const Expr &Target = (*In.Code)[Step.Target],
             &Source = (*In.Code)[Step.Value];
  if (Step.Arguments.empty()) {
    if (*Size)
      Mem.write(evaluate(In, Step.Target),
                Mem.read(evaluate(In, Source.Left), *Size), How);
    return true;
  }
  // A container's elements are filled at an index that facts leave open.
  bool InElements = Target.Kind == ExprKind::Index && !Target.Right &&
                    Target.Value == Step.Size;
  int64_t Width = InElements ? Step.Size : 1;
  Value Start = evaluate(In, InElements ? Target.Left : Step.Target);
  Value Item = evaluate(In, Step.Arguments[0].Value);
  if (Item.number() == 0 && *Size)
    Mem.write(Start, {{0, *Size, Item, {}, true}}, How);
  else if (*Size > MostItems * Width || (!InElements && !(Item.number() > 0)))
    return false;
  else
    for (int64_t Offset = 0; Offset < *Size; Offset += Width)
      Mem.store(offsetBy(Start, Offset), Width, Item, How);
  return true;
}

void Process::store(const Frame &In, const Stmt &Step, Write How) {
  if (Step.Extent && storeExtent(In, Step, How))
    return;
  Value Target = evaluate(In, Step.Target);
  if (Step.Size != 0) {
    Bytes Data = fetch(In, Step.Value, Step.Size);
    noteStore(In, Step, Data);
    return Mem.write(Target, Data, How);
  }
  const Expr &Source = (*In.Code)[Step.Value];
  if (Source.Kind == ExprKind::Load && Names)
    Mem.write(
        offsetBy(Mem.locate(Target), INT64_MAX),
        Mem.read(offsetBy(Mem.locate(evaluate(In, Source.Left)), INT64_MAX),
                 2 * WidestScalar),
        Write::Weak);
  else if (Source.Kind == ExprKind::Load)
    Mem.escapeContents(evaluate(In, Source.Left));
  else
    Mem.escape(evaluate(In, Step.Value));
  Mem.forgetField(Target);
}

void Process::giveResult(const Frame &In, const Stmt &Call, const Bytes &Result,
                         Write How) {
  if (Call.Target == facts::UnknownExpr)
    return;
  Value Target = evaluate(In, Call.Target);
  if (!Result.empty() && Result.back().end() == Call.Size)
    return Mem.write(Target, Result, How);
  for (const Cell &Part : Result)
    Mem.escape(Part.Holds);
  Mem.store(Target, Call.Size, Value::unknown(), How);
}

/// Keeps the overriders that belong to the receiver's class, if that is known.
void Process::dispatch(const Frame &In, const Stmt &Call, Callees &Among) {
  using facts::FunctionKind;
  // Their object's class changes as they run.
  bool InTransition = In.Code->Kind == FunctionKind::Constructor ||
                      In.Code->Kind == FunctionKind::Destructor;
  llvm::SmallSetVector<const Function *, 2> Chosen;
  for (const Atom &Self : evaluate(In, Call.Arguments[0].Value)) {
    if (Self.Is == Kind::Integer)
      continue;
    if (Self.Is != Kind::Pointer || Mem.hasEscaped(Self.Id))
      return;
    std::optional<int64_t> Offset;
    for (auto [At, Record] : Mem.constructionsOf(Self.Id))
      for (const Function *Method : Among.Definitions)
        if (Method->Record == Record &&
            (InTransition || At != Offset || At < 0)) {
          Chosen.insert(Method);
          Offset = At;
        }
    if (!Offset)
      return;
  }
  Among.Definitions.assign(Chosen.begin(), Chosen.end());
}

Callees Process::resolve(const Frame &In, const Stmt &Call) {
  Callees Result;
  if (Call.From == facts::Origin::Inert || Call.From == facts::Origin::Standard)
    return Result;
  if (In.Code->calleeOf(Call)) {
    link::Targets Named = Code.Linked.targetsOf(*In.Code, Call);
    if (Named.Mpi) {
      Result.Mpi.push_back(Named.Mpi);
      return Result;
    }
    Result.Definitions = Named.Definitions;
    Result.Unseen = Named.Unseen;
    if (Call.Virtual && !Call.Arguments.empty())
      dispatch(In, Call, Result);
  } else {
    for (const Atom &One : evaluate(In, Call.Value)) {
      if (const model::Call *Model = One.Is == Kind::Function
                                         ? model::findCall(One.Name.text())
                                         : nullptr)
        Result.Mpi.push_back(Model);
      else if (One.Definition)
        Result.Definitions.push_back(One.Definition);
      else
        Result.Unseen |= One.Is != Kind::Integer;
    }
    if (link::Targets Any = Code.Linked.targetsOf(*In.Code, Call);
        Result.Unseen && !Any.Unseen)
      return {Any.Definitions,
              {Any.MpiThroughPointer.begin(), Any.MpiThroughPointer.end()}};
  }
  auto IsOpaque = [](const Function *Callee) { return Callee->Opaque; };
  Result.Unseen |= llvm::any_of(Result.Definitions, IsOpaque);
  llvm::erase_if(Result.Definitions, IsOpaque);
  return Result;
}

void Process::passArguments(const Frame &From, const Stmt &Call,
                            const Frame &To, Write How) {
  const Function &Callee = *To.Code;
  for (auto [Index, Actual] : llvm::enumerate(Call.Arguments)) {
    if (Index >= Callee.ParameterCount) {
      Mem.escape(evaluate(From, Actual.Value));
      continue;
    }
    Mem.write(Atom::pointer(To.FirstLocal + Index),
              fetch(From, Actual.Value, Callee.Locals[Index].Size), How);
  }
  if (Callee.Kind == facts::FunctionKind::Constructor &&
      !Call.Arguments.empty())
    Mem.construct(evaluate(From, Call.Arguments[0].Value), Callee.Record);
}

void Process::escapeArguments(const Frame &In, const Stmt &Call) {
  for (const facts::Argument &Actual : Call.Arguments) {
    const Expr &Node = (*In.Code)[Actual.Value];
    Value Passed = evaluate(In, Actual.Value);
    // What is loaded may be an iterator or a closure, which is written through.
    if (Actual.ReadOnly && Node.Kind != ExprKind::Load)
      Mem.escapeContents(Passed);
    else
      Mem.escape(Passed);
  }
}

void Process::callLibrary(const Frame &In, const Stmt &Call, Write How) {
  if (Call.From != facts::Origin::Inert) {
    escapeArguments(In, Call);
    return giveResult(In, Call, Value::unknown(), How);
  }
  Value Result = Call.Target ? resultOf(In, Call) : Value::unknown();
  bool Writes = false;
  for (const facts::Argument &Actual : Call.Arguments) {
    if (Actual.ReadOnly)
      continue;
    Value Passed = evaluate(In, Actual.Value);
    Writes |= llvm::any_of(Passed, [](auto &One) { return One.isReference(); });
    Mem.forgetField(Passed);
  }
  // It may copy pointers and handles from one argument's memory to another's.
  if (Writes)
    for (const facts::Argument &Actual : Call.Arguments)
      if (Actual.ReadOnly)
        Mem.escapeContents(evaluate(In, Actual.Value));
  giveResult(In, Call, Result, How);
}

void Process::callUnseen(const Frame &In, const Stmt &Call, Write How) {
  escapeArguments(In, Call);
  giveResult(In, Call, Value::unknown(), How);
}

} // namespace mpilint::engine
