#include "checkers/program/messages/Outline.h"

namespace mpilint::program::messages {
namespace {

using facts::Block;
using facts::ExitKind;
using facts::ExprKind;
using facts::Function;
using Edges = std::vector<llvm::SmallVector<BlockId, 2>>;

std::vector<BlockId> postOrder(const Edges &Next, BlockId Root) {
  std::vector<BlockId> Result;
  llvm::BitVector Seen(Next.size());
  std::vector<std::pair<BlockId, size_t>> Stack{{Root, 0}};
  Seen.set(Root);
  while (!Stack.empty()) {
    auto &[At, Taken] = Stack.back();
    if (Taken == Next[At].size()) {
      Result.push_back(At);
      Stack.pop_back();
      continue;
    }
    // The last first, so that a loop's body precedes what follows the loop.
    BlockId Child = Next[At][Next[At].size() - ++Taken];
    if (!Seen.test(Child)) {
      Seen.set(Child);
      Stack.push_back({Child, 0});
    }
  }
  return Result;
}

Edges predecessors(const Function &Code) {
  Edges Result(Code.Blocks.size());
  for (BlockId From = 0; From < Code.Blocks.size(); ++From)
    for (BlockId To : Code.Blocks[From].Successors)
      Result[To].push_back(From);
  return Result;
}

/// Immediate post-dominators, by Cooper, Harvey and Kennedy's iteration.
std::vector<BlockId> findMeetings(const Function &Code,
                                  const llvm::BitVector &Doomed) {
  BlockId End = Code.Blocks.size();
  Edges Next(End + 1), Previous(End + 1);
  for (BlockId From = 0; From < End; ++From) {
    if (Doomed.test(From))
      continue;
    Next[From] = Code.Blocks[From].Successors;
    if (Next[From].empty())
      Next[From].push_back(End);
    for (BlockId To : Next[From])
      Previous[To].push_back(From);
  }
  std::vector<BlockId> Order = postOrder(Previous, End);
  std::vector<unsigned> Place(End + 1);
  for (auto [Index, At] : llvm::enumerate(Order))
    Place[At] = Index;

  std::vector<BlockId> Meets(End + 1, NoBlock);
  Meets[End] = End;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BlockId At : llvm::drop_begin(llvm::reverse(Order))) {
      BlockId Common = NoBlock;
      for (BlockId Other : Next[At]) {
        if (Meets[Other] == NoBlock)
          continue;
        while (Common != NoBlock && Common != Other) {
          BlockId &Lower = Place[Common] < Place[Other] ? Common : Other;
          Lower = Meets[Lower];
        }
        Common = Other;
      }
      Changed |= std::exchange(Meets[At], Common) != Common;
    }
  Meets.pop_back();
  std::replace(Meets.begin(), Meets.end(), End, NoBlock);
  return Meets;
}

void findLoops(const Function &Code, Outline &Shape) {
  Edges Previous = predecessors(Code);
  Shape.LoopOf.assign(Code.Blocks.size(), NoBlock);
  // Outer loops come first, so inner ones overwrite them.
  for (BlockId Header : Shape.Order) {
    auto IsWithin = [&](BlockId At) {
      return Shape.PlaceInOrder[At] >= Shape.PlaceInOrder[Header];
    };
    llvm::SmallVector<BlockId> Pending;
    llvm::copy_if(Previous[Header], std::back_inserter(Pending), IsWithin);
    if (Pending.empty())
      continue;
    llvm::BitVector Body(Code.Blocks.size());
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
  if (Part.Statements.empty() || Part.Statements.back().Arguments.empty())
    return nullptr;
  return &Code[Part.Statements.back().Arguments[0].Value];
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

Outlines::Outlines(const Database &Linked) : Linked(Linked) {
  for (const Function *Code : Linked.functions()) {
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
    Targets Callee = Linked.targetsOf(In, Step);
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
        !Linked.targetsOf(Code, Part.Statements.back()).Definitions.empty())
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
  Edges Previous = predecessors(Code);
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
  Edges Next;
  for (const Block &Part : Code.Blocks)
    Next.push_back(Part.Successors);
  Shape->Order = postOrder(Next, 0);
  std::reverse(Shape->Order.begin(), Shape->Order.end());
  Shape->PlaceInOrder.resize(Code.Blocks.size());
  for (auto [Index, At] : llvm::enumerate(Shape->Order))
    Shape->PlaceInOrder[At] = Index;
  Shape->Doomed = findDoomed(Code);
  Shape->Meets = findMeetings(Code, Shape->Doomed);
  findLoops(Code, *Shape);
  return *Shape;
}

} // namespace mpilint::program::messages
