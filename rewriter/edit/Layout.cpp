#include "rewriter/edit/Layout.h"

#include "clang/AST/StmtOpenMP.h"

#include "clang/Lex/Lexer.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

bool isWritten(SourceLocation Where, const FlowGraph &Flow) {
  return Where.isFileID() &&
         Flow.Unit.Sources.getFileID(Where) == fileOf(Flow).Id;
}

ArrayRef<RawToken> tokensOf(const Stmt &Part, const FlowGraph &Flow) {
  return fileOf(Flow).tokensIn(Flow.Unit.offsetOf(Part.getBeginLoc()),
                               Flow.Unit.offsetOf(Part.getEndLoc()));
}

bool macroVariesResultType(const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  const SourceFile &File = fileOf(Flow);
  SourceLocation Body = Flow.Body.getBeginLoc();
  FunctionTypeLoc Head = Flow.Function.getFunctionTypeLoc();
  SourceRange Type =
      Head ? Head.getReturnLoc().getSourceRange() : SourceRange();
  return Type.isValid() &&
         llvm::any_of(File.tokensIn(Unit.offsetOf(Type.getBegin()),
                                    Unit.offsetOf(Type.getEnd()) + 1),
                      [&](const RawToken &Token) {
                        return Token.Kind == tok::raw_identifier &&
                               Unit.alternatives().varies(wordOf(Token, File),
                                                          Body);
                      });
}

/// Another configuration may give it members that cannot be moved.
bool membersVary(const CXXRecordDecl *Class, UnitView &Unit) {
  if (!Class || Unit.Sources.isInSystemHeader(Class->getLocation()))
    return false;
  auto Varies = [&](const auto &Part) {
    return membersVary(
        Part.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), Unit);
  };
  SourceRange Braces = Class->getBraceRange();
  return (Braces.isValid() && !Unit.fileOf(Braces.getBegin())
                                   .branchesIn(Unit.offsetOf(Braces.getBegin()),
                                               Unit.offsetOf(Braces.getEnd()))
                                   .empty()) ||
         llvm::any_of(Class->bases(), Varies) ||
         llvm::any_of(llvm::make_pointee_range(Class->fields()), Varies);
}

/// In another instantiation, the call that it returns may give nothing.
bool mayBeVoid(const ReturnStmt &Return, const FlowGraph &Flow) {
  const FunctionDecl *Pattern = Flow.Function.getTemplateInstantiationPattern();
  QualType Type = Pattern ? Pattern->getDeclaredReturnType() : QualType();
  const auto *Call = dyn_cast<CallExpr>(
      Return.getRetValue()->IgnoreImplicit()->IgnoreParens());
  return Pattern && Call &&
         (Type->getContainedAutoType() || Type->isDependentType()) &&
         !Flow.Unit.viewOf(*Call)->mpi();
}

/// Whether the value can be kept in a variable until the frees are done.
bool canHoldResult(const ReturnStmt &Return, const FlowGraph &Flow) {
  QualType Type = Flow.Function.getReturnType();
  const Expr *Value = Return.getRetValue();
  const auto *Binary =
      dyn_cast_or_null<BinaryOperator>(Value ? Value->IgnoreImplicit() : Value);
  if (!Value || (Binary && Binary->isCommaOp()) || Type->isReferenceType() ||
      !isWritten(Return.getReturnLoc(), Flow) || Flow.Varied.HeadVaries ||
      (macroVariesResultType(Flow) && macroOfResultType(Flow).empty()))
    return false;
  if (mayBeVoid(Return, Flow))
    return false;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return !Class ||
         (!Type.isConstQualified() && !membersVary(Class, Flow.Unit) &&
          (Class->hasSimpleMoveConstructor() ||
           llvm::any_of(Class->ctors(), [](const CXXConstructorDecl *Each) {
             return Each->isMoveConstructor() && !Each->isDeleted() &&
                    Each->getAccess() == AS_public;
           })));
}

/// Whether a statement at the offset would part a fall-through mark, an
/// attribute or a comment, from the label that must follow it.
bool followsFallThrough(unsigned Offset, const SourceFile &File) {
  const RawToken *Next = File.codeFrom(Offset), *Last = File.codeBefore(Offset);
  while (Next && (Next->Kind == tok::r_brace || Next->Kind == tok::semi))
    Next = File.codeFrom(Next->End);
  if (!Next || !Last ||
      (File.textOf(*Next) != "case" && File.textOf(*Next) != "default"))
    return false;
  // The free goes on the line after the last code.
  return llvm::any_of(
      File.tokensIn(Last->End, File.nextLine(Last->End).value_or(Offset)),
      [](const RawToken &Token) { return Token.Kind == tok::comment; });
}

