#include "checkers/config/Commands.h"

#include "checkers/config/Compatibility.h"
#include "checkers/config/Compilers.h"
#include "checkers/config/Configuration.h"
#include "checkers/config/Flags.h"
#include "checkers/config/MpiWrapper.h"

#include "clang/Driver/Types.h"
#include "llvm/Support/LineIterator.h"

using namespace llvm;
namespace types = clang::driver::types;

namespace mpilint::config {

static Language languageOfType(types::ID Type) {
  switch (Type) {
  case types::TY_C:
  case types::TY_PP_C:
  case types::TY_CXX:
  case types::TY_PP_CXX:
  case types::TY_CXXModule:
  case types::TY_PP_CXXModule:
  case types::TY_CUDA:
  case types::TY_HIP:
    return Language::COrCxx;
  case types::TY_CHeader:
  case types::TY_CXXHeader:
    return Language::Header;
  default:
    return Language::Other;
  }
}

static types::ID typeOfFile(StringRef Path) {
  StringRef Extension = sys::path::extension(Path).substr(1);
  // Clang lacks these names of module units, which CMake knows.
  if (Extension == "ixx" || Extension == "mpp")
    return types::TY_CXXModule;
  // Clang takes CUDA Fortran for CUDA.
  if (Extension.equals_insensitive("cuf"))
    return types::TY_Fortran;
  return types::lookupTypeForExtension(Extension);
}

Language languageOfFile(StringRef Path) {
  return languageOfType(typeOfFile(Path));
}

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Absolute = Path;
  if (!Directory.empty())
    make_absolute(Directory, Absolute);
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

static types::ID typeOf(StringRef File, StringRef Directory, StringRef Compiler,
                        const SortedFlags &Flags) {
  std::string Chosen = Flags.Language;
  if (!all_equal(Flags.Languages) ||
      (!Flags.Languages.empty() && Flags.Languages.front() != Chosen))
    for (auto [Input, Before] : zip(Flags.Inputs, Flags.Languages))
      if (resolvePath(Input, Directory) == resolvePath(File, Directory))
        Chosen = Before;
  types::ID Type = typeOfFile(File);
  if (!Chosen.empty())
    Type = types::lookupTypeForTypeSpecifier(Chosen.c_str());
  else if ((Type == types::TY_CXX || Type == types::TY_CUDA) &&
           sys::path::filename(Compiler) == "hipcc")
    Type = types::TY_HIP;
  else if (isCxxCompiler(Compiler))
    Type = types::lookupCXXTypeForCType(Type);
  // A module unit that is only read needs no more than a plain one.
  return Type == types::TY_CXXModule ? types::TY_CXX : Type;
}

/// CMake's header for target_precompile_headers calls itself a system header,
/// and with that all that it includes. So those are included in its place.
static void addUnfolded(StringRef Header, StringRef Directory,
                        std::vector<std::string> &Flags) {
  auto Buffer = MemoryBuffer::getFile(absolutePath(Header, Directory));
  if (!Buffer || !sys::path::filename(Header).starts_with("cmake_pch"))
    return append_range(Flags, std::array{"-include", Header.data()});
  for (line_iterator Each(**Buffer); !Each.is_at_end(); ++Each) {
    StringRef Line = *Each;
    if (!Line.consume_front("#include "))
      continue;
    StringRef Name = Line.trim().trim("<>\"");
    // -include would take an executable called "array" for <array>.
    if (sys::path::has_extension(Name) ||
        !sys::fs::exists(Directory + "/" + Name))
      append_range(Flags, std::array<std::string, 2>{"-include", Name.str()});
  }
}

/// Only the build's own compiler can read what it precompiled.
static void usePlainHeaders(SortedFlags &Flags, StringRef Directory) {
  std::vector<std::string> Plain;
  StringRef Header = StringRef(Flags.Precompiled).rsplit('.').first;
  if (!Header.empty() && !is_contained(Flags.Kept, "-include") &&
      sys::fs::is_regular_file(absolutePath(Header, Directory)))
    Plain = {"-include", Header.str()};
  for (size_t Next = 0; Next < Flags.Kept.size(); ++Next)
    if (Flags.Kept[Next] == "-include" && Next + 1 < Flags.Kept.size())
      addUnfolded(Flags.Kept[++Next], Directory, Plain);
    else
      Plain.push_back(Flags.Kept[Next]);
  Flags.Kept = std::move(Plain);
}

/// Like clang-tidy, looks beside a link and not beside the file it leads to.
static void addExtraArguments(SmallString<256> File,
                              std::vector<std::string> &Flags) {
  static Configurations OnDisk;
  sys::path::remove_dots(File, /*remove_dot_dot=*/true);
  const ExtraArguments &Extra =
      OnDisk.extraArgumentsIn(sys::path::parent_path(File));
  Flags.insert(find(Flags, "--"), Extra.After.begin(), Extra.After.end());
  Flags.insert(Flags.begin(), Extra.Before.begin(), Extra.Before.end());
}

/// One list of flags may serve both languages, as it can with GCC.
static void dropOtherStandards(std::vector<std::string> &Flags, bool IsCxx) {
  erase_if(Flags, [&](StringRef Each) {
    return Each.starts_with("-std=") && Each.contains("++") != IsCxx;
  });
}

Expected<Translation> translate(StringRef File, StringRef Directory,
                                ArrayRef<std::string> Command, Reader For) {
  if (Command.empty())
    return createStringError("its compile command is empty");
  Translation Result{languageOfFile(File), {resolvePath(File, Directory)}};
  if (Result.Written == Language::Other &&
      types::isAcceptedByFlang(typeOfFile(File)))
    return Result;

  Source &Made = Result.Command;
  Expected<Respelled> Given = respell(Command, Directory);
  if (!Given)
    return Given.takeError();
  if (For == Reader::Mpilint)
    addExtraArguments(StringRef(absolutePath(File, Directory)), Given->Flags);
  SortedFlags Flags = sortFlags(Given->Flags);
  types::ID Type = typeOf(File, Directory, Given->Compiler, Flags);
  Result.Written = languageOfType(Type);
  Made.Kernels = Type == types::TY_CUDA  ? Toolkit::Cuda
                 : Type == types::TY_HIP ? Toolkit::Hip
                                         : Toolkit::None;
  if (For == Reader::Mpilint
          ? Result.Written != Language::COrCxx
          : Result.Written == Language::Other || Made.Kernels != Toolkit::None)
    return Result;
  if (Made.Kernels != Toolkit::None) {
    addToolkit(Made.Kernels, withoutLaunchers(Command).front(), Directory,
               Flags.Kept);
    Type = types::TY_CXX;
  }

  // If the wrapper fails, the command may still name mpi.h's folder. If it does
  // not, the failed parse gives the reason.
  if (For == Reader::Mpilint && isMpiWrapper(Given->Compiler)) {
    if (auto Added = wrapperFlags(Given->Compiler, Directory))
      append_range(Flags.Kept, *Added);
    else
      Made.WrapperProblem = toString(Added.takeError());
  }
  dropOtherStandards(Flags.Kept, types::isCXX(Type));
  usePlainHeaders(Flags, Directory);

  Made.Directory = resolvePath(Directory);
  Made.ResponseFiles = std::move(Given->ResponseFiles);
  if (!Flags.Output.empty())
    Made.Outputs = {resolvePath(Flags.Output, Directory)};
  Made.Arguments = {types::isCXX(Type) ? "clang++" : "clang"};
  append_range(Made.Arguments, Flags.Kept);
  append_range(Made.Arguments, flagsForGccHeaders());
  append_range(Made.Arguments,
               std::array<std::string, 3>{"-x", types::getTypeName(Type),
                                          absolutePath(File, Directory)});
  return Result;
}

} // namespace mpilint::config
