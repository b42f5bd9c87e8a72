#include "checkers/ownership/proof/Footprints.h"

#include "checkers/link/Spelling.h"
#include "checkers/model/CLibrary.h"
#include "checkers/model/Communication.h"
#include "checkers/model/Lifetimes.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {
namespace {

/// The variable, field or loaded pointer that an address is made from.
const Expr &rootOf(const Function &In, ExprId Address, bool StopsAtField) {
  while (In[Address].Kind == ExprKind::Index ||
         In[Address].Kind == ExprKind::Unary ||
         (In[Address].Kind == ExprKind::Field && !StopsAtField))
    Address = In[Address].Left;
  return In[Address];
}

Symbol homeAt(const Function &In, ExprId Address) {
  const Expr &Root = rootOf(In, Address, /*StopsAtField=*/true);
  return Root.Kind == ExprKind::Field || Root.Kind == ExprKind::Global
             ? Root.Name
             : Symbol();
}

/// The field or global that holds the pointer behind an address.
Symbol pointerBehind(const Function &In, ExprId Address) {
  const Expr &Root = rootOf(In, Address, /*StopsAtField=*/true);
  return Root.Kind == ExprKind::Load ? homeAt(In, Root.Left) : Symbol();
}

const model::Call *mpiCallOf(const Function &In, const Stmt &Call) {
  return Call.From == Origin::Mpi ? model::findCall(In.calleeOf(Call).text())
                                  : nullptr;
}

/// The arguments behind which MPI, or a callback that it runs, may write an
/// integer after the call.
SmallVector<const Argument *, 1> keptBy(const Function &In, const Stmt &Call,
                                        const model::Call &Mpi) {
  bool Lasts = any_of(Mpi.Parameters, [](const model::Parameter &Each) {
    return Each.Kind == model::HandleKind::Window ||
           (Each.Kind == model::HandleKind::Request &&
            Each.Use == model::Role::Creates);
  });
  if (std::optional<Reception> Into = receptionOf(In, Call, Mpi))
    Lasts &= !model::isFloating(Into->Type.text());
  SmallVector<const Argument *, 1> Kept;
  for (auto [Formal, Given] : zip(Mpi.Parameters, Call.Arguments))
    if (!Formal.Kind && In[Given.Value].Kind != ExprKind::Integer &&
        In[Given.Value].Kind != ExprKind::Constant &&
        (Formal.Use == model::Role::Output
             ? Lasts
             : Formal.Use == model::Role::Escapes ||
                   model::revealsAddress(Mpi)))
      Kept.push_back(&Given);
  return Kept;
}

/// Visits the values that the function keeps, or that a callee may keep.
void forEachLent(const Function &In, function_ref<void(ExprId)> Visit) {
  for (const Block &Each : In.Blocks) {
    Visit(Each.Value);
    for (const Stmt &S : Each.Statements) {
      if (S.Kind == StmtKind::Store)
        Visit(S.Value);
      if (const model::Call *Mpi = mpiCallOf(In, S))
        for (const Argument *Given : keptBy(In, S, *Mpi))
          Visit(Given->Value);
      else
        for (const Argument &Given : S.Arguments)
          Visit(Given.Value);
    }
  }
}

/// It takes the address of a call that ends MPI.
bool lendsFinalize(const Function &In) {
  bool Lends = false;
  forEachLent(In, [&](ExprId Value) {
    const model::Call *Mpi = In[Value].Kind == ExprKind::Function
                                 ? model::findCall(In[Value].Name.text())
                                 : nullptr;
    Lends |= Mpi && (Mpi->Phase == model::Lifecycle::Finalizes ||
                     model::endsSession(*Mpi));
  });
  return Lends;
}

} // namespace

std::optional<Reception> receptionOf(const Function &In, const Stmt &Call,
                                     const model::Call &Mpi) {
  const model::Communication &Means = model::communicationOf(Mpi);
  std::optional<unsigned> Buffer = Means.find(model::Operand::ReceiveBuffer),
                          Type = Means.find(model::Operand::ReceiveType);
  if (!Buffer || !Type || Call.Arguments.size() != Mpi.Parameters.size() ||
      Mpi.Parameters[*Buffer].Use != model::Role::Output)
    return std::nullopt;
  const Expr &Named = In[Call.Arguments[*Type].Value];
  return Reception{*Buffer, Means.find(model::Operand::ReceiveCount),
                   Named.Kind == ExprKind::Constant ? Named.Name : Symbol()};
}

