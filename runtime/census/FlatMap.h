// An open-addressing hash table, for look-ups on every message.

#ifndef MPILINT_RUNTIME_CENSUS_FLATMAP_H
#define MPILINT_RUNTIME_CENSUS_FLATMAP_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace mpilint::runtime {

/// Spreads a value over the high bits, which are the ones that tables use.
constexpr uint64_t hashOf(uint64_t Value) {
  return Value * 0x9E3779B97F4A7C15ULL;
}

constexpr uint64_t hashOf(uint64_t First, uint64_t Second) {
  return hashOf(First) + Second * 0xC2B2AE3D27D4EB4FULL;
}

/// Adding or erasing an entry invalidates pointers to the others.
template <typename Key, typename Value> class FlatMap {
public:
  size_t size() const { return Used; }
  bool empty() const { return Used == 0; }
  void clear() { *this = FlatMap(); }

  Value *find(const Key &Wanted) {
    Slot &Found = Slots[place(Wanted)];
    return Found.Full ? &Found.Held : nullptr;
  }

  const Value *find(const Key &Wanted) const {
    return const_cast<FlatMap *>(this)->find(Wanted);
  }

  Value &operator[](const Key &Wanted) {
    if (Value *Found = find(Wanted))
      return *Found;
    if (++Used * 2 > Slots.size())
      grow();
    Slot &Free = Slots[place(Wanted)];
    Free.Name = Wanted;
    Free.Full = true;
    return Free.Held;
  }

  void erase(const Key &Wanted) {
    size_t Hole = place(Wanted);
    if (!Slots[Hole].Full)
      return;
    // Later entries move up, so that no search stops early at the hole.
    for (size_t Next = (Hole + 1) & Mask; Slots[Next].Full;
         Next = (Next + 1) & Mask)
      if (((Next - home(Slots[Next].Name)) & Mask) >= ((Next - Hole) & Mask)) {
        Slots[Hole] = std::move(Slots[Next]);
        Hole = Next;
      }
    Slots[Hole].Held = Value();
    Slots[Hole].Full = false;
    --Used;
  }

  template <typename Visitor> void forEach(Visitor Visit) const {
    for (const Slot &Each : Slots)
      if (Each.Full)
        Visit(Each.Name, Each.Held);
  }

private:
  struct Slot {
    Key Name{};
    bool Full = false;
    Value Held{};
  };

  size_t home(const Key &Wanted) const { return hashOf(Wanted) >> Shift; }

  size_t place(const Key &Wanted) const {
    size_t Index = home(Wanted);
    while (Slots[Index].Full && !(Slots[Index].Name == Wanted))
      Index = (Index + 1) & Mask;
    return Index;
  }

  [[gnu::noinline]] void grow() {
    auto Old = std::exchange(Slots, std::vector<Slot>(Slots.size() * 2));
    Mask = Slots.size() - 1;
    --Shift;
    for (Slot &Each : Old)
      if (Each.Full)
        Slots[place(Each.Name)] = std::move(Each);
  }

  std::vector<Slot> Slots = std::vector<Slot>(8);
  size_t Mask = 7;
  unsigned Shift = 61;
  size_t Used = 0;
};

} // namespace mpilint::runtime

#endif
