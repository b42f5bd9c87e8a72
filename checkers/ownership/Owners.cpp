#include "checkers/ownership/Owners.h"

#include "checkers/link/Forwarding.h"
#include "checkers/link/Linkage.h"
#include "checkers/ownership/Events.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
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

/// What the field holds goes further than to local variables. In sight, the
/// graph tells what callees do with it.
bool passesOn(const Function &In, Symbol Field, bool InSight) {
  BitVector Copies(In.Locals.size());
  auto Carries = [&](ExprId Id) {
    if (link::homeIn(In, Id) == Field)
      return true;
    while (In[Id].Kind == ExprKind::Load || In[Id].Kind == ExprKind::Index)
      Id = In[Id].Left;
    return In[Id].Kind == ExprKind::Local && Copies.test(In[Id].Value);
  };
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Block &Part : In.Blocks) {
      if (Part.Exit == ExitKind::Return && Carries(Part.Value))
        return true;
      for (const Stmt &Step : Part.Statements) {
        if (Step.Kind == StmtKind::Call && !InSight &&
            any_of(Step.Arguments,
                   [&](const Argument &Given) { return Carries(Given.Value); }))
          return true;
        if (Step.Kind != StmtKind::Store || !Carries(Step.Value))
          continue;
        const Expr &Target = In[Step.Target];
        if (Target.Kind != ExprKind::Local)
          return true;
        Grew |= !Copies.test(Target.Value);
        Copies.set(Target.Value);
      }
    }
  return false;
}

/// It gives such an object, or a parameter, to any function but one
/// that frees memory.
bool lendsObject(Flows &All, const Function &In, Symbol Record) {
  for (const Block &Part : In.Blocks)
    for (const Stmt &Step : Part.Statements) {
      if (Step.Kind != StmtKind::Call || Step.From != Origin::Program)
        continue;
      Targets Callees = All.Linked.namedTargetsOf(In, Step);
      if (!Callees.Unseen && all_of(Callees.Definitions, [&](auto *Each) {
            return !All.of(*Each).Summary.Deallocates.empty();
          }))
        continue;
      for (auto [Index, Given] : enumerate(Step.Arguments))
        if (Given.Record == Record || forwarded(In, Step, Index))
          return true;
    }
  return false;
}

/// It stores something other than a constant in a field of the record, as one
/// does that sets objects up.
bool fillsAny(const Function &In, Symbol Record) {
  return any_of(In.Blocks, [&](const Block &Part) {
    return any_of(Part.Statements, [&](const Stmt &Step) {
      const Expr &Target = In[Step.Target];
      ExprKind Stored = In[Step.Value].Kind;
      return Target.Kind == ExprKind::Field &&
             recordOf(Target.Name) == Record && Stored != ExprKind::Integer &&
             Stored != ExprKind::Constant;
    });
  });
}

/// Such a function sets objects up, and frees them only after an error.
bool allocates(Flows &All, const Function &In) {
  return any_of(In.Blocks, [&](const Block &Part) {
    return any_of(Part.Statements, [&](const Stmt &Step) {
      return Step.Kind == StmtKind::Allocate ||
             any_of(All.Linked.namedTargetsOf(In, Step).Definitions,
                    [&](const Function *Callee) {
                      return All.of(*Callee).Summary.Allocates;
                    });
    });
  });
}

/// The branches that decide whether the block runs, without the loops.
SmallVector<BlockId> branchesAround(Flows &All, const Function &In,
                                    BlockId At) {
  const Outline &Shape = All.shapeOf(In);
  SmallVector<BlockId> Guards = Shape.guardsOf(In, At);
  erase_if(Guards, [&](BlockId Guard) { return Shape.LoopOf[Guard] == Guard; });
  return Guards;
}

