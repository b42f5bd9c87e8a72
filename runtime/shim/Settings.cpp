// A child process does the asking. Opening the tool interface before MPI_Init
// changes how Open MPI starts, and closing it again crashes MPICH 4.0. The
// child also drops the user's settings, which would hide variables from it.

#include "runtime/shim/Settings.h"

#include "checkers/model/Text.h"
#include "runtime/census/SettingRules.h"
#include "runtime/shim/Job.h"
#include "runtime/shim/Modules.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>

namespace mpilint::runtime {
namespace {

constexpr std::string_view SettingPrefix =
    IsOpenMpi ? "OMPI_MCA_" : "MPIR_CVAR_";
constexpr unsigned SecondsToAsk = 10;

std::vector<Setting> environmentSettings() {
  std::vector<Setting> Result;
  for (char **Each = environ; Each && *Each; ++Each) {
    std::string_view Text = *Each;
    size_t Equals = Text.find('=');
    // Hydra sets this one for every job.
    if (Text.starts_with(SettingPrefix) && Equals != Text.npos &&
        !Text.starts_with("MPIR_CVAR_CH3_INTERFACE_HOSTNAME="))
      Result.push_back({std::string(SettingPrefix),
                        std::string(Text.substr(SettingPrefix.size(),
                                                Equals - SettingPrefix.size())),
                        std::string(Text.substr(Equals + 1))});
  }
  return Result;
}

void addChoices(MPI_T_enum Choices, Variable &Into) {
  char Name[256];
  int Count = 0, Length = sizeof Name;
  REAL(T_enum_get_info)(Choices, &Count, Name, &Length);
  for (int Index = 0, Value = 0; Index < Count; ++Index) {
    Length = sizeof Name;
    if (!REAL(T_enum_get_item)(Choices, Index, &Value, Name, &Length))
      Into.Choices.emplace_back(Name, Value);
  }
}

std::vector<Variable> libraryVariables() {
  std::vector<Variable> Result;
  int Count = 0, Unused = 0;
  if (REAL(T_init_thread)(MPI_THREAD_SINGLE, &Unused) ||
      REAL(T_cvar_get_num)(&Count))
    return Result;
  for (int Index = 0; Index < Count; ++Index) {
    char Name[256], Description[8192] = "";
    int NameLength = sizeof Name, Length = sizeof Description;
    MPI_Datatype Type;
    MPI_T_enum Choices = MPI_T_ENUM_NULL;
    if (REAL(T_cvar_get_info)(Index, Name, &NameLength, &Unused, &Type,
                              &Choices, Description, &Length, &Unused, &Unused))
      continue;
    std::string_view Bare = Name;
    if (Bare.starts_with(SettingPrefix))
      Bare.remove_prefix(SettingPrefix.size());
    Variable &New = Result.emplace_back(Variable{std::string(Bare)});
    if (Choices != MPI_T_ENUM_NULL)
      addChoices(Choices, New);
    else if (!IsOpenMpi && Type == MPI_INT)
      New.Description = Description;
  }
  return Result;
}

std::string textVariable(const char *Name) {
  int Index = 0, Length = 0;
  MPI_T_cvar_handle Handle;
  if (REAL(T_cvar_get_index)(Name, &Index) ||
      REAL(T_cvar_handle_alloc)(Index, nullptr, &Handle, &Length))
    return "";
  std::string Text(std::max(Length, PATH_MAX) + 1, 0);
  REAL(T_cvar_read)(Handle, Text.data());
  return Text.c_str();
}

/// Needs the tool interface to be open.
std::vector<std::string> parameterFiles(std::span<const Setting> Given) {
  std::filesystem::path Override = textVariable("mca_base_override_param_file");
  const char *Home = std::getenv("HOME");
  std::string List =
      std::string(Home ? Home : "") + "/.openmpi/mca-params.conf," +
      (Override.parent_path() / "openmpi-mca-params.conf").string();
  for (const Setting &Each : Given)
    if (Each.Name == "mca_base_param_files" || Each.Name == "mca_param_files")
      List = Each.Value;
  std::replace(List.begin(), List.end(), ':', ',');
  List += "," + Override.string();
  std::vector<std::string_view> Paths = model::split(List, ',');
  return {Paths.begin(), Paths.end()};
}

Census askLibraryAbout(std::vector<Setting> Given) {
  for (const Setting &Each : Given)
    unsetenv((Each.Prefix + Each.Name).c_str());
  setenv("OMPI_MCA_mca_base_param_files", "/dev/null", true);
  std::vector<Variable> Known = libraryVariables();
  if (IsOpenMpi && !Known.empty())
    for (const std::string &Path : parameterFiles(Given)) {
      std::string Text;
      std::getline(std::ifstream(Path), Text, '\0');
      std::error_code Failure;
      addFileSettings(std::filesystem::absolute(Path, Failure), Text, Given);
    }

  Census Found;
  for (const Setting &Each : Given) {
    std::optional<Example> Wrong = judgeSetting(Each, Known);
    // MPICH takes other names for some variables, and does not list them.
    if (!Wrong || (!IsOpenMpi && !findVariable(Each.Name, Known) &&
                   libraryHoldsString(Each.Prefix + Each.Name)))
      continue;
    Stack Place;
    if (Each.Line)
      Place.push_back({"", 0, "", Each.File, Each.Line});
    Finding New = makeFinding(Rule::UnknownSetting, Each.Prefix + Each.Name,
                              Place, std::move(*Wrong), job().Rank);
    New.Shown = true;
    Found.add(std::move(New));
  }
  return Found;
}

[[noreturn]] void answerAsChild(std::vector<Setting> Given, int Pipe) {
  int Nowhere = open("/dev/null", O_WRONLY);
  dup2(Nowhere, STDOUT_FILENO);
  dup2(Nowhere, STDERR_FILENO);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  signal(SIGALRM, SIG_DFL);
  alarm(SecondsToAsk);
  std::string Bytes = askLibraryAbout(std::move(Given)).encode();
  _exit(!writeAll(Pipe, Bytes));
}

} // namespace

Census checkSettings() {
  std::vector<Setting> Given = environmentSettings();
  int Ends[2];
  if ((!IsOpenMpi && Given.empty()) || pipe2(Ends, O_CLOEXEC))
    return {};
  pid_t Child = fork();
  if (Child == 0)
    answerAsChild(std::move(Given), Ends[1]);
  close(Ends[1]);
  std::string Bytes;
  char Chunk[4096];
  for (ssize_t Got;
       (Got = TEMP_FAILURE_RETRY(read(Ends[0], Chunk, sizeof Chunk))) > 0;)
    Bytes.append(Chunk, Got);
  close(Ends[0]);
  if (Child > 0)
    TEMP_FAILURE_RETRY(waitpid(Child, nullptr, 0));
  std::optional<Census> Found = Census::decode(Bytes);
  if (!Found)
    say("mpilint: note: settings were not checked: the library did not list "
        "its variables\n");
  return Found.value_or(Census());
}

} // namespace mpilint::runtime
