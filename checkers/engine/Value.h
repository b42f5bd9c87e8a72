// What is known of a scalar: a few alternatives, any of which may be Unknown.

#ifndef MPILINT_ENGINE_VALUE_H
#define MPILINT_ENGINE_VALUE_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/STLExtras.h"

namespace mpilint::engine {

using facts::Symbol;

using ObjectId = uint32_t;
using PathId = uint32_t;
using TermId = uint32_t;

constexpr PathId NoPath = ~0U;
constexpr TermId NoTerm = 0;

/// A value from outside that the ranks share: an argument, a broadcast count.
/// Zero is none.
using InputId = uint32_t;

/// The object that all string literals point to, outside a trace.
constexpr ObjectId Literals = 0;

/// The communicators that exist from the start.
constexpr uint32_t WorldId = 0, SelfId = 1;

enum class Kind : uint8_t {
  /// Id is the input that it was computed from, if any.
  Unknown,
  /// From Low to High.
  Integer,
  /// The constant of mpi.h called Name. Id is its model::ConstantClass.
  Named,
  /// The address of the characters of Name, which the path Id spelt out.
  String,
  /// Those characters themselves, in an array.
  Text,
  /// Id means what a trace's client wants it to.
  Mark,
  /// Low bytes into the object Id, reached through the field Name.
  Pointer,
  /// Name, with its Definition if there is one.
  Function,
  Communicator,
  Group,
  /// Also a claimed message.
  Request,
  /// A handle of any kind, with the object Id for its state; see Process::Made.
  Handle,
};

struct Atom {
  Kind Is = Kind::Unknown;
  /// An integer computed from a rank, or from a communicator's size.
  bool FromRank = false, FromSize = false;
  /// An integer computed from the number of arguments, which a run chooses.
  bool FromArguments = false;
  /// An unknown result of arithmetic, and so none of mpi.h's constants.
  bool Computed = false;
  /// A null handle that a release has left behind.
  bool Released = false;
  /// A pointer whose offset is not known.
  bool Anywhere = false;
  /// A pointer that a trace was given, which may be null or equal any other.
  bool Outside = false;
  /// It stands for several objects or handles.
  bool Many = false;
  uint32_t Id = 0;
  int64_t Low = 0, High = 0;
  Symbol Name;
  const facts::Function *Definition = nullptr;

  static Atom unknown(InputId From = 0) { return handle(Kind::Unknown, From); }
  static Atom integer(int64_t Number) { return range(Number, Number); }
  static Atom range(int64_t Low, int64_t High) {
    return {.Is = Kind::Integer, .Low = Low, .High = High};
  }
  static Atom handle(Kind Is, uint32_t Id) { return {.Is = Is, .Id = Id}; }
  static Atom pointer(ObjectId To) { return handle(Kind::Pointer, To); }
  /// A constant that model::findConstant knows.
  static Atom constant(Symbol Name);
  static Atom null(model::HandleKind Of);

  bool operator==(const Atom &) const = default;
  bool is(model::ConstantClass Class) const {
    return Is == Kind::Named && Id == uint32_t(Class);
  }
  bool isNumber() const { return Is == Kind::Integer && Low == High; }
  /// Code that gets hold of it can reach more than its value.
  bool isReference() const { return Is >= Kind::Pointer; }
  Atom offsetBy(int64_t Bytes) const;
};

/// With no alternatives, nothing has been stored yet.
class Value {
public:
  Value() = default;
  Value(const Atom &Only) : HasSole(true), Sole(Only) {}
  static Value unknown() { return Atom::unknown(); }

  /// True if it grew. Integers widen to Unknown; references are never dropped.
  bool add(const Atom &New);
  bool add(const Value &Other);

  const Atom *begin() const { return Several ? Several->Atoms.data() : &Sole; }
  const Atom *end() const { return begin() + size(); }
  size_t size() const { return Several ? Several->Atoms.size() : HasSole; }
  bool empty() const { return !HasSole && !Several; }
  bool operator==(const Value &Other) const {
    return Term == Other.Term && Pointee == Other.Pointee &&
           size() == Other.size() && std::equal(begin(), end(), Other.begin());
  }

  /// The one alternative, if it is of this kind.
  const Atom *only(Kind Is) const {
    return HasSole && Sole.Is == Is ? &Sole : nullptr;
  }
  /// The one alternative that is not a null pointer or handle.
  const Atom *onlyBesideNull() const;
  /// One number, or one of mpi.h's constants.
  bool isConstant() const;
  bool is(model::ConstantClass Class) const {
    return HasSole && Sole.is(Class);
  }
  bool mayBe(model::ConstantClass Class) const;
  bool mayBeUnknown() const;
  std::optional<int64_t> number() const {
    return HasSole && Sole.isNumber() ? std::optional(Sole.Low) : std::nullopt;
  }
  /// Whether it differs from zero, if every alternative agrees.
  std::optional<bool> truth() const;
  InputId input() const;

  /// For a pointer, the type that it had before it was cast to void.
  Symbol Pointee;
  /// In a trace, which value it is; see Terms.h.
  TermId Term = NoTerm;

private:
  struct List : llvm::RefCountedBase<List> {
    llvm::SmallVector<Atom, 2> Atoms;
  };

  /// At may be the end. True if that changes anything.
  bool set(const Atom *At, const Atom &New);

  // Values are copied far more often than changed, so a copy allocates nothing:
  // one alternative lies in place, and more are shared.
  bool HasSole = false;
  Atom Sole;
  llvm::IntrusiveRefCntPtr<List> Several;
};

bool isComparison(facts::Operator Op);
Value applyBinary(facts::Operator Op, const Value &Left, const Value &Right);
Value applyUnary(facts::Operator Op, const Value &Operand, int64_t Bits);
Value offsetBy(const Value &Address, int64_t Bytes);

} // namespace mpilint::engine

#endif
