#include "rewriter/edit/Format.h"

#include "clang/Format/Format.h"

using namespace clang;

namespace mpilint::rewriter {

void formatInsertions(std::vector<report::Edit *> Edits,
                      const SourceFile &File) {
  std::optional<format::FormatStyle> Style = llvm::expectedToOptional(
      format::getStyle("file", File.Path, /*FallbackStyle=*/"none", File.Text,
                       nullptr, /*AllowUnknownOptions=*/true));
  if (!Style || Style->DisableFormat)
    return;
  llvm::sort(Edits, [](auto *A, auto *B) { return *A < *B; });
  Style->LineEnding = File.lineEndAt(Edits.front()->Offset) == "\n"
                          ? format::FormatStyle::LE_LF
                          : format::FormatStyle::LE_CRLF;

  std::string Edited;
  std::vector<tooling::Range> Inserted;
  unsigned Copied = 0;
  for (const report::Edit &Each : llvm::make_pointee_range(Edits)) {
    if (Each.Offset < Copied)
      return;
    Edited += File.Text.slice(Copied, Each.Offset);
    Inserted.emplace_back(Edited.size(), StringRef(Each.Text).rtrim().size());
    Edited += Each.Text;
    Copied = Each.Offset + Each.Length;
  }
  Edited += File.Text.drop_front(Copied);

  tooling::Replacements Changes =
      format::reformat(*Style, Edited, Inserted, File.Path);
  for (const tooling::Replacement &Change : llvm::reverse(Changes)) {
    unsigned Begin = Change.getOffset(), End = Begin + Change.getLength();
    auto Range = llvm::partition_point(Inserted, [&](tooling::Range Each) {
      return Each.getOffset() + Each.getLength() <= End;
    });
    if (Range == Inserted.end() || End < Range->getOffset())
      continue;
    std::string &Own = Edits[Range - Inserted.begin()]->Text;
    StringRef Text = Change.getReplacementText();
    unsigned Start = Range->getOffset();
    // Of the space before a new line, only its indentation is new.
    if (Begin < Start && Edited[Start - 1] == '\n' && Text.contains('\n'))
      Own.replace(0, End - Start, Text.rsplit('\n').second);
    else if (Begin > Start || (Begin == Start && Begin < End))
      Own.replace(Begin - Start, End - Begin, Text);
  }
}

} // namespace mpilint::rewriter
