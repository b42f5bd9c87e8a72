#include "checkers/model/Handles.h"

#include "checkers/model/Text.h"

#include <unordered_map>

namespace mpilint::model {
namespace {

using enum HandleKind;

// clang-format off
constexpr HandleTraits Traits[] = {
  {Datatype, "datatype", "datatype", "freed", "MPI_Datatype", "MPI_DATATYPE_NULL", "MPI_Type_free"},
  {Communicator, "communicator", "communicator", "freed", "MPI_Comm", "MPI_COMM_NULL", "MPI_Comm_free"},
  {Group, "group", "group", "freed", "MPI_Group", "MPI_GROUP_NULL", "MPI_Group_free", true},
  {Info, "info", "info", "freed", "MPI_Info", "MPI_INFO_NULL", "MPI_Info_free"},
  {Operation, "operation", "operation", "freed", "MPI_Op", "MPI_OP_NULL", "MPI_Op_free"},
  {ErrorHandler, "error-handler", "error handler", "freed", "MPI_Errhandler", "MPI_ERRHANDLER_NULL", "MPI_Errhandler_free", true},
  {Keyval, "keyval", "keyval", "freed", "", "MPI_KEYVAL_INVALID", "MPI_Comm_free_keyval"},
  {Window, "window", "window", "freed", "MPI_Win", "MPI_WIN_NULL", "MPI_Win_free"},
  {File, "file", "file", "closed", "MPI_File", "MPI_FILE_NULL", "MPI_File_close"},
  {Session, "session", "session", "finalized", "MPI_Session", "MPI_SESSION_NULL", "MPI_Session_finalize"},
  {Message, "message", "message", "received", "MPI_Message", "MPI_MESSAGE_NULL", "", true},
  {Memory, "memory", "memory", "freed", "", "", "MPI_Free_mem"},
  {Request, "request", "request", "completed", "MPI_Request", "MPI_REQUEST_NULL", ""},
};
// clang-format on

struct ConstantGroup {
  ConstantClass Class;
  std::optional<HandleKind> Kind;
  std::string_view Names;
};

using enum ConstantClass;

constexpr ConstantGroup Groups[] = {
    {AnySource, {}, "MPI_ANY_SOURCE"},
    {AnyTag, {}, "MPI_ANY_TAG"},
    {NoProcess, {}, "MPI_PROC_NULL"},
    {Undefined, {}, "MPI_UNDEFINED"},
    {Success, {}, "MPI_SUCCESS"},
    {IgnoreStatus, {}, "MPI_STATUS_IGNORE MPI_STATUSES_IGNORE"},
    {InPlace, {}, "MPI_IN_PLACE"},
    {Root, {}, "MPI_ROOT"},
    {PredefinedHandle, Communicator, "MPI_COMM_WORLD MPI_COMM_SELF"},
    {PredefinedHandle, Group, "MPI_GROUP_EMPTY"},
    {PredefinedHandle, Info, "MPI_INFO_ENV"},
    {PredefinedHandle, Message, "MPI_MESSAGE_NO_PROC"},
    {PredefinedHandle, ErrorHandler,
     "MPI_ERRORS_ARE_FATAL MPI_ERRORS_RETURN MPI_ERRORS_ABORT"},
    {PredefinedHandle, Operation,
     "MPI_MAX MPI_MIN MPI_SUM MPI_PROD MPI_LAND MPI_BAND MPI_LOR MPI_BOR "
     "MPI_LXOR MPI_BXOR MPI_MINLOC MPI_MAXLOC MPI_REPLACE MPI_NO_OP"},
    {PredefinedHandle, Keyval,
     "MPI_TAG_UB MPI_HOST MPI_IO MPI_WTIME_IS_GLOBAL MPI_UNIVERSE_SIZE "
     "MPI_LASTUSEDCODE MPI_APPNUM MPI_WIN_BASE MPI_WIN_SIZE MPI_WIN_DISP_UNIT "
     "MPI_WIN_CREATE_FLAVOR MPI_WIN_MODEL"},
    {PredefinedHandle, Datatype,
     "MPI_CHAR MPI_SIGNED_CHAR MPI_UNSIGNED_CHAR MPI_WCHAR MPI_BYTE MPI_PACKED "
     "MPI_SHORT MPI_UNSIGNED_SHORT MPI_INT MPI_UNSIGNED MPI_LONG "
     "MPI_UNSIGNED_LONG MPI_LONG_LONG MPI_LONG_LONG_INT MPI_UNSIGNED_LONG_LONG "
     "MPI_FLOAT MPI_DOUBLE MPI_LONG_DOUBLE MPI_AINT MPI_COUNT MPI_OFFSET "
     "MPI_INT8_T MPI_INT16_T MPI_INT32_T MPI_INT64_T MPI_UINT8_T MPI_UINT16_T "
     "MPI_UINT32_T MPI_UINT64_T MPI_C_BOOL MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX "
     "MPI_C_DOUBLE_COMPLEX MPI_C_LONG_DOUBLE_COMPLEX MPI_CXX_BOOL "
     "MPI_CXX_COMPLEX MPI_CXX_FLOAT_COMPLEX MPI_CXX_DOUBLE_COMPLEX "
     "MPI_CXX_LONG_DOUBLE_COMPLEX MPI_FLOAT_INT MPI_DOUBLE_INT MPI_LONG_INT "
     "MPI_SHORT_INT MPI_2INT MPI_LONG_DOUBLE_INT MPI_LB MPI_UB MPI_CHARACTER "
     "MPI_LOGICAL MPI_LOGICAL1 MPI_LOGICAL2 MPI_LOGICAL4 MPI_LOGICAL8 "
     "MPI_LOGICAL16 "
     "MPI_INTEGER MPI_INTEGER1 MPI_INTEGER2 MPI_INTEGER4 MPI_INTEGER8 "
     "MPI_INTEGER16 MPI_REAL MPI_REAL2 MPI_REAL4 MPI_REAL8 MPI_REAL16 "
     "MPI_DOUBLE_PRECISION MPI_COMPLEX MPI_COMPLEX4 MPI_COMPLEX8 MPI_COMPLEX16 "
     "MPI_COMPLEX32 MPI_DOUBLE_COMPLEX MPI_2INTEGER MPI_2REAL "
     "MPI_2DOUBLE_PRECISION MPI_2COMPLEX MPI_2DOUBLE_COMPLEX"},
};

struct ConstantTable {
  std::vector<Constant> All;
  std::unordered_map<std::string_view, const Constant *> ByName;

