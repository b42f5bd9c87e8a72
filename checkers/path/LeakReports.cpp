// The reporter's findings and verdicts about leaks.

#include "checkers/path/Definitions.h"
#include "checkers/path/Leaks.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/explore/FunctionShape.h"
#include "checkers/path/explore/SinglePass.h"

namespace mpilint::path {
namespace {

std::string releasedWord(const Handle &Record) {
  return Record.Persistent ? "freed"
                           : std::string(model::traitsOf(Record.Kind).Released);
}

bool encloses(const Stmt &Outer, const Stmt *Inner) {
  bool Found = false;
  forEachStmt(&Outer, [&](const Stmt &Part) { Found |= &Part == Inner; });
  return Found;
}

/// The first return of the frame after the creation.
const Step *returnOf(const PathState &Path, const StackFrameContext *Frame,
                     const Step *Created) {
  const Step *Found = nullptr;
  for (const Step *Past = Path.lastStep(); Past && Past != Created;
       Past = Past->Previous)
    if (Past->What == Step::Returns && Past->Frame == Frame)
      Found = Past;
  return Found;
}

/// A variable that outlives the loop still holds it, so no pass has lost it.
bool isLastOfLoop(const Creation &Made, const MemRegion *Holder) {
  // Nor does an outermost loop that gives each handle an element of its own.
  if (Made.Loops && !Made.Loops->Outer &&
      isa_and_nonnull<ElementRegion>(Holder) && Made.Argument &&
      advances(Made.Argument, *Made.Loops->Shape))
    return true;
  const auto *Variable = dyn_cast_or_null<VarRegion>(Holder);
  if (!Variable)
    return false;
  for (const ActiveLoop *Active = Made.Loops; Active; Active = Active->Outer)
    if (Active->Shape->Declared.contains(Variable->getDecl()) ||
        Active->Frame != Variable->getStackFrame())
      return false;
  return true;
}

void setHome(report::Leak &Leaked, const MemRegion *Place,
             facts::Naming &Names) {
  if (Leaked.Name.empty())
    Leaked.Place = report::Home::Temporary;
  if (!Place)
    return;
  Place = arrayOf(Place);
  const auto *Variable = dyn_cast<VarRegion>(Place);
  if (const auto *Field = dyn_cast<FieldRegion>(Place)) {
    Leaked.Place = report::Home::Field;
    Leaked.Owner = Names.symbolOf(*Field->getDecl()).str();
  } else if (Variable && Variable->getDecl()->hasGlobalStorage()) {
    Leaked.Place = report::Home::Global;
    Leaked.Owner = Names.symbolOf(*Variable->getDecl()).str();
  }
}

bool actsOn(const model::Call *Mpi, model::Role Use, model::HandleKind Kind) {
  std::optional<unsigned> Index = Mpi ? Mpi->find(Use) : std::nullopt;
  return Index && Mpi->Parameters[*Index].Kind == Kind;
}

bool mayRelease(const FunctionDecl &Callback, model::HandleKind Kind,
                Callees &Code) {
  constexpr Activity Ends = Activity::Releases | Activity::ChangesShared;
  if (!Callback.hasBody())
    return has(Code.activityOfCall(&Callback), Ends);
  bool Found = false;
  forEachStmt(Callback.getBody(), [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    const model::Call *Mpi =
        Call ? Code.resolve(Call->getDirectCallee()).mpi() : nullptr;
    Found |= Mpi ? actsOn(Mpi, model::Role::Releases, Kind)
                 : has(Code.ownActivityOf(Part), Ends);
  });
  return Found;
}

/// MPI_Finalize runs the delete callbacks of attributes, which no path shows.
bool hasReleasingCallback(ASTContext &Context, model::HandleKind Kind,
                          Callees &Code) {
  bool Found = false;
  auto Visit = [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    if (!Call || !actsOn(Code.resolve(Call->getDirectCallee()).mpi(),
                         model::Role::Creates, model::HandleKind::Keyval))
      return;
    for (const Expr *Given : Call->arguments()) {
      if (!Given->getType()->isFunctionPointerType() ||
          Given->IgnoreParenCasts()->isNullPointerConstant(
              Context, Expr::NPC_ValueDependentIsNull))
        continue;
      const auto *Callback =
          dyn_cast_or_null<FunctionDecl>(Given->getReferencedDeclOfCallee());
      Found |= !Callback || mayRelease(*Callback, Kind, Code);
    }
  };
  Definitions Unit(Context);
  for (const FunctionDecl *Each : Unit.functions())
    forEachStmt(Each->getBody(), Visit);
  return Found;
}

} // namespace

void Reporter::addLoss(report::Finding &Found, const PathState &Path,
                       const Handle &Record, const MemRegion *Holder,
                       const Step *End) const {
  const Creation &Made = *Record.Origin;
  const std::string &Name = Found.Leaked->Name;
  std::string It = Name.empty() ? "it" : "'" + Name + "'";
  std::string Subject = describe(Record.Kind, Name);
  std::string Done = releasedWord(Record);
  auto Finish = [&](const Step *UpTo, report::Location Where, std::string Why) {
    Words.addAssumptions(Found.Notes, Made.When, UpTo);
    Found.Notes.push_back({std::move(Where), std::move(Why)});
  };
  Found.Message = Subject + " is not " + Done + " on every path";

  const MemRegion *Last = Holder ? Holder : Made.Destination;
  const auto *Local =
      Last ? dyn_cast<VarRegion>(Last->getBaseRegion()) : nullptr;
  const Stmt *Scope = Local ? scopeOf(*Local) : nullptr;
  const Step *Event = Record.Event;
  // A variable of a loop's body is gone before the next pass fills it again.
  bool Redeclared =
      Event && Event->At == Made.Call && Scope &&
      Scope != Local->getStackFrame()->getDecl()->getBody() && Made.Loops &&
      Record.Repeats &&
      llvm::is_contained(Made.Loops->Shape->Declared, Local->getDecl());
  if (Event && !Redeclared && (!Holder || Holder != Made.Destination)) {
    bool Overwritten = Event->What == Step::Overwrites;
    Found.Message =
        Subject +
        (Overwritten
             ? " is overwritten before it is " + Done
             : " is not " + Done + " before the memory that holds it is freed");
    return Finish(Event, Words.locate(*Event),
                  Overwritten
                      ? It + " is overwritten here"
                      : "the memory that holds " + It + " is freed here");
  }
  if (Holder && Path.isShared(Holder) && Path.finalization())
    return Finish(Path.finalization(), Words.locate(*Path.finalization()),
                  "MPI is finalized here, and " + It + " is not " + Done);

  const StackFrameContext *Frame = Scope ? Local->getStackFrame() : Made.Frame;
  const Step *Exit = returnOf(Path, Frame, Made.When);
  if (!Exit && End &&
      (Frame == Path.frame() || Frame->isParentOf(Path.frame())))
    Exit = End;
  if (Exit && !Redeclared &&
      (!Scope || Exit->Frame != Frame || encloses(*Scope, Exit->At))) {
    const char *How = "the program exits here";
    if (Exit->What == Step::Throws)
      How = "an exception is thrown here";
    else if (isa<ReturnStmt>(Exit->At))
      How = "the function returns here";
    return Finish(Exit, Words.locate(*Exit),
                  llvm::formatv("{0}, and {1} is not {2}", How, It, Done));
  }
  if (!Scope)
    Scope = Frame->getDecl()->getBody();
  const Step *UpTo = nullptr;
  for (const Step *Past = Redeclared ? Event : Path.lastStep();
       Past && Past != Made.When && !UpTo; Past = Past->Previous)
    if (Past->Frame == Frame && encloses(*Scope, Past->At))
      UpTo = Past;
  Finish(UpTo, Words.locate(Scope->getEndLoc()),
         It + " goes out of scope here");
}

std::optional<report::Finding> Reporter::describeLeak(const PathState &Path,
                                                      const Handle &Record,
                                                      const MemRegion *Holder,
                                                      const Step *End) const {
  const Creation &Made = *Record.Origin;
  if (!Settings.enabled(report::Rule::HandleLeak) ||
      Settings.IgnoredKinds.contains(Record.Kind))
    return std::nullopt;
  for (const Creation *Level = &Made; Level; Level = Level->Inner)
    if (Settled.contains(Words.locate(Level->Call->getBeginLoc())))
      return std::nullopt;

  bool Repeats = Record.Repeats && !isLastOfLoop(Made, Holder) &&
                 !isMadeInOnePass(Made, Path.session().Context);
  bool Once = false;
  for (const LocationContext *Frame = Made.Frame; Frame;
       Frame = Frame->getParent())
    if (const ownership::Question *About = questionAbout(*Frame->getDecl())) {
      Repeats |= About->Repeats;
      Once |= About->Once && Frame == Made.Frame;
    }
  Once &= !Repeats;
  report::Location Where = Words.locate(Made.Call->getBeginLoc());
  std::string Name = Words.nameOf(Made);
  auto Earlier = Leaks.find({Where, Record.Kind, Name});
  if ((Once && Settings.IgnoreOnceOnly) ||
      (Earlier != Leaks.end() &&
       (!Repeats || Results.Findings[Earlier->second].Leaked->Repeats)))
    return std::nullopt;

  report::Finding Found{.Id = report::Rule::HandleLeak, .Where = Where};
  Found.Function =
      cast<NamedDecl>(Made.Frame->getDecl())->getQualifiedNameAsString();
  Found.NotesArePath = true;
  Found.Leaked = {.Kind = Record.Kind, .Name = Name, .Repeats = Repeats};
  setHome(*Found.Leaked, Made.Destination ? Made.Destination : Holder, Names);
  const Creation *Innermost = &Made;
  while (Innermost->Inner)
    Innermost = Innermost->Inner;
  if (Innermost != &Made)
    Found.Notes.push_back({Words.locate(Innermost->Call->getBeginLoc()),
                           describe(Record.Kind, "") + " is created here"});
  addLoss(Found, Path, Record, Holder, End);
  Found.Level = report::severityOfLeak(
      {Repeats, Once,
       Record.Kind == model::HandleKind::Request && !Record.Persistent,
       (End && End->What == Step::Throws) || returnsError(Path, Made.Frame)});
  if (Repeats)
    Found.Message += "; the leak repeats";
  else if (Once)
    Found.Message += "; the leak happens once";
  return Found;
}

void Reporter::addLeak(report::Finding Found) {
  auto [Entry, IsNew] =
      Leaks.try_emplace({Found.Where, Found.Leaked->Kind, Found.Leaked->Name},
                        Results.Findings.size());
  if (!IsNew) {
    Results.Findings[Entry->second] = std::move(Found);
    return;
  }
  Results.Verdicts.push_back(
      report::Verdict::reported(report::Subject::Creation, Found.Where));
  Results.Findings.push_back(std::move(Found));
}

void Reporter::leak(const PathState &Path, const Handle &Record,
                    const MemRegion *Holder, const Step *End) {
  if (auto Found = describeLeak(Path, Record, Holder, End))
    addLeak(std::move(*Found));
}

void Reporter::leakIfReleasedElsewhere(const PathState &Path,
                                       const Handle &Record,
                                       const MemRegion *Holder) {
  if (!LeftInGlobals.contains(Record.Origin->Call))
    if (auto Found = describeLeak(Path, Record, Holder, nullptr))
      LeftInGlobals[Record.Origin->Call] = std::move(*Found);
}

void Reporter::noteRelease(const Creation &Made) { Released.insert(Made.Call); }

void Reporter::finishFunction(const FunctionDecl &Function, Callees &Code,
                              bool Complete) {
  for (auto &[Call, Found] : LeftInGlobals)
    if (Released.contains(Call) &&
        !hasReleasingCallback(Function.getASTContext(), Found.Leaked->Kind,
                              Code))
      addLeak(std::move(Found));
  LeftInGlobals.clear();
  Released.clear();
  if (Complete)
    return;
  forEachStmt(Function.getBody(), [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    const link::CallEffects *Summary =
        Call ? Code.resolve(Call->getDirectCallee()).Effects : nullptr;
    if (Summary && llvm::any_of(Summary->Effects, [](auto &One) {
          return One.Does == link::Action::Creates;
        }))
      Results.Verdicts.push_back(report::Verdict::undecided(
          report::Subject::Creation, Words.locate(Call->getBeginLoc()),
          report::Obstacle::budget("not all paths of '" +
                                   Function.getQualifiedNameAsString() +
                                   "' were followed")));
  });
}

} // namespace mpilint::path
