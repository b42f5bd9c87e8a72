// unmatched-send and unmatched-recv, bottom-up: for the calls that no view of a
// whole program could decide. A function, or its lowest caller that does, holds
// both sides of an exchange. A call there is lonely if nothing in the exchange
// can match it, and nothing elsewhere in the project is likely to.

#include "checkers/ranks/Peers.h"
#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;
using model::ConstantClass;

/// How plainly two calls of opposite sides were meant for each other.
enum class Bond : uint8_t {
  None,
  /// They have a private communicator in common.
  Communicator,
  /// One trace holds both.
  Trace,
  /// Different ranks make them there, or the other has no match either.
  Likely,
  /// All ranks make both, or the other has no match and is no mere reply.
  Certain,
};

/// What is kept of an envelope once its trace is gone.
struct Stub {
  Chain Calls;
  /// The call that chose the tag.
  StmtIn Chooser;
  const facts::Function *Root;
  bool Sends;
  Scope On;
  Symbol Home;
  TagSet Tags;
  bool AnyTag, TagIsParameter;
  /// Its trace has a call that may match it.
  bool Answered;
  /// The program allows for it having no match.
  bool MayBeIdle;
  /// The call of the other side that it was most likely meant for.
  StmtIn Nearest;
  Bond WithNearest = Bond::None;
  /// The tag of that call, if it has no match in the trace and is no reply.
  std::optional<TagSet> Jilted;
  bool Blocks = false;

  std::pair<const facts::Stmt *, unsigned> key() const {
    return {Chooser.Step, Sends};
  }
  bool isSelfContained() const { return WithNearest == Bond::Certain; }
};

void findNearest(Itinerary &Traced, const Exchanges &Traffic,
                 const Envelope &One, Stub &Own) {
  for (const Envelope &Other : Traffic.All) {
    if ((Other.Does == Side::Send) == Own.Sends || !One.On.isSameAs(Other.On))
      continue;
    bool Alone = Traffic.counterpartsOf(Other).empty(),
         Opposed = areOpposed(Traced, One, Other);
    Bond Found = areSymmetric(*Traced.Names, One, Other) || (Alone && Opposed)
                     ? Bond::Certain
                 : Alone || Opposed ? Bond::Likely
                                    : Bond::Trace;
    if (Found > Own.WithNearest || (Found == Own.WithNearest && Alone)) {
      Own.Nearest = Other.chooser(Traced);
      Own.WithNearest = Found;
      Own.Jilted.reset();
      if (Alone && Other.Tags.isKnown() &&
          !mayBeReply(*Traced.Names, One, Other))
        Own.Jilted = Other.Tags;
    }
  }
}

class LonelyMessages : public FactRule {
public:
  explicit LonelyMessages(Findings &Out)
      : FactRule(report::Rule::UnmatchedSend, Out) {}

  void checkFunction(Itinerary &Traced) override;
  void checkExchanges(Itinerary &Traced, const Exchanges &Traffic) override;
  void finish() override;

private:
  bool mayRun(const facts::Function &Code) const;
  bool hasSeenAllTransfers() const;
  bool isSpelledFor(const TagSet &Tags, bool Sends) const;
  bool mayBePartner(const Stub &Own, const Stub &Other) const;
  void findNearestElsewhere(Stub &Own) const;
  void report(const Stub &Own);

  std::vector<Stub> All;
  /// The calls that may be matched in some trace, and those that have the very
  /// tag of their match.
  llvm::DenseSet<std::pair<const facts::Stmt *, unsigned>> Answered, Paired;
  /// The functions whose envelopes were seen again in a caller's trace.
  llvm::DenseSet<const facts::Function *> Entered;
  /// Those that have a trace, and those that some trace did not enter.
  llvm::DenseSet<const facts::Function *> Seen, Skipped;
  bool Cancels = false;
};

