// The values of a proof, and what a path knows of how they differ.

#ifndef MPILINT_OWNERSHIP_PROOF_NUMBERS_H
#define MPILINT_OWNERSHIP_PROOF_NUMBERS_H

#include "checkers/facts/Symbol.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <tuple>

namespace mpilint::ownership::proof {

/// A number or an address that never changes. Atom 0 is zero.
using AtomId = uint32_t;

/// Base + Index * Scale + Offset.
struct Value {
  /// Larger numbers are atoms, so that no arithmetic here overflows.
  static constexpr int64_t LargestOffset = 1LL << 32, LargestScale = 1 << 24;

  AtomId Base = 0, Index = 0;
  int64_t Scale = 0, Offset = 0;
  /// The field that an address was made from. It is no part of the value.
  facts::Symbol Field;

  static Value number(int64_t Known) { return {.Offset = Known}; }
  auto key() const { return std::tuple(Base, Index, Scale, Offset); }
  bool operator==(const Value &Other) const {
    return Base == Other.Base && Index == Other.Index && Scale == Other.Scale &&
           Offset == Other.Offset;
  }
  bool isNumber() const { return !Base && !Index; }
  bool isAtom() const { return Base && !Index && !Offset; }
  Value plus(int64_t More) const {
    return {Base, Index, Scale, Offset + More, Field};
  }
};

/// The numbers from Low to High, but for Hole.
struct Range {
  static constexpr int64_t Endless = 1LL << 60;

  int64_t Low = -Endless, High = Endless;
  std::optional<int64_t> Hole;

  static Range zero() { return {0, 0}; }
  static Range nonzero() { return {.Hole = 0}; }
  bool operator==(const Range &) const = default;
  bool isEmpty() const { return Low > High; }
  bool contains(int64_t Number) const {
    return Low <= Number && Number <= High && Hole != Number;
  }
  /// Of a range that a comparison describes.
  Range complement() const;
};

class Relations {
public:
  bool operator==(const Relations &) const = default;

  /// Whether the difference of the two is something that facts can be about.
  static bool canRelate(const Value &Left, const Value &Right);
  /// Whether Left - Right can lie in the range.
  bool mayDiffer(const Value &Left, const Value &Right, Range By) const;
  /// False if it cannot.
  bool assume(const Value &Left, const Value &Right, Range By);
  bool constrains(AtomId Atom) const;

  /// Names the element that the proof follows. Counters are from then on known
  /// by their distance from it.
  void anchorAt(const Value &Element, uint32_t Size);

  /// A new atom that is Mine on one path, and Theirs on the other.
  struct Choice {
    AtomId Atom;
    Value Mine, Theirs;
  };
  /// Keeps what holds on both paths. Widening gives up bounds that move, so
  /// that a loop ends. Redefined names the atoms of an earlier pass's choices.
  /// True if any fact changes.
  bool join(const Relations &Other, llvm::ArrayRef<Choice> Choices, bool Widens,
            llvm::function_ref<bool(AtomId)> Redefined);

private:
  /// Left - Right lies in the range.
  struct Fact {
    AtomId Left, Right;
    Range Is;

    bool operator==(const Fact &) const = default;
  };

  Range stated(AtomId Left, AtomId Right) const;
  Range bounded(AtomId Left, AtomId Right) const;
  Range between(AtomId Left, AtomId Right) const;
  Range difference(const Value &Left, AtomId Right) const;
  Range widen(Range Old, Range New) const;

  llvm::SmallVector<Fact, 0> Facts;
  /// The index of the element, or if that is a plain number, Landmark.
  AtomId Anchor = 0;
  int64_t Landmark = 0;
};

} // namespace mpilint::ownership::proof

#endif
