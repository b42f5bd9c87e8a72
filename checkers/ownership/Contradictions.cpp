#include "checkers/ownership/Contradictions.h"

#include "checkers/facts/Arithmetic.h"
#include "checkers/facts/Printing.h"
#include "checkers/ownership/ControlFlow.h"

#include "llvm/ADT/DenseSet.h"

#include <map>
#include <set>

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

constexpr size_t MostStates = 20'000;
/// How many tests and counters are followed.
constexpr unsigned MostSlots = 16;
/// A counter that outgrows these is unknown.
constexpr unsigned CounterBits = 5;
/// Of an expression.
constexpr unsigned MostLevels = 8;

/// The parameters, globals and fields that a function assigns, or whose address
/// it passes on.
class Writes {
public:
  explicit Writes(const Function &In) : In(In) {
    for (const Block &Each : In.Blocks)
      for (const Stmt &S : Each.Statements) {
        Places.insert(keyOf(S.Target));
        for (const Argument &Given : S.Arguments)
          Places.insert(keyOf(Given.Value));
      }
  }

  /// It reads only what the function is given, and leaves alone.
  bool leaveAlone(ExprId Id, unsigned Depth = 0) const {
    const Expr &E = In[Id];
    if (E.Kind == ExprKind::Unknown || Depth == MostLevels ||
        (E.Kind == ExprKind::Local && E.Value >= In.ParameterCount) ||
        (E.Kind == ExprKind::Load && Places.contains(keyOf(E.Left))))
      return false;
    return all_of(std::array{E.Left, E.Right}, [&](ExprId Operand) {
      return !Operand || leaveAlone(Operand, Depth + 1);
    });
  }

private:
  std::pair<Symbol, int64_t> keyOf(ExprId Address) const {
    while (In[Address].Kind == ExprKind::Index)
      Address = In[Address].Left;
    const Expr &E = In[Address];
    return {E.Name, E.Kind == ExprKind::Local ? E.Value : -1};
  }

  const Function &In;
  DenseSet<std::pair<Symbol, int64_t>> Places;
};

/// Empty unless the block ends in a test of the function's inputs.
std::string spellTest(const Function &In, const Block &Branch,
                      const Writes &Changes) {
  if (Branch.Exit != ExitKind::Branch)
    return {};
  SmallVector<ExprId> Parts = {Branch.Value};
  const Expr &Read = In[In[Branch.Value].Left];
  if (!Branch.Statements.empty() && In[Branch.Value].Kind == ExprKind::Load &&
      Read.Kind == ExprKind::Local)
    if (const Stmt &Last = Branch.Statements.back();
        Last.Kind == StmtKind::Call && Last.From == Origin::Program &&
        In[Last.Target].Kind == ExprKind::Local &&
        In[Last.Target].Value == Read.Value) {
      Parts = {Last.Value};
      for (const Argument &Given : Last.Arguments)
        Parts.push_back(Given.Value);
    }
  std::string Text;
  for (ExprId Part : Parts) {
    if (!Changes.leaveAlone(Part))
      return {};
    Text += spellValue(In, Part) + ',';
  }
  return Text;
}

/// The locals that get one number, and never another.
BitVector switchesOf(const Function &In) {
  BitVector Set(In.Locals.size()), Changed(In.Locals.size());
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements)
      if (const Expr &Target = In[S.Target]; Target.Kind == ExprKind::Local) {
        if (Set.test(Target.Value) || In[S.Value].Kind != ExprKind::Integer)
          Changed.set(Target.Value);
        Set.set(Target.Value);
      }
  return Set.reset(Changed);
}

/// Walks the function with the answers to its repeated tests and the values of
/// its counters, which are the locals that it compares or only switches by, and
/// never lends.
class Walk {
public:
  Walk(const Function &In, bool WithTests) : In(In) {
    findCounters();
    if (WithTests)
      findTests();
  }

  BitVector unreached() const {
    BitVector Reached(In.Blocks.size());
    std::set<State> Seen;
    for (std::vector<State> Pending = {{0, Values(Slots)}}; !Pending.empty();) {
      State Now = std::move(Pending.back());
      Pending.pop_back();
      if (!Seen.insert(Now).second)
        continue;
      if (Seen.size() > MostStates)
        return BitVector(In.Blocks.size());
      Reached.set(Now.first);
      step(Now.first, Now.second, Pending);
    }
    return Reached.flip();
  }

private:
  using Values = std::vector<std::optional<int8_t>>;
  using State = std::pair<BlockId, Values>;

