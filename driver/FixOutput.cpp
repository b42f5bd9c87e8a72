#include "driver/FixOutput.h"

#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace mpilint::driver {
namespace {

struct DiffLine {
  char Mark;
  /// With its line end.
  std::string Text;
};

std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    Lines.push_back(Text.take_front(Text.split('\n').first.size() + 1));
    Text = Text.drop_front(Lines.back().size());
  }
  return Lines;
}

/// The edits say where the texts differ, so there is nothing to search for.
std::vector<DiffLine> compareLines(const Draft &File) {
  std::vector<DiffLine> Script;
  StringRef Text = File.Original;
  auto Change = File.Changes.begin();
  for (size_t Begin = 0, End = 0; Begin < Text.size(); Begin = End) {
    auto LineEnd = [&](size_t At) {
      return std::min(Text.find('\n', At), Text.size() - 1) + 1;
    };
    std::string Edited;
    size_t Copied = Begin;
    for (End = LineEnd(Begin);
         Change != File.Changes.end() && Change->getOffset() < End; ++Change) {
      Edited += Text.slice(Copied, Change->getOffset());
      Edited += Change->getReplacementText();
      Copied = Change->getOffset() + Change->getLength();
      End = LineEnd(Copied);
    }
    Edited += Text.slice(Copied, End);
    std::vector<StringRef> Old = linesOf(Text.slice(Begin, End)),
                           New = linesOf(Edited);
    bool LastStays = Old.back() == New.back();
    for (StringRef Line : drop_end(Old, LastStays))
      Script.push_back({'-', Line.str()});
    for (StringRef Line : New)
      Script.push_back({'+', Line.str()});
    if (LastStays)
      Script.back().Mark = ' ';
  }
  return Script;
}

/// As Git writes a name: quoted if it must be, and ended by a tab if it has
/// spaces.
std::string headerName(const std::string &Name) {
  if (none_of(Name,
              [](unsigned char C) { return C < ' ' || C == '"' || C == '\\'; }))
    return StringRef(Name).contains(' ') ? Name + "\t" : Name;
  std::string Quoted;
  raw_string_ostream(Quoted).write_escaped(Name);
  return '"' + Quoted + '"';
}

Error fill(int Descriptor, StringRef Text, const sys::fs::file_status &Like) {
  // Past a limit on file size, the write should fail and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/false);
  Out << Text;
  Out.flush();
  std::error_code Problem = Out.error();
  Out.clear_error();
  // Only root can give a file away, and others' edits become their own.
  if (sys::fs::changeFileOwnership(Descriptor, Like.getUser(), Like.getGroup()))
    (void)sys::fs::changeFileOwnership(Descriptor, -1, Like.getGroup());
  if (!Problem)
    Problem = sys::fs::setPermissions(Descriptor, Like.permissions());
  if (!Problem && ::fsync(Descriptor) != 0)
    Problem = errnoAsErrorCode();
  return errorCodeToError(Problem);
}

Error checkUnchanged(const std::string &Path, StringRef Original) {
  auto Now = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                   /*RequiresNullTerminator=*/false,
                                   /*IsVolatile=*/true);
  if (!Now)
    return errorCodeToError(Now.getError());
  if ((*Now)->getBuffer() != Original)
    return createStringError("it changed while it was analysed; run again");
  return Error::success();
}

} // namespace

void printDiff(StringRef Name, const Draft &File, raw_ostream &Out) {
  std::vector<DiffLine> Script = compareLines(File);
  Out << "--- " << headerName("a/" + Name.str()) << "\n+++ "
      << headerName("b/" + Name.str()) << "\n";

  constexpr size_t Context = 3;
  std::vector<bool> Shown(Script.size());
  for (auto [Index, Step] : enumerate(Script))
    if (Step.Mark != ' ')
      std::fill(Shown.begin() + Index - std::min(Index, Context),
                Shown.begin() + std::min(Index + Context + 1, Shown.size()),
                true);
  unsigned Old = 1, New = 1;
  for (size_t Index = 0; Index < Script.size();) {
    bool InHunk = Shown[Index];
    unsigned FirstOld = Old, FirstNew = New;
    std::string Hunk;
    for (; Index < Script.size() && Shown[Index] == InHunk; ++Index) {
      const auto &[Mark, Line] = Script[Index];
      Old += Mark != '+';
      New += Mark != '-';
      Hunk += Mark + Line;
      if (!Line.ends_with("\n"))
        Hunk += "\n\\ No newline at end of file\n";
    }
    if (InHunk)
      Out << formatv("@@ -{0},{1} +{2},{3} @@\n", FirstOld, Old - FirstOld,
                     FirstNew, New - FirstNew)
          << Hunk;
  }
}

void printReplacements(const Drafts &Files, ArrayRef<report::Finding> Mended,
                       raw_ostream &Out) {
  clang::tooling::TranslationUnitDiagnostics All;
  std::set<std::string> Given;
  // Later rounds build on earlier ones, so a file's edits go together.
  for (const report::Finding &Each : Mended) {
    clang::tooling::Diagnostic &Entry =
        All.Diagnostics.emplace_back(report::traitsOf(Each.Id).Name,
                                     clang::tooling::Diagnostic::Warning, "");
    Entry.Message.Message = Each.Message;
    Entry.Message.FilePath = Each.Where.File;
    if (auto File = Files.find(Each.Where.File); File != Files.end())
      Entry.Message.FileOffset = offsetIn(File->second.Original, Each.Where);
    else if (auto Text = MemoryBuffer::getFile(Each.Where.File))
      Entry.Message.FileOffset = offsetIn((*Text)->getBuffer(), Each.Where);
    const std::string &Path = Each.Repair->Edits.front().File;
    if (Files.contains(Path) && Given.insert(Path).second)
      Entry.Message.Fix[Path] = Files.at(Path).Changes;
  }
  yaml::Output Document(Out);
  Document << All;
}

Error replaceFile(const std::string &RealPath, const Draft &File) {
  sys::fs::file_status Status;
  if (std::error_code Problem = sys::fs::status(RealPath, Status))
    return errorCodeToError(Problem);
  // Root may write anything, and a rename asks only the folder.
  if (!(Status.permissions() & sys::fs::all_write) ||
      !sys::fs::can_write(RealPath))
    return createStringError(
        "it is read-only; make it writable, or use --diff");
  SmallString<256> Temporary = sys::path::parent_path(RealPath);
  sys::path::append(Temporary, ".mpilint-" + utostr(::getpid()) + ".tmp");
  int Descriptor = -1;
  if (std::error_code Problem = sys::fs::openFileForWrite(
          Temporary, Descriptor, sys::fs::CD_CreateNew, sys::fs::OF_None, 0600))
    return errorCodeToError(Problem);
  sys::RemoveFileOnSignal(Temporary);
  Error Problem = fill(Descriptor, File.Edited, Status);
  if (::close(Descriptor) != 0 && !Problem)
    Problem = errorCodeToError(errnoAsErrorCode());
  if (!Problem)
    Problem = checkUnchanged(RealPath, File.Original);
  if (!Problem)
    Problem = errorCodeToError(sys::fs::rename(Temporary, RealPath));
  (void)sys::fs::remove(Temporary);
  sys::DontRemoveFileOnSignal(Temporary);
  return Problem;
}

} // namespace mpilint::driver
