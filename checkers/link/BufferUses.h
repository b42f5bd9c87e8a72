// What a call of each function is sure to do with its caller's memory, itself
// or through its callees, before it can complete any operation.

#ifndef MPILINT_LINK_BUFFERUSES_H
#define MPILINT_LINK_BUFFERUSES_H

#include "checkers/link/Database.h"

namespace mpilint::link {

llvm::DenseMap<const facts::Function *, std::vector<facts::BufferUse>>
findBufferUses(const Database &Linked);

} // namespace mpilint::link

#endif
