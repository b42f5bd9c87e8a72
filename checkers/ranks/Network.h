// The messages of one run, and the account of those left over at its end.

#ifndef MPILINT_RANKS_NETWORK_H
#define MPILINT_RANKS_NETWORK_H

#include "checkers/engine/Memory.h"
#include "checkers/ranks/Job.h"
#include "checkers/ranks/Topology.h"

#include <list>
#include <set>

namespace mpilint::ranks {

/// An envelope, with ranks as the world numbers them.
struct Route {
  /// A wildcard, or a value that is not known.
  static constexpr int64_t Any = -1;

  int64_t Communicator = Any, From = Any, To = Any, Tag = Any;
  bool Partitioned = false;

  auto operator<=>(const Route &) const = default;
  bool overlaps(const Route &Other) const;
  bool isWild() const { return From == Any || Tag == Any; }
};

/// A send or receive that certainly happens, Count times.
struct Operation {
  EndpointId From = 0;
  Side Does = Side::Send;
  Route Way;
  int64_t Count = 1;
  /// How many are not matched yet.
  int64_t Left = 1;
  /// Which message it takes is not known.
  bool Vague = false;
  std::optional<int64_t> Length;
  Bytes Data;
  /// What it has, or has room for.
  std::optional<Signature> Items;
  /// The last send that a receive took.
  const Operation *Partner = nullptr;
};

/// One that may happen, any number of times.
struct Doubt {
  /// None for code that is not here.
  std::optional<EndpointId> From;
  Side Does;
  Route Way;

  auto operator<=>(const Doubt &) const = default;
};

/// A run in which an endpoint is left unmatched.
struct Witness {
  int Size = 0;
  Route Way;
  /// How many use this route, and how many of those are matched. Zero in all
  /// if the number is not known.
  int64_t Total = 0, Matched = 0;
  const facts::Stmt *Creation = nullptr;
  /// The call of the other side that comes closest.
  std::optional<EndpointId> Nearest;
  Route NearestWay;
  /// Other endpoints with the same route and side.
  std::vector<EndpointId> Rivals;
  /// What a count from outside was taken to be.
  std::optional<int64_t> Sample;
};

enum class Standing : uint8_t {
  Absent,
  Matched,
  /// It was matched, by a wildcard that another endpoint then lacked.
  Contested,
  Undecided,
  /// It may run, and nothing that may run would match it.
  Isolated,
  Unmatched,
};

struct Balance {
  Standing Is = Standing::Absent;
  /// How often it certainly ran, and how many of those are unmatched.
  int64_t Volume = 0, Surplus = 0;
  /// The most ranks in a row on its communicators.
  int64_t Span = 0;
  Witness Evidence;
  /// It was matched only at some sizes, or for a value given to an input.
  bool Partly = false;
};

using Balances = std::map<EndpointId, Balance>;

class Network {
public:
  Network(Topology &World, bool Descending)
      : World(World), Descending(Descending), Arrived(World.size()),
        Posted(World.size()) {}

  Operation &post(Operation New);
  /// The message that a receive would take now.
  const Operation *peek(const Route &Wanted);
  bool wasSent(const Route &Wanted) const;
  void withdraw(Operation &Receive);

  void doubt(const Doubt &New);
  /// The order or the number of the messages on this route is not known.
  bool isDoubtful(const Route &Way);

  bool isSilent() const { return All.empty() && Doubts.empty(); }
  Balances settle();

  /// Another order of events could have matched differently.
  bool Raced = false;
  /// The receives that have certainly taken a send which does not fit them,
  /// until someone takes them.
  std::vector<const Operation *> Misfits;
  /// Entries searched, for the step budget.
  uint64_t Work = 0;

private:
  using Queue = std::list<Operation *>;
  Queue::iterator choose(Queue &Among, const Route &Way);

  Topology &World;
  bool Descending;
  std::deque<Operation> All;
  /// By the rank that receives.
  std::vector<Queue> Arrived, Posted;
  std::set<Doubt> Doubts;
  std::set<Route> Disorder;
};

} // namespace mpilint::ranks

#endif
