// Everything that the whole-program analyses know about one source file.

#ifndef MPILINT_FACTS_UNIT_H
#define MPILINT_FACTS_UNIT_H

#include "checkers/facts/Function.h"
#include "checkers/model/Datatypes.h"

namespace mpilint::facts {

struct Global {
  Symbol Id;
  Symbol Name;
  Position Where;
  uint32_t Size = 0;
  /// This unit holds the definition.
  bool Defined = false;
  /// Other units can name it.
  bool Exported = false;
  /// A signal handler or another thread may write it at any time.
  bool Volatile = false;
  /// A header declares it.
  bool InHeader = false;
  /// The record that it is or points to, if any.
  Symbol Record;
};

/// A C type, as far as a datatype can match it.
struct Type {
  struct Member {
    Symbol Name;
    uint32_t Offset = 0;
    /// More than one for an array.
    uint32_t Count = 1;
    Symbol Of;
  };

  Symbol Id;
  /// Without typedefs, unless it has no other name.
  Symbol Name;
  model::TypeClass Class = model::TypeClass::Other;
  uint32_t Size = 0;
  std::vector<Member> Members;
};

struct Record {
  Symbol Id;
  Symbol Name;
  /// Defined in the source file itself, where no other unit sees it.
  bool Private = false;
  /// Its fields share their storage.
  bool Union = false;
  /// The symbols of its fields, as Field expressions name them.
  std::vector<Symbol> Fields;
  /// Its bases, and the records that its fields are or point to.
  std::vector<Symbol> Reaches;
};

/// The field that holds a standard container's number of elements, or whether
/// an optional has its value.
inline constexpr llvm::StringLiteral CountField = "std::size()";

inline Symbol recordOf(Symbol Field) {
  return Symbol(Field.text().rsplit("::").first);
}

/// `__attribute__((annotate("mpilint:releases")))` on a declaration.
struct Annotation {
  Symbol Function;
  /// Counts as a Call's arguments do; -1 is the result.
  int32_t Parameter = -1;
  /// What follows "mpilint:".
  Symbol Effect;
};

/// What a unit knows of a function that it calls and does not define.
struct Declaration {
  struct Slot {
    /// The kind of handle that it is or points to.
    std::optional<model::HandleKind> Kind;
    bool Indirect = false;
    /// It points to const.
    bool ReadOnly = false;
  };

  Symbol Id;
  Symbol Name;
  /// The result, then the parameters.
  std::vector<Slot> Slots;
  /// Its first parameter is `this`.
  bool Method = false;
};

struct Unit {
  /// The absolute path of the source file.
  Symbol File;
  /// The object file that it compiles to, which hints at its program. Set by
  /// whoever knows the command.
  Symbol Output;
  /// Whose mpi.h it includes: "mpich" or "openmpi". Empty for any other.
  Symbol Library;
  /// Its mpi.h has no sessions, so the rules of MPI 3 hold.
  bool BeforeMpi4 = false;
  /// The size of its mpi.h's handles.
  uint32_t HandleSize = sizeof(int32_t);
  std::vector<Function> Functions;
  std::vector<Declaration> Declarations;
  std::vector<Global> Globals;
  std::vector<Record> Records;
  std::vector<Type> Types;
  std::vector<Annotation> Annotations;
  /// The MPI calls that it defines, as a profiling layer does. Their bodies are
  /// not read.
  std::vector<Symbol> Intercepted;
};

} // namespace mpilint::facts

#endif
