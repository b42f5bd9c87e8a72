#include "rewriter/unseen/Variations.h"

#include "rewriter/unseen/Alternatives.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// None if it changes nothing about when, and on which thread, code runs.
std::optional<Pragma> pragmaOf(WordSpan Text, unsigned Offset) {
  StringRef Family = wordAt(Text, 2), Construct = wordAt(Text, 3);
  if (llvm::is_contained({"GCC", "clang", "STDC", "message", "warning", "pack",
                          "unroll", "nounroll", "ivdep", "vector", "novector",
                          "simd", "loop", "loop_count", "region", "endregion"},
                         Family))
    return std::nullopt;
  if (Family != "omp")
    return Pragma{Offset, /*Defers=*/true};
  if (llvm::is_contained({"barrier", "flush", "taskwait", "taskyield",
                          "threadprivate", "declare"},
                         Construct))
    return std::nullopt;
  return Pragma{Offset,
                !llvm::is_contained({"parallel", "for", "simd", "master",
                                     "masked", "critical", "single", "sections",
                                     "section", "atomic", "ordered"},
                                    Construct)};
}

/// It is the part of a declaration that makes a variable last, or an alias.
bool changesVariable(WordSpan Text) {
  return !Text.empty() && !llvm::is_contained(Text, ";") &&
         (Text.back() == "&" || llvm::any_of(Text, [](StringRef Word) {
            return llvm::is_contained({"static", "extern", "thread_local",
                                       "_Thread_local", "__thread"},
                                      Word);
          }));
}

class Scanner {
public:
  Scanner(const FunctionDecl &Function, UnitView &Unit)
      : Unit(Unit), Others(Unit.alternatives()), Body(*Function.getBody()),
        File(Unit.fileOf(Body.getBeginLoc())),
        Begin(Unit.offsetOf(Body.getBeginLoc())), End(Unit.endOffsetOf(Body)) {
    const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
    const Stmt *Written = Pattern ? Pattern->getBody() : nullptr;
    forEachWithin(Written ? Written : &Body, [&](const Stmt &Part) {
      see(Part);
      if (const auto *If = dyn_cast<IfStmt>(&Part);
          If && Written && If->isConstexpr())
        Choices.push_back(If);
    });
  }

  Variations scan() {
    for (const Directive &Line : File.directivesIn(Begin, End)) {
      Result.Readable &= !Line.Name.starts_with("include");
      Words Text;
      for (const RawToken &Token : File.tokensIn(Line.Begin, Line.End))
        Text.push_back(wordOf(Token, File));
      if (Line.Name == "pragma")
        if (std::optional<Pragma> Found = pragmaOf(Text, Line.Begin))
          Result.Pragmas.push_back(*Found);
    }
    unsigned Next = Begin;
    for (const Branch &Each : File.branchesIn(Begin, End)) {
      if (Each.Begin < Next)
        continue;
      collect(std::exchange(Next, Each.Begin), Each.Begin);
      if (!scanBranch(Each))
        Next = Each.End;
    }
    collect(Next, End);
    for (size_t Index = 0; Index < Code.size(); ++Index)
      if (isName(Code[Index]))
        scanWord(Index);
    // An instantiation lacks the arm that it does not take.
    for (const IfStmt *If : Choices)
      hide(Unit.offsetOf(If->getBeginLoc()), Unit.endOffsetOf(*If), nullptr);
    return std::move(Result);
  }

private:
  void see(const Stmt &Part) {
    auto See = [&](SourceLocation Where) {
      for (SourceLocation At :
           {Unit.Sources.getSpellingLoc(Where), Unit.Sources.getFileLoc(Where)})
        if (At.isValid() && Unit.Sources.getFileID(At) == File.Id)
          Seen.insert(Unit.offsetOf(At));
    };
    See(Part.getBeginLoc());
    if (const auto *Value = dyn_cast<Expr>(&Part))
      See(Value->getExprLoc());
    if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
      for (const Decl *Each : Declares->decls())
        See(Each->getLocation());
  }

  unsigned offsetOf(StringRef Word) const {
    return Word.data() - File.Text.data();
  }
  bool isSeen(StringRef Word) const { return Seen.contains(offsetOf(Word)); }

  void collect(unsigned From, unsigned To) {
    llvm::append_range(Code, codeIn(File, From, To));
  }

  void hide(unsigned From, unsigned To, const Branch *Under) {
    std::optional<Words> Text = Others.expand(codeIn(File, From, To));
    Result.Readable &= Text.has_value();
    if (Text && !Text->empty())
      Result.Hidden.push_back({From, To, *Text, Under, fitOf(*Text)});
  }

