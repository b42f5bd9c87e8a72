// What a call can do in all, through every function that it reaches. The
// functions of other units are parsed when they are asked about: a summary is
// enough to warn, and not enough to edit.

#ifndef MPILINT_REWRITER_UNSEEN_CONDUCT_H
#define MPILINT_REWRITER_UNSEEN_CONDUCT_H

#include "rewriter/WholeProgram.h"
#include "rewriter/unseen/Digest.h"

namespace mpilint::rewriter {

class Conduct {
public:
  Conduct(UnitView &Unit, const WholeProgram &Program)
      : Unit(Unit), Program(Program) {}

  /// Its symbol, by which it can then be asked about.
  facts::Symbol name(const clang::FunctionDecl &Function);
  bool isDefined(const clang::FunctionDecl &Function);

  /// With what the callees do, in place of the callees.
  Activity resolve(Activity Own);
  /// Given are the switches of the function that asks.
  Fate resolve(Fate Own, Switches Given = {});
  /// Slot is an argument's index, or link::Slot::Result.
  Fate fateOf(const clang::FunctionDecl &Callee, int Slot, Switches Given = {});

  /// No function but main is known to finalize MPI.
  bool onlyMainFinalizes();
  /// Some attribute goes to duplicates, and has a callback for their end.
  bool copiesAttributes();
  /// Why no handle of the kind gets a new free. Empty if some may.
  const std::string &whyNeverFreed(model::HandleKind Kind, bool Persistent);

private:
  /// The units that one answer has needed.
  using Spent = llvm::SmallSetVector<size_t, 16>;

  /// One for each definition. Null if they are out of reach.
  const std::vector<Digest> *digestsOf(facts::Symbol Function, Spent &Units);
  llvm::ArrayRef<size_t> unitsDefining(facts::Symbol Function);
  void digestUnit(size_t Index);
  bool isDescribed(facts::Symbol Function);
  const Activity &activityOf(facts::Symbol Function);

  UnitView &Unit;
  const WholeProgram &Program;
  llvm::DenseMap<facts::Symbol, const clang::FunctionDecl *> Named;
  /// Of this unit's functions, and of the others'.
  std::map<facts::Symbol, std::vector<Digest>> Near, Far;
  /// Whether each unit that was parsed compiled.
  std::map<size_t, bool> Parsed;
  std::map<facts::Symbol, Activity> Activities;
  std::optional<llvm::DenseMap<facts::Symbol, std::vector<size_t>>> Homes;
  std::optional<bool> OnlyMainFinalizes, CopiesAttributes;
  std::map<std::pair<model::HandleKind, bool>, std::string> NeverFreed;
};

} // namespace mpilint::rewriter

#endif