Footprints::Footprints(ownership::Flows &All)
    : All(All), Callbacks(All.Functions.size()) {
  Traits.fill(FunctionSet(All.Functions.size()));
  NearCallbacks = Traits;
  for (const FunctionFlow &Flow : All.Functions)
    scan(Flow);
  for (const Function *Each : NamedByUnread)
    Callbacks.set(All.of(*Each).Number);
  for (auto [Index, Members] : enumerate(Traits))
    spread(Members, static_cast<Trait>(Index) == Trait::IsGuarded);
  guardCallbacks();
  for (Trait Which : {Trait::Throws, Trait::Finalizes, Trait::Jumps})
    addCallbacks(Which);
}

/// Unknown code that runs under a try may call any of them.
void Footprints::guardCallbacks() {
  FunctionSet &Guarded = Traits[static_cast<size_t>(Trait::IsGuarded)];
  if (!Guarded.anyCommon(Traits[static_cast<size_t>(Trait::CallsUnseen)]) &&
      !Guarded.anyCommon(Traits[static_cast<size_t>(Trait::CallsStandard)]))
    return;
  Guarded |= Callbacks;
  spread(Guarded, /*ToCallees=*/true);
}

void Footprints::addCallbacks(Trait Which) {
  FunctionSet &Exposed = NearCallbacks[static_cast<size_t>(Which)];
  for (const Program &Whole : All.Linked.programs()) {
    bool Exists = any_of(Whole.Reachable, [&](const Function *Each) {
      return (Which == Trait::Finalizes && lendsFinalize(*Each)) ||
             (has(*Each, Which) && (Callbacks.test(All.of(*Each).Number) ||
                                    Each->Kind == FunctionKind::Shutdown));
    });
    if (Exists)
      for (const Function *Each : Whole.Reachable)
        Exposed.set(All.of(*Each).Number);
  }
  for (uint32_t Number : Exposed.set_bits())
    for (const FunctionFlow &Flow = All.Functions[Number];
         const Block &Each : Flow.Definition->Blocks)
      for (const Stmt &S : Each.Statements)
        if (mayCallBack(*Flow.Definition, S, Which))
          give(Flow, Which);
  spread(Traits[static_cast<size_t>(Which)], /*ToCallees=*/false);
}

bool Footprints::mayCallBack(const Function &In, const Stmt &Call,
                             Trait Which) const {
  if (Call.Kind != StmtKind::Call || !isNearCallback(In, Which))
    return false;
  if (Call.From == Origin::Program)
    return All.Linked.namedTargetsOf(In, Call).Unseen;
  if (Call.From == Origin::Mpi)
    return HasOwnHandler;
  if (Call.From == Origin::Inert)
    return Which == Trait::Finalizes &&
           model::libraryRoleOf(In.calleeOf(Call).text()) ==
               model::LibraryRole::Exits;
  // A std::function holds code that its call does not name.
  return Call.From == Origin::Standard;
}

bool Footprints::mayThrow(const Function &In, const Stmt &Call) {
  if (Call.From != Origin::Inert)
    return Call.From != Origin::Mpi;
  // Only the symbols of C++ are mangled or qualified.
  StringRef Id = In.calleeOf(Call).text();
  return Id.starts_with("_Z") || Id.contains("::");
}

void Footprints::give(const FunctionFlow &Flow, Trait Which) {
  Traits[static_cast<size_t>(Which)].set(Flow.Number);
}

void Footprints::touch(const FunctionFlow &Flow, Symbol Home) {
  std::vector<uint32_t> &Direct = Homes[Home].Direct;
  if (Home && (Direct.empty() || Direct.back() != Flow.Number))
    Direct.push_back(Flow.Number);
}

