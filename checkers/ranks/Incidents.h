// Finds the incidents that a program has at every size that it is meant for.

#ifndef MPILINT_RANKS_INCIDENTS_H
#define MPILINT_RANKS_INCIDENTS_H

#include "checkers/ranks/Simulation.h"

namespace mpilint::ranks {

struct IncidentSearch {
  /// Those of the smallest size that has any.
  std::vector<Incident> Found;
  /// The collective calls that all their members met in, at a size that shows
  /// the program to be right.
  llvm::DenseSet<const facts::Stmt *> Met;
  /// Of the same run.
  std::vector<Leftover> Leftovers;
};

/// Runs with buffered sends, and if all is well, again without.
IncidentSearch findIncidents(Simulator &Runs, bool WithoutBuffering);

} // namespace mpilint::ranks

#endif
