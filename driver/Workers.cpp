#include "driver/Workers.h"

#include "driver/Subcommand.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <fstream>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace mpilint::driver {
namespace {

constexpr int OutOfMemory = 99;

struct Worker {
  pid_t Process = -1;
  int Socket = -1;
  size_t Job = 0;
};

struct AnswerHeader {
  uint64_t Succeeded = 0;
  uint64_t Size = 0;
};

} // namespace

static void reportCrash(void *) {
  errs() << "\nmpilint: error: the analysis crashed; please report this\n";
  sys::PrintStackTrace(errs(), /*Depth=*/40);
  _exit(Failed);
}

void prepareForAnalysis() {
  // Linux leaves 128 MiB free below the stack, whatever the limit was at exec.
  constexpr rlim_t DeepStack = 120 << 20;
  rlimit Limit;
  if (getrlimit(RLIMIT_STACK, &Limit) == 0 && Limit.rlim_cur < DeepStack) {
    Limit.rlim_cur = std::min(DeepStack, Limit.rlim_max);
    setrlimit(RLIMIT_STACK, &Limit);
  }
  sys::AddSignalHandler(reportCrash, nullptr);
  // A file over the size limit is a write that failed, not a crash.
  signal(SIGXFSZ, SIG_IGN);
}

Deadline::Deadline(uint64_t Seconds, StringRef Work) {
  static std::string Message;
  if (itimerval Running;
      getitimer(ITIMER_REAL, &Running) != 0 || timerisset(&Running.it_value))
    return;
  Message =
      formatv("\nmpilint: error: {0} took more than {1} s; raise --timeout\n",
              Work, Seconds);
  signal(SIGALRM, [](int) {
    std::ignore = write(STDERR_FILENO, Message.data(), Message.size());
    _exit(Failed);
  });
  alarm(std::min<uint64_t>(Seconds, INT_MAX));
  Set = true;
}

Deadline::~Deadline() {
  if (Set) {
    alarm(0);
    signal(SIGALRM, SIG_DFL);
  }
}

static bool sendAll(int Socket, const void *Data, size_t Size) {
  for (const char *Next = static_cast<const char *>(Data); Size;) {
    ssize_t Sent =
        sys::RetryAfterSignal(-1, send, Socket, Next, Size, MSG_NOSIGNAL);
    if (Sent <= 0)
      return false;
    Next += Sent;
    Size -= Sent;
  }
  return true;
}

static bool receiveAll(int Socket, void *Data, size_t Size) {
  for (char *Next = static_cast<char *>(Data); Size;) {
    ssize_t Got = sys::RetryAfterSignal(-1, recv, Socket, Next, Size, 0);
    if (Got <= 0)
      return false;
    Next += Got;
    Size -= Got;
  }
  return true;
}

/// The limit counts from what the worker holds, which includes its parent's.
static void allowMoreMemory(unsigned Mebibytes) {
  uint64_t Pages = 0;
  std::ifstream Usage("/proc/self/statm");
  for (int Field = 0; Field < 6; ++Field)
    Usage >> Pages;
  rlimit Limit;
  if (!Mebibytes || getrlimit(RLIMIT_DATA, &Limit) != 0)
    return;
  Limit.rlim_cur = std::min<rlim_t>(
      Pages * sys::Process::getPageSizeEstimate() + (uint64_t(Mebibytes) << 20),
      Limit.rlim_max);
  setrlimit(RLIMIT_DATA, &Limit);
}

/// The parent reports how a worker ended, so the worker only has to end.
static void endPlainlyOnFailure() {
  sys::unregisterHandlers();
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  signal(SIGALRM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::set_new_handler([] { _exit(OutOfMemory); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(OutOfMemory); });
}

[[noreturn]] static void serve(int Socket, const WorkerLimits &Limits,
                               function_ref<Answer(size_t)> Work) {
  endPlainlyOnFailure();
  for (size_t Job; receiveAll(Socket, &Job, sizeof Job);) {
    allowMoreMemory(Limits.Mebibytes);
    alarm(Limits.Seconds);
    Answer Result = Work(Job);
    alarm(0);
    AnswerHeader Header{.Succeeded = static_cast<bool>(Result)};
    std::string Bytes =
        Header.Succeeded ? std::move(*Result) : toString(Result.takeError());
    Header.Size = Bytes.size();
    if (!sendAll(Socket, &Header, sizeof Header) ||
        !sendAll(Socket, Bytes.data(), Bytes.size()))
      break;
  }
  _exit(0);
}

static Expected<Worker> start(const WorkerLimits &Limits,
                              function_ref<Answer(size_t)> Work) {
  auto Failure = [] {
    return createStringError("cannot start a worker: " + sys::StrError() +
                             "; lower -j");
  };
  outs().flush();
  // If whoever started mpilint ignores SIGCHLD, wait statuses are lost.
  signal(SIGCHLD, SIG_DFL);
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return Failure();
  pid_t Process = fork();
  if (Process == 0) {
    close(Ends[0]);
    serve(Ends[1], Limits, Work);
  }
  Expected<Worker> Started =
      Process < 0 ? Expected<Worker>(Failure()) : Worker{Process, Ends[0]};
  close(Ends[1]);
  if (Process < 0)
    close(Ends[0]);
  return Started;
}

/// Gives its wait status.
static int stop(const Worker &Ending) {
  // Workers that started later hold copies of the socket, so closing it is not
  // enough.
  shutdown(Ending.Socket, SHUT_RDWR);
  close(Ending.Socket);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Ending.Process, &Status, 0);
  return Status;
}

