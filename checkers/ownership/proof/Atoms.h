// What the atoms of a proof stand for, and arithmetic on values.

#ifndef MPILINT_OWNERSHIP_PROOF_ATOMS_H
#define MPILINT_OWNERSHIP_PROOF_ATOMS_H

#include "checkers/facts/Function.h"
#include "checkers/ownership/proof/Footprints.h"
#include "checkers/ownership/proof/Numbers.h"

#include <deque>
#include <map>

namespace mpilint::ownership::proof {

struct Atom {
  enum Kind : uint8_t {
    Unknown,
    /// A handle constant of mpi.h.
    Constant,
    /// 1 if Left - Right lies in Holds, or else 0.
    Comparison,
    /// Read from Left. It is the handle if that is the address Right.
    Element,
    // The rest are the addresses of objects, and no two are the same.
    Heap,
    Global,
    Local,
    Temporary,
  };

  Kind Is = Unknown;
  /// Code may point to the object.
  bool Lent = true;
  /// The join that made it, if that is the head of a loop.
  uint32_t Loop = 0;
  facts::Symbol Name;
  const facts::Function *Frame = nullptr;
  Value Left, Right;
  Range Holds;

  bool isObject() const { return Is >= Heap; }
  /// Its address is only where the proof saw it go.
  bool isBornHere() const { return isObject() && Is != Global; }
};

class Atoms {
public:
  explicit Atoms(Footprints &Code) : Code(Code) {}

  /// The one handle that is followed.
  static Value handle() { return {1}; }

  const Atom &operator[](AtomId Id) const { return All[Id]; }
  Footprints &code() const { return Code; }

  Value fresh(Atom New = {});
  /// Index is that of one of its locals, or else stands for its result.
  Value local(const facts::Function &In, size_t Index);
  Value result(const facts::Function &In) {
    return local(In, In.Locals.size());
  }
  Value named(Atom::Kind Is, facts::Symbol Name);
  Value number(int64_t Known);

  Value apply(facts::Operator Op, const Value &Left, const Value &Right);
  /// What an unsigned type makes of a number that may be negative.
  Value wrapped(const Value &Signed) {
    return opaque(facts::Operator::ToUnsigned, Signed, {});
  }
  /// The address Count elements after Start.
  Value advance(Value Start, const Value &Count, int64_t Stride);

private:
  /// The same atom for the same operation.
  Value opaque(facts::Operator Op, const Value &Left, const Value &Right);
  Value scaled(const Value &Of, int64_t Factor);
  Value sum(Value Left, const Value &Right);
  Value compare(Value Left, Value Right, Range Holds);

  Footprints &Code;
  std::deque<Atom> All{2};
  llvm::DenseMap<std::pair<const facts::Function *, size_t>, AtomId> Locals;
  llvm::DenseMap<facts::Symbol, AtomId> Named;
  using Key = decltype(Value().key());
  std::map<std::tuple<facts::Operator, Key, Key>, AtomId> Operations;
};

} // namespace mpilint::ownership::proof

#endif
