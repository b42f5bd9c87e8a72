// The globals that only ever get constants.

#ifndef MPILINT_ENGINE_CONSTANTGLOBALS_H
#define MPILINT_ENGINE_CONSTANTGLOBALS_H

#include "checkers/link/Database.h"

namespace mpilint::engine {

class ConstantGlobals {
public:
  explicit ConstantGlobals(const link::Database &Linked);

  struct Write {
    const facts::Function *In;
    const facts::Stmt *Step;
    int64_t Offset;
  };
  struct Writes {
    /// The first values come first.
    std::vector<Write> All;
    /// Its address is kept, or other code can name it. Nobody writes a table of
    /// text that way, but any other value may change.
    bool Lent = false;
    bool Varies = false;
  };

  /// Null if it may get anything else.
  const Writes *find(facts::Symbol Global, const facts::Unit &SeenFrom) const;

private:
  /// Several executables may each have a global of one name. The unit is null
  /// for the uses in units that do not define it.
  using Key = std::pair<facts::Symbol, const facts::Unit *>;

  void read(const facts::Function &In, const facts::Stmt &Step);
  Key keyOf(facts::Symbol Global, const facts::Unit &From) const;

  const link::Database &Linked;
  llvm::DenseMap<facts::Symbol, llvm::SmallPtrSet<const facts::Unit *, 1>>
      Homes;
  llvm::DenseMap<Key, Writes> Known;
};

} // namespace mpilint::engine

#endif
