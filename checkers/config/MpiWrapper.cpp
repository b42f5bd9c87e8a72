#include "checkers/config/MpiWrapper.h"

#include "checkers/config/Compatibility.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

#include <mutex>

using namespace llvm;

namespace mpilint::config {

using Flags = std::vector<std::string>;

static constexpr unsigned SecondsToAnswer = 30;

bool isCxxWrapper(StringRef Compiler) {
  static const Regex Name(
      "^(scorep-)?(mpi(cxx|(c|g|nc|clang|amdclang)\\+\\+|CC|gxx|icpc|icpx|"
      "FCC(px)?|crayCC|xlC|xlcxx)|h5pc\\+\\+|osh(c\\+\\+|cxx|CC))([._-].*)?$");
  return Name.match(sys::path::filename(Compiler));
}

static bool isSpackWrapper(StringRef Compiler) {
  return Compiler.contains("/lib/spack/env/") ||
         Compiler.contains("/libexec/spack/");
}

static bool isCrayWrapper(StringRef Compiler) {
  if (Compiler == "cc" || Compiler == "CC")
    return sys::Process::GetEnv("CRAYPE_VERSION").has_value();
  return Compiler.contains("/craype/") &&
         sys::path::filename(Compiler).equals_insensitive("cc");
}

bool isMpiWrapper(StringRef Compiler) {
  static const Regex Name(
      "^(scorep-)?(mpi(cc|gcc|icc|icx|fcc(px)?|ncc|clang|amdclang|craycc|"
      "hipcc|xlc)|h5pcc|oshcc)([._-].*)?$");
  return Name.match(sys::path::filename(Compiler)) || isCxxWrapper(Compiler) ||
         isCrayWrapper(Compiler) || isSpackWrapper(Compiler);
}

bool isNvcc(StringRef Compiler) {
  return sys::path::filename(Compiler) == "nvcc";
}

Flags wordsOf(StringRef Command) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Command, Saver, Words);
  return {Words.begin(), Words.end()};
}

static bool isOnPath(StringRef Program) {
  std::string Path = sys::Process::GetEnv("PATH").value_or("");
  return any_of(split(Path, ':'), [&](StringRef Folder) {
    return sys::path::is_absolute(Folder) &&
           sys::fs::equivalent(Folder, sys::path::parent_path(Program));
  });
}

static Expected<std::string> locate(StringRef Compiler, StringRef Directory,
                                    Trust Allowed) {
  if (sys::path::has_parent_path(Compiler) &&
      !sys::path::filename(Compiler).starts_with("scorep-")) {
    SmallString<256> Path = Compiler;
    make_absolute(Directory, Path);
    if (sys::fs::can_execute(Path) &&
        (Allowed == Trust::AnyWrapper || isOnPath(Path)))
      return Path.str().str();
  }
  // The compiler of that name on the PATH is the one that Spack wraps.
  if (isSpackWrapper(Compiler))
    return createStringError("'" + Compiler + "' cannot be run");
  StringRef Name = sys::path::filename(Compiler);
  Name.consume_front("scorep-");
  if (ErrorOr<std::string> Found = sys::findProgramByName(Name))
    return *Found;
  return createStringError("'" + Name + "' is not on the PATH");
}

static Flags preprocessorFlagsOf(StringRef Command) {
  Flags Kept;
  bool IsValue = false;
  for (StringRef Word : wordsOf(Command)) {
    if (IsValue || Word.starts_with("-I") || Word.starts_with("-D") ||
        Word.starts_with("-isystem") || Word == "-pthread")
      Kept.push_back(Word.str());
    IsValue = Word == "-I" || Word == "-D" || Word == "-isystem";
  }
  return Kept;
}

/// The command that has a wrapper print its flags, and compile nothing.
static SmallVector<StringRef> questionFor(StringRef Compiler,
                                          StringRef Wrapper) {
  if (isSpackWrapper(Compiler))
    return {"/usr/bin/env", "SPACK_TEST_COMMAND=dump-args", Wrapper, "-c"};
  if (isCrayWrapper(Compiler))
    return {Wrapper, "--cray-print-opts=cflags"};
  if (isNvcc(Compiler))
    return {Wrapper, "--dryrun", "-E", "-x", "cu", "/dev/null"};
  // MPICH, Open MPI and Intel MPI all answer this.
  return {Wrapper, "-show"};
}

static std::string contentsOf(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().trim().str() : "";
}

namespace {
struct Answer {
  Flags Added;
  /// Empty if it answered.
  std::string Problem;
};
} // namespace

static Answer ask(ArrayRef<StringRef> Question) {
  std::string Shown = "'" + join(Question, " ") + "'";
  SmallString<128> Out, Err;
  std::error_code Problem = sys::fs::createTemporaryFile("mpilint", "out", Out);
  FileRemover RemoveOut(Out, !Problem);
  if (!Problem)
    Problem = sys::fs::createTemporaryFile("mpilint", "err", Err);
  FileRemover RemoveErr(Err, !Problem);
  if (Problem)
    return {.Problem = Shown + " needs a temporary file in TMPDIR: " +
                       Problem.message()};
  std::string Why;
  int Status =
      sys::ExecuteAndWait(Question.front(), Question, std::nullopt,
                          {"", Out.str(), Err.str()}, SecondsToAnswer, 0, &Why);
  if (Status == 0)
    return {
        preprocessorFlagsOf(contentsOf(isNvcc(Question.front()) ? Err : Out))};
  for (const std::string &Said :
       {contentsOf(Err), contentsOf(Out), Why, "exit status " + itostr(Status)})
    if (!Said.empty())
      return {.Problem = Shown +
                         " failed: " + StringRef(Said).split('\n').first.str()};
  llvm_unreachable("the last is never empty");
}

Expected<Flags> wrapperFlags(StringRef Compiler, StringRef Directory,
                             Trust Allowed) {
  Expected<std::string> Wrapper = locate(Compiler, Directory, Allowed);
  if (!Wrapper)
    return Wrapper.takeError();
  static std::mutex Lock;
  static StringMap<Answer> Answers;
  std::lock_guard Held(Lock);
  auto [Entry, IsNew] = Answers.try_emplace(*Wrapper);
  Answer &Known = Entry->second;
  // An editor lives long enough for a failure to be mended.
  if (IsNew || (Allowed == Trust::OnPath && !Known.Problem.empty()))
    Known = ask(questionFor(Compiler, *Wrapper));
  if (!Known.Problem.empty())
    return createStringError(Known.Problem);
  return Known.Added;
}

} // namespace mpilint::config
