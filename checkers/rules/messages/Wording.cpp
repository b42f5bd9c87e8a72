#include "checkers/rules/messages/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using facts::ExprKind;
using facts::Function;
using facts::Stmt;
using llvm::formatv;
using report::Finding;

StmtIn blame(const Job &Code, const Endpoint &Own) {
  std::optional<unsigned> Tag = Own.Meaning->find(
      Own.Does == Side::Send ? Operand::SendTag : Operand::ReceiveTag);
  return chooserOf(Code.chainOf(Own.Path, *Own.Call), Tag.value_or(UINT_MAX));
}

std::string tagText(int64_t Tag) {
  return Tag == Route::Any ? "any tag" : formatv("tag {0}", Tag).str();
}

std::string rankText(int64_t Rank) {
  return Rank == Route::Any ? "any rank" : formatv("rank {0}", Rank).str();
}

/// "tag 4 or 5", or nothing if the tag is not known.
std::string tagText(const Value &Tag) {
  std::set<int64_t> Sorted;
  for (const Atom &One : Tag) {
    if (!One.isNumber())
      return {};
    Sorted.insert(One.Low);
  }
  auto Texts = llvm::map_range(Sorted, llvm::itostr);
  return Sorted.empty() ? "" : "tag " + llvm::join(Texts, " or ");
}

std::string withTag(const Value &Tag) {
  std::string Text = tagText(Tag);
  return Text.empty() ? "" : " with " + Text;
}

std::string messagesText(int64_t Count) {
  return formatv("{0} message{1}", Count, Count == 1 ? "" : "s");
}

class Writer {
public:
  Writer(Survey &Envelopes, const Traffic &About)
      : Envelopes(Envelopes), Code(Envelopes.Code), About(About),
        Own(Code.endpoint(About.From)), Sends(Own.Does == Side::Send),
        Other(Sends ? "receive" : "send") {}

  void note(const Stmt &At, std::string Text) {
    Notes.push_back({At.Where.location(), std::move(Text)});
  }
  void note(EndpointId At, std::string Text) {
    Notes.push_back({placeOf(Code, At), std::move(Text)});
  }
  void noteNearestEnvelope(std::optional<int> Size);
  void noteNearestRoute(const Witness &Evidence);
  bool noteUnreached();
  Finding finish(std::string Message, const Stmt *Creation);

  Survey &Envelopes;
  Job &Code;
  const Traffic &About;
  const Endpoint &Own;
  const bool Sends;
  /// The noun for the other side.
  const llvm::StringRef Other;

private:
  std::vector<report::Note> Notes;
};

/// Points at a call that names the same tag, in code that never runs.
bool Writer::noteUnreached() {
  llvm::DenseSet<const Stmt *> Reached;
  for (const Traffic &One : Envelopes.traffic())
    Reached.insert(Code.endpoint(One.From).Call);
  auto HasTag = [&](const Function &In, const Stmt &Step) {
    if (Step.From != facts::Origin::Mpi || Reached.contains(&Step))
      return false;
    const model::Call *Model = Code.Linked.targetsOf(In, Step).Mpi;
    auto Tag = Model ? model::communicationOf(*Model).find(
                           Sends ? Operand::ReceiveTag : Operand::SendTag)
                     : std::nullopt;
    if (!Tag || *Tag >= Step.Arguments.size() ||
        model::communicationOf(*Model).Does == Meaning::Probe)
      return false;
    const facts::Expr &Node = In[Step.Arguments[*Tag].Value];
    return Node.Kind == ExprKind::Integer && About.Tag.number() == Node.Value;
  };
  for (const facts::Unit *Part : Code.Whole.Units)
    for (const Function &In : Part->Functions)
      for (const facts::Block &Block : In.Blocks)
        for (const Stmt &Step : Block.Statements)
          if (HasTag(In, Step)) {
            note(Step,
                 Code.Whole.Reachable.contains(&In)
                     ? formatv("this {0} has that tag, but never takes "
                               "place",
                               Other)
                           .str()
                     : formatv("this {0} has that tag, but '{1}' is never "
                               "called",
                               Other, In.Name.text())
                           .str());
            return true;
          }
  return false;
}

void Writer::noteNearestEnvelope(std::optional<int> Size) {
  const Traffic *Nearest = nullptr;
  int Best = -1;
  for (const Traffic &One : Envelopes.traffic()) {
    Side Does = Envelopes.sideOf(One);
    bool Probes = Does == Side::Probe;
    if (Does == Own.Does ||
        (Probes && !(Sends && Envelopes.mayMatch(About, One))))
      continue;
    int Score = 4 * Survey::mayShareTag(About, One) +
                2 * Envelopes.maySharePlace(About, One) + !Probes;
    if (Score > Best)
      std::tie(Best, Nearest) = std::pair(Score, &One);
  }
  if ((!Nearest || !Survey::mayShareTag(About, *Nearest)) && noteUnreached())
    return;
  if (!Nearest)
    return;
  std::string Why;
  if (Envelopes.sideOf(*Nearest) == Side::Probe)
    return note(Nearest->From, "this probe sees it, but receives nothing");
  if (!Envelopes.maySharePlace(About, *Nearest))
    Why = "is on another communicator";
  else if (!Survey::mayShareTag(About, *Nearest))
    Why = "has " + (tagText(Nearest->Tag).empty() ? "another tag"
                                                  : tagText(Nearest->Tag));
  else if (!Envelopes.mayMatch(About, *Nearest))
    Why = Own.Meaning->Partitioned ? "is not partitioned" : "is partitioned";
  else
    Why = formatv("does not run with {0} ranks", Size.value_or(0));
  note(Nearest->From, formatv("the nearest {0} {1}", Other, Why));
}