bool endsInFallThrough(const Stmt *Part) {
  if (const auto *Marked = dyn_cast_or_null<AttributedStmt>(Part))
    return isa<NullStmt>(Marked->getSubStmt()) ||
           endsInFallThrough(Marked->getSubStmt());
  if (const auto *If = dyn_cast_or_null<IfStmt>(Part))
    return endsInFallThrough(If->getThen()) || endsInFallThrough(If->getElse());
  return isa_and_nonnull<CompoundStmt, LabelStmt, SwitchCase, DoStmt>(Part) &&
         !Part->children().empty() &&
         endsInFallThrough(isa<DoStmt>(Part)
                               ? cast<DoStmt>(Part)->getBody()
                               : llvm::to_vector(Part->children()).back());
}

} // namespace

const SourceFile &fileOf(const FlowGraph &Flow) {
  return Flow.Unit.fileOf(Flow.Body.getBeginLoc());
}

std::string macroOfResultType(const FlowGraph &Flow) {
  SourceRange Type = Flow.Function.getReturnTypeSourceRange();
  std::string Text = Type.getBegin().isMacroID() &&
                             Flow.Function.getReturnType()->isArithmeticType()
                         ? Flow.Unit.textOf(Type)
                         : "";
  return isName(Text) ? Text : "";
}

std::optional<unsigned> beginOf(const Stmt &Statement, const FlowGraph &Flow) {
  SourceLocation Where = Statement.getBeginLoc();
  if (Where.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(
          Where, Flow.Unit.Sources, Flow.Unit.Context.getLangOpts(), &Where))
    return std::nullopt;
  return isWritten(Where, Flow) ? std::optional(Flow.Unit.offsetOf(Where))
                                : std::nullopt;
}

std::optional<unsigned> endOf(const Stmt &Statement, const FlowGraph &Flow) {
  SourceLocation Where = Statement.getEndLoc();
  bool InMacro = Where.isMacroID();
  if ((InMacro && !Lexer::isAtEndOfMacroExpansion(
                      Where, Flow.Unit.Sources, Flow.Unit.Context.getLangOpts(),
                      &Where)) ||
      !isWritten(Where, Flow))
    return std::nullopt;
  const SourceFile &File = fileOf(Flow);
  const RawToken *Last = File.codeFrom(Flow.Unit.offsetOf(Where));
  if (!Last || Last->Begin != Flow.Unit.offsetOf(Where))
    return std::nullopt;
  const RawToken *Next = File.codeFrom(Last->End);
  if (Last->Kind != tok::semi && Next && Next->Kind == tok::semi)
    return Next->End;
  if (Last->Kind == tok::semi || Last->Kind == tok::r_brace ||
      (InMacro && !isa<Expr, ReturnStmt>(Statement)))
    return Last->End;
  return std::nullopt;
}

bool isBareBody(const Stmt &Statement, const FlowGraph &Flow) {
  return !isa<CompoundStmt, LabelStmt, SwitchCase>(Flow.parentOf(Statement));
}

static std::optional<unsigned> writableOffsetOf(Gap Room,
                                                const FlowGraph &Flow) {
  const Stmt &At = *Room.Of;
  for (const Stmt *Outer = &At; (Outer = Flow.parentOf(*Outer));)
    if (isa<OMPExecutableDirective, StmtExpr>(Outer))
      return std::nullopt;
  if (Room.Where == Side::End) {
    const auto &Block = cast<CompoundStmt>(At);
    if (!isWritten(Block.getRBracLoc(), Flow) ||
        isa_and_nonnull<SwitchStmt>(Flow.parentOf(At)))
      return std::nullopt;
    return Flow.Unit.offsetOf(Block.getRBracLoc());
  }
  if (Room.Where == Side::Else) {
    const Stmt &Then = *cast<IfStmt>(At).getThen();
    std::optional<unsigned> End = endOf(Then, Flow);
    const SourceFile &File = fileOf(Flow);
    // An else would go to any if at the end of the branch.
    bool Closed = isa<Expr, DoStmt>(Then)
                      ? End && File.nextLine(*End)
                      : isa<CompoundStmt>(Then) && Then.getEndLoc().isFileID();
    return Closed && End && isWritten(At.getBeginLoc(), Flow) &&
                   Flow.nodeOf({Side::Before, &Then}) &&
                   File.Text[*End - 1] ==
                       (isa<CompoundStmt>(Then) ? '}' : ';') &&
                   File.textOf(*File.codeFrom(*End)) != "else"
               ? End
               : std::nullopt;
  }
  if (!Flow.isStatement(At) || isa<LabelStmt, SwitchCase>(At) ||
      (Room.Where == Side::After && isa<AttributedStmt>(At)) ||
      (Room.Where == Side::Result &&
       !canHoldResult(cast<ReturnStmt>(At), Flow)))
    return std::nullopt;
  const Stmt *Parent = Flow.parentOf(At);
  while (isa<LabelStmt, SwitchCase>(Parent) &&
         isWritten(Parent->getBeginLoc(), Flow))
    Parent = Flow.parentOf(*Parent);
  if (!isWritten(Parent->getBeginLoc(), Flow))
    return std::nullopt;
  std::optional<unsigned> Begin = beginOf(At, Flow), End = endOf(At, Flow);
  if (!isa<CompoundStmt>(Parent)) {
    // Braces must enclose just this statement, in every configuration.
    const SourceFile &File = fileOf(Flow);
    unsigned Header = Flow.Unit.offsetOf(Parent->getBeginLoc());
    if (Parent != Flow.parentOf(At) || isa<CompoundStmt>(At) || !Begin ||
        !End ||
        (isa<IfStmt>(At) && isa<IfStmt>(Parent) &&
         cast<IfStmt>(Parent)->getElse() == &At) ||
        File.branchesAt(Header) != File.branchesAt(*Begin) ||
        File.branchesAt(Header) != File.branchesAt(*End))
      return std::nullopt;
  }
  if (Room.Where == Side::Result && !End)
    return std::nullopt;
  return Room.Where == Side::After ? End : Begin;
}

