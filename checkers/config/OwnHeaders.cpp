#include "checkers/config/OwnHeaders.h"

#include "checkers/config/Compatibility.h"
#include "checkers/config/MpiWrapper.h"

#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/ToolChain.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace mpilint::config {

static std::string prefixOf(StringRef Program) {
  SmallString<256> Real;
  if (sys::fs::real_path(Program, Real))
    return "";
  return sys::path::parent_path(sys::path::parent_path(Real)).str();
}

static std::string ownFolder() {
  return prefixOf("/proc/self/exe") + "/lib/mpilint/include";
}

static std::string findGccFolder() {
  DiagnosticStyle Style;
  clang::DiagnosticsEngine Quiet(new clang::DiagnosticIDs, Style.get(),
                                 new clang::IgnoringDiagConsumer);
  clang::driver::Driver Planner("/usr/bin/clang", sys::getDefaultTargetTriple(),
                                Quiet);
  std::unique_ptr<clang::driver::Compilation> Plan(
      Planner.BuildCompilation({"clang", "-fsyntax-only", "-xc", "-"}));
  if (!Plan || Plan->getDefaultToolChain().getFilePaths().empty())
    return "";
  return Plan->getDefaultToolChain().getFilePaths().front();
}

ArrayRef<std::string> flagsForGccHeaders() {
  // GCC's include folder itself would also offer headers that only GCC reads.
  static const std::string Gcc = findGccFolder();
  static const std::string Flags[] = {"-idirafter" + ownFolder(),
                                      "-idirafter" + Gcc};
  return ArrayRef(Flags).take_front(Gcc.empty() ? 0 : std::size(Flags));
}

/// Where nvcc lies does not tell: it may be a script that starts the real one.
static void addFoldersOfNvcc(StringRef Nvcc, StringRef Directory,
                             std::vector<std::string> &Flags) {
  if (auto Own = expectedToOptional(wrapperFlags(Nvcc, Directory)))
    for (StringRef Each : *Own)
      if (Each.consume_front("-I"))
        Flags.push_back(("-idirafter" + Each).str());
}

void addToolkit(Toolkit Which, StringRef Compiler, StringRef Directory,
                std::vector<std::string> &Flags) {
  bool IsCuda = Which == Toolkit::Cuda;
  std::string Root =
      sys::Process::GetEnv(IsCuda ? "CUDA_PATH" : "ROCM_PATH").value_or("");
  if (IsCuda && (isNvcc(Compiler) || Root.empty()))
    addFoldersOfNvcc(isNvcc(Compiler) ? Compiler : "nvcc", Directory, Flags);
  if (ErrorOr<std::string> OnPath =
          sys::findProgramByName(IsCuda ? "nvcc" : "hipcc");
      OnPath && Root.empty())
    Root = prefixOf(*OnPath);
  if (Root.empty())
    Root = IsCuda ? "/usr/local/cuda" : "/opt/rocm";
  Flags.push_back("-idirafter" + Root + "/include");
  // Since CUDA 13, Thrust and CUB have a folder of their own.
  for (size_t Index = 0, Count = Flags.size(); IsCuda && Index < Count; ++Index)
    if (StringRef Folder = Flags[Index];
        (Folder.consume_front("-idirafter") || Folder.consume_front("-I") ||
         Folder.starts_with("/")) &&
        sys::fs::is_directory(Folder + "/cccl"))
      Flags.push_back(("-idirafter" + Folder + "/cccl").str());
  Flags.insert(Flags.begin(),
               {"-include",
                ownFolder() + (IsCuda ? "/mpilint-cuda.h" : "/mpilint-hip.h")});
}

StringRef adviceOnToolkit(Toolkit Which, StringRef Header) {
  if (Which == Toolkit::Cuda && Header == "crt/host_defines.h")
    return "the CUDA toolkit was not found; put its nvcc on the PATH, or set "
           "CUDA_PATH";
  if (Which == Toolkit::Hip && Header.starts_with("hip/"))
    return "ROCm's HIP headers were not found; put its hipcc on the PATH, or "
           "set ROCM_PATH";
  return "";
}

} // namespace mpilint::config
