#include "rewriter/UnitView.h"

#include "checkers/facts/lower/Getters.h"
#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/Conduct.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace mpilint::rewriter {

const Expr *CallView::argumentOf(const link::Effect &One) const {
  auto Index = static_cast<size_t>(One.On.Argument);
  return Index < Arguments.size() ? Arguments[Index] : nullptr;
}

const link::Effect *CallView::pendingOn() const {
  using enum model::HandleKind;
  const link::Effect *Found = nullptr;
  for (const link::Effect &One : effects()) {
    if (One.Kind == Request && One.Does == link::Action::Creates)
      return &One;
    // File access that gives no status has only begun.
    if (One.Kind == Window ||
        (One.Kind == File && mpi() && !mpi()->find("status")))
      Found = &One;
  }
  return Found;
}

static StringRef libraryNameOf(const CallView &Call) {
  return Call.From == facts::Origin::Inert && Call.Callee->getIdentifier()
             ? Call.Callee->getName()
             : "";
}

model::LibraryRole CallView::libraryRole() const {
  return model::libraryRoleOf(libraryNameOf(*this));
}

bool CallView::keepsNoPointer() const {
  return model::keepsNoPointer(libraryNameOf(*this));
}

bool endsMpi(const model::Call &Mpi) {
  return Mpi.Phase == model::Lifecycle::Finalizes || model::endsSession(Mpi);
}

bool isJump(const Stmt &Part) {
  return isa<ReturnStmt, GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt,
             CXXThrowExpr>(Part);
}

void forEachWithin(const Stmt *Root,
                   llvm::function_ref<void(const Stmt &)> Visit) {
  SmallVector<const Stmt *> Pending = {Root};
  while (!Pending.empty()) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next)
      continue;
    Visit(*Next);
    size_t First = Pending.size();
    llvm::append_range(Pending, Next->children());
    if (const auto *Region = dyn_cast<CapturedStmt>(Next))
      Pending.push_back(Region->getCapturedStmt());
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

bool anyWithin(const Stmt *Root, llvm::function_ref<bool(const Stmt &)> Test) {
  bool Found = false;
  forEachWithin(Root, [&](const Stmt &Part) { Found = Found || Test(Part); });
  return Found;
}

UnitView::UnitView(ASTContext &Context, Preprocessor &Macros,
                   const link::Summaries &Callees, const WholeProgram &Program)
    : Context(Context), Sources(Context.getSourceManager()), Macros(Macros),
      Callees(Callees), Program(Program), Names(Context),
      Calls(std::make_unique<Conduct>(*this, Program)) {}

UnitView::~UnitView() = default;

Alternatives &UnitView::alternatives() {
  if (!Others)
    Others = std::make_unique<Alternatives>(*this);
  return *Others;
}

std::vector<const NamedDecl *> UnitView::lookUp(StringRef Word,
                                                const FunctionDecl *In) const {
  DeclarationName Name = Macros.getIdentifierInfo(Word);
  std::vector<const NamedDecl *> Found;
  const DeclContext *Scope = Context.getTranslationUnitDecl();
  for (Scope = In ? In : Scope; Scope; Scope = Scope->getParent())
    if (Scope->isFunctionOrMethod()) {
      for (const Decl *Each : Scope->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(Each);
            Named && Named->getDeclName() == Name)
          Found.push_back(Named);
    } else if (!Scope->isTransparentContext()) {
      for (const NamedDecl *Each : Scope->lookup(Name))
        Found.push_back(Each->getUnderlyingDecl());
    }
  return Found;
}

bool UnitView::isKeyword(StringRef Word) const {
  return Macros.getIdentifierInfo(Word)->getTokenID() != tok::identifier;
}

static bool canDecideType(const Decl &Declared) {
  if (const auto *Variable = dyn_cast<VarDecl>(&Declared))
    return Variable->getType().isConstQualified() && Variable->hasInit() &&
           Variable->getType()->isIntegralOrEnumerationType();
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Declared))
    return Class->isThisDeclarationADefinition();
  return isa<TypedefNameDecl, NamespaceAliasDecl, UsingDecl,
             TypeAliasTemplateDecl, EnumConstantDecl>(Declared);
}

