#include "checkers/facts/Printing.h"

using namespace llvm;

namespace mpilint::facts {
namespace {

class Speller {
public:
  /// Exact keeps the numbers of temporaries and the symbols of functions.
  Speller(const Function &In, bool Exact) : In(In), Exact(Exact) {}

  std::string value(ExprId Id) {
    if (!spend())
      return "...";
    const Expr &E = In[Id];
    switch (E.Kind) {
    case ExprKind::Unknown:
      return "?";
    case ExprKind::Integer:
      return std::to_string(E.Value);
    case ExprKind::String: {
      std::string Text;
      raw_string_ostream(Text).write_escaped(E.Name.text());
      return '"' + Text + '"';
    }
    case ExprKind::Constant:
      return E.Name.str();
    case ExprKind::Function:
      return E.Name.text().split('@').first.str();
    case ExprKind::Load:
      return object(E.Left);
    case ExprKind::Unary:
      return spelling(E.Op).str() + operand(E.Left);
    case ExprKind::Binary:
      return operand(E.Left) + " " + spelling(E.Op).str() + " " +
             operand(E.Right);
    default:
      return "&" + object(Id);
    }
  }

  std::string object(ExprId Address) {
    if (!spend())
      return "...";
    const Expr &E = In[Address];
    switch (E.Kind) {
    case ExprKind::Local:
      if (Symbol Name = In.Locals[E.Value].Name)
        return Name.str();
      return Exact ? "$" + std::to_string(E.Value) : "...";
    case ExprKind::Global:
      return shortName(E.Name).str();
    case ExprKind::Field:
      return member(E);
    case ExprKind::Index:
      return base(E.Left) + "[" + (E.Right || Exact ? value(E.Right) : "...") +
             "]";
    default:
      return "*" + operand(Address);
    }
  }

private:
  /// Expressions share operands, so their text can be exponentially long.
  bool spend() { return Budget-- > 0; }

  std::string operand(ExprId Id) {
    return In[Id].Kind == ExprKind::Binary ? "(" + value(Id) + ")" : value(Id);
  }

  /// What stands before a subscript, "." or "->".
  std::string base(ExprId Address) {
    const Expr &E = In[Address];
    std::string Text = object(E.Kind == ExprKind::Load ? E.Left : Address);
    return Text.starts_with('*') ? "(" + Text + ")" : Text;
  }

  std::string member(const Expr &Field) {
    std::string Name = shortName(Field.Name).str(), Base = base(Field.Left);
    if (Name.empty())
      return object(Field.Left);
    if (!Exact && (Base == "this" || Base == "..." || !Field.Left))
      return Name;
    return Base + (In[Field.Left].Kind == ExprKind::Load ? "->" : ".") + Name;
  }

  const Function &In;
  bool Exact;
  int Budget = 64;
};

void print(const Function &In, const Stmt &S, raw_ostream &Out) {
  auto Value = [&](ExprId Id) { return Speller(In, true).value(Id); };
  Out << "    ";
  if (S.Target || S.Kind == StmtKind::Store)
    Out << Speller(In, true).object(S.Target) << " = ";
  switch (S.Kind) {
  case StmtKind::Store:
    Out << Value(S.Value);
    break;
  case StmtKind::Allocate:
    Out << "allocate " << Value(S.Value);
    break;
  case StmtKind::Deallocate:
    Out << "deallocate " << Value(S.Arguments[0].Value);
    break;
  case StmtKind::Call:
    static constexpr const char *Origins[] = {"", "", "inert ", "standard "};
    Out << Origins[static_cast<unsigned>(S.From)]
        << (S.Virtual ? "virtual " : "") << (S.InNewThread ? "thread " : "")
        << Value(S.Value) << "(";
    interleaveComma(S.Arguments, Out,
                    [&](const Argument &A) { Out << Value(A.Value); });
    Out << ")";
    break;
  }
  Out << "\n";
}

void print(const Function &In, raw_ostream &Out) {
  Out << "function " << In.Name.text() << "(";
  interleaveComma(ArrayRef(In.Locals).take_front(In.ParameterCount), Out,
                  [&](const Variable &Each) { Out << Each.Name.text(); });
  Out << ")" << (In.Opaque ? " opaque" : "") << "\n";
  for (auto [Id, Each] : enumerate(In.Blocks)) {
    Out << "  b" << Id << ":\n";
    for (const Stmt &S : Each.Statements)
      print(In, S, Out);
    std::string Value = Speller(In, true).value(Each.Value);
    Out << "    ";
    switch (Each.Exit) {
    case ExitKind::Jump:
      Out << "goto b" << Each.Successors[0];
      break;
    case ExitKind::Branch:
      Out << "if " << Value << " b" << Each.Successors[0] << " else b"
          << Each.Successors[1];
      break;
    case ExitKind::Return:
      Out << "return" << (Each.Value ? " " + Value : "");
      break;
    case ExitKind::Throw:
      Out << "throw";
      break;
    case ExitKind::Stop:
      Out << "stop";
      break;
    }
    Out << "\n";
  }
}

} // namespace

StringRef spelling(Operator Op) {
  static constexpr const char *Spellings[] = {
      "",   "+",  "-", "*",  "/", "%",  "<<", ">>", "&", "|", "^",
      "==", "!=", "<", "<=", ">", ">=", "-",  "~",  "!", "",  ""};
  return Spellings[static_cast<unsigned>(Op)];
}

void print(const Unit &Facts, raw_ostream &Out) {
  Out << "unit " << Facts.File.text() << "\n";
  for (const Global &Each : Facts.Globals)
    Out << "global " << Each.Name.text() << "\n";
  for (const Function &Each : Facts.Functions)
    print(Each, Out);
}

std::string spellValue(const Function &In, ExprId Value) {
  return Speller(In, false).value(Value);
}

std::string spellObject(const Function &In, ExprId Address) {
  return Speller(In, false).object(Address);
}

StringRef shortName(Symbol Id) {
  size_t Scope = Id.text().rfind("::");
  return Id.text()
      .substr(Scope == StringRef::npos ? 0 : Scope + 2)
      .split('@')
      .first;
}

} // namespace mpilint::facts
