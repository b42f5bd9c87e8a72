// Expressions, loads and stores, and what unknown code gets to see.

#include "checkers/facts/Arithmetic.h"
#include "checkers/program/info/Tracer.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mpilint::facts;

namespace mpilint::program::info {
namespace {

/// No object is this large, so sums of offsets cannot overflow.
constexpr int64_t FarthestOffset = int64_t(1) << 48;

Values offsetBy(const Values &Base, std::optional<int64_t> Distance) {
  Values Result;
  for (Atom One : Base) {
    if (One.is(AtomKind::Pointer)) {
      std::optional<int64_t> Offset;
      if (Distance && One.Value != AnyOffset)
        Offset = llvm::checkedAdd(One.Value, *Distance);
      bool Near =
          Offset && *Offset > -FarthestOffset && *Offset < FarthestOffset;
      One.Value = Near ? *Offset : AnyOffset;
    } else if (One.is(AtomKind::String) && Distance != 0) {
      // Still inside the string, which a write through it must spoil.
      One.Value = AnyOffset;
    }
    Result.add(One);
  }
  return Result;
}

/// The operands of a comparison of addresses, as numbers that compare alike.
std::optional<std::pair<int64_t, int64_t>> asNumbers(Atom Left, Atom Right) {
  if (Left.is(AtomKind::Integer) && Right.is(AtomKind::Integer))
    return {{Left.Value, Right.Value}};
  if (Left.is(AtomKind::Pointer) && Right.is(AtomKind::Pointer) &&
      Left.Id == Right.Id && Left.Value != AnyOffset &&
      Right.Value != AnyOffset)
    return {{Left.Value, Right.Value}};
  if (Left.is(AtomKind::String) && Right == Atom::integer(0))
    return {{1, 0}};
  return std::nullopt;
}

} // namespace

uint32_t Tracer::idOf(const Stmt &Step) {
  auto [Entry, Added] = StepIds.try_emplace({Current, &Step}, NextId);
  NextId += Added;
  return Entry->second;
}

RegionId Tracer::regionOf(Symbol Global) {
  auto [Entry, Added] = GlobalRegions.try_emplace(Global, NextId);
  if (Added && !Depth.Globals.contains(Global))
    UnfollowedGlobals[NextId] = Global;
  NextId += Added;
  return Entry->second;
}

Symbol Tracer::unfollowedGlobal(RegionId Region) const {
  return UnfollowedGlobals.lookup(Region);
}

Values Tracer::evaluate(ExprId Id) {
  const Expr &Node = body()[Id];
  --Budget;
  switch (Node.Kind) {
  case ExprKind::Unknown:
    break;
  case ExprKind::Integer:
    return Atom::integer(Node.Value);
  case ExprKind::String:
    return Atom{AtomKind::String, Current, 0, Node.Name};
  case ExprKind::Constant:
    return Atom::named(AtomKind::Constant, Node.Name);
  case ExprKind::Function:
    return Atom::named(AtomKind::Function, Node.Name);
  case ExprKind::Local:
    return Atom::pointer(frame().FirstLocal + Node.Value);
  case ExprKind::Global:
    return Atom::pointer(regionOf(Node.Name));
  case ExprKind::Field:
    return offsetBy(evaluate(Node.Left), Node.Value);
  case ExprKind::Index: {
    // The elements of a map or list, with a stride of 0, have no fixed places.
    std::optional<int64_t> Count =
        Node.Value ? evaluate(Node.Right).integer() : std::nullopt;
    return offsetBy(evaluate(Node.Left),
                    Count ? llvm::checkedMul(*Count, Node.Value)
                          : std::nullopt);
  }
  case ExprKind::Load:
    if (Values Loaded = evaluateBytes(Id, Node.Value).flatten();
        !Loaded.empty())
      return Loaded;
    break;
  case ExprKind::Unary:
  case ExprKind::Binary:
    return evaluateOperator(Node);
  }
  return Atom();
}

Values Tracer::evaluateOperator(const Expr &Node) {
  Values Left = evaluate(Node.Left);
  Values Right = Node.Kind == ExprKind::Unary ? Atom::integer(Node.Value)
                                              : evaluate(Node.Right);
  bool Tests = Node.Op == Operator::Not || (Node.Op >= Operator::Equal &&
                                            Node.Op <= Operator::GreaterEqual);
  if (Left.only() && Right.only() && (Tests || Left.integer()))
    if (auto Numbers = asNumbers(*Left.only(), *Right.only()))
      if (auto Number = apply(Node.Op, Numbers->first, Numbers->second))
        return Atom::integer(*Number);
  if (Tests)
    return Atom();
  if (!Left.integer() &&
      (Node.Op == Operator::ToSigned || Node.Op == Operator::ToUnsigned))
    return Left;
  // An address or a handle may be hidden in a number.
  Left.add(Right);
  Values Result = offsetBy(Left.links(), std::nullopt);
  Result.add(Atom());
  return Result;
}

Bytes Tracer::evaluateBytes(ExprId Id, int64_t Size) {
  const Expr &Node = body()[Id];
  if (Node.Kind != ExprKind::Load)
    return Bytes(Size, evaluate(Id));
  if (Node.Value == 0)
    return load(offsetBy(evaluate(Node.Left), std::nullopt), 1);
  return load(evaluate(Node.Left), Node.Value);
}

Bytes Tracer::loadGlobal(Symbol Global, int64_t Offset, int64_t Size) {
  const Bytes *Constants =
      Around.constantsIn(Global, Around.database().unitOf(body()));
  Bytes Part = Constants ? Constants->read(Offset, Size) : Bytes();
  // Zero is only what it holds until something fills it through a pointer.
  Values Held = Part.flatten();
  if (Held.empty() || Held.integer() == 0)
    return Bytes(Size, Atom::named(AtomKind::FromGlobal, Global));
  return Part;
}

Bytes Tracer::load(const Values &Address, int64_t Size) {
  Bytes Loaded;
  for (Atom One : Address) {
    if (One.isUnknown()) {
      Loaded.join(Bytes(Size, One));
    } else if (One.is(AtomKind::String)) {
      bool Whole = One.Value == 0 && Size >= int64_t(One.Name.text().size());
      One.Kind = AtomKind::Text;
      Loaded.join(Bytes(Size, Whole ? One : Atom()));
    } else if (!One.is(AtomKind::Pointer)) {
      continue;
    } else if (Symbol Global = unfollowedGlobal(One.Id)) {
      Loaded.join(loadGlobal(Global, One.Value, Size));
    } else if (auto Found = Now.Regions.find(One.Id);
               Found != Now.Regions.end()) {
      Budget -= Found->second.Contents.cellCount() / 8;
      Loaded.join(Found->second.Contents.read(One.Value, Size));
      Loaded.join(Bytes(Size, Found->second.SharedWith));
    }
  }
  return Loaded.cellCount() ? Loaded : Bytes(Size, Atom());
}

void Tracer::store(const Values &Address, int64_t Size, const Bytes &New) {
  unsigned Places = llvm::count_if(Address, [](const Atom &One) {
    return One.isUnknown() || One.is(AtomKind::Pointer);
  });
  for (Atom One : Address) {
    if (One.isUnknown()) {
      share(New.flatten(), One);
    } else if (!One.is(AtomKind::Pointer)) {
      overwrite(One, /*WholeRecord=*/false);
    } else if (Symbol Global = unfollowedGlobal(One.Id)) {
      share(New.flatten(), Atom::named(AtomKind::FromGlobal, Global));
    } else {
      Region &Target = Now.Regions[One.Id];
      Budget -= Target.Contents.cellCount() / 8;
      if (Size == 0)
        Target.Contents.overwrite(One.Value, /*WholeRecord=*/true);
      Target.Contents.write(Size ? One.Value : AnyOffset, Size, New,
                            Places == 1 && !Target.Several);
      share(New.flatten(), Values(Target.SharedWith));
    }
  }
}

void Tracer::overwrite(const Values &Address, bool WholeRecord) {
  for (Atom One : Address) {
    // Only a std::string's characters can be written.
    if (One.is(AtomKind::String))
      for (auto &[Id, Each] : Now.Regions)
        Each.Contents.forgetString(One.Name);
    else if (One.is(AtomKind::Pointer) && !unfollowedGlobal(One.Id))
      Now.Regions[One.Id].Contents.overwrite(One.Value, WholeRecord);
  }
}

void Tracer::allocate(const Stmt &Step) {
  RegionId Id = idOf(Step);
  auto [Entry, Added] = Now.Regions.try_emplace(Id);
  Entry->second.Several |= !Added;
  int64_t Size = sizeof(void *);
  store(evaluate(Step.Target), Size, Bytes(Size, Atom::pointer(Id)));
}

void Tracer::share(const Values &Roots, const Values &With) {
  if (With.empty())
    return;
  for (Atom One : Now.reachableFrom(Roots)) {
    --Budget;
    if (One.is(AtomKind::Pointer) && !unfollowedGlobal(One.Id))
      Now.Regions[One.Id].SharedWith.add(With);
    if (!One.is(AtomKind::Info))
      continue;
    Used.insert(One.Id);
    for (InfoObject *Object : objectsOf(One)) {
      Object->SharedWith.add(With);
      for (HintId Id : Object->Hints)
        Result.Hints[Id].SharedWith.add(With);
    }
  }
}

bool Tracer::isOnlyText(const Values &Address) const {
  if (!Address.only() || !Address.has(AtomKind::Pointer))
    return false;
  auto Found = Now.Regions.find(Address.only()->Id);
  if (Found == Now.Regions.end())
    return false;
  Values Held = Found->second.Contents.flatten();
  return Held.only() &&
         (Held.has(AtomKind::Text) || Held.has(AtomKind::String));
}

Bytes Tracer::stepOver(const Stmt &Call, Atom Blame) {
  for (const Argument &Given : Call.Arguments) {
    Values Passed = evaluate(Given.Value);
    // Showing a key to a logger does not change it.
    if (!Given.ReadOnly || !isOnlyText(Passed))
      share(Passed, Blame);
  }
  return Bytes(Call.Size, Blame);
}

Bytes Tracer::callInert(const Stmt &Call) {
  // It may copy between its arguments, and return a pointer into one.
  std::vector<Values> Passed, Pointees;
  Values Returned = Atom();
  for (const Argument &Given : Call.Arguments) {
    Passed.push_back(evaluate(Given.Value));
    Pointees.push_back(
        load(offsetBy(Passed.back(), std::nullopt), 1).flatten());
    if (Call.Size == sizeof(void *))
      Returned.add(offsetBy(Passed.back().links(), std::nullopt));
  }
  for (auto [Index, Given] : llvm::enumerate(Call.Arguments)) {
    if (Given.ReadOnly)
      continue;
    overwrite(Passed[Index], bool(Given.Record));
    for (auto [Other, Copied] : llvm::enumerate(Pointees))
      if (Values Links = Copied.links(); Other != Index && !Links.empty())
        store(offsetBy(Passed[Index], std::nullopt), 1, Bytes(1, Links));
  }
  return Bytes(Call.Size, Returned);
}

} // namespace mpilint::program::info
