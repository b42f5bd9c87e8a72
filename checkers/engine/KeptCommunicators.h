// Where the communicators in fields and globals come from. One field stands for
// all objects of its record, and those that are copied to each other for one.

#ifndef MPILINT_ENGINE_KEPTCOMMUNICATORS_H
#define MPILINT_ENGINE_KEPTCOMMUNICATORS_H

#include "checkers/link/Database.h"
#include "checkers/link/Outline.h"

namespace mpilint::engine {

class KeptCommunicators {
public:
  KeptCommunicators(const link::Database &Linked, link::Outlines &Shapes);

  /// It only gets MPI_COMM_WORLD, and duplicates of that.
  bool holdsWorld(facts::Symbol Home, unsigned Depth = 0) const;
  /// The project makes it, and is not seen to hand it out.
  bool isPrivate(facts::Symbol Home) const;
  /// One is copied to the other, however indirectly.
  bool areRelated(facts::Symbol A, facts::Symbol B) const;
  /// They never hold the same communicator, on any two ranks.
  bool areDistinct(facts::Symbol A, facts::Symbol B) const;
  /// The record, or one that it leads to, has a field that is used as one.
  bool areIn(facts::Symbol Record) const;

private:
  struct Making {
    const facts::Function *In;
    const facts::Stmt *Step;
    const model::Call *By;
  };
  struct Sources {
    llvm::SmallVector<Making, 0> Makings;
    llvm::SmallVector<facts::Symbol, 0> Relatives;
    bool World = false;
    /// It may get any other.
    bool Open = false;
    /// It points to the handle.
    bool Indirect = false;
    /// Its value goes to a variable or a function, and out of the project.
    bool Copied = false, HandedOut = false;
  };

  void readStore(const facts::Function &In, const facts::Stmt &Step);
  void readCall(const facts::Function &In, const facts::Stmt &Step);
  void noteUse(const facts::Function &In, facts::ExprId Used, bool Outside);
  /// Of the home and all its relatives.
  const Sources &sourcesOf(facts::Symbol Home) const;

  const link::Database &Linked;
  link::Outlines &Shapes;
  llvm::DenseMap<facts::Symbol, Sources> Homes;
  llvm::DenseSet<facts::Symbol> Holders;
  mutable llvm::DenseMap<facts::Symbol, std::unique_ptr<Sources>> Families;
};

} // namespace mpilint::engine

#endif
