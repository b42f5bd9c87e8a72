#include "checkers/link/Spelling.h"

#include "checkers/facts/Printing.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

/// Facts have no spelling for temporaries, nor for what they do not track. The
/// compiler's own variables, as in a range-based for, have reserved names.
bool isComplete(StringRef Text) {
  return !Text.contains("...") && !Text.contains('?') && !Text.contains("__");
}

std::string withoutTemplateArguments(StringRef Name) {
  // An operator's own angle brackets are no arguments.
  static const Regex Operator(
      R"((^|::)operator ?(<=>|<<=?|>>=?|->|\(\)|[<>]=?))");
  SmallVector<StringRef> Found;
  StringRef Symbols =
      Operator.match(Name, &Found) ? Found[0] : Name.substr(Name.size());
  std::string Plain;
  int Depth = 0;
  for (const char &Letter :
       StringRef(Name.data(), Symbols.data() - Name.data())) {
    Depth += Letter == '<';
    if (Depth == 0)
      Plain += Letter;
    Depth -= Letter == '>';
  }
  return Plain + Symbols.str();
}

} // namespace

std::string spellFunction(Symbol Id) {
  std::string Name = Id.text().split('@').first.str();
  ItaniumPartialDemangler Mangled;
  if (!Mangled.partialDemangle(Name.c_str()) && Mangled.isFunction()) {
    std::unique_ptr<char, decltype(&std::free)> Plain(
        Mangled.getFunctionName(nullptr, nullptr), std::free);
    Name = Plain.get();
  }
  // Nobody writes the standard library's inline namespaces, or its ABI tags.
  static const Regex Unwritten(
      R"(__[a-z0-9]+::|\(anonymous namespace\)::|\[abi:[a-z0-9]+\])");
  while (Unwritten.match(Name))
    Name = Unwritten.sub("", Name);
  // Nor the templates behind std::string and the streams.
  static const Regex Basic("^(std::(.*::~?)?)basic_");
  Name = withoutTemplateArguments(Name);
  while (Basic.match(Name))
    Name = Basic.sub("\\1", Name);
  return Name;
}

std::string describeCallee(const Database &Linked, const Function &In,
                           const Stmt &Call) {
  if (Symbol Id = In.calleeOf(Call)) {
    const Function *Definition = Linked.resolve(Id, Linked.unitOf(In));
    return "'" + (Definition ? Definition->Name.str() : spellFunction(Id)) +
           "'";
  }
  if (Call.From == Origin::Standard)
    return In[Call.Value].Name ? "'" + In[Call.Value].Name.str() + "'"
                               : "an expression of an unusual kind";
  std::string Pointer = spellValue(In, Call.Value);
  return isComplete(Pointer) ? "the function in '" + Pointer + "'"
                             : "a function behind a pointer";
}

std::string describeValue(StringRef Noun, const Function &In, ExprId Value) {
  std::string Text = spellValue(In, Value);
  return "the " + Noun.str() + (isComplete(Text) ? " '" + Text + "'" : "");
}

std::string describeMemory(StringRef Noun, const Function &In, ExprId Address) {
  if (In[Address].Kind == ExprKind::Index &&
      In[In[Address].Right].Kind == ExprKind::Integer &&
      In[In[Address].Right].Value == 0)
    Address = In[Address].Left;
  std::string Text = spellValue(In, Address);
  // Facts reach the elements of a container as if it were a pointer.
  Text.erase(0, Text.find_first_not_of("&*"));
  return "the " + Noun.str() + (isComplete(Text) ? " '" + Text + "'" : "");
}

std::string describeContainer(const Function &In, ExprId Elements) {
  const Expr &E = In[Elements];
  std::string Text =
      spellObject(In, E.Kind == ExprKind::Load ? E.Left : Elements);
  return isComplete(Text) ? "'" + Text + "'" : "a container";
}

std::string describeOpaque(const Function &Unread) {
  return "'" + Unread.Name.str() + "' " +
         Unread[Unread.Blocks.front().Value].Name.str();
}

bool startsTry(const Function &In, const Block &Branch) {
  return Branch.Exit == ExitKind::Branch &&
         In[Branch.Value].Kind == ExprKind::Unknown && In[Branch.Value].Name;
}

std::string describeCondition(const Database &Linked, const Function &In,
                              const Block &Branch) {
  if (startsTry(In, Branch))
    return "the try block";
  if (std::string Text = spellValue(In, Branch.Value); isComplete(Text))
    return "'" + Text + "'";
  if (!Branch.Statements.empty())
    if (const Stmt &Last = Branch.Statements.back();
        Last.Kind == StmtKind::Call && Last.Target && Branch.Value)
      return "the result of " + describeCallee(Linked, In, Last);
  return "the condition";
}

} // namespace mpilint::link
