// The one kind of result that every analysis gives and every front end shows.

#ifndef MPILINT_REPORT_FINDING_H
#define MPILINT_REPORT_FINDING_H

#include "checkers/model/Handles.h"
#include "checkers/report/Rules.h"

#include <compare>
#include <string>
#include <vector>

namespace mpilint::report {

/// An absolute path, and a line and a byte column that count from 1.
struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  auto operator<=>(const Location &) const = default;
};

struct Note {
  Location Where;
  std::string Message;
};

/// Replaces Length bytes at Offset.
struct Edit {
  std::string File;
  unsigned Offset = 0;
  unsigned Length = 0;
  std::string Text;

  auto operator<=>(const Edit &) const = default;
};

enum class Safety : uint8_t { Safe, Unsafe };

struct Fix {
  Safety Level = Safety::Safe;
  std::vector<Edit> Edits;
};

/// Where a leaked handle is kept.
enum class Home : uint8_t { Local, Field, Global, Temporary };

/// What the rewriter needs to know about a leak.
struct Leak {
  model::HandleKind Kind = model::HandleKind::Datatype;
  Home Place = Home::Local;
  /// As the source spells it: "halo->column". Empty for a temporary.
  std::string Name;
  /// The symbol of the field or global.
  std::string Owner;
  /// The symbol of the function that should release the field or global, and
  /// where it is defined. Empty if there is no such function.
  std::string Teardown;
  Location TeardownAt;
  /// The creating call runs in a loop, or in a function called from one.
  bool Repeats = false;
  /// The finding stands at a call whose handle the rewriter can name.
  bool Mendable = true;
};

/// One rank's part in a finding across ranks.
struct Lane {
  unsigned Rank = 0;
  Location Where;
  /// What it does there: "MPI_Recv", "sends 3 MPI_INT".
  std::string Action;
  /// The rank that it waits for or sends to, if there is one.
  std::optional<unsigned> Peer;
};

struct Finding {
  Rule Id = Rule::HandleLeak;
  Location Where;
  std::string Message;
  /// The qualified name of the function that holds Where.
  std::string Function;
  std::vector<Note> Notes;
  /// The notes are the steps of one path, in order.
  bool NotesArePath = false;
  std::optional<Leak> Leaked;
  std::optional<Fix> Repair;
  /// One line on why the rewriter left it.
  std::string WhyNotFixed;
  /// If it is not the usual one.
  std::optional<Severity> Level;
  std::vector<Lane> Lanes;
  /// Other places where the same defect may be named, by a rule that comes
  /// first or by a finding of this rule that has no echoes.
  std::vector<Location> Echoes;

  Severity severity() const;
};

struct LeakCircumstances {
  bool Repeats = false, Once = false;
  /// It is a request whose message may never be complete.
  bool Transfers = false;
  bool AfterError = false;
};

Severity severityOfLeak(const LeakCircumstances &Leaked);

/// Sorts by place and keeps one finding per defect: the first one given with
/// its rule, place and kind of handle. A leak names the others of its call.
/// Where two rules see one defect, the one nearer to its cause stays.
void sortAndMerge(std::vector<Finding> &Findings);

} // namespace mpilint::report

#endif
