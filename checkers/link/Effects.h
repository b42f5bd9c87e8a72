// What a call does to handles. MPI's calls, the project's functions and those
// that the user describes all come to this one form.

#ifndef MPILINT_LINK_EFFECTS_H
#define MPILINT_LINK_EFFECTS_H

#include "checkers/facts/BufferUse.h"
#include "checkers/model/Calls.h"

#include "llvm/Support/JSON.h"

#include <map>

namespace mpilint::link {

/// A value at a call: an argument or the result, after Depth dereferences.
/// `MPI_Type_free(&t)` releases {0, 1}. For a method, `this` is argument 0.
struct Slot {
  static constexpr int Result = -1;

  int Argument = Result;
  unsigned Depth = 0;

  auto operator<=>(const Slot &) const = default;
};

enum class Action : uint8_t {
  /// Puts a handle there that the caller must release.
  Creates,
  /// Puts something else there, which the caller need not release.
  Writes,
  /// Passes the handle to MPI, so it must be live.
  Uses,
  Releases,
  Completes,
  Commits,
  Starts,
  /// Keeps the handle, or lets it out of sight.
  Adopts,
  /// Copies the handle to the slot To.
  Copies,
};

struct Effect {
  Action Does = Action::Uses;
  Slot On;
  Slot To;
  std::optional<model::HandleKind> Kind;
  /// It happens whenever the call returns, unless an MPI call failed.
  bool Always = true;
  /// These mean what they do in model::Parameter.
  bool Array = false;
  bool MayBeNull = false;
  bool MayBePredefined = false;
  bool NeedsCommit = false;
  bool MayBeCommitted = false;
  bool Persistent = false;
  bool Unfreeable = false;
  bool Generalized = false;
  bool OnlyAtRoot = false;
  const model::Constant *IgnoredWith = nullptr;
  /// With Adopts: nothing releases the copy that is kept, so the caller must
  /// still release its own, but not while the copy may be in use.
  bool OnlyRemembers = false;
  /// With MayBePredefined: the only one that it can be, if that is known.
  const model::Constant *Predefined = nullptr;
  /// With Creates of a request: the arguments whose memory its operation reads
  /// and writes until it completes. Negative for none.
  int Reads = -1, Fills = -1;

  bool operator==(const Effect &) const = default;
};

enum class Frequency : uint8_t { Never, Sometimes, Always };

/// A slot with no effect is only borrowed.
struct CallEffects {
  std::vector<Effect> Effects;
  /// The fields and globals whose handles it may release, complete, commit,
  /// overwrite or give away, in sorted order. If TouchesAnything, only those
  /// that a question calls its own.
  std::vector<facts::Symbol> Touches;
  bool TouchesAnything = false;
  Frequency Finalizes = Frequency::Never;
  Frequency OpensSession = Frequency::Never;
  /// It makes an MPI call that is not allowed after MPI_Finalize.
  Frequency NeedsMpi = Frequency::Never;
  bool NeverReturns = false;
  /// It only returns what it reads.
  bool Getter = false;
  /// It returns null or new memory, to which nothing else points.
  bool Allocates = false;
  /// It makes a collective call, or may.
  bool Collective = false;
  /// It may open, close or flush an epoch of a window.
  bool Synchronizes = false;
  /// This is what such functions usually do, or what a manual says. It is
  /// enough to warn, and never to edit.
  bool ByConvention = false;
  /// The memory that it deallocates: {0, 1} for `free(p)`, {0, 2} for
  /// `free(*p)`.
  std::vector<Slot> Deallocates;
  /// The MPI call that it is, or only wraps with the same arguments. Its result
  /// is then that call's error code.
  const model::Call *Wraps = nullptr;
  std::vector<facts::BufferUse> BufferUses;

  /// It returns while an operation on its caller's memory is under way.
  bool leavesPending() const {
    return llvm::any_of(
        BufferUses, [](const facts::BufferUse &Each) { return Each.Lasts; });
  }

  bool operator==(const CallEffects &) const = default;
};

/// The resolver from a callee to its effects that all stages share.
class Summaries {
public:
  /// Null for code that nothing is known about.
  const CallEffects *effectsOf(facts::Symbol Callee) const;

  void add(facts::Symbol Callee, CallEffects Effects);

  /// The project's functions; MPI's own come from the model.
  const std::map<facts::Symbol, CallEffects> &all() const { return Known; }

private:
  std::map<facts::Symbol, CallEffects> Known;
};

/// BeforeMpi4 is that of the calling facts::Unit.
const CallEffects &effectsOf(const model::Call &Call, bool BeforeMpi4 = false);

void print(const Summaries &Table, llvm::raw_ostream &Out);

llvm::json::Value toJSON(const Summaries &Table);
bool fromJSON(const llvm::json::Value &Json, Summaries &Table,
              llvm::json::Path Where);

} // namespace mpilint::link

#endif
