#include "checkers/config/Compilers.h"

#include "checkers/config/Compatibility.h"
#include "checkers/config/MpiWrapper.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace mpilint::config {

using Words = std::vector<std::string>;

static bool isCompiler(StringRef Word) {
  static const Regex Name(
      "^([[:alnum:]_.-]+-)?(cc|CC|(c|g|pgc|nvc|xlc)\\+\\+|gcc|icc|icpc|icx|"
      "icpx|dpcpp|nvc|pgcc|nvcc|nvcc_wrapper|hipcc|(amd|arm)?clang(\\+\\+)?|"
      "cray(cc|CC|cxx)|xlc|xlC|fcc|FCC)(_r|px)?(-[0-9.]+)?$");
  if (Word.starts_with("-") || (Word.contains('=') && !Word.starts_with("/")))
    return false;
  return Name.match(sys::path::filename(Word)) || isMpiWrapper(Word);
}

ArrayRef<std::string> withoutLaunchers(ArrayRef<std::string> Command) {
  // After one of these, "c++" or "/opt/gcc" is an unknown compiler's argument.
  static const Regex CompilerFlag("^-(c$|o$|[DIMUWfx]|i[a-z]|std=|-sysroot)");
  for (auto [Index, Word] : enumerate(Command)) {
    if (CompilerFlag.match(Word))
      break;
    if (isCompiler(Word))
      return Command.drop_front(Index);
  }
  return Command;
}

bool isCxxCompiler(StringRef Compiler) {
  static const Regex Name("\\+\\+|^(CC|FCC|icpc|icpx|dpcpp|crayCC|craycxx|"
                          "xlC(_r)?)$");
  return isCxxWrapper(Compiler) || Name.match(sys::path::filename(Compiler));
}

namespace {
struct NotingFiles : vfs::ProxyFileSystem {
  explicit NotingFiles(Words *Read)
      : ProxyFileSystem(vfs::getRealFileSystem()), Read(Read) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (SmallString<256> Real; Read && !getRealPath(Path, Real))
      Read->push_back(Real.str().str());
    return ProxyFileSystem::openFileForRead(Path);
  }

  Words *Read;
};
} // namespace

Expected<Words> expandResponseFiles(ArrayRef<std::string> Flags,
                                    StringRef Directory, Words *Read) {
  NotingFiles Disk(Read);
  SmallVector<const char *> All;
  for (const std::string &Each : Flags)
    // CMake writes these while it builds, to say where compiled modules are.
    if (!Each.starts_with("@") || !Each.ends_with(".modmap"))
      All.push_back(Each.c_str());
  BumpPtrAllocator Memory;
  if (Error Problem = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                          .setVFS(&Disk)
                          .setCurrentDir(Directory)
                          .expandResponseFiles(All))
    return Problem;
  for (StringRef Word : All)
    if (Word.consume_front("@") && !Word.starts_with("rpath"))
      return createStringError("the response file '" + Word +
                               "' is missing; build the project first");
  return Words(All.begin(), All.end());
}

/// Takes "NAME=VALUE" or "NAME VALUE" off the front. A name of one letter may
/// also run into its value.
static std::optional<StringRef>
takeValue(ArrayRef<std::string> &Rest, std::initializer_list<StringRef> Names) {
  for (StringRef Name : Names) {
    StringRef Word = Rest.empty() ? "" : StringRef(Rest.front());
    if (!Word.consume_front(Name))
      continue;
    if (Word.empty() && Rest.size() > 1) {
      Word = Rest[1];
      Rest = Rest.drop_front(2);
      return Word;
    }
    if (Word.consume_front("=") || Name.size() == 2) {
      Rest = Rest.drop_front();
      return Word;
    }
  }
  return std::nullopt;
}

/// nvcc splits at each comma that is neither quoted nor escaped.
static Words itemsOf(StringRef List) {
  Words Items(1);
  for (bool Quoted = false; !List.empty(); List = List.drop_front()) {
    Quoted ^= List.front() == '"';
    if (List.starts_with("\\,"))
      Items.back() += (List = List.drop_front()).front();
    else if (List.front() == ',' && !Quoted)
      Items.emplace_back();
    else
      Items.back() += List.front();
  }
  return Items;
}

