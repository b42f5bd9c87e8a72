// Finds the stack of a call in a few nanoseconds.
//
// Unwinding takes microseconds, so each thread unwinds a stack once and notes
// where on the stack each return address lay. A later call from the same
// instruction and stack pointer has the same stack if those places still hold
// the same addresses.

#include "runtime/shim/Stacks.h"

#include "runtime/census/FlatMap.h"
#include "runtime/shim/Job.h"
#include "runtime/shim/Modules.h"
#include "runtime/shim/Python.h"

#include <algorithm>
#include <deque>
#include <pthread.h>
#include <unwind.h>

namespace mpilint::runtime {
namespace {

/// Past this many stacks, new ones keep only their innermost frames.
constexpr size_t MaxSites = 1 << 16;
constexpr size_t FramesPastLimit = 4;
constexpr size_t MaxCachedStacks = 1 << 12;
/// Room for the frames of a language binding, which are not shown.
constexpr size_t BindingFrames = 3;

/// A module and an offset in it, or Python code and a line.
struct Step {
  const Module *In = nullptr;
  const PythonCode *Code = nullptr;
  uint64_t At = 0;
  const char *Callee = "";
};

struct NativeStack {
  Site Id = Internal;
  bool FromBinding = false;
  bool FromExtension = false;
  bool UnderPython = false;
};

struct SiteTable {
  std::mutex Mutex;
  std::deque<std::vector<Step>> Steps{1};
  std::map<std::vector<uintptr_t>, NativeStack> Native;
  std::map<std::pair<Site, std::vector<PythonFrame>>, Site> Python;

  Site add(std::vector<Step> New) {
    Steps.push_back(std::move(New));
    return Steps.size() - 1;
  }
};

NativeStack intern(std::vector<uintptr_t> Addresses, const char *Callee) {
  SiteTable &Table = lasting<SiteTable>();
  {
    std::lock_guard Guard(Table.Mutex);
    auto Known = Table.Native.find(Addresses);
    if (Known == Table.Native.end() && Table.Steps.size() >= MaxSites) {
      Addresses.resize(std::min(Addresses.size(), FramesPastLimit));
      Known = Table.Native.find(Addresses);
    }
    if (Known != Table.Native.end())
      return Known->second;
  }
  NativeStack Result;
  std::vector<Step> Steps;
  const Module &Caller = moduleAt(Addresses.front());
  Result.FromBinding = Caller.IsBinding;
  Result.FromExtension = Caller.IsPythonExtension;
  for (uintptr_t Address : Addresses) {
    const Module &In = moduleAt(Address);
    Result.UnderPython |= In.IsPython;
    if (!In.IsBinding && !In.IsMpi && Steps.size() < options().Frames)
      Steps.push_back({&In, nullptr, Address - In.Bias});
  }
  if (!Steps.empty() && Caller.IsBinding)
    Steps.front().Callee = Callee;
  std::lock_guard Guard(Table.Mutex);
  if (!Caller.IsMpi)
    Result.Id = Table.add(std::move(Steps));
  return Table.Native.try_emplace(std::move(Addresses), Result).first->second;
}

/// Puts the traceback in the place of the interpreter's own frames.
[[gnu::noinline]] Site withTraceback(NativeStack Native) {
  std::vector<PythonFrame> Traceback =
      pythonTraceback(options().Frames, Native.FromExtension);
  if (Traceback.empty())
    return Native.Id;
  SiteTable &Table = lasting<SiteTable>();
  std::lock_guard Guard(Table.Mutex);
  std::pair Key(Native.Id, std::move(Traceback));
  if (Table.Steps.size() >= MaxSites && !Table.Python.contains(Key))
    Key.second.resize(1);
  auto [Entry, IsNew] = Table.Python.try_emplace(std::move(Key));
  if (IsNew) {
    std::vector<Step> Steps = Table.Steps[Native.Id];
    Steps.erase(std::find_if(Steps.begin(), Steps.end(),
                             [](Step Each) { return Each.In->IsPython; }),
                Steps.end());
    for (auto [Code, Line] : Entry->first.second)
      Steps.push_back({nullptr, Code, Line});
    Entry->second = Table.add(std::move(Steps));
  }
  return Entry->second;
}

struct CachedStack {
  NativeStack Native;
  std::vector<ReturnSlot> Slots;
};

struct CallPoint {
  uintptr_t Return = 0;
  uintptr_t Frame = 0;

  bool operator==(const CallPoint &) const = default;
  friend uint64_t hashOf(CallPoint Key) {
    return runtime::hashOf(Key.Return, Key.Frame);
  }
};

struct StackCache {
  /// The latest used is first.
  FlatMap<CallPoint, std::vector<CachedStack>> Stacks;
  size_t Count = 0;

