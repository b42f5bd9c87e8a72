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
  static const Regex Name("^(mpi(cxx|c\\+\\+|CC|gxx|icpc|icpx|FCC)|h5pc\\+\\+|"
                          "osh(c\\+\\+|cxx|CC))([._-].*)?$");
  return Name.match(sys::path::filename(Compiler));
}

bool isMpiWrapper(StringRef Compiler) {
  static const Regex Name("^(mpi(cc|gcc|icc|icx|fcc)|h5pcc|oshcc)([._-].*)?$");
  return Name.match(sys::path::filename(Compiler)) || isCxxWrapper(Compiler);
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
  if (sys::path::has_parent_path(Compiler)) {
    SmallString<256> Path = Compiler;
    make_absolute(Directory, Path);
    if (sys::fs::can_execute(Path) &&
        (Allowed == Trust::AnyWrapper || isOnPath(Path)))
      return Path.str().str();
  }
  StringRef Name = sys::path::filename(Compiler);
  if (ErrorOr<std::string> Found = sys::findProgramByName(Name))
    return *Found;
  return createStringError("'" + Name + "' is not on the PATH");
}

static Flags preprocessorFlagsOf(StringRef Command) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Command, Saver, Words);
  Flags Kept;
  bool IsValue = false;
  for (StringRef Word : Words) {
    if (IsValue || Word.starts_with("-I") || Word.starts_with("-D") ||
        Word.starts_with("-isystem") || Word == "-pthread")
      Kept.push_back(Word.str());
    IsValue = Word == "-I" || Word == "-D" || Word == "-isystem";
  }
  return Kept;
}

/// MPICH, Open MPI and Intel MPI all answer -show.
static Expected<Flags> ask(StringRef Wrapper) {
  SmallString<128> Answer;
  if (std::error_code Problem =
          sys::fs::createTemporaryFile("mpilint", "txt", Answer))
    return createStringError("cannot make a temporary file: " +
                             Problem.message());
  FileRemover Cleanup(Answer);
  int Status = sys::ExecuteAndWait(Wrapper, {Wrapper, "-show"}, std::nullopt,
                                   {"", Answer.str(), ""}, SecondsToAnswer);
  auto Buffer = MemoryBuffer::getFile(Answer);
  if (Status != 0 || !Buffer)
    return createStringError("'" + Wrapper + " -show' failed");
  return preprocessorFlagsOf((*Buffer)->getBuffer());
}

Expected<Flags> wrapperFlags(StringRef Compiler, StringRef Directory,
                             Trust Allowed) {
  Expected<std::string> Wrapper = locate(Compiler, Directory, Allowed);
  if (!Wrapper)
    return Wrapper.takeError();
  static std::mutex Lock;
  static StringMap<Flags> Answers;
  std::lock_guard Held(Lock);
  if (auto Known = Answers.find(*Wrapper); Known != Answers.end())
    return Known->second;
  Expected<Flags> Answer = ask(*Wrapper);
  if (Answer)
    Answers[*Wrapper] = *Answer;
  return Answer;
}

} // namespace mpilint::config