static Words withOptionFilesAsResponseFiles(ArrayRef<std::string> Rest) {
  Words Flags;
  while (!Rest.empty())
    if (auto Files = takeValue(Rest, {"--options-file", "-optf"}))
      for (const std::string &File : itemsOf(*Files))
        Flags.push_back("@" + File);
    else
      Flags.push_back(std::exchange(Rest, Rest.drop_front()).front());
  return Flags;
}

static bool takeNvccOption(ArrayRef<std::string> &Rest, Respelled &Host) {
  struct Option {
    StringRef Long, Short;
  };
  static constexpr Option Lists[] = {{"--define-macro", "-D"},
                                     {"--undefine-macro", "-U"},
                                     {"--include-path", "-I"},
                                     {"--system-include", "-isystem"},
                                     {"--pre-include", "-include"}};
  for (auto [Long, Short] : Lists)
    if (auto List = takeValue(Rest, {Long, Short})) {
      for (const std::string &Item : itemsOf(*List))
        append_range(Host.Flags, Words{Short.str(), Item});
      return true;
    }
  if (auto List = takeValue(Rest, {"--compiler-options", "-Xcompiler"}))
    for (const std::string &Item : itemsOf(*List))
      append_range(Host.Flags, wordsOf(Item));
  else if (auto Standard = takeValue(Rest, {"--std", "-std"}))
    Host.Flags.push_back("-std=" + Standard->str());
  else if (auto Language = takeValue(Rest, {"--x", "-x"}))
    Host.Flags.push_back("-x" + Language->str());
  else if (auto Output = takeValue(Rest, {"--output-file"}))
    append_range(Host.Flags, Words{"-o", Output->str()});
  else if (auto Compiler = takeValue(Rest, {"--compiler-bindir", "-ccbin"}))
    Host.Compiler = *Compiler;
  else
    return takeValue(Rest, {"--ptxas-options", "-Xptxas", "--linker-options",
                            "-Xlinker", "--nvlink-options", "-Xnvlink",
                            "-Xcudafe", "-odir", "-opt-info"})
        .has_value();
  return true;
}

/// The command that nvcc would give its host compiler.
static Respelled hostCommandOf(ArrayRef<std::string> Rest) {
  Respelled Host{"gcc", {"-D__NVCC__"}};
  while (!Rest.empty()) {
    if (takeNvccOption(Rest, Host))
      continue;
    // These mean other things to other compilers.
    if (!is_contained({"-G", "-restrict", "-objtemp"}, StringRef(Rest.front())))
      Host.Flags.push_back(Rest.front());
    Rest = Rest.drop_front();
  }
  return Host;
}

/// One of the options that Cray's classic compilers take after -h.
static void addCrayOption(StringRef Option, Words &Flags) {
  if (Option == "omp" || Option == "noomp")
    Flags.push_back(Option == "omp" ? "-fopenmp" : "-fno-openmp");
  else if (Option == "c99")
    Flags.emplace_back("-std=gnu99");
  else if (Option.consume_front("std=c"))
    Flags.push_back("-std=gnu" + Option.str());
}

