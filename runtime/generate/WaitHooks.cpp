// The hooks that tell the watchdog what a call waits for.

#include "checkers/model/Communication.h"
#include "checkers/model/Text.h"
#include "runtime/generate/Hooks.h"

#include <algorithm>

namespace mpilint::runtime {
namespace {

using model::HandleKind;
using model::Meaning;
using model::Operand;
using model::Parameter;
using model::Role;

/// The calls whose waiting the model's roles do not give.
struct Special {
  std::string_view Names;
  std::string_view Before;
  std::string_view Awaits;
  std::string_view OnSuccess;
};

constexpr Special Specials[] = {
    {"MPI_Init MPI_Init_thread", "libraryStarting();", "",
     "libraryStarted(true);"},
    {"MPI_Session_init", "libraryStarting();", "", "libraryStarted(false);"},
    {"MPI_Finalize", "", "Finalization", "libraryEnded(true);"},
    {"MPI_Session_finalize", "", "Unknown", "libraryEnded(false);"},
    {"MPI_Comm_set_name", "", "",
     "namedTeam(HandleKind::Communicator, bitsOf(comm), comm_name);"},
    {"MPI_Win_set_name", "", "",
     "namedTeam(HandleKind::Window, bitsOf(win), win_name);"},
    {"MPI_Group_free", "freeingGroup(group);", "", ""},
    {"MPI_Win_post", "posting(Now, win, group);", "Unknown", ""},
    {"MPI_Win_start", "starting(Now, win, group);", "Posts, bitsOf(win)", ""},
    {"MPI_Win_complete", "completing(Now, win);", "Posts, bitsOf(win)", ""},
    {"MPI_Win_wait", "", "Completions, bitsOf(win)", ""},
    {"MPI_Win_lock",
     "locking(Now, win, rank, lock_type == MPI_LOCK_EXCLUSIVE);",
     "Lock, bitsOf(win), rank", ""},
    {"MPI_Win_unlock", "", "Lock, bitsOf(win), rank",
     "unlocked(Now, win, rank);"},
    {"MPI_Win_flush MPI_Win_flush_local", "", "Lock, bitsOf(win), rank", ""},
    {"MPI_Win_lock_all", "locking(Now, win, hang::EveryTarget, false);",
     "Lock, bitsOf(win), hang::EveryTarget", ""},
    {"MPI_Win_unlock_all", "", "Lock, bitsOf(win), hang::EveryTarget",
     "unlocked(Now, win, hang::EveryTarget);"},
    {"MPI_Win_flush_all MPI_Win_flush_local_all", "",
     "Lock, bitsOf(win), hang::EveryTarget", ""},
    {"MPI_Buffer_detach MPI_Buffer_flush MPI_Comm_detach_buffer "
     "MPI_Comm_flush_buffer MPI_Session_detach_buffer MPI_Session_flush_buffer",
     "", "BufferedSends", ""},
    {"MPI_Mrecv MPI_Comm_join MPI_Lookup_name", "", "Unknown", ""},
};

/// Each member's result depends on every other member.
constexpr std::string_view NeedingAll =
    "MPI_Barrier MPI_Ibarrier MPI_Allreduce MPI_Iallreduce MPI_Allgather "
    "MPI_Iallgather MPI_Alltoall MPI_Ialltoall MPI_Reduce_scatter_block "
    "MPI_Ireduce_scatter_block MPI_Comm_split MPI_Comm_split_type MPI_Comm_dup "
    "MPI_Comm_dup_with_info MPI_Cart_create MPI_Win_create MPI_Win_allocate "
    "MPI_Win_allocate_shared MPI_Win_create_dynamic MPI_File_open";

bool isAmong(std::string_view Names, std::string_view Name) {
  return std::ranges::count(model::split(Names, ' '), Name);
}

std::string kindText(HandleKind Kind) {
  return "HandleKind(" + std::to_string(int(Kind)) + ")";
}

class WaitWriter {
public:
  WaitWriter(const model::Call &Entry, Hooks &Work)
      : Entry(Entry), Talk(model::communicationOf(Entry)), Work(Work) {}

  void write() {
    for (const Special &Each : Specials)
      if (isAmong(Each.Names, Entry.Name))
        return special(Each);
    if (Entry.Collective)
      return collective();
    if (Talk.has(Operand::NewRequest) || Talk.has(Operand::Flag))
      return;
    if (Entry.find(Role::SendTag) || Entry.find(Role::ReceiveTag))
      return messages();
    if (Entry.find(Role::Completes) || Entry.find(Role::MayComplete))
      return requests();
    if (find(Role::Borrows, HandleKind::File) && Talk.has(Operand::Status))
      awaits("Unknown");
  }

private:
  const Parameter *find(Role Use, HandleKind Kind) const {
    for (const Parameter &Each : Entry.Parameters)
      if (Each.Use == Use && Each.Kind == Kind)
        return &Each;
    return nullptr;
  }

  std::string nameOf(Operand Which) const {
    return std::string(Entry.Parameters[*Talk.find(Which)].Name);
  }