void LonelyMessages::checkFunction(Itinerary &Traced) {
  Seen.insert(&Traced.Root);
  for (const Waypoint &At : Traced.waypoints())
    Skipped.insert(At.Callee);
}

void LonelyMessages::checkExchanges(Itinerary &Traced,
                                    const Exchanges &Traffic) {
  Cancels |= Traffic.Cancels;
  for (const Envelope &One : Traffic.All) {
    bool Sends = One.Does == Side::Send;
    auto Counterparts = Traffic.counterpartsOf(One);
    Stub New{.Calls = Traced.chainOf(*One.At),
             .Chooser = One.chooser(Traced),
             .Root = &Traced.Root,
             .Sends = Sends,
             .On = One.On,
             .Home = One.Home,
             .Tags = One.Tags,
             .AnyTag = One.Tag.mayBe(ConstantClass::AnyTag),
             .TagIsParameter =
                 (*Traced.Names)[One.Formula.Base].Is == TermKind::Parameter,
             .Answered = !Counterparts.empty(),
             .MayBeIdle = One.Does == Side::Probe ||
                          One.At->In->Shape->Doomed.test(One.At->Block) ||
                          (!One.blocks() && Traffic.Cancels),
             .Blocks = One.blocks()};
    for (const StmtIn &Each : llvm::drop_begin(New.Calls))
      Entered.insert(Each.In);
    if (New.Answered)
      Answered.insert(New.key());
    else if (!New.MayBeIdle)
      findNearest(Traced, Traffic, One, New);
    if (llvm::any_of(Counterparts, [&](const Envelope &Other) {
          return One.On.isSameAs(Other.On) &&
                 Traced.Names->areEqual(One.Tag, Other.Tag);
        }))
      Paired.insert(New.key());
    All.push_back(std::move(New));
  }
}

bool LonelyMessages::mayRun(const facts::Function &Code) const {
  return llvm::any_of(Out.All.Linked.programs(),
                      [&](const link::Program &Whole) {
                        return Whole.Reachable.contains(&Code);
                      });
}

bool LonelyMessages::hasSeenAllTransfers() const {
  return llvm::all_of(
      Out.All.Linked.functions(), [&](const facts::Function *Code) {
        if (Code->Opaque)
          return !Out.All.Does.has(*Code, link::MayCommunicateUnseen);
        return Seen.contains(Code) ||
               !Out.All.Does.has(*Code, link::Transfers) ||
               llvm::none_of(Code->Expressions, [](const facts::Expr &Node) {
                 const model::Call *Mpi =
                     Node.Kind == facts::ExprKind::Function
                         ? model::findCall(Node.Name.text())
                         : nullptr;
                 return Mpi && (Mpi->find(model::Role::SendTag) ||
                                Mpi->find(model::Role::ReceiveTag));
               });
      });
}

/// Some call of that side is known to have one of the tags.
bool LonelyMessages::isSpelledFor(const TagSet &Tags, bool Sends) const {
  return llvm::any_of(All, [&](const Stub &Each) {
    return Each.Sends == Sends && Each.Tags.isKnown() &&
           Each.Tags.mayOverlap(Tags);
  });
}

bool LonelyMessages::mayBePartner(const Stub &Own, const Stub &Other) const {
  if (Own.Sends == Other.Sends || Own.Root == Other.Root ||
      !Own.On.mayBeSameAs(Other.On) || !Own.Tags.mayOverlap(Other.Tags) ||
      (Other.TagIsParameter && Entered.contains(Other.Root) &&
       !(Own.WithNearest == Bond::Communicator &&
         Skipped.contains(Other.Root))) ||
      Out.All.Communicators.areDistinct(Own.Home, Other.Home) ||
      (mayRun(*Own.Root) && !mayRun(*Other.Root)))
    return false;
  if (Own.Tags.isKnown() && Other.Tags.isKnown())
    return true;
  if (Other.AnyTag)
    return !Own.isSelfContained() || !Other.Answered;
  if (!Own.isSelfContained())
    return Own.WithNearest < Bond::Likely || !Paired.contains(Other.key());
  return !Own.Tags.isKnown() && !Other.Tags.isKnown() &&
         !Other.isSelfContained() && !Answered.contains(Other.key());
}

