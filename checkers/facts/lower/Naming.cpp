#include "checkers/facts/lower/Naming.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace mpilint::facts {
namespace {

StringRef outermostNamespace(const Decl &Declaration) {
  StringRef Name;
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      Name = Namespace->getName();
  return Name;
}

/// The folder of "sys/stat.h" or "time.h" must be a standard library's or
/// the compiler's. Another library may give its headers the same names.
bool isInStandardFolder(StringRef Header) {
  namespace path = llvm::sys::path;
  StringRef Root = path::parent_path(Header);
  if (path::filename(Root) == "sys" || path::filename(Root) == "bits")
    Root = path::parent_path(Root);
  return llvm::any_of(
      std::array{"/stdio.h", "/stddef.h", "/sys/cdefs.h", "/cstddef"},
      [&](const char *Landmark) {
        return llvm::sys::fs::exists(Root + Landmark);
      });
}

/// Headers of C and POSIX whose functions keep no argument.
bool isInertHeader(StringRef Path) {
  static const llvm::StringSet<> Names = {
      "assert.h", "complex.h",  "ctype.h",  "dirent.h",  "err.h",
      "errno.h",  "fcntl.h",    "fenv.h",   "getopt.h",  "glob.h",
      "grp.h",    "inttypes.h", "libgen.h", "locale.h",  "malloc.h",
      "math.h",   "netdb.h",    "omp.h",    "pwd.h",     "regex.h",
      "sched.h",  "setjmp.h",   "signal.h", "stdio.h",   "stdlib.h",
      "string.h", "strings.h",  "syslog.h", "time.h",    "unistd.h",
      "utime.h",  "wchar.h",    "wctype.h", "execinfo.h"};
  StringRef Folder =
      llvm::sys::path::filename(llvm::sys::path::parent_path(Path));
  return Folder == "sys" || Folder == "bits" ||
         Names.contains(llvm::sys::path::filename(Path));
}

bool takesFunction(const FunctionDecl &Callee) {
  return llvm::any_of(Callee.parameters(), [](const ParmVarDecl *Parameter) {
    return Parameter->getType()->isFunctionPointerType();
  });
}

std::string nameWithArguments(const NamedDecl &Declaration) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Declaration.getNameForDiagnostic(
      Out, Declaration.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return Text;
}

const FunctionDecl *enclosingFunction(const Decl &Declaration) {
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
      return Function;
  return nullptr;
}

} // namespace

Naming::Naming(ASTContext &Context)
    : Context(Context), Mangler(Context.createMangleContext()) {}

Symbol Naming::symbolOf(const NamedDecl &Declaration) {
  const Decl *Key = Declaration.getCanonicalDecl();
  if (Symbol Known = Symbols.lookup(Key))
    return Known;
  Symbol Spelt(spell(*cast<NamedDecl>(Key)));
  return Symbols[Key] = Spelt;
}

std::string Naming::spell(const NamedDecl &Declaration) {
  if (const auto *Record = dyn_cast<RecordDecl>(&Declaration))
    return spellRecord(*Record);
  if (const auto *Field = dyn_cast<FieldDecl>(&Declaration)) {
    std::string Name = Field->getName().str();
    const auto *Class = dyn_cast<CXXRecordDecl>(Field->getParent());
    if (Class && Class->isLambda()) {
      const LambdaCapture &Capture =
          Class->captures_begin()[Field->getFieldIndex()];
      if (Capture.capturesVariable())
        Name = Capture.getCapturedVar()->getName();
    }
    if (Name.empty())
      Name = "@" + std::to_string(Field->getFieldIndex());
    return symbolOf(*Field->getParent()).str() + "::" + Name;
  }
  const auto *Variable = dyn_cast<VarDecl>(&Declaration);
  if (Variable && Variable->isStaticLocal())
    if (const FunctionDecl *Home = enclosingFunction(*Variable))
      return llvm::formatv("{0}::{1}@{2}", symbolOf(*Home).text(),
                           Variable->getName(),
                           positionOf(Variable->getLocation()).Line);
  return linkName(Declaration);
}

