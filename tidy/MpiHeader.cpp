#include "tidy/MpiHeader.h"

#include "checkers/config/MpiWrapper.h"

using namespace llvm;

namespace mpilint::tidy {

std::vector<std::string> includeFoldersOf(StringRef Wrapper) {
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Wrapper));
  if (sys::path::is_absolute(Wrapper) &&
      sys::fs::exists(Prefix + "/include/mpi.h"))
    return {(Prefix + "/include").str()};

  std::optional<std::vector<std::string>> Flags = expectedToOptional(
      config::wrapperFlags(Wrapper, "/", config::Trust::OnPath));
  std::vector<std::string> Folders;
  bool IsFolder = false;
  for (StringRef Flag : Flags.value_or(std::vector<std::string>())) {
    IsFolder |= Flag.consume_front("-I") || Flag.consume_front("-isystem");
    if (!Flag.empty() && std::exchange(IsFolder, false))
      Folders.push_back(Flag.str());
  }
  return Folders;
}

} // namespace mpilint::tidy
