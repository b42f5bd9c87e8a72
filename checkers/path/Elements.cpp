#include "checkers/path/Elements.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/path/Vectors.h"

REGISTER_MAP_WITH_PROGRAMSTATE(Containers, const clang::ento::MemRegion *,
                               const clang::ento::MemRegion *)
/// How many bytes into its container's present elements the memory begins.
REGISTER_MAP_WITH_PROGRAMSTATE(Starts, const clang::ento::MemRegion *, unsigned)

namespace mpilint::path {

using model::Holder;
using model::Method;

const CXXMethodDecl *methodOfContainer(const CallSite &Call) {
  const auto *Member = dyn_cast_or_null<CXXMethodDecl>(Call.function());
  Holder Is = Member && !Member->isStatic()
                  ? facts::holderOf(Member->getParent())
                  : Holder::None;
  return Is == Holder::Vector || Is == Holder::String ||
                 Is == Holder::UniquePointer
             ? Member
             : nullptr;
}

bool mayMoveElements(const CallSite &Call, const MemRegion *Container) {
  const CXXMethodDecl *Member = methodOfContainer(Call);
  Method Does = Member ? facts::methodOf(*Member) : Method::None;
  bool Looks = Does >= Method::At && Does <= Method::Append;
  for (auto [Index, Given] : llvm::enumerate(Call.arguments()))
    if (const MemRegion *Object = Given.getAsRegion();
        Object && Call.isWritable(Index) && !(Index == 0 && Looks) &&
        isWithin(Container, Object))
      return true;
  return Call.callee().From == facts::Origin::Program && !Call.mpi() &&
         isa<GlobalsSpaceRegion>(spaceOf(Container));
}

static std::optional<int64_t> startOfResult(const PathState &Path,
                                            const CallSite &Call, Method Does) {
  if (Does == Method::Begin || Does == Method::Front || Does == Method::Value ||
      elementsOfVector(Path, Call.arguments()[0].getAsRegion()))
    return 0;
  std::optional<int64_t> Index =
      Does == Method::At ? Path.integerOf(Call.arguments()[1]) : std::nullopt;
  QualType Item = Call.expression()->getType();
  if (!Index || !llvm::isUInt<24>(*Index) || !Item->isScalarType())
    return std::nullopt;
  return *Index * Path.session().Context.getTypeSizeInChars(Item).getQuantity();
}

void noteElements(PathState &Path, const CallSite &Call) {
  for (const auto &Each : Path.state()->get<Starts>())
    if (mayMoveElements(Call, containerOf(Path, Each.first)))
      Path.setState(Path.state()->remove<Starts>(Each.first));
  const CXXMethodDecl *Member = methodOfContainer(Call);
  Method Does = Member ? facts::methodOf(*Member) : Method::None;
  if (Does < Method::At || Does > Method::Value)
    return;
  const MemRegion *This = Call.arguments()[0].getAsRegion();
  const MemRegion *Result = Call.event().getReturnValue().getAsRegion();
  if (!This || !Result || !isa<SymbolicRegion>(Result->getBaseRegion()))
    return;
  Path.setState(Path.state()->set<Containers>(Result->getBaseRegion(), This));
  if (std::optional<int64_t> Start = startOfResult(Path, Call, Does))
    Path.setState(Path.state()->set<Starts>(Result->getBaseRegion(), *Start));
}

const MemRegion *containerOf(const PathState &Path, const MemRegion *Place) {
  const MemRegion *const *Known =
      Place ? Path.state()->get<Containers>(Place->getBaseRegion()) : nullptr;
  return Known ? *Known : nullptr;
}

Span amongElements(const PathState &Path, Span Bytes) {
  const unsigned *Start =
      Path.state()->get<Starts>(Bytes.Start->getBaseRegion());
  if (Bytes.InElements || !Start || !Bytes.offset())
    return Bytes;
  return {containerOf(Path, Bytes.Start), Bytes.Bytes, Bytes.Written,
          *Start + *Bytes.offset(), /*InElements=*/true};
}

} // namespace mpilint::path
