#include "checkers/model/CLibrary.h"

#include <utility>

namespace mpilint::model {

LibraryRole libraryRoleOf(std::string_view Name) {
  using enum LibraryRole;
  static constexpr std::pair<std::string_view, LibraryRole> Table[] = {
      {"malloc", Allocates},
      {"aligned_alloc", Allocates},
      {"alloca", Allocates},
      {"memalign", Allocates},
      {"valloc", Allocates},
      {"pvalloc", Allocates},
      {"calloc", AllocatesZeroed},
      {"posix_memalign", AllocatesInto},
      {"realloc", Reallocates},
      {"reallocarray", Reallocates},
      {"free", Deallocates},
      {"memcpy", Copies},
      {"memmove", Copies},
      {"strcpy", Copies},
      {"memset", Fills},
      {"exit", Exits},
      {"err", Exits},
      {"errx", Exits},
      {"verr", Exits},
      {"verrx", Exits},
      {"longjmp", JumpsBack},
      {"_longjmp", JumpsBack},
      {"siglongjmp", JumpsBack},
      {"__longjmp_chk", JumpsBack},
      {"setjmp", ReturnsTwice},
      {"_setjmp", ReturnsTwice},
      {"sigsetjmp", ReturnsTwice},
      {"__sigsetjmp", ReturnsTwice}};
  constexpr std::string_view Builtin = "__builtin_";
  if (Name.starts_with(Builtin))
    Name.remove_prefix(Builtin.size());
  for (auto [Known, Role] : Table)
    if (Known == Name)
      return Role;
  return None;
}

} // namespace mpilint::model
