#include "checkers/program/ownership/Owners.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program::ownership {
namespace {

bool callsTransitively(const Database &Linked, const Function &From,
                       const Functions &Any) {
  SetVector<const Function *> Seen;
  Seen.insert(&From);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (Any.contains(Seen[Next]))
      return true;
    ArrayRef<const Function *> Callees = Linked.calleesOf(*Seen[Next]);
    Seen.insert(Callees.begin(), Callees.end());
  }
  return false;
}

DenseSet<Symbol> fieldsNamedBy(const Function &Code, Symbol Record) {
  DenseSet<Symbol> Fields;
  for (const Expr &E : Code.Expressions)
    if (E.Kind == ExprKind::Field && recordOf(E.Name) == Record)
      Fields.insert(E.Name);
  return Fields;
}

} // namespace

Owners::Owners(Flows &All) : All(All) {
  constexpr unsigned Levels = 4;
  for (auto [Home, Node] : All.Homes) {
    NodeId Each = All.Graph.find(Node);
    for (unsigned Level = 0; Each && Level < Levels; ++Level) {
      Homes[Each].push_back(Home);
      Each = All.Graph.knownPointee(Each);
    }
  }
  for (const FunctionFlow &Flow : All.Functions) {
    const Function &Definition = *Flow.Definition;
    AnyOpaque |= Definition.Opaque;
    indexEvents(Flow);
    for (Symbol Record : Flow.Destroys)
      Destroyers[Record].insert(&Definition);
    for (Symbol Record : Flow.Discards)
      Discarders[Record].insert(&Definition);
    if (Definition.Kind == FunctionKind::Destructor)
      Destroyers[Definition.Record].insert(&Definition);
    for (const FunctionFlow::Step &Each : Flow.Steps)
      if (Each.Callee->Wraps && Each.Callee->Finalizes != Frequency::Never &&
          !Flow.Summary.Wraps && !Flow.Summary.NeverReturns)
        Finalizers.insert(&Definition);
  }
  for (const Program &Each : All.Linked.programs())
    if (!Each.Main || !Each.Complete ||
        any_of(Each.Reachable, [&](const Function *Definition) {
          return All.of(*Definition).CallsUnseenByName ||
                 All.Linked.takesUnseenAddress(*Definition);
        }))
      Open.insert(&Each);
}

void Owners::indexEvents(const FunctionFlow &Flow) {
  for (const Event &Each : Flow.Events) {
    if (!Each.Node)
      continue;
    NodeId Node = All.Graph.find(Each.Node);
    Symbol Home =
        Each.Did.On.Argument == Slot::Result
            ? Symbol()
            : homeIn(*Flow.Definition,
                     Each.Call->Arguments[Each.Did.On.Argument].Value);
    if (Each.Did.Does == Action::Completes) {
      Completions[Node].insert(Flow.Definition);
    } else if (Each.Did.Does == Action::Creates) {
      Creations[Node].insert(Flow.Definition);
      if (Home)
        FamilyCreators[familyOf(Home)].insert(Flow.Definition);
    } else if (Each.Did.Does == Action::Releases) {
      Releases[Node].insert(Flow.Definition);
      if (Home)
        FamilyReleasers[familyOf(Home)].insert(Flow.Definition);
    }
  }
}

Symbol Owners::familyOf(Symbol Home) const {
  const Global *Variable = All.Linked.findGlobal(Home);
  return Variable ? Variable->Where.File : recordOf(Home);
}

ArrayRef<Symbol> Owners::homesOf(NodeId Node) const {
  auto Entry = Homes.find(Node);
  return Entry == Homes.end() ? ArrayRef<Symbol>() : Entry->second;
}

Functions Owners::releasersOf(const SetVector<NodeId> &Nodes,
                              const Effect &Creation) const {
  Functions Found;
  for (NodeId Node : Nodes)
    for (const auto *Table : {&Releases, &Completions})
      if (auto Entry = Table->find(Node);
          Entry != Table->end() && (Table == &Releases || !Creation.Persistent))
        Found.insert(Entry->second.begin(), Entry->second.end());
  return Found;
}

bool Owners::runTogether(const Function &A, const Function &B) const {
  bool Runs = false;
  for (const Program &Each : All.Linked.programs()) {
    if (!Each.Reachable.contains(&A))
      continue;
    Runs = true;
    // Unseen code may call any function that it can name.
    if (Each.Reachable.contains(&B) ||
        (Open.contains(&Each) &&
         (B.Shared || is_contained(Each.Units, &All.Linked.unitOf(B)))))
      return true;
  }
  return !Runs;
}

bool Owners::isSealed(const Function &Definition) const {
  bool Runs = false;
  for (const Program &Each : All.Linked.programs())
    if (Each.Reachable.contains(&Definition)) {
      if (Open.contains(&Each))
        return false;
      Runs = true;
    }
  return Runs;
}

