// What MPI's calls do to infos and their hints.

#include "checkers/program/info/Tracer.h"

#include "checkers/model/InfoKeys.h"

using namespace mpilint::facts;
using mpilint::model::InfoUse;
using mpilint::model::Role;

namespace mpilint::program::info {
namespace {

/// The other code that may hold an info that the trace did not see created.
Values foreignHolders(const Values &Infos) {
  Values Holders = Infos.unknowns();
  for (Atom One : Infos)
    if (One.is(AtomKind::Constant))
      if (const model::Constant *Named = model::findConstant(One.Name.text());
          Named && Named->Class == model::ConstantClass::PredefinedHandle)
        Holders.add(Atom());
  return Holders;
}

std::optional<Symbol> textOf(const Values &Strings) {
  if (!Strings.unknowns().empty() ||
      !llvm::all_equal(
          llvm::map_range(Strings, [](const Atom &One) { return One.Name; })))
    return std::nullopt;
  return Strings.begin()->Name;
}

/// Each string by itself, unless any is unknown.
llvm::SmallVector<Values, 1> alternatives(const Values &Strings) {
  if (Values Unknowns = Strings.unknowns(); !Unknowns.empty())
    return {Unknowns};
  llvm::SmallVector<Values, 1> Each;
  for (Atom One : Strings)
    // Beside others, an empty string stands for "none".
    if (!One.Name.text().empty() || textOf(Strings))
      Each.push_back(One);
  return Each;
}

} // namespace

llvm::SmallVector<InfoObject *, 1> Tracer::objectsOf(const Values &Infos) {
  llvm::SmallVector<InfoObject *, 1> Objects;
  for (Atom One : Infos)
    if (One.is(AtomKind::Info))
      if (auto Found = Now.Infos.find(One.Id); Found != Now.Infos.end())
        Objects.push_back(&Found->second);
  return Objects;
}

InfoObject *Tracer::soleObjectOf(const Values &Infos) {
  auto Objects = objectsOf(Infos);
  bool Sole = Objects.size() == 1 && !Objects.front()->Several &&
              foreignHolders(Infos).empty();
  return Sole ? Objects.front() : nullptr;
}

Values Tracer::stringsIn(const Stmt &Call, std::optional<unsigned> Index) {
  if (!Index || *Index >= Call.Arguments.size())
    return Atom();
  Values Strings;
  for (Atom One : evaluate(Call.Arguments[*Index].Value)) {
    if (One.is(AtomKind::Pointer)) {
      for (Atom Held : load(One, 1).flatten())
        Strings.add(Held.is(AtomKind::Text) || Held.isUnknown() ? Held
                                                                : Atom());
    } else if (One != Atom::integer(0)) {
      bool Whole = One.is(AtomKind::String) && One.Value == 0;
      Strings.add(Whole || One.isUnknown() ? One : Atom());
    }
  }
  return Strings.empty() ? Atom() : Strings;
}

unsigned Tracer::supplierOf(const Values &Strings) const {
  const std::vector<FrameId> &Here = frame().Ancestry;
  const std::vector<FrameId> &There = Frames[Strings.begin()->Id].Ancestry;
  size_t Common = std::ranges::mismatch(Here, There).in1 - Here.begin();
  return (Common ? Common : Here.size()) - 1;
}

HintId Tracer::hintFor(const Stmt &Call, const Values &Key,
                       const Values &Text) {
  auto OperandOf = [&](const Values &Strings) {
    Operand Made = {textOf(Strings), Strings.unknowns(), supplierOf(Strings)};
    if (Made.Text)
      Made.Text = Symbol(Made.Text->text().split('\0').first);
    return Made;
  };
  Operand NewKey = OperandOf(Key), NewValue = OperandOf(Text);

  auto &Known = HintsOfStep[idOf(Call)];
  for (HintId Id : Known) {
    Hint &Old = Result.Hints[Id];
    if (Old.Key.Text == NewKey.Text && Old.Value.Text == NewValue.Text) {
      Old.Key.Unknowns.add(NewKey.Unknowns);
      Old.Value.Unknowns.add(NewValue.Unknowns);
      return Id;
    }
  }
  Known.push_back(Result.Hints.size());
  Hint &New = Result.Hints.emplace_back();
  New.Chain = frame().Chain;
  New.Chain.push_back({&body(), &Call});
  New.Key = NewKey;
  New.Value = NewValue;
  return Known.back();
}

void Tracer::removeKey(const Values &Infos, const Values &Keys,
                       const Stmt *Hint::*Reason, const Stmt &Call) {
  InfoObject *Object = soleObjectOf(Infos);
  std::optional<Symbol> Key = textOf(Keys);
  if (!Object || !Key)
    return;
  const Stmt *Culprit = supplierOf(Keys) < frame().Chain.size()
                            ? frame().Chain[supplierOf(Keys)].Call
                            : &Call;
  std::erase_if(Object->Hints, [&](HintId Id) {
    Hint &Old = Result.Hints[Id];
    if (Old.Key.Text == Key && !(Old.*Reason))
      Old.*Reason = Culprit;
    return Old.Key.Text == Key;
  });
}

void Tracer::setKey(const Stmt &Call, const Values &Infos, const Values &Keys,
                    const Values &Texts) {
  removeKey(Infos, Keys, &Hint::Overwritten, Call);
  Values Holders = foreignHolders(Infos);
  // Setting a key on no info at all is another kind of mistake.
  if (Holders.empty() && objectsOf(Infos).empty())
    Holders = Atom();
  for (const Values &Key : alternatives(Keys))
    for (const Values &Text : alternatives(Texts)) {
      HintId Id = hintFor(Call, Key, Text);
      Hint &New = Result.Hints[Id];
      New.Ambiguous |= !textOf(Keys) && !textOf(Texts);
      New.SharedWith.add(Holders);
      for (Atom One : Infos)
        for (InfoObject *Object : objectsOf(One)) {
          Object->Hints.insert(Id);
          Placed.insert({Id, One.Id});
          New.SharedWith.add(Object->SharedWith);
          if (Object->EarlierUse)
            New.EarlierUse = Object->EarlierUse;
        }
    }
}

void Tracer::readKey(const Values &Infos, const Values &Keys) {
  for (Atom Key : Keys) {
    if (!Key.isUnknown())
      Result.KeysRead.insert(Key.Name);
    for (InfoObject *Object : objectsOf(Infos))
      for (HintId Id : Object->Hints) {
        Hint &Held = Result.Hints[Id];
        // A deeper look may tell which key is asked for.
        if (Key.isUnknown() && !Key.is(AtomKind::Unknown) &&
            !Key.is(AtomKind::FromTable))
          Held.SharedWith.add(Key);
        else if (Key.isUnknown() || Held.Key.Text == Key.Name)
          Held.ReadByProgram = true;
      }
  }
}

void Tracer::createInfo(const Stmt &Call, const Values &Address,
                        const Values &Original) {
  InfoId Id = idOf(Call);
  std::set<HintId> Copied;
  for (InfoObject *Object : objectsOf(Original))
    Copied.insert(Object->Hints.begin(), Object->Hints.end());
  for (HintId Each : Copied)
    Placed.insert({Each, Id});

  auto [Entry, Added] = Now.Infos.try_emplace(Id);
  Entry->second.Several |= !Added;
  Entry->second.Hints.merge(Copied);
  store(Address, Depth.HandleSize,
        Bytes(Depth.HandleSize, Atom{AtomKind::Info, Id, 0, {}}));
}

void Tracer::useInfo(const model::Call &Mpi, const Stmt &Call, unsigned Index) {
  const model::Parameter &Formal = Mpi.Parameters[Index];
  Values Infos = evaluate(Call.Arguments[Index].Value);
  if (Formal.Array)
    Infos = Now.reachableFrom(Infos);
  Values Keys = stringsIn(Call, Mpi.find(Role::InfoKey));

  if (Formal.Info == InfoUse::SetsKey)
    return setKey(Call, Infos, Keys,
                  stringsIn(Call, Mpi.find(Role::InfoValue)));
  if (Formal.Info == InfoUse::DeletesKey)
    return removeKey(Infos, Keys, &Hint::Deleted, Call);

  for (Atom One : Infos)
    for (InfoObject *Object : objectsOf(One)) {
      Object->EarlierUse = &Call;
      if (Formal.Info != InfoUse::Duplicates)
        Used.insert(One.Id);
      if (!model::consumesHints(Formal.Info))
        continue;
      Consumption Here = {Formal.Info, {&body(), &Call}};
      for (HintId Id : Object->Hints)
        if (!llvm::is_contained(Result.Hints[Id].Consumers, Here))
          Result.Hints[Id].Consumers.push_back(Here);
    }
  if (Formal.Info == InfoUse::ReadsKey || Formal.Info == InfoUse::WalksKeys)
    readKey(Infos, Keys);
}

void Tracer::callMpi(const model::Call &Mpi, const Stmt &Call) {
  Values Original;
  size_t Count = std::min(Mpi.Parameters.size(), Call.Arguments.size());
  for (unsigned Index = 0; Index < Count; ++Index) {
    const model::Parameter &Formal = Mpi.Parameters[Index];
    const Argument &Given = Call.Arguments[Index];
    bool IsInfo = Formal.Kind == model::HandleKind::Info;
    if (Formal.Use == Role::Escapes) {
      share(evaluate(Given.Value),
            Atom::named(AtomKind::Unknown, body().calleeOf(Call)));
    } else if (IsInfo && Formal.Use == Role::Creates) {
      createInfo(Call, evaluate(Given.Value), Original);
    } else if (IsInfo && Formal.Use == Role::Releases) {
      Values Address = evaluate(Given.Value);
      InfoObject *Freed =
          soleObjectOf(load(Address, Depth.HandleSize).flatten());
      std::erase_if(Now.Infos,
                    [&](auto &Entry) { return &Entry.second == Freed; });
      store(Address, Depth.HandleSize,
            Bytes(Depth.HandleSize, Atom::integer(0)));
    } else if (IsInfo) {
      useInfo(Mpi, Call, Index);
      if (Formal.Info == InfoUse::Duplicates)
        Original = evaluate(Given.Value);
    } else if (Formal.Use == Role::Output ||
               (Formal.Indirect && Formal.Use != Role::Borrows)) {
      overwrite(evaluate(Given.Value), bool(Given.Record));
    }
  }
}

} // namespace mpilint::program::info
