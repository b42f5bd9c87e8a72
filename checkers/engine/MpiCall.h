// One execution of an MPI call: its arguments by meaning, and what it does to
// memory.

#ifndef MPILINT_ENGINE_MPICALL_H
#define MPILINT_ENGINE_MPICALL_H

#include "checkers/engine/Process.h"
#include "checkers/model/Communication.h"

namespace mpilint::engine {

using model::Meaning;
using model::Operand;

using Numbers = std::vector<int64_t>;

enum class Side : uint8_t { Send, Receive, Probe };

/// Null unless the value is one predefined datatype.
const model::Datatype *predefinedTypeOf(const Value &Datatype);

class MpiCall {
public:
  MpiCall(Process &Owner, const Frame &In, const facts::Stmt &Step,
          const model::Call &Model, Write How);

  Process &Owner;
  const Frame &In;
  const facts::Stmt &Step;
  const model::Call &Model;
  const model::Communication &Means;
  const Write How;

  bool has(Operand Which) const { return Means.has(Which); }
  /// Unknown if the call has no such operand.
  const Value &operator[](Operand Which) const;
  const Value &argument(unsigned Position) const { return Arguments[Position]; }
  /// The communicator, window or file that it is on.
  const Value &scope() const;
  Chain chain() const { return Owner.Code.chainOf(In.Path, Step); }
  int64_t handleSize() const;
  bool isLargeCount() const;
  /// An element of an array.
  Value item(Operand Which, int64_t Index, int64_t Width = sizeof(int)) const;
  /// The first Count ints of an array, if all are known.
  std::optional<Numbers> numbers(Operand Which,
                                 std::optional<int64_t> Count) const;
  /// Null unless the value is one handle that this process has seen made.
  const MadeHandle *originOf(const Value &Handle) const;
  unsigned shapesOf(const Value &Communicator) const;
  std::optional<TypeMap> typeOf(const Value &Datatype) const;
  /// Of what it sends to, or can receive from, one rank.
  std::optional<Signature> signatureOf(Side Of) const;
  std::optional<model::Element> element(Side Of) const;
  /// The memory that it sends to, or can receive from, one rank, in bytes.
  std::optional<int64_t> length(Side Of) const;
  /// The bytes that its message has, which leave out padding.
  std::optional<int64_t> messageLength() const;
  /// Every request or claimed message that it may be given.
  Value requests() const;

  /// Writes one int, or one handle, of an output.
  void put(Operand Which, Value Number, int64_t Index = 0) const;
  void putHandle(Operand Which, Value Handle, int64_t Index = 0) const;

  /// Gives the argument a new handle, of which Process::Made tells.
  void create(unsigned Position) const;
  /// Evaluates a call that only takes or subtracts addresses.
  bool computeAddress() const;
  /// Makes every output unknown, and lets out what the library keeps.
  void forgetOutputs() const;
  void forgetReceived() const;
  /// Its result may be other than MPI_SUCCESS, with the default handlers.
  bool mayFail() const;

private:
  void forgetHandle(const model::Parameter &Formal, const Value &Address) const;

  llvm::SmallVector<Value, 0> Arguments;
};

} // namespace mpilint::engine

#endif
