#include "checkers/ownership/LeakWording.h"

#include "checkers/facts/Printing.h"
#include "checkers/link/Linkage.h"
#include "checkers/ownership/Cursors.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// A destructor may be one that the user did not write.
std::string describeTeardown(const Function &Teardown) {
  return Teardown.Kind == FunctionKind::Destructor
             ? formatv("the destructor of '{0}'",
                       Teardown.Name.text().rsplit("::~").first)
                   .str()
             : "'" + Teardown.Name.str() + "'";
}

/// An array is named by its pointer.
std::string spellArray(const Function &In, ExprId Start) {
  return spellObject(In,
                     In[Start].Kind == ExprKind::Load ? In[Start].Left : Start);
}

/// The call in the factory, or in that one's factory, if there is just one.
const Stmt *innermostCreation(Flows &All, const Function &In,
                              const Event &Creation) {
  const Function *Caller = &In;
  for (const Stmt *Call = Creation.Call;;) {
    Targets Callees = All.Linked.targetsOf(*Caller, *Call);
    if (Callees.Definitions.size() != 1)
      return Call;
    const FunctionFlow &Factory = All.of(*Callees.Definitions[0]);
    auto Made = make_filter_range(Factory.Events, [&](const Event &Each) {
      return Each.PassedUp && Each.Did.Kind == Creation.Did.Kind;
    });
    if (Factory.Summary.Wraps || Factory.Number >= All.of(*Caller).Number ||
        !hasSingleElement(Made))
      return Call;
    Caller = Factory.Definition;
    Call = Made.begin()->Call;
  }
}

/// The creation itself overwrites the old handle.
bool isRenewed(const Event &Creation, const Fate &Lost) {
  return Lost.Omitted && Lost.Omitted->At == Creation.Call;
}

std::string messageOf(const Function &In, const Event &Creation,
                      const Fate &Lost, const report::Leak &Leaked) {
  const model::HandleTraits &Kind = model::traitsOf(Leaked.Kind);
  std::string Subject =
      Leaked.Name.empty() ? formatv("new {0}", Kind.Noun).str()
                          : formatv("{0} '{1}'", Kind.Noun, Leaked.Name).str();
  std::string_view Verb = Creation.Did.Persistent ? "freed" : Kind.Released;
  if (Lost.Unawaited)
    return Subject + " is started, but never completed";
  if (Lost.Skip)
    return formatv("one of the requests in '{0}' is never completed",
                   spellArray(In, In[Lost.Place].Left));
  std::string Message;
  if (isRenewed(Creation, Lost))
    Message = formatv("{0} is overwritten before it is {1}", Subject, Verb);
  else if (Lost.Omitted || Lost.Careful)
    Message =
        formatv("{0} is not {1} by '{2}'", Subject, Verb,
                (Lost.Omitted ? Lost.Omitted->In : Lost.Teardown)->Name.text());
  else
    Message =
        formatv(Lost.LoneTest ? "{0} may never be {1}" : "{0} is never {1}",
                Subject, Verb);
  return Leaked.Repeats ? Message + "; the leak repeats" : Message;
}

void addNotes(Flows &All, const Function &In, const Event &Creation,
              const Fate &Lost, report::Finding &Leak) {
  const Variable *Local = localAt(In, Lost.Place);
  bool IsRenewed = isRenewed(Creation, Lost);
  auto Note = [&](Position Where, std::string Message) {
    Leak.Notes.push_back({Where.location(), std::move(Message)});
  };
  if (const Stmt *Inner = innermostCreation(All, In, Creation);
      Inner != Creation.Call)
    Note(Inner->Where, formatv("the {0} is created here",
                               model::traitsOf(*Creation.Did.Kind).Noun));
  if (Lost.Omitted && !IsRenewed)
    Note(Lost.Omitted->At->Where, "the memory that holds it is freed here");
  if (Lost.Omitted)
    Note(Lost.Omitted->Example->Where,
         IsRenewed ? "this frees the old handle of its neighbour, so the "
                     "function may run again"
                   : "it is released here before the same memory is freed");
  else if (Lost.LoneTest)
    Note(Lost.LoneTest->Where,
         "it is tested here, but nothing waits for that to succeed");
  else if (Lost.Unawaited)
    Note(Lost.Unawaited->Where, "no wait or test can follow this start");
  else if (Lost.Skip)
    Note(Lost.Skip->Where, "the counter goes past it here, without a wait");
  else if (Lost.Missed.Call)
    Note(Lost.Missed.Call->Where,
         Lost.Missed.IsElsewhere
             ? "this call only gets the handle of another object"
             : "this call only gets a handle that has taken its place");
  else if (Lost.Forgetful)
    Note(Lost.Forgetful->Main->Where,
         formatv("this program never calls '{0}', which would release it",
                 Lost.NeverRun->Name.text()));
  else if (Lost.NeverRun)
    Note(Lost.NeverRun->Where,
         formatv("'{0}' would release it, but is never called",
                 Lost.NeverRun->Name.text()));
  else if (Lost.Teardown)
    Note(Lost.Teardown->Where,
         formatv("{0} does not release '{1}'", describeTeardown(*Lost.Teardown),
                 shortName(Lost.Home)));
  else if (Leak.Leaked->Place == report::Home::Local)
    Note(Local->ScopeEnd,
         formatv("'{0}' goes out of scope here", Local->Name.text()));
  if (Lost.Careful)
    Note(Lost.Careful->Where, formatv("'{0}' does", Lost.Careful->Name.text()));
  if (Lost.Replacer)
    Note(Lost.Replacer->Where, formatv("'{0}' does so only to make a new one",
                                       Lost.Replacer->Name.text()));
}

} // namespace

report::Finding describeLeak(Flows &All, const Function &In,
                             const Event &Creation, const Fate &Lost,
                             bool Repeats) {
  const Variable *Local = localAt(In, Lost.Place);
  report::Leak Leaked{.Kind = *Creation.Did.Kind,
                      .Place = Lost.isKeptInGlobal(All.Linked)
                                   ? report::Home::Global
                               : Lost.Home            ? report::Home::Field
                               : Local && Local->Name ? report::Home::Local
                                                      : report::Home::Temporary,
                      .Owner = Lost.Home.str(),
                      .Repeats = Repeats};
  if (Lost.IsOneChoice)
    Leaked.Name = shortName(Lost.Home).str();
  else if (link::homeIn(In, Lost.Place) || (Local && Local->Name))
    Leaked.Name = Creation.Did.Array ? spellArray(In, Lost.Place)
                                     : spellObject(In, Lost.Place);
  Leaked.Mendable = !Lost.LoneTest && !Lost.Unawaited && !Lost.Skip &&
                    !Lost.Missed.Call && !Lost.Replacer && !Lost.IsOneChoice &&
                    !Lost.Omitted;
  if (Lost.Teardown && !Lost.NeverRun) {
    Leaked.Teardown = Lost.Teardown->Id.str();
    Leaked.TeardownAt = Lost.Teardown->Where.location();
  }
  report::Finding Leak{.Where = Creation.Call->Where.location(),
                       .Message = messageOf(In, Creation, Lost, Leaked),
                       .Function = In.Name.str()};
  Leak.Leaked = std::move(Leaked);
  addNotes(All, In, Creation, Lost, Leak);
  return Leak;
}

} // namespace mpilint::ownership
