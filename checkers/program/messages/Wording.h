// The warnings and notes of the message analyses.

#ifndef MPILINT_PROGRAM_MESSAGES_WORDING_H
#define MPILINT_PROGRAM_MESSAGES_WORDING_H

#include "checkers/program/messages/Network.h"
#include "checkers/program/messages/Tokens.h"

namespace mpilint::program::messages {

/// Where a site's warning stands: at the call, or at the call of a wrapper that
/// chooses its tag.
report::Location placeOf(const Subject &Code, SiteId Id);

/// For an envelope that nothing could match.
report::Finding describeEnvelope(Survey &Envelopes, const Traffic &Alone);
report::Finding describeRun(Survey &Envelopes, const Traffic &Left,
                            const Witness &Evidence);
report::Finding describeLastHop(Survey &Envelopes, const LastHop &Hop);

} // namespace mpilint::program::messages

#endif
