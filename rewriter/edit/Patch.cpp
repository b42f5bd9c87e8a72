#include "rewriter/edit/Patch.h"

#include "rewriter/edit/Layout.h"

#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

struct Line {
  unsigned Depth = 0;
  std::string Text;
};
using Lines = std::vector<Line>;

/// All that goes around one statement.
struct Surroundings {
  Lines Before, After;
  bool Declares = false;
  bool KeepsResult = false;
};

class Renderer {
public:
  explicit Renderer(const FlowGraph &Flow)
      : Flow(Flow), File(fileOf(Flow)), Step(indentStep()) {}

  void append(const Insertion &One, Lines &To) const {
    for (const Branch *Each : One.Under)
      for (StringRef Directive : Each->Directives)
        To.push_back({0, Directive.str()});
    unsigned Depth = 0;
    bool Braces = File.bracesEveryBody();
    for (const std::string &Header : llvm::drop_end(One.Lines)) {
      bool Attached = Braces && !File.breaksBeforeBraces();
      To.push_back({Depth, Attached ? Header + " {" : Header});
      if (Braces && !Attached)
        To.push_back({Depth, "{"});
      ++Depth;
    }
    To.push_back({Depth, One.Lines.back()});
    while (Braces && Depth > 0)
      To.push_back({--Depth, "}"});
    To.insert(To.end(), One.Under.size(), {0, "#endif"});
  }

  void atEnd(const CompoundStmt &Block, const Lines &Added) {
    unsigned Brace = Flow.Unit.offsetOf(Block.getRBracLoc());
    const RawToken &Last = *File.codeBefore(Brace);
    int Rank = -depthOf(Block) - 1;
    if (!File.startsLine(Brace))
      return put(Last.End, Rank,
                 spaceAfter(Block.body_back()) + inLine(Added, Brace) +
                     (Last.End == Brace ? " " : ""));
    bool Directives =
        llvm::any_of(File.tokensIn(Last.End, Brace), [](const RawToken &Token) {
          return !Token.Directive.empty();
        });
    unsigned At = File.lineStart(Brace);
    put(Directives ? At : File.nextLine(Last.End).value_or(At), Rank,
        asLines(Added, indentInside(Block), Brace));
  }

  void asElse(const IfStmt &If, Lines Added) {
    unsigned End = *endOf(*If.getThen(), Flow);
    StringRef Indent = File.indentAt(Flow.Unit.offsetOf(If.getBeginLoc()));
    for (Line &Each : Added)
      ++Each.Depth;
    if (File.breaksBeforeBraces())
      Added.insert(Added.begin(), {{0, "else"}, {0, "{"}});
    else
      Added.insert(Added.begin(), {0, "else {"});
    Added.push_back({0, "}"});
    std::string Text = asLines(Added, Indent, End);
    std::optional<unsigned> Next = File.nextLine(End);
    if (Next && (File.breaksBeforeBraces() || !isa<CompoundStmt>(If.getThen())))
      put(*Next, -depthOf(If) - 1, Text);
    else
      put(End, -depthOf(If) - 1, " " + StringRef(Text).trim().str());
  }

  void around(const Stmt &Statement, Surroundings Added) {
    unsigned Begin = Flow.Unit.offsetOf(Statement.getBeginLoc());
    std::optional<unsigned> End = endOf(Statement, Flow);
    int Rank = depthOf(Statement);
    bool Bare = isBareBody(Statement, Flow);
    bool Block = !Bare && Added.Declares && needsOwnBlock(Statement, Flow);
    std::optional<unsigned> Next = End ? File.nextLine(*End) : std::nullopt;
    std::string Indent = File.indentAt(Begin).str();
    bool OwnLines = File.startsLine(Begin);

    if (Added.KeepsResult)
      keepResult(Begin, Added.After, Rank + 2);
    if (Bare && Next) {
      Indent = encloseBody(Statement, Begin, *Next, Added.Before);
      OwnLines = true;
    } else if (Block && Next && OwnLines) {
      put(File.headingStart(Begin), Rank, asLines({{0, "{"}}, Indent, Begin));
      put(*Next, 1 - Rank, asLines({{0, "}"}}, Indent, Begin));
      for (const RawToken &Token : File.tokensIn(Begin, *End))
        if (File.startsLine(Token.Begin) && Token.isCode())
          put(File.lineStart(Token.Begin), Rank + 1, Step);
      Indent += Step;
    } else if (Bare || Block) {
      Added.Before.insert(Added.Before.begin(), {0, "{"});
      Added.After.push_back({0, "}"});
      OwnLines = false;
    }

    if (!Added.Before.empty() && OwnLines)
      put(File.headingStart(Begin), Rank, asLines(Added.Before, Indent, Begin));
    else if (!Added.Before.empty())
      put(Begin, Rank, inLine(Added.Before, Begin) + " ");

    if (!Added.After.empty() && Next && OwnLines)
      put(*Next, -Rank, asLines(Added.After, Indent, Begin));
    else if (!Added.After.empty())
      put(*End, -Rank, spaceAfter(&Statement) + inLine(Added.After, Begin));
  }

