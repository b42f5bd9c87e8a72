#include "checkers/link/Linkage.h"

#include "checkers/model/Calls.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {

Symbol homeIn(const Function &In, ExprId Id) {
  while (In[Id].Kind == ExprKind::Load || In[Id].Kind == ExprKind::Index ||
         In[Id].Kind == ExprKind::Unary)
    Id = In[Id].Left;
  bool IsHome =
      In[Id].Kind == ExprKind::Field || In[Id].Kind == ExprKind::Global;
  return IsHome ? In[Id].Name : Symbol();
}

/// Says whether the function calls MPI.
static bool findHandles(const Function &Definition, Linkage::OfUnit &Into) {
  bool CallsMpi = false;
  for (const Block &Each : Definition.Blocks)
    for (const Stmt &S : Each.Statements) {
      if (S.Kind != StmtKind::Call || S.From != Origin::Mpi)
        continue;
      const model::Call *Mpi = model::findCall(Definition.calleeOf(S).text());
      if (!Mpi)
        continue;
      CallsMpi = true;
      for (auto [Formal, Given] : zip(Mpi->Parameters, S.Arguments)) {
        Symbol Home = homeIn(Definition, Given.Value);
        if (!Formal.Kind || !Home)
          continue;
        Into.Holds.insert(Home);
        if (Formal.Use == model::Role::Releases)
          Into.Releases.insert(Home);
      }
    }
  return CallsMpi;
}

static size_t digestOf(const Function &Definition) {
  hash_code Digest = Definition.Blocks.size();
  for (const Expr &Each : Definition.Expressions)
    // A string may be __FILE__, which each unit spells its own way.
    Digest =
        hash_combine(Digest, Each.Kind, Each.Op, Each.Value,
                     Each.Kind == ExprKind::String ? "" : Each.Name.text());
  return Digest;
}

Linkage::Linkage(ArrayRef<Unit> Facts) : Units(Facts.size()) {
  DenseMap<Symbol, UnitList> Definers, OfFile;
  for (auto [Index, Each, Own] : enumerate(Facts, Units)) {
    OfFile[Each.File].push_back(Index);
    for (const Function &Definition : Each.Functions) {
      Own.HasMain |= Definition.Kind == FunctionKind::Main;
      if (Definition.Exported && !Definition.Shared)
        Definers[Definition.Id].push_back(Index);
      if (findHandles(Definition, Own) && Definition.Shared)
        Own.Inlined[Definition.Id] = digestOf(Definition);
    }
    for (const Global &Variable : Each.Globals)
      if (Variable.Defined && Variable.Exported)
        Definers[Variable.Id].push_back(Index);
    for (Symbol Home : Own.Releases)
      Releasers[Home].push_back(Index);
    for (auto [Id, Digest] : Own.Inlined)
      Copies[Id][Digest].push_back(Index);
  }

  DenseMap<const UnitList *, const UnitList *> Interned;
  auto Intern = [&](const UnitList &List) {
    const UnitList *&Known = Interned[&List];
    return Known ? Known : Known = &*Lists.insert(List).first;
  };
  for (auto [Each, Own] : zip_equal(Facts, Units)) {
    Own.Variants = Intern(OfFile.find(Each.File)->second);
    auto Need = [&, &Needs = Own.Needs](Symbol Id) {
      if (auto Found = Definers.find(Id); Found != Definers.end())
        Needs.insert(Intern(Found->second));
    };
    for (const Declaration &Callee : Each.Declarations)
      Need(Callee.Id);
    for (const Global &Variable : Each.Globals)
      if (!Variable.Defined)
        Need(Variable.Id);
  }
}

} // namespace mpilint::link
