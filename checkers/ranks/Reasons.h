// Why a send or receive is undecided, in the terms of the user's code.

#ifndef MPILINT_RANKS_REASONS_H
#define MPILINT_RANKS_REASONS_H

#include "checkers/ranks/Job.h"

namespace mpilint::ranks {

/// The function that holds the endpoint, in quotes.
std::string holderOf(const Job &Code, EndpointId Id);

/// "the communicator 'grid->row' of 'exchange'"
std::string describeCommunicator(const Job &Code, EndpointId Id);

/// The unknown condition or operand that the runs met at the endpoint, or else
/// at one of the endpoints that may match it.
std::string describeUnknown(const Job &Code, EndpointId Id,
                            llvm::ArrayRef<EndpointId> Counterparts);

/// For an endpoint that is matched, if runs met a test of the command line.
std::string describeArgumentTest(const Job &Code);

} // namespace mpilint::ranks

#endif