void Footprints::scan(const FunctionFlow &Flow) {
  const Function &In = *Flow.Definition;
  Callbacks[Flow.Number] =
      All.Linked.isAddressTaken(In) ||
      (!In.Overrides.empty() && All.Linked.callersOf(In).empty());
  if (In.Opaque)
    give(Flow, Trait::IsUnread);
  for (const Mention &Each : In.Mentions)
    if (const Function *Named =
            All.Linked.resolve(Each.Callee, All.Linked.unitOf(In)))
      NamedByUnread.insert(Named);
  auto Touch = [&](Symbol Home) { touch(Flow, Home); };
  auto Write = [&](ExprId Address) {
    if (Symbol Home = homeAt(In, Address))
      Touch(Home);
    else if (rootOf(In, Address, /*StopsAtField=*/true).Kind == ExprKind::Load)
      give(Flow, Trait::WritesThroughPointers);
  };
  for_each(Flow.Touches, Touch);
  for_each(In.Overwrites, Touch);
  forEachLent(In, [&](ExprId Address) {
    if (Symbol Home = homeAt(In, Address))
      LentHomes.insert(Home);
  });
  for (const Block &Each : In.Blocks) {
    for (const Stmt &S : Each.Statements) {
      Write(S.Target);
      if (S.Assigns && pointerBehind(In, S.Target))
        give(Flow, Trait::StoresHandlesAfar);
      // As memset does, it may go on over the next fields.
      if (S.Kind == StmtKind::Store && In[S.Target].Kind == ExprKind::Field &&
          (!S.Size || S.Size > sizeof(void *)))
        Touch(recordOf(In[S.Target].Name));
      for (const Argument &Given : S.Arguments) {
        if (Given.ReadOnly)
          continue;
        Write(Given.Value);
        // Its callee may write behind the pointer, and name no field.
        if (S.From != Origin::Mpi && !Given.Record)
          Touch(pointerBehind(In, Given.Value));
      }
      if (S.Kind == StmtKind::Call)
        scanCall(Flow, S);
    }
    if (Each.Exit == ExitKind::Throw)
      give(Flow, Trait::Throws);
    if (jumpsAway(In, Each))
      give(Flow, Trait::Jumps);
    if (startsTry(In, Each))
      give(Flow, Trait::IsGuarded);
  }
}

void Footprints::scanCall(const FunctionFlow &Flow, const Stmt &Call) {
  const Function &In = *Flow.Definition;
  if (Call.From == Origin::Standard)
    give(Flow, Trait::CallsStandard);
  if (Call.From == Origin::Inert && mayThrow(In, Call))
    give(Flow, Trait::CallsChecked);
  if (Call.From == Origin::Program &&
      All.Linked.namedTargetsOf(In, Call).Unseen)
    give(Flow, Trait::CallsUnseen);
  scanMpi(Flow, Call);
  const CallEffects *Described = describedEffectsOf(In, Call);
  if (!Described)
    return;
  if (Described->Finalizes != Frequency::Never)
    give(Flow, Trait::Finalizes);
  for (const Effect &One : Described->Effects) {
    bool Creates = One.Does == Action::Creates;
    if (One.Kind == model::HandleKind::ErrorHandler) {
      HandlesErrors |= One.Does == Action::Uses;
      HasOwnHandler |= Creates && Described->Wraps &&
                       Described->Wraps->find(model::Role::Callback);
    }
    // What it does with its buffers is not described.
    SharesBuffers |= Call.From != Origin::Mpi && Creates &&
                     One.Kind == model::HandleKind::Request;
    if (Creates && One.On.Argument >= 0 &&
        One.On.Argument < std::ssize(Call.Arguments) &&
        pointerBehind(In, Call.Arguments[One.On.Argument].Value))
      give(Flow, Trait::StoresHandlesAfar);
  }
}