static Error causeOfDeath(int Status, const WorkerLimits &Limits) {
  int Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  if (Signal == SIGALRM)
    return createStringError(
        "its analysis took more than %u s; raise --timeout", Limits.Seconds);
  if (Signal == SIGKILL)
    return createStringError("its analysis was killed, perhaps because the "
                             "machine ran out of memory; lower -j");
  if (!Signal && WEXITSTATUS(Status) == OutOfMemory)
    return createStringError("its analysis ran out of memory, with a limit of "
                             "%u MiB; raise --memory-limit",
                             Limits.Mebibytes);
  std::string How =
      Signal ? strsignal(Signal) : "status " + itostr(WEXITSTATUS(Status));
  return createStringError("its analysis crashed (" + How +
                           "); please report this with the file");
}

/// Gives nothing if the worker has died.
static std::optional<Answer> receiveAnswer(const Worker &From) {
  AnswerHeader Header;
  if (!receiveAll(From.Socket, &Header, sizeof Header))
    return std::nullopt;
  std::string Bytes(Header.Size, '\0');
  if (!receiveAll(From.Socket, Bytes.data(), Bytes.size()))
    return std::nullopt;
  if (!Header.Succeeded)
    return Answer(
        createStringError(std::move(Bytes), inconvertibleErrorCode()));
  return Answer(std::move(Bytes));
}

static size_t waitForOne(ArrayRef<Worker> Busy) {
  std::vector<pollfd> Sockets;
  for (const Worker &Each : Busy)
    Sockets.push_back({Each.Socket, POLLIN, 0});
  sys::RetryAfterSignal(-1, poll, Sockets.data(), Sockets.size(), -1);
  auto Ready = find_if(Sockets, [](pollfd Each) { return Each.revents; });
  return Ready == Sockets.end() ? 0 : Ready - Sockets.begin();
}

void runInWorkers(ArrayRef<size_t> Jobs, const WorkerLimits &Limits,
                  function_ref<Answer(size_t)> Work,
                  function_ref<void(size_t, Answer)> Done) {
  std::vector<Worker> Busy;
  auto Employ = [&](Worker Idle) {
    Idle.Job = Jobs.front();
    Jobs = Jobs.drop_front();
    // If this fails, the worker's death shows when its answer is read.
    sendAll(Idle.Socket, &Idle.Job, sizeof Idle.Job);
    Busy.push_back(Idle);
  };

  while (!Jobs.empty() || !Busy.empty()) {
    if (!Jobs.empty() && Busy.size() < Limits.Count) {
      Expected<Worker> Started = start(Limits, Work);
      if (Started) {
        Employ(*Started);
        continue;
      }
      if (Busy.empty()) {
        Done(Jobs.front(), Started.takeError());
        Jobs = Jobs.drop_front();
        continue;
      }
      consumeError(Started.takeError());
    }
    auto Ready = Busy.begin() + waitForOne(Busy);
    Worker Finished = *Ready;
    Busy.erase(Ready);
    std::optional<Answer> Result = receiveAnswer(Finished);
    if (!Result) {
      Done(Finished.Job, causeOfDeath(stop(Finished), Limits));
      continue;
    }
    if (Jobs.empty())
      stop(Finished);
    else
      Employ(Finished);
    Done(Finished.Job, std::move(*Result));
  }
}

void runInTurn(size_t Steps, const WorkerLimits &Limits,
               function_ref<Answer(size_t)> Work,
               function_ref<void(size_t, Answer)> Done) {
  Expected<Worker> Only = start(Limits, Work);
  if (!Only)
    return Done(0, Only.takeError());
  bool Succeeded = true;
  for (size_t Step = 0; Succeeded && Step < Steps; ++Step) {
    sendAll(Only->Socket, &Step, sizeof Step);
    std::optional<Answer> Result = receiveAnswer(*Only);
    if (!Result)
      return Done(Step, causeOfDeath(stop(*Only), Limits));
    Succeeded = static_cast<bool>(*Result);
    Done(Step, std::move(*Result));
  }
  stop(*Only);
}

} // namespace mpilint::driver
