#include "checkers/report/SourceText.h"

#include "checkers/report/Json.h"

using namespace llvm;

namespace mpilint::report {

static constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

unsigned SourceText::bufferOf(StringRef File) {
  auto [Entry, IsNew] = Numbers.try_emplace(File, 0);
  if (IsNew && sys::fs::is_regular_file(File))
    if (auto Buffer = MemoryBuffer::getFile(File))
      Entry->second = Buffers.AddNewSourceBuffer(std::move(*Buffer), SMLoc());
  return Entry->second;
}

StringRef SourceText::textOf(StringRef File) {
  unsigned Buffer = bufferOf(File);
  return Buffer ? Buffers.getMemoryBuffer(Buffer)->getBuffer() : "";
}

StringRef SourceText::rawLineAt(const Location &Where) {
  unsigned Buffer = bufferOf(Where.File);
  if (!Buffer || !Where.Line)
    return "";
  SMLoc Start = Buffers.FindLocForLineAndColumn(Buffer, Where.Line, 0);
  if (!Start.isValid())
    return "";
  const char *End = Buffers.getMemoryBuffer(Buffer)->getBufferEnd();
  return StringRef(Start.getPointer(), End - Start.getPointer())
      .take_until([](char Each) { return Each == '\n' || Each == '\r'; });
}

StringRef SourceText::lineAt(const Location &Where) {
  StringRef Line = rawLineAt(Where);
  Line.consume_front(ByteOrderMark);
  return Line;
}

unsigned SourceText::characterColumn(const Location &Where) {
  StringRef Before = rawLineAt(Where).take_front(Where.Column - 1);
  unsigned Column = Where.Column;
  if (Before.consume_front(ByteOrderMark))
    Column -= ByteOrderMark.size();
  if (!json::isUTF8(Before))
    return Column;
  return Column -
         count_if(Before, [](char Each) { return (Each & 0xC0) == 0x80; });
}

std::optional<Location> SourceText::locate(const std::string &File,
                                           unsigned Offset) {
  unsigned Buffer = bufferOf(File);
  if (!Buffer || Offset > Buffers.getMemoryBuffer(Buffer)->getBufferSize())
    return std::nullopt;
  auto [Line, Column] = Buffers.getLineAndColumn(
      SMLoc::getFromPointer(Buffers.getMemoryBuffer(Buffer)->getBufferStart() +
                            Offset),
      Buffer);
  return Location{File, Line, Column};
}

} // namespace mpilint::report
