// Runs jobs in child processes, so that a crash, a hang or exhausted memory
// costs one job only.

#ifndef MPILINT_DRIVER_WORKERS_H
#define MPILINT_DRIVER_WORKERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mpilint::driver {

struct WorkerLimits {
  unsigned Count = 1;
  /// For each job; 0 is no limit.
  unsigned Seconds = 0;
  unsigned Mebibytes = 0;
};

/// Gives this process and its workers a deep stack, and makes a crash outside a
/// worker end in a message and exit status 2.
void prepareForAnalysis();

/// While it lives, this process ends with a message and exit status 2 once the
/// seconds are over. 0 is no limit. A worker keeps its own.
class Deadline {
public:
  Deadline(uint64_t Seconds, llvm::StringRef Work);
  Deadline(const Deadline &) = delete;
  ~Deadline();

private:
  bool Set = false;
};

using Answer = llvm::Expected<std::string>;

/// Calls Work with each job in a worker, which is a copy of this process, and
/// Done here with its answer, in any order.
void runInWorkers(llvm::ArrayRef<size_t> Jobs, const WorkerLimits &Limits,
                  llvm::function_ref<Answer(size_t)> Work,
                  llvm::function_ref<void(size_t, Answer)> Done);

/// Runs the steps from 0 on in one worker, so that each sees what the earlier
/// ones left in its memory. Each has the limits anew. The first failure ends
/// it.
void runInTurn(size_t Steps, const WorkerLimits &Limits,
               llvm::function_ref<Answer(size_t)> Work,
               llvm::function_ref<void(size_t, Answer)> Done);

} // namespace mpilint::driver

#endif
