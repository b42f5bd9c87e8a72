#include "driver/FixDraft.h"

using namespace llvm;
using clang::tooling::Replacement;

namespace mpilint::driver {

unsigned offsetIn(StringRef Text, const report::Location &Where) {
  StringRef Rest = Text;
  for (unsigned Line = 1; Line < Where.Line; ++Line)
    Rest = Rest.split('\n').second;
  return Text.size() - Rest.substr(Where.Column - 1).size();
}

Error Draft::apply(ArrayRef<report::Edit> Edits) {
  clang::tooling::Replacements Next;
  for (const report::Edit &Each : Edits)
    if (Error Problem = Next.add(
            Replacement(Each.File, Each.Offset, Each.Length, Each.Text)))
      return Problem;
  if (Error Problem = applyAllReplacements(Edited, Next).moveInto(Edited))
    return Problem;
  Changes = Changes.merge(Next);
  return Error::success();
}

report::Location Draft::origin(const report::Location &Now) const {
  int64_t Offset = offsetIn(Edited, Now);
  for (const Replacement &Each : Changes) {
    if (Offset < Each.getOffset())
      break;
    int64_t Inserted = Each.getReplacementText().size();
    if (Offset < Each.getOffset() + Inserted) {
      Offset = Each.getOffset();
      break;
    }
    Offset += Each.getLength() - Inserted;
  }
  StringRef Before = StringRef(Original).take_front(Offset);
  return {Now.File, static_cast<unsigned>(Before.count('\n') + 1),
          static_cast<unsigned>(Before.size() - Before.rfind('\n'))};
}

} // namespace mpilint::driver
