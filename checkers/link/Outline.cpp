#include "checkers/link/Outline.h"

namespace mpilint::link {
namespace {

using facts::Block;
using facts::ExitKind;
using facts::ExprKind;
using facts::Function;

/// Immediate post-dominators, among the paths that are not doomed.
std::vector<BlockId> findMeetings(const Function &Code,
                                  const llvm::BitVector &Doomed) {
  BlockId End = Code.Blocks.size();
  Edges Next(End + 1);
  for (BlockId From = 0; From < End; ++From) {
    if (Doomed.test(From))
      continue;
    Next[From] = Code.Blocks[From].Successors;
    if (Next[From].empty())
      Next[From].push_back(End);
  }
  std::vector<BlockId> Meets = dominatorsOf(reversed(Next), End);
  Meets.pop_back();
  std::replace(Meets.begin(), Meets.end(), End, NoBlock);
  return Meets;
}

void setOrder(Outline &Shape, std::vector<BlockId> Order) {
  Shape.Order = std::move(Order);
  for (auto [Index, At] : llvm::enumerate(Shape.Order))
    Shape.PlaceInOrder[At] = Index;
}

/// Moves each loop's blocks up to its header.
void groupLoops(Outline &Shape) {
  std::vector<llvm::SmallVector<unsigned, 4>> Keys(Shape.LoopOf.size());
  for (BlockId Header : Shape.Order)
    if (auto Loop = Shape.Loops.find(Header); Loop != Shape.Loops.end())
      for (BlockId At : Loop->second.set_bits())
        Keys[At].push_back(Shape.PlaceInOrder[Header]);
  for (BlockId At : Shape.Order)
    Keys[At].push_back(Shape.PlaceInOrder[At]);
  std::vector<BlockId> Order = Shape.Order;
  llvm::sort(Order, [&](BlockId A, BlockId B) { return Keys[A] < Keys[B]; });
  setOrder(Shape, std::move(Order));
}

void findLoops(const Edges &Previous, Outline &Shape) {
  Shape.LoopOf.assign(Previous.size(), NoBlock);
  // Outer loops come first, so inner ones overwrite them.
  for (BlockId Header : Shape.Order) {
    auto IsWithin = [&](BlockId At) {
      return Shape.PlaceInOrder[At] >= Shape.PlaceInOrder[Header];
    };
    llvm::SmallVector<BlockId> Pending;
    llvm::copy_if(Previous[Header], std::back_inserter(Pending), IsWithin);
    if (Pending.empty())
      continue;
    llvm::BitVector Body(Previous.size());
    Body.set(Header);
    while (!Pending.empty())
      if (BlockId At = Pending.pop_back_val(); !Body.test(At) && IsWithin(At)) {
        Body.set(At);
        llvm::append_range(Pending, Previous[At]);
      }
    for (BlockId At : Body.set_bits())
      Shape.LoopOf[At] = Header;
    Shape.Loops[Header] = std::move(Body);
  }
}

/// The status of a block that ends the process by a call such as exit.
const facts::Expr *exitStatus(const Function &Code, const Block &Part) {
  if (Part.Statements.empty() || Part.Statements.back().Arguments.empty() ||
      // Only the C library's functions are known to take one.
      Part.Statements.back().From == facts::Origin::Program)
    return nullptr;
  return &Code[Part.Statements.back().Arguments[0].Value];
}

/// Whether it can fail or finalize, but for what its own callees do.
bool mayEnd(const Function &Code) {
  return Code.Kind == facts::FunctionKind::Main ||
         llvm::any_of(Code.Blocks, [](const Block &Part) {
           return Part.Exit == ExitKind::Throw || Part.Exit == ExitKind::Stop ||
                  llvm::any_of(Part.Statements, [](const facts::Stmt &Step) {
                    return Step.From == facts::Origin::Mpi;
                  });
         });
}

} // namespace

bool reaches(const Function &In, BlockId From, BlockId To,
             const llvm::BitVector &Through) {
  llvm::BitVector Open = Through;
  llvm::SmallVector<BlockId> Pending{From};
  while (!Pending.empty()) {
    BlockId At = Pending.pop_back_val();
    if (At == To)
      return true;
    if (!Open.test(At))
      continue;
    Open.reset(At);
    if (To == NoBlock && In.Blocks[At].Exit == ExitKind::Return)
      return true;
    llvm::append_range(Pending, In.Blocks[At].Successors);
  }
  return false;
}

llvm::BitVector reachedBefore(const Function &In, BlockId From, BlockId Stop) {
  llvm::BitVector Reached(In.Blocks.size());
  llvm::SmallVector<BlockId, 32> Pending;
  auto Enter = [&](BlockId At) {
    if (At != Stop && !Reached.test(At)) {
      Reached.set(At);
      Pending.push_back(At);
    }
  };
  for (Enter(From); !Pending.empty();)
    llvm::for_each(In.Blocks[Pending.pop_back_val()].Successors, Enter);
  return Reached;
}

std::pair<BlockId, size_t> locate(const Function &In, const facts::Stmt &Step) {
  for (auto [At, Part] : llvm::enumerate(In.Blocks))
    if (!Part.Statements.empty() && &Step >= &Part.Statements.front() &&
        &Step <= &Part.Statements.back())
      return {At, &Step - Part.Statements.data()};
  llvm_unreachable("the statement is another function's");
}

llvm::SmallVector<BlockId> Outline::guardsOf(const Function &Code,
                                             BlockId At) const {
  llvm::SmallVector<BlockId> Guards;
  llvm::SmallDenseSet<BlockId, 16> Passed = {At};
  for (BlockId Above = Dominator[At]; Above != NoBlock;
       Above = Dominator[Above]) {
    // A branch whose sides have met again decides nothing.
    if (Code.Blocks[Above].Exit == ExitKind::Branch &&
        (Meets[Above] == NoBlock || !Passed.contains(Meets[Above])))
      Guards.push_back(Above);
    Passed.insert(Above);
  }
  return Guards;
}

Outlines::Outlines(const Database &Linked) : Linked(Linked) {
  for (const Function *Code : Linked.functions()) {
    if (!mayEnd(*Code) &&
        llvm::none_of(Linked.calleesOf(*Code), [&](const Function *Callee) {
          return Failing.contains(Callee) || Finalizing.contains(Callee);
        }))
      continue;
    if (llvm::any_of(Code->Blocks, [&](const Block &Part) {
          return calls(*Code, Part, Finalizing, model::Lifecycle::Finalizes);
        }))
      Finalizing.insert(Code);
    if (findDoomed(*Code).test(0))
      Failing.insert(Code);
  }
}

bool Outlines::calls(const Function &In, const Block &Part,
                     const llvm::DenseSet<const Function *> &Among,
                     model::Lifecycle Phase) const {
  return llvm::any_of(Part.Statements, [&](const facts::Stmt &Step) {
    if (Step.Kind != facts::StmtKind::Call || Step.Virtual)
      return false;
    Targets Callee = Linked.namedTargetsOf(In, Step);
    if (Callee.Mpi)
      return Callee.Mpi->Phase == Phase;
    return Callee.Definitions.size() == 1 &&
           Among.contains(Callee.Definitions[0]);
  });
}

llvm::BitVector Outlines::findDoomed(const Function &Code) const {
  auto Fails = [&](const Block &Part) {
    if (Part.Exit == ExitKind::Throw ||
        calls(Code, Part, Failing, model::Lifecycle::Aborts))
      return true;
    if (Part.Exit == ExitKind::Return)
      return Code.Kind == facts::FunctionKind::Main &&
             Code[Part.Value].Kind == ExprKind::Integer &&
             Code[Part.Value].Value != 0;
    if (Part.Exit != ExitKind::Stop)
      return false;
    if (!Part.Statements.empty() &&
        !Linked.namedTargetsOf(Code, Part.Statements.back())
             .Definitions.empty())
      return false;
    const facts::Expr *Status = exitStatus(Code, Part);
    if (Status && Status->Kind == ExprKind::Integer)
      return Status->Value != 0;
    return !Status || Status->Kind == ExprKind::String ||
           !Finalizing.contains(&Code);
  };

  llvm::BitVector Doomed(Code.Blocks.size());
  llvm::SmallVector<BlockId> Pending;
  for (auto [At, Part] : llvm::enumerate(Code.Blocks))
    if (Fails(Part)) {
      Doomed.set(At);
      Pending.push_back(At);
    }
  if (Pending.empty())
    return Doomed;
  Edges Previous = reversed(successorsIn(Code));
  while (!Pending.empty())
    for (BlockId At : Previous[Pending.pop_back_val()])
      if (!Doomed.test(At) &&
          llvm::all_of(Code.Blocks[At].Successors,
                       [&](BlockId Next) { return Doomed.test(Next); })) {
        Doomed.set(At);
        Pending.push_back(At);
      }
  return Doomed;
}

const Outline &Outlines::of(const Function &Code) {
  std::unique_ptr<Outline> &Shape = Known[&Code];
  if (Shape)
    return *Shape;
  Shape = std::make_unique<Outline>();
  Edges Next = successorsIn(Code);
  Shape->PlaceInOrder.resize(Code.Blocks.size());
  setOrder(*Shape, reversePostOrder(Next, 0));
  Shape->Doomed = findDoomed(Code);
  Shape->Meets.Fill = [&Code, &Doomed = Shape->Doomed] {
    return findMeetings(Code, Doomed);
  };
  Shape->Dominator.Fill = [&Code] {
    return dominatorsOf(successorsIn(Code), 0);
  };
  findLoops(reversed(Next), *Shape);
  if (!Shape->Loops.empty())
    groupLoops(*Shape);
  return *Shape;
}

} // namespace mpilint::link
