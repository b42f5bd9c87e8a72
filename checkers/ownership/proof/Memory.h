// What holds on all the paths to one point. A cell is kept only while it surely
// has its value, so a handle that is in no cell is out of sight.

#ifndef MPILINT_OWNERSHIP_PROOF_MEMORY_H
#define MPILINT_OWNERSHIP_PROOF_MEMORY_H

#include "checkers/ownership/proof/Atoms.h"

namespace mpilint::ownership::proof {

struct Cell {
  Value At;
  uint32_t Size = 0;
  Value Holds;

  bool operator==(const Cell &) const = default;
};

/// Cells whose addresses count from the start of a value.
using Contents = llvm::SmallVector<Cell, 1>;

/// A branch that could go either way.
struct Fork {
  const facts::Function *In = nullptr;
  const facts::Block *At = nullptr;
};

class Memory {
public:
  /// Vital says that the cell holds the handle, or leads to it.
  using Filter = llvm::function_ref<bool(const Cell &, bool Vital)>;

  explicit Memory(Atoms &Table) : Table(&Table) {}

  Relations Known;
  /// The latest, if no paths have met since.
  Fork LastFork;

  llvm::ArrayRef<Cell> cells() const { return Cells; }
  bool holdsHandle() const;
  bool hasVital(llvm::function_ref<bool(const Cell &)> Chosen) const;
  /// Pointers that the proof does not know may lead to the object.
  bool isAstray(AtomId Object) const;
  void letStray(AtomId Object);

  Value load(const Value &Address, uint32_t Size);
  Contents read(const Value &Address, uint32_t Size);
  /// Size 0 is an unknown size. MayMeetHandle says that what is written is a
  /// handle, so that a pointer of unknown origin may lead to the followed one.
  /// Like forget, it tells whether a vital cell was lost.
  bool write(const Value &Address, uint32_t Size, const Contents &New = {},
             bool MayMeetHandle = false);
  /// The chosen cells may have changed.
  bool forget(Filter Chosen);
  /// The chosen objects cease to exist.
  void discard(llvm::function_ref<bool(AtomId)> Chosen);

  /// False if the condition cannot be so.
  bool assume(const Value &Condition, bool Truth);

  /// Keeps what is also true of the other. With the number of a loop whose head
  /// this is, it tells whether anything was lost.
  bool join(const Memory &Other, uint32_t Loop = 0);

private:
  using Objects = llvm::SmallVector<AtomId, 8>;

  /// Those with a vital cell.
  Objects leads() const;
  static bool isVital(const Cell &One, const Objects &Leads);
  bool mayAlias(const Value &Address, uint32_t Size, bool MayMeetHandle,
                const Cell &One, bool Vital) const;
  void loseSightOf(const Cell &One, bool Vital);
  void add(const Cell &New);

  Atoms *Table;
  llvm::SmallVector<Cell, 0> Cells;
  llvm::SmallVector<AtomId, 4> Strays;
};

/// A callee that is given the address can reach the cell without a load.
bool covers(const Value &Address, const Cell &One);

} // namespace mpilint::ownership::proof

#endif
