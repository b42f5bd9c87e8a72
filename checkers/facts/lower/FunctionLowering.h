// Lowers one function's body. Its parts are in Statements.cpp, Expressions.cpp,
// Objects.cpp, Calls.cpp, Reals.cpp, Libraries.cpp, Containers.cpp and
// Holders.cpp.

#ifndef MPILINT_FACTS_LOWER_FUNCTIONLOWERING_H
#define MPILINT_FACTS_LOWER_FUNCTIONLOWERING_H

#include "checkers/facts/lower/Builder.h"
#include "checkers/facts/lower/UnitLowering.h"
#include "checkers/model/Holders.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace mpilint::facts {

class FunctionLowering {
public:
  FunctionLowering(UnitLowering &Shared, Function &Result)
      : Shared(Shared), Context(Shared.Context), Result(Result), Out(Result) {}

  void lowerDefinition(const clang::FunctionDecl &Definition);

  /// For a unit's Startup and Shutdown functions.
  void initializeGlobal(const clang::VarDecl &Variable);
  void destroyGlobal(const clang::VarDecl &Variable);
  void finish();

private:
  /// An object to destroy when its scope or full expression ends.
  struct Cleanup {
    ExprId Address;
    clang::QualType Type;
    /// From __attribute__((cleanup)).
    const clang::FunctionDecl *Handler = nullptr;
  };

  /// Where break, continue or throw goes, and how many cleanups outlive that.
  struct Landing {
    BlockId Block;
    size_t CleanupCount;
  };

  /// Counts nesting, and makes the function opaque past the limit.
  class Nesting {
  public:
    explicit Nesting(FunctionLowering &In) : In(In) {
      constexpr unsigned MaxDepth = 2000;
      if (++In.Depth > MaxDepth) {
        In.Result.Opaque = true;
        In.Obstacle = "is nested too deeply";
      }
    }
    ~Nesting() { --In.Depth; }
    explicit operator bool() const { return !In.Result.Opaque; }

  private:
    FunctionLowering &In;
  };

  /// The callee and operands of a call or construction, with `this` apart.
  struct Invocation {
    const clang::Expr &Whole;
    const clang::FunctionDecl *Callee;
    const clang::Expr *Object;
    llvm::ArrayRef<const clang::Expr *> Arguments;
  };

  uint32_t sizeOf(clang::QualType Type) const { return Shared.sizeOf(Type); }
  /// Of what value() gives for it.
  uint32_t sizeOf(const clang::Expr &E) const {
    return E.isGLValue() ? PointerSize : sizeOf(E.getType());
  }
  void moveTo(clang::SourceLocation Where) {
    if (!InLibrary)
      Out.Here = Shared.Names.positionOf(Where);
  }

  // Statements.cpp
  void statement(const clang::Stmt *S);
  void scope(clang::SourceLocation End, llvm::function_ref<void()> Body);
  void fullExpression(llvm::function_ref<void()> Body);
  void condition(const clang::Expr *Test, BlockId Then, BlockId Else);
  void declareLocal(const clang::VarDecl &Variable);
  void lowerIf(const clang::IfStmt &If);
  void lowerLoop(const clang::Stmt &Loop);
  void lowerSwitch(const clang::SwitchStmt &Switch);
  void lowerTry(const clang::CXXTryStmt &Try);
  void lowerReturn(const clang::ReturnStmt &Return);
  void lowerThrow();
  void lowerGoto(const clang::LabelDecl &Label);
  void lowerOther(const clang::Stmt &S);
  void listMentions(const clang::Stmt &Body);
  void leaveTo(Landing Target);
  void runCleanups(size_t Remaining, ExprId Except = UnknownExpr);
  BlockId blockOf(const void *Label);