  /// Says whether it was compiled.
  bool scanBranch(const Branch &Each) {
    auto First = Seen.lower_bound(Each.Begin);
    if (First == Seen.end() || *First > Each.End) {
      hide(Each.Begin, Each.End, &Each);
      return false;
    }
    Words Text = codeIn(File, Each.Begin, Each.End);
    Result.Compiled.push_back(&Each);
    Result.Hidden.push_back({Each.Begin,
                             Each.End,
                             {},
                             &Each,
                             fitOf(Others.expand(Text).value_or(Text))});
    return true;
  }

  /// The calls that the compiler saw need no second look.
  Words withoutSeenCalls(WordSpan Use) const {
    Words Text = {Use.front()};
    for (size_t Index = 1; Index < Use.size(); ++Index) {
      bool Seen = isName(Use[Index]) && wordAt(Use, Index + 1) == "(" &&
                  isSeen(Use[Index]) && !Unit.isKeyword(Use[Index]);
      Text.push_back(Seen ? "0" : Use[Index]);
      if (Seen)
        Index = partnerOf(Use, Index + 1);
    }
    return Text;
  }

  void scanWord(size_t Index) {
    StringRef Word = Code[Index];
    SourceLocation Where = Unit.Sources.getComposedLoc(File.Id, offsetOf(Word));
    if (!Unit.Macros.getIdentifierInfo(Word)->hadMacroDefinition() &&
        !Others.varies(Word, Where))
      return;
    size_t Last =
        wordAt(Code, Index + 1) == "(" ? partnerOf(Code, Index + 1) : Index;
    if (Last == Code.size())
      return;
    WordSpan Use = WordSpan(Code).slice(Index, Last - Index + 1);
    auto Add = [&](Words Text) {
      if (wordAt(Code, Last + 1) == ";")
        Text.push_back(";");
      Fit Fits = fitOf(Text);
      Fits.InExpression = Fits.Balanced;
      Result.Hidden.push_back({offsetOf(Word), offsetOf(Use.back()) + 1,
                               std::move(Text), nullptr, Fits});
    };
    auto Meanings = Others.otherMeanings(withoutSeenCalls(Use), Where);
    Result.Readable &= Meanings.has_value();
    for (Words &Each : Meanings.value_or(std::vector<Words>())) {
      Result.Readable &=
          wordAt(Code, Last + 1) == ";" || !changesVariable(Each);
      Add(std::move(Each));
    }

    // What a macro drops is often put back, so it counts as read.
    Words Dropped;
    if (Use.size() > 1)
      for (WordSpan Argument : splitArguments(Use.drop_front(2).drop_back()))
        if (llvm::none_of(Argument, [&](StringRef W) { return isSeen(W); }))
          for (StringRef Name : llvm::make_filter_range(Argument, isName))
            llvm::append_range(Dropped, Words{"(", "void", ")", Name, ";"});
    if (!Dropped.empty())
      Add(std::move(Dropped));
  }

  UnitView &Unit;
  Alternatives &Others;
  const Stmt &Body;
  const SourceFile &File;
  const unsigned Begin, End;
  /// The offsets at which the compiler saw something begin.
  std::set<unsigned> Seen;
  std::vector<const IfStmt *> Choices;
  /// The words of the branches that were compiled.
  Words Code;
  Variations Result;
};

} // namespace

const Branch *Variations::branchAt(unsigned Offset) const {
  for (const Branch *Each : llvm::reverse(Compiled))
    if (Each->Begin <= Offset && Offset <= Each->End)
      return Each;
  return nullptr;
}

Variations variationsIn(const FunctionDecl &Function, UnitView &Unit) {
  Variations Result = Scanner(Function, Unit).scan();
  SourceLocation Body = Function.getBody()->getBeginLoc();
  const SourceFile &File = Unit.fileOf(Body);
  if (&Unit.fileOf(Function.getBeginLoc()) != &File)
    return Result;
  bool Initializers = false;
  for (const RawToken &Token : File.tokensIn(
           Unit.offsetOf(Function.getBeginLoc()), Unit.offsetOf(Body))) {
    Initializers |= Token.Kind == tok::colon;
    Result.HeadVaries |=
        !Token.Directive.empty() ||
        (Initializers && Token.Kind == tok::raw_identifier &&
         Unit.alternatives().varies(wordOf(Token, File), Body));
  }
  return Result;
}

} // namespace mpilint::rewriter
