#include "rewriter/edit/Spelling.h"

#include "rewriter/edit/Layout.h"
#include "rewriter/edit/QuietCheck.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/Conduct.h"

#include "clang/Lex/Lexer.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Whether the name, at that place, is Frees or only passes its argument on.
bool standsFor(StringRef Name, const model::Call &Frees, SourceLocation Where,
               UnitView &Unit) {
  IdentifierInfo *Word = Unit.Macros.getIdentifierInfo(Name);
  if (const MacroInfo *Macro =
          Unit.Macros.getMacroDefinitionAtLoc(Word, Where).getMacroInfo())
    return Macro->isObjectLike() && Macro->getNumTokens() == 1 &&
           Macro->tokens()[0].getIdentifierInfo() &&
           model::findCall(Macro->tokens()[0].getIdentifierInfo()->getName()) ==
               &Frees;
  return model::findCall(Name) == &Frees;
}

size_t sharedPrefix(StringRef A, StringRef B) {
  return std::mismatch(A.begin(), A.end(), B.begin(), B.end()).first -
         A.begin();
}

/// The wrapper of Frees whose name is most like that of the example's wrapper.
const FunctionDecl *wrapperLike(const FunctionDecl &Example,
                                const model::Call &Frees, SourceLocation Where,
                                UnitView &Unit) {
  const FunctionDecl *Best = nullptr;
  size_t Longest = 0;
  for (const Decl *Each : Example.getDeclContext()->noload_decls()) {
    const auto *Candidate = dyn_cast<FunctionDecl>(Each);
    if (!Candidate || !Candidate->getIdentifier() ||
        Candidate->getNumParams() != 1 || isa<CXXMethodDecl>(Candidate) ||
        Candidate->hasAttr<WarnUnusedResultAttr>() ||
        Candidate->hasAttr<DeprecatedAttr>())
      continue;
    size_t Shared = 1 + sharedPrefix(Candidate->getName(), Example.getName());
    if (Shared > Longest && !facts::mpiCallOf(*Candidate) &&
        Unit.viewOf(*Candidate).mpi() == &Frees &&
        Candidate->getParamDecl(0)->getType()->isPointerType() &&
        !Unit.conduct()
             .resolve(Activity{.Callees = {Unit.conduct().name(*Candidate)}})
             .Writes &&
        Unit.Sources.isBeforeInTranslationUnit(Candidate->getLocation(),
                                               Where)) {
      Best = Candidate;
      Longest = Shared;
    }
  }
  return Best;
}

std::string calleeLike(const CallExpr &Example, const model::Call &Frees,
                       const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  CallView View = *Unit.viewOf(Example);
  std::string Written = Unit.textOf(Example.getCallee()->getSourceRange());
  SourceLocation Where = Flow.Body.getBeginLoc();
  if (!View.mpi() || Written.empty())
    return std::string(Frees.Name);
  // PMPI_Type_vector, or a macro such as hypre_MPI_Type_vector.
  if (size_t At = Written.find(View.mpi()->Name); At != std::string::npos) {
    std::string Same = Written.substr(0, At) + std::string(Frees.Name);
    if (standsFor(Same, Frees, Where, Unit))
      return Same;
  }
  if (View.From != facts::Origin::Mpi && View.Callee->getIdentifier() &&
      StringRef(Written).ends_with(View.Callee->getName()))
    if (const FunctionDecl *Wrapper =
            wrapperLike(*View.Callee, Frees, Where, Unit);
        Wrapper &&
        Wrapper->getCanonicalDecl() != Flow.Function.getCanonicalDecl())
      return (StringRef(Written).drop_back(View.Callee->getName().size()) +
              Wrapper->getName())
          .str();
  return std::string(Frees.Name);
}

/// Whether the check around the example does nothing in the new gap but report
/// a failure of the call.
bool meansTheSame(const Stmt &Check, const CallExpr &Example, Gap Room,
                  const FlowGraph &Flow) {
  bool Same = true;
  // An error return may not take the place of the one that is under way.
  const Stmt *Block =
      Room.Where == Side::End ? Room.Of : Flow.parentOf(*Room.Of);
  bool OnMainPath = Room.Where != Side::Result && !Flow.hasLabels() &&
                    Flow.isWithin(&Check, *Block);
  forEachWithin(&Check, [&](const Stmt &Part) {
    if (Flow.isWithin(&Part, Example))
      return;
    const auto *Call = dyn_cast<CallExpr>(&Part);
    const VarDecl *Outer =
        isa<DeclRefExpr>(Part) ? variableOf(cast<Expr>(&Part)) : nullptr;
    if (isa<GotoStmt, BreakStmt, ContinueStmt, LabelStmt>(Part) ||
        (isa<ReturnStmt, CXXThrowExpr>(Part) && !OnMainPath) ||
        (Call && Call->getDirectCallee() == Example.getDirectCallee()))
      Same = false;
    if (Outer && Outer->isLocalVarDeclOrParm() &&
        !Flow.isWithin(&Flow.scopeOf(*Outer), Check))
      Same = false;
  });
  const auto *Function = dyn_cast<CallExpr>(&Check);
  return Same &&
         (Check.getBeginLoc().isMacroID() ||
          (Function && Function->getType()->isVoidType())) &&
         isQuietOnSuccess(Check, Example, Flow);
}