  void awaits(std::string_view Subject) {
    Work.Awaits = "{hang::Awaits::" + std::string(Subject) + "}";
  }

  void special(const Special &Each) {
    if (!Each.Before.empty())
      Work.Before.push_back("hang::" + std::string(Each.Before));
    if (!Each.Awaits.empty())
      awaits(Each.Awaits);
    if (!Each.OnSuccess.empty())
      Work.OnSuccess.push_back("hang::" + std::string(Each.OnSuccess));
  }

  void messages() {
    auto Pair = [&](Operand Peer, Operand Tag) {
      return nameOf(Peer) + ", " + nameOf(Tag);
    };
    std::string On = ", bitsOf(" + nameOf(Operand::Communicator) + "), ";
    if (!Talk.has(Operand::Destination))
      return awaits((Talk.Does == Meaning::Probe ? "Probe" : "Receive") + On +
                    Pair(Operand::Source, Operand::ReceiveTag));
    bool Receives = Talk.has(Operand::Source);
    awaits((Receives ? "SendAndReceive" : "Send") + On +
           Pair(Operand::Destination, Operand::SendTag));
    if (Receives)
      Work.Awaits += ", {" + Pair(Operand::Source, Operand::ReceiveTag) + "}";
  }

  void requests() {
    // Only MPI_Testsome returns at once and has no flag to say so.
    if (Entry.Name == "MPI_Testsome")
      return;
    awaits((Entry.find(Role::Completes) ? "AllRequests" : "AnyRequest") +
           (", bitsOf(" + nameOf(Operand::Requests) + "), ") +
           (Talk.has(Operand::Count) ? nameOf(Operand::Count) : "1"));
  }

  /// The first communicator, window or file that the call is given.
  const Parameter *teamHandle() const {
    for (const Parameter &Each : Entry.Parameters)
      if (Each.Use != Role::Creates &&
          (Each.Kind == HandleKind::Communicator ||
           Each.Kind == HandleKind::Window || Each.Kind == HandleKind::File))
        return &Each;
    return nullptr;
  }

  std::string turnOn(const Parameter &Team) const {
    std::string Name(Team.Name), Given;
    if (isAmong(NeedingAll, Entry.Name))
      Given += ".NeedsAll = true, ";
    if (Entry.find("root"))
      Given += ".Root = root, ";
    // The members of a file give counts of their own.
    if (Team.Kind == HandleKind::Communicator && Entry.find("count") &&
        Entry.find("datatype"))
      Given += ".Count = count, .Datatype = bitsOf(datatype)";
    return kindText(*Team.Kind) + ", " +
           (Team.Indirect ? Name + " ? bitsOf(*" + Name + ") : 0"
                          : "bitsOf(" + Name + ")") +
           ", {" + Given + "}";
  }

  void collective() {
    const Parameter *Team = teamHandle();
    // A tag tells apart the calls that only a group's members make.
    bool OfGroups = !Team || (Entry.find("tag") && Talk.has(Operand::Group));
    std::string Groups;
    for (const Parameter &Each : Entry.Parameters)
      if (Each.Kind == HandleKind::Group)
        Groups += std::string(Each.Name) + ", ";
    if (OfGroups && Groups.empty())
      return awaits("Unknown");
    Work.Before.push_back("hang::Collective Joining(Now, " +
                          (OfGroups ? "{" + Groups + "}" : turnOn(*Team)) +
                          ");");
    const Parameter *Request = find(Role::Creates, HandleKind::Request);
    if (!Request || Request->Persistent)
      Work.Awaits = "Joining.subject()";
    if (Request)
      Work.OnSuccess.push_back("Joining.posted(*" + std::string(Request->Name) +
                               ");");
    if (Team && Team->Use == Role::Releases)
      Work.OnSuccess.push_back("Joining.freed();");
    for (HandleKind Kind :
         {HandleKind::Communicator, HandleKind::Window, HandleKind::File})
      if (const Parameter *Made = find(Role::Creates, Kind))
        creation(*Made, OfGroups);
  }

  void creation(const Parameter &Made, bool OfGroups) {
    std::string New = "*" + std::string(Made.Name);
    if (Made.Kind != HandleKind::Communicator ||
        Talk.Does == Meaning::Duplicate)
      Work.OnSuccess.push_back(
          "Joining.copied(" + kindText(*Made.Kind) + ", bitsOf(" + New + ")" +
          (Entry.find("filename") ? ", filename);" : ");"));
    else
      Work.OnSuccess.push_back("Joining.made(" + New +
                               (OfGroups || Talk.Does == Meaning::Connect ||
                                        Talk.Does == Meaning::Bridge
                                    ? ", true);"
                                    : ", false);"));
  }

  const model::Call &Entry;
  const model::Communication &Talk;
  Hooks &Work;
};

} // namespace

void addWaitHooks(const model::Call &Entry, Hooks &Work) {
  WaitWriter(Entry, Work).write();
}

} // namespace mpilint::runtime
