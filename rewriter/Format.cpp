#include "rewriter/Format.h"

#include "clang/Format/Format.h"

using namespace clang;

namespace mpilint::rewriter {

void formatInsertions(MutableArrayRef<report::Edit> Edits,
                      const SourceFile &File) {
  std::optional<format::FormatStyle> Style = llvm::expectedToOptional(
      format::getStyle("file", File.Path, /*FallbackStyle=*/"none", File.Text,
                       nullptr, /*AllowUnknownOptions=*/true));
  if (!Style || Style->DisableFormat)
    return;
  Style->LineEnding = File.lineEndAt(Edits.front().Offset) == "\n"
                          ? format::FormatStyle::LE_LF
                          : format::FormatStyle::LE_CRLF;

  std::string Edited;
  std::vector<report::Edit *> Own;
  std::vector<tooling::Range> Inserted;
  unsigned Copied = 0;
  for (report::Edit &Each : Edits) {
    if (Each.File != File.Path)
      continue;
    Edited += File.Text.slice(Copied, Each.Offset);
    Own.push_back(&Each);
    Inserted.emplace_back(Edited.size(), StringRef(Each.Text).rtrim().size());
    Edited += Each.Text;
    Copied = Each.Offset + Each.Length;
  }
  Edited += File.Text.drop_front(Copied);

  tooling::Replacements Changes =
      format::reformat(*Style, Edited, Inserted, File.Path);
  for (const tooling::Replacement &Change : llvm::reverse(Changes))
    for (auto [Each, Range] : llvm::zip(Own, Inserted)) {
      unsigned Start = Range.getOffset(), Begin = Change.getOffset(),
               End = Begin + Change.getLength();
      StringRef Text = Change.getReplacementText();
      if (End < Start || End >= Start + Range.getLength())
        continue;
      bool StartsLine = Edited[Start - 1] == '\n';
      // Of the space before a new line, only its indentation is new.
      if (Begin < Start && StartsLine && Text.contains('\n'))
        Each->Text.replace(0, End - Start, Text.rsplit('\n').second);
      else if (Begin > Start || (Begin == Start && Begin < End))
        Each->Text.replace(Begin - Start, End - Begin, Text);
    }
}

} // namespace mpilint::rewriter
