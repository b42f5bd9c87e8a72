// Finds the definitions. Expansion.cpp applies them.

#include "rewriter/unseen/Alternatives.h"

#include "clang/Lex/HeaderSearch.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

Words withoutComments(ArrayRef<RawToken> Tokens, const SourceFile &File) {
  Words Text;
  for (const RawToken &Token : Tokens)
    if (Token.Kind != tok::comment)
      Text.push_back(wordOf(Token, File));
  return Text;
}

/// The brace that starts the body, if the parameters that end at Index are
/// those of a definition.
size_t bodyAfter(WordSpan Text, size_t Index) {
  bool Initializers = false;
  while (++Index < Text.size()) {
    StringRef Word = Text[Index];
    Initializers |= Word == ":";
    if (Word == "{" && !(Initializers && isName(Text[Index - 1])))
      return Index;
    if (Initializers && (Word == "(" || Word == "{"))
      Index = partnerOf(Text, Index);
    else if (!isName(Word) && !(Initializers && Word == ",") &&
             !llvm::is_contained({":", "::", "->", "*", "&", "<", ">"}, Word))
      break;
  }
  return Text.size();
}

/// Spares the lexer the files that have the name only on indented lines.
bool mayDefine(StringRef Text, StringRef Name) {
  for (size_t At = 0; (At = Text.find(Name, At)) != StringRef::npos; ++At)
    if (!llvm::isSpace(Text[Text.rfind('\n', At) + 1]))
      return true;
  return false;
}

/// Whether a branch beside the one that includes mpi.h offers something else.
bool standsInForMpi(const Branch &Other, const SourceFile &File) {
  return !withoutComments(File.tokensIn(Other.Begin, Other.End), File)
              .empty() &&
         llvm::none_of(
             File.directivesIn(Other.Begin, Other.End),
             [&](const Directive &Line) {
               return Line.Name == "error" ||
                      File.Text.slice(Line.Begin, Line.End).contains("<mpi.h>");
             });
}

void record(Definition Next, std::vector<Definition> &Known) {
  // A header is read again once it turns out to be conditional.
  std::erase_if(Known,
                [&](const Definition &Old) { return Old.Where == Next.Where; });
  Known.push_back(std::move(Next));
}

} // namespace

Alternatives::Alternatives(UnitView &Unit) : Unit(Unit) {
  const SourceManager &Sources = Unit.Sources;
  for (const FunctionDecl *Each : Unit.definitions())
    Compiled.insert(Sources.getSpellingLoc(Each->getLocation()));
  // The one macro whose meaning the C standard leaves to the build.
  Definition Dropped{.TakesArguments = true,
                     .Variadic = true,
                     .Parameters = {"test"},
                     .Conditional = true},
      Kept = Dropped;
  Kept.Body = {"if", "(", "test", ")", "{", "}"};
  Macros["assert"] = {Dropped, Kept};

  std::vector<FileID> Files;
  for (const auto &Entry :
       llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()))
    Files.push_back(Sources.translateFile(Entry.first));
  llvm::sort(Files);
  for (FileID Id : Files)
    read(Sources.getLocForStartOfFile(Id));
}

void Alternatives::read(SourceLocation Within, bool Conditional) {
  const SourceManager &Sources = Unit.Sources;
  Within = Sources.getSpellingLoc(Within);
  if (Within.isInvalid() || Sources.isInSystemHeader(Within))
    return;
  const FileEntry *Entry = Sources.getFileEntryForID(Sources.getFileID(Within));
  auto [Known, IsNew] = Read.try_emplace(Entry, Conditional);
  if (!Entry || (!IsNew && (Known->second || !Conditional)))
    return;
  Known->second = Conditional;
  // An MPI library is often given with -I.
  for (SourceLocation At = Within; At.isValid();
       At = Sources.getIncludeLoc(Sources.getFileID(At)))
    if (llvm::sys::path::filename(Sources.getFilename(At)) == "mpi.h")
      return;
  const SourceFile &File = Unit.fileOf(Within);
  for (const Directive &Line : File.directives()) {
    bool Optional = Conditional || File.isConditional(Line.Begin);
    if (Line.Name == "define")
      readMacro(Line, File, Optional);
    else if (Line.Name == "include" && Optional)
      readInclude(Line, File);
  }
  readFunctions(File, Conditional, Functions);
}

void Alternatives::readMacro(const Directive &Line, const SourceFile &File,
                             bool Optional) {
  Words Text = withoutComments(File.tokensIn(Line.Begin, Line.End), File);
  if (Text.size() < 3)
    return;
  StringRef Name = Text[2];
  WordSpan Body = WordSpan(Text).drop_front(3);
  Definition Macro{
      Unit.Sources.getComposedLoc(File.Id, Name.data() - File.Text.data()),
      !Body.empty() && Body[0] == "(" && Body[0].data() == Name.end()};
  if (Macro.TakesArguments) {
    size_t Close = partnerOf(Body, 0);
    if (Close == Body.size())
      return;
    for (WordSpan Each : splitArguments(Body.slice(1, Close - 1)))
      if (!Each.empty()) {
        Macro.Variadic = Each.back() == "...";
        Macro.Parameters.push_back(Each[0] == "..." ? "__VA_ARGS__" : Each[0]);
      }
    Body = Body.drop_front(Close + 1);
  }
  Macro.Body = Body;
  Macro.Conditional = Optional;
  if (auto Around = File.branchesAt(Line.Begin); !Around.empty())
    Macro.Overridable = llvm::any_of(Around.back()->Directives, [&](auto Test) {
      return Test.contains(Name);
    });
  record(std::move(Macro), Macros[Name]);
}

