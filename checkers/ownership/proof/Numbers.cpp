#include "checkers/ownership/proof/Numbers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mpilint::ownership::proof {
namespace {

constexpr int64_t Endless = Range::Endless;
/// A bound beyond this is dropped, so that sums stay far from overflowing.
constexpr int64_t LargestBound = 1LL << 40;
constexpr size_t MostFacts = 64;

/// The one spelling of the range, or of one that holds it.
Range normal(Range Of) {
  if (Of.Hole == Of.Low)
    ++Of.Low;
  else if (Of.Hole == Of.High)
    --Of.High;
  if (Of.isEmpty())
    return {1, 0};
  Of.Low = Of.Low < -LargestBound ? -Endless : std::min(Of.Low, LargestBound);
  Of.High = Of.High > LargestBound ? Endless : std::max(Of.High, -LargestBound);
  if (Of.Hole && (*Of.Hole < Of.Low || *Of.Hole > Of.High))
    Of.Hole.reset();
  return Of;
}

Range negated(Range Of) {
  return {-Of.High, -Of.Low, Of.Hole ? std::optional(-*Of.Hole) : std::nullopt};
}

Range sum(Range A, Range B) {
  Range Total{A.Low == -Endless || B.Low == -Endless ? -Endless : A.Low + B.Low,
              A.High == Endless || B.High == Endless ? Endless
                                                     : A.High + B.High};
  if (A.Hole && B.Low == B.High)
    Total.Hole = *A.Hole + B.Low;
  if (B.Hole && A.Low == A.High)
    Total.Hole = *B.Hole + A.Low;
  return normal(Total);
}

Range common(Range A, Range B) {
  Range Both =
      normal({std::max(A.Low, B.Low), std::min(A.High, B.High), A.Hole});
  std::optional<int64_t> First = Both.Hole;
  Both = normal({Both.Low, Both.High, B.Hole});
  return Both.Hole ? Both : normal({Both.Low, Both.High, First});
}

Range either(Range A, Range B) {
  Range Hull{std::min(A.Low, B.Low), std::max(A.High, B.High)};
  for (std::optional<int64_t> Hole :
       {std::optional<int64_t>(0), A.Hole, B.Hole})
    if (Hole && !Hull.Hole && Hull.contains(*Hole) && !A.contains(*Hole) &&
        !B.contains(*Hole))
      Hull.Hole = Hole;
  return normal(Hull);
}

/// (Left - Right) * Scale + Offset, with a positive scale.
struct Gap {
  AtomId Left, Right;
  int64_t Scale, Offset;

  /// What Left - Right must be, for the whole to lie in the range.
  Range solve(Range By) const {
    Range Needed;
    if (By.Low != -Endless)
      Needed.Low = divideCeilSigned(By.Low - Offset, Scale);
    if (By.High != Endless)
      Needed.High = divideFloorSigned(By.High - Offset, Scale);
    if (By.Hole && (*By.Hole - Offset) % Scale == 0)
      Needed.Hole = (*By.Hole - Offset) / Scale;
    return normal(Needed);
  }
};

std::optional<Gap> gapOf(Value Left, Value Right) {
  if (Left.Base == Right.Base)
    Left.Base = Right.Base = 0;
  for (Value *Side : {&Left, &Right}) {
    if (Side->Base && Side->Index)
      return std::nullopt;
    if (Side->Base)
      *Side = {0, Side->Base, 1, Side->Offset};
  }
  if (Left.Index && Right.Index && Left.Scale != Right.Scale)
    return std::nullopt;
  int64_t Scale = Left.Index ? Left.Scale : Right.Index ? Right.Scale : 1;
  if (Scale < 0)
    std::swap(Left.Index, Right.Index);
  return Gap{Left.Index, Right.Index, std::abs(Scale),
             Left.Offset - Right.Offset};
}

} // namespace

Range Range::complement() const {
  if (Hole)
    return {*Hole, *Hole};
  if (Low == High)
    return {.Hole = Low};
  assert((Low == -Endless || High == Endless) && "no comparison gives this");
  return Low == -Endless ? Range{.Low = High + 1} : Range{.High = Low - 1};
}

Range Relations::stated(AtomId Left, AtomId Right) const {
  if (Left == Right)
    return Range::zero();
  for (const Fact &Each : Facts) {
    if (Each.Left == Left && Each.Right == Right)
      return Each.Is;
    if (Each.Left == Right && Each.Right == Left)
      return negated(Each.Is);
  }
  return {};
}

