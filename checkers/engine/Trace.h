// Follows all paths of a function at once, and joins them where they meet. Its
// parameters, the globals and all that they lead to are unknown at first, and
// have terms for names. A client says which callees to enter and which loops to
// unroll, and looks on.

#ifndef MPILINT_ENGINE_TRACE_H
#define MPILINT_ENGINE_TRACE_H

#include "checkers/engine/MpiCall.h"

namespace mpilint::engine {

/// Holds a trace's terms, which must be there before its memory is.
struct TermsOfTrace {
  Terms Table;
};

class Trace : private TermsOfTrace, public Process {
public:
  explicit Trace(Context &Code) : Process(Code, &Table) {}

  /// Calls the function with unknown arguments, from the state that there is.
  /// False if it never returns, or the budget ran out.
  bool run(const facts::Function &Root);
  bool isOverBudget() const { return OverBudget; }

  /// What the way leads to, for a callee that is given those arguments.
  Value follow(const AccessPath &Way, const Frame &In, const facts::Stmt &Call,
               int64_t Size);

  ObjectId makeObject(const Frame &In, const facts::Stmt &Step,
                      unsigned Part) override;

protected:
  virtual bool enters(const Frame &In, const facts::Stmt &Call,
                      const facts::Function &Callee) = 0;
  /// A loop is unrolled only for as long as its test is known.
  virtual bool unrolls(const Frame &, const llvm::BitVector &) { return false; }
  /// Every use of the global is in code that the trace enters.
  virtual bool follows(Symbol) { return false; }

  virtual void callMpi(const MpiCall &Call);
  /// For a callee that is not entered. It is null for code that is not here.
  virtual void skip(const Frame &In, const facts::Stmt &Call,
                    const facts::Function *Callee);
  /// A callee that was wanted could not be entered, as in a recursion.
  virtual void miss(const facts::Function &) {}
  virtual void noteBranch(const Frame &, BlockId, const Value &) {}
  void noteStore(const Frame &In, const facts::Stmt &Step,
                 Bytes &Data) override;
  ObjectId globalObject(const Frame &In, Symbol Name) override;
  Value resultOf(const Frame &In, const facts::Stmt &Call) override;

  /// The block that is running, in the innermost function.
  BlockId currentBlock() const;
  /// Lets a call that is not entered have all but the arguments in Kept.
  void lend(const Frame &In, const facts::Stmt &Call,
            const llvm::BitVector &Kept = {});
  TermId termOfCall(TermKind Is, const Frame &In, const facts::Stmt &Call,
                    Symbol Name);

  /// Branches go both ways even where their conditions are known.
  bool KeepsDeadCode = false;
  unsigned MostUnrolledPasses = 0;
  /// If this is wanted, where the process may have been told to exit.
  bool KeepsExits = false;
  std::optional<Memory::State> Exited;

private:
  struct Activation;

  bool runFunction(const Frame &In, ObjectId Result, int64_t ResultSize);
  bool enterLoop(Activation &Run, bool Again);
  void runBlock(Activation &Run);
  void branch(Activation &Run);
  /// Leaves says that the running block needs the state no more.
  void send(Activation &Run, BlockId To, bool Leaves);
  void gather(std::optional<Memory::State> &Into, const Junction &At);
  /// These return whether the statement can complete.
  bool execute(const Frame &In, const facts::Stmt &Step);
  bool call(const Frame &In, const facts::Stmt &Call);
  bool enter(const Frame &In, const facts::Stmt &Call,
             const facts::Function &Callee);
  void name(const Frame &In, const facts::Stmt *Step, Bytes &Data);
  bool answer(const MpiCall &Call);

  std::vector<Activation *> Stack;
  llvm::DenseMap<Symbol, ObjectId> Globals;
  std::map<std::tuple<PathId, const facts::Stmt *, unsigned, size_t>, ObjectId>
      Objects;
  llvm::DenseMap<PathId, ObjectId> Results;
  bool OverBudget = false;
};

} // namespace mpilint::engine

#endif
