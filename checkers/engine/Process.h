// One process's variables, and what statements do to them. Every analysis of
// values runs on it, in one of three orders:
//
//   Trace      all paths of a function at once, joined where they meet
//   Unordered  each statement any number of times, in any order
//   ranks/Rank one path, for as long as its values are known

#ifndef MPILINT_ENGINE_PROCESS_H
#define MPILINT_ENGINE_PROCESS_H

#include "checkers/engine/Context.h"
#include "checkers/engine/Memory.h"
#include "checkers/engine/TypeMap.h"
#include "checkers/model/Requirements.h"

#include <map>

namespace mpilint::engine {

struct Frame {
  const facts::Function *Code = nullptr;
  const link::Outline *Shape = nullptr;
  PathId Path = NoPath;
  ObjectId FirstLocal = 0;
};

/// What a call may run.
struct Callees {
  llvm::SmallVector<const facts::Function *, 1> Definitions;
  llvm::SmallVector<const model::Call *, 1> Mpi;
  bool Unseen = false;
};

/// How the handle of a Kind::Handle atom came to be.
struct MadeHandle {
  PathId Path = NoPath;
  const facts::Stmt *Call = nullptr;
  const model::Call *By = nullptr;
  /// The position of the argument that received it.
  unsigned Position = 0;
  /// The communicator, window or file that the call was on.
  Value Parent;
  std::optional<TypeMap> Type;
  /// For a communicator, the shapes that it may have.
  unsigned Shapes = model::AnyShape;

  const model::Parameter &formal() const { return By->Parameters[Position]; }
};

class Process {
public:
  /// With terms, unknown values get names.
  explicit Process(Context &Code, Terms *Names = nullptr)
      : Code(Code), Names(Names), Mem(Names) {}
  Process(const Process &) = delete;
  virtual ~Process() = default;

  Context &Code;
  Terms *const Names;
  Memory Mem;
  std::map<ObjectId, MadeHandle> Made;

  /// Set while following code that may run at any time. The globals that it
  /// touches escape.
  bool InBackground = false;

  /// Depth tells the activations of a recursive function apart.
  const Frame &frameAt(PathId Path, unsigned Depth = 0);
  void resetLocals(const Frame &Of);

  Value evaluate(const Frame &In, facts::ExprId Id);
  /// The same, for a value that may be a whole record.
  Bytes fetch(const Frame &In, facts::ExprId Id, int64_t Size);

  void store(const Frame &In, const facts::Stmt &Step, Write How);
  /// Gives the statement's target the address of new memory.
  void allocate(const Frame &In, const facts::Stmt &Step, Atom Address,
                Write How);
  void giveResult(const Frame &In, const facts::Stmt &Call, const Bytes &Result,
                  Write How);
  void giveResult(const Frame &In, const facts::Stmt &Call, Value Result,
                  Write How) {
    giveResult(In, Call, bytesOf(std::move(Result), Call.Size), How);
  }

  /// Empty for a call of the standard libraries.
  Callees resolve(const Frame &In, const facts::Stmt &Call);
  void passArguments(const Frame &From, const facts::Stmt &Call,
                     const Frame &To, Write How);
  void escapeArguments(const Frame &In, const facts::Stmt &Call);
  void callLibrary(const Frame &In, const facts::Stmt &Call, Write How);
  virtual void callUnseen(const Frame &In, const facts::Stmt &Call, Write How);

  /// The object for something that a statement makes, such as a handle.
  virtual ObjectId makeObject(const Frame &In, const facts::Stmt &Step,
                              unsigned Part);

  /// Charges the budget for a statement, and the memory work so far.
  bool spend() { return Code.spend(1 + std::exchange(Mem.Work, 0) / 8); }

protected:
  virtual ObjectId globalObject(const Frame &In, Symbol Name) = 0;
  /// One place that stands for the field in all objects, if there is one.
  virtual std::optional<Atom> placeOfField(const Frame &, Symbol) {
    return std::nullopt;
  }
  virtual Value load(const Value &Address, int64_t Size) {
    return Mem.load(Address, Size);
  }
  virtual void noteArithmetic(const Frame &, const facts::Expr &, const Atom &,
                              const Atom &) {}
  /// The result of a call of the C library.
  virtual Value resultOf(const Frame &, const facts::Stmt &) {
    return Value::unknown();
  }
  /// Sees, and may name, what a statement is about to store.
  virtual void noteStore(const Frame &, const facts::Stmt &, Bytes &) {}

private:
  Value compute(const Frame &In, const facts::Expr &Node);
  Value evaluateAddress(const Frame &In, const facts::Expr &Node);
  Value evaluateBinary(const Frame &In, const facts::Expr &Node);
  void loosen(Value &Changing);
  bool storeExtent(const Frame &In, const facts::Stmt &Step, Write How);
  void dispatch(const Frame &In, const facts::Stmt &Call, Callees &Among);

  std::map<std::pair<PathId, unsigned>, Frame> Frames;
};

} // namespace mpilint::engine

#endif