/// An MPI wrapper hides whose compiler it runs, so every vendor's spelling is
/// taken from every compiler. A flag with no meaning to Clang gives "".
static std::string inClangsSpelling(StringRef Flag) {
  static const std::pair<Regex, StringRef> Table[] = {
      {Regex("^-(fiopenmp|[qxK]?openmp|fopenmp=.*|mp(=.*)?|qsmp=omp)$"),
       "-fopenmp"},
      {Regex("^-(qno-openmp|fno-iopenmp|nomp)$"), "-fno-openmp"},
      {Regex("^-(q|fi)openmp-simd$"), "-fopenmp-simd"},
      // Clang would refuse the directives that it does not know yet.
      {Regex("^-(fopenacc|acc(=.*)?)$"), "-D_OPENACC=201711"},
      {Regex("^-c(89|99|11|17|18)$"), "-std=gnu\\1"},
      {Regex("^--c\\+\\+([0-9][0-9])$"), "-std=gnu++\\1"},
      {Regex("^--preinclude(=(.*))?$"), "-include\\2"},
      {Regex("^-Muchar$"), "-funsigned-char"},
      {Regex("^-Mschar$"), "-fsigned-char"},
      {Regex("^-x(Host|HOST|host)$"), "-march=native"},
      {Regex("^-x(CORE|COMMON)-AVX512$"), "-march=skylake-avx512"},
      {Regex("^-restrict$"), "-Drestrict=__restrict"},
      // Clang would take the next word, or the rest of this one, as a value.
      {Regex("^-(A|Xcompiler|opt-.*|openmp-.*)$"), ""}};
  // No row is about these, which are most of a command.
  if (!Flag.starts_with("-") ||
      is_contained({"-I", "-D", "-W", "-O", "-i", "-s"}, Flag.take_front(2)))
    return Flag.str();
  for (const auto &[Pattern, Replacement] : Table)
    if (Pattern.match(Flag))
      return Pattern.sub(Replacement, Flag);
  // Intel's other targets are Clang's extensions or processors, in capitals.
  if (Flag.starts_with("-xAVX") || Flag.starts_with("-xSS"))
    return "-m" + Flag.drop_front(2).lower();
  if (Flag.starts_with("-x") && Flag.size() > 2 && isUpper(Flag[2]))
    return "-march=" + Flag.drop_front(2).lower();
  return Flag.str();
}

static Words inClangsSpelling(ArrayRef<std::string> Rest) {
  Words Flags;
  while (!Rest.empty()) {
    if (auto Options = takeValue(Rest, {"-h"})) {
      for (StringRef Each : split(*Options, ','))
        addCrayOption(Each, Flags);
      continue;
    }
    StringRef Flag = std::exchange(Rest, Rest.drop_front()).front();
    if (is_contained({"-qmkl", "-mkl"}, Flag.split('=').first)) {
      if (auto Root = sys::Process::GetEnv("MKLROOT"))
        Flags.push_back("-isystem" + *Root + "/include");
    } else if (std::string Known = inClangsSpelling(Flag); !Known.empty()) {
      Flags.push_back(std::move(Known));
    }
  }
  return Flags;
}

/// Has the include folder that is installed beside the tool searched last.
static void addHeadersOf(StringRef Tool, StringRef Directory, Words &Flags) {
  ErrorOr<std::string> Found = sys::findProgramByName(Tool);
  SmallString<256> Path(Found ? *Found : ""), Real;
  make_absolute(Directory, Path);
  if (Found && !sys::fs::real_path(Path, Real))
    Flags.push_back(("-idirafter" +
                     sys::path::parent_path(sys::path::parent_path(Real)) +
                     "/include")
                        .str());
}

static Words wordsOfVariable(StringRef Name) {
  return wordsOf(sys::Process::GetEnv(Name).value_or(""));
}

Expected<Respelled> respell(ArrayRef<std::string> Command,
                            StringRef Directory) {
  ArrayRef<std::string> Proper = withoutLaunchers(Command);
  StringRef Name = sys::path::filename(Proper.front());
  Words Given = Proper.drop_front();
  if (Name == "nvcc") {
    Words All = wordsOfVariable("NVCC_PREPEND_FLAGS");
    append_range(All, Given);
    append_range(All, wordsOfVariable("NVCC_APPEND_FLAGS"));
    Given = withOptionFilesAsResponseFiles(All);
  } else if (Name == "hipcc") {
    append_range(Given, wordsOfVariable("HIPCC_COMPILE_FLAGS_APPEND"));
    Given.emplace_back("-D__HIP_PLATFORM_AMD__");
  }
  Words Read;
  if (Error Problem =
          expandResponseFiles(Given, Directory, &Read).moveInto(Given))
    return Problem;

  Respelled Result =
      Name == "nvcc" ? hostCommandOf(Given) : Respelled{Proper.front(), Given};
  Result.Flags = inClangsSpelling(Result.Flags);
  Result.ResponseFiles = std::move(Read);
  ArrayRef<std::string> Tools = Command.drop_back(Proper.size() - 1);
  for (StringRef Tool : Tools) {
    Name = sys::path::filename(Tool);
    if (Name == "nvcc" || Name == "hipcc" || Name == "scorep")
      addHeadersOf(Tool, Directory, Result.Flags);
  }
  return Result;
}

} // namespace mpilint::config
