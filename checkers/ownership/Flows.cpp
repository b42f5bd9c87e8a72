#include "checkers/ownership/Flows.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// The caller may do with MPI what the callee does. Says whether that is news.
bool inherit(CallEffects &Caller, const CallEffects &Callee) {
  if (Callee.NeverReturns && !Caller.NeverReturns)
    return false;
  bool Changed = Callee.Collective && !std::exchange(Caller.Collective, true);
  Changed |= Callee.Synchronizes && !std::exchange(Caller.Synchronizes, true);
  for (auto What : {&CallEffects::Finalizes, &CallEffects::OpensSession,
                    &CallEffects::NeedsMpi})
    if (Caller.*What == Frequency::Never && Callee.*What != Frequency::Never) {
      Caller.*What = Frequency::Sometimes;
      Changed = true;
    }
  return Changed;
}

/// The call that closes a cycle was traced before its callee had a summary.
void completeCycles(Flows &All) {
  std::vector<std::pair<const Function *, const Function *>> Calls;
  for (const FunctionFlow &Flow : All.Functions)
    for (const Function *Callee : All.Linked.calleesOf(*Flow.Definition))
      if (All.of(*Callee).Number > Flow.Number)
        Calls.emplace_back(Flow.Definition, Callee);
  while (!Calls.empty()) {
    auto [Caller, Callee] = Calls.back();
    Calls.pop_back();
    if (inherit(All.of(*Caller).Summary, All.of(*Callee).Summary))
      for (const Function *Above : All.Linked.callersOf(*Caller))
        Calls.emplace_back(Above, Caller);
  }
}

} // namespace

Flows::Flows(const Database &Linked, const Summaries &Declared,
             const Summaries &Outside)
    : Linked(Linked), Declared(Declared), Outside(Outside) {
  Functions.resize(Linked.functions().size());
  for (auto [Number, Flow] : enumerate(Functions)) {
    Flow.Definition = Linked.functions()[Number];
    Flow.Number = Numbers[Flow.Definition] = Number;
    Flow.Result = Graph.add(Number);
    for (uint32_t Each = 0; Each < Flow.Definition->ParameterCount; ++Each)
      Flow.Parameters.push_back(Graph.add(Number));
  }
  for (FunctionFlow &Flow : Functions) {
    trace(*this, Flow);
    summarize(*this, Flow);
    for (auto [Own, Callers] : std::exchange(Flow.Joins, {}))
      Graph.merge(Own, Callers);
  }
  completeCycles(*this);
}

NodeId Flows::nodeOf(Symbol FieldOrGlobal) {
  NodeId &Node = Homes[FieldOrGlobal];
  if (!Node) {
    Node = Graph.add(UINT32_MAX);
    const Record *Type = Linked.findGlobal(FieldOrGlobal)
                             ? nullptr
                             : Linked.findRecord(recordOf(FieldOrGlobal));
    Graph.mark(Node, Type && Type->Union ? Shared | Escaped : Shared);
  }
  return Node;
}

void Flows::expose(Symbol Root) {
  for (SmallVector<Symbol> Pending = {Root}; !Pending.empty();) {
    Symbol Id = Pending.pop_back_val();
    const Record *Type = Id ? Linked.findRecord(Id) : nullptr;
    if (!Type || !Exposed.insert(Id).second)
      continue;
    // No other unit knows what a private record holds.
    if (!Type->Private)
      for (Symbol Field : Type->Fields)
        Graph.mark(nodeOf(Field), Escaped);
    append_range(Pending, Type->Reaches);
  }
}

} // namespace mpilint::ownership
