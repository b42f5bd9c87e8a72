// The calls of the C and C++ libraries that move values about.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/CLibrary.h"
#include "checkers/model/Calls.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace mpilint::facts {
namespace {

using model::Helper;
using model::Holder;

bool isEmptiness(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->isInStdNamespace() && Class->getName() == "nullopt_t";
}

bool deallocates(const FunctionDecl *Callee) {
  return Callee && Callee->isExternC() && Callee->getIdentifier() &&
         model::libraryRoleOf(Callee->getName()) ==
             model::LibraryRole::Deallocates;
}

/// All that it does with its pointer is to test it and free the memory, and all
/// that it does besides is to ask whether MPI is running.
bool onlyDeallocates(const clang::Stmt *Code) {
  if (!Code)
    return true;
  if (const auto *Call = dyn_cast<CallExpr>(Code)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    const model::Call *Mpi = Callee ? mpiCallOf(*Callee) : nullptr;
    return Mpi ? Mpi->Asks != model::Query::None : deallocates(Callee);
  }
  if (const auto *Deletion = dyn_cast<CXXDeleteExpr>(Code))
    return !Deletion->getDestroyedType().isDestructedType();
  const auto *Operation = dyn_cast<BinaryOperator>(Code);
  const auto *Count = dyn_cast<UnaryOperator>(Code);
  return !isa<CXXConstructExpr>(Code) &&
         !(Count && Count->isIncrementDecrementOp()) &&
         !(Operation && Operation->isAssignmentOp()) &&
         llvm::all_of(Code->children(), onlyDeallocates);
}

/// A shared_ptr with it is as good as one without.
bool isIdleDeleter(const clang::Expr &Deleter) {
  QualType Type = Deleter.getType();
  const FunctionDecl *Function = callOperatorOf(Type);
  if (Function && !Type->getAsCXXRecordDecl()->isEmpty())
    return false;
  if (!Function)
    Function =
        dyn_cast_or_null<FunctionDecl>(Deleter.getReferencedDeclOfCallee());
  return deallocates(Function) || (Function && Function->getBody() &&
                                   onlyDeallocates(Function->getBody()));
}

} // namespace

bool FunctionLowering::isPlain(QualType Type) const {
  if (Type->isIncompleteType() || Type->isReferenceType())
    return false;
  auto IsPlain = [&](QualType Part) { return isPlain(Part); };
  switch (holderOf(Type)) {
  case Holder::String:
    return true;
  case Holder::Vector:
  case Holder::Sequence:
  case Holder::Map:
  case Holder::Array:
  case Holder::Optional:
  case Holder::SharedPointer:
    return isPlain(elementOf(Type));
  case Holder::Tuple:
    return llvm::all_of(typesIn(Type), IsPlain);
  default:
    return Type.isTriviallyCopyableType(Context);
  }
}

bool FunctionLowering::canBuild(QualType Type, Operands Sources) const {
  if (!isPlain(Type))
    return false;
  Holder Is = holderOf(Type);
  if (Is >= Holder::Vector && Is <= Holder::Map)
    return canFill(Type, Sources);
  if (Sources.empty())
    return Is != Holder::Tuple
               ? Is != Holder::None || Type.isTrivialType(Context)
               : llvm::all_of(typesIn(Type), [&](QualType Part) {
                   return canBuild(Part, {});
                 });
  QualType First = Sources[0]->getType();
  if (Sources.size() == 1 && Context.hasSameUnqualifiedType(First, Type))
    return true;
  if (Is == Holder::Tuple) {
    SmallVector<QualType, 2> Parts = typesIn(Type);
    return Parts.size() == Sources.size() &&
           llvm::all_of(llvm::zip(Parts, Sources), [&](auto Each) {
             return canBuild(std::get<0>(Each), std::get<1>(Each));
           });
  }
  if (Sources.size() != 1 &&
      (Is != Holder::SharedPointer || Sources.size() != 2 ||
       !isIdleDeleter(*Sources[1])))
    return false;
  switch (Is) {
  case Holder::String:
    return First->isPointerType() || First->isArrayType() ||
           holderOf(First) == Holder::String;
  case Holder::Optional:
    return isEmptiness(First) || canBuild(elementOf(Type), Sources);
  case Holder::SharedPointer:
    return First->isPointerType() || First->isNullPtrType();
  default:
    return Type->isRealFloatingType() ? First->isArithmeticType()
           : Type->isPointerType()
               ? First->isPointerType()
               : Type->isIntegerType() && First->isIntegerType() &&
                     sizeOf(Type) >= sizeOf(First);
  }
}

