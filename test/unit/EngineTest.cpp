#include "checkers/engine/Memory.h"

#include <gtest/gtest.h>
#include <random>

using namespace mpilint::engine;
using mpilint::facts::Operator;

namespace {

bool admits(const Value &Known, int64_t Number) {
  return llvm::any_of(Known, [&](const Atom &Each) {
    return Each.Is == Kind::Unknown ||
           (Each.Is == Kind::Integer && Each.Low <= Number &&
            Number <= Each.High);
  });
}

TEST(EngineValue, KeepsEveryNumberThatIsAdded) {
  std::mt19937 Random(1);
  Value Known;
  std::vector<int64_t> Added;
  for (int Count = 0; Count < 200; ++Count) {
    Added.push_back(int64_t(Random() % 1000) - 500);
    Known.add(Atom::integer(Added.back()));
    for (int64_t Each : Added)
      ASSERT_TRUE(admits(Known, Each)) << Each;
  }
  EXPECT_LT(Known.size(), Added.size());
}

TEST(EngineValue, ACopyIsChangedByItself) {
  Value First = Atom::pointer(1);
  First.add(Atom::integer(0));
  Value Grown = First, Widened = First;
  Grown.add(Atom::integer(5));
  Widened.add(Atom::pointer(1).offsetBy(8));
  EXPECT_TRUE(admits(Grown, 5));
  EXPECT_TRUE(Widened.begin()->Anywhere);
  EXPECT_FALSE(admits(First, 5));
  EXPECT_FALSE(First.begin()->Anywhere);
}

TEST(EngineValue, ArithmeticOnRangesCoversItsOperands) {
  using Concrete = int64_t (*)(int64_t, int64_t);
  const std::pair<Operator, Concrete> Table[] = {
      {Operator::Add, [](int64_t A, int64_t B) { return A + B; }},
      {Operator::Subtract, [](int64_t A, int64_t B) { return A - B; }},
      {Operator::Multiply, [](int64_t A, int64_t B) { return A * B; }},
      {Operator::Less, [](int64_t A, int64_t B) { return int64_t(A < B); }},
      {Operator::Equal, [](int64_t A, int64_t B) { return int64_t(A == B); }}};
  std::mt19937 Random(2);
  auto Small = [&] { return int64_t(Random() % 9); };
  for (int Count = 0; Count < 500; ++Count) {
    int64_t A = Small() - 4, B = Small() - 4;
    Atom Left = Atom::range(A - Small(), A + Small()),
         Right = Atom::range(B - Small(), B + Small());
    for (auto [Op, Compute] : Table) {
      EXPECT_TRUE(admits(applyBinary(Op, Left, Right), Compute(A, B)));
      EXPECT_EQ(applyBinary(Op, Atom::integer(A), Atom::integer(B)).number(),
                Compute(A, B));
    }
  }
}

TEST(EngineMemory, AWeakWriteKeepsTheOldValue) {
  Memory Mem;
  Value Cell = Atom::pointer(Mem.allocate());
  Mem.store(Cell, 4, Atom::integer(1), Write::Strong);
  Mem.store(Cell, 4, Atom::integer(5), Write::Weak);
  EXPECT_TRUE(admits(Mem.load(Cell, 4), 1));
  EXPECT_TRUE(admits(Mem.load(Cell, 4), 5));
  Mem.store(Cell, 4, Atom::integer(7), Write::Strong);
  EXPECT_EQ(Mem.load(Cell, 4).number(), 7);
}

TEST(EngineMemory, KeepsNeighboursApartAndForgetsATornCell) {
  Memory Mem;
  Value Array = Atom::pointer(Mem.allocate());
  Mem.store(Array, 4, Atom::integer(1), Write::Strong);
  Mem.store(offsetBy(Array, 4), 4, Atom::integer(2), Write::Strong);
  Mem.store(offsetBy(Array, 1), 1, Atom::integer(3), Write::Strong);
  EXPECT_EQ(Mem.load(offsetBy(Array, 4), 4).number(), 2);
  EXPECT_TRUE(Mem.load(Array, 4).mayBeUnknown());
}

TEST(EngineMemory, AnEscapeReachesAllThatIsStored) {
  Memory Mem;
  ObjectId Outer = Mem.allocate(), Inner = Mem.allocate(),
           Apart = Mem.allocate();
  Mem.store(Atom::pointer(Outer), 8, Atom::pointer(Inner), Write::Strong);
  Mem.escape(Atom::pointer(Outer));
  EXPECT_TRUE(Mem.hasEscaped(Inner));
  EXPECT_FALSE(Mem.hasEscaped(Apart));
}

TEST(EngineMemory, JoinsWhatTwoPathsStored) {
  Terms Names;
  Memory Mem(&Names);
  Value Cell = Atom::pointer(Mem.allocate());
  Memory::State Before = Mem.state();
  Mem.store(Cell, 4, Atom::integer(1), Write::Strong);
  Memory::State Joined = Mem.state();
  Mem.restore(Before);
  Mem.store(Cell, 4, Atom::integer(9), Write::Strong);
  EXPECT_TRUE(Mem.join(Joined, Mem.state(), {0, 1}));
  EXPECT_FALSE(Mem.join(Joined, Mem.state(), {0, 1}));
  Mem.restore(Joined);
  EXPECT_TRUE(admits(Mem.load(Cell, 4), 1));
  EXPECT_TRUE(admits(Mem.load(Cell, 4), 9));
  EXPECT_FALSE(admits(Mem.load(Cell, 4), 10));
}

TEST(EngineMemory, ForgetsAnExposedObjectEachTimeItIsWritten) {
  Terms Names;
  Memory Mem(&Names);
  ObjectId Id = Mem.allocate();
  Mem.publish(Id, Names.add({.Is = TermKind::Parameter}));
  for (int64_t Number : {1, 2}) {
    Mem.store(Atom::pointer(Id), 4, Atom::integer(Number), Write::Strong);
    Memory::State Written = Mem.state();
    Mem.forgetExposed();
    EXPECT_TRUE(Mem.load(Atom::pointer(Id), 4).mayBeUnknown());
    Mem.restore(Written);
    EXPECT_EQ(Mem.load(Atom::pointer(Id), 4).number(), Number);
    Mem.forgetExposed();
    EXPECT_TRUE(Mem.load(Atom::pointer(Id), 4).mayBeUnknown());
  }
}

TEST(EngineTerms, StayApartWhereHashesCollide) {
  // So many that some share all 31 bits.
  constexpr TermId Count = 300'000;
  Terms Names;
  for (int Pass = 0; Pass < 2; ++Pass) {
    std::mt19937_64 Random(3);
    for (TermId Id = 1; Id <= Count; ++Id)
      ASSERT_EQ(Names.literal(int64_t(Random())), Id);
  }
}

TEST(EngineTerms, NameOneValueOnce) {
  Terms Names;
  TermId First = Names.add({.Is = TermKind::Parameter, .Number = 0});
  TermId Second = Names.add({.Is = TermKind::Parameter, .Number = 1});
  TermId Sum = Names.operation(Operator::Add, First, Names.literal(3));
  EXPECT_EQ(Sum, Names.operation(Operator::Add, First, Names.literal(3)));
  EXPECT_NE(Sum, Names.operation(Operator::Add, Second, Names.literal(3)));
  EXPECT_EQ(Names.asSum(Sum), std::pair(First, int64_t(3)));
  EXPECT_FALSE(Names.isExact(NoTerm));
}

TEST(EngineTerms, GiveTheWayFromAParameter) {
  Terms Names;
  TermId Object = Names.add({.Is = TermKind::Parameter, .Number = 1});
  TermId Field = Names.add({.Is = TermKind::Contents,
                            .Left = Object,
                            .Number = 16,
                            .Name = Symbol("comm")});
  AccessPath Way = Names.pathOf(Field).value_or(AccessPath());
  EXPECT_EQ(Way.Parameter, 1);
  EXPECT_EQ(Way.home(), Symbol("comm"));
  EXPECT_FALSE(Names.pathOf(Names.literal(4)));
}

} // namespace
