// What a branch on a value that differs between ranks is for, judged by its
// shape. Many such branches around a collective call are correct.

#ifndef MPILINT_RANKS_BRANCHES_H
#define MPILINT_RANKS_BRANCHES_H

#include "checkers/ranks/Collectives.h"

namespace mpilint::ranks {

/// The block, or the straight way to it, gives a text to some call.
bool hasMessage(const link::Outline &Shape, const facts::Function &In,
                BlockId At);

/// As `rank == 0` or `!count` does. Any other test before an error is a check
/// of arguments, which callers are meant to pass on every rank.
bool picksOneValue(const Terms &Names, TermId Condition);

/// As in `for (...) if (rank == i)`, where each rank gets its turn.
bool takesTurns(Divergence &Values, const Fork &Branch);

/// As in `while (!done) { if (rank == 0 && !ready()) continue; ... }`: nothing
/// can end the loop before one of the wanted blocks has run.
bool onlyRetries(const Frame &In, BlockId Header,
                 const llvm::BitVector &Wanted);

/// As `rank >= 0` and `rank < members` may, for a rank that is kept in a field
/// or global.
bool mayTestMembership(const Terms &Names, TermId Condition);

/// As `rank < min(size, 10)` does. The program provides for more ranks than
/// pass the test.
bool capsRanks(const Terms &Names, TermId Condition);

/// As in `if (failed || any_failed) return`: the reduced value is tested too,
/// and sends all ranks the way that one's own share does.
bool isSettledByReduction(Divergence &Values, const Fork &Branch,
                          const Clue &Why, const Gathering &Call,
                          llvm::ArrayRef<Gathering> All);

/// As in `if (status != OK) return status`.
bool returnsWhatItTests(const facts::Function &In, const facts::Block &Branch,
                        const facts::Block &Exit);

/// Every path from the branch that does not fail gets there.
bool alwaysFollows(const link::Outline &Shape, BlockId Branch,
                   std::optional<BlockId> Later);

/// The return is an error macro's, it follows a handler that may abort, or
/// every caller fails on its result.
bool endsProgram(Project &All, const facts::Function &In, BlockId Leaves);

} // namespace mpilint::ranks

#endif
