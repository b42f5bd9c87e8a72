#include "rewriter/owners/Hazards.h"

#include "checkers/model/Communication.h"
#include "checkers/model/Lifetimes.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/proof/LeakedPlace.h"
#include "rewriter/unseen/Conduct.h"

using llvm::ArrayRef;
using llvm::StringRef;
using mpilint::facts::Function;
using mpilint::facts::Symbol;
using mpilint::model::HandleKind;

namespace mpilint::rewriter {
namespace {

using Turn = Course::Turn;

/// Whether every way from the block on, that ends in order, goes through the
/// call or finds its object null.
bool leadsTo(facts::BlockId From, const Course::CallPlace &Call) {
  const Function &In = *Call.In;
  llvm::SetVector<facts::BlockId> Reached;
  Reached.insert(From);
  bool Arrives = false;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const facts::Block &Here = In.Blocks[Reached[Next]];
    if (Reached[Next] == Call.Block ||
        (llvm::is_contained(Here.Successors, Call.Block) &&
         !Call.call().Arguments.empty() &&
         Here.Value == Call.call().Arguments[0].Value)) {
      Arrives = true;
      continue;
    }
    if (Instant{In, Here, nullptr, false}.returns() ||
        llvm::any_of(Here.Statements, [&](const facts::Stmt &Each) {
          const model::Call *Mpi = Instant{In, Here, &Each, false}.mpi();
          return Mpi && endsMpi(*Mpi);
        }))
      return false;
    Reached.insert(Here.Successors.begin(), Here.Successors.end());
  }
  return Arrives;
}

/// Whether the value comes from variables that are set in one place each, and
/// so is no choice that the ranks may make differently.
bool isUnchosen(const Function &In, facts::ExprId Value, unsigned Depth = 0) {
  const facts::Expr &Part = In[Value];
  if (Part.Kind == facts::ExprKind::Index &&
      In[Part.Right].Kind != facts::ExprKind::Integer)
    return false;
  if (Part.Kind != facts::ExprKind::Load ||
      In[Part.Left].Kind != facts::ExprKind::Local)
    return !Part.Left || isUnchosen(In, Part.Left, Depth);
  constexpr unsigned MaxCopies = 8;
  unsigned Sources = In[Part.Left].Value < In.ParameterCount;
  auto IsIt = [&](facts::ExprId Address) {
    return In[Address].Kind == facts::ExprKind::Local &&
           In[Address].Value == In[Part.Left].Value;
  };
  for (const facts::Block &Here : In.Blocks)
    for (const facts::Stmt &Each : Here.Statements) {
      bool Stores = IsIt(Each.Target) && Each.Kind == facts::StmtKind::Store;
      if (Stores && In[Each.Value].Kind == facts::ExprKind::Integer)
        continue;
      Sources += IsIt(Each.Target) || IsIt(Each.Value) ||
                 llvm::any_of(Each.Arguments, [&](const facts::Argument &One) {
                   return !One.ReadOnly && IsIt(One.Value);
                 });
      if (Sources > 1 || (Stores && (Depth == MaxCopies ||
                                     !isUnchosen(In, Each.Value, Depth + 1))))
        return false;
    }
  return true;
}

bool lendsAddress(const Function &In, Symbol Term) {
  auto Is = [&](facts::ExprId Id) { return isAddressOf(Term, In, Id); };
  return llvm::any_of(In.Blocks, [&](const facts::Block &Part) {
    return Is(Part.Value) ||
           llvm::any_of(Part.Statements, [&](const facts::Stmt &Each) {
             return Is(Each.Value) ||
                    (Each.From != facts::Origin::Mpi &&
                     Each.From != facts::Origin::Inert &&
                     llvm::any_of(Each.Arguments, [&](auto &One) {
                       return !One.ReadOnly && Is(One.Value);
                     }));
           });
  });
}

bool writes(const Instant &Now, Symbol Term) {
  auto Is = [&](facts::ExprId Id) { return isAddressOf(Term, Now.In, Id); };
  return Now.Does &&
         (Is(Now.Does->Target) || Is(Now.Does->Value) ||
          llvm::any_of(Now.Does->Arguments, [&](const facts::Argument &Each) {
            return !Each.ReadOnly && Is(Each.Value);
          }));
}

} // namespace

