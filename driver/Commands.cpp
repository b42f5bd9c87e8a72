#include "driver/Commands.h"

#include "checkers/config/Compatibility.h"
#include "checkers/config/Flags.h"
#include "checkers/config/MpiWrapper.h"

#include "clang/Driver/Types.h"

using namespace llvm;
namespace types = clang::driver::types;

namespace mpilint::driver {

static Language languageOfType(types::ID Type) {
  switch (Type) {
  case types::TY_C:
  case types::TY_PP_C:
  case types::TY_CXX:
  case types::TY_PP_CXX:
    return Language::COrCxx;
  case types::TY_CHeader:
  case types::TY_CXXHeader:
    return Language::Header;
  case types::TY_CUDA:
  case types::TY_HIP:
    return Language::Accelerator;
  default:
    return Language::Other;
  }
}

static types::ID typeOfFile(StringRef Path) {
  return types::lookupTypeForExtension(sys::path::extension(Path).substr(1));
}

Language languageOfFile(StringRef Path) {
  return languageOfType(typeOfFile(Path));
}

static std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Absolute = Path;
  if (!Directory.empty())
    config::make_absolute(Directory, Absolute);
  sys::fs::make_absolute(Absolute);
  return Absolute.str().str();
}

std::string resolvePath(StringRef Path, StringRef Directory) {
  SmallString<256> Absolute(absolutePath(Path, Directory)), Real;
  if (!sys::fs::real_path(Absolute, Real))
    return Real.str().str();
  sys::path::remove_dots(Absolute, /*remove_dot_dot=*/true);
  return Absolute.str().str();
}

static Expected<std::vector<std::string>>
expandResponseFiles(ArrayRef<std::string> Flags, StringRef Directory) {
  SmallVector<const char *> Words;
  for (const std::string &Each : Flags)
    Words.push_back(Each.c_str());
  BumpPtrAllocator Memory;
  if (Error Problem = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                          .setCurrentDir(Directory)
                          .expandResponseFiles(Words))
    return Problem;
  for (StringRef Word : Words)
    if (Word.consume_front("@") && !Word.starts_with("rpath"))
      return createStringError("the response file '" + Word +
                               "' is missing; build the project first");
  return std::vector<std::string>(Words.begin(), Words.end());
}

/// Drops what runs the compiler: ccache, libtool, env.
static ArrayRef<std::string> withoutLaunchers(ArrayRef<std::string> Command) {
  static constexpr StringRef Launchers[] = {
      "ccache", "sccache", "distcc", "icecc", "env", "scorep", "time"};
  while (Command.size() > 1 &&
         (is_contained(Launchers, sys::path::filename(Command.front())) ||
          (Command.front().find('=') != std::string::npos &&
           !sys::path::is_absolute(Command.front()))))
    Command = Command.drop_front();
  return Command;
}

static types::ID typeOf(StringRef File, StringRef Compiler,
                        const std::string &Chosen) {
  if (Chosen == "cu")
    return types::TY_CUDA;
  if (!Chosen.empty())
    return types::lookupTypeForTypeSpecifier(Chosen.c_str());
  types::ID Type = typeOfFile(File);
  if (config::isCxxWrapper(Compiler) ||
      sys::path::filename(Compiler).contains("++"))
    return types::lookupCXXTypeForCType(Type);
  return Type;
}

/// One list of flags may serve both languages, as it can with GCC.
static void dropOtherStandards(std::vector<std::string> &Flags, bool IsCxx) {
  erase_if(Flags, [&](StringRef Each) {
    return Each.starts_with("-std=") && Each.contains("++") != IsCxx;
  });
}

Expected<Translation> translate(StringRef File, StringRef Directory,
                                ArrayRef<std::string> Command) {
  Command = withoutLaunchers(Command);
  if (Command.empty())
    return createStringError("its compile command is empty");
  Translation Result{languageOfFile(File), {resolvePath(File, Directory)}};
  if (types::isAcceptedByFlang(typeOfFile(File)))
    return Result;

  StringRef Compiler = Command.front();
  auto Expanded = expandResponseFiles(Command.drop_front(), Directory);
  if (!Expanded)
    return Expanded.takeError();
  config::SortedFlags Flags = config::sortFlags(*Expanded);
  types::ID Type = typeOf(File, Compiler, Flags.Language);
  Result.Written = languageOfType(Type);
  if (Result.Written != Language::COrCxx)
    return Result;

  // If the wrapper is gone, the command may still name mpi.h's folder. If it
  // does not, the failed parse gives the remedy.
  if (config::isMpiWrapper(Compiler))
    if (auto Added =
            expectedToOptional(config::wrapperFlags(Compiler, Directory)))
      append_range(Flags.Kept, *Added);
  dropOtherStandards(Flags.Kept, types::isCXX(Type));

  Source &Made = Result.Command;
  Made.Directory = resolvePath(Directory);
  if (!Flags.Output.empty())
    Made.Output = resolvePath(Flags.Output, Directory);
  Made.Arguments = {types::isCXX(Type) ? "clang++" : "clang"};
  append_range(Made.Arguments, Flags.Kept);
  append_range(Made.Arguments,
               std::array<std::string, 3>{"-x", types::getTypeName(Type),
                                          absolutePath(File, Directory)});
  return Result;
}

} // namespace mpilint::driver
