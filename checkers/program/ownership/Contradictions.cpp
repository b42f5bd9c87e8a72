#include "checkers/program/ownership/Contradictions.h"

#include "checkers/facts/Printing.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program::ownership {
namespace {

/// Past this many blocks times repeated tests, the rest are not tried.
constexpr size_t MostWork = 1'000'000;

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
  static constexpr unsigned MostLevels = 8;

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

BitVector reachAssuming(const Function &In, ArrayRef<BlockId> Tests,
                        unsigned Side) {
  BitVector Reached(In.Blocks.size());
  for (SmallVector<BlockId> Pending = {0}; !Pending.empty();) {
    BlockId Id = Pending.pop_back_val();
    if (Reached.test(Id))
      continue;
    Reached.set(Id);
    if (binary_search(Tests, Id))
      Pending.push_back(In.Blocks[Id].Successors[Side]);
    else
      Pending.append(In.Blocks[Id].Successors);
  }
  return Reached;
}

} // namespace

BitVector contradictoryBlocks(const Function &In) {
  Writes Changes(In);
  std::map<std::string, SmallVector<BlockId, 2>> Tests;
  for (auto [Id, Each] : enumerate(In.Blocks))
    if (std::string Text = spellTest(In, Each, Changes); !Text.empty())
      Tests[Text].push_back(Id);
  BitVector Possible(In.Blocks.size(), true);
  size_t Work = 0;
  for (const auto &[Text, Alike] : Tests)
    if (Alike.size() > 1 && (Work += In.Blocks.size()) <= MostWork) {
      BitVector Either = reachAssuming(In, Alike, 0);
      Possible &= Either |= reachAssuming(In, Alike, 1);
    }
  return Possible.flip();
}

} // namespace mpilint::program::ownership
