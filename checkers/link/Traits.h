// What each function may do, itself or through anything that it calls.

#ifndef MPILINT_LINK_TRAITS_H
#define MPILINT_LINK_TRAITS_H

#include "checkers/link/Database.h"

namespace mpilint::link {

enum Trait : uint16_t {
  CallsMpi = 1 << 0,
  /// It sends, receives or probes.
  Transfers = 1 << 1,
  Unites = 1 << 2,
  /// It starts MPI, or a session.
  Initializes = 1 << 3,
  /// It opens, closes or flushes an epoch of a window.
  Synchronizes = 1 << 4,
  /// It creates, releases or completes a handle.
  ChangesHandles = 1 << 5,
  /// It writes more than its own variables, throws, or ends the process.
  Writes = 1 << 6,
  /// It calls a function by name that is not here.
  CallsUnseen = 1 << 7,
  /// It calls through a pointer whose values are not known, or gives a
  /// communicator to code that is not here.
  MayCommunicateUnseen = 1 << 8,
};

class Traits {
public:
  explicit Traits(const Database &Linked);

  bool has(const facts::Function &Code, unsigned Any) const {
    return Known.lookup(&Code).Does & Any;
  }
  /// The traits of one statement.
  unsigned of(const facts::Function &In, const facts::Stmt &Step) const;
  /// A call whose result is not used can be left out.
  bool isIdle(const facts::Function &Code) const {
    return !has(Code, Writes) && Code.Kind != facts::FunctionKind::Constructor;
  }
  /// Its own statements and blocks.
  uint32_t sizeOf(const facts::Function &Code) const {
    return Known.lookup(&Code).Size;
  }

  /// Whether a call of unseen code may send, receive or join a collective. In a
  /// whole view, a function that gets no communicator is taken not to.
  bool mayCommunicateUnseen(const facts::Function &In,
                            const facts::Stmt &Call) const;

private:
  struct Entry {
    unsigned Does = 0;
    uint32_t Size = 0;
  };

  const Database &Linked;
  llvm::DenseMap<const facts::Function *, Entry> Known;
};

} // namespace mpilint::link

#endif
