// Prints the model's tables: the calls and constants for the test that holds
// them against mpi.h, and the info keys as docs/info-keys.md.

#include "checkers/model/InfoKeys.h"
#include "checkers/model/Text.h"

#include <iostream>
#include <utility>

using namespace mpilint::model;

namespace {

/// Keyvals and memory, which have no type of their own, go by their ids.
std::string_view typeOf(std::optional<HandleKind> Kind) {
  if (!Kind)
    return "-";
  const HandleTraits &Traits = traitsOf(*Kind);
  return Traits.TypeName.empty() ? Traits.Id : Traits.TypeName;
}

void printApi() {
  for (const Call &Each : allCalls()) {
    std::cout << "call " << Each.Name
              << (Each.ReturnsValue ? " value" : " code");
    for (const Parameter &Formal : Each.Parameters)
      std::cout << ' ' << typeOf(Formal.Kind) << (Formal.Indirect ? "*" : "")
                << (Formal.Use == Role::Callback ? "()" : "")
                << (Formal.Use == Role::Output ? "out" : "");
    std::cout << '\n';
  }
  for (const Constant &Each : allConstants())
    std::cout << "constant " << Each.Name << ' ' << typeOf(Each.Kind) << '\n';
}

constexpr std::string_view Introduction = R"md(# Info keys

<!-- Generated from checkers/model/InfoKeys.def:
     build/test/mpilint-print-model info-keys > docs/info-keys.md -->

These are the keys that [unread-info-key](rules/unread-info-key.md) and
[invalid-info-value](rules/invalid-info-value.md) know, statically and at run
time. Keys and values are case-sensitive unless a row says otherwise. Add your
own libraries' keys with the `mpilint.InfoKeys` option.

| Known to | Meaning | Taken from |
| --- | --- | --- |
| the standard | MPI reserves the key. No library has to read it. | MPI 5.0 |
| MPICH | at least one version or device reads it | the source of MPICH 4.0 and 5.0 |
| ROMIO | the I/O layer of MPICH, which Open MPI ships too; many keys need one file system | the same |
| Open MPI | at least one version or component reads it | the source of Open MPI 4.1, 5.0 and its main branch |
| OMPIO | Open MPI's own I/O layer | the same |
| PnetCDF | read by `ncmpi_create` or `ncmpi_open` | the source of PnetCDF 1.15 |
| a vendor's MPI | named in the row | user guides, not source |

HDF5 1.10 reads no key of its own: it passes the info from `H5Pset_fapl_mpio` to
MPI, so the keys for files apply. Intel MPI's keys are not listed.
)md";

void printKeys() {
  std::cout << Introduction;
  InfoUse Section = InfoUse::None;
  for (const InfoKey &Key : allInfoKeys()) {
    if (std::exchange(Section, Key.Consumer) != Key.Consumer)
      std::cout << "\n## Keys for " << consumerNoun(Section) << "\n\n"
                << "| Key | Value | Known to | Remark |\n"
                << "| --- | --- | --- | --- |\n";
    std::cout << "| `" << Key.Name << "` | " << describeValues(Key)
              << (Key.Value == ValueKind::WordInAnyCase ? ", in any case" : "")
              << " | " << joinList(readerNames(Key.ReadBy), "and") << " | "
              << Key.Remark << " |\n";
  }

  std::cout << "\n## Outdated and mistaken names\n\n"
            << "| Name | Suggested key |\n| --- | --- |\n";
  for (const FormerKey &Former : formerKeys())
    std::cout << "| `" << Former.Name << "` | `" << Former.Current << "` |\n";

  std::cout << "\n## Vendors' prefixes\n\n"
            << "An unlisted key with one of these prefixes, in any case, is "
               "taken to be real\nunless it is a near miss of a listed key.\n\n"
            << "| Prefix | Belongs to |\n| --- | --- |\n";
  for (const KeyPrefix &Prefix : keyPrefixes())
    std::cout << "| `" << Prefix.Text << "` | "
              << joinList(readerNames(Prefix.ReadBy), "or") << " |\n";
}

} // namespace

int main(int Count, char **Arguments) {
  std::string_view Table = Count == 2 ? Arguments[1] : "";
  if (Table == "api") {
    printApi();
  } else if (Table == "info-keys") {
    printKeys();
  } else {
    std::cerr << "usage: mpilint-print-model api|info-keys\n";
    return 2;
  }
}
