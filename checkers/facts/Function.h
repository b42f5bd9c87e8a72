// One function, lowered to blocks of statements over side-effect-free
// expressions. It keeps integers, pointers, strings and handles; every other
// value is Unknown.
//
// All storage is reached by address, and laid out in bytes:
//
//     halo->row = t;      Store(Field(Load(Local halo), row), Load(Local t))
//     f(&a[i]);           Call(Function f, Index(Local a, Load(Local i)))
//
// References are pointers, `this` is parameter 0, and constructors and
// destructors are plain calls. A container of the C++ library is a pointer to
// its elements and their number, and a std::string one pointer to its text.

#ifndef MPILINT_FACTS_FUNCTION_H
#define MPILINT_FACTS_FUNCTION_H

#include "checkers/facts/BufferUse.h"
#include "checkers/facts/Symbol.h"
#include "checkers/report/Finding.h"

#include <vector>

namespace mpilint::facts {

struct Position {
  Symbol File;
  uint32_t Line = 0;
  uint32_t Column = 0;

  bool operator==(const Position &) const = default;
  report::Location location() const { return {File.str(), Line, Column}; }
};

/// Indices into the function's Expressions and Blocks.
using ExprId = uint32_t;
using BlockId = uint32_t;

/// Expression 0 of every function is Unknown, and stands for "none" too.
constexpr ExprId UnknownExpr = 0;

enum class ExprKind : uint8_t {
  /// It is computed from Left and Right, if it has them.
  Unknown,
  /// Value. A null pointer is the integer 0.
  Integer,
  /// The address of the characters of Name.
  String,
  /// The constant of mpi.h called Name; see model::findConstant. Value is what
  /// this mpi.h defines it as, if that is an integer.
  Constant,
  /// The address of Locals[Value].
  Local,
  /// The address of the global or static variable Name.
  Global,
  /// The address of the function Name.
  Function,
  /// The address of the field Name, Value bytes into the object at Left.
  Field,
  /// The address Left + Right * Value bytes.
  Index,
  /// The Value bytes at the address Left.
  Load,
  /// Op applied to Left.
  Unary,
  /// Op applied to Left and Right.
  Binary,
};

enum class Operator : uint8_t {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Negate,
  Complement,
  Not,
  /// Wraps to an integer of Value bits.
  ToSigned,
  ToUnsigned,
};

/// Operands have lower ids than the expression that uses them.
struct Expr {
  ExprKind Kind = ExprKind::Unknown;
  Operator Op = Operator::None;
  /// It may change at any time or place, so earlier values say nothing of it.
  bool Volatile = false;
  /// It is taken as an unsigned number of 64 bits, so -1 is the largest.
  bool AsUnsigned = false;
  ExprId Left = UnknownExpr;
  ExprId Right = UnknownExpr;
  int64_t Value = 0;
  Symbol Name;
  /// For a pointer that is cast to bytes or to void, the type that it pointed
  /// to; see Unit::Types.
  Symbol Pointee;
};

/// What the declaration says of a callee, for when there is no definition.
enum class Origin : uint8_t {
  /// The project's or another library's: it may do anything.
  Program,
  /// A call that model::findCall knows.
  Mpi,
  /// The C library, or a container's bookkeeping. It may write through its
  /// arguments, but keeps none and calls nothing.
  Inert,
  /// The rest of the standard libraries. It may keep its arguments and call
  /// the functions among them, but never calls MPI itself. The project's
  /// functions that a template calls follow as extra arguments.
  Standard,
};

struct Argument {
  ExprId Value = UnknownExpr;
  /// The record that it is or points to, if any; see Unit::Records.
  Symbol Record;
  /// It is no pointer, or one to const.
  bool ReadOnly = false;
};

enum class StmtKind : uint8_t {
  /// Writes Value to the Size bytes at Target. A Load of a whole record or
  /// array copies it, and the integer 0 clears it. Size 0 is an unknown size.
  Store,
  /// Calls Value with Arguments, and writes the result to the Size bytes at
  /// Target, if there is one.
  Call,
  /// Writes the address of new memory to Target. It holds Value: 0 or Unknown.
  Allocate,
  /// Frees the memory that Arguments[0] points to.
  Deallocate,
};

struct Stmt {
  StmtKind Kind = StmtKind::Store;
  Origin From = Origin::Program;
  /// The callee may be any function that overrides the one named.
  bool Virtual = false;
  /// OpenMP has only some of the threads that get here run it.
  bool BySomeThreads = false;
  /// A new thread makes the call, while this one goes on.
  bool InNewThread = false;
  /// For an assignment of a handle.
  std::optional<model::HandleKind> Assigns;
  ExprId Target = UnknownExpr;
  ExprId Value = UnknownExpr;
  uint32_t Size = 0;
  /// The number of bytes that an allocation has, or that a store of unknown
  /// size or place covers. Such a store copies Value, or repeats Arguments[0].
  ExprId Extent = UnknownExpr;
  Position Where;
  std::vector<Argument> Arguments;
};

enum class ExitKind : uint8_t {
  /// To Successors[0].
  Jump,
  /// To Successors[0] if Value is not zero, or else to Successors[1]. A switch
  /// is a chain of these, and a try block starts with one on Unknown.
  Branch,
  /// Returns Value.
  Return,
  /// An exception leaves the function.
  Throw,
  /// The process ends: abort, exit, or another noreturn call.
  Stop,
};

struct Block {
  std::vector<Stmt> Statements;
  ExitKind Exit = ExitKind::Return;
  ExprId Value = UnknownExpr;
  llvm::SmallVector<BlockId, 2> Successors;
  /// Where it goes on if one of its calls throws. The entry stands for none.
  BlockId Handler = 0;
  Position Where;
};

struct Variable {
  /// Empty for a temporary.
  Symbol Name;
  uint32_t Size = 0;
  /// Where its scope ends.
  Position ScopeEnd;
};

enum class FunctionKind : uint8_t {
  Plain,
  Main,
  Constructor,
  Destructor,
  /// Gives a unit's globals their first values, before main. What it does not
  /// write is zero.
  Startup,
  /// Runs the destructors of a unit's globals, after main.
  Shutdown,
};

/// A place where code names a function.
struct Mention {
  Symbol Callee;
  Position Where;
};

struct Function {
  /// Unique in a program. It includes the file where linkage is internal.
  Symbol Id;
  /// The qualified name, for messages.
  Symbol Name;
  FunctionKind Kind = FunctionKind::Plain;
  Position Where;
  /// Other units can call it by name.
  bool Exported = false;
  /// Defined in a header, so other units may hold the same definition.
  bool Shared = false;
  /// Too large or too odd to lower. It has one empty block, and may do
  /// anything.
  bool Opaque = false;
  /// It only returns what it reads.
  bool Getter = false;
  /// The record of a method.
  Symbol Record;
  /// Every virtual function that it overrides, however indirectly.
  std::vector<Symbol> Overrides;
  /// The records that it assigns whole or treats as bytes, and those in them.
  std::vector<Symbol> Overwrites;
  /// All that is known of the body of an opaque function: the functions that it
  /// names, and the globals and fields.
  std::vector<Mention> Mentions;
  std::vector<Symbol> MentionedData;
  /// The first ParameterCount locals are the parameters.
  uint32_t ParameterCount = 0;
  std::vector<Variable> Locals;
  std::vector<Expr> Expressions;
  /// Block 0 is the entry, and every block can be reached from it.
  std::vector<Block> Blocks;
  Opening Start;

  const Expr &operator[](ExprId Index) const { return Expressions[Index]; }

  /// The symbol that a call names, or none for a call through a pointer.
  Symbol calleeOf(const Stmt &Call) const {
    const Expr &Callee = Expressions[Call.Value];
    return Callee.Kind == ExprKind::Function ? Callee.Name : Symbol();
  }
};

} // namespace mpilint::facts

#endif