Hazards::Hazards(const report::Leak &Leaked, const Inventory &All,
                 UnitView &Unit)
    : Leaked(Leaked), Key(keyOf(Symbol(Leaked.Owner))), All(All),
      Notes(All.Owners.at(Key)), Used(gather(Key, Unit)),
      SeesEnd(All.Program.anyMpiCall(endsMpi)) {
  Used.Lent |= Notes.Disguised && Notes.Mirrored;
  Used.Exposed |= Notes.OffsetTaken;
  for (Symbol Each : Notes.Memory)
    Memory.push_back(Each ? gather(Each, Unit) : Usage{.Lent = true});
}

llvm::Error Hazards::refuse(StringRef Before, StringRef After) const {
  return rewriter::refuse(Before + "'" + Leaked.Name + "'" + After);
}

Usage Hazards::gather(Symbol Of, UnitView &Unit) const {
  const Course &Program = All.Program;
  Usage Whole;
  llvm::SetVector<std::pair<Symbol, unsigned>> Holders;
  Holders.insert({Of, true});
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    auto [Holder, IsPlace] = Holders[Next];
    bool Unseen = llvm::any_of(Program.naming(Holder), [&](const Function *In) {
      return In->Kind != facts::FunctionKind::Startup &&
             In->Kind != facts::FunctionKind::Shutdown &&
             !All.Seen.contains(In->Where.location());
    });
    if (Next > 0) {
      Whole.Heirs.insert({Holder, IsPlace});
      Unseen |= Program.mains().empty();
      for (const Function *Getter : Program.where(
               [&](const Function &Each) { return keyOf(Each.Id) == Holder; }))
        Unseen |= Program.Linked.isAddressTaken(*Getter) ||
                  !Getter->Overrides.empty();
    }
    Whole.Lent |= Unseen;
    auto Found = All.Usages.find(Holder);
    if (Found == All.Usages.end())
      continue;
    const Usage &Own = Found->second;
    Fate Value = Unit.conduct().resolve(Own.Value),
         Place = Unit.conduct().resolve(Own.Place);
    Whole.Value.Bits |= Value.Bits | Place.Bits;
    for (const Fate *Each : {&Value, &Place})
      Whole.Value.Constants.insert(Each->Constants.begin(),
                                   Each->Constants.end());
    Whole.Lent |= Own.Lent || (Value.Bits & Fate::Kept);
    Whole.Exposed |= Own.Exposed || (Place.Bits & Fate::Kept) ||
                     (Next > 0 && IsPlace && Own.Written);
    Whole.Released |= Own.Released;
    Whole.ReleasedInPlace |= Own.ReleasedInPlace;
    Whole.Stale |= Own.Stale;
    Whole.TestedForZero |= Own.TestedForZero;
    Whole.Copied |= Own.Copied;
    Whole.Hidden |= Own.Hidden;
    llvm::append_range(Whole.Copies, Own.Copies);
    llvm::append_range(Whole.Rebinds, Own.Rebinds);
    for (auto [Heir, Aliases] : Own.Heirs)
      Holders.insert({Heir, Aliases});
  }
  return Whole;
}

