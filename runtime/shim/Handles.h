// The handles that are live, other than requests.

#ifndef MPILINT_RUNTIME_SHIM_HANDLES_H
#define MPILINT_RUNTIME_SHIM_HANDLES_H

#include "checkers/model/Handles.h"
#include "runtime/census/Census.h"
#include "runtime/shim/Call.h"

#include <functional>

namespace mpilint::runtime {

using model::HandleKind;

/// What the creating call's arguments say about a handle.
struct Shape {
  int64_t Count = -1;
  int64_t BlockLength = 1;
  std::optional<MPI_Datatype> Element;
  int64_t Bytes = -1;
  const char *Name = "";
  /// The processes that make it together.
  std::optional<MPI_Comm> Makers;
};

void created(Call &Now, HandleKind Kind, uint64_t Value, const void *Variable,
             const Shape &What = {});
void released(HandleKind Kind, uint64_t Value, const void *Variable);
void named(HandleKind Kind, uint64_t Value, const char *Name);

bool isPredefined(HandleKind Kind, uint64_t Value);
/// How many datatypes MPI_Type_get_contents gives for it.
int64_t partsOf(MPI_Datatype Type);

void attached(Call &Now, MPI_Win Window, const void *Base, int64_t Bytes);
void detached(MPI_Win Window, const void *Base);

/// Live handles with one description, from one site.
struct Holding {
  /// A kind's Id, or AttachedRegion.
  std::string_view Kind;
  Site Where = Internal;
  Site Rival = Internal;
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  /// "datatype 'column' (vector of 4 MPI_DOUBLE)".
  std::string Description;
  std::vector<Field> Fields;
  /// A request that is ended by a free.
  bool Persistent = false;
};

inline constexpr std::string_view AttachedRegion = "attached-region";

/// Calls no MPI function, so any thread may ask at any time.
std::vector<Holding> liveHandles();
uint64_t liveCount(HandleKind Kind);
void addHandlePeaks(Census &Into);

} // namespace mpilint::runtime

#endif
