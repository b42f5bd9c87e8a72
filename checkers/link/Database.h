// The units of a run, linked: which definition each call reaches, and which
// executables and libraries they make up.

#ifndef MPILINT_LINK_DATABASE_H
#define MPILINT_LINK_DATABASE_H

#include "checkers/facts/Unit.h"
#include "checkers/link/CallOrder.h"
#include "checkers/link/FunctionPointers.h"
#include "checkers/model/Calls.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace mpilint::link {

enum class View : uint8_t {
  /// The units are all the source there is.
  Whole,
  /// Some are missing: an editor's one file, or a run in which a file failed.
  Partial,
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
  /// The same, but every call through a pointer is unseen.
  Targets namedTargetsOf(const facts::Function &Caller,
                         const facts::Stmt &Call) const;
  bool isDefined(facts::Symbol Id) const { return Definitions.contains(Id); }
  bool isOverridden(facts::Symbol Id) const { return Overriders.contains(Id); }
  bool hasExecutable() const { return !UnitsWithMain.empty(); }

  /// Functions that call it by name, or through a virtual call.
  llvm::ArrayRef<const facts::Function *>
  callersOf(const facts::Function &Callee) const;
  llvm::ArrayRef<const facts::Function *>
  calleesOf(const facts::Function &Caller) const;
  /// Also those that call it through a pointer whose values are all known.
  llvm::ArrayRef<const facts::Function *>
  allCallersOf(const facts::Function &Callee) const;
  bool isAddressTaken(const facts::Function &Definition) const;
  /// Calls other than those of allCallersOf may reach it through its address.
  bool isAddressLost(const facts::Function &Definition) const {
    return Pointers.Escaping.contains(&Definition) ||
           (isAddressTaken(Definition) && Definition.Record);
  }
  /// It takes the address of a function that is neither here nor standard.
  bool takesUnseenAddress(const facts::Function &Definition) const;

  const facts::Global *findGlobal(facts::Symbol Id) const;
  /// Programs may differ in it. None unless the definition is here.
  std::optional<int64_t> sizeOfGlobal(facts::Symbol Id,
                                      const facts::Unit &From) const;
  /// Some unit sees a header that declares the global.
  bool isInHeader(facts::Symbol Id) const { return InHeaders.contains(Id); }
  const facts::Record *findRecord(facts::Symbol Id) const;
  const facts::Declaration *findDeclaration(facts::Symbol Id) const {
    return Declared.lookup(Id);
  }
  /// Programs may differ in what one name means.
  const facts::Type *findType(facts::Symbol Id, const facts::Unit &From) const;

  /// Each executable, then one library for the units with no main, unless one
  /// executable holds them all. A unit can be part of several programs.
  llvm::ArrayRef<Program> programs() const { return Programs; }

private:
  struct Node {
    const facts::Unit *Owner = nullptr;
    std::vector<const facts::Function *> Callers, AllCallers;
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
  llvm::DenseMap<facts::Symbol, const facts::Declaration *> Declared;
  llvm::DenseMap<Use, const facts::Type *> Types;
  llvm::DenseSet<facts::Symbol> InHeaders;
  llvm::DenseSet<const facts::Unit *> UnitsWithMain;
  std::vector<Program> Programs;
  FunctionPointers Pointers;
};

} // namespace mpilint::link

#endif