llvm::Error Hazards::checkHandle(UnitView &Unit) const {
  if (StringRef Why =
          Unit.conduct().whyNeverFreed(Leaked.Kind, Notes.Persistent);
      !Why.empty())
    return rewriter::refuse(Why);
  unsigned Bits = Used.Value.Bits;
  if (Notes.settings(Setting::Creates).empty() || Notes.Mixed)
    return refuse("it is not clear how ", " gets its handle");
  if (Leaked.Kind == HandleKind::Session)
    return refuse("what comes from ", " may still be in use");
  if (Notes.ObjectsCopied || Used.Copied)
    return refuse("a copy of the object would free ", " again");
  if (Notes.Incomplete)
    return refuse("the call that creates ", " may not have completed");
  if (Used.Exposed)
    return refuse("the address of ", " goes out of sight");
  if (Used.Stale || ((Bits & Fate::Released) && !Used.Released) ||
      (Used.Lent &&
       (Used.Released || (!Notes.IsField && Leaked.Teardown.empty()))))
    return refuse("", " may have been freed through a copy");
  if (Bits & (Fate::Varies | Fate::Stubbed))
    return refuse("another configuration does something else with ", "");
  if (Bits & Fate::Foreign)
    return refuse("", " may hold a handle that it does not own");
  if ((Bits & Fate::Attributed) ||
      ((Bits & Fate::Inherits) && Unit.conduct().copiesAttributes()))
    return refuse("freeing ", " would run the callbacks of its attributes");
  if (Notes.Cleared)
    return refuse("", " may be zero, which is not the null handle");
  return llvm::Error::success();
}

bool Hazards::creates(const Instant &Now) const {
  return writes(Now, Key) &&
         Notes.Settings.contains({Now.where().location(), Setting::Creates});
}

bool Hazards::renews(const Instant &Now) const {
  return Now.Done && creates(Now) &&
         !Notes.settings(Setting::Creates).front()->IsElement &&
         (!Notes.IsField || (Notes.Births.size() == 1 && !Notes.BornUnseen &&
                             Notes.Births[0].Route.empty()));
}

bool Hazards::finalizes(const Instant &Now) const {
  if (llvm::any_of(All.HiddenEnds,
                   [&](const Span &Each) { return Each.holds(Now.where()); }))
    return true;
  if (!Now.Done || !Now.Does)
    return false;
  const model::Call *Mpi = Now.mpi();
  // Then a library must do it.
  return Mpi ? endsMpi(*Mpi)
             : !SeesEnd && !All.Program.mains().empty() &&
                   All.Program.calleesOf(*Now.Does).Unseen;
}

bool Hazards::mayStartFinalized(const Functions &Any) const {
  return All.Program.mayMeet(
      [&](const Instant &Now) {
        return finalizes(Now) ? Turn::Raises : Turn::Keeps;
      },
      [&](const Instant &Now) {
        return Now.starts() && Any.contains(&Now.In);
      });
}

bool Hazards::mayRepeat(const Moment &Free) const {
  return All.Program.mains().empty() ||
         All.Program.mayMeet(
             [&](const Instant &Now) {
               if (Now.Done && Now.returns() && Free.In.contains(&Now.In))
                 return Turn::Raises;
               return renews(Now) ? Turn::Lowers : Turn::Keeps;
             },
             [&](const Instant &Now) {
               return Now.starts() && Free.In.contains(&Now.In);
             });
}

