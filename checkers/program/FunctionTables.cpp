#include "checkers/program/FunctionTables.h"

#include "checkers/program/Database.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program {
namespace {

/// A field that holds more than this is no one interface.
constexpr size_t MostTargets = 32;

template <typename Visitor>
void forEachStatement(const Function &In, Visitor Visit) {
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements)
      Visit(S);
}

/// Visits each field that may get a value other than null or a named function.
template <typename Visitor>
void forEachOpenField(const Function &In, Visitor Visit) {
  auto Note = [&](ExprId Address) {
    if (In[Address].Kind == ExprKind::Field)
      Visit(In[Address].Name);
  };
  forEachStatement(In, [&](const Stmt &S) {
    ExprKind Stored = In[S.Value].Kind;
    if (S.Kind != StmtKind::Store ||
        (Stored != ExprKind::Function && Stored != ExprKind::Integer))
      Note(S.Target);
    Note(S.Value);
    for (const Argument &Given : S.Arguments)
      Note(Given.Value);
  });
  for (const Block &Each : In.Blocks)
    Note(Each.Value);
  for (const Expr &E : In.Expressions)
    if (E.Kind != ExprKind::Load)
      Note(E.Left);
}

bool isClosed(const Database &Linked, Symbol Field) {
  const Record *Type = Linked.findRecord(recordOf(Field));
  return Type && !Type->Union &&
         (Type->Private || Linked.view() == View::Whole);
}

} // namespace

FunctionTables::FunctionTables(const Database &Linked) {
  SmallVector<Symbol> Open;
  for (const Function *In : Linked.functions()) {
    // What it would store is not known.
    if (In->Opaque) {
      Held.clear();
      return;
    }
    forEachStatement(*In, [&](const Stmt &S) {
      const Expr &Field = (*In)[S.Target], &Stored = (*In)[S.Value];
      if (S.Kind != StmtKind::Store || Field.Kind != ExprKind::Field ||
          Stored.Kind != ExprKind::Function)
        return;
      auto &Targets = Held[Field.Name];
      const Function *Named = Linked.resolve(Stored.Name, Linked.unitOf(*In));
      if (!Named || Targets.size() == MostTargets ||
          !isClosed(Linked, Field.Name))
        Open.push_back(Field.Name);
      else if (!is_contained(Targets, Named))
        Targets.push_back(Named);
    });
  }
  for (Symbol Field : Open)
    Held.erase(Field);
  if (!Held.empty())
    for (const Function *In : Linked.functions())
      forEachOpenField(*In, [&](Symbol Field) { Held.erase(Field); });
}

ArrayRef<const Function *> FunctionTables::targetsOf(const Function &Caller,
                                                     const Stmt &Call) const {
  const Expr &Callee = Caller[Call.Value], &Field = Caller[Callee.Left];
  if (Call.Kind != StmtKind::Call || Callee.Kind != ExprKind::Load ||
      Field.Kind != ExprKind::Field)
    return {};
  auto Entry = Held.find(Field.Name);
  return Entry == Held.end() ? ArrayRef<const Function *>() : Entry->second;
}

} // namespace mpilint::program