/// `CHECK(example, "text");` with another call in it.
std::string checkLike(const CallExpr &Example, const model::Call &Frees,
                      StringRef Call, Gap Room, const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  const SourceFile &File = fileOf(Flow);
  const Stmt *Check = writtenStatementOf(Example, Flow);
  const model::Call *Mpi = Unit.viewOf(Example)->mpi();
  CharSourceRange Inner = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Example.getSourceRange()), Unit.Sources,
      Unit.Context.getLangOpts());
  if (!Check || Check == &Example || !Mpi || Inner.isInvalid())
    return {};
  std::optional<unsigned> Begin = beginOf(*Check, Flow),
                          End = endOf(*Check, Flow);
  if (!Begin || !End || !meansTheSame(*Check, Example, Room, Flow))
    return {};
  unsigned From = Unit.offsetOf(Inner.getBegin()),
           To = Unit.offsetOf(Inner.getEnd());
  std::string Text;
  unsigned Last = *Begin;
  bool InArguments = false;
  for (const RawToken &Token : File.tokensIn(*Begin, *End)) {
    bool Spaced = std::exchange(Last, Token.End) != Token.Begin;
    StringRef Word = File.textOf(Token);
    if (Token.Kind == tok::comment ||
        (From < Token.Begin && Token.Begin < To) ||
        (Token.Kind == tok::string_literal && Text.ends_with('"')))
      continue;
    if (Spaced && (!Text.ends_with('(') || !File.startsLine(Token.Begin)))
      Text += ' ';
    if (Token.Begin == From) {
      Text += Call;
    } else if (Token.Kind == tok::string_literal) {
      auto [Head, Tail] = Word.split(Mpi->Name);
      Text += Head == Word ? "\"" + std::string(Frees.Name) + " failed\""
                           : (Head + StringRef(Frees.Name) + Tail).str();
    } else if (!Token.isCode() || Token.Kind == tok::numeric_constant ||
               (InArguments && Token.Kind == tok::raw_identifier &&
                !Word.starts_with("__"))) {
      return {};
    } else {
      Text += Word;
    }
    InArguments |= Token.Kind == tok::l_paren;
  }
  if (From == *Begin)
    return {};
  return Text.ends_with(';') ? Text : Text + ";";
}

} // namespace

std::string spellFree(const model::Call &Frees, StringRef Name,
                      const CallExpr *Example, Gap Room,
                      const FlowGraph &Flow) {
  std::string Argument = (Frees.Parameters[0].Indirect ? "&" : "") + Name.str();
  if (!Example)
    return std::string(Frees.Name) + "(" + Argument + ");";
  std::string Written = Flow.Unit.textOf(Example->getSourceRange());
  StringRef Callee = StringRef(Written).split('(').first;
  const char *Pad = Written.ends_with(" )") ? " " : "";
  std::string Call = calleeLike(*Example, Frees, Flow) +
                     (Callee.ends_with(" ") ? " (" : "(") + Pad + Argument +
                     Pad + ")";
  std::string Checked = checkLike(*Example, Frees, Call, Room, Flow);
  return Checked.empty() ? Call + ";" : Checked;
}

bool hasStandIn(const model::Call &Frees, const CallExpr *Example,
                const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  std::string Callee = calleeLike(*Example, Frees, Flow);
  return Unit.alternatives().hasStandIn(Callee) ||
         llvm::any_of(Unit.lookUp(Callee), [&](const NamedDecl *Each) {
           const auto *Wrapper = dyn_cast<FunctionDecl>(Each);
           return Wrapper && !facts::mpiCallOf(*Wrapper) &&
                  Unit.conduct().fateOf(*Wrapper, 0).Bits & Fate::Stubbed;
         });
}

std::string spellConstant(const model::Constant &Named, UnitView &Unit) {
  if (&Named != nullOf(model::HandleKind::Memory))
    return std::string(Named.Name);
  return Unit.Context.getLangOpts().CPlusPlus11   ? "nullptr"
         : Unit.Macros.isMacroDefined(Named.Name) ? "NULL"
                                                  : "0";
}

void addGuard(const Guard &When, StringRef Name, const FlowGraph &Flow,
              Code &Lines) {
  std::vector<std::string> Tests;
  for (const model::Constant *Named : When.Excluded)
    Tests.push_back(Name.str() + " != " + spellConstant(*Named, Flow.Unit));
  Tests.insert(When.ValueFirst ? Tests.end() : Tests.begin(),
               When.Conditions.begin(), When.Conditions.end());
  if (!Tests.empty())
    Lines.push_back(fileOf(Flow).opening("if") + llvm::join(Tests, " && ") +
                    ")");
}

} // namespace mpilint::rewriter
