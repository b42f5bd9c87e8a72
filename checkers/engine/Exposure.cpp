// The memory that a trace shares with its callers and with the calls that it
// does not follow.

#include "checkers/engine/Memory.h"

namespace mpilint::engine {

static bool isFollowed(const Atom &One) { return One.Is >= Kind::Mark; }

Value Memory::locate(const Value &Address) {
  if (!Names || llvm::none_of(Address, [](const Atom &One) {
        return One.Is == Kind::Unknown;
      }))
    return Address;
  auto [Entry, IsNew] = Outside.try_emplace(Address.Term);
  if (IsNew) {
    ObjectId Id = Entry->second = allocate();
    Contents First;
    First.Several = !Names->isExact(Address.Term);
    First.Source = Address.Term ? Address.Term
                                : Names->operation(facts::Operator::None,
                                                   Names->literal(0), NoTerm);
    Published[Id] = llvm::makeIntrusiveRefCnt<Object>(First);
  }
  Value Result;
  for (Atom One : Address) {
    if (One.Is == Kind::Unknown) {
      One = Atom::pointer(Entry->second);
      One.Outside = true;
    }
    Result.add(One);
  }
  return Result;
}

void Memory::publish(ObjectId Id, TermId Source) {
  edit(Id).Source = Source;
  Published[Id] = std::exchange(slot(Now, Id), nullptr);
}

void Memory::revive(ObjectId Id, Value Fill) {
  bool Lives = find(Now, Id);
  Contents &Own = edit(Id);
  Own.Several = Lives;
  if (Lives)
    smear(Own, {}, {0, 1, Fill, {}, true});
  else
    Own.Fill = std::move(Fill);
}

llvm::SmallVector<Atom> Memory::reachableFrom(const Value &Roots) {
  llvm::SmallVector<Atom> Reached;
  llvm::SmallDenseSet<ObjectId, 8> Seen;
  auto Add = [&](const Value &All) {
    for (const Atom &One : All)
      if ((One.Is == Kind::Pointer || One.Is == Kind::Handle) &&
          Seen.insert(One.Id).second)
        Reached.push_back(One);
  };
  Add(Roots);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Contents &Own = get(Reached[Next].Id);
    Work += Own.Cells.size();
    Add(Own.Fill);
    for (const Cell &Stored : Own.Cells)
      Add(Stored.Holds);
  }
  return Reached;
}

void Memory::expose(const Value &What, TermId To) {
  for (const Atom &One : reachableFrom(What)) {
    if (One.Is == Kind::Handle)
      Exposures.insert({One.Id, To});
    if (!get(One.Id).Source)
      edit(One.Id).Source = Names->part(To, One.Id);
  }
}

void Memory::noteLent(const Value &Address) {
  for (const Atom &One : locate(Address))
    if (One.Is == Kind::Pointer)
      edit(One.Id).Version = Cause;
}

/// Handles and pointers are taken to survive, beside what may replace them.
void Memory::forgetContents(ObjectId Id) {
  auto IsLost = [](const Cell &Stored) {
    return llvm::none_of(Stored.Holds, isFollowed);
  };
  auto IsMarks = [](const Cell &Stored) {
    return Stored.Holds.begin()->Is == Kind::Mark;
  };
  if (get(Id).Source && llvm::all_of(get(Id).Cells, [&](const Cell &Stored) {
        return !IsLost(Stored) &&
               (Stored.Holds.mayBeUnknown() || IsMarks(Stored));
      }))
    return;
  Contents &Own = edit(Id);
  if (!Own.Source)
    Own.Fill.add(Atom::unknown());
  llvm::erase_if(Own.Cells, IsLost);
  for (Cell &Stored : Own.Cells)
    if (!IsMarks(Stored)) {
      Stored.Holds.add(Atom::unknown());
      Stored.Holds.Term = unwritten(Own, Stored.Offset, Stored.Field).Term;
    }
}

void Memory::forgetExposed() {
  for (auto [Index, Own] : llvm::enumerate(Now.Pages)) {
    if (!Own)
      continue;
    for (uint32_t Left = Own->Recent; Left; Left &= Left - 1)
      if (ObjectId Id = Index * PageSize + llvm::countr_zero(Left);
          find(Now, Id) && get(Id).Source)
        forgetContents(Id);
    Own->Recent = 0;
  }
  Work += Now.Pages.size();
}

void Memory::forgetReachable(const Value &Roots) {
  for (const Atom &One : reachableFrom(Roots))
    if (One.Is == Kind::Pointer)
      forgetContents(One.Id);
}

Value Memory::exposedObjects() const {
  Value All;
  for (ObjectId Id = 0; Id < Now.Pages.size() * PageSize; ++Id)
    if (const Object *Own = find(Now, Id); Own && Own->Source)
      All.add(Atom::pointer(Id));
  return All;
}

void Memory::forgetText(Symbol Text) {
  auto Spells = [&](const Cell &Stored) {
    return llvm::any_of(Stored.Holds, [&](const Atom &One) {
      return One.Is == Kind::String && One.Name == Text;
    });
  };
  for (ObjectId Id = 0; Id < Now.Pages.size() * PageSize; ++Id)
    if (llvm::any_of(get(Id).Cells, Spells))
      for (Cell &Stored : llvm::make_filter_range(edit(Id).Cells, Spells))
        Stored.Holds.add(Value::unknown());
}

Value Memory::gather(const Value &Address, std::optional<int64_t> Size) {
  Value Result;
  for (const Atom &From : locate(Address)) {
    if (From.Is != Kind::Pointer)
      continue;
    const Contents &In = get(From.Id);
    Work += In.Cells.size();
    Result.add(In.Fill);
    for (const Cell &Stored : In.Cells)
      if (From.Anywhere || (Stored.end() > From.Low &&
                            (!Size || Stored.Offset < From.Low + *Size)))
        Result.add(Stored.Holds);
  }
  return Result;
}

const Cell *Memory::cellAt(const Atom &Address) const {
  if (Address.Is != Kind::Pointer || Address.Anywhere)
    return nullptr;
  llvm::ArrayRef<Cell> Cells = get(Address.Id).Cells;
  const Cell *Found = llvm::partition_point(
      Cells, [&](const Cell &One) { return One.Offset < Address.Low; });
  return Found != Cells.end() && Found->Offset == Address.Low ? Found : nullptr;
}

} // namespace mpilint::engine
