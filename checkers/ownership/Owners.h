// The fields and globals that hold handles: who should release them, and
// whether code that is not here could.

#ifndef MPILINT_OWNERSHIP_OWNERS_H
#define MPILINT_OWNERSHIP_OWNERS_H

#include "checkers/ownership/Approach.h"
#include "checkers/ownership/Flows.h"

namespace mpilint::ownership {

using Functions = llvm::SmallSetVector<const facts::Function *, 2>;

class Owners {
public:
  explicit Owners(Flows &All);

  /// The fields and globals that are the node or point to it.
  llvm::ArrayRef<facts::Symbol> homesOf(NodeId Node) const;

  /// The functions that end a handle so created, if it is in one of the nodes.
  Functions releasersOf(const llvm::SetVector<NodeId> &Nodes,
                        const Effect &Creation) const;

  Functions creatorsOf(NodeId Node) const { return Creations.lookup(Node); }
  Functions startersOf(NodeId Node) const { return Starts.lookup(Node); }
  Functions waitersOf(NodeId Node) const { return Completions.lookup(Node); }

  /// The way to each statement that frees a named array of such records.
  llvm::ArrayRef<Approach> approachesTo(facts::Symbol Record) const;

  /// Some function assigns such a record as one value, or as bytes.
  bool isCopiedWhole(facts::Symbol Record) const {
    return Overwritten.contains(Record);
  }

  /// The first is the second, or calls it however indirectly.
  bool reaches(const facts::Function &From, const facts::Function &To) const;
  /// Some program can run both.
  bool runTogether(const facts::Function &A, const facts::Function &B) const;

  /// The function that should release what Creator puts in the home.
  const facts::Function *teardownOf(facts::Symbol Home,
                                    const facts::Function &Creator) const;

  /// A function that destroys objects as the releasers do, but skips the field.
  const facts::Function *forgetfulTeardownOf(facts::Symbol Field,
                                             const Functions &Releasers) const;

  /// A function that mirrors Careful, as an abort does a close, in all but the
  /// field. It may name the field if the handle goes nowhere else from there.
  const facts::Function *forgetfulTwinOf(facts::Symbol Field,
                                         const facts::Function &Creator,
                                         const facts::Function *&Careful,
                                         const Functions &Releasers,
                                         bool InSight) const;

  /// An executable that runs Creator and can run none of the releasers.
  const Program *programWithout(const Functions &Releasers,
                                const facts::Function &Creator) const;

  /// All code that could release what Creator puts in the home is here.
  bool isClosed(facts::Symbol Home, const facts::Function &Creator) const;
  /// Wherever a handle goes from there, it is only ever used.
  bool isDeadEnd(NodeId Start, const facts::Function &Keeper) const;

  /// It runs only in executables of which every function is here.
  bool isSealed(const facts::Function &Definition) const;
  /// The same, but they may call libraries.
  bool isInWholeExecutable(const facts::Function &Definition) const;

private:
  /// A field's record, or the file that defines a global.
  facts::Symbol familyOf(facts::Symbol Home) const;
  /// A function that frees such objects for good, wherever it finds them.
  const facts::Function *discarderOf(facts::Symbol Record,
                                     const facts::Function &Creator) const;
  void indexEvents(const FunctionFlow &Flow);

  Flows &All;
  /// The records that code which is not here can reach by a name.
  llvm::DenseSet<facts::Symbol> InExportedGlobals;
  /// The records that some global is, or points to.
  llvm::DenseSet<facts::Symbol> OfGlobals;
  llvm::DenseSet<facts::Symbol> Overwritten;
  llvm::DenseSet<const Program *> Open;
  llvm::DenseMap<NodeId, llvm::SmallVector<facts::Symbol, 1>> Homes;
  llvm::DenseMap<NodeId, Functions> Creations, Releases, Starts, Completions;
  llvm::DenseMap<facts::Symbol, Functions> Destroyers, Discarders;
  llvm::DenseMap<facts::Symbol, Functions> FamilyCreators, FamilyReleasers;
  Functions Finalizers;
  /// By record. Few are ever asked for, so each is made at the first question.
  mutable llvm::DenseMap<facts::Symbol, std::vector<Approach>> Approaches;
};

} // namespace mpilint::ownership

#endif
