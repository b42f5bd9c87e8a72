#include "checkers/config/Spelling.h"

using namespace llvm;

namespace mpilint::config {

std::string unknownName(StringRef Noun, StringRef Given,
                        ArrayRef<StringRef> Known) {
  Given = Given.take_front(200);
  auto Distance = [&](StringRef Name) {
    return Given.edit_distance_insensitive(Name);
  };
  StringRef Nearest = *min_element(Known, [&](StringRef A, StringRef B) {
    return Distance(A) < Distance(B);
  });
  std::string Message = formatv("unknown {0} '{1}'; ", Noun, Given);
  if (Distance(Nearest) <= Given.size() / 4 + 1)
    return Message + "did you mean '" + Nearest.str() + "'?";
  return Message + "choose from " + join(Known, ", ");
}

} // namespace mpilint::config