void UnitView::collect() {
  if (std::exchange(Collected, true))
    return;
  llvm::SetVector<const Decl *> Seen;
  auto Add = [&](const Decl *Next) {
    if (Next && !Sources.isInSystemHeader(Next->getLocation()))
      Seen.insert(Next);
  };
  llvm::for_each(Context.getTraversalScope(),
                 [&](const Decl *Top) { Seen.insert(Top); });
  for (size_t Index = 0; Index < Seen.size(); ++Index) {
    const Decl *Next = Seen[Index];
    const Stmt *Code = nullptr;
    if (canDecideType(*Next) && !Sources.isInSystemHeader(Next->getLocation()))
      TypeParts[cast<NamedDecl>(Next)->getNameAsString()].push_back(Next);
    if (const auto *Class = dyn_cast<ClassTemplateDecl>(Next)) {
      llvm::for_each(Class->specializations(), Add);
    } else if (const auto *Generic = dyn_cast<FunctionTemplateDecl>(Next)) {
      llvm::for_each(Generic->specializations(), Add);
    } else if (const auto *Friend = dyn_cast<FriendDecl>(Next)) {
      Add(Friend->getFriendDecl());
    } else if (const auto *Function = dyn_cast<FunctionDecl>(Next)) {
      if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
          !Function->isTemplated() && !Function->isInvalidDecl()) {
        Definitions.push_back(Function);
        Code = Function->getBody();
      }
    } else if (const auto *Variable = dyn_cast<VarDecl>(Next)) {
      if (Variable->hasGlobalStorage() && !Variable->isTemplated()) {
        Globals.push_back(Variable);
        Code = Variable->getInit();
      }
    } else if (const auto *Scope = dyn_cast<DeclContext>(Next)) {
      llvm::for_each(Scope->decls(), Add);
    }
    forEachWithin(Code, [&](const Stmt &Part) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(&Part))
        Add(Lambda->getLambdaClass());
      else if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
        llvm::for_each(Declares->decls(), Add);
    });
  }
}

ArrayRef<const FunctionDecl *> UnitView::definitions() {
  collect();
  return Definitions;
}

ArrayRef<const VarDecl *> UnitView::globals() {
  collect();
  return Globals;
}

ArrayRef<const Decl *> UnitView::typePartsNamed(StringRef Name) {
  collect();
  auto Found = TypeParts.find(Name);
  if (Found == TypeParts.end())
    return {};
  return Found->second;
}

CallView UnitView::viewOf(const FunctionDecl &Callee) {
  CallView View{&Callee, Callees.effectsOf(Names.symbolOf(Callee)),
                Names.originOf(Callee)};
  if (View.Effects && View.Effects->ByConvention)
    View.Effects = nullptr;
  if (!View.Effects && (Callee.isTrivial() || Callee.isImplicit()))
    View.From = View.From == facts::Origin::Program ? facts::Origin::Standard
                                                    : View.From;
  return View;
}

std::optional<CallView> UnitView::viewOf(const Stmt &Call) {
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Call)) {
    CallView View = viewOf(*Construct->getConstructor());
    View.Arguments.push_back(nullptr);
    llvm::append_range(View.Arguments, Construct->arguments());
    return View;
  }
  const auto *Plain = dyn_cast<CallExpr>(&Call);
  if (!Plain)
    return std::nullopt;
  const FunctionDecl *Callee = Plain->getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  CallView View = Callee ? viewOf(*Callee) : CallView();
  if (Method && Method->isVirtual() && View.From == facts::Origin::Program)
    View.Effects = nullptr;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Plain))
    View.Arguments.push_back(Member->getImplicitObjectArgument());
  llvm::append_range(View.Arguments, Plain->arguments());
  return View;
}

bool UnitView::onlyReads(const Expr &Value) {
  return facts::onlyReads(Value, Context, [&](const FunctionDecl &Callee) {
    const link::CallEffects *Effects = viewOf(Callee).Effects;
    return Effects ? Effects->Getter : facts::isGetter(Callee);
  });
}

const SourceFile &UnitView::fileOf(SourceLocation Where) {
  Where = Sources.getExpansionLoc(Where);
  FileID Id = Sources.getFileID(Where);
  auto Known = Files.find(Id);
  if (Known != Files.end())
    return Known->second;
  return Files
      .try_emplace(Id, Sources, Id, Context.getLangOpts(),
                   locationOf(Where).File)
      .first->second;
}

std::string UnitView::textOf(SourceRange Range) {
  CharSourceRange Written = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), Sources, Context.getLangOpts());
  if (Written.isInvalid())
    return {};
  const SourceFile &File = fileOf(Written.getBegin());
  std::string Text;
  unsigned End = 0;
  for (const RawToken &Token : File.tokensIn(offsetOf(Written.getBegin()),
                                             offsetOf(Written.getEnd()))) {
    if (!Token.Directive.empty())
      return {};
    if (!Token.isCode())
      continue;
    if (!Text.empty() && Token.Begin != End)
      Text += ' ';
    Text += File.textOf(Token);
    End = Token.End;
  }
  return Text;
}

} // namespace mpilint::rewriter
