// The fields and globals that hold handles: who should release them, and
// whether code that is not here could.

#ifndef MPILINT_PROGRAM_OWNERSHIP_OWNERS_H
#define MPILINT_PROGRAM_OWNERSHIP_OWNERS_H

#include "checkers/program/ownership/Flows.h"

namespace mpilint::program::ownership {

using Functions = llvm::SmallSetVector<const facts::Function *, 2>;

class Owners {
public:
  explicit Owners(Flows &All);

  /// The fields and globals that are the node or point to it.
  llvm::ArrayRef<facts::Symbol> homesOf(NodeId Node) const;

  /// The functions that end a handle so created, if it is in one of the nodes.
  Functions releasersOf(const llvm::SetVector<NodeId> &Nodes,
                        const Effect &Creation) const;

  /// Some program can run both.
  bool runTogether(const facts::Function &A, const facts::Function &B) const;

  /// The function that should release what Creator puts in the home.
  const facts::Function *teardownOf(facts::Symbol Home,
                                    const facts::Function &Creator) const;

  /// A function that destroys objects as the releasers do, but skips the field.
  const facts::Function *forgetfulTeardownOf(facts::Symbol Field,
                                             const Functions &Releasers) const;

  /// A function that mirrors Careful, as an abort does a close, in all but the
  /// field.
  const facts::Function *forgetfulTwinOf(facts::Symbol Field,
                                         const facts::Function *&Careful,
                                         const Functions &Releasers) const;

  /// An executable that runs Creator and can run none of the releasers.
  const Program *programWithout(const Functions &Releasers,
                                const facts::Function &Creator) const;

  /// All code that could release what Creator puts in the home is here.
  bool isClosed(facts::Symbol Home, const facts::Function &Creator) const;
  /// Wherever a handle goes from there, it is only ever used.
  bool isDeadEnd(NodeId Start, const facts::Function &Keeper) const;

  /// It runs only in executables of which every function is here.
  bool isSealed(const facts::Function &Definition) const;

private:
  /// A field's record, or the file that defines a global.
  facts::Symbol familyOf(facts::Symbol Home) const;
  void indexEvents(const FunctionFlow &Flow);

  Flows &All;
  bool AnyOpaque = false;
  llvm::DenseSet<const Program *> Open;
  llvm::DenseMap<NodeId, llvm::SmallVector<facts::Symbol, 1>> Homes;
  llvm::DenseMap<NodeId, Functions> Creations, Releases, Completions;
  llvm::DenseMap<facts::Symbol, Functions> Destroyers, Discarders;
  llvm::DenseMap<facts::Symbol, Functions> FamilyCreators, FamilyReleasers;
  Functions Finalizers;
};

} // namespace mpilint::program::ownership

#endif
