#include "runtime/shim/Handles.h"

#include "runtime/census/LiveTable.h"
#include "runtime/shim/Growth.h"
#include "runtime/shim/Messages.h"

#include <array>

namespace mpilint::runtime {
namespace {

struct HandleDetails {
  const char *Maker = "";
  int64_t Count = -1;
  int64_t BlockLength = 1;
  /// The name of a predefined datatype; empty for a derived one.
  const char *Element = nullptr;
  int64_t Bytes = -1;
  std::string Name;
};

struct Level {
  uint64_t Now = 0;
  uint64_t Peak = 0;

  void rise(uint64_t By) { Peak = std::max(Peak, Now += By); }
};

struct Region {
  Site Where;
  uint64_t Bytes;
};

constexpr size_t KindCount = size_t(HandleKind::Request) + 1;

struct HandleTables {
  std::array<LiveTable<HandleDetails>, KindCount> Live;
  std::array<Level, KindCount> Levels;
  Level AllocatedBytes, Regions, RegionBytes;
  /// By window and base address.
  std::multimap<std::pair<uint64_t, uint64_t>, Region> Attached;
  std::map<uint64_t, std::string> PredefinedNames;
  uint64_t Clock = 0;

  LiveTable<HandleDetails> &of(HandleKind Kind) { return Live[size_t(Kind)]; }
  Level &level(HandleKind Kind) { return Levels[size_t(Kind)]; }

