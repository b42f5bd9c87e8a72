#include "checkers/engine/Context.h"

#include "checkers/link/Forwarding.h"

namespace mpilint::engine {
namespace {

using facts::Function;

/// Past this many blocks in all, further calls of a function share one path.
constexpr uint64_t MaxCopiedBlocks = 40'000;
constexpr unsigned MaxPathLength = 24;

} // namespace

std::pair<size_t, unsigned> passerOf(const Chain &Calls, unsigned Argument) {
  size_t Index = Calls.size() - 1;
  for (; Index > 0; --Index) {
    std::optional<unsigned> Outer =
        link::forwarded(*Calls[Index].In, *Calls[Index].Step, Argument);
    if (!Outer || *Outer >= Calls[Index - 1].Step->Arguments.size())
      break;
    Argument = *Outer;
  }
  return {Index, Argument};
}

StmtIn chooserOf(const Chain &Calls, llvm::ArrayRef<unsigned> Arguments) {
  size_t Outermost = Calls.size() - 1;
  for (unsigned Argument : Arguments)
    Outermost = std::min(Outermost, passerOf(Calls, Argument).first);
  return Calls[Outermost];
}

PathId Context::root(const Function &Code) {
  auto [Entry, IsNew] =
      PathIds.try_emplace({NoPath, nullptr, &Code}, Paths.size());
  if (IsNew)
    Paths.push_back({NoPath, nullptr, &Code});
  return Entry->second;
}

PathId Context::enter(PathId Caller, const facts::Stmt &Call,
                      const Function &Callee) {
  if (auto Known = PathIds.find({Caller, &Call, &Callee});
      Known != PathIds.end())
    return Known->second;
  PathId Result = Caller;
  unsigned Length = 0;
  for (; Result != NoPath && Paths[Result].Code != &Callee; ++Length)
    Result = Paths[Result].Parent;
  if (Result == NoPath &&
      (Length > MaxPathLength || CopiedBlocks > MaxCopiedBlocks)) {
    Result = root(Callee);
  } else if (Result == NoPath) {
    CopiedBlocks += Callee.Blocks.size();
    Result = Paths.size();
    Paths.push_back({Caller, &Call, &Callee});
  }
  return PathIds[{Caller, &Call, &Callee}] = Result;
}

Chain Context::chainOf(PathId Path, const facts::Stmt &Step) const {
  Chain Calls;
  for (const facts::Stmt *Own = &Step; Path != NoPath;
       Own = Paths[Path].Call, Path = Paths[Path].Parent)
    Calls.insert(Calls.begin(), {Paths[Path].Code, Own});
  return Calls;
}

} // namespace mpilint::engine
