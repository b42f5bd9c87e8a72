// The order in which things can happen in a run of the whole program. It is
// read from the facts of every unit, which show destructors as calls.

#ifndef MPILINT_REWRITER_OWNERS_COURSE_H
#define MPILINT_REWRITER_OWNERS_COURSE_H

#include "checkers/link/Database.h"

#include "llvm/ADT/DenseSet.h"

#include <deque>

namespace mpilint::rewriter {

/// The text from one place to another, both included.
struct Span {
  facts::Position From, To;

  bool holds(facts::Position At) const;
  bool operator==(const Span &) const = default;
};

bool isBefore(facts::Position A, facts::Position B);

/// One symbol for a field or record in all instantiations of its template,
/// since they share the text that is edited.
facts::Symbol keyOf(facts::Symbol Name);

/// The word by which code names it.
llvm::StringRef plainNameOf(facts::Symbol Key);

using Functions = llvm::DenseSet<const facts::Function *>;

/// Just before a statement or the exit of a block, or just after it.
struct Instant {
  const facts::Function &In;
  const facts::Block &Within;
  /// Null for the exit.
  const facts::Stmt *Does;
  bool Done;

  facts::Position where() const { return Does ? Does->Where : Within.Where; }
  const model::Call *mpi() const;
  bool starts() const;
  bool returns() const;
  bool mentions(facts::Symbol Key) const;
};

/// Whether the address is that of the field or global, or of its element.
bool isAddressOf(facts::Symbol Key, const facts::Function &In,
                 facts::ExprId Address);
bool mentions(facts::Symbol Key, const facts::Function &In,
              facts::ExprId Value);

/// Where a new free would run.
struct Moment {
  /// The instantiations of one function.
  Functions In;
  /// From the free to the function's end. None if it is at the end.
  std::optional<Span> Rest;

  /// Whether that is a later place in the function.
  bool isPast(const Instant &Now) const;
};

/// Code that only another configuration has.
struct Interlude {
  facts::Position At;
  /// With those of the functions that only it calls.
  std::set<llvm::StringRef> Words;
  bool CallsUnseen = false;
  bool Jumps = false;
};

class Course {
public:
  explicit Course(llvm::ArrayRef<facts::Unit> Units);

  struct CallPlace {
    const facts::Function *In;
    facts::BlockId Block;
    size_t Index;

    const facts::Stmt &call() const {
      return In->Blocks[Block].Statements[Index];
    }
  };

  struct Callees {
    llvm::SmallVector<const facts::Function *, 1> All;
    /// Exactly one of them runs, with the call's own arguments.
    bool Direct = false;
    /// It may run code that has no source.
    bool Unseen = false;
  };

  /// Home is the place of the function that has them.
  void add(facts::Position Home, llvm::ArrayRef<Interlude> Hidden);
  /// Calls that stand for them, before a statement or a block's exit.
  llvm::ArrayRef<const facts::Stmt *> interludesBefore(const void *Place) const;

  bool mayJump(const facts::Stmt &Marker) const {
    return Jumping.contains(&Marker);
  }

  enum class Turn : uint8_t { Keeps, Raises, Lowers };

  /// Whether Test can hold while a flag that Change moves is up. A library's
  /// functions are taken one by one, or with AnyOrder one after another.
  bool mayMeet(llvm::function_ref<Turn(const Instant &)> Change,
               llvm::function_ref<bool(const Instant &)> Test,
               bool AnyOrder = false) const;

  const Callees &calleesOf(const facts::Stmt &Call) const;
  llvm::ArrayRef<CallPlace> sitesOf(const facts::Function &Callee) const;
  bool mayCall(const facts::Stmt &Call, const Functions &Any) const;
  /// These, and all that call them, however indirectly.
  Functions reaching(Functions Targets) const;
  Functions where(llvm::function_ref<bool(const facts::Function &)> Test) const;
  Functions naming(facts::Symbol Key) const;
  Functions definedAt(facts::Position Where) const;
  bool anyMpiCall(llvm::function_ref<bool(const model::Call &)> Test) const;

  llvm::ArrayRef<const facts::Function *> mains() const { return Mains; }
  /// Code that is not here may call it.
  bool isOpen(const facts::Function &Definition) const {
    return Open.contains(&Definition);
  }
  /// It stands for what runs after main.
  const facts::Function &ending() const { return Ending; }

  const link::Database Linked;

private:
  Callees &standIn(facts::Function &Group);
  void connect(const facts::Function &In, const facts::Stmt &Call);
  void indexWords();
  const facts::Function &standInFor(const Interlude &Code, facts::Origin From,
                                    llvm::StringRef Callee);
  Callees partsOf(const Interlude &Code);

  /// Each has one call, of any number of its functions in any order.
  facts::Function Stored, Callbacks, Hooks, Beginning, Ending, Library;
  llvm::DenseMap<const facts::Stmt *, Callees> Calls;
  llvm::DenseMap<const facts::Function *, std::vector<CallPlace>> Sites;
  llvm::DenseMap<facts::Symbol, std::vector<const facts::Function *>>
      Overriders;
  llvm::DenseMap<facts::Symbol, Functions> Namers;
  llvm::DenseSet<const model::Call *> MpiCalls;
  std::vector<const facts::Function *> Mains;
  llvm::SetVector<const facts::Function *> Open;
  std::map<report::Location, Functions> Defined;

  std::deque<facts::Function> StandIns;
  std::deque<facts::Stmt> Markers;
  llvm::DenseSet<const facts::Stmt *> Jumping;
  /// The function in which each of the stand-ins runs.
  llvm::DenseMap<const facts::Function *, const facts::Function *> Hosts;
  llvm::DenseMap<const void *, std::vector<const facts::Stmt *>> Interludes;
  llvm::StringMap<std::vector<const facts::Function *>> FunctionsNamed;
  llvm::StringMap<std::vector<facts::Symbol>> KeysNamed;
};

} // namespace mpilint::rewriter

#endif
