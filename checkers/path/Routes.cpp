#include "checkers/path/Routes.h"

#include "checkers/facts/lower/StandardTypes.h"

#include "clang/AST/RecordLayout.h"

namespace mpilint::path {
namespace {

bool keepsElements(QualType Type) {
  model::Holder Is = facts::holderOf(Type);
  return Is == model::Holder::Vector || Is == model::Holder::UniquePointer;
}

/// Goes down to the scalar or container at an offset. The analyzer names an
/// unknown value after its region, so that must be the one that the code would
/// name.
struct Descent {
  const PathState &Path;
  const MemRegion *Place;
  QualType Type;
  int64_t Offset;
  facts::Symbol Holder;

  bool run();

private:
  int64_t sizeOf(QualType Of) const {
    return Of.isNull() || Of->isIncompleteType() || Of->isFunctionType() ||
                   !Of->isConstantSizeType()
               ? 0
               : Path.session().Context.getTypeSizeInChars(Of).getQuantity();
  }
  bool enters(QualType Part, int64_t At) {
    if (Offset < At || Offset >= At + sizeOf(Part))
      return false;
    Offset -= At;
    Type = Part;
    return true;
  }
  bool enterElement(const ArrayType &Array);
  bool enterMember(const RecordDecl &Record);
};

bool Descent::enterElement(const ArrayType &Array) {
  int64_t Size = sizeOf(Array.getElementType());
  int64_t Index = Size ? Offset / Size : 0;
  if (!enters(Array.getElementType(), Index * Size))
    return false;
  Place = Path.values().getRegionManager().getElementRegion(
      Type, Path.values().makeArrayIndex(Index), cast<SubRegion>(Place),
      Path.session().Context);
  return true;
}

bool Descent::enterMember(const RecordDecl &Record) {
  ASTContext &Context = Path.session().Context;
  if (Record.isUnion() || Record.isInvalidDecl())
    return false;
  for (const FieldDecl *Each : Record.fields())
    if (!Each->isZeroSize(Context) &&
        enters(Each->getType(), Context.getFieldOffset(Each) / 8)) {
      Place = fieldOf(Path, Place, *Each);
      Holder = facts::Symbol(Each->getName());
      return true;
    }
  const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
  if (!Class)
    return false;
  for (const CXXBaseSpecifier &Each : Class->bases())
    if (const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl();
        !Each.isVirtual() && !Base->isEmpty() &&
        enters(Each.getType(), Context.getASTRecordLayout(Class)
                                   .getBaseClassOffset(Base)
                                   .getQuantity())) {
      Place = Path.state()
                  ->getLValue(Base, cast<SubRegion>(Place), false)
                  .getAsRegion();
      return true;
    }
  return false;
}

bool Descent::run() {
  int64_t Size = sizeOf(Type);
  if (!Place || !Size || Offset < 0)
    return false;
  if (Offset >= Size || (Type->isScalarType() && isa<SymbolicRegion>(Place)))
    Place = Path.state()
                ->getLValue(Type, Path.values().makeArrayIndex(Offset / Size),
                            loc::MemRegionVal(Place))
                .getAsRegion();
  Offset %= Size;
  while (isa_and_nonnull<SubRegion>(Place) && !keepsElements(Type)) {
    const ArrayType *Array = Path.session().Context.getAsArrayType(Type);
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!Array && !Record)
      break;
    if (!(Array ? enterElement(*Array) : enterMember(*Record)))
      return false;
  }
  return isa_and_nonnull<TypedValueRegion, SymbolicRegion>(Place) && !Offset;
}

/// What the argument points or refers to.
QualType pointeeOf(const CallSite &Call, unsigned Index) {
  const Expr *Given = Call.argument(Index);
  if (!Given)
    return cast<CXXMethodDecl>(Call.function())
        ->getFunctionObjectParameterType();
  if (Given->isGLValue())
    return Given->getType();
  if (Given->getType()->isVoidPointerType())
    Given = Given->IgnoreParenCasts();
  return Given->getType()->getPointeeType();
}

/// One that the unit does not declare gets memory that stands for it.
SVal addressOfGlobal(const PathState &Path, facts::Symbol Id) {
  Session &Shared = Path.session();
  auto [Entry, IsNew] = Shared.Current->Globals.try_emplace(Id);
  if (!IsNew)
    return Entry->second;
  for (const VarDecl *Each : Shared.Unit.globals())
    if (!Each->isTemplated() && !Each->isInvalidDecl() &&
        Shared.Names.symbolOf(*Each) == Id)
      return Entry->second = Path.state()->getLValue(Each, Path.frame());
  return Entry->second = Path.fresh(Shared.Context.VoidPtrTy);
}

} // namespace

Reached follow(const PathState &Path, const CallSite &Call,
               const facts::Route &Way) {
  Reached Now;
  QualType Type;
  if (Way.Global) {
    Now.Start = addressOfGlobal(Path, Way.Global);
    Now.Holder = Way.Global;
    if (const auto *Variable =
            dyn_cast_or_null<VarRegion>(Now.Start.getAsRegion()))
      Type = Variable->getValueType();
  } else if (Way.Parameter >= 0 &&
             Way.Parameter < std::ssize(Call.arguments())) {
    Now.Start = Call.arguments()[Way.Parameter];
    Type = pointeeOf(Call, Way.Parameter);
  }
  if (!Way)
    return {};
  Now.Offset = Way.Offsets.front();
  for (int64_t Next : llvm::drop_begin(Way.Offsets)) {
    Descent Down{Path, Now.Start.getAsRegion(), Type, Now.Offset, Now.Holder};
    if (Now.InElements || !Down.run())
      return {};
    bool IsContainer = keepsElements(Down.Type);
    if (!IsContainer && !isa<TypedValueRegion>(Down.Place))
      return {};
    Now = {IsContainer ? loc::MemRegionVal(Down.Place) : Path.read(Down.Place),
           Next, IsContainer, Down.Holder};
    Type = Down.Type->getPointeeType();
  }
  return Now;
}

SVal valueAt(const PathState &Path, const CallSite &Call,
             const facts::Route &Way) {
  if (std::optional<int64_t> Known = Way.number())
    return Path.values().makeIntVal(*Known, Path.session().Context.IntTy);
  Reached At = follow(Path, Call, Way);
  return At.Offset || At.InElements ? UnknownVal() : At.Start;
}

bool mayHappen(const PathState &Path, const CallSite &Call,
               const facts::BufferUse &Use) {
  return llvm::all_of(Use.Needs, [&](const facts::Route &Each) {
    Reached Number = follow(Path, Call, Each);
    // Another container than the buffer's may be empty whenever that is not.
    if (Number.InElements)
      return Number.Start == follow(Path, Call, Use.Start).Start;
    if (Number.Start.isUnknown() && Each.Offsets.size() > 1)
      return false;
    if (std::optional<int64_t> Known = Path.integerOf(Number.Start))
      return *Known > -Number.Offset;
    return Number.Offset > 0 ||
           PathState(Path).assume(
               Path.compare(Number.Start, BO_GT, -Number.Offset), true);
  });
}

} // namespace mpilint::path
