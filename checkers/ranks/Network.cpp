#include "checkers/ranks/Network.h"

namespace mpilint::ranks {
namespace {

bool agree(int64_t A, int64_t B) {
  return A == B || A == Route::Any || B == Route::Any;
}

Side opposite(Side Of) { return Of == Side::Send ? Side::Receive : Side::Send; }

unsigned distance(const Route &A, const Route &B) {
  // A rank's own call for the way back is a poor counterpart.
  bool Reversed = (!agree(A.To, B.To) && B.To == A.From) ||
                  (!agree(A.From, B.From) && B.From == A.To);
  return 2 * Reversed + 4 * !agree(A.Communicator, B.Communicator) +
         3 * !agree(A.Tag, B.Tag) + 2 * !agree(A.To, B.To) +
         !agree(A.From, B.From) + 4 * (A.Partitioned != B.Partitioned);
}

/// The operations of a finished run, summed by endpoint and route.
class Ledger {
public:
  Ledger(const std::deque<Operation> &All, std::set<Doubt> Doubts,
         Topology &World, uint64_t &Work)
      : Doubts(std::move(Doubts)), World(World), Work(Work) {
    for (const Operation &One : All) {
      Sum &Entry = Sums[{One.From, One.Does, One.Way}];
      Entry.Count += One.Count;
      Entry.Left += One.Left;
    }
    for (const auto &[Key, Entry] : Sums) {
      if (Entry.Left)
        Leftovers.push_back(Key);
      if (Key.Does == Side::Receive && Key.Way.isWild())
        Wildcards.insert(Key.Way);
    }
    spreadDoubts();
  }

  Balances balances();

private:
  struct Sum {
    int64_t Count = 0, Left = 0;
  };

  template <typename Range>
  bool anyOn(const Range &Among, Side Does, const Route &Way) {
    Work += Among.size();
    return llvm::any_of(Among, [&](const Doubt &One) {
      return One.Does == Does && One.Way.overlaps(Way);
    });
  }
  void spreadDoubts();
  bool isContested(const Doubt &Key);
  Witness witnessOf(const Doubt &Key);
  int64_t spanOf(const Route &Way) {
    return World[Way.Communicator == Route::Any ? WorldId : Way.Communicator]
        .span();
  }

  std::map<Doubt, Sum> Sums;
  std::vector<Doubt> Leftovers;
  std::set<Route> Wildcards;
  std::set<Doubt> Doubts;
  Topology &World;
  uint64_t &Work;
};

/// A wildcard could have taken another message, and so passes a doubt on to all
/// that it matches.
void Ledger::spreadDoubts() {
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Route &Wild : Wildcards) {
      bool Swappable = anyOn(Leftovers, Side::Send, Wild) &&
                       anyOn(Leftovers, Side::Receive, Wild);
      for (Side Does : {Side::Send, Side::Receive})
        if (Swappable || anyOn(Doubts, Does, Wild))
          Grew |= Doubts.insert({std::nullopt, Does, Wild}).second;
    }
}

bool Ledger::isContested(const Doubt &Key) {
  Work += Wildcards.size();
  return llvm::any_of(Wildcards, [&](const Route &Wild) {
    return Wild.overlaps(Key.Way) && anyOn(Leftovers, Key.Does, Wild);
  });
}

Witness Ledger::witnessOf(const Doubt &Key) {
  Witness Result;
  Result.Size = World.size();
  Result.Way = Key.Way;
  if (Key.Way.Communicator != Route::Any)
    Result.Creation = World[Key.Way.Communicator].Creation;
  auto Consider = [&](const Doubt &Other) {
    if (!Other.From || Other.Does != opposite(Key.Does))
      return;
    if (!Result.Nearest ||
        distance(Key.Way, Other.Way) <= distance(Key.Way, Result.NearestWay))
      std::tie(Result.Nearest, Result.NearestWay) =
          std::pair(Other.From, Other.Way);
  };
  llvm::for_each(Doubts, Consider);
  Work += Sums.size();
  for (const auto &[Other, Entry] : Sums) {
    Consider(Other);
    if (Other.Does != Key.Does || Other.Way != Key.Way)
      continue;
    Result.Total += Entry.Count;
    Result.Matched += Entry.Count - Entry.Left;
    if (Other.From != Key.From)
      Result.Rivals.push_back(*Other.From);
  }
  return Result;
}

Balances Ledger::balances() {
  Balances Result;
  for (const auto &[Key, Entry] : Sums) {
    if (!Entry.Count)
      continue;
    Balance &Own = Result[*Key.From];
    Own.Volume += Entry.Count;
    Own.Span = std::max(Own.Span, spanOf(Key.Way));
    Standing Is = Standing::Unmatched;
    if (!Entry.Left)
      Is = isContested(Key) ? Standing::Contested : Standing::Matched;
    else if (anyOn(Doubts, opposite(Key.Does), Key.Way))
      Is = Standing::Undecided;
    else
      Own.Surplus += Entry.Left;
    if (Is == Standing::Unmatched && Own.Is != Is)
      Own.Evidence = witnessOf(Key);
    Own.Is = std::max(Own.Is, Is);
  }

  auto Certain = llvm::to_vector(llvm::make_first_range(Sums));
  for (const Doubt &One : Doubts) {
    if (!One.From || One.Does == Side::Probe)
      continue;
    Balance &Own = Result[*One.From];
    Own.Span = std::max(Own.Span, spanOf(One.Way));
    if (Own.Is == Standing::Unmatched || Own.Is == Standing::Undecided)
      continue;
    Side Other = opposite(One.Does);
    bool Alone = !Own.Volume && !anyOn(Doubts, Other, One.Way) &&
                 !anyOn(Certain, Other, One.Way);
    if (Alone && Own.Is == Standing::Absent)
      Own.Evidence = witnessOf(One);
    Own.Is = Alone ? Standing::Isolated : Standing::Undecided;
  }
  return Result;
}

} // namespace

