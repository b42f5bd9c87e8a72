// Reads bytes as a .clang-tidy, and as the value of each option.

#include "checkers/config/OptionTable.h"

using namespace mpilint::config;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  llvm::StringRef Text(Data, Size);
  Configuration Settings;
  for (llvm::StringRef Name : optionNames())
    llvm::consumeError(setOption(Settings, Name, Text, "/project"));
  Settings.excludes("/project/vendor/a.c");
  llvm::consumeError(
      readConfiguration(Text, "/project/.clang-tidy", Settings).takeError());
  return 0;
}