  template <typename Iterator> Iterator detach(Iterator Entry) {
    --Regions.Now;
    RegionBytes.Now -= Entry->second.Bytes;
    return Attached.erase(Entry);
  }
};

struct TypeEnvelope {
  int64_t Parts;
  int Combiner;
};

TypeEnvelope envelopeOf(MPI_Datatype Type) {
  int Combiner = MPI_COMBINER_NAMED;
#if MPI_VERSION >= 4 && !defined(OPEN_MPI)
  // The plain call fails on a type that was made with large counts.
  MPI_Count Other, Parts = 0;
  REAL(Type_get_envelope_c)(Type, &Other, &Other, &Other, &Parts, &Combiner);
#else
  int Other, Parts = 0;
  REAL(Type_get_envelope)(Type, &Other, &Other, &Parts, &Combiner);
#endif
  return {Parts, Combiner};
}

const char *elementName(MPI_Datatype Type) {
  HandleTables &Tables = lasting<HandleTables>();
  {
    Lock Guard(Lock::Always);
    auto Known = Tables.PredefinedNames.find(bitsOf(Type));
    if (Known != Tables.PredefinedNames.end())
      return Known->second.c_str();
    if (Tables.of(HandleKind::Datatype).find(bitsOf(Type)))
      return "";
  }
  if (envelopeOf(Type).Combiner != MPI_COMBINER_NAMED)
    return "";
  char Name[MPI_MAX_OBJECT_NAME] = "";
  int Length = 0;
  REAL(Type_get_name)(Type, Name, &Length);
  Lock Guard(Lock::Always);
  return Tables.PredefinedNames.try_emplace(bitsOf(Type), Name)
      .first->second.c_str();
}

/// "vector of 4 MPI_DOUBLE", or nothing if the call is no constructor.
std::string typeShape(const HandleDetails &About) {
  if (!About.Element && About.Count < 0)
    return "";
  std::string_view Word = About.Maker;
  for (std::string_view Prefix : {"MPI_Type_", "create_"})
    if (Word.starts_with(Prefix))
      Word.remove_prefix(Prefix.size());
  if (Word.ends_with("_c"))
    Word.remove_suffix(2);
  std::string Text = std::string(Word) + " of ";
  if (About.Count >= 0)
    Text += std::to_string(About.Count) + " ";
  if (About.BlockLength != 1)
    Text += "blocks of " + std::to_string(About.BlockLength) + " ";
  if (!About.Element)
    return Text + (About.Count == 1 ? "member" : "members");
  if (*About.Element)
    return Text + About.Element;
  return Text + (About.Count < 0 ? "a derived type" : "of a derived type");
}

Holding holdingOf(const model::HandleTraits &Kind,
                  const LiveTable<HandleDetails>::Creation &Made) {
  const HandleDetails &About = Made.About;
  Holding Result{Kind.Id, Made.Site, Made.Rival, Made.Count};
  std::string What = Kind.Kind == HandleKind::Datatype ? typeShape(About) : "";
  if (About.Bytes >= 0) {
    Result.Bytes = About.Bytes * Made.Count;
    What = std::to_string(About.Bytes) + " bytes";
  }
  Result.Description = Kind.Noun;
  if (!About.Name.empty())
    Result.Description += " '" + About.Name + "'";
  if (!What.empty())
    Result.Description += " (" + What + ")";
  if (What.empty() || Kind.Kind != HandleKind::Datatype)
    Result.Description += std::string(" from ") + About.Maker;
  Result.Fields = {
      {"call", About.Maker}, {"name", About.Name}, {"description", What}};
  return Result;
}

} // namespace

void created(Call &Now, HandleKind Kind, uint64_t Value, const void *Variable,
             const Shape &What) {
  // The library's own are listed too, so that its releases end those, and not
  // a handle of the user's with the same value.
  Site Where = Now.site();
  HandleDetails About{Now.name(), What.Count, What.BlockLength,
                      nullptr,    What.Bytes, What.Name};
  if (What.Element && Where != Internal)
    About.Element = elementName(*What.Element);

  HandleTables &Tables = lasting<HandleTables>();
  Pressure Load{Pool::Other};
  {
    Lock Guard(Lock::Always);
    Tables.of(Kind).add(Value, bitsOf(Variable), Where, ++Tables.Clock,
                        std::move(About));
    if (Kind == HandleKind::Datatype)
      forgetSizeOf(Value);
    if (Where == Internal)
      return;
    Tables.level(Kind).rise(1);
    Load = {poolOf(Kind)};
    for (size_t Index = 0; Index < KindCount; ++Index)
      if (poolOf(HandleKind(Index)) == Load.Of)
        Load.Count += Tables.Levels[Index].Now;
    if (Kind == HandleKind::Memory) {
      Tables.AllocatedBytes.rise(What.Bytes);
      Load.Bytes = Tables.AllocatedBytes.Now;
    }
  }
  watchGrowth(Load, What.Makers);
}

void released(HandleKind Kind, uint64_t Value, const void *Variable) {
  HandleTables &Tables = lasting<HandleTables>();
  Lock Guard(Lock::Always);
  if (Kind == HandleKind::Datatype)
    forgetSizeOf(Value);
  if (Kind == HandleKind::Window)
    for (auto Entry = Tables.Attached.lower_bound({Value, 0});
         Entry != Tables.Attached.end() && Entry->first.first == Value;)
      Entry = Tables.detach(Entry);
  auto Ended = Tables.of(Kind).remove(Value, bitsOf(Variable));
  if (!Ended || Ended->Site == Internal)
    return;
  --Tables.level(Kind).Now;
  if (Kind == HandleKind::Memory)
    Tables.AllocatedBytes.Now -= Ended->About.Bytes;
}

void named(HandleKind Kind, uint64_t Value, const char *Name) {
  Lock Guard(Lock::Always);
  if (auto *Made = lasting<HandleTables>().of(Kind).find(Value))
    Made->About.Name = Name;
}

bool isPredefined(HandleKind Kind, uint64_t Value) {
  switch (Kind) {
  case HandleKind::Datatype: {
    int Combiner = envelopeOf(fromBits<MPI_Datatype>(Value)).Combiner;
    return Combiner == MPI_COMBINER_NAMED ||
           Combiner == MPI_COMBINER_F90_INTEGER ||
           Combiner == MPI_COMBINER_F90_REAL ||
           Combiner == MPI_COMBINER_F90_COMPLEX;
  }
  case HandleKind::Group:
    return Value == bitsOf(MPI_GROUP_EMPTY);
  case HandleKind::Message:
    return Value == bitsOf(MPI_MESSAGE_NO_PROC);
  default: {
    // An error handler is predefined unless the shim saw it being made.
    Lock Guard(Lock::Always);
    return !lasting<HandleTables>().of(Kind).find(Value);
  }
  }
}

int64_t partsOf(MPI_Datatype Type) { return envelopeOf(Type).Parts; }

void attached(Call &Now, MPI_Win Window, const void *Base, int64_t Bytes) {
  if (Now.site() == Internal)
    return;
  HandleTables &Tables = lasting<HandleTables>();
  Pressure Load{Pool::Regions};
  {
    Lock Guard(Lock::Always);
    Tables.Attached.insert(
        {{bitsOf(Window), bitsOf(Base)}, {Now.site(), uint64_t(Bytes)}});
    Tables.Regions.rise(1);
    Tables.RegionBytes.rise(Bytes);
    Load.Count = Tables.Regions.Now;
    Load.Bytes = Tables.RegionBytes.Now;
  }
  watchGrowth(Load, std::nullopt);
}

void detached(MPI_Win Window, const void *Base) {
  HandleTables &Tables = lasting<HandleTables>();
  Lock Guard(Lock::Always);
  auto Entry = Tables.Attached.find({bitsOf(Window), bitsOf(Base)});
  if (Entry != Tables.Attached.end())
    Tables.detach(Entry);
}

std::vector<Holding> liveHandles() {
  HandleTables &Tables = lasting<HandleTables>();
  Lock Guard(Lock::Always);
  std::map<Site, Holding> Regions;
  for (const auto &[Place, Each] : Tables.Attached) {
    Holding &Sum =
        Regions.try_emplace(Each.Where, Holding{AttachedRegion, Each.Where})
            .first->second;
    Sum.Description = "attached region";
    ++Sum.Count;
    Sum.Bytes += Each.Bytes;
  }
  std::vector<Holding> Result;
  for (auto &[Where, Sum] : Regions)
    Result.push_back(std::move(Sum));

  for (const model::HandleTraits &Kind : model::handleKinds()) {
    // Oldest first, so that a report does not depend on handles' values.
    std::map<uint64_t, const LiveTable<HandleDetails>::Creation *> ByAge;
    Tables.of(Kind.Kind).forEach([&](const auto &Made) {
      if (Made.Site != Internal)
        ByAge[Made.Time] = &Made;
    });
    std::map<Site, std::vector<Holding>> BySite;
    for (auto [Time, Made] : ByAge) {
      Holding New = holdingOf(Kind, *Made);
      std::vector<Holding> &Kept = BySite[Made->Site];
      auto Same = std::find_if(Kept.begin(), Kept.end(), [&](Holding &Old) {
        return Old.Description == New.Description;
      });
      // One more than a finding shows stands for all the rest.
      if (Same == Kept.end() && Kept.size() <= Finding::MaxExamples) {
        Kept.push_back(std::move(New));
        continue;
      }
      Holding &Sum = Same == Kept.end() ? Kept.back() : *Same;
      Sum.Count += New.Count;
      Sum.Bytes += New.Bytes;
    }
    for (auto &[Where, Kept] : BySite)
      Result.insert(Result.end(), Kept.begin(), Kept.end());
  }
  return Result;
}

uint64_t liveCount(HandleKind Kind) {
  Lock Guard(Lock::Always);
  return lasting<HandleTables>().level(Kind).Now;
}

void addHandlePeaks(Census &Into) {
  HandleTables &Tables = lasting<HandleTables>();
  Lock Guard(Lock::Always);
  auto Add = [&](std::string_view Name, const Level &Reached) {
    if (Reached.Peak)
      Into.Peaks[std::string(Name)] = Reached.Peak;
  };
  for (const model::HandleTraits &Kind : model::handleKinds())
    Add(Kind.Id, Tables.level(Kind.Kind));
  Add("memory-bytes", Tables.AllocatedBytes);
  Add(AttachedRegion, Tables.Regions);
  Add("attached-bytes", Tables.RegionBytes);
}

} // namespace mpilint::runtime