  ConstantTable() {
    for (const HandleTraits &Entry : Traits)
      if (!Entry.NullConstant.empty())
        All.push_back({Entry.NullConstant, NullHandle, Entry.Kind});
    for (const ConstantGroup &Entry : Groups)
      for (std::string_view Name : split(Entry.Names, ' '))
        All.push_back({Name, Entry.Class, Entry.Kind});
    for (const Constant &Entry : All)
      ByName.emplace(Entry.Name, &Entry);
  }
};

const ConstantTable &constants() {
  // Never destroyed: the shim may be called from other static destructors.
  static const ConstantTable &Instance = *new ConstantTable;
  return Instance;
}

std::optional<HandleKind> kindWith(std::string_view HandleTraits::*Column,
                                   std::string_view Text) {
  for (const HandleTraits &Entry : Traits)
    if (!Text.empty() && Entry.*Column == Text)
      return Entry.Kind;
  return std::nullopt;
}

} // namespace

std::span<const HandleTraits> handleKinds() { return Traits; }

const HandleTraits &traitsOf(HandleKind Kind) {
  return Traits[static_cast<size_t>(Kind)];
}

std::optional<HandleKind> kindOfId(std::string_view Id) {
  return kindWith(&HandleTraits::Id, Id);
}

std::optional<HandleKind> kindOfType(std::string_view TypeName) {
  return kindWith(&HandleTraits::TypeName, TypeName);
}

std::span<const Constant> allConstants() { return constants().All; }

const Constant *findConstant(std::string_view Name) {
  if (!Name.starts_with("MPI_"))
    return nullptr;
  auto Found = constants().ByName.find(Name);
  return Found == constants().ByName.end() ? nullptr : Found->second;
}

} // namespace mpilint::model