std::string Naming::spellRecord(const RecordDecl &Record) {
  Position Where = positionOf(Record.getLocation());
  if (const FunctionDecl *Home = enclosingFunction(Record))
    return llvm::formatv("{0}::{1}@{2}:{3}", symbolOf(*Home).text(),
                         Record.getName(), Where.Line, Where.Column);
  if (Record.getIdentifier())
    return nameWithArguments(Record);
  if (const TypedefNameDecl *Alias = Record.getTypedefNameForAnonDecl())
    return Alias->getQualifiedNameAsString();
  if (const auto *Outer = dyn_cast<RecordDecl>(Record.getDeclContext())) {
    // Counted, since a declaration may be pasted into several headers.
    auto Earlier = std::count_if(
        Outer->decls_begin(), llvm::find(Outer->decls(), &Record),
        [](const Decl *Member) { return isa<RecordDecl>(Member); });
    return llvm::formatv("{0}::@{1}", symbolOf(*Outer).text(), Earlier);
  }
  return llvm::formatv("@{0}:{1}:{2}", Where.File.text(), Where.Line,
                       Where.Column);
}

std::string Naming::linkName(const NamedDecl &Declaration) {
  const auto *Function = dyn_cast<FunctionDecl>(&Declaration);
  const auto *Variable = dyn_cast<VarDecl>(&Declaration);
  if (Function ? Function->isExternC() : Variable && Variable->isExternC())
    return Declaration.getNameAsString();
  if (!Function) {
    std::string Name = nameWithArguments(Declaration);
    if (Declaration.isExternallyVisible())
      return Name;
    return Name + "@" + positionOf(Declaration.getLocation()).File.str();
  }

  // The mangler numbers local types in the order in which it is asked, so it
  // is used only for names that other units can mean too.
  if (!Function->isExternallyVisible() || Function->isTemplated() ||
      Function->isInvalidDecl() || isa<CXXDeductionGuideDecl>(Function)) {
    // All that only tells it from others comes after the first '@'.
    std::string Name = nameWithArguments(*Function);
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function))
      Name += "@" + symbolOf(*Method->getParent()).str();
    if (Context.getLangOpts().CPlusPlus)
      Name += "@" + Function->getType().getCanonicalType().getAsString();
    return Name + "@" + positionOf(Function->getLocation()).File.str();
  }
  if (!Mangler->shouldMangleDeclName(Function))
    return Function->getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    Mangler->mangleName(GlobalDecl(Constructor, Ctor_Complete), Out);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Function))
    Mangler->mangleName(GlobalDecl(Destructor, Dtor_Complete), Out);
  else
    Mangler->mangleName(GlobalDecl(Function), Out);
  return Name;
}

Position Naming::positionOf(SourceLocation Where) {
  if (Where.isInvalid())
    return {};
  SourceManager &Sources = Context.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(Where));
  auto [Entry, IsNew] = Files.try_emplace(File);
  if (IsNew)
    if (OptionalFileEntryRef OnDisk = Sources.getFileEntryRefForID(File)) {
      llvm::SmallString<256> Path(OnDisk->getName()), Real;
      Sources.getFileManager().makeAbsolutePath(Path);
      // An editor's buffer may have no file yet.
      Entry->second =
          Symbol(llvm::sys::fs::real_path(Path, Real) ? Path : Real);
    }
  return {Entry->second, Sources.getLineNumber(File, Offset),
          Sources.getColumnNumber(File, Offset)};
}