  std::vector<report::Edit> finish(const std::set<report::Edit> &Others) {
    llvm::stable_sort(Pieces, [](const Piece &A, const Piece &B) {
      return std::tie(A.Change.Offset, A.Rank) <
             std::tie(B.Change.Offset, B.Rank);
    });
    std::vector<report::Edit> All;
    for (const Piece &Each : Pieces) {
      if (All.empty() || All.back().Offset != Each.Change.Offset)
        All.push_back({File.Path, Each.Change.Offset});
      All.back().Length += Each.Change.Length;
      All.back().Text += Each.Change.Text;
    }
    llvm::append_range(All, Others);
    llvm::sort(All);
    return All;
  }

private:
  /// At one offset, what closes inner statements comes before what opens them.
  struct Piece {
    report::Edit Change;
    int Rank;
  };

  void put(unsigned Offset, int Rank, std::string Text, unsigned Length = 0) {
    Pieces.push_back({{File.Path, Offset, Length, std::move(Text)}, Rank});
  }

  /// Leaves room for the ranks that one statement uses.
  int depthOf(const Stmt &Statement) const {
    int Depth = 0;
    for (const Stmt *Outer = &Statement; Outer; Outer = Flow.parentOf(*Outer))
      Depth += 4;
    return Depth;
  }

  /// Puts braces around the body of a branch or loop, and gives its indent.
  std::string encloseBody(const Stmt &Body, unsigned Begin, unsigned Next,
                          Lines &Before) {
    const RawToken &Header = *File.codeBefore(Begin);
    const Stmt &Parent = *Flow.parentOf(Body);
    StringRef Outer = File.indentAt(
        Header.Kind == tok::r_paren ? Flow.Unit.offsetOf(Parent.getBeginLoc())
                                    : Header.Begin);
    std::string Newline = File.lineEndAt(Begin).str();
    std::string Open =
        File.breaksBeforeBraces() ? Newline + Outer.str() + "{" : " {";
    int Rank = depthOf(Body);
    std::string Indent = File.indentAt(Begin).str();
    if (File.startsLine(Begin) && File.breaksBeforeBraces()) {
      put(File.nextLine(Header.End).value_or(File.lineStart(Begin)), Rank - 1,
          asLines({{0, "{"}}, Outer, Begin));
    } else if (File.startsLine(Begin)) {
      put(Header.End, Rank - 1, Open);
    } else {
      Indent = Outer.str() + Step;
      unsigned From = File.Text.take_front(Begin).rtrim(" \t").size();
      put(From, Rank,
          Open + Newline + asLines(std::exchange(Before, {}), Indent, Begin) +
              Indent,
          Begin - From);
    }
    const RawToken &Follows = *File.codeFrom(Next);
    const auto *If = dyn_cast<IfStmt>(&Parent);
    bool Continues =
        isa<DoStmt>(Parent) || (If && If->getElse() && If->getThen() == &Body);
    if (Continues && !File.breaksBeforeBraces() &&
        File.Text.slice(Next, Follows.Begin) == Outer && !Outer.empty())
      put(Follows.Begin, 1 - Rank, "} ");
    else
      put(Next, 1 - Rank, asLines({{0, "}"}}, Outer, Begin));
    return Indent;
  }

  void keepResult(unsigned Begin, Lines &After, int Rank) {
    const RawToken &Keyword = *File.codeFrom(Begin);
    unsigned Value = File.Text.find_first_not_of(" \t", Keyword.End);
    std::string Name = unusedName("result", Flow), Declaration;
    const FunctionDecl *Pattern =
        Flow.Function.getTemplateInstantiationPattern();
    QualType Type =
        (Pattern ? Pattern : &Flow.Function)->getDeclaredReturnType();
    if (Flow.Function.getReturnType()->isVoidType()) {
      Name.clear();
    } else {
      llvm::raw_string_ostream Out(Declaration);
      if (Type->getContainedAutoType() ||
          (isLambdaCallOperator(&Flow.Function) && Type->isDependentType()))
        Out << "auto " << Name;
      else if (std::string Macro = macroOfResultType(Flow); !Macro.empty())
        Out << Macro << " " << Name;
      else
        Type.print(Out, Flow.Unit.Context.getPrintingPolicy(), Name);
      Out << " = ";
    }
    put(Begin, Rank, Declaration, Value - Begin);
    After.push_back({0, Name.empty() ? "return;" : "return " + Name + ";"});
  }

  std::string asLines(const Lines &Added, StringRef Indent,
                      unsigned Near) const {
    std::string Text;
    for (const Line &Each : Added) {
      for (unsigned Level = 0; Level <= Each.Depth && Each.Text[0] != '#';
           ++Level)
        Text += Level == 0 ? Indent : Step;
      Text += Each.Text;
      Text += File.lineEndAt(Near);
    }
    return Text;
  }