  // Expressions.cpp
  /// The address of a glvalue, and the value of anything else.
  ExprId value(const clang::Expr *E);
  /// Without the nodes that only wrap another.
  static const clang::Expr *unwrap(const clang::Expr *E);
  ExprId compute(const clang::Expr &E);
  ExprId constant(const clang::Expr &E);
  ExprId addressOf(const clang::ValueDecl &Declaration);
  ExprId member(ExprId Object, const clang::FieldDecl &Field);
  ExprId baseOf(ExprId Object, const clang::CXXRecordDecl &Derived,
                const clang::CXXBaseSpecifier &Base);
  ExprId read(const clang::Expr &Place);
  void noteCommonFields(clang::QualType From, clang::QualType To);
  ExprId convert(const clang::CastExpr &Cast);
  /// The value of an integer type, which facts keep in 64 signed bits.
  ExprId number(int64_t Value, clang::QualType Type);
  ExprId wrap(ExprId Value, clang::QualType Type);
  ExprId unary(const clang::UnaryOperator &E);
  ExprId binary(const clang::BinaryOperator &E);
  ExprId arithmetic(clang::BinaryOperatorKind Op, ExprId Left,
                    clang::QualType LeftType, ExprId Right,
                    clang::QualType RightType);
  ExprId assign(const clang::BinaryOperator &E);
  void assignBits(const clang::Expr &Place);
  void choose(const clang::AbstractConditionalOperator &E,
              llvm::function_ref<void(const clang::Expr *)> Arm);
  ExprId statementValue(const clang::StmtExpr &E);
  ExprId notUnderstood(const clang::Expr &E);

  // Objects.cpp
  /// Gives the object at Address its first value.
  void initialize(ExprId Address, const clang::Expr *Init);
  void initializeList(ExprId Address, const clang::InitListExpr &List);
  void initializeAggregate(ExprId Address, const clang::RecordDecl &Type,
                           llvm::ArrayRef<const clang::Expr *> Inits);
  void initializeClosure(ExprId Address, const clang::LambdaExpr &Lambda);
  void initializeMembers(const clang::CXXConstructorDecl &Constructor);
  void scheduleMemberDestruction(const clang::CXXRecordDecl &Class);
  void construct(ExprId Address, const clang::CXXConstructExpr &E);
  ExprId materialize(const clang::Expr &E, std::vector<Cleanup> &Lifetime);
  void noteOverwrite(clang::QualType Type);
  ExprId lowerNew(const clang::CXXNewExpr &E);
  void lowerDelete(const clang::CXXDeleteExpr &E);
  void destroy(const Cleanup &Object, bool Virtual = false);

  // Calls.cpp
  /// A record is built at Target. Any other result is returned.
  ExprId call(const clang::CallExpr &E, ExprId Target = UnknownExpr);
  Argument argument(const clang::Expr &E);
  Stmt callTo(const clang::FunctionDecl &Callee);
  /// Gives the call the function's own parameters, from one on.
  void passParameters(Stmt &Call, uint32_t First);
  void emitCall(Stmt Call, const clang::FunctionDecl *Callee);
  /// All that is left of a modelled call is that it may throw.
  void noteMayThrow(const clang::FunctionDecl &Callee);
  /// Lets values out of sight, as a call of unknown standard code would.
  void giveAway(llvm::ArrayRef<ExprId> Values, llvm::StringRef Keyword = {});
  ExprId conversionMacro(const clang::CastExpr &Cast);

  // Reals.cpp
  /// A local real number whose address is taken, and which MPI may so be given.
  struct RealUses {
    /// Those that are no read, no assignment and no address for MPI.
    int Other = 0;
    bool ByMpi = false;
  };
  RealUses usesOf(const clang::VarDecl &Variable);
  /// It is as small as a scalar, and facts may not show that it gets a value.
  bool hidesWrites(const clang::VarDecl &Variable);
  bool isLentReal(const clang::Expr &Place);
  bool isLentReal(const clang::VarDecl &Variable);
  /// An unknown value, which is computed from the lent reals that E reads.
  ExprId derivedFromReals(const clang::Expr &E);