Range Relations::bounded(AtomId Left, AtomId Right) const {
  Range Direct = stated(Left, Right);
  return Left && Right && Left != Right
             ? common(Direct, sum(stated(Left, 0), stated(0, Right)))
             : Direct;
}

Range Relations::between(AtomId Left, AtomId Right) const {
  Range Direct = bounded(Left, Right);
  return Anchor && Left != Right && Left != Anchor && Right != Anchor
             ? common(Direct,
                      sum(bounded(Left, Anchor), bounded(Anchor, Right)))
             : Direct;
}

Range Relations::difference(const Value &Left, AtomId Right) const {
  std::optional<Gap> Apart = gapOf(Left, {Right});
  if (!Apart || Apart->Scale != 1)
    return {};
  return sum(between(Apart->Left, Apart->Right),
             {Apart->Offset, Apart->Offset});
}

bool Relations::canRelate(const Value &Left, const Value &Right) {
  return gapOf(Left, Right).has_value();
}

bool Relations::mayDiffer(const Value &Left, const Value &Right,
                          Range By) const {
  std::optional<Gap> Apart = gapOf(Left, Right);
  return !Apart || !common(Apart->solve(By), between(Apart->Left, Apart->Right))
                        .isEmpty();
}

bool Relations::assume(const Value &Left, const Value &Right, Range By) {
  std::optional<Gap> Apart = gapOf(Left, Right);
  if (!Apart)
    return true;
  Range Now = common(between(Apart->Left, Apart->Right), Apart->solve(By));
  if (Now.isEmpty() || Apart->Left == Apart->Right)
    return !Now.isEmpty();
  Fact New{Apart->Left, Apart->Right, Now};
  if (New.Left < New.Right)
    New = {New.Right, New.Left, negated(Now)};
  auto *Old = find_if(Facts, [&](const Fact &Each) {
    return Each.Left == New.Left && Each.Right == New.Right;
  });
  if (Old != Facts.end()) {
    *Old = New;
    return true;
  }
  // The first facts hold what led to the creation, and the last are in use.
  if (Facts.size() >= MostFacts)
    Facts.erase(Facts.begin() + MostFacts / 2);
  Facts.push_back(New);
  return true;
}

bool Relations::constrains(AtomId Atom) const {
  return any_of(Facts, [&](const Fact &Each) {
    return Each.Left == Atom || Each.Right == Atom;
  });
}

void Relations::anchorAt(const Value &Element, uint32_t Size) {
  Anchor = Element.Index;
  Landmark = Element.Offset / Size;
}

Range Relations::widen(Range Old, Range New) const {
  Range Wide{.Hole = New.Hole == Old.Hole ? New.Hole : std::nullopt};
  if (New == Old)
    return Old;
  for (int64_t Centre : {int64_t(0), Landmark})
    for (int64_t Stop : {Centre - 1, Centre, Centre + 1}) {
      if (Stop <= New.Low)
        Wide.Low = std::max(Wide.Low, Stop);
      if (Stop >= New.High)
        Wide.High = std::min(Wide.High, Stop);
    }
  if (New.Low == Old.Low)
    Wide.Low = Old.Low;
  if (New.High == Old.High)
    Wide.High = Old.High;
  return normal(Wide);
}

bool Relations::join(const Relations &Other, ArrayRef<Choice> Choices,
                     bool Widens, function_ref<bool(AtomId)> Redefined) {
  SmallVector<Fact, 0> Joined;
  Joined.reserve(Facts.size());
  auto Keep = [&](AtomId Left, AtomId Right, Range Mine, Range Theirs) {
    Range Both = either(Mine, Theirs);
    if (Widens)
      Both = widen(Mine, Both);
    if (Both != Range())
      Joined.push_back({Left, Right, Both});
  };
  for (const Fact &Each : Facts)
    if (!Redefined(Each.Left) && !Redefined(Each.Right))
      Keep(Each.Left, Each.Right, Each.Is,
           Other.between(Each.Left, Each.Right));
  for (const Choice &Each : Choices) {
    auto Relate = [&](AtomId To) {
      Keep(Each.Atom, To,
           Redefined(Each.Atom) && Each.Mine.Base == Each.Atom
               ? stated(Each.Atom, To)
               : difference(Each.Mine, To),
           Other.difference(Each.Theirs, To));
    };
    Relate(0);
    if (Anchor)
      Relate(Anchor);
  }
  Facts.swap(Joined);
  return Facts != Joined;
}

} // namespace mpilint::ownership::proof