bool Hazards::mayBeUsedAfter(const Moment &Free, bool EndsObject) const {
  std::vector<Symbol> Names = {Key};
  llvm::append_range(Names, llvm::make_first_range(Used.Heirs));
  llvm::append_range(Names, Notes.Memory);
  for (const Usage &Each : Memory)
    llvm::append_range(Names, llvm::make_first_range(Each.Heirs));
  auto Uses = [&](const Instant &Now, Symbol Name) {
    const facts::Stmt *Does = Now.Does;
    // An array's storage is no handle.
    const facts::Expr &Tested = Now.In[Now.Within.Value];
    if (Name == Key && !Used.Rebinds.empty() &&
        (Does ? llvm::is_contained(Used.Rebinds, Does->Where)
              : Tested.Kind == facts::ExprKind::Load &&
                    keyOf(Now.In[Tested.Left].Name) == Key))
      return false;
    if (Does && isAddressOf(Name, Now.In, Does->Target) &&
        Does->Kind == facts::StmtKind::Store)
      return mentions(Name, Now.In, Does->Value);
    return Now.mentions(Name) && !creates(Now);
  };
  return All.Program.mayMeet(
      [&](const Instant &Now) {
        if (Free.isPast(Now))
          return EndsObject && Now.returns() ? Turn::Lowers : Turn::Raises;
        return renews(Now) || (EndsObject && Now.Done && creates(Now))
                   ? Turn::Lowers
                   : Turn::Keeps;
      },
      [&](const Instant &Now) {
        return !Now.Done && llvm::any_of(Names, [&](Symbol Name) {
          return Name && Uses(Now, Name);
        }) && !(EndsObject && Free.In.contains(&Now.In) && !Free.isPast(Now));
      });
}

/// Whether it may use a handle of the kind that was kept out of sight.
bool Hazards::mayNeedCopy(const Instant &Now) const {
  const model::Call *Mpi = Now.mpi();
  if (!Mpi)
    return Now.Does && All.Program.calleesOf(*Now.Does).Unseen;
  for (auto [Formal, Given] : llvm::zip(Mpi->Parameters, Now.Does->Arguments))
    if (Formal.Kind == Leaked.Kind && Formal.Use != model::Role::Creates &&
        Formal.Use != model::Role::Releases &&
        Now.In[Given.Value].Kind != facts::ExprKind::Constant)
      return true;
  return false;
}

bool Hazards::isCopyHeld(const Functions &Freeing,
                         ArrayRef<facts::Position> Frees) const {
  std::vector<Span> Copies = Used.Copies;
  for (const Usage &Each : Memory)
    llvm::append_range(Copies, Each.Copies);
  auto IsHeld = [&](facts::Position At) {
    return llvm::any_of(Copies,
                        [&](const Span &Each) { return Each.holds(At); });
  };
  for (const Function *Callee : All.Program.reaching(Freeing))
    for (const Course::CallPlace &Each : All.Program.sitesOf(*Callee))
      if (IsHeld(Each.call().Where))
        return true;
  return llvm::any_of(Frees, IsHeld);
}

bool Hazards::mayBeInEpoch(const Moment &Free) const {
  using enum model::EpochStep;
  auto StepOf = [&](const Instant &Now) {
    const model::Call *Mpi = Now.mpi();
    return Mpi && Now.mentions(Key) ? model::epochStepOf(*Mpi) : None;
  };
  auto Change = [&](const Instant &Now) {
    model::EpochStep Step = Now.Done ? StepOf(Now) : None;
    if (Step == None)
      return Turn::Keeps;
    return Step == Opens || Step == Transfers ? Turn::Raises : Turn::Lowers;
  };
  // One flag cannot count locks, so one within another may be left.
  return (Used.Value.Bits & (Fate::OpensEpoch | Fate::Started)) ||
         All.Program.mayMeet(
             Change,
             [&](const Instant &Now) {
               return Free.isPast(Now) || (!Now.Done && StepOf(Now) == Opens);
             },
             /*AnyOrder=*/true);
}

llvm::Error Hazards::checkAfter(const Moment &Free, bool EndsObject) const {
  const Course &Program = All.Program;
  bool Waits = model::releaseSynchronizes(Leaked.Kind);
  if (mayBeUsedAfter(Free, EndsObject))
    return refuse("", Memory.empty()
                          ? " may be used after the free"
                          : " or its memory may be used after the free");
  if (llvm::any_of(Memory,
                   [](const Usage &Each) { return Each.Lent || Each.Exposed; }))
    return refuse("the memory of ", " may be used after the free");
  if (isCopyHeld(Free.In, Free.Rest->From) ||
      (Used.Lent &&
       (Waits || Leaked.Kind == HandleKind::Memory || Program.mains().empty() ||
        Program.mayMeet(
            [&](const Instant &Now) {
              return Free.isPast(Now) ? Turn::Raises : Turn::Keeps;
            },
            [&](const Instant &Now) { return mayNeedCopy(Now); }))))
    return refuse("", " is lent out, and the copy may be used after the free");
  if (Waits && mayBeInEpoch(Free))
    return refuse("", " may still be locked, or have an access under way");
  return llvm::Error::success();
}

