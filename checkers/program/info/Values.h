// What an expression may be while an info is followed.

#ifndef MPILINT_PROGRAM_INFO_VALUES_H
#define MPILINT_PROGRAM_INFO_VALUES_H

#include "checkers/facts/Function.h"

namespace mpilint::program::info {

/// A variable or an allocation, in one calling context.
using RegionId = uint32_t;
/// An info object, by the call that created it, in one calling context.
using InfoId = uint32_t;
/// A key and value that one call sets, in one calling context.
using HintId = uint32_t;
/// A function, by the chain of calls that leads to it.
using FrameId = uint32_t;

enum class AtomKind : uint8_t {
  /// Nothing more can be found out. Name, if any, is the unseen function that
  /// is to blame.
  Unknown,
  // The next four are unknown in this trace, and say what another trace must
  // look into to know more.
  FromCaller,
  /// The global Name.
  FromGlobal,
  /// The function Name, which was stepped over.
  FromCallee,
  /// An element of a table, in a loop that was not unrolled.
  FromTable,

  Integer,
  /// A constant of mpi.h.
  Constant,
  /// The address of the characters of Name, which the frame Id spelt out.
  String,
  /// Those characters themselves, in an array.
  Text,
  Function,
  /// Value bytes into the region Id, or AnyOffset.
  Pointer,
  Info,
};

constexpr int64_t AnyOffset = INT64_MIN;

struct Atom {
  AtomKind Kind = AtomKind::Unknown;
  uint32_t Id = 0;
  int64_t Value = 0;
  facts::Symbol Name;

  bool operator==(const Atom &) const = default;
  bool is(AtomKind Wanted) const { return Kind == Wanted; }
  bool isUnknown() const { return Kind <= AtomKind::FromTable; }
  /// Following it may lead to an info.
  bool isLink() const { return Kind >= AtomKind::Pointer; }

  static Atom integer(int64_t Number) {
    return {AtomKind::Integer, 0, Number, {}};
  }
  static Atom pointer(RegionId Region, int64_t Offset = 0) {
    return {AtomKind::Pointer, Region, Offset, {}};
  }
  static Atom named(AtomKind Kind, facts::Symbol Name = {}) {
    return {Kind, 0, 0, Name};
  }
};

/// A set of atoms that cannot grow for ever: two integers become Unknown, and
/// two offsets into one region become AnyOffset.
class Values {
public:
  Values() = default;
  Values(Atom Only) : Atoms({Only}) {}

  /// These return whether the set changed.
  bool add(Atom New);
  bool add(const Values &Other);

  auto begin() const { return Atoms.begin(); }
  auto end() const { return Atoms.end(); }
  bool empty() const { return Atoms.empty(); }
  const Atom *only() const { return Atoms.size() == 1 ? begin() : nullptr; }
  std::optional<int64_t> integer() const;
  bool has(AtomKind Kind) const;

  Values links() const;
  Values unknowns() const;

private:
  llvm::SmallVector<Atom, 1> Atoms;
};

} // namespace mpilint::program::info

#endif
