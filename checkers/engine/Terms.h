// Names for values that are not known. A term says where a value came from, and
// two values with one exact term are equal.

#ifndef MPILINT_ENGINE_TERMS_H
#define MPILINT_ENGINE_TERMS_H

#include "checkers/engine/Value.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace mpilint::engine {

enum class TermKind : uint8_t {
  /// Nothing can be said of it.
  Lost,
  /// The first value of the traced function's parameter Number.
  Parameter,
  /// The address of the global Name.
  Global,
  /// What lies Number bytes into the memory that Left points to, as the field
  /// Name. Right is the last call that was given that memory. At AnyOffset,
  /// Right is the address instead.
  Contents,
  /// One of several things that Left gives, told apart by Number.
  Part,
  /// A variable that nothing has written.
  Unset,
  /// Number, or the handle or constant that Number and Name identify.
  Literal,
  /// The rank in, or the size of, the communicator Left.
  Rank,
  Size,
  /// Op applied to Left and Right. With no Op, something computed from them.
  Operation,
  /// What the paths that meet at Block bring; see Terms::inputsOf.
  Choice,

  // The rest come from Step, in Block of the function at Path.

  /// A constant that it stores.
  Assigned,
  /// Another value that it stores, which is computed from Left.
  Stored,
  /// From the MPI call Name.
  Output,
  /// From the project's function Name, which was not entered.
  Skipped,
  /// From code that is not here, which is called Name if it has a name.
  Foreign,
};

constexpr int64_t AnyOffset = INT64_MIN;

struct Term {
  TermKind Is = TermKind::Lost;
  facts::Operator Op = facts::Operator::None;
  TermId Left = NoTerm, Right = NoTerm;
  int64_t Number = 0;
  Symbol Name;
  PathId Path = NoPath;
  facts::BlockId Block = 0;
  const facts::Stmt *Step = nullptr;

  bool operator==(const Term &) const = default;
};

/// A way to a value from a parameter or a global: `arg0->grid->comm`.
struct AccessPath {
  struct Step {
    int64_t Offset;
    Symbol Field;
    auto operator<=>(const Step &Other) const {
      return Offset <=> Other.Offset;
    }
    bool operator==(const Step &Other) const { return Offset == Other.Offset; }
  };

  /// Negative if it starts at the address of Global.
  int Parameter = -1;
  Symbol Global;
  /// Each reads from what the one before gave.
  llvm::SmallVector<Step, 2> Steps;

  bool operator==(const AccessPath &) const = default;
  /// The last field or global on the way, if there is one.
  Symbol home() const;
};

class Terms {
public:
  Terms();

  TermId add(const Term &New);
  const Term &operator[](TermId Id) const { return All[Id]; }

  /// The value's term, which for a constant is the constant.
  TermId of(const Value &Any);
  TermId literal(int64_t Number) {
    return add({.Is = TermKind::Literal, .Number = Number});
  }
  TermId part(TermId Of, int64_t Number) {
    return add({.Is = TermKind::Part, .Left = Of, .Number = Number});
  }
  TermId operation(facts::Operator Op, TermId Left, TermId Right);

  /// What it is a part of, or else the term itself.
  TermId wholeOf(TermId Id) const;
  /// It stands for one value, and not for several that look alike.
  bool isExact(TermId Id) const { return Exact[Id]; }
  bool areEqual(const Value &A, const Value &B);
  /// As another term plus a constant. For a constant, that term is NoTerm.
  std::pair<TermId, int64_t> asSum(TermId Id) const;
  std::optional<AccessPath> pathOf(TermId Id) const;
  /// The field or global that it was read from, if any.
  Symbol homeOf(TermId Id) const;

  void addInput(TermId Choice, TermId Input);
  llvm::ArrayRef<TermId> inputsOf(TermId Choice) const {
    return Inputs[Choice];
  }

  /// Visits where it may come from: each parameter, global or call whose memory
  /// or result it is, and NoTerm for anything else that is not known.
  void forEachOrigin(TermId Id, llvm::function_ref<void(TermId)> Visit) const;
  /// Whether it is computed from a term for which the test holds.
  bool dependsOn(TermId Id, llvm::function_ref<bool(const Term &)> Test) const;

  std::string spell(TermId Id, unsigned Depth = 0) const;

private:
  std::vector<Term> All;
  std::vector<bool> Exact;
  /// By hash. A term whose hash is taken has the next one that is free.
  llvm::DenseMap<uint32_t, TermId> Ids;
  /// For each term.
  std::deque<llvm::SmallVector<TermId, 2>> Inputs;
};

} // namespace mpilint::engine

#endif
