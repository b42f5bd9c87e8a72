#include "checkers/model/InfoKeys.h"

#include "checkers/model/Text.h"

#include <unordered_map>

namespace mpilint::model {
namespace {

constexpr std::string_view Source =
#include "checkers/model/InfoKeys.def"
    ;

constexpr Word<InfoUse> Sections[] = {
    {"[comm]", InfoUse::Communicator}, {"[split]", InfoUse::SplitType},
    {"[window]", InfoUse::Window},     {"[file]", InfoUse::File},
    {"[memory]", InfoUse::Memory},     {"[spawn]", InfoUse::Spawn},
    {"[port]", InfoUse::Port},         {"[name]", InfoUse::NameService},
    {"[session]", InfoUse::Session},
};

constexpr Word<Readers> ReaderWords[] = {
    {"standard", reader::Standard}, {"mpich", reader::Mpich},
    {"romio", reader::Romio},       {"openmpi", reader::OpenMpi},
    {"ompio", reader::Ompio},       {"pnetcdf", reader::Pnetcdf},
    {"vendor", reader::Vendor},
};

constexpr Word<Readers> ReaderNames[] = {
    {"the standard", reader::Standard}, {"MPICH", reader::Mpich},
    {"ROMIO", reader::Romio},           {"Open MPI", reader::OpenMpi},
    {"OMPIO", reader::Ompio},           {"PnetCDF", reader::Pnetcdf},
    {"a vendor's MPI", reader::Vendor},
};

constexpr Word<ValueKind> ValueKinds[] = {
    {"text", ValueKind::Text},
    {"bool", ValueKind::Boolean},
    {"int", ValueKind::Integer},
    {"power-of-2", ValueKind::PowerOfTwo},
    {"ints", ValueKind::IntegerList},
    {"word", ValueKind::Word},
    {"any-case", ValueKind::WordInAnyCase},
    {"words", ValueKind::WordList},
    {"output", ValueKind::OutputOnly},
};

InfoKey parseKey(std::string_view Line, InfoUse Consumer) {
  std::vector<std::string_view> Columns = split(Line, '|');
  InfoKey Key;
  Key.Name = Columns[0];
  Key.Consumer = Consumer;
  for (std::string_view Spelling : split(Columns[1], ' '))
    Key.ReadBy |= meaningOf(ReaderWords, Spelling);
  Key.Words = split(Columns[2], ' ');
  Key.Value = meaningOf(ValueKinds, Key.Words.front());
  Key.Words.erase(Key.Words.begin());
  if (Columns.size() > 3)
    Key.Remark = Columns[3];
  return Key;
}

struct Catalogue {
  std::vector<InfoKey> Keys;
  std::unordered_map<std::string_view, std::vector<const InfoKey *>> ByName;

