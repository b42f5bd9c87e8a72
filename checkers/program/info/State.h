// What memory and each info may hold at one point of a trace.

#ifndef MPILINT_PROGRAM_INFO_STATE_H
#define MPILINT_PROGRAM_INFO_STATE_H

#include "checkers/program/info/Values.h"

#include <map>
#include <set>

namespace mpilint::program::info {

struct Cell {
  /// AnyOffset for what was stored at an index that is not known.
  int64_t Offset = 0;
  int64_t Size = 0;
  Values Holds;
};

/// Some bytes. Cells may overlap, and nothing is known of the gaps.
class Bytes {
public:
  Bytes() = default;
  Bytes(int64_t Size, Values Holds) : Cells({{0, Size, std::move(Holds)}}) {}

  /// A copy of a range, which then starts at 0.
  Bytes read(int64_t Offset, int64_t Size) const;
  /// Unless Replaces, the old contents may survive.
  void write(int64_t Offset, int64_t Size, const Bytes &New, bool Replaces);
  /// Other code wrote plain data from Offset on. Handles and pointers are taken
  /// to survive it, unless they start there.
  void overwrite(int64_t Offset, bool WholeRecord);
  void forgetString(facts::Symbol Text);
  bool join(const Bytes &Other);

  /// All that the cells hold, as one value.
  Values flatten() const;
  size_t cellCount() const { return Cells.size(); }

private:
  bool add(const Cell &New);

  llvm::SmallVector<Cell, 1> Cells;
};

struct Region {
  Bytes Contents;
  /// The unknown code that can reach it.
  Values SharedWith;
  /// It stands for several allocations that are live at once.
  bool Several = false;
};

struct InfoObject {
  /// The hints that it may hold.
  std::set<HintId> Hints;
  Values SharedWith;
  bool Several = false;
  /// A call that may have taken it already.
  const facts::Stmt *EarlierUse = nullptr;
};

struct State {
  std::map<RegionId, Region> Regions;
  std::map<InfoId, InfoObject> Infos;

  /// Returns whether this state grew.
  bool join(const State &Other);

  /// The roots, and every pointer and info that memory leads to from them.
  Values reachableFrom(const Values &Roots) const;
};

/// No state is a place that has not been reached.
void joinInto(std::optional<State> &Target, State Source);

} // namespace mpilint::program::info

#endif
