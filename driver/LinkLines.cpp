#include "driver/LinkLines.h"

#include "checkers/config/Compilers.h"
#include "checkers/config/MpiWrapper.h"

#include "llvm/Support/LineIterator.h"

using namespace llvm;

namespace mpilint::driver {

using Words = std::vector<std::string>;

bool isLinkerInput(StringRef Path) {
  return is_contained({".o", ".obj", ".lo", ".os", ".a", ".so"},
                      sys::path::extension(Path)) ||
         sys::path::filename(Path).contains(".so.");
}

void addLinkCommand(ArrayRef<std::string> Command, StringRef Directory,
                    link::LinkLines &Lines) {
  // A line that is not all there would mislead.
  Words All =
      expectedToOptional(config::expandResponseFiles(Command, Directory))
          .value_or(Words());
  std::string Output;
  Words Inputs, Folders, Libraries;
  for (auto [Index, Each] : enumerate(All)) {
    StringRef Word = Each;
    if (Index > 0 && All[Index - 1] == "-o")
      Output = resolvePath(Word, Directory);
    else if (Word.consume_front("-L"))
      Folders.push_back(resolvePath(Word, Directory));
    else if (Word.consume_front("-l"))
      Libraries.push_back(Word.str());
    else if (!Word.starts_with("-") && isLinkerInput(Word))
      Inputs.push_back(resolvePath(Word, Directory));
  }
  // ar names its archive first.
  if (Output.empty() && !Inputs.empty() && Inputs.front().ends_with(".a")) {
    Output = Inputs.front();
    erase(Inputs, Output);
  }
  if (Output.empty() || Inputs.empty())
    return;
  for (StringRef Folder : Folders)
    for (StringRef Library : Libraries)
      for (StringRef Kind : {".so", ".a"})
        Inputs.push_back(resolvePath(("lib" + Library + Kind).str(), Folder));
  append_range(Lines[Output], Inputs);
}

static void forEachLine(const Twine &Path, function_ref<void(StringRef)> Read) {
  if (auto Buffer = MemoryBuffer::getFile(Path))
    for (line_iterator Line(**Buffer); !Line.is_at_end(); ++Line)
      Read(*Line);
}

/// A colon is a word by itself, and $ escapes the next character.
static Words ninjaWordsOf(StringRef Line) {
  Words All(1);
  for (; !Line.empty(); Line = Line.drop_front()) {
    if (Line.front() == '$' && Line.size() > 1)
      All.back() += (Line = Line.drop_front()).front();
    else if (Line.front() == ':')
      append_range(All, Words{":", ""});
    else if (Line.front() == ' ')
      All.emplace_back();
    else
      All.back() += Line.front();
  }
  erase(All, "");
  return All;
}

/// "build OUTPUT: RULE INPUT... | INPUT... || ORDER..."
static void addNinjaEdge(StringRef Line, StringRef Directory,
                         link::LinkLines &Lines) {
  // Meson's executables depend on a shared library through its symbol list.
  auto Links = [](StringRef Text) {
    return Text.contains("_LINKER") || Text.contains("SHSYM");
  };
  if (!Line.consume_front("build ") || !Links(Line))
    return;
  Words All = ninjaWordsOf(Line);
  ArrayRef<std::string> Rest =
      ArrayRef(All).drop_until([](StringRef Word) { return Word == ":"; });
  if (Rest.size() < 2 || !Links(Rest[1]))
    return;
  Words &Inputs = Lines[resolvePath(All.front(), Directory)];
  for (StringRef Input : Rest.drop_front(2)) {
    if (Input == "||")
      break;
    if (Input != "|")
      Inputs.push_back(resolvePath(Input, Directory));
  }
}

static void addCMakeTarget(StringRef Target, link::LinkLines &Lines) {
  forEachLine(Target + "/link.txt", [&](StringRef Line) {
    addLinkCommand(config::wordsOf(Line), Target.rsplit("/CMakeFiles/").first,
                   Lines);
  });
}

void addGeneratedLinkLines(ArrayRef<Source> Sources, link::LinkLines &Lines) {
  // Make runs commands in folders below the build's own.
  std::set<StringRef> Folders;
  for (const Source &Each : Sources)
    for (StringRef Folder = Each.Directory;
         !Folder.empty() && Folders.insert(Folder).second &&
         !sys::fs::exists(Folder + "/CMakeCache.txt");)
      Folder = sys::path::parent_path(Folder);
  for (StringRef Folder : Folders) {
    forEachLine(Folder + "/build.ninja",
                [&](StringRef Line) { addNinjaEdge(Line, Folder, Lines); });
    forEachLine(Folder + "/CMakeFiles/TargetDirectories.txt",
                [&](StringRef Target) { addCMakeTarget(Target, Lines); });
  }
}

} // namespace mpilint::driver
