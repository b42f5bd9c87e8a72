// The kinds of MPI handle, and the named constants of mpi.h.

#ifndef MPILINT_MODEL_HANDLES_H
#define MPILINT_MODEL_HANDLES_H

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace mpilint::model {

enum class HandleKind : uint8_t {
  Datatype,
  Communicator,
  Group,
  Info,
  Operation,
  ErrorHandler,
  Keyval,
  Window,
  File,
  Session,
  Message,
  Memory,
  Request,
};

struct HandleTraits {
  HandleKind Kind;
  /// As options and JSON spell it: "error-handler".
  std::string_view Id;
  /// As messages say it: "error handler".
  std::string_view Noun;
  /// What a leaked one never was: "freed", "closed", "received".
  std::string_view Released;
  /// "MPI_Errhandler". Empty for keyvals and memory, which have no own type.
  std::string_view TypeName;
  /// "MPI_ERRHANDLER_NULL". Empty for memory.
  std::string_view NullConstant;
  /// "MPI_Errhandler_free". Empty where releasing takes more than one argument.
  std::string_view ReleaseCall;
  /// A predefined handle that a call created may be released like any other.
  bool ReleasesPredefinedResults = false;
};

/// Indexed by HandleKind.
std::span<const HandleTraits> handleKinds();
const HandleTraits &traitsOf(HandleKind Kind);
std::optional<HandleKind> kindOfId(std::string_view Id);
std::optional<HandleKind> kindOfType(std::string_view TypeName);

enum class ConstantClass : uint8_t {
  NullHandle,
  PredefinedHandle,
  AnySource,
  AnyTag,
  NoProcess,
  Undefined,
  Success,
  IgnoreStatus,
  InPlace,
  /// The root of a collective on an intercommunicator.
  Root,
};

/// A constant whose value differs between libraries, so only its name counts.
struct Constant {
  std::string_view Name;
  ConstantClass Class;
  std::optional<HandleKind> Kind;
};

std::span<const Constant> allConstants();
const Constant *findConstant(std::string_view Name);

} // namespace mpilint::model

#endif
