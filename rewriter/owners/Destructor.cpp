// Writes a destructor for a class whose members leak and that has none.

#include "rewriter/edit/Format.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/owners/Teardown.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

const CXXRecordDecl &patternOf(const CXXRecordDecl &Class) {
  const CXXRecordDecl *Pattern = Class.getTemplateInstantiationPattern();
  return Pattern ? *Pattern : Class;
}

/// The declaration that says `= default`, if there is one.
const FunctionDecl *defaultedIn(const CXXRecordDecl &Class) {
  const CXXDestructorDecl *Destructor = patternOf(Class).getDestructor();
  if (Destructor && !Destructor->isImplicit())
    for (const FunctionDecl *Each : Destructor->redecls())
      if (Each->isExplicitlyDefaulted())
        return Each;
  return nullptr;
}

/// Past the semicolon or the brace that ends it.
unsigned endOf(const Decl &Member, UnitView &Unit) {
  const SourceFile &File = Unit.fileOf(Member.getLocation());
  const RawToken *Last = File.codeFrom(Unit.offsetOf(
      Unit.Sources.getExpansionRange(Member.getEndLoc()).getEnd()));
  while (Last->Kind != tok::semi && Last->Kind != tok::r_brace)
    Last = File.codeFrom(Last->End);
  const RawToken *Next = File.codeFrom(Last->End);
  return Last->Kind == tok::r_brace && Next->Kind == tok::semi ? Next->End
                                                               : Last->End;
}

/// What follows the destructor's name, to its closing brace.
std::string spellBody(ArrayRef<Code> Statements, StringRef Indent,
                      StringRef Step, StringRef Newline,
                      const SourceFile &File) {
  std::string Text;
  auto Line = [&](unsigned Depth, StringRef Words) {
    Text += (Newline + Indent).str();
    while (Depth--)
      Text += Step;
    Text += Words;
  };
  auto Open = [&](unsigned Depth) {
    File.breaksBeforeBraces() ? Line(Depth, "{") : (void)(Text += " {");
  };
  Open(0);
  for (const Code &Each : Statements) {
    for (auto [Index, Words] : llvm::enumerate(Each)) {
      Line(Index + 1, Words);
      if (File.bracesEveryBody() && Index + 1 < Each.size())
        Open(Index + 1);
    }
    for (size_t Depth = Each.size(); File.bracesEveryBody() && --Depth;)
      Line(Depth, "}");
  }
  Line(0, "}");
  return Text;
}

} // namespace

bool lacksDestructor(const CXXRecordDecl &Class) {
  return !patternOf(Class).hasUserDeclaredDestructor() || defaultedIn(Class);
}