const Function *Owners::teardownOf(Symbol Home, const Function &Creator) const {
  Symbol Family = familyOf(Home);
  Functions Destroy = Destroyers.lookup(Family);
  Functions Release = FamilyReleasers.lookup(Family);
  Functions Both = Destroy;
  Both.remove_if([&](const Function *Each) { return !Release.contains(Each); });
  // What frees a sibling only to make another, or after its own use, ends
  // nothing.
  Functions Create = FamilyCreators.lookup(Family);
  Release.remove_if([&](const Function *Each) {
    return Create.contains(Each) && Each->Kind != FunctionKind::Main;
  });
  for (const Functions *Candidates : {&Both, &Destroy, &Release})
    for (const Function *Each : *Candidates)
      if ((Each != &Creator || Creator.Kind == FunctionKind::Main) &&
          runTogether(Creator, *Each))
        return Each;
  if (const Global *Variable = All.Linked.findGlobal(Home))
    for (const Function *Each : Finalizers)
      if ((Variable->Exported ||
           &All.Linked.unitOf(*Each) == &All.Linked.unitOf(Creator)) &&
          runTogether(Creator, *Each))
        return Each;
  return nullptr;
}

const Function *Owners::forgetfulTeardownOf(Symbol Field,
                                            const Functions &Releasers) const {
  Functions Destroy = Destroyers.lookup(familyOf(Field));
  auto IsPartOfTeardown = [&](const Function *Each) {
    ArrayRef<const Function *> Callers = All.Linked.callersOf(*Each);
    return Destroy.contains(Each) ||
           (!Each->Exported && !Callers.empty() &&
            all_of(Callers, [&](const Function *Caller) {
              return Destroy.contains(Caller);
            }));
  };
  if (Destroy.size() < 2 || !all_of(Releasers, IsPartOfTeardown))
    return nullptr;
  Functions Release = FamilyReleasers.lookup(familyOf(Field));
  for (const Function *Each : Destroy)
    if (Release.contains(Each) && !All.of(*Each).Touches.contains(Field) &&
        !All.of(*Each).Summary.TouchesAnything &&
        !callsTransitively(All.Linked, *Each, Releasers) &&
        none_of(Releasers, [&](const Function *Careful) {
          Functions Only;
          Only.insert(Each);
          return callsTransitively(All.Linked, *Careful, Only);
        }))
      return Each;
  return nullptr;
}

const Function *Owners::forgetfulTwinOf(Symbol Field, const Function *&Careful,
                                        const Functions &Releasers) const {
  constexpr size_t LeastFieldsShared = 2;
  Symbol Record = familyOf(Field);
  Functions Discard = Discarders.lookup(Record);
  // A creator's own release and deallocation are for its errors.
  Functions Creators = Creations.lookup(All.Graph.find(All.nodeOf(Field)));
  Functions Teardowns = Releasers;
  Teardowns.set_subtract(Creators);
  Discard.set_subtract(Creators);
  if (Creators.empty() || Teardowns.empty() ||
      !set_is_subset(Teardowns, Discard))
    return nullptr;
  DenseSet<Symbol> Others = fieldsNamedBy(*Teardowns.front(), Record);
  Others.erase(Field);
  for (const Function *Each : Discard) {
    Functions Only;
    Only.insert(Each);
    auto CallsIt = [&](const Function *Other) {
      return callsTransitively(All.Linked, *Other, Only);
    };
    if (Others.size() >= LeastFieldsShared &&
        set_is_subset(Others, fieldsNamedBy(*Each, Record)) &&
        !All.of(*Each).Touches.contains(Field) &&
        !callsTransitively(All.Linked, *Each, Releasers) &&
        none_of(Releasers, CallsIt) && none_of(Creators, CallsIt)) {
      Careful = Teardowns.front();
      return Each;
    }
  }
  return nullptr;
}

const Program *Owners::programWithout(const Functions &Releasers,
                                      const Function &Creator) const {
  for (const Program &Each : All.Linked.programs())
    if (!Open.contains(&Each) && Each.Reachable.contains(&Creator) &&
        none_of(Releasers, [&](const Function *Releaser) {
          return Each.Reachable.contains(Releaser);
        }))
      return &Each;
  return nullptr;
}

bool Owners::isClosed(Symbol Home, const Function &Creator) const {
  if (AnyOpaque)
    return false;
  bool Whole = All.Linked.view() == View::Whole;
  Symbol Family = familyOf(Home);
  if (const Global *Variable = All.Linked.findGlobal(Home)) {
    if (!Variable->Defined)
      return false;
    if (!Variable->Exported &&
        (Whole || Family == All.Linked.unitOf(Creator).File))
      return true;
  } else if (const Record *Type = All.Linked.findRecord(Family);
             Type && Type->Private) {
    return true;
  }
  // Where the project itself tears down its like, users are not expected to.
  return isSealed(Creator) || (Whole && (Destroyers.contains(Family) ||
                                         FamilyReleasers.contains(Family)));
}

bool Owners::isDeadEnd(NodeId Start, const Function &Keeper) const {
  constexpr size_t MostNodes = 1000;
  constexpr unsigned Acts = Released | Completed | Committed | Started |
                            HandedOut | Carried | Escaped;
  SetVector<NodeId> Held = All.Graph.reach(Start, std::nullopt, MostNodes);
  return Held.size() <= MostNodes && all_of(Held, [&](NodeId Node) {
           unsigned Marks = All.Graph.marksOf(Node);
           ArrayRef<Symbol> Names = homesOf(Node);
           return !(Marks & Acts) && !(Names.empty() && (Marks & Shared)) &&
                  all_of(Names,
                         [&](Symbol Home) { return isClosed(Home, Keeper); });
         });
}

} // namespace mpilint::program::ownership
