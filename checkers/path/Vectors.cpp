#include "checkers/path/Vectors.h"

#include "checkers/facts/lower/StandardTypes.h"

namespace mpilint::path {
namespace {

/// The size is not tracked, so appended elements go far beyond the indexed.
constexpr int64_t FirstAppended = 1 << 20;

/// Null unless the object is a local vector that could hold handles.
QualType elementTypeOf(const MemRegion *Object) {
  const auto *Local = dyn_cast_or_null<NonParamVarRegion>(Object);
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Local ? Local->getValueType()->getAsCXXRecordDecl() : nullptr);
  if (facts::holderOf(Class) != model::Holder::Vector ||
      !Local->getDecl()->hasLocalStorage())
    return {};
  QualType Element = Class->getTemplateArgs()[0].getAsType();
  return Element->isPointerType() ||
                 Element->isSpecificBuiltinType(BuiltinType::Int)
             ? Element
             : QualType();
}

/// The vector's own memory stands for two pointers.
enum Member : uint8_t { Start, LastAppended };

const MemRegion *pointerIn(const PathState &Path, const MemRegion *Vector,
                           Member Which = Start) {
  ASTContext &Context = Path.session().Context;
  return Path.values().getRegionManager().getElementRegion(
      Context.VoidPtrTy, Path.values().makeArrayIndex(Which),
      cast<SubRegion>(Vector), Context);
}

SVal elementAt(const PathState &Path, const MemRegion *Vector, SVal Index) {
  return Path.state()->getLValue(
      elementTypeOf(Vector), Index,
      loc::MemRegionVal(elementsOfVector(Path, Vector)));
}

bool holdsHandles(const PathState &Path, const MemRegion *Elements) {
  return llvm::any_of(Path.homes(), [&](auto &Entry) {
    return Entry.first->getBaseRegion() == Elements;
  });
}

const ElementRegion *lastAppended(const PathState &Path,
                                  const MemRegion *Vector) {
  return dyn_cast_or_null<ElementRegion>(
      Path.read(pointerIn(Path, Vector, LastAppended)).getAsRegion());
}

void append(PathState &Path, const CallSite &Call) {
  const MemRegion *Vector = Call.arguments()[0].getAsRegion();
  const ElementRegion *Last = lastAppended(Path, Vector);
  int64_t Index =
      Last ? Path.integerOf(Last->getIndex()).value_or(0) + 1 : FirstAppended;
  SVal Element = elementAt(Path, Vector, Path.values().makeArrayIndex(Index));
  Path.write(pointerIn(Path, Vector, LastAppended), Element);
  Path.store(Element.getAsRegion(), Call.valueOf(Path, {1, 1}),
             Call.expression());
  if (Call.expression()->isGLValue())
    Path.setValue(*Call.expression(), Element);
}

} // namespace

const MemRegion *elementsOfVector(const PathState &Path,
                                  const MemRegion *Vector) {
  if (elementTypeOf(Vector).isNull())
    return nullptr;
  const MemRegion *Elements = Path.read(pointerIn(Path, Vector)).getAsRegion();
  return Elements && isa<HeapSpaceRegion>(spaceOf(Elements)) ? Elements
                                                             : nullptr;
}

void detachElements(PathState &Path, const MemRegion *Vector) {
  if (elementsOfVector(Path, Vector))
    for (Member Which : {Start, LastAppended})
      Path.write(pointerIn(Path, Vector, Which), UnknownVal());
}

bool isAppended(const PathState &Path, const MemRegion *Place) {
  const auto *Element = dyn_cast<ElementRegion>(Place);
  return Element && Path.integerOf(Element->getIndex()) >= FirstAppended;
}

bool evalVectorCall(PathState &Path, const CallSite &Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.function());
  if (!Method || Method->isStatic() || Call.arguments().empty())
    return false;
  const MemRegion *Vector = Call.arguments()[0].getAsRegion();
  const Expr &Site = *Call.expression();
  if (isa<CXXConstructorDecl>(Method) && !elementTypeOf(Vector).isNull()) {
    applySideEffects(Path, Call);
    Path.write(pointerIn(Path, Vector), Path.freshHeapMemory());
    Path.setValue(Site, Path.state()->getSVal(Vector));
    return true;
  }
  const MemRegion *Elements = elementsOfVector(Path, Vector);
  if (!Elements)
    return false;
  using enum model::Method;
  model::Method Does = facts::methodOf(*Method);
  if (Does == At) {
    Path.setValue(Site, elementAt(Path, Vector, Call.arguments()[1]));
  } else if (Does == Begin && Site.getType()->isPointerType()) {
    Path.setValue(Site,
                  elementAt(Path, Vector, Path.values().makeZeroArrayIndex()));
  } else if (Does == Size || Does == Empty) {
    SVal Answer = Path.fresh(Site.getType());
    if (holdsHandles(Path, Elements))
      Path.assume(Answer, Does == Size);
    Path.setValue(Site, Answer);
  } else if (Does == Append) {
    // A vector of pointers keeps what they point to within reach.
    if (Call.valueOf(Path, {1, 1}).getAsRegion() &&
        !Path.find(Call.valueOf(Path, {1, 1})))
      Path.share(Path.reachableFrom(Call.valueOf(Path, {1, 1})));
    append(Path, Call);
  } else if (Does == Back && lastAppended(Path, Vector)) {
    Path.setValue(Site, loc::MemRegionVal(lastAppended(Path, Vector)));
  } else if (Does == Clear) {
    Path.freeMemory(Elements, Site);
  } else {
    return Does == Reserve || (Does == Resize && !holdsHandles(Path, Elements));
  }
  return true;
}

} // namespace mpilint::path