void Writer::noteNearestRoute(const Witness &Evidence) {
  const Route &Mine = Evidence.Way, &Near = Evidence.NearestWay;
  if (!Evidence.Nearest)
    return noteNearestEnvelope(Evidence.Size);
  auto Differs = [&](int64_t Route::*Part) {
    return Mine.*Part != Near.*Part && Mine.*Part != Route::Any &&
           Near.*Part != Route::Any;
  };
  std::vector<std::string> Reasons;
  if (Differs(&Route::Communicator))
    Reasons.push_back("is on another communicator");
  if (Differs(&Route::Tag))
    Reasons.push_back("has " + tagText(Near.Tag));
  if (Differs(&Route::To))
    Reasons.push_back((Sends ? "runs on " : "goes to ") + rankText(Near.To));
  if (Differs(&Route::From))
    Reasons.push_back((Sends ? "waits for " : "runs on ") +
                      rankText(Near.From));
  if (Mine.Partitioned != Near.Partitioned)
    Reasons.push_back(Near.Partitioned ? "is partitioned"
                                       : "is not partitioned");
  if (Reasons.empty())
    Reasons.push_back("matches, but runs too few times");
  note(*Evidence.Nearest,
       formatv("the nearest {0} {1}", Other, llvm::join(Reasons, " and ")));
}

Finding Writer::finish(std::string Message, const Stmt *Made) {
  StmtIn Blamed = blame(Code, Own);
  Finding Result;
  Result.Id = Sends ? report::Rule::UnmatchedSend : report::Rule::UnmatchedRecv;
  Result.Where = Blamed.Step->Where.location();
  Result.Function = Blamed.In->Name.str();
  Result.Message = std::move(Message);
  Result.Notes = std::exchange(Notes, {});

  if (Blamed.Step != Own.Call)
    note(*Own.Call, Sends ? "sent here" : "received here");
  for (const Request &One : Envelopes.AnyRank.Requests)
    if (One.Start && llvm::any_of(One.Plans, [&](const Traffic &Plan) {
          return Plan.From == About.From;
        }))
      note(*One.Start, "started here");
  for (PathId At = Own.Path; Code.path(At).Parent != NoPath;
       At = Code.path(At).Parent)
    if (const CallPath &Step = Code.path(At); Step.Call != Blamed.Step)
      note(*Step.Call, formatv("'{0}' is called here", Step.Code->Name.text()));
  if (Made)
    note(*Made, "its communicator is made here");
  llvm::append_range(Result.Notes, Notes);
  return Result;
}

} // namespace

report::Location placeOf(const Job &Code, EndpointId Id) {
  return blame(Code, Code.endpoint(Id)).location();
}

Finding describeEnvelope(Survey &Envelopes, const Traffic &Alone) {
  Writer Out(Envelopes, Alone);
  Out.noteNearestEnvelope(std::nullopt);
  return Out.finish(
      formatv(Out.Sends ? "message{0} is never received: no receive on its "
                          "communicator can match it"
                        : "receive{0} is never matched: no send on its "
                          "communicator can match it",
              withTag(Alone.Tag)),
      Envelopes.creationOf(Alone));
}

Finding describeRun(Survey &Envelopes, const Traffic &Left,
                    const Witness &Evidence) {
  Writer Out(Envelopes, Left);
  const Route &Way = Evidence.Way;
  std::string Text = Out.Sends ? "message" : "receive";
  if (Way.Tag != Route::Any)
    Text += " with " + tagText(Way.Tag);
  Text += formatv(" is never {0}: with {1} ranks",
                  Out.Sends ? "received" : "matched", Evidence.Size);
  if (Evidence.Sample)
    Text += formatv(" and a run-time count of {0}", *Evidence.Sample);
  std::string Total =
      Evidence.Total ? messagesText(Evidence.Total) : "messages";
  std::string Matched =
      Evidence.Matched ? llvm::itostr(Evidence.Matched) : "none";
  if (Out.Sends)
    Text += formatv(", {0} sends {1} to {2}, which receives {3}",
                    rankText(Way.From), Total, rankText(Way.To), Matched);
  else
    Text += formatv(", {0} waits for {1} from {2}, and gets {3}",
                    rankText(Way.To), Total, rankText(Way.From), Matched);
  Out.noteNearestRoute(Evidence);
  for (EndpointId Rival : Evidence.Rivals)
    Out.note(Rival, Out.Sends ? "some of them are sent here"
                              : "some of them are received here");
  Finding Found = Out.finish(std::move(Text), Evidence.Creation);
  auto [Own, Peer] =
      Out.Sends ? std::pair(Way.From, Way.To) : std::pair(Way.To, Way.From);
  if (Own != Route::Any && Peer != Route::Any)
    Found.Lanes = {
        {unsigned(Own), Found.Where,
         (Out.Sends ? "sends " : "waits for ") + Total, Peer},
        {unsigned(Peer), {}, (Out.Sends ? "receives " : "sends ") + Matched}};
  return Found;
}

Finding describeLastHop(Survey &Envelopes, const LastHop &Hop) {
  Writer Out(Envelopes, *Hop.Send);
  Out.note(
      Hop.Receive->From,
      "every path from this receive to the end of the program sends again");
  return Out.finish(
      formatv("the last message{0} is never received: with 2 or more ranks, "
              "every rank that receives one sends another",
              withTag(Hop.Send->Tag)),
      Envelopes.creationOf(*Hop.Send));
}

} // namespace mpilint::rules
