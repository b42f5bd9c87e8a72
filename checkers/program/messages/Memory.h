// The memory of one process: objects whose bytes hold values.
//
// An object escapes when code that is not followed may reach it. It then reads
// as Unknown for good, and all that is stored in it escapes too. So a write
// through an Unknown pointer can change nothing that is still known.

#ifndef MPILINT_PROGRAM_MESSAGES_MEMORY_H
#define MPILINT_PROGRAM_MESSAGES_MEMORY_H

#include "checkers/program/messages/Value.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace mpilint::program::messages {

struct Cell {
  int64_t Offset = 0;
  int64_t Size = 0;
  Value Holds;
  /// The field that it was written as.
  Symbol Field;
  /// Each scalar within it has this value.
  bool Spread = false;

  int64_t end() const { return Offset + Size; }
};

/// A copy of some bytes: cells in order from offset 0, with no gaps.
using Bytes = llvm::SmallVector<Cell, 1>;

Bytes bytesOf(Value Scalar, int64_t Size);

/// A weak write may not happen, so the old value stays possible.
enum class Write : bool { Strong, Weak };

class Memory {
public:
  Memory();

  /// Fill is what its bytes hold: zero, or nothing yet.
  ObjectId allocate(Value Fill = {});
  /// Starts a new life of a local variable.
  void reset(ObjectId Id);

  Value load(const Value &Address, int64_t Size);
  Bytes read(const Value &Address, int64_t Size);
  void write(const Value &Address, const Bytes &Data, Write How);
  void store(const Value &Address, int64_t Size, Value Scalar, Write How) {
    write(Address, bytesOf(std::move(Scalar), Size), How);
  }

  /// These bytes may now hold anything.
  void forget(const Value &Address, int64_t Size);
  /// So may those up to the end of the field or variable, or of the object.
  void forgetField(const Value &Address);
  void forgetRest(const Value &Address);

  void escape(const Value &What);
  /// For code that reads through the pointer, but cannot write.
  void escapeContents(const Value &Address);
  bool hasEscaped(ObjectId Id) const { return Objects[Id].Escaped; }
  bool hasEscaped(Kind Is, uint32_t Id) const {
    return LooseHandles.contains({uint32_t(Is), Id});
  }

  /// The constructors that have run on an object, outermost first.
  struct Construction {
    /// Negative if it is not known.
    int64_t Offset;
    Symbol Record;
    bool operator==(const Construction &) const = default;
  };
  void construct(const Value &Address, Symbol Record);
  llvm::ArrayRef<Construction> constructionsOf(ObjectId Id) const {
    return Objects[Id].Constructions;
  }

  /// Functions that have escaped, until someone takes them.
  std::vector<Atom> LooseFunctions;
  /// Set by every weak write or escape that adds a possibility.
  bool Changed = false;
  /// Cells visited and alternatives compared, for the step budget.
  uint64_t Work = 0;
  /// If set, collects the objects that are written.
  llvm::DenseSet<ObjectId> *Written = nullptr;

private:
  struct Object {
    std::vector<Cell> Cells;
    /// What the bytes outside every cell hold.
    Value Fill;
    std::vector<Construction> Constructions;
    bool Escaped = false;
  };

  bool merge(Value &Into, const Value &New);
  Value loadAnywhere(const Object &From, Symbol Field, int64_t Size);
  Bytes slice(const Object &From, int64_t Offset, int64_t Size);
  size_t splitAt(Object &In, int64_t Offset);
  void put(Object &Into, const Cell &New, Write How);
  void smear(Object &Into, Symbol Field, const Cell &New);
  void forgetUpTo(const Atom &From, int64_t End);

  std::deque<Object> Objects;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> LooseHandles;
  llvm::DenseSet<Symbol> EverLoose;
};

} // namespace mpilint::program::messages

#endif