  ~StackCache() { ++Epoch; }
};

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local StackCache *ThreadsCache = nullptr;

/// A key's destructor, unlike a thread_local's, spares the main thread, whose
/// exit handlers may still call MPI.
StackCache &threadsCache() {
  static const pthread_key_t Key = [] {
    pthread_key_t New;
    pthread_key_create(
        &New, [](void *) { delete std::exchange(ThreadsCache, nullptr); });
    return New;
  }();
  if (!ThreadsCache)
    pthread_setspecific(Key, ThreadsCache = new StackCache);
  return *ThreadsCache;
}

struct Unwinding {
  uintptr_t Start;
  size_t Limit;
  std::vector<uintptr_t> Addresses;
  std::vector<ReturnSlot> Slots;
  const uintptr_t *CalleesBottom = nullptr;

  /// Looks through the callee's frame from its top, where x86-64 keeps it.
  __attribute__((no_sanitize("address", "thread"))) void
  findSlot(uintptr_t Address, const uintptr_t *Top) {
    constexpr ptrdiff_t MaxWords = 1 << 12;
    for (const uintptr_t *Place = Top - 1;
         Place >= CalleesBottom && Top - Place < MaxWords; --Place)
      if (*Place == Address)
        return Slots.push_back({Place, Address});
  }

  /// The frames that start a program or a thread would only slow the check.
  void dropStartUp() {
    size_t Kept = Addresses.size();
    auto InLibc = [&](size_t Index) {
      return moduleAt(Addresses[Index]).IsLibc;
    };
    if (Kept == Limit || Kept < 3 || !InLibc(Kept - 2))
      return;
    for (--Kept; Kept > 1 && InLibc(Kept - 1);)
      --Kept;
    Addresses.resize(Kept);
    Slots.resize(std::min(Slots.size(), Kept - 1));
  }

  static _Unwind_Reason_Code visit(_Unwind_Context *Context, void *State) {
    auto &Self = *static_cast<Unwinding *>(State);
    uintptr_t Address = _Unwind_GetIP(Context);
    auto *Top = reinterpret_cast<const uintptr_t *>(_Unwind_GetCFA(Context));
    if (!Address || Self.Addresses.size() == Self.Limit)
      return _URC_END_OF_STACK;
    if (!Self.Addresses.empty())
      Self.findSlot(Address, Top);
    if (!Self.Addresses.empty() || Address == Self.Start)
      Self.Addresses.push_back(Address);
    Self.CalleesBottom = Top;
    return _URC_NO_REASON;
  }
};

[[gnu::noinline]] NativeStack searchOrUnwind(CallPoint Point,
                                             const char *Callee) {
  StackCache &Cache = threadsCache();
  if (auto *Known = Cache.Stacks.find(Point))
    for (CachedStack &Each : *Known)
      if (stillHold(Each.Slots)) {
        std::swap(Each, Known->front());
        return Known->front().Native;
      }

  Unwinding Walk{Point.Return, options().Frames + BindingFrames};
  _Unwind_Backtrace(Unwinding::visit, &Walk);
  if (Walk.Addresses.empty())
    Walk.Addresses.push_back(Point.Return);
  bool Checkable = Walk.Slots.size() + 1 == Walk.Addresses.size();
  Walk.dropStartUp();
  NativeStack Native = intern(std::move(Walk.Addresses), Callee);
  if (Checkable) {
    if (++Cache.Count > MaxCachedStacks) {
      Cache.Stacks.clear();
      Cache.Count = 0;
      ++Epoch;
    }
    Cache.Stacks[Point].push_back({Native, std::move(Walk.Slots)});
  }
  return Native;
}

} // namespace

Site Call::locate() {
  CallPoint Point{Return, Frame};
  auto *Known = ThreadsCache ? ThreadsCache->Stacks.find(Point) : nullptr;
  bool Hit = Known && stillHold(Known->front().Slots);
  NativeStack Native =
      Hit ? Known->front().Native : searchOrUnwind(Point, name());
  if (Hit && !Nested && !Native.UnderPython)
    Proof = Known->front().Slots;
  // Another tool is passing on a call that the shim has seen already.
  if (Nested && isProfilingName() && !Native.FromBinding)
    return Internal;
  return Native.UnderPython && Native.Id != Internal ? withTraceback(Native)
                                                     : Native.Id;
}

Stack framesOf(Site Where) {
  SiteTable &Table = lasting<SiteTable>();
  std::lock_guard Guard(Table.Mutex);
  Stack Frames;
  for (const Step &Each : Table.Steps[Where])
    if (Each.In)
      Frames.push_back(
          {.Module = Each.In->Path, .Offset = Each.At, .Callee = Each.Callee});
    else
      Frames.push_back(
          {"", 0, Each.Code->Function, Each.Code->File, unsigned(Each.At)});
  return Frames;
}

} // namespace mpilint::runtime
