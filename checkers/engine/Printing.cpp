#include "checkers/engine/Printing.h"

#include "checkers/engine/Memory.h"
#include "checkers/model/Communication.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mpilint::engine {

static std::string spell(const Atom &One) {
  switch (One.Is) {
  case Kind::Unknown:
    return "?";
  case Kind::Integer:
    return One.isNumber() ? std::to_string(One.Low)
                          : llvm::formatv("{0}..{1}", One.Low, One.High).str();
  case Kind::Named:
  case Kind::Function:
    return One.Name.text().split('@').first.str();
  case Kind::String:
  case Kind::Text:
    return '"' + One.Name.str() + '"';
  case Kind::Pointer:
    return llvm::formatv("&o{0}+{1}", One.Id,
                         One.Anywhere ? "?" : std::to_string(One.Low));
  case Kind::Communicator:
    if (One.Id <= SelfId)
      return std::string(One.Id == WorldId ? model::WorldCommunicator
                                           : model::SelfCommunicator);
    [[fallthrough]];
  default:
    return "#" + std::to_string(One.Id);
  }
}

std::string spell(const Value &Any, const Terms *Names) {
  std::string Text = llvm::join(
      llvm::map_range(Any, [](const Atom &One) { return spell(One); }), " | ");
  if (Names && Any.Term && !Any.isConstant())
    Text += " = " + Names->spell(Any.Term);
  return Text;
}

void Memory::print(llvm::raw_ostream &Out) const {
  for (ObjectId Id = Literals + 1; Id < Extents.size(); ++Id) {
    const Object *Own = find(Now, Id);
    if (!Own)
      continue;
    Out << "o" << Id << (Own->Escaped ? " escaped" : "")
        << (Own->Source ? " exposed" : "") << ":";
    for (const Cell &Stored : Own->Cells)
      Out << " [" << Stored.Offset << "] " << spell(Stored.Holds, Names) << ";";
    if (!Own->Fill.empty())
      Out << " [...] " << spell(Own->Fill, Names) << ";";
    Out << "\n";
  }
}

} // namespace mpilint::engine