void Alternatives::readInclude(const Directive &Line, const SourceFile &File) {
  StringRef Name = File.Text.slice(Line.Begin, Line.End)
                       .split(Line.Name)
                       .second.trim(" \t\"<>");
  std::vector<StringRef> Folders = {llvm::sys::path::parent_path(File.Path)};
  for (const DirectoryLookup &Each :
       Unit.Macros.getHeaderSearchInfo().search_dir_range())
    if (Each.isNormalDir() && !Each.isSystemHeaderDirectory())
      Folders.push_back(Each.getName());
  SourceManager &Sources = Unit.Context.getSourceManager();
  for (StringRef Folder : Folders)
    if (OptionalFileEntryRef Header =
            Sources.getFileManager().getOptionalFileRef(
                (Folder + "/" + Name).str()))
      return read(Sources.getLocForStartOfFile(
                      Sources.getOrCreateFileID(*Header, SrcMgr::C_User)),
                  /*Conditional=*/true);
}

void Alternatives::readFunctions(const SourceFile &File, bool Conditional,
                                 Table &To) {
  if (!Conditional && File.branches().empty())
    return;
  Words Text = codeIn(File, 0, File.Text.size());
  for (auto [Index, Name] : llvm::enumerate(Text)) {
    if (rewriter::wordAt(Text, Index + 1) == "=" && model::findConstant(Name))
      Prototypes.insert(Name);
    if (rewriter::wordAt(Text, Index + 1) != "(" || !isName(Name) ||
        Unit.isKeyword(Name))
      continue;
    size_t Close = partnerOf(Text, Index + 1), Open = bodyAfter(Text, Close);
    unsigned Offset = Name.data() - File.Text.data();
    bool Destructor = rewriter::wordAt(Text, Index - 1) == "~";
    Definition Function{Unit.Sources.getComposedLoc(
        File.Id,
        Destructor ? Text[Index - 1].data() - File.Text.data() : Offset)};
    if (StringRef Type = rewriter::wordAt(Text, Index - 1);
        model::findCall(Name) && (Type == "int" || Type == "void") &&
        (Conditional || File.isConditional(Offset)))
      Prototypes.insert(Name);
    if (Open >= Text.size() || Compiled.contains(Function.Where) ||
        !(Conditional || File.isConditional(Offset)))
      continue;
    for (WordSpan Each :
         splitArguments(WordSpan(Text).slice(Index + 2, Close - Index - 2))) {
      Each = Each.take_until([](StringRef W) { return W == "[" || W == "="; });
      bool Plain = !Each.empty() && isName(Each.back()) &&
                   !llvm::is_contained(Each, "&");
      Function.Variadic = !Each.empty() && Each.back() == "...";
      Function.Parameters.push_back(Plain ? Each.back() : "");
    }
    Function.Body =
        WordSpan(Text).take_front(partnerOf(Text, Open)).drop_front(Close + 1);
    record(std::move(Function), To[((Destructor ? "~" : "") + Name).str()]);
  }
}

ArrayRef<Definition> Alternatives::macrosNamed(StringRef Word) {
  auto Found = Macros.find(Word);
  // MPI's names mean MPI, or a stand-in that hasStandIn() answers for.
  if (Found == Macros.end() || model::findCall(Word) ||
      model::findConstant(Word) || model::kindOfType(Word))
    return {};
  return Found->second;
}

const MacroInfo *Alternatives::activeMacro(StringRef Word,
                                           SourceLocation Where) {
  const MacroInfo *Active =
      Unit.Macros
          .getMacroDefinitionAtLoc(Unit.Macros.getIdentifierInfo(Word),
                                   Unit.Sources.getExpansionLoc(Where))
          .getMacroInfo();
  // An editor has its headers precompiled, and lists none until it is asked.
  if (Active)
    read(Active->getDefinitionLoc());
  return Active;
}

bool Alternatives::varies(StringRef Word, SourceLocation Where) {
  const MacroInfo *Active = activeMacro(Word, Where);
  if (Active &&
      Unit.Sources.isWrittenInCommandLineFile(Active->getDefinitionLoc()))
    return true;
  ArrayRef<Definition> All = macrosNamed(Word);
  if (llvm::none_of(All, [](const Definition &D) { return D.Conditional; }))
    return false;
  return !Active || Unit.Sources.isInSystemHeader(Active->getDefinitionLoc()) ||
         llvm::any_of(All, [&](const Definition &Each) {
           return Each.Overridable || Each.Body != All.front().Body;
         });
}

