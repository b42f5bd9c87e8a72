// What a call may do, with all that it calls, for when the proof steps over it.

#ifndef MPILINT_OWNERSHIP_PROOF_FOOTPRINTS_H
#define MPILINT_OWNERSHIP_PROOF_FOOTPRINTS_H

#include "checkers/ownership/Flows.h"

namespace mpilint::ownership::proof {

enum class Trait : uint8_t {
  /// It runs code that is neither here nor a standard library's.
  CallsUnseen,
  CallsStandard,
  /// It makes an inert call that may throw, as `at` does.
  CallsChecked,
  WritesThroughPointers,
  /// It puts a handle where a global or a field points.
  StoresHandlesAfar,
  /// It is opaque.
  IsUnread,
  Throws,
  Finalizes,
  /// It may leave by another way than a return, a throw or the program's end.
  Jumps,
  /// Only this one passes from callers to callees: it runs under a try.
  IsGuarded,
};

/// The buffer that an MPI call fills, by the indices of its arguments.
struct Reception {
  unsigned Buffer;
  std::optional<unsigned> Count;
  /// The predefined datatype, if the call names one.
  facts::Symbol Type;
};

std::optional<Reception> receptionOf(const facts::Function &In,
                                     const facts::Stmt &Call,
                                     const model::Call &Mpi);

class Footprints {
public:
  explicit Footprints(ownership::Flows &All);

  bool has(const facts::Function &Code, Trait Which) const {
    return Traits[static_cast<size_t>(Which)].test(All.of(Code).Number);
  }
  /// A program that runs the code has a callback, or a global's destructor,
  /// with the trait.
  bool isNearCallback(const facts::Function &Code, Trait Which) const {
    return NearCallbacks[static_cast<size_t>(Which)].test(All.of(Code).Number);
  }
  /// For a call of code that is not here.
  static bool mayThrow(const facts::Function &In, const facts::Stmt &Call);
  /// A function with the trait may run during a call of code that is not here.
  bool mayCallBack(const facts::Function &In, const facts::Stmt &Call,
                   Trait Which) const;
  /// It may do more with the field or global than read it as a number, or lend
  /// it to MPI.
  bool touches(const facts::Function &Code, facts::Symbol Home);
  /// Code that is not here may touch it, if only through a callback.
  bool isOpen(facts::Symbol Home);
  bool isTouchedByCallback(facts::Symbol Home);

  /// The program keeps its address, or gives that to another function.
  bool isLent(facts::Symbol Home) const;
  bool isLent(const facts::Function &In, size_t Local);

  /// The program sets an error handler, so any MPI call may return an error.
  bool handlesErrors() const { return HandlesErrors; }
  /// MPI may write some integer of the program's after the call that named it.
  bool sharesBuffers() const { return SharesBuffers; }
  bool isShared(facts::Symbol Field) const {
    return isLent(Field) || SharedRecords.contains(facts::recordOf(Field));
  }
  /// An opaque function names it.
  bool isNamedByUnread(const facts::Function &Code) const {
    return NamedByUnread.contains(&Code);
  }

  /// What the model, the user or an earlier run says in place of a body.
  const CallEffects *describedEffectsOf(const facts::Function &In,
                                        const facts::Stmt &Call) const;
  /// The block's last call never returns, but may not end the program either.
  bool jumpsAway(const facts::Function &In, const facts::Block &Last) const;

private:
  using FunctionSet = llvm::BitVector;
  struct Touchers {
    std::vector<uint32_t> Direct;
    /// With their callers. It is filled when it is first needed.
    FunctionSet Any;
  };

  void scan(const ownership::FunctionFlow &Flow);
  void scanCall(const ownership::FunctionFlow &Flow, const facts::Stmt &Call);
  void scanMpi(const ownership::FunctionFlow &Flow, const facts::Stmt &Call);
  void touch(const ownership::FunctionFlow &Flow, facts::Symbol Home);
  void guardCallbacks();
  void give(const ownership::FunctionFlow &Flow, Trait Which);
  void addCallbacks(Trait Which);
  void spread(FunctionSet &Members, bool ToCallees) const;
  const FunctionSet &touchersOf(facts::Symbol Home);

  ownership::Flows &All;
  static constexpr size_t TraitCount =
      static_cast<size_t>(Trait::IsGuarded) + 1;
  std::array<FunctionSet, TraitCount> Traits;
  std::array<FunctionSet, TraitCount> NearCallbacks;
  /// Unknown code may call them.
  FunctionSet Callbacks;
  /// By field or global, and by record for those that overwrite it whole.
  llvm::DenseMap<facts::Symbol, Touchers> Homes;
  llvm::DenseSet<facts::Symbol> LentHomes, SharedRecords;
  llvm::DenseSet<const facts::Function *> NamedByUnread;
  llvm::DenseMap<const facts::Function *, llvm::BitVector> LentLocals;
  bool HandlesErrors = false, HasOwnHandler = false, SharesBuffers = false;
};

} // namespace mpilint::ownership::proof

#endif
