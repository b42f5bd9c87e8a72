#include "checkers/link/CallOrder.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

/// Longer cycles are broken wherever the search closes them.
constexpr size_t LongestCycle = 16;

struct Frame {
  const Function *Caller;
  std::vector<CallEdge> *Edges;
  size_t Next = 0;

  const CallEdge &taken() const { return (*Edges)[Next - 1]; }
};

/// If the top frame's call closes a cycle, the nearest frame in that cycle
/// whose call shares no memory.
Frame *weakestOfCycle(MutableArrayRef<Frame> Stack) {
  Frame *Weakest = nullptr;
  for (Frame &Each : reverse(Stack.take_back(LongestCycle))) {
    if (!Weakest && !Each.taken().SharesMemory)
      Weakest = &Each;
    if (Each.Caller == Stack.back().taken().Callee)
      return Weakest;
  }
  return nullptr;
}

} // namespace

bool sharesMemory(const Stmt &Call) {
  return (Call.Target && Call.Size >= sizeof(void *)) ||
         !all_of(Call.Arguments,
                 [](const Argument &Each) { return Each.ReadOnly; });
}

std::vector<const Function *> calleesFirst(ArrayRef<const Function *> Functions,
                                           CallEdges Calls) {
  std::vector<const Function *> Sorted;
  DenseSet<const Function *> Seen;
  std::vector<Frame> Stack;
  auto Enter = [&](const Function *Each) {
    bool IsNew = Seen.insert(Each).second;
    if (IsNew)
      Stack.push_back({Each, &Calls.find(Each)->second});
    return IsNew;
  };
  for (const Function *Root : Functions)
    for (Enter(Root); !Stack.empty();) {
      Frame &Top = Stack.back();
      if (Top.Next == Top.Edges->size()) {
        Sorted.push_back(Top.Caller);
        Stack.pop_back();
      } else if (Enter((*Top.Edges)[Top.Next++].Callee)) {
        continue;
      } else if (Frame *Weakest = weakestOfCycle(Stack)) {
        // Dropped for good, so that the search ends.
        Weakest->Edges->erase(Weakest->Edges->begin() + --Weakest->Next);
        for (; &Stack.back() != Weakest; Stack.pop_back())
          Seen.erase(Stack.back().Caller);
      }
    }
  return Sorted;
}

} // namespace mpilint::link