const model::Constant *Naming::constantOf(const clang::Expr &Value) const {
  const clang::Expr *Core = Value.IgnoreParenCasts();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Core))
    return constantOf(*Default->getExpr());
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Core))
    if (const auto *Enumerator =
            dyn_cast<EnumConstantDecl>(Reference->getDecl())) {
      if (const model::Constant *Named =
              model::findConstant(Enumerator->getName()))
        return Named;
      if (const clang::Expr *Definition = Enumerator->getInitExpr())
        return constantOf(*Definition);
    }
  if (!isa<IntegerLiteral, UnaryOperator, GNUNullExpr>(Core))
    return nullptr;

  // The outermost name counts: mpi.h defines some constants as others.
  const SourceManager &Sources = Context.getSourceManager();
  const model::Constant *Found = nullptr;
  for (SourceLocation At = Core->getExprLoc(); At.isMacroID();) {
    if (Sources.isMacroArgExpansion(At)) {
      At = Sources.getImmediateSpellingLoc(At);
      continue;
    }
    At = Sources.getImmediateExpansionRange(At).getBegin();
    const char *Start = Sources.getCharacterData(Sources.getSpellingLoc(At));
    size_t Length = 0;
    while (isAsciiIdentifierContinue(Start[Length]))
      ++Length;
    if (const model::Constant *Named = model::findConstant({Start, Length}))
      Found = Named;
  }
  return Found;
}

Origin Naming::originOf(const FunctionDecl &Callee) {
  auto [Entry, IsNew] = Origins.try_emplace(Callee.getCanonicalDecl());
  if (IsNew)
    Entry->second = classify(*Callee.getCanonicalDecl());
  return Entry->second;
}

bool Naming::isBeforeMpi4() const {
  // To look the declaration up would load an editor's whole preamble.
  StringRef Name = model::traitsOf(model::HandleKind::Session).TypeName;
  IdentifierInfoLookup *Preamble = Context.Idents.getExternalIdentifierLookup();
  return Context.Idents.find(Name) == Context.Idents.end() &&
         !(Preamble && Preamble->get(Name));
}

Origin Naming::classify(const FunctionDecl &Callee) {
  if (mpiCallOf(Callee))
    return Origin::Mpi;
  if (Callee.isReplaceableGlobalAllocationFunction() ||
      Callee.hasAttr<CUDAGlobalAttr>())
    return Origin::Inert;
  const SourceManager &Sources = Context.getSourceManager();
  bool InSystemHeader = Sources.isInSystemHeader(Callee.getLocation());
  if (InSystemHeader && isInStandardNamespace(Callee))
    return Origin::Standard;
  if (Callee.getBuiltinID() && !Callee.hasBody())
    return takesFunction(Callee) ? Origin::Standard : Origin::Inert;
  if (!InSystemHeader)
    return Origin::Program;
  StringRef Header = positionOf(Callee.getLocation()).File.text();
  if (!isInStandardFolder(Header))
    return Origin::Program;
  if (isInertHeader(Header))
    return takesFunction(Callee) ? Origin::Standard : Origin::Inert;
  StringRef Name = llvm::sys::path::filename(Header);
  return Name == "pthread.h" || Name == "threads.h" || Name == "search.h" ||
                 Name == "semaphore.h" || Name == "new"
             ? Origin::Standard
             : Origin::Program;
}

const model::Call *mpiCallOf(const FunctionDecl &Callee) {
  if (!Callee.getIdentifier() || !Callee.isExternC())
    return nullptr;
  return model::findCall(Callee.getName());
}

bool isInStandardNamespace(const Decl &Declaration) {
  StringRef Name = outermostNamespace(Declaration);
  return Name == "std" || Name == "__gnu_cxx";
}

bool isInMpiBindings(const Decl &Declaration) {
  StringRef Name = outermostNamespace(Declaration);
  return Name == "MPI" || Name == "PMPI";
}

std::optional<model::HandleKind> handleKindOf(QualType Type) {
  while (const auto *Alias = Type->getAs<TypedefType>()) {
    if (auto Kind = model::kindOfType(Alias->getDecl()->getName()))
      return Kind;
    Type = Alias->desugar();
  }
  return std::nullopt;
}

} // namespace mpilint::facts
