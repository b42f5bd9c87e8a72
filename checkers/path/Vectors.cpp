#include "checkers/path/Vectors.h"

namespace mpilint::path {
namespace {

/// The size is not tracked, so appended elements go far beyond the indexed.
constexpr uint64_t FirstAppended = 1 << 20;

/// Null unless the object is a local vector that could hold handles.
QualType elementTypeOf(const MemRegion *Object) {
  const auto *Local = dyn_cast_or_null<NonParamVarRegion>(Object);
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Local ? Local->getValueType()->getAsCXXRecordDecl() : nullptr);
  if (!Class || !Class->isInStdNamespace() || Class->getName() != "vector" ||
      !Local->getDecl()->hasLocalStorage())
    return {};
  QualType Element = Class->getTemplateArgs()[0].getAsType();
  return Element->isPointerType() ||
                 Element->isSpecificBuiltinType(BuiltinType::Int)
             ? Element
             : QualType();
}

const MemRegion *pointerIn(const PathState &Path, const MemRegion *Vector) {
  return Path.state()->getStateManager().getStoreManager().GetElementZeroRegion(
      cast<SubRegion>(Vector), Path.session().Context.VoidPtrTy);
}

SVal elementAt(const PathState &Path, const MemRegion *Vector, SVal Index) {
  return Path.state()->getLValue(
      elementTypeOf(Vector), Index,
      loc::MemRegionVal(elementsOfVector(Path, Vector)));
}

/// The highest element that holds a handle.
const ElementRegion *lastHome(const PathState &Path,
                              const MemRegion *Elements) {
  const ElementRegion *Last = nullptr;
  for (auto [Place, Held] : Path.homes())
    if (const auto *Element = dyn_cast<ElementRegion>(Place);
        Element && Element->getSuperRegion() == Elements &&
        (!Last || Path.integerOf(Element->getIndex()) >
                      Path.integerOf(Last->getIndex())))
      Last = Element;
  return Last;
}

bool append(PathState &Path, const CallSite &Call) {
  const MemRegion *Vector = Call.arguments()[0].getAsRegion();
  SVal Value = Call.valueOf(Path, {1, 1});
  if (!Path.find(Value))
    return false;
  const ElementRegion *Last = lastHome(Path, elementsOfVector(Path, Vector));
  uint64_t Index = FirstAppended;
  if (Last)
    Index = std::max<int64_t>(Index,
                              Path.integerOf(Last->getIndex()).value_or(0) + 1);
  Path.store(elementAt(Path, Vector, Path.values().makeArrayIndex(Index))
                 .getAsRegion(),
             Value, Call.expression());
  // It will be read back under another index.
  Path.update(symbolOf(Value),
              [](Handle &Record) { Record.CopiedInBulk = true; });
  return true;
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
    Path.write(pointerIn(Path, Vector), UnknownVal());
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
  StringRef Name = Method->getIdentifier() ? Method->getName() : "";
  if (Method->getOverloadedOperator() == OO_Subscript || Name == "at") {
    Path.setValue(Site, elementAt(Path, Vector, Call.arguments()[1]));
  } else if (Name == "data") {
    Path.setValue(Site,
                  elementAt(Path, Vector, Path.values().makeZeroArrayIndex()));
  } else if (Name == "size" || Name == "empty") {
    SVal Answer = Path.fresh(Site.getType());
    if (lastHome(Path, Elements))
      Path.assume(Answer, Name == "size");
    Path.setValue(Site, Answer);
  } else if (Name == "push_back") {
    return append(Path, Call);
  } else {
    return Name == "reserve" || (Name == "resize" && !lastHome(Path, Elements));
  }
  return true;
}

} // namespace mpilint::path