void FunctionLowering::build(ExprId Address, QualType Type, Operands Sources) {
  Holder Is = holderOf(Type);
  if (Is >= Holder::Vector && Is <= Holder::Map)
    return fillContainer(Address, Type, Sources);
  const clang::Expr *First = Sources.empty() ? nullptr : Sources[0];
  if (Is == Holder::String) {
    ExprId Text = First ? value(First) : Out.named(ExprKind::String, {});
    if (First && First->isGLValue() && !First->getType()->isArrayType())
      Text = Out.load(Text, PointerSize);
    else if (First && First->getType()->isRecordType())
      Text = Out.load(Out[Text].Left, PointerSize);
    return Out.store(Address, Text, PointerSize);
  }
  if (Sources.size() == 1 &&
      Context.hasSameUnqualifiedType(First->getType(), Type)) {
    ExprId Whole = read(*First);
    return Out.store(Address, Type->isFloatingType() ? UnknownExpr : Whole,
                     sizeOf(Type));
  }
  if (Is == Holder::Tuple) {
    for (auto [Index, Part] : llvm::enumerate(typesIn(Type)))
      build(Out.offset(Address, offsetInTuple(Type, Index)), Part,
            First ? Sources.slice(Index, 1) : Sources);
  } else if (Is == Holder::Optional) {
    bool Holds = First && !isEmptiness(First->getType());
    if (Holds)
      build(Address, elementOf(Type), Sources);
    Out.store(flagOf(Address, Type), Out.integer(Holds), 1);
  } else {
    ExprId Scalar = First ? read(*First) : Out.integer(0);
    Out.store(Address, Type->isFloatingType() ? UnknownExpr : Scalar,
              Is == Holder::SharedPointer ? PointerSize : sizeOf(Type));
  }
}

std::optional<ExprId> FunctionLowering::modelMemory(const Invocation &Call,
                                                    StringRef Name) {
  using model::LibraryRole;
  auto Operand = [&](size_t Index) { return value(Call.Arguments[Index]); };
  size_t Count = Call.Arguments.size();
  LibraryRole Role = model::libraryRoleOf(Name);
  if (Role == LibraryRole::Allocates || Role == LibraryRole::AllocatesZeroed) {
    bool Zeroed = Role == LibraryRole::AllocatesZeroed;
    ExprId Extent = Operand(0);
    if (Count > 1)
      Extent = Zeroed ? Out.binary(Operator::Multiply, Extent, Operand(1))
                      : Operand(1);
    return Out.allocate(Zeroed, Extent);
  }
  if (Role == LibraryRole::AllocatesInto && Count == 3) {
    ExprId Pointer = Operand(0);
    Operand(1);
    Out.store(Pointer, Out.allocate(/*Zeroed=*/false, Operand(2)), PointerSize);
    return UnknownExpr;
  }
  if (Role == LibraryRole::Reallocates && Count >= 2) {
    ExprId Moved = Out.temporary(PointerSize);
    // It has the old contents, but may be another address or null.
    Out.store(Moved, Out.flagged(Operand(0), &Expr::Volatile), PointerSize);
    for (size_t Index = 1; Index < Count; ++Index)
      Operand(Index);
    Out.when(Out.unary(Operator::Not, Out.load(Moved, PointerSize)), [&] {
      Out.store(Moved, Out.allocate(/*Zeroed=*/false), PointerSize);
    });
    return Out.load(Moved, PointerSize);
  }
  if (Role == LibraryRole::Deallocates) {
    ExprId Pointer = Operand(0);
    moveTo(Call.Whole.getBeginLoc());
    Out.deallocate(Pointer);
    return UnknownExpr;
  }
  // Through a pointer, it may append to a text.
  if (const auto *Text = Role == LibraryRole::Copies && Count == 2 &&
                                 Call.Arguments[0]
                                     ->IgnoreParenImpCasts()
                                     ->getType()
                                     ->isArrayType()
                             ? dyn_cast<clang::StringLiteral>(
                                   Call.Arguments[1]->IgnoreParenImpCasts())
                             : nullptr) {
    ExprId Target = Operand(0);
    uint32_t Size = Text->getBytes().split('\0').first.size() + 1;
    Out.store(Target, Out.load(Operand(1), Size), Size);
    return Target;
  }
  if ((Role != LibraryRole::Copies && Role != LibraryRole::Fills) || Count != 3)
    return std::nullopt;
  ExprId Target = Operand(0), Source = Operand(1), Extent = Operand(2);
  Expr Length = Out[Extent], Filler = Out[Source];
  Stmt Store{.Target = Target,
             .Size =
                 uint32_t(Length.Kind == ExprKind::Integer ? Length.Value : 0)};
  if (Role == LibraryRole::Copies)
    Store.Value = Out.load(Source, Store.Size);
  else if (Store.Size && Filler.Kind == ExprKind::Integer && !Filler.Value)
    Store.Value = Source;
  else
    Store.Arguments.push_back({.Value = Source, .ReadOnly = true});
  if (!Store.Size || !Store.Arguments.empty())
    Store.Extent = Extent;
  Out.emit(std::move(Store));
  return Target;
}