/// Only the project can use a private communicator, so an exchange on it may be
/// spread over functions that have no caller in common.
void LonelyMessages::findNearestElsewhere(Stub &Own) const {
  const KeptCommunicators &Kept = Out.All.Communicators;
  if (!Kept.isPrivate(Own.Home))
    return;
  for (const Stub &Other : All)
    if (Other.Sends != Own.Sends && Other.Tags.isKnown() &&
        Kept.areRelated(Own.Home, Other.Home) &&
        (Own.WithNearest == Bond::None || !Answered.contains(Other.key()))) {
      Own.Nearest = Other.Chooser;
      Own.WithNearest = Bond::Communicator;
    }
}

void LonelyMessages::report(const Stub &Own) {
  std::string Tag = Own.Tags.Numbers.size() == 1
                        ? formatv(" with tag {0}", Own.Tags.Numbers[0]).str()
                        : "";
  std::string Among = Own.WithNearest == Bond::Communicator
                          ? "on its communicator"
                          : "of the exchange in '" + Own.Root->Name.str() + "'";
  report::Finding &Found = Out.add(
      Own.Sends ? report::Rule::UnmatchedSend : report::Rule::UnmatchedRecv,
      Own.Calls, Own.Chooser,
      formatv(Own.Sends
                  ? "message{0} is never received: no receive {1} can match it"
                  : "receive{0} is never matched: no send {1} can match it",
              Tag, Among));
  Found.Notes.push_back(
      {Own.Nearest.location(), formatv("the nearest {0} has another tag",
                                       Own.Sends ? "receive" : "send")});
  Out.Results.Verdicts.push_back(report::Verdict::reported(
      report::Subject::Message, Own.Calls.back().location()));
}

void LonelyMessages::finish() {
  if (Out.All.Linked.view() != link::View::Whole)
    return;
  std::set<report::Location> Decided;
  for (const report::Verdict &Each : Out.Results.Verdicts)
    if (Each.About == report::Subject::Message &&
        (Each.Result == report::Outcome::Proved ||
         Each.Result == report::Outcome::Reported))
      Decided.insert(Each.Where);
  decltype(Answered) Reported;
  auto Judge = [&](const Stub &Own) {
    // A caller's call with a tag that is not known is no answer to an exchange
    // that is whole in itself.
    if (Own.WithNearest != Bond::None &&
        ((Own.isSelfContained() && Own.Tags.isKnown()) ||
         !Answered.contains(Own.key())) &&
        (Own.Tags.isKnown() || Own.isSelfContained()) &&
        !Out.Settled.contains(Own.Calls.back().Step) &&
        (Own.Blocks || !Cancels || Own.isSelfContained()) &&
        !Decided.contains(Own.Calls.back().location()) &&
        llvm::none_of(
            All, [&](const Stub &Other) { return mayBePartner(Own, Other); }) &&
        Reported.insert(Own.key()).second)
      report(Own);
  };
  for (Stub &Own : All)
    if (Own.Tags.isKnown() && Own.Jilted &&
        !isSpelledFor(*Own.Jilted, Own.Sends))
      Own.WithNearest = Bond::Certain;
  llvm::for_each(All, Judge);
  if (!hasSeenAllTransfers())
    return;
  for (Stub &Own : All)
    if (Own.WithNearest == Bond::None && !Own.MayBeIdle &&
        !Answered.contains(Own.key()) && mayRun(*Own.Root)) {
      findNearestElsewhere(Own);
      Judge(Own);
    }
}

} // namespace

std::unique_ptr<FactRule> makeLonelyMessages(Findings &Out) {
  return std::make_unique<LonelyMessages>(Out);
}

} // namespace mpilint::rules
