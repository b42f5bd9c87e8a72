// The units of a run, linked: which definition each call reaches, and which
// executables and libraries they make up.

#ifndef MPILINT_PROGRAM_DATABASE_H
#define MPILINT_PROGRAM_DATABASE_H

#include "checkers/facts/Unit.h"
#include "checkers/model/Calls.h"
#include "checkers/program/CallOrder.h"
#include "checkers/program/FunctionTables.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace mpilint::program {

enum class View : uint8_t {
  /// The units are all the source there is.
  Whole,
  /// Some are missing: an editor's one file, or a run in which a file failed.
  Partial,
};

/// What a call statement may run.
struct Targets {
  const model::Call *Mpi = nullptr;
  /// One for a direct call, and the overriders for a virtual one.
  llvm::SmallVector<const facts::Function *, 1> Definitions;
  /// It may run code that is neither here nor a standard library's. That is so
  /// of every call through a pointer.
  bool Unseen = false;
};

/// An executable, or the units that belong to libraries.
struct Program {
  /// Null for a library.
  const facts::Function *Main = nullptr;
  std::vector<const facts::Unit *> Units;
  /// What may run. For an executable: main, startup, shutdown, and all that
  /// they call or take the address of. For a library: everything.
  llvm::SetVector<const facts::Function *> Reachable;
  /// No missing unit can be part of it. In a partial view, that is an
  /// executable that calls nothing unseen by name.
  bool Complete = false;
};

class Database {
public:
  /// The units must outlive it.
  Database(llvm::ArrayRef<facts::Unit> Units, View Extent);

  View view() const { return Extent; }
  llvm::ArrayRef<facts::Unit> units() const { return Units; }

  /// Every definition, callees before their callers. One copy stands for a
  /// header's function.
  llvm::ArrayRef<const facts::Function *> functions() const { return Order; }
  const facts::Unit &unitOf(const facts::Function &Definition) const;

  /// The definition that a symbol means in a unit, unless that is unclear.
  const facts::Function *resolve(facts::Symbol Id,
                                 const facts::Unit &From) const;
  Targets targetsOf(const facts::Function &Caller,
                    const facts::Stmt &Call) const;
  const FunctionTables &tables() const { return Tables; }

  /// Functions that call it by name, or through a virtual call.
  llvm::ArrayRef<const facts::Function *>
  callersOf(const facts::Function &Callee) const;
  llvm::ArrayRef<const facts::Function *>
  calleesOf(const facts::Function &Caller) const;
  bool isAddressTaken(const facts::Function &Definition) const;
  /// It takes the address of a function that is neither here nor standard.
  bool takesUnseenAddress(const facts::Function &Definition) const;

  const facts::Global *findGlobal(facts::Symbol Id) const;
  const facts::Record *findRecord(facts::Symbol Id) const;

  /// Each executable, then one library for the units with no main, unless one
  /// executable holds them all. A unit can be part of several programs.
  llvm::ArrayRef<Program> programs() const { return Programs; }

private:
  struct Node {
    const facts::Unit *Owner = nullptr;
    std::vector<const facts::Function *> Callers;
    std::vector<const facts::Function *> Callees;
    std::vector<const facts::Function *> Mentioned;
    /// The units that define the globals that it names.
    std::vector<const facts::Unit *> DataHomes;
    bool AddressTaken = false;
    bool CallsUnseen = false;
    bool MentionsUnseen = false;
  };

  void index(const facts::Unit &Facts);
  /// Returns its callees, and those that it calls through tables.
  std::vector<CallEdge> connect(const facts::Function &Caller);
  const facts::Unit *homeOfGlobal(facts::Symbol Id,
                                  const facts::Unit &From) const;
  Program executableOf(const facts::Function &Main) const;
  void splitIntoPrograms();
  bool isOutsideOf(const Program &Executable, const facts::Unit &Facts) const;

  llvm::ArrayRef<facts::Unit> Units;
  View Extent;
  std::vector<const facts::Function *> Order;
  llvm::DenseMap<const facts::Function *, Node> Nodes;
  llvm::DenseMap<facts::Symbol, llvm::SmallVector<const facts::Function *, 1>>
      Definitions, Overriders, OverridersIn;
  using Use = std::pair<const facts::Unit *, facts::Symbol>;
  llvm::DenseMap<Use, const facts::Function *> Owned;
  /// Among several definitions, remembered since a database may hold hundreds.
  mutable llvm::DenseMap<Use, const facts::Function *> Chosen;
  llvm::DenseMap<facts::Symbol, llvm::SmallVector<const facts::Unit *, 1>>
      GlobalHomes;
  llvm::DenseMap<facts::Symbol, const facts::Global *> Globals;
  llvm::DenseMap<facts::Symbol, const facts::Record *> Records;
  llvm::DenseSet<facts::Symbol> Declared;
  llvm::DenseSet<const facts::Unit *> UnitsWithMain;
  std::vector<Program> Programs;
  FunctionTables Tables;
};

} // namespace mpilint::program

#endif
