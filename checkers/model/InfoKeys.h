// The catalogue of info keys: what each is for, who reads it, and which values
// it takes.

#ifndef MPILINT_MODEL_INFOKEYS_H
#define MPILINT_MODEL_INFOKEYS_H

#include "checkers/model/Calls.h"

#include <string>

namespace mpilint::model {

/// A set of the bits below.
using Readers = uint8_t;

namespace reader {
/// The standard reserves the key. No library has to read it.
constexpr Readers Standard = 1;
constexpr Readers Mpich = 2;
constexpr Readers Romio = 4;
constexpr Readers OpenMpi = 8;
constexpr Readers Ompio = 16;
constexpr Readers Pnetcdf = 32;
constexpr Readers Vendor = 64;
constexpr Readers Anyone = 127;
} // namespace reader

/// The parts of "mpich" or "openmpi". Anyone for another name.
Readers readersOf(std::string_view Library);

/// "MPICH", "ROMIO" and so on, for each bit.
std::vector<std::string_view> readerNames(Readers Set);

enum class ValueKind : uint8_t {
  Text,
  Boolean,
  Integer,
  PowerOfTwo,
  IntegerList,
  /// One of the key's words.
  Word,
  WordInAnyCase,
  /// Some of the key's words, separated by commas.
  WordList,
  /// The library writes the key, and nothing reads it.
  OutputOnly,
};

/// One key for one kind of consumer.
struct InfoKey {
  std::string_view Name;
  InfoUse Consumer = InfoUse::None;
  Readers ReadBy = 0;
  ValueKind Value = ValueKind::Text;
  std::vector<std::string_view> Words;
  std::string_view Remark;
};

std::span<const InfoKey> allInfoKeys();

/// One entry for each kind of consumer that the key has.
std::span<const InfoKey *const> findInfoKey(std::string_view Name);

/// A name that nobody reads, and that stands for a real key.
struct FormerKey {
  std::string_view Name;
  std::string_view Current;
};

std::span<const FormerKey> formerKeys();

/// How a vendor's keys start, whether or not the catalogue lists them all.
struct KeyPrefix {
  std::string_view Text;
  Readers ReadBy;
};

std::span<const KeyPrefix> keyPrefixes();

/// Whether a call passes its info to the library as hints.
bool consumesHints(InfoUse Use);

/// Whether a call that takes hints for Use looks at this entry.
bool appliesTo(const InfoKey &Key, InfoUse Use);

/// "files", "windows": what the hints are for.
std::string_view consumerNoun(InfoUse Use);

/// "'true' or 'false'", "an integer".
std::string describeValues(const InfoKey &Key);

} // namespace mpilint::model

#endif
