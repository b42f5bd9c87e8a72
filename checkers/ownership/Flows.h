// What ownership learns of the whole program. Functions are traced callees
// first, and a call is replaced by its callee's summary, so that two callers of
// one wrapper are not confused.

#ifndef MPILINT_OWNERSHIP_FLOWS_H
#define MPILINT_OWNERSHIP_FLOWS_H

#include "checkers/link/Database.h"
#include "checkers/link/Effects.h"
#include "checkers/link/Likeness.h"
#include "checkers/link/Outline.h"
#include "checkers/ownership/FlowGraph.h"
#include "checkers/ownership/Habits.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::ownership {

/// A condition on a function's parameters without which it creates nothing.
struct Guard {
  facts::ExprId Condition;
  bool Holds;
};

/// One effect of one call.
struct Event {
  const facts::Stmt *Call;
  facts::BlockId Block;
  Effect Did;
  /// NoNode where facts do not say which storage it is.
  NodeId Node;
  /// The callee may take an array there, and not just one element of it.
  bool Whole = false;
  /// A creation that the function gives to its caller, who is then the owner.
  bool PassedUp = false;
};

/// Joins a caller's slot to storage that outlives the call.
struct Link {
  enum Direction : uint8_t { In, Out, Same, Deallocates };

  Slot At;
  Direction Way;
  NodeId Node;
};

/// A statement that frees memory.
struct Disposal {
  const facts::Stmt *Call;
  facts::BlockId Block;
  NodeId Memory;
  /// The field or global that points there, if the statement names one.
  facts::Symbol Array;
  facts::Symbol Record;
};

struct FunctionFlow {
  const facts::Function *Definition = nullptr;
  /// The owner of its nodes.
  uint32_t Number = 0;
  std::vector<NodeId> Parameters;
  /// Also those, and NoNode for a variable that is never named.
  std::vector<NodeId> Locals;
  NodeId Result = NoNode;

  std::vector<Event> Events;
  /// Nodes that receive values from storage that outlives the call.
  std::vector<NodeId> Inflows;
  /// Fields and globals that it does more with than pass to a borrower.
  llvm::SetVector<facts::Symbol> Touches;
  /// Each record whose fields it names, with the object that has them.
  std::vector<std::pair<facts::Symbol, NodeId>> Accesses;
  /// The calls that reach MPI or never return, with their blocks.
  struct Step {
    const facts::Stmt *Call;
    facts::BlockId Block;
    const CallEffects *Callee;
    bool Certain;
  };
  std::vector<Step> Steps;
  /// The locals that hold MPI error codes.
  llvm::BitVector Statuses;
  bool CallsUnseenByName = false;
  bool CallsOthers = false;

  /// What its parameters and result point to, each with what a caller in a
  /// cycle has there. They are merged only after the summary is made, which
  /// would otherwise join the memory of all its other callers too.
  std::vector<std::pair<NodeId, NodeId>> Joins;

  bool Summarized = false;
  CallEffects Summary;
  /// What callers apply. Summary also says Adopts wherever a link leads in.
  std::vector<Effect> Effects;
  std::vector<Link> Links;
  std::vector<std::pair<Slot, Guard>> Guards;
  /// The records whose objects it deallocates for its caller.
  llvm::SmallSetVector<facts::Symbol, 1> Destroys;
  /// Once it is summarized, only those of named arrays of records.
  std::vector<Disposal> Disposals;
  /// The records in the memory that it deallocates, whoever's it is.
  llvm::SmallSetVector<facts::Symbol, 1> Discards;
};

struct Flows {
  Flows(const Database &Linked, const Summaries &Declared,
        const Summaries &Outside);

  FunctionFlow &of(const facts::Function &Definition) {
    return Functions[Numbers.lookup(&Definition)];
  }
  const Outline &shapeOf(const facts::Function &Definition) {
    return (Shapes ? *Shapes : Shapes.emplace(Linked)).of(Definition);
  }
  NodeId nodeOf(facts::Symbol FieldOrGlobal);
  /// Unknown code is given an object of the record.
  void expose(facts::Symbol Record);

  const Database &Linked;
  const Summaries &Declared, &Outside;
  const Habits Usage{Linked};
  FlowGraph Graph;
  /// In the order of Database::functions().
  std::vector<FunctionFlow> Functions;
  llvm::MapVector<facts::Symbol, NodeId> Homes;

private:
  llvm::DenseMap<const facts::Function *, uint32_t> Numbers;
  llvm::DenseSet<facts::Symbol> Exposed;
  std::optional<Outlines> Shapes;
};

/// Adds a function's statements to the graph.
void trace(Flows &All, FunctionFlow &Flow);

/// Says what a traced function does, as its callers see it.
void summarize(Flows &All, FunctionFlow &Flow);

/// The marks that end the life of a handle that was created so.
inline unsigned endsOf(const Effect &Creation) {
  return Creation.Persistent ? Released : Released | Completed;
}

} // namespace mpilint::ownership

#endif