llvm::Expected<OwnerPlan> planDestructor(const Hazards &Owner,
                                         const CXXRecordDecl &Class,
                                         UnitView &Unit) {
  if (llvm::Error Problem = Owner.checkHandle(Unit))
    return Problem;
  const Course &Program = Owner.All.Program;
  if (!llvm::all_of(Owner.Notes.settings(Setting::Creates),
                    [](const Setting *Each) { return Each->InMethod; }) ||
      Class.isAggregate() || Class.hasTrivialDefaultConstructor() ||
      Class.isLambda() || !Class.getIdentifier())
    return Owner.refuse("no destructor or destroy function could free ", "");
  if (llvm::any_of(Owner.Notes.Births,
                   [](const Birth &Each) { return Each.By.has_value(); }))
    return Owner.refuse("the object that has ",
                        " is also handled as plain memory");
  if (Owner.Notes.TypeInspected && Class.hasTrivialDestructor())
    return Owner.refuse(
        "a destructor would change the traits of the class that has ", "");
  if (Program.mains().empty())
    return Owner.refuse(
        "code that is not analysed may copy the object that has ",
        ", or destroy it after MPI is finalized");
  auto Methods = [&, Record = keyOf(Class, Unit)](facts::FunctionKind Kind) {
    return Program.where([&](const facts::Function &Each) {
      return Each.Kind == Kind && keyOf(Each.Record) == Record;
    });
  };
  // The members' destructors, which come after the free, are all that it has.
  Moment Free{Methods(facts::FunctionKind::Destructor)};
  if (Free.In.empty() || Class.hasTrivialDestructor()) {
    if (llvm::Error Problem = Owner.checkLives())
      return Problem;
  } else {
    facts::Position Start = (*Free.In.begin())->Where;
    Free.Rest = {{Start.File}, {Start.File, UINT32_MAX}};
    if (Owner.Notes.ObjectsLinger || Owner.mayStartFinalized(Free.In))
      return refuse("the destructor may run after MPI is finalized");
    if (llvm::Error Problem = Owner.checkAfter(Free, /*EndsObject=*/true))
      return Problem;
    if (llvm::Error Problem = Owner.checkRanks(Free))
      return Problem;
  }
  const FunctionDecl *Defaulted = defaultedIn(Class);
  return planFrees(Owner, {Methods(facts::FunctionKind::Constructor)},
                   branchesAround(Defaulted ? Defaulted->getLocation()
                                            : patternOf(Class).getLocation(),
                                  Unit),
                   /*MayBeNull=*/false);
}

llvm::Expected<report::Edit> writeDestructor(const CXXRecordDecl &Instance,
                                             ArrayRef<Code> Statements,
                                             UnitView &Unit) {
  const CXXRecordDecl &Class = patternOf(Instance);
  const FunctionDecl *Defaulted = defaultedIn(Class);
  const Decl *Anchor = Defaulted, *Public = nullptr;
  for (const Decl *Each : Class.decls())
    if (!Defaulted && !Each->isImplicit() && Each->getAccess() == AS_public &&
        Each->getAsFunction() && Each->getBeginLoc().isFileID() &&
        branchesAround(Each->getLocation(), Unit) ==
            branchesAround(Class.getLocation(), Unit)) {
      Public = Public ? Public : Each;
      Anchor = isa<CXXConstructorDecl>(Each->getAsFunction()) ? Each : Anchor;
    }
  Anchor = Anchor ? Anchor : Public;
  if (!Anchor || !Anchor->getLocation().isFileID())
    return refuse("there is no place for a destructor in '" + Class.getName() +
                  "'");
  const SourceFile &File = Unit.fileOf(Anchor->getLocation());
  unsigned Begin = Unit.offsetOf(Anchor->getBeginLoc()),
           End = endOf(*Anchor, Unit);
  StringRef Indent = File.indentAt(Begin), Newline = File.lineEndAt(Begin);
  const Decl &Field = **Class.field_begin();
  const SourceFile &Header = Unit.fileOf(Class.getLocation());
  StringRef Step = Header.indentAt(Unit.offsetOf(Field.getBeginLoc()));
  Step.consume_front(Header.indentAt(Unit.offsetOf(Class.getLocation())));
  std::string Body =
      spellBody(Statements, Indent, Step.empty() ? "  " : Step, Newline, File);

  report::Edit Change{File.Path, End};
  std::string Whole = "~" + Class.getNameAsString() + "()" + Body;
  if (Defaulted) {
    const RawToken *Equals = File.codeBefore(File.codeBefore(End - 1)->Begin);
    if (Equals->Kind != tok::equal)
      return refuse(
          "a macro defines the destructor, and macros are not edited");
    unsigned From = File.codeBefore(Equals->Begin)->End;
    Change = {File.Path, From, End - From, Body};
  } else if (std::optional<unsigned> Next = File.nextLine(End)) {
    Change = {File.Path, *Next, 0, (Indent + Whole + Newline).str()};
  } else {
    Change.Text = " " + Whole;
  }
  formatInsertions({&Change}, File);
  return Change;
}

} // namespace mpilint::rewriter
