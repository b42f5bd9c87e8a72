// MPI's predefined datatypes as C types on a 64-bit machine, and the reductions
// that each supports.

#ifndef MPILINT_MODEL_DATATYPES_H
#define MPILINT_MODEL_DATATYPES_H

#include <cstdint>
#include <string_view>

namespace mpilint::model {

enum class TypeClass : uint8_t {
  /// Raw bytes, or a type that nothing is known of.
  Other,
  Signed,
  Unsigned,
  /// Plain char, whose sign is the compiler's choice.
  Character,
  Boolean,
  Enumeration,
  Real,
  Complex,
  Pointer,
  /// Among datatypes, a pair.
  Record,
};

struct Datatype {
  std::string_view Name;
  TypeClass Class = TypeClass::Other;
  /// Its extent in memory.
  unsigned Bytes = 0;
  /// The fundamental type that it is named after, if any.
  std::string_view CType;
  bool Fortran = false;
  /// The members of a pair. The second follows at its own alignment.
  const Datatype *First = nullptr, *Second = nullptr;

  bool isRaw() const { return Class == TypeClass::Other; }
};

const Datatype *findDatatype(std::string_view Name);

/// The datatype to use for a C type, which is spelt without typedefs.
const Datatype *datatypeFor(TypeClass Class, unsigned Bytes,
                            std::string_view CType);

/// False only where the standard forbids it, and a library refuses it.
bool supportsOperation(const Datatype &Type, std::string_view Operation);

/// It combines nothing, and only accumulates take it.
bool isOnlyForAccumulates(std::string_view Operation);

/// An accumulate with it reads no origin buffer.
bool ignoresOrigin(std::string_view Operation);

} // namespace mpilint::model

#endif