  Catalogue() {
    InfoUse Consumer = InfoUse::None;
    for (std::string_view Line : split(Source, '\n')) {
      if (Line.starts_with('['))
        Consumer = meaningOf(Sections, Line);
      else
        Keys.push_back(parseKey(Line, Consumer));
    }
    for (const InfoKey &Key : Keys)
      ByName[Key.Name].push_back(&Key);
  }
};

const Catalogue &catalogue() {
  // Never destroyed: the shim may be called from other static destructors.
  static const Catalogue &Instance = *new Catalogue;
  return Instance;
}

} // namespace

Readers readersOf(std::string_view Library) {
  if (Library == "mpich")
    return reader::Mpich | reader::Romio;
  // Open MPI ships ROMIO too, and may choose it at run time.
  if (Library == "openmpi")
    return reader::OpenMpi | reader::Ompio | reader::Romio;
  return reader::Anyone;
}

std::vector<std::string_view> readerNames(Readers Set) {
  std::vector<std::string_view> Names;
  for (auto [Name, Bit] : ReaderNames)
    if (Set & Bit)
      Names.push_back(Name);
  return Names;
}

std::span<const InfoKey> allInfoKeys() { return catalogue().Keys; }

std::span<const InfoKey *const> findInfoKey(std::string_view Name) {
  auto Found = catalogue().ByName.find(Name);
  if (Found == catalogue().ByName.end())
    return {};
  return Found->second;
}

std::span<const FormerKey> formerKeys() {
  static constexpr FormerKey Keys[] = {
      {"mpi_thread_support_level", "thread_level"},
      {"stripe_count", "striping_factor"},
      {"striping_count", "striping_factor"},
      {"stripe_factor", "striping_factor"},
      {"stripe_unit", "striping_unit"},
      {"striping_size", "striping_unit"},
      {"cb_buffering", "collective_buffering"},
      {"working_dir", "wdir"},
  };
  return Keys;
}

std::span<const KeyPrefix> keyPrefixes() {
  using namespace reader;
  static constexpr KeyPrefix Prefixes[] = {
      {"mpich_", Mpich},    {"mpix_", Mpich | OpenMpi | Vendor},
      {"romio_", Romio},    {"panfs_", Romio},
      {"ompi_", OpenMpi},   {"pmix_", OpenMpi},
      {"pmix.", OpenMpi},   {"ompio_", Ompio},
      {"nc_", Pnetcdf},     {"pnetcdf_", Pnetcdf},
      {"bg_", Vendor},      {"bgl_", Vendor},
      {"cray_", Vendor},    {"daos_", Vendor},
      {"fj_", Vendor},      {"fjmpi_", Vendor},
      {"gpfs_", Vendor},    {"h5_", Vendor},
      {"hdf5_", Vendor},    {"hpe_", Vendor},
      {"i_mpi_", Vendor},   {"ibm_", Vendor},
      {"impi_", Vendor},    {"intel_", Vendor},
      {"msmpi_", Vendor},   {"mv2_", Vendor},
      {"mvapich_", Vendor}, {"mvp_", Vendor},
      {"nec_", Vendor},     {"sgi_", Vendor},
  };
  return Prefixes;
}

bool consumesHints(InfoUse Use) { return Use >= InfoUse::Communicator; }

bool appliesTo(const InfoKey &Key, InfoUse Use) {
  // These calls make a communicator too, and may give it the hints.
  bool MakesCommunicator = Use == InfoUse::SplitType || Use == InfoUse::Port ||
                           Use == InfoUse::OtherHints;
  return Key.Consumer == Use ||
         (Key.Consumer == InfoUse::Communicator && MakesCommunicator);
}

std::string_view consumerNoun(InfoUse Use) {
  switch (Use) {
  case InfoUse::Communicator:
    return "communicators";
  case InfoUse::SplitType:
    return "splits by type";
  case InfoUse::Window:
    return "windows";
  case InfoUse::File:
    return "files";
  case InfoUse::Memory:
    return "memory allocation";
  case InfoUse::Spawn:
    return "spawning";
  case InfoUse::Port:
    return "ports";
  case InfoUse::NameService:
    return "published names";
  case InfoUse::Session:
    return "sessions";
  default:
    return "other calls";
  }
}

std::string describeValues(const InfoKey &Key) {
  std::vector<std::string> Words;
  for (std::string_view Word : Key.Words)
    Words.push_back("'" + std::string(Word) + "'");
  switch (Key.Value) {
  case ValueKind::Text:
    return "any text";
  case ValueKind::Boolean:
    return "'true' or 'false'";
  case ValueKind::Integer:
    Words.insert(Words.begin(), "an integer");
    return joinList(Words, "or");
  case ValueKind::PowerOfTwo:
    return "a power of two";
  case ValueKind::IntegerList:
    return "a comma-separated list of integers";
  case ValueKind::Word:
  case ValueKind::WordInAnyCase:
    return joinList(Words, "or");
  case ValueKind::WordList:
    return "a comma-separated list of " + joinList(Words, "or");
  case ValueKind::OutputOnly:
    return "none: only the library sets it";
  }
  return {};
}

} // namespace mpilint::model