/// Wherever a handle is made for the sibling, one is surely made for the field.
bool comesWith(Flows &All, NodeId Sibling, Symbol Field) {
  constexpr size_t MostNodes = 64;
  auto Fills = [&](const Event &Each, NodeId Node) {
    return Node && Each.Node && Each.Did.Does == Action::Creates &&
           !Each.PassedUp &&
           All.Graph.reach(Each.Node, std::nullopt, MostNodes).contains(Node);
  };
  NodeId Own = All.Graph.find(All.nodeOf(Field));
  bool Made = false;
  for (const FunctionFlow &Flow : All.Functions)
    for (const Event &First : Flow.Events) {
      if (!Fills(First, Sibling))
        continue;
      Made = true;
      const Function &In = *Flow.Definition;
      if (none_of(Flow.Events, [&](const Event &Second) {
            return !Second.Did.MayBeNull &&
                   (Fills(Second, Own) ||
                    Fills(Second, All.Graph.knownPointee(Own))) &&
                   branchesAround(All, In, Second.Block) ==
                       branchesAround(All, In, First.Block);
          }))
        return false;
    }
  return Made;
}

/// It releases a handle that no object has without one in the field.
bool releasesCompanion(Flows &All, const Function &Teardown, Symbol Field) {
  return any_of(All.of(Teardown).Events, [&](const Event &Each) {
    return Each.Node && Each.Did.Does == Action::Releases &&
           comesWith(All, All.Graph.find(Each.Node), Field);
  });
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
    indexEvents(Flow);
    Overwritten.insert(Definition.Overwrites.begin(),
                       Definition.Overwrites.end());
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
  SmallVector<Symbol> Pending;
  for (const Unit &Facts : All.Linked.units())
    for (const Global &Variable : Facts.Globals) {
      if (Variable.Exported)
        Pending.push_back(Variable.Record);
      if (Variable.Defined && Variable.Record)
        OfGlobals.insert(Variable.Record);
    }
  while (!Pending.empty())
    if (const Record *Type = All.Linked.findRecord(Pending.pop_back_val());
        Type && InExportedGlobals.insert(Type->Id).second)
      append_range(Pending, Type->Reaches);
}