std::optional<ExprId> FunctionLowering::modelHelper(const Invocation &Call,
                                                    Helper Does) {
  if (Does == Helper::MakePointer)
    return makePointer(Call);
  QualType Made = Call.Whole.getType();
  if (Does == Helper::MakeTuple && canBuild(Made, Call.Arguments)) {
    ExprId Tuple = Out.temporary(sizeOf(Made));
    build(Tuple, Made, Call.Arguments);
    return Out.load(Tuple, sizeOf(Made));
  }
  size_t Count = Call.Arguments.size();
  if (Count == 0)
    return std::nullopt;
  auto Operand = [&](size_t Index) { return value(Call.Arguments[Index]); };
  QualType Type = Call.Arguments[0]->getType();
  uint32_t Size = sizeOf(Type);
  if (Does == Helper::Identity && Count == 1)
    return Operand(0);
  if ((Does == Helper::Minimum || Does == Helper::Maximum) && Count == 2 &&
      Type->isIntegerType() && Call.Whole.isGLValue() && &Call.Whole != Bound) {
    ExprId Chosen = Out.temporary(Size);
    Out.store(Chosen, Out.load(Operand(0), Size), Size);
    ExprId Second = Out.load(Operand(1), Size);
    Out.when(
        Out.binary(Does == Helper::Minimum ? Operator::Less : Operator::Greater,
                   Second, Out.load(Chosen, Size)),
        [&] { Out.store(Chosen, Second, Size); });
    return Chosen;
  }
  if ((Does == Helper::Swap || Does == Helper::Exchange) && Count == 2 &&
      Type->isScalarType() &&
      Context.hasSameUnqualifiedType(Type, Call.Arguments[1]->getType())) {
    ExprId First = Operand(0), Second = Operand(1);
    ExprId Old = Out.snapshot(Out.load(First, Size), Size);
    Out.store(First, Out.load(Second, Size), Size);
    if (Does == Helper::Exchange)
      return Old;
    Out.store(Second, Old, Size);
    return UnknownExpr;
  }
  if (Does == Helper::Advance && holderOf(Type) == Holder::Iterator) {
    ExprId Copy = materialize(*Call.Arguments[0], Temporaries);
    return moveIterator(Copy, Type, UnknownExpr);
  }
  const TemplateArgumentList *Which =
      Call.Callee->getTemplateSpecializationArgs();
  if (Does != Helper::Get || !Which || !Call.Arguments[0]->isGLValue() ||
      (*Which)[0].getKind() != TemplateArgument::Integral)
    return std::nullopt;
  size_t Index = (*Which)[0].getAsIntegral().getZExtValue();
  if (holderOf(Type) == Holder::Array)
    return Out.offset(Operand(0), Index * sizeOf(elementOf(Type)));
  if (holderOf(Type) == Holder::Tuple && isPlain(Type))
    return Out.offset(Operand(0), offsetInTuple(Type, Index));
  return std::nullopt;
}