  /// On the line of a body without braces, more code would look like its part.
  std::string spaceAfter(const Stmt *Statement) const {
    while (isa_and_nonnull<LabelStmt, SwitchCase>(Statement))
      Statement = llvm::to_vector(Statement->children()).back();
    if (!isa_and_nonnull<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt>(
            Statement) ||
        Statement->getBeginLoc().isMacroID() ||
        File.Text[Flow.Unit.offsetOf(Statement->getEndLoc())] == '}')
      return " ";
    unsigned Begin = Flow.Unit.offsetOf(Statement->getBeginLoc());
    return (File.lineEndAt(Begin) + File.indentAt(Begin)).str();
  }

  std::string inLine(const Lines &Added, unsigned Near) const {
    std::vector<std::string> Parts;
    std::string Newline = File.lineEndAt(Near).str();
    // Without braces, what follows on the line would look guarded too.
    unsigned Opened = 0;
    for (auto [Index, Each] : llvm::enumerate(Added)) {
      Parts.push_back(Each.Text[0] == '#' ? Newline + Each.Text + Newline
                                          : Each.Text);
      if (Index + 1 < Added.size() && Added[Index + 1].Depth > Each.Depth) {
        if (!Each.Text.ends_with('{')) {
          Parts.emplace_back("{");
          ++Opened;
        }
      } else {
        Parts.insert(Parts.end(), std::exchange(Opened, 0), "}");
      }
    }
    return llvm::join(Parts, " ");
  }

  std::optional<StringRef> lastIndentIn(const CompoundStmt &Block) const {
    for (const Stmt *Each : llvm::reverse(Block.body())) {
      while (isa<LabelStmt, SwitchCase>(Each))
        Each = llvm::to_vector(Each->children()).back();
      std::optional<unsigned> Begin = beginOf(*Each, Flow);
      if (Begin && File.startsLine(*Begin) && File.Text[*Begin] != '#')
        return File.indentAt(*Begin);
    }
    return std::nullopt;
  }

  StringRef closingIndent(const CompoundStmt &Block) const {
    return File.indentAt(Flow.Unit.offsetOf(Block.getRBracLoc()));
  }

  std::string indentInside(const CompoundStmt &Block) const {
    std::optional<StringRef> Indent = lastIndentIn(Block);
    return Indent ? Indent->str() : closingIndent(Block).str() + Step;
  }

  std::string indentStep() const {
    std::string Found;
    auto Measure = [&](const Stmt &Part) {
      const auto *Block = dyn_cast<CompoundStmt>(&Part);
      if (!Found.empty() || !Block || !beginOf(*Block, Flow) ||
          Block->getRBracLoc().isMacroID())
        return;
      if (std::optional<StringRef> Inner = lastIndentIn(*Block);
          Inner && Inner->consume_front(closingIndent(*Block)))
        Found = *Inner;
    };
    Measure(Flow.Body);
    if (Found.empty())
      forEachWithin(&Flow.Body, Measure);
    return Found.empty() ? "  " : Found;
  }

  const FlowGraph &Flow;
  const SourceFile &File;
  const std::string Step;
  std::vector<Piece> Pieces;
};

} // namespace

void Patch::add(const Patch &Other) {
  llvm::append_range(Insertions, Other.Insertions);
  Edits.insert(Other.Edits.begin(), Other.Edits.end());
}

std::vector<report::Edit> render(const Patch &Changes, const FlowGraph &Flow) {
  std::vector<Insertion> Sorted = Changes.Insertions;
  for (Insertion &Each : Sorted)
    if (Each.MayFollowResult &&
        llvm::any_of(Changes.Insertions, [&](const Insertion &Other) {
          return Other.Room == Gap{Side::Result, Each.Room.Of};
        }))
      Each.Room.Where = Side::Result;
  llvm::stable_sort(Sorted, [](const Insertion &A, const Insertion &B) {
    return std::tie(A.Declares, B.Order) < std::tie(B.Declares, A.Order);
  });

  Renderer Writer(Flow);
  llvm::MapVector<const Stmt *, Lines> Ends;
  llvm::MapVector<const Stmt *, Surroundings> Statements;
  for (const Insertion &Each : Sorted) {
    if (Each.Room.Where == Side::End || Each.Room.Where == Side::Else) {
      Writer.append(Each, Ends[Each.Room.Of]);
      continue;
    }
    Surroundings &Added = Statements[Each.Room.Of];
    Writer.append(Each,
                  Each.Room.Where == Side::Before ? Added.Before : Added.After);
    Added.KeepsResult |= Each.Room.Where == Side::Result;
    Added.Declares |=
        Each.Declares ||
        (Added.KeepsResult && !Flow.Function.getReturnType()->isVoidType());
  }
  for (const auto &[Statement, Added] : Statements)
    Writer.around(*Statement, Added);
  for (const auto &[Statement, Added] : Ends)
    if (const auto *If = dyn_cast<IfStmt>(Statement))
      Writer.asElse(*If, Added);
    else
      Writer.atEnd(*cast<CompoundStmt>(Statement), Added);
  return Writer.finish(Changes.Edits);
}

} // namespace mpilint::rewriter
