// The warnings and notes of the message analyses.

#ifndef MPILINT_RULES_MESSAGES_WORDING_H
#define MPILINT_RULES_MESSAGES_WORDING_H

#include "checkers/ranks/Network.h"
#include "checkers/ranks/Tokens.h"

namespace mpilint::rules {

using namespace ranks;

/// Where an endpoint's warning stands: at the call, or at the call of a wrapper
/// that chooses its tag.
report::Location placeOf(const Job &Code, EndpointId Id);

/// For an envelope that nothing could match.
report::Finding describeEnvelope(Survey &Envelopes, const Traffic &Alone);
report::Finding describeRun(Survey &Envelopes, const Traffic &Left,
                            const Witness &Evidence);
report::Finding describeLastHop(Survey &Envelopes, const LastHop &Hop);

} // namespace mpilint::rules

#endif