llvm::Error Hazards::checkLives() const {
  auto IsLiving = [&](facts::Position At) {
    return llvm::any_of(Notes.Lives,
                        [&](const Span &Each) { return Each.holds(At); });
  };
  if (Notes.ObjectsLinger ||
      All.Program.mayMeet(
          [&](const Instant &Now) {
            return finalizes(Now) ? Turn::Raises : Turn::Keeps;
          },
          [&](const Instant &Now) { return IsLiving(Now.where()); }))
    return rewriter::refuse("the destructor may run after MPI is finalized");
  std::vector<facts::Position> Ends;
  for (const Span &Each : Notes.Lives)
    Ends.push_back(Each.To);
  Functions Destroying = All.Program.where([&](const Function &Each) {
    return llvm::any_of(Each.Blocks, [&](const facts::Block &Part) {
      return IsLiving(Part.Where) ||
             llvm::any_of(Part.Statements, [&](const facts::Stmt &Inner) {
               return IsLiving(Inner.Where);
             });
    });
  });
  if (Used.Lent || isCopyHeld(Destroying, Ends))
    return refuse("", " is lent out, and the copy may be used after the free");
  if (model::releaseSynchronizes(Leaked.Kind))
    return refuse("the ranks may not all get to the free of ", " together");
  return llvm::Error::success();
}

/// One rank may throw or quit while the others go on to the free, or wait
/// before it for a lock or a message that it gets only after it.
bool Hazards::mayPart(const Moment &Free) const {
  const Course &Program = All.Program;
  // A collective call on some other communicator may leave ranks out.
  auto Meets = [&](const Instant &Now) {
    return Now.mpi() && model::blocksAll(*Now.mpi()) &&
           (Now.mentions(Key) ||
            llvm::any_of(Now.Does->Arguments, [&](const facts::Argument &Each) {
              const facts::Expr &Given = Now.In[Each.Value];
              return Given.Kind == facts::ExprKind::Constant &&
                     Given.Name.text() == StringRef(model::WorldCommunicator);
            }));
  };
  auto Converses = [&](const Instant &Now) {
    const model::Call *Mpi = Now.mpi();
    return (Mpi && model::waitsForPeer(*Mpi) && !Now.mentions(Key)) ||
           (Now.Does && Program.calleesOf(*Now.Does).Unseen) ||
           llvm::any_of(All.Polls, [&](const Span &Each) {
             return Each.holds(Now.where());
           });
  };
  auto Quits = [&](const Instant &Now) {
    bool MayThrow = Now.Does && Now.Does->Kind == facts::StmtKind::Call &&
                    !Now.mpi() && Now.Does->From != facts::Origin::Program;
    return Now.Within.Exit == facts::ExitKind::Throw ||
           (All.Catches && MayThrow) ||
           (Now.Within.Exit == facts::ExitKind::Stop && Now.mpi() &&
            endsMpi(*Now.mpi()));
  };
  auto IsPast = [&](const Instant &Now) { return Free.isPast(Now); };
  auto IsBetween = [&](auto Opens, auto Closes, auto Test) {
    return Program.mayMeet(
        [&](const Instant &Now) {
          return Closes(Now)  ? Turn::Lowers
                 : Opens(Now) ? Turn::Raises
                              : Turn::Keeps;
        },
        Test);
  };
  auto Takes = [](model::EpochStep Step) {
    return [Step](const Instant &Now) {
      return Now.mpi() && model::epochStepOf(*Now.mpi()) == Step;
    };
  };
  return IsBetween([&](const Instant &Now) { return creates(Now); }, IsPast,
                   Quits) ||
         (IsBetween(Converses, Meets, IsPast) &&
          (!All.Polls.empty() ||
           IsBetween(Takes(model::EpochStep::Opens),
                     Takes(model::EpochStep::Closes), IsPast) ||
           IsBetween(IsPast, Meets, Converses)));
}

