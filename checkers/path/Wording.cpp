#include "checkers/path/Wording.h"

#include "clang/AST/ParentMap.h"
#include "clang/Lex/Lexer.h"

namespace mpilint::path {
namespace {

/// The last assumptions before a defect are the ones that explain it.
constexpr unsigned MostAssumptions = 6;
constexpr unsigned LongestQuote = 60;

/// The analyzer sees a condition without the parentheses that a macro such as
/// `S_ISDIR` puts around it, and only with them is it the text in the file.
const Expr &asWritten(const Expr &Condition, const ParentMap &Parents,
                      const ASTContext &Context) {
  for (const Stmt *Outer = &Condition;
       Outer == &Condition ||
       isa_and_nonnull<ParenExpr, ImplicitCastExpr>(Outer);
       Outer = Parents.getParent(Outer))
    if (Lexer::makeFileCharRange(
            CharSourceRange::getTokenRange(Outer->getSourceRange()),
            Context.getSourceManager(), Context.getLangOpts())
            .isValid())
      return *cast<Expr>(Outer);
  return Condition;
}

} // namespace

std::string describe(model::HandleKind Kind, StringRef Name) {
  std::string Noun(model::traitsOf(Kind).Noun);
  if (!Name.empty())
    return Noun + " '" + Name.str() + "'";
  return "the " + Noun;
}

report::Location Wording::locate(const Step &Taken) const {
  return locate(Taken.At ? Taken.At->getBeginLoc()
                         : Taken.Frame->getDecl()->getEndLoc());
}

std::string Wording::spell(const Expr &Value) const {
  const SourceManager &Sources = Context.getSourceManager();
  std::string Text = Lexer::getSourceText(
                         CharSourceRange::getTokenRange(Value.getSourceRange()),
                         Sources, Context.getLangOpts())
                         .str();
  // In the body of a macro, there is no one stretch of source to quote.
  bool IsWholeMacro = Sources.isMacroBodyExpansion(Value.getExprLoc());
  if (Text.empty() || (IsWholeMacro && isa<DeclRefExpr>(Value))) {
    Text.clear();
    llvm::raw_string_ostream Out(Text);
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressImplicitBase = true;
    Value.printPretty(Out, nullptr, Policy);
  }
  SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words);
  return llvm::join(Words, " ");
}

std::string Wording::nameOf(const Expr *Argument) const {
  if (!Argument)
    return "";
  const Expr *Core = Argument->IgnoreParenCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Core);
      Address && Address->getOpcode() == UO_AddrOf)
    return spell(*Address->getSubExpr()->IgnoreParens());
  QualType Type = Core->getType();
  bool PointsToHandle =
      Type->isPointerType() && facts::handleKindOf(Type->getPointeeType());
  if (const auto *Sum = dyn_cast<BinaryOperator>(Core);
      Sum && PointsToHandle && Sum->getOpcode() == BO_Add)
    return spell(*Sum->getLHS()) + "[" + spell(*Sum->getRHS()) + "]";
  return (PointsToHandle ? "*" : "") + spell(*Core);
}

std::string Wording::nameOf(const Creation &Made) const {
  if (Made.Argument)
    return nameOf(Made.Argument);
  const Stmt *User =
      Made.Frame->getParentMap().getParentIgnoreParenCasts(Made.Call);
  if (const auto *Assignment = dyn_cast_or_null<BinaryOperator>(User);
      Assignment && Assignment->getOpcode() == BO_Assign)
    return spell(*Assignment->getLHS());
  if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(User))
    for (const Decl *Each : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each);
          Variable && Variable->hasInit() &&
          Variable->getInit()->IgnoreParenCasts() == Made.Call)
        return Variable->getNameAsString();
  return "";
}

void Wording::addAssumptions(std::vector<report::Note> &Notes,
                             const Step *After, const Step *UpTo) const {
  std::vector<report::Note> Backwards;
  for (const Step *Past = UpTo;
       Past && Past != After && Backwards.size() < MostAssumptions;
       Past = Past->Previous) {
    std::string Message;
    if (Past->What == Step::AssumesFailure) {
      Message = "assuming that this call fails";
    } else if (Past->What == Step::AssumesPending) {
      Message = "assuming that this call completes nothing";
    } else if (Past->isAssumption()) {
      std::string Text = spell(asWritten(*cast<Expr>(Past->At),
                                         Past->Frame->getParentMap(), Context));
      if (isa_and_nonnull<CXXForRangeStmt>(
              Past->Frame->getParentMap().getParent(Past->At)))
        Message = Past->What == Step::AssumesTrue
                      ? "assuming that the loop has another element"
                      : "assuming that the loop has no more elements";
      else
        Message = llvm::formatv("assuming that {0} is {1}",
                                Text.size() > LongestQuote ? "this condition"
                                                           : "'" + Text + "'",
                                Past->What == Step::AssumesTrue);
    } else {
      continue;
    }
    // Of the passes of a loop, the last one is enough.
    report::Location Where = locate(*Past);
    if (llvm::none_of(Backwards,
                      [&](auto &Note) { return Note.Where == Where; }))
      Backwards.push_back({Where, Message});
  }
  Notes.insert(Notes.end(), Backwards.rbegin(), Backwards.rend());
}

} // namespace mpilint::path