void Footprints::scanMpi(const FunctionFlow &Flow, const Stmt &Call) {
  const Function &In = *Flow.Definition;
  const model::Call *Mpi = mpiCallOf(In, Call);
  if (!Mpi)
    return;
  // Other ranks can write the memory that MPI allocates for a window, too.
  for (const Argument *Kept : keptBy(In, Call, *Mpi)) {
    SharesBuffers = true;
    if (Kept->Record)
      SharedRecords.insert(In.Overwrites.begin(), In.Overwrites.end());
  }
  std::optional<Reception> Into = receptionOf(In, Call, *Mpi);
  if (!Into || model::isFloating(Into->Type.text()))
    return;
  // A buffer that starts at a field may go on over the next ones.
  const Expr &Start = In[Call.Arguments[Into->Buffer].Value];
  const Expr &Count =
      In[Into->Count ? Call.Arguments[*Into->Count].Value : UnknownExpr];
  if (Start.Kind == ExprKind::Field &&
      (Count.Kind != ExprKind::Integer || Count.Value != 1 || !Into->Type))
    touch(Flow, recordOf(Start.Name));
}

void Footprints::spread(FunctionSet &Members, bool ToCallees) const {
  for (auto Pending = to_vector(Members.set_bits()); !Pending.empty();) {
    const Function &Code = *All.Functions[Pending.pop_back_val()].Definition;
    for (const Function *Next :
         ToCallees ? All.Linked.calleesOf(Code) : All.Linked.callersOf(Code))
      if (uint32_t Number = All.of(*Next).Number; !Members.test(Number)) {
        Members.set(Number);
        Pending.push_back(Number);
      }
  }
}

const Footprints::FunctionSet &Footprints::touchersOf(Symbol Home) {
  Touchers &Known = Homes[Home];
  if (Known.Any.empty()) {
    Known.Any.resize(All.Functions.size());
    for (uint32_t Number : Known.Direct)
      Known.Any.set(Number);
    if (auto Whole = Homes.find(recordOf(Home)); Whole != Homes.end())
      for (uint32_t Number : Whole->second.Direct)
        Known.Any.set(Number);
    spread(Known.Any, /*ToCallees=*/false);
  }
  return Known.Any;
}

bool Footprints::touches(const Function &Code, Symbol Home) {
  return Home && touchersOf(Home).test(All.of(Code).Number);
}

bool Footprints::isOpen(Symbol Home) {
  const Global *Variable = Home ? All.Linked.findGlobal(Home) : nullptr;
  if (Variable && Variable->Exported &&
      (!Variable->Defined || All.Linked.view() == View::Partial))
    return true;
  return isTouchedByCallback(Home);
}

bool Footprints::isTouchedByCallback(Symbol Home) {
  return Home && touchersOf(Home).anyCommon(Callbacks);
}

bool Footprints::isLent(Symbol Home) const {
  const Global *Variable = All.Linked.findGlobal(Home);
  return LentHomes.contains(Home) || (Variable && !Variable->Defined);
}

bool Footprints::isLent(const Function &In, size_t Local) {
  auto [Entry, IsNew] = LentLocals.try_emplace(&In, In.Locals.size());
  BitVector &Lent = Entry->second;
  if (IsNew)
    forEachLent(In, [&](ExprId Address) {
      const Expr &Root = rootOf(In, Address, /*StopsAtField=*/false);
      if (Root.Kind == ExprKind::Local)
        Lent.set(Root.Value);
    });
  return Lent.test(Local);
}

const CallEffects *Footprints::describedEffectsOf(const Function &In,
                                                  const Stmt &Call) const {
  if (Call.From != Origin::Program && Call.From != Origin::Mpi)
    return nullptr;
  Symbol Callee = In.calleeOf(Call);
  if (const CallEffects *Declared = All.Declared.effectsOf(Callee))
    return Declared->ByConvention ? nullptr : Declared;
  return Call.Virtual || All.Linked.resolve(Callee, All.Linked.unitOf(In))
             ? nullptr
             : All.Outside.effectsOf(Callee);
}

bool Footprints::jumpsAway(const Function &In, const Block &Last) const {
  if (Last.Exit != ExitKind::Stop || Last.Statements.empty())
    return false;
  const Stmt &Call = Last.Statements.back();
  if (Call.From == Origin::Inert)
    return model::libraryRoleOf(In.calleeOf(Call).text()) ==
           model::LibraryRole::JumpsBack;
  return Call.From == Origin::Standard ||
         (!describedEffectsOf(In, Call) &&
          All.Linked.namedTargetsOf(In, Call).Unseen);
}

} // namespace mpilint::ownership::proof