std::optional<ExprId> FunctionLowering::modelFunction(const Invocation &Call) {
  if (Call.Callee->isOverloadedOperator())
    return compareHolders(Call);
  if (Helper Does = helperOf(*Call.Callee); Does != Helper::None)
    return modelHelper(Call, Does);
  if (!Call.Callee->getIdentifier() || Call.Arguments.empty())
    return std::nullopt;
  if (Call.Callee->getName() == "__builtin_expect")
    return value(Call.Arguments[0]);
  return modelMemory(Call, Call.Callee->getName());
}

std::optional<ExprId> FunctionLowering::modelMethod(const Invocation &Call) {
  const auto &Method = *cast<CXXMethodDecl>(Call.Callee);
  QualType Type = Context.getTypeDeclType(cast<TypeDecl>(Method.getParent()));
  Holder Is = holderOf(Type);
  model::Method Does = methodOf(Method);
  if (Is == Holder::None || Is == Holder::Thread)
    return std::nullopt;
  if (Method.getOverloadedOperator() == OO_Equal && Is != Holder::Atomic) {
    if (Is == Holder::UniquePointer)
      return modelPointer(Call, model::Method::Reset, Type);
    if (!canBuild(Type, Call.Arguments))
      return std::nullopt;
    ExprId Self = value(Call.Object);
    noteMayThrow(Method);
    build(Self, Type, Call.Arguments);
    return Self;
  }
  switch (Is) {
  case Holder::Iterator:
    return modelIterator(Call);
  case Holder::String:
    if (Does == model::Method::Begin)
      return Out.load(value(Call.Object), PointerSize);
    return std::nullopt;
  case Holder::Tuple:
    return std::nullopt;
  case Holder::Optional:
    return modelOptional(Call, Does, Type);
  case Holder::Atomic:
    return modelAtomic(Call, Does, Type);
  case Holder::UniquePointer:
  case Holder::SharedPointer:
    return modelPointer(Call, Does, Type);
  case Holder::Callable:
    return Does == model::Method::Invoke ? invoke(Call) : std::nullopt;
  default:
    if (Does == model::Method::None || elementOf(Type)->isBooleanType())
      return std::nullopt;
    return Does <= model::Method::Inspect ? readContainer(Call, Does, Type)
                                          : changeContainer(Call, Does, Type);
  }
}

bool FunctionLowering::modelConstruction(ExprId Address,
                                         const CXXConstructExpr &E) {
  QualType Type = Context.getBaseElementType(E.getType());
  // A class that only adds methods to a holder is that holder.
  if (const CXXRecordDecl &Class = *E.getConstructor()->getParent();
      E.getConstructor()->isInheritingConstructor() && Class.field_empty() &&
      Class.getNumBases() == 1 && !Class.isDynamicClass())
    Type = Class.bases_begin()->getType();
  Operands Given = withoutDefaults({E.getArgs(), E.getNumArgs()});
  switch (holderOf(Type)) {
  case Holder::None:
    return false;
  case Holder::Iterator:
    if (Given.size() != 1 || !Given[0]->isGLValue())
      return false;
    Out.store(Address, Out.load(value(Given[0]), PointerSize), PointerSize);
    return true;
  case Holder::Atomic:
    if (Given.size() != 1 || !Given[0]->getType()->isIntegerType())
      return false;
    Out.store(Address, read(*Given[0]), sizeOf(Type));
    return true;
  case Holder::UniquePointer:
    if (!canOwn(Type, Given))
      return false;
    Out.store(Address, Given.empty() ? Out.integer(0) : takePointer(*Given[0]),
              PointerSize);
    return true;
  case Holder::Callable:
    return storeCallable(Address, Type, Given);
  case Holder::Thread:
    return startThread(E);
  default:
    break;
  }
  if (!canBuild(Type, Given))
    return false;
  if (!Given.empty() && holderOf(Type) <= Holder::String)
    noteMayThrow(*E.getConstructor());
  build(Address, Type, Given);
  return true;
}

bool FunctionLowering::modelDestruction(ExprId Address, QualType Type) {
  Holder Is = holderOf(Type);
  if (Is != Holder::UniquePointer || !canOwn(Type, {}))
    return Is == Holder::Callable;
  deleteOwned(Address,
              Out.snapshot(Out.load(Address, PointerSize), PointerSize), Type);
  return true;
}

} // namespace mpilint::facts