bool Route::overlaps(const Route &Other) const {
  return distance(*this, Other) == 0;
}

Network::Queue::iterator Network::choose(Queue &Among, const Route &Way) {
  auto Best = Among.end();
  for (auto It = Among.begin(); It != Among.end(); ++It, ++Work) {
    if (!(*It)->Way.overlaps(Way))
      continue;
    if (Way.From != Route::Any || !Descending)
      return It;
    if (Best == Among.end() || (*It)->Way.From > (*Best)->Way.From)
      Best = It;
  }
  return Best;
}

Operation &Network::post(Operation New) {
  Operation &Own = All.emplace_back(std::move(New));
  bool Sends = Own.Does == Side::Send;
  Raced |= Own.Way.From == Route::Any;
  if (Own.Count > 1 || (Own.Vague && Own.Way.isWild()))
    Disorder.insert(Own.Way);
  Queue &Others = (Sends ? Posted : Arrived)[Own.Way.To];
  for (Own.Left = Own.Count; Own.Left > 0;) {
    auto Found = choose(Others, Own.Way);
    if (Found == Others.end()) {
      (Sends ? Arrived : Posted)[Own.Way.To].push_back(&Own);
      break;
    }
    Operation &Other = **Found;
    int64_t Pairs = std::min(Own.Left, Other.Left);
    Own.Left -= Pairs;
    Other.Left -= Pairs;
    Operation &Receive = Sends ? Other : Own, &Send = Sends ? Own : Other;
    Receive.Partner = &Send;
    if (Receive.Items && Send.Items &&
        compare(*Send.Items, *Receive.Items) >= Agreement::Longer &&
        !Receive.Vague && !isDoubtful(Receive.Way))
      Misfits.push_back(&Receive);
    if (!Other.Left)
      Others.erase(Found);
  }
  return Own;
}

const Operation *Network::peek(const Route &Wanted) {
  Raced |= Wanted.From == Route::Any;
  auto Found = choose(Arrived[Wanted.To], Wanted);
  return Found == Arrived[Wanted.To].end() ? nullptr : *Found;
}

bool Network::wasSent(const Route &Wanted) const {
  return llvm::any_of(All, [&](const Operation &One) {
    return One.Does == Side::Send && One.Way.overlaps(Wanted);
  });
}

void Network::withdraw(Operation &Receive) {
  Work += Posted[Receive.Way.To].size();
  Posted[Receive.Way.To].remove(&Receive);
  Receive.Count -= std::exchange(Receive.Left, 0);
  Raced = true;
}

void Network::doubt(const Doubt &New) {
  Doubts.insert(New);
  if (New.Does != Side::Probe)
    Disorder.insert(New.Way);
}

bool Network::isDoubtful(const Route &Way) {
  Work += Disorder.size();
  return llvm::any_of(Disorder,
                      [&](const Route &One) { return One.overlaps(Way); });
}

Balances Network::settle() {
  return Ledger(All, Doubts, World, Work).balances();
}

} // namespace mpilint::ranks