std::optional<unsigned> offsetOf(Gap Room, const FlowGraph &Flow) {
  std::optional<unsigned> Offset = writableOffsetOf(Room, Flow);
  if (Offset && Room.Where != Side::Before && Room.Where != Side::Result &&
      (endsInFallThrough(Room.Of) || followsFallThrough(*Offset, fileOf(Flow))))
    return std::nullopt;
  return Offset;
}

const Stmt *writtenStatementOf(const Stmt &Part, const FlowGraph &Flow) {
  const Stmt *Statement = Flow.statementOf(Part);
  while (Statement && Flow.parentOf(*Statement)->getBeginLoc().isMacroID())
    Statement = Flow.statementOf(*Flow.parentOf(*Statement));
  return Statement;
}

const Expr *testOfMacro(Gap Room, const FlowGraph &Flow) {
  const auto *If = dyn_cast_or_null<IfStmt>(Flow.parentOf(*Room.Of));
  if (Room.Where != Side::Before || !If || If->getThen() != Room.Of ||
      !If->getBeginLoc().isMacroID() || If->getInit() ||
      If->getConditionVariable())
    return nullptr;
  const Stmt *First = writtenStatementOf(*If, Flow);
  while (isa_and_nonnull<DoStmt, CompoundStmt>(First) &&
         !First->children().empty())
    First = *First->child_begin();
  return First == If ? If->getCond() : nullptr;
}

bool needsOwnBlock(const Stmt &Statement, const FlowGraph &Flow) {
  const LangOptions &Language = Flow.Unit.Context.getLangOpts();
  const Stmt *Parent = Flow.parentOf(Statement);
  if (!isa<CompoundStmt>(Parent) ||
      isa_and_nonnull<SwitchStmt>(Flow.parentOf(*Parent)))
    return true;
  if (Language.CPlusPlus)
    return Flow.hasLabels();
  return !Language.C99 ||
         llvm::any_of(
             Flow.Unit.Context.getDiagnostics().getDiagnosticOptions().Warnings,
             [](StringRef Flag) {
               return Flag.ends_with("declaration-after-statement") &&
                      !Flag.starts_with("no-");
             });
}

std::string unusedName(StringRef Base, const FlowGraph &Flow) {
  llvm::StringSet<> Taken;
  for (const RawToken &Token : tokensOf(Flow.Body, Flow))
    Taken.insert(fileOf(Flow).textOf(Token));
  for (const HiddenText &Each : Flow.Varied.Hidden)
    Taken.insert(Each.Text.begin(), Each.Text.end());
  for (const ParmVarDecl *Parameter : Flow.Function.parameters())
    Taken.insert(Parameter->getName());
  forEachWithin(&Flow.Body, [&](const Stmt &Part) {
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      Taken.insert(Reference->getDecl()->getNameAsString());
    if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
      for (const Decl *Each : Declares->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(Each))
          Taken.insert(Named->getNameAsString());
  });
  std::string Name = Base.str();
  for (int Number = 2;
       Taken.contains(Name) || Flow.Unit.Macros.isMacroDefined(Name); ++Number)
    Name = Base.str() + std::to_string(Number);
  return Name;
}

std::vector<const Branch *> branchesOnlyAt(unsigned Offset, unsigned Other,
                                           const SourceFile &File) {
  std::vector<const Branch *> Only = File.branchesAt(Offset);
  for (const Branch *Shared : File.branchesAt(Other))
    std::erase_if(Only, [&](const Branch *Each) {
      return Each->Directives == Shared->Directives;
    });
  return Only;
}

} // namespace mpilint::rewriter