  // Libraries.cpp. These and the following give nothing, or false, for a call
  // that they have no model of, and have then lowered none of it.
  using Operands = llvm::ArrayRef<const clang::Expr *>;
  std::optional<ExprId> modelFunction(const Invocation &Call);
  std::optional<ExprId> modelMemory(const Invocation &Call,
                                    llvm::StringRef Name);
  std::optional<ExprId> modelHelper(const Invocation &Call, model::Helper Does);
  std::optional<ExprId> modelMethod(const Invocation &Call);
  bool modelConstruction(ExprId Address, const clang::CXXConstructExpr &E);
  bool modelDestruction(ExprId Address, clang::QualType Type);
  /// Making, copying and destroying it runs none of the project's code.
  bool isPlain(clang::QualType Type) const;
  bool canBuild(clang::QualType Type, Operands Sources) const;
  /// Gives a plain object its value, as its constructor would.
  void build(ExprId Address, clang::QualType Type, Operands Sources);

  // Containers.cpp
  std::optional<ExprId> readContainer(const Invocation &Call,
                                      model::Method Does, clang::QualType Type);
  std::optional<ExprId> changeContainer(const Invocation &Call,
                                        model::Method Does,
                                        clang::QualType Type);
  std::optional<ExprId> modelIterator(const Invocation &Call);
  std::optional<ExprId> compareHolders(const Invocation &Call);
  ExprId moveIterator(ExprId Address, clang::QualType Type, ExprId Steps);
  bool canFill(clang::QualType Type, Operands Sources) const;
  void fillContainer(ExprId Address, clang::QualType Type, Operands Sources);
  void fillElements(ExprId Elements, clang::QualType Element, ExprId Count,
                    const clang::Expr &Item);
  ExprId countOf(ExprId Container);
  void setCount(ExprId Container, ExprId Count);

  // Holders.cpp
  std::optional<ExprId> modelOptional(const Invocation &Call,
                                      model::Method Does, clang::QualType Type);
  std::optional<ExprId> modelPointer(const Invocation &Call, model::Method Does,
                                     clang::QualType Type);
  std::optional<ExprId> modelAtomic(const Invocation &Call, model::Method Does,
                                    clang::QualType Type);
  std::optional<ExprId> makePointer(const Invocation &Call);
  std::optional<ExprId> invoke(const Invocation &Call);
  ExprId flagOf(ExprId Optional, clang::QualType Type);
  bool canOwn(clang::QualType Type, Operands Sources) const;
  ExprId takePointer(const clang::Expr &Source);
  void deleteOwned(ExprId Owner, ExprId Pointer, clang::QualType Type);
  bool storeCallable(ExprId Address, clang::QualType Type, Operands Sources);
  bool startThread(const clang::CXXConstructExpr &E);
  uint32_t offsetInTuple(clang::QualType Type, size_t Index) const;

  UnitLowering &Shared;
  clang::ASTContext &Context;
  Function &Result;
  Builder Out;

  unsigned Depth = 0;
  /// Why the function is opaque, if it is. Its one block names this.
  llvm::StringRef Obstacle = "has code that could not be read";
  /// An expression of a library's own is being lowered, in place of its call.
  bool InLibrary = false;
  const clang::Stmt *WholeBody = nullptr;
  std::optional<llvm::DenseMap<const clang::Decl *, RealUses>> UsesOfReals;
  ExprId This = UnknownExpr;
  Position ScopeEnd;
  /// The expression of the current statement, whose value nothing reads.
  const clang::Expr *Discarded = nullptr;
  /// The latest initializer of a reference, whose address outlives it.
  const clang::Expr *Bound = nullptr;
  /// The address that holds each variable, capture or opaque value.
  llvm::DenseMap<const void *, ExprId> Storage;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> Captures;
  ExprId Closure = UnknownExpr;
  llvm::DenseMap<const void *, BlockId> Labels;
  /// How many cleanups there were at each label so far.
  llvm::DenseMap<const clang::LabelDecl *, size_t> CleanupsAt;
  std::vector<Cleanup> Cleanups, Temporaries;
  std::vector<Landing> Breaks, Continues, Handlers;
};

} // namespace mpilint::facts

#endif
