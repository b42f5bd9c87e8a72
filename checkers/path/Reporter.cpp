#include "checkers/path/Reporter.h"

#include "checkers/path/Leaks.h"

namespace mpilint::path {
namespace {

using report::Rule;

std::string quotedName(const Decl *Function) {
  const auto *Named = dyn_cast_or_null<NamedDecl>(Function);
  return Named ? "'" + Named->getQualifiedNameAsString() + "'"
               : "this function";
}

/// Where a destructor that the language calls is run.
SourceLocation endOfLife(const MemRegion *Object, const Decl &Function) {
  if (const auto *Local = dyn_cast_or_null<VarRegion>(Object))
    if (const Stmt *Scope = scopeOf(*Local))
      return Scope->getEndLoc();
  return Function.getEndLoc();
}

const MemRegion *thisOf(const PathState &Path, const StackFrameContext &Frame) {
  const auto *Method = cast<CXXMethodDecl>(Frame.getDecl());
  return Path.read(Path.values().getCXXThis(Method, &Frame).getRegion())
      .getAsRegion();
}

} // namespace

Reporter::Reporter(ASTContext &Context, facts::Naming &Names,
                   const ownership::UnitPlan &Plan,
                   const link::Options &Settings)
    : Names(Names), Words(Context, Names), Settings(Settings) {
  for (const ownership::Question &Each : Plan.Questions) {
    Questions[Each.Function] = &Each;
    Settled.insert(Each.Settled.begin(), Each.Settled.end());
  }
}

const ownership::Question *Reporter::questionAbout(const Decl &Function) const {
  return Questions.lookup(Names.symbolOf(cast<NamedDecl>(Function)));
}

report::Finding *Reporter::start(Rule Id, SourceLocation Where,
                                 const LocationContext &Frame) {
  report::Location At = Words.locate(Where);
  if (!Settings.enabled(Id) || !Misuses.insert({Id, At}).second)
    return nullptr;
  return &Results.Findings.emplace_back(report::Finding{
      .Id = Id,
      .Where = At,
      .Function = cast<NamedDecl>(Frame.getDecl())->getQualifiedNameAsString(),
      .NotesArePath = true});
}

report::Finding *Reporter::start(Rule Id, const PathState &Path,
                                 const CallSite &Call) {
  return start(Id,
               Call.expression()
                   ? Call.expression()->getBeginLoc()
                   : endOfLife(Call.arguments().front().getAsRegion(),
                               *Path.frame()->getDecl()),
               *Path.frame());
}

report::Note Reporter::destructionOf(const VarRegion &Variable) const {
  std::string Name = "'" + Variable.getDecl()->getNameAsString() + "'";
  if (const Stmt *Scope = scopeOf(Variable))
    return {Words.locate(Scope->getEndLoc()), Name + " is destroyed here"};
  return {Words.locate(Variable.getDecl()->getLocation()),
          Name + " is destroyed after main returns"};
}

void Reporter::addCallers(report::Finding &Found, const PathState &Path) const {
  std::vector<report::Note> Outwards;
  for (const StackFrameContext *Frame = Path.frame(); Frame;
       Frame = Frame->inTopFrame() ? nullptr
                                   : Frame->getParent()->getStackFrame()) {
    const auto *Object = isa<CXXDestructorDecl>(Frame->getDecl())
                             ? dyn_cast_or_null<VarRegion>(thisOf(Path, *Frame))
                             : nullptr;
    if (Object)
      Outwards.push_back(destructionOf(*Object));
    else if (const Stmt *Call = Frame->getCallSite())
      Outwards.push_back({Words.locate(Call->getBeginLoc()),
                          quotedName(Frame->getDecl()) + " is called here"});
  }
  Found.Notes.insert(Found.Notes.end(), Outwards.rbegin(), Outwards.rend());
}

void Reporter::useAfterFree(const PathState &Path, const CallSite &Call,
                            int Argument, const Handle &Record, bool Frees) {
  report::Finding *Found = start(Rule::UseAfterFree, Path, Call);
  if (!Found)
    return;
  std::string Done = Record.Kind == model::HandleKind::Request &&
                             Record.Event->What == Step::Frees
                         ? "freed"
                         : std::string(model::traitsOf(Record.Kind).Released);
  std::string Subject =
      describe(Record.Kind, Words.nameOf(Call.argument(Argument)));
  if (Frees && Record.Event->What == Step::Frees)
    Found->Message = Subject + " is " + Done + " twice";
  else
    Found->Message =
        Subject + (Frees ? " is freed" : " is used") + " after it was " + Done;
  Found->Notes.push_back({Words.locate(*Record.Event),
                          describe(Record.Kind, "") + " is " + Done + " here"});
  Words.addAssumptions(Found->Notes, Record.Event, Path.lastStep());
  addCallers(*Found, Path);
}

void Reporter::uncommittedType(const PathState &Path, const CallSite &Call,
                               int Argument, const Handle &Record) {
  report::Finding *Found = start(Rule::UncommittedType, Path, Call);
  if (!Found)
    return;
  Found->Message =
      describe(Record.Kind, Words.nameOf(Call.argument(Argument))) +
      " is used in " + quotedName(Call.function()) + " before it is committed";
  Found->Notes.push_back({Words.locate(Record.Origin->Call->getBeginLoc()),
                          describe(Record.Kind, "") + " is created here"});
  Words.addAssumptions(Found->Notes, Record.Origin->When, Path.lastStep());
  addCallers(*Found, Path);
}

void Reporter::constantFreed(const PathState &Path, const CallSite &Call,
                             int Argument, const model::Constant &Constant,
                             const Step *Assigned) {
  report::Finding *Found = start(Rule::InvalidFree, Path, Call);
  if (!Found)
    return;
  bool IsNull = Constant.Class == model::ConstantClass::NullHandle;
  Found->Message = llvm::formatv(
      "{0} is {1} while it is the {2} handle {3}",
      describe(*Constant.Kind, Words.nameOf(Call.argument(Argument))),
      Constant.Kind == model::HandleKind::File ? "closed" : "freed",
      IsNull ? "null" : "predefined", Constant.Name);
  if (Assigned)
    Found->Notes.push_back({Words.locate(*Assigned),
                            std::string(Constant.Name) + " is stored here"});
  Words.addAssumptions(Found->Notes, Assigned, Path.lastStep());
  addCallers(*Found, Path);
}

void Reporter::nullFreed(const PathState &Path, const CallSite &Call,
                         int Argument, const Handle &Record) {
  report::Finding *Found = start(Rule::InvalidFree, Path, Call);
  if (!Found)
    return;
  std::string_view Null = model::traitsOf(Record.Kind).NullConstant;
  Found->Message = llvm::formatv(
      "{0} is freed while it is the null handle {1}",
      describe(Record.Kind, Words.nameOf(Call.argument(Argument))), Null);
  Found->Notes.push_back({Words.locate(Record.Origin->Call->getBeginLoc()),
                          "some ranks get " + std::string(Null) + " here"});
  Words.addAssumptions(Found->Notes, Record.Origin->When, Path.lastStep());
  addCallers(*Found, Path);
}

void Reporter::unfreeableFreed(const PathState &Path, const CallSite &Call,
                               int Argument, const Handle &Record) {
  report::Finding *Found = start(Rule::InvalidFree, Path, Call);
  if (!Found)
    return;
  bool Lent = !Record.Origin;
  Found->Message =
      describe(Record.Kind, Words.nameOf(Call.argument(Argument))) +
      (Lent ? " is freed, but belongs to the library"
            : " is freed while it is active, which its kind of operation does "
              "not allow; wait for it");
  const Step *From = Lent ? Record.Event : Record.Origin->When;
  Found->Notes.push_back(
      {Words.locate(*From), Lent ? "this call gives a predefined handle"
                                 : "the request is created here"});
  Words.addAssumptions(Found->Notes, From, Path.lastStep());
  addCallers(*Found, Path);
}

void Reporter::usedAfterItsSession(const PathState &Path, const CallSite &Call,
                                   const link::Effect &Use, const Step &End,
                                   bool OfWorld) {
  report::Finding *Found = start(Rule::CallAfterFinalize, Path, Call);
  if (!Found)
    return;
  std::string Ended = OfWorld ? "the world model" : "its session";
  const Expr *Given = Call.argument(Use.On.Argument);
  const model::Constant *Named = Given ? Names.constantOf(*Given) : nullptr;
  Found->Message = llvm::formatv(
      "{0} is {1} after {2} is finalized",
      Named ? std::string(Named->Name)
            : describe(*Use.Kind, Words.nameOf(Given)),
      Use.Does == link::Action::Releases ? "freed" : "used", Ended);
  Found->Notes.push_back({Words.locate(End), Ended + " is finalized here"});
  Words.addAssumptions(Found->Notes, &End, Path.lastStep());
  addCallers(*Found, Path);
}

bool Reporter::callAfterFinalize(const PathState &Path, const CallSite &Call) {
  const Step &Finalized = *Path.finalization();
  if (report::Finding *Found = start(Rule::CallAfterFinalize, Path, Call)) {
    Found->Message = quotedName(Call.function()) +
                     (Call.mpi() ? " is called" : " calls MPI") +
                     " after MPI is finalized";
    Found->Notes.push_back({Words.locate(Finalized), "MPI is finalized here"});
    Words.addAssumptions(Found->Notes, &Finalized, Path.lastStep());
    addCallers(*Found, Path);
    bool IsAssumed = false;
    for (const Step *Past = &Finalized; Past; Past = Past->Previous)
      IsAssumed |= Past->isAssumption();
    if (IsAssumed && isConditional(Finalized) &&
        returnsError(Path, Finalized.Frame))
      Found->Level = report::Severity::Low;
  }
  // A branch that finalizes and forgets to leave is one defect.
  return !isConditional(Finalized);
}

void Reporter::destroyedAfterFinalize(const PathState &Path,
                                      const VarRegion &Variable,
                                      const CallExpr *Call) {
  const VarDecl &Declared = *Variable.getDecl();
  report::Finding *Found =
      start(Rule::CallAfterFinalize,
            Call ? Call->getBeginLoc() : Declared.getLocation(), *Path.frame());
  if (!Found)
    return;
  Found->Message = (Call ? quotedName(Call->getDirectCallee()) + " is called"
                         : "the destructor of '" + Declared.getNameAsString() +
                               "' calls MPI") +
                   " after MPI is finalized";
  Found->Notes = {{Words.locate(*Path.finalization()), "MPI is finalized here"},
                  destructionOf(Variable)};
}

} // namespace mpilint::path
