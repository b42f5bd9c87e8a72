// What the whole program does with the fields and globals that leak. The unit
// that has the teardown seldom has the creation, so every unit adds its part.

#ifndef MPILINT_REWRITER_OWNERS_INVENTORY_H
#define MPILINT_REWRITER_OWNERS_INVENTORY_H

#include "checkers/report/Finding.h"
#include "rewriter/owners/Births.h"
#include "rewriter/unseen/Digest.h"
#include "rewriter/unseen/Words.h"

#include <map>
#include <set>

namespace mpilint::rewriter {

/// What is done with a field, a global or a function's result.
struct Usage {
  /// What the callees do that get its value, and those that get its address.
  Fate Value, Place;
  /// Its value is kept out of sight.
  bool Lent = false;
  /// So is its address, or it is changed through one.
  bool Exposed = false;
  bool Written = false;
  /// By any means, and by its own name.
  bool Released = false, ReleasedInPlace = false;
  /// It may still hold a handle that was freed.
  bool Stale = false;
  bool TestedForZero = false;
  /// It is assigned the same field of another object, which keeps it too.
  bool Copied = false;
  /// Code that was not compiled names it.
  bool Hidden = false;
  /// The functions that return it and the members that refer to it, and whether
  /// they have its address.
  std::set<std::pair<facts::Symbol, bool>> Heirs;
  /// Where a local variable or a parameter has it.
  std::vector<Span> Copies;
  /// Where an array's storage is replaced or given back.
  std::vector<facts::Position> Rebinds;
};

/// One statement that gives the field or global a value. In its texts, '@'
/// stands for the way to the object: "halo->".
struct Setting {
  enum Kind : uint8_t { Creates, Constant, Borrows };

  Kind Does = Creates;
  facts::Position At;
  /// Its function, and the outermost branch or loop around it.
  Span Function, Whole;
  /// The arms of those branches that it is not in.
  std::vector<Span> Opposite;
  /// The call gives a value whenever it returns.
  bool Always = true;
  /// Condition and Count say, at the teardown too, whether and how often it
  /// ran.
  bool Told = false;
  std::string Condition;
  /// Of an array: one constant index, or the number of elements filled.
  std::string Index, Count;
  std::string CounterType = "int";
  bool IsElement = false;
  /// The keys of the fields or globals that those texts read.
  std::set<facts::Symbol> Terms;
  /// Where the constants that they name are defined.
  std::map<std::string, report::Location> Constants;
  /// From here on, the terms must keep their values.
  facts::Position Since;
  /// The condition is this flag, which is raised beside it.
  facts::Symbol Flag;
  /// The fields and globals that its block sets to zero.
  std::set<facts::Symbol> Lowered;
  /// Those that the function creates before it.
  std::set<facts::Symbol> Earlier;
  /// The directives of each #if around it.
  std::set<std::string> Under;
  bool InMethod = false;
};

struct OwnerNotes {
  model::HandleKind Kind = model::HandleKind::Datatype;
  bool IsField = false;
  /// By their places, since many units see a header's.
  std::map<std::pair<report::Location, Setting::Kind>, Setting> Settings;
  const model::Call *Creates = nullptr;
  llvm::SmallSetVector<const model::Constant *, 2> Constants;
  bool MayBeNull = false, MayBePredefined = false, Persistent = false;
  /// It has handles of several kinds, perhaps in several programs.
  bool Mixed = false;
  /// It is created by a call that only begins to.
  bool Incomplete = false;
  /// It is assigned zero, which is no handle.
  bool Cleared = false;
  /// Where a window's own memory is kept. The empty symbol is anywhere else.
  std::set<facts::Symbol> Memory;
  /// The #if branches around its declaration.
  std::set<std::string> Under;

  std::vector<Birth> Births;
  /// Some objects come to be in a way that no birth describes.
  bool BornUnseen = false;
  /// One for each declaration that can be given the null handle.
  std::set<report::Edit> Initializers;
  /// Those reach every birth.
  bool Initializable = true;
  bool ObjectsCopied = false;
  /// Some may live as long as the process.
  bool ObjectsLinger = false;
  /// A type trait is asked about them.
  bool TypeInspected = false;
  /// A pointer to one goes on as another type, and memory is read as another
  /// record that has the same field, as where objects share a header.
  bool Disguised = false, Mirrored = false;
  bool OffsetTaken = false;
  /// The code during which, or at whose end, objects may die.
  std::vector<Span> Lives;

  std::vector<const Setting *> settings(Setting::Kind Does) const;
};

struct Inventory {
  explicit Inventory(llvm::ArrayRef<facts::Unit> Units) : Program(Units) {}

  /// Comes before the first unit is added.
  void watch(const report::Leak &Leaked);
  void add(UnitView &Unit);

  const OwnerNotes *notesOf(const report::Leak &Leaked) const;

  Course Program;
  /// These go by keys.
  std::map<facts::Symbol, OwnerNotes> Owners;
  std::map<facts::Symbol, Usage> Usages;
  std::set<report::Location> Seen;
  /// Code may go on after an exception.
  bool Catches = false;
  /// The functions that may wait for another rank without MPI.
  std::vector<Span> Polls;

  // What depends on the configuration.
  std::vector<Span> Optional;
  /// The statements of which a constant chooses a part.
  std::vector<Span> Switched;
  /// From code that may finalize MPI to the end of its function.
  std::vector<Span> HiddenEnds;
  llvm::StringSet<> HiddenCalls, HiddenWrites;
};

struct HiddenPart {
  /// Null outside functions.
  const clang::FunctionDecl *In = nullptr;
  Span Where;
  Words Text;
};
using HiddenTexts = std::vector<HiddenPart>;

/// Notes how the objects that have the field are born, copied and destroyed.
void surveyObjects(facts::Symbol Field, OwnerNotes &Notes,
                   const HiddenTexts &Hidden, UnitView &Unit);

} // namespace mpilint::rewriter

#endif
