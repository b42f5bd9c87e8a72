// The memory of one process: objects whose bytes hold values.
//
// Code that is not followed may get to reach an object. Where the order of
// statements is not known, the object then escapes: it reads as Unknown for
// good, and all that is stored in it escapes too. In a trace it is only
// exposed: it keeps its contents until the next call that is not followed.

#ifndef MPILINT_ENGINE_MEMORY_H
#define MPILINT_ENGINE_MEMORY_H

#include "checkers/engine/Terms.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace mpilint::engine {

struct Cell {
  int64_t Offset = 0;
  int64_t Size = 0;
  Value Holds;
  /// The field that it was written as.
  Symbol Field;
  /// Each scalar within it has this value.
  bool Spread = false;

  bool operator==(const Cell &) const = default;
  int64_t end() const { return Offset + Size; }
  /// Any part of it has the value of the whole.
  bool isUniform() const;
};

/// A copy of some bytes: cells in order from offset 0, with no gaps.
using Bytes = llvm::SmallVector<Cell, 1>;

constexpr int64_t WidestScalar = 8;

Bytes bytesOf(Value Scalar, int64_t Size);

/// A weak write may not happen, so the old value stays possible.
enum class Write : bool { Strong, Weak };

/// Where paths meet.
struct Junction {
  PathId Path;
  facts::BlockId Block;
  /// It is the head of a loop, so a number that changes may be any.
  bool Widens = false;
};

class Memory {
public:
  /// The constructors that have run on an object, outermost first.
  struct Construction {
    /// Negative if it is not known.
    int64_t Offset;
    Symbol Record;
    bool operator==(const Construction &) const = default;
  };

private:
  struct Contents {
    llvm::SmallVector<Cell, 1> Cells;
    /// What the bytes outside every cell hold.
    Value Fill;
    std::vector<Construction> Constructions;
    bool Escaped = false;
    /// It stands for several objects that are live at once.
    bool Several = false;
    /// For an exposed object, who else has it, and the last call that got it.
    TermId Source = NoTerm, Version = NoTerm;

    bool operator==(const Contents &) const = default;
  };
  struct Object : llvm::RefCountedBase<Object>, Contents {
    explicit Object(const Contents &From) : Contents(From) {}
  };
  static constexpr ObjectId PageSize = 16;
  struct Page : llvm::RefCountedBase<Page> {
    /// The objects that have changed since forgetExposed saw them, as bits.
    uint32_t Recent = 0;
    std::array<llvm::IntrusiveRefCntPtr<Object>, PageSize> Objects;
  };

public:
  /// All that can change. Copies share what is the same in them.
  class State {
    friend Memory;
    std::vector<llvm::IntrusiveRefCntPtr<Page>> Pages;
  };

  /// With terms, it is a trace's.
  explicit Memory(Terms *Names = nullptr);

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
  bool hasEscaped(ObjectId Id) const { return get(Id).Escaped; }
  bool hasEscaped(Kind Is, uint32_t Id) const {
    return LooseHandles.contains({uint32_t(Is), Id});
  }

  void construct(const Value &Address, Symbol Record);
  llvm::ArrayRef<Construction> constructionsOf(ObjectId Id) const {
    return get(Id).Constructions;
  }

  void setExtent(ObjectId Id, std::optional<int64_t> Size);
  std::optional<int64_t> extentOf(ObjectId Id) const;

  // For traces, in Exposure.cpp and Joining.cpp.

  const State &state() const { return Now; }
  /// For a state that is not needed here again. Another must be restored.
  State release() { return std::move(Now); }
  void restore(State Earlier) { Now = std::move(Earlier); }
  /// True if Into has grown.
  bool join(State &Into, const State &Other, const Junction &At);
  /// Whatever Into still has as it was in Old becomes as it is in New.
  void rebase(State &Into, const State &Old, const State &New);

  /// Makes each unknown alternative a pointer to memory outside the trace.
  Value locate(const Value &Address);
  /// What the object holds now becomes what it holds in every state that has
  /// not written it. Other code can reach it by that name.
  void publish(ObjectId Id, TermId Source);
  /// Starts the life of an object that one statement makes each time it runs.
  void revive(ObjectId Id, Value Fill);
  bool standsForSeveral(ObjectId Id) const { return get(Id).Several; }
  /// NoTerm for an object that only the trace can reach.
  TermId sourceOf(ObjectId Id) const { return get(Id).Source; }
  /// A call that is not followed has been given the memory.
  void noteLent(const Value &Address);
  /// Such a call may have written every exposed object.
  void forgetExposed();
  /// For a call that may write all that the roots lead to, but keeps nothing.
  void forgetReachable(const Value &Roots);
  /// Pointers to all objects that other code can reach by itself.
  Value exposedObjects() const;
  /// The roots, and every pointer and handle that memory leads to from them.
  llvm::SmallVector<Atom> reachableFrom(const Value &Roots);
  /// What the cells from the address on hold, for so many bytes.
  Value gather(const Value &Address, std::optional<int64_t> Size);
  /// The cell that starts just there, if one does.
  const Cell *cellAt(const Atom &Address) const;

  void print(llvm::raw_ostream &Out) const;

  /// Functions that have escaped, until someone takes them.
  std::vector<Atom> LooseFunctions;
  /// In a trace, each handle that has been exposed, and to whom.
  llvm::SetVector<std::pair<ObjectId, TermId>> Exposures;
  /// In a trace, the call to which escapes and unknown bytes are due.
  TermId Cause = NoTerm;
  /// Set by every weak write or escape that adds a possibility.
  bool Changed = false;
  /// Cells visited and alternatives compared, for the step budget.
  uint64_t Work = 0;
  /// If set, collects the objects that are written.
  llvm::DenseSet<ObjectId> *Written = nullptr;

private:
  static const Object *find(const State &In, ObjectId Id) {
    size_t Index = Id / PageSize;
    return Index < In.Pages.size() && In.Pages[Index]
               ? In.Pages[Index]->Objects[Id % PageSize].get()
               : nullptr;
  }
  static llvm::IntrusiveRefCntPtr<Object> &slot(State &In, ObjectId Id);
  const Contents &blank(ObjectId Id) const;
  const Contents &get(ObjectId Id) const {
    const Object *Own = find(Now, Id);
    return Own ? *Own : blank(Id);
  }
  Contents &edit(ObjectId Id);

  bool merge(Value &Into, const Value &New);
  Value unwritten(const Contents &In, int64_t Offset, Symbol Field);
  Value loadCell(const Atom &From, int64_t Size);
  Value loadAnywhere(const Atom &From, TermId Address, int64_t Size);
  Bytes slice(const Contents &From, int64_t Offset, int64_t Size);
  size_t splitAt(Contents &In, int64_t Offset);
  void put(Contents &Into, const Cell &New, Write How);
  void smear(Contents &Into, Symbol Field, const Cell &New);
  void forgetUpTo(const Atom &From, int64_t End);
  void expose(const Value &What, TermId To);
  void forgetContents(ObjectId Id);
  void forgetText(Symbol Text);
  bool joinContents(Contents &Into, const Contents &Other, ObjectId Id,
                    const Junction &At);
  bool choose(Value &Into, const Value &New, int64_t Place, const Junction &At);

  Terms *Names;
  State Now;
  /// These two have an entry for each object.
  std::vector<int64_t> Extents;
  std::vector<llvm::IntrusiveRefCntPtr<Object>> Published;
  llvm::DenseMap<TermId, ObjectId> Outside;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> LooseHandles;
  llvm::DenseSet<Symbol> EverLoose;
};

} // namespace mpilint::engine

#endif