  void findTests() {
    Writes Changes(In);
    std::map<std::string, SmallVector<BlockId, 2>> Alike;
    for (auto [Id, Each] : enumerate(In.Blocks))
      if (std::string Text = spellTest(In, Each, Changes); !Text.empty())
        Alike[Text].push_back(Id);
    for (const auto &[Text, Blocks] : Alike)
      if (Blocks.size() > 1 && Slots < MostSlots) {
        for (BlockId Id : Blocks)
          TestSlots[Id] = Slots;
        ++Slots;
      }
  }

  void findCounters() {
    BitVector Lent = lentLocals(In), Switches = switchesOf(In);
    for (const Block &Each : In.Blocks) {
      const Expr &Test = In[Each.Value],
                 &Operand = Test.Kind == ExprKind::Load ? Test : In[Test.Left],
                 &Read = In[Operand.Left];
      if (Each.Exit == ExitKind::Branch && Operand.Kind == ExprKind::Load &&
          Read.Kind == ExprKind::Local && !Lent.test(Read.Value) &&
          (Test.Op == Operator::Equal || Switches.test(Read.Value)) &&
          Slots < MostSlots &&
          CounterSlots.try_emplace(Read.Value, Slots).second)
        ++Slots;
    }
  }

  std::optional<unsigned> counterAt(ExprId Address) const {
    auto Found = CounterSlots.find(In[Address].Value);
    if (In[Address].Kind != ExprKind::Local || Found == CounterSlots.end())
      return std::nullopt;
    return Found->second;
  }

  std::optional<int64_t> evaluate(ExprId Id, const Values &Known,
                                  unsigned Depth = 0) const {
    const Expr &E = In[Id];
    if (E.Kind == ExprKind::Integer)
      return E.Value;
    if (E.Kind == ExprKind::Load)
      if (std::optional<unsigned> Slot = counterAt(E.Left))
        return Known[*Slot];
    if ((E.Kind != ExprKind::Unary && E.Kind != ExprKind::Binary) ||
        Depth == MostLevels)
      return std::nullopt;
    std::optional<int64_t> Left = evaluate(E.Left, Known, Depth + 1);
    std::optional<int64_t> Right = E.Kind == ExprKind::Unary
                                       ? E.Value
                                       : evaluate(E.Right, Known, Depth + 1);
    return Left && Right ? apply(E.Op, *Left, *Right) : std::nullopt;
  }

  void step(BlockId Id, Values &Known, std::vector<State> &Pending) const {
    const Block &Here = In.Blocks[Id];
    for (const Stmt &S : Here.Statements)
      if (std::optional<unsigned> Slot = counterAt(S.Target)) {
        std::optional<int64_t> Value =
            S.Kind == StmtKind::Store ? evaluate(S.Value, Known) : std::nullopt;
        Known[*Slot] = Value && isInt<CounterBits>(*Value)
                           ? std::optional<int8_t>(*Value)
                           : std::nullopt;
      }
    auto Test = TestSlots.find(Id);
    std::optional<int64_t> Answer;
    if (Test != TestSlots.end())
      Answer = Known[Test->second];
    else if (Here.Exit == ExitKind::Branch)
      Answer = evaluate(Here.Value, Known);
    for (auto [Side, Next] : enumerate(Here.Successors)) {
      bool Holds = Side == 0;
      if (Answer && Holds != (*Answer != 0))
        continue;
      if (Test != TestSlots.end())
        Known[Test->second] = Holds;
      Pending.emplace_back(Next, Known);
    }
  }

  const Function &In;
  unsigned Slots = 0;
  DenseMap<BlockId, unsigned> TestSlots;
  DenseMap<int64_t, unsigned> CounterSlots;
};

} // namespace

BitVector contradictoryBlocks(const Function &In) {
  return Walk(In, /*WithTests=*/true).unreached();
}

BitVector unreachableBlocks(const Function &In) {
  return Walk(In, /*WithTests=*/false).unreached();
}

} // namespace mpilint::ownership