Switches Alternatives::switchesAt(SourceLocation Where) {
  const SourceManager &Sources = Unit.Sources;
  Switches All;
  for (Where = Sources.getExpansionLoc(Where); Where.isValid();
       Where = Sources.getIncludeLoc(Sources.getFileID(Where))) {
    if (Sources.isInSystemHeader(Where) ||
        !Sources.getFileEntryForID(
            Sources.getFileID(Sources.getExpansionLoc(Where))))
      continue;
    Where = Sources.getExpansionLoc(Where);
    const SourceFile &File = Unit.fileOf(Where);
    unsigned Offset = Unit.offsetOf(Where);
    for (const Branch *Each : File.choicesAt(Offset))
      All.insert(llvm::join(Each->Directives, "\n"));
    for (const Directive &Line :
         File.directivesIn(File.lineStart(Offset), Offset))
      if (StringRef Text = File.Text.slice(Line.Begin, Line.End);
          Line.Name == "include" &&
          Text.find_first_of("\"<") == StringRef::npos)
        All.insert((ComputedInclude + Text).str());
  }
  return All;
}

bool Alternatives::replacesMpiAt(const FunctionDecl &Mpi, SourceLocation Use) {
  const SourceManager &Sources = Unit.Sources;
  Switches Given = switchesAt(Use);
  bool Outside = false;
  for (SourceLocation At = Sources.getExpansionLoc(Mpi.getLocation());
       At.isValid(); At = Sources.getExpansionLoc(
                         Sources.getIncludeLoc(Sources.getFileID(At)))) {
    if (Outside && !Sources.isInSystemHeader(At) &&
        !Sources.getFilename(At).empty()) {
      const SourceFile &File = Unit.fileOf(At);
      for (const Branch *Each : File.choicesAt(Unit.offsetOf(At)))
        if (!Given.contains(llvm::join(Each->Directives, "\n")) &&
            llvm::any_of(File.siblingsOf(*Each), [&](const Branch *Other) {
              return standsInForMpi(*Other, File);
            }))
          return true;
    }
    Outside |= llvm::sys::path::filename(Sources.getFilename(At)) == "mpi.h";
  }
  return false;
}

Switches Alternatives::switchesOf(const FunctionDecl &Definition) {
  Switches All = switchesAt(Definition.getLocation());
  const Stmt &Body = *Definition.getBody();
  for (const Branch &Each : Unit.fileOf(Body.getBeginLoc())
                                .branchesIn(Unit.offsetOf(Body.getBeginLoc()),
                                            Unit.endOffsetOf(Body)))
    All.insert(llvm::join(Each.Directives, "\n"));
  // A call that a macro makes is there only with that definition of the macro.
  llvm::DenseSet<SourceLocation> Spelled;
  forEachWithin(&Body, [&](const Stmt &Part) {
    SourceLocation Where = Unit.Sources.getSpellingLoc(Part.getBeginLoc());
    if (isa<CallExpr>(Part) && Part.getBeginLoc().isMacroID() &&
        Spelled.insert(Where).second)
      All.merge(switchesAt(Where));
  });
  return All;
}

bool Alternatives::isCompiledWith(SourceLocation Where, SourceLocation Use) {
  Switches Needed = switchesAt(Where);
  return Needed.empty() || std::ranges::includes(switchesAt(Use), Needed);
}

ArrayRef<Definition> Alternatives::hiddenFunctions(StringRef Name) {
  auto Found = Functions.find(Name);
  return Found == Functions.end() ? ArrayRef<Definition>()
                                  : ArrayRef(Found->second);
}

ArrayRef<Definition> Alternatives::hiddenTwinsOf(const FunctionDecl &Function) {
  for (const FunctionDecl *Each : Function.redecls())
    read(Each->getLocation());
  return hiddenFunctions(Function.getNameAsString());
}

ArrayRef<Definition> Alternatives::hiddenElsewhere(StringRef Name) {
  if (!SoughtElsewhere.insert(Name).second)
    return Elsewhere[Name];
  SourceManager &Sources = Unit.Context.getSourceManager();
  for (const facts::Unit &Other : Unit.Program.Units) {
    OptionalFileEntryRef Path =
        Sources.getFileManager().getOptionalFileRef(Other.File.text());
    std::optional<llvm::MemoryBufferRef> Text =
        Path ? Sources.getMemoryBufferForFileOrNone(*Path) : std::nullopt;
    if (Text && mayDefine(Text->getBuffer(), Name))
      readFunctions(Unit.fileOf(Sources.getLocForStartOfFile(
                        Sources.getOrCreateFileID(*Path, SrcMgr::C_User))),
                    /*Conditional=*/false, Elsewhere);
  }
  return Elsewhere[Name];
}

bool Alternatives::hasStandIn(StringRef Function) {
  auto Macro = Macros.find(Function);
  return !hiddenFunctions(Function).empty() || Prototypes.contains(Function) ||
         (Macro != Macros.end() &&
          llvm::any_of(Macro->second, [](const Definition &Each) {
            return Each.Conditional;
          }));
}

} // namespace mpilint::rewriter
