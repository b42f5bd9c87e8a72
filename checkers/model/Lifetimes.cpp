#include "checkers/model/Lifetimes.h"

#include "checkers/model/Communication.h"
#include "checkers/model/Text.h"

#include <algorithm>
#include <unordered_set>

namespace mpilint::model {

bool keepsNoPointer(std::string_view Function) {
  static const std::vector<std::string_view> Names = split(
      "atof atoi atol atoll bzero dprintf fgets fprintf fputs fread fscanf "
      "fwrite memchr memcmp memcpy memmove memset perror pread printf puts "
      "pwrite read scanf snprintf sprintf sscanf strcasecmp strcat strchr "
      "strcmp strcpy strcspn strdup strlen strncasecmp strncat strncmp strncpy "
      "strndup strnlen strrchr strspn strstr vfprintf vprintf vsnprintf "
      "vsprintf write",
      ' ');
  static const std::unordered_set Table(Names.begin(), Names.end());
  constexpr std::string_view Builtin = "__builtin_";
  if (Function.starts_with(Builtin))
    Function.remove_prefix(Builtin.size());
  return Table.contains(Function);
}

bool pauses(std::string_view Function) {
  return lists(
      "clock_nanosleep fcntl flock lockf nanosleep poll sched_yield select "
      "sem_wait sleep thrd_sleep thrd_yield usleep",
      Function);
}

bool revealsAddress(const Call &Which) {
  return communicationOf(Which).Does == Meaning::AddressOf;
}

bool inheritsAttributes(const Call &Which) {
  return lists("MPI_Comm_dup MPI_Comm_dup_with_info MPI_Type_dup "
               "MPI_Comm_idup MPI_Comm_idup_with_info",
               Which.Name);
}

bool isNullCallback(std::string_view Function) {
  // MPICH's are null pointers.
  return lists("OMPI_C_MPI_NULL_COPY_FN OMPI_C_MPI_NULL_DELETE_FN "
               "OMPI_C_MPI_COMM_NULL_COPY_FN OMPI_C_MPI_COMM_NULL_DELETE_FN "
               "OMPI_C_MPI_TYPE_NULL_COPY_FN OMPI_C_MPI_TYPE_NULL_DELETE_FN "
               "OMPI_C_MPI_WIN_NULL_COPY_FN OMPI_C_MPI_WIN_NULL_DELETE_FN",
               Function);
}

bool givesWindowMemory(const Call &Which) {
  return lists("MPI_Win_allocate MPI_Win_allocate_shared "
               "MPI_Win_shared_query MPI_Win_get_attr",
               Which.Name);
}

std::optional<unsigned> slotShownToCallback(std::string_view Registers,
                                            HandleKind Kind) {
  struct Shown {
    std::string_view Name;
    HandleKind Kind;
    unsigned Slot;
  };
  static constexpr Shown Rows[] = {
      {"MPI_Op_create", HandleKind::Datatype, 3},
      {"MPI_Comm_create_errhandler", HandleKind::Communicator, 0},
      {"MPI_File_create_errhandler", HandleKind::File, 0},
      {"MPI_Session_create_errhandler", HandleKind::Session, 0},
      {"MPI_Win_create_errhandler", HandleKind::Window, 0}};
  for (const Shown &Each : Rows)
    if (const Call *Which = Each.Kind == Kind ? findCall(Registers) : nullptr;
        Which && Which->Name == Each.Name)
      return Each.Slot;
  return std::nullopt;
}

bool waitsForPeer(const Call &Which) {
  using enum Role;
  return !Which.Collective &&
         (Which.find(SendTag) || Which.find(ReceiveTag) || Which.find(Starts) ||
          Which.find(Completes) || Which.find(MayComplete) ||
          epochStepOf(Which) == EpochStep::Opens ||
          epochStepOf(Which) == EpochStep::Transfers ||
          lists("MPI_Buffer_detach MPI_Buffer_flush MPI_Comm_detach_buffer "
                "MPI_Comm_flush_buffer MPI_Session_detach_buffer "
                "MPI_Session_flush_buffer MPI_Win_sync",
                Which.Name));
}

bool blocksAll(const Call &Which) {
  return Which.Collective &&
         std::ranges::none_of(Which.Parameters, [](const Parameter &Each) {
           return Each.Kind == HandleKind::Request;
         });
}

bool endsSession(const Call &Which) {
  return std::ranges::any_of(Which.Parameters, [](const Parameter &Each) {
    return Each.Kind == HandleKind::Session && Each.Use == Role::Releases;
  });
}

bool releaseSynchronizes(HandleKind Kind) {
  return Kind == HandleKind::File || Kind == HandleKind::Window ||
         Kind == HandleKind::Session;
}

WindowStep windowStepOf(const Call &Which) {
  using enum WindowStep;
  static constexpr Row<WindowStep> Rows[] = {
      {Access, "MPI_Put MPI_Get MPI_Accumulate MPI_Get_accumulate "
               "MPI_Fetch_and_op MPI_Compare_and_swap MPI_Rput MPI_Rget "
               "MPI_Raccumulate MPI_Rget_accumulate"},
      {Fence, "MPI_Win_fence"},
      {Lock, "MPI_Win_lock"},
      {Unlock, "MPI_Win_unlock"},
      {LockAll, "MPI_Win_lock_all"},
      {UnlockAll, "MPI_Win_unlock_all"},
      {Start, "MPI_Win_start"},
      {Complete, "MPI_Win_complete"},
      {Post, "MPI_Win_post"},
      {Wait, "MPI_Win_wait"},
      {Test, "MPI_Win_test"},
      {Flush, "MPI_Win_flush MPI_Win_flush_local"},
      {FlushAll, "MPI_Win_flush_all MPI_Win_flush_local_all"},
      {Free, "MPI_Win_free"}};
  static const auto Table = [] {
    std::vector<WindowStep> All;
    for (const Call &Each : allCalls())
      All.push_back(valueOf(Rows, Each.Name).value_or(None));
    return All;
  }();
  return Table[&Which - allCalls().data()];
}

EpochStep epochStepOf(const Call &Which) {
  using enum WindowStep;
  switch (windowStepOf(Which)) {
  case Access:
    return EpochStep::Transfers;
  case Fence:
    return EpochStep::Fences;
  case Lock:
  case LockAll:
  case Start:
  case Post:
    return EpochStep::Opens;
  case Unlock:
  case UnlockAll:
  case Complete:
  case Wait:
    return EpochStep::Closes;
  default:
    break;
  }
  // The two halves of a split collective on a file.
  if (!Which.Collective)
    return EpochStep::None;
  return Which.Name.ends_with("_begin") ? EpochStep::Opens
         : Which.Name.ends_with("_end") ? EpochStep::Closes
                                        : EpochStep::None;
}

} // namespace mpilint::model