void Owners::indexEvents(const FunctionFlow &Flow) {
  for (const Event &Each : Flow.Events) {
    if (!Each.Node)
      continue;
    NodeId Node = All.Graph.find(Each.Node);
    Symbol Home = homeOf(*Flow.Definition, Each);
    if (Each.Did.Does == Action::Completes) {
      Completions[Node].insert(Flow.Definition);
    } else if (Each.Did.Does == Action::Starts) {
      Starts[Node].insert(Flow.Definition);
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

ArrayRef<Approach> Owners::approachesTo(Symbol Record) const {
  auto [Entry, IsNew] = Approaches.try_emplace(Record);
  if (IsNew)
    for (const Function *Each : Discarders.lookup(Record))
      for (const Disposal &End : All.of(*Each).Disposals)
        if (End.Record == Record)
          Entry->second.emplace_back(All.of(*Each), End);
  return Entry->second;
}

bool Owners::reaches(const Function &From, const Function &To) const {
  Functions Only;
  Only.insert(&To);
  return callsTransitively(All.Linked, From, Only);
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

bool Owners::isInWholeExecutable(const Function &Definition) const {
  auto Running = make_filter_range(All.Linked.programs(), [&](auto &Each) {
    return Each.Reachable.contains(&Definition);
  });
  return !Running.empty() && all_of(Running, [](const Program &Each) {
    return Each.Main && Each.Complete;
  });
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
  if (const Global *Variable = All.Linked.findGlobal(Home);
      Variable || (OfGlobals.contains(Family) && !All.Linked.hasExecutable()))
    for (const Function *Each : Finalizers)
      if (((Variable && Variable->Exported) ||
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
        none_of(Releasers,
                [&](const Function *Careful) {
                  return reaches(*Careful, *Each);
                }) &&
        releasesCompanion(All, *Each, Field))
      return Each;
  return nullptr;
}

const Function *Owners::forgetfulTwinOf(Symbol Field, const Function &Creator,
                                        const Function *&Careful,
                                        const Functions &Releasers,
                                        bool InSight) const {
  constexpr size_t LeastFieldsShared = 2;
  Symbol Record = familyOf(Field);
  Functions Discard = Discarders.lookup(Record);
  if (Discard.size() < 2)
    return nullptr;
  // A creator's own release and deallocation are for its errors.
  NodeId Node = All.Graph.find(All.nodeOf(Field));
  Functions Creators = creatorsOf(Node);
  Creators.set_union(creatorsOf(All.Graph.knownPointee(Node)));
  Creators.insert(&Creator);
  Functions Teardowns = Releasers;
  Teardowns.set_subtract(Creators);
  Teardowns.remove_if([&](const Function *Each) {
    return !Discard.contains(Each) && reaches(*Each, Creator);
  });
  Discard.set_subtract(Creators);
  if (Teardowns.empty() || !set_is_subset(Teardowns, Discard))
    return nullptr;
  for (const Function *Each : Discard) {
    auto CallsIt = [&](const Function *Other) {
      return reaches(*Other, *Each);
    };
    DenseSet<Symbol> Named = fieldsNamedBy(*Each, Record);
    bool Destroys = Destroyers.lookup(Record).contains(Each) &&
                    !fillsAny(*Each, Record) && !reaches(*Each, Creator);
    // To look at the field and do nothing with it is evidence enough.
    bool Looks =
        Destroys && Named.contains(Field) && !passesOn(*Each, Field, InSight);
    bool Tidies = !All.of(*Each).Touches.contains(Field) && Destroys &&
                  !lendsObject(All, *Each, Record) &&
                  releasesCompanion(All, *Each, Field);
    const auto *Twin = find_if(Teardowns, [&](const Function *Other) {
      DenseSet<Symbol> Others = fieldsNamedBy(*Other, Record);
      Others.erase(Field);
      return Looks || Tidies ||
             (Others.size() >= LeastFieldsShared &&
              set_is_subset(Others, Named) &&
              !All.of(*Each).Touches.contains(Field));
    });
    if (Twin != Teardowns.end() &&
        !callsTransitively(All.Linked, *Each, Releasers) &&
        none_of(Releasers, CallsIt) && none_of(Creators, CallsIt)) {
      Careful = *Twin;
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
  bool Whole = All.Linked.view() == View::Whole;
  Symbol Family = familyOf(Home);
  if (const Global *Variable = All.Linked.findGlobal(Home)) {
    if (!Variable->Defined)
      return false;
    if (!Variable->Exported &&
        (Whole || Family == All.Linked.unitOf(Creator).File))
      return true;
    // A library's users know only what its headers declare.
    if (Whole && !All.Linked.hasExecutable() && All.Linked.units().size() > 1 &&
        !All.Linked.isInHeader(Home))
      return true;
  } else if (const Record *Type = All.Linked.findRecord(Family);
             Type && (Type->Private || (isInWholeExecutable(Creator) &&
                                        !InExportedGlobals.contains(Family)))) {
    return true;
  }
  // A library that ends MPI is expected to tidy up before.
  if (Whole && !All.Linked.hasExecutable() && !All.Linked.findGlobal(Home) &&
      any_of(Finalizers, [&](const Function *Each) {
        return &All.Linked.unitOf(*Each) == &All.Linked.unitOf(Creator);
      }))
    return true;
  // Where the project itself tears down its like, users are not expected to.
  return isSealed(Creator) || (Whole && (Destroyers.contains(Family) ||
                                         FamilyReleasers.contains(Family) ||
                                         discarderOf(Family, Creator)));
}

const Function *Owners::discarderOf(Symbol Record,
                                    const Function &Creator) const {
  for (const Function *Each : Discarders.lookup(Record))
    if (!allocates(All, *Each) && !reaches(*Each, Creator) &&
        !reaches(Creator, *Each))
      return Each;
  return nullptr;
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

} // namespace mpilint::ownership