/// Every rank creates the handle, so every rank gets to a call that always
/// follows the creation, or always runs in a function that every rank calls.
llvm::Error Hazards::checkRanks(const Moment &Free) const {
  if (!model::releaseSynchronizes(Leaked.Kind))
    return llvm::Error::success();
  if (mayPart(Free))
    return refuse("the ranks may not all get to the free of ", " together");
  const Course &Program = All.Program;
  Functions Creating;
  for (const Setting *Each : Notes.settings(Setting::Creates))
    for (const Function *In : Program.definedAt(Each->Function.From))
      Creating.insert(In);
  Creating = Program.reaching(std::move(Creating));
  llvm::SetVector<const Function *> Chain(Free.In.begin(), Free.In.end());
  for (size_t Next = 0; Next < Chain.size(); ++Next)
    for (const Course::CallPlace &Call : Program.sitesOf(*Chain[Next])) {
      bool Paired = false;
      for (auto [Id, Here] : llvm::enumerate(Call.In->Blocks))
        for (auto [Index, Each] : llvm::enumerate(Here.Statements))
          Paired |= (Id != Call.Block || Index < Call.Index) &&
                    (Program.mayCall(Each, Creating) ||
                     creates({*Call.In, Here, &Each, true})) &&
                    leadsTo(Id, Call);
      bool Chosen =
          llvm::any_of(Call.call().Arguments, [&](const facts::Argument &One) {
            return One.Record && !isUnchosen(*Call.In, One.Value);
          });
      if (!Program.calleesOf(Call.call()).Direct || Chosen ||
          (!Paired && !leadsTo(0, Call)))
        return refuse("the ranks may not all get to the free of ", " together");
      if (!Paired)
        Chain.insert(Call.In);
    }
  return llvm::Error::success();
}

bool Hazards::mayChange(const Setting &Told, const Moment &Free) const {
  auto Changes = [&](const Instant &Now, Symbol Term) {
    if (!writes(Now, Term) || Told.Function.holds(Now.where()) ||
        (Now.In.Kind == facts::FunctionKind::Constructor &&
         keyOf(Now.In.Record) == facts::recordOf(Term)))
      return false;
    // A zero can only keep the free from running.
    const facts::Expr &Value = Now.In[Now.Does->Value];
    bool IsCount = Told.Condition.empty() &&
                   StringRef(Told.Count).ltrim('@') == plainNameOf(Term);
    return !(IsCount || Term == Told.Flag) ||
           Value.Kind != facts::ExprKind::Integer || Value.Value != 0;
  };
  return llvm::any_of(Told.Terms,
                      [&](Symbol Term) {
                        return All.HiddenWrites.contains(plainNameOf(Term)) ||
                               llvm::any_of(All.Program.naming(Term),
                                            [&](const Function *In) {
                                              return lendsAddress(*In, Term);
                                            });
                      }) ||
         All.Program.mayMeet(
             [&](const Instant &Now) {
               return Span{Told.Since, Told.Whole.To}.holds(Now.where())
                          ? Turn::Raises
                          : Turn::Keeps;
             },
             [&](const Instant &Now) {
               return llvm::any_of(Told.Terms, [&](Symbol Term) {
                 return Changes(Now, Term) && !(Free.Rest && Free.isPast(Now));
               });
             },
             /*AnyOrder=*/true);
}

} // namespace mpilint::rewriter
