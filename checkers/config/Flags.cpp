#include "checkers/config/Flags.h"

#include "checkers/config/Compatibility.h"

#include "llvm/Option/ArgList.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;
using namespace mpilint::config::flags;

namespace mpilint::config {

static bool isAnyOf(const opt::Arg &Flag, std::initializer_list<ID> Kinds) {
  return any_of(Kinds, [&](ID Kind) { return Flag.getOption().matches(Kind); });
}

static bool isKnownArchitecture(StringRef Name) {
  return Name == "native" || !Triple(sys::getDefaultTargetTriple()).isX86() ||
         X86::parseArchX86(Name) != X86::CK_None;
}

static bool isKept(const opt::Arg &Flag) {
  const opt::Option &Kind = Flag.getOption();
  if (Kind.hasFlag(Unsupported) ||
      isAnyOf(Flag, {OPT_M_Group, OPT_include_pch, OPT_fprofile_use,
                     OPT_fprofile_instr_use, OPT_ftime_trace,
                     OPT_fsave_optimization_record, OPT_fsyntax_only,
                     OPT_pedantic_errors, OPT_C, OPT_CC, OPT_ftime_report,
                     OPT_fpcc_struct_return, OPT_freg_struct_return,
                     OPT_clang_ignored_f_Group,
                     OPT_clang_ignored_gcc_optimization_f_Group}))
    return false;
  if (Kind.matches(OPT_Wp_COMMA))
    return !StringRef(Flag.getValue()).starts_with("-M");
  if (Kind.matches(OPT_W_Group))
    return !StringRef(Flag.getNumValues() ? Flag.getValue() : "")
                .starts_with("error");
  if (Kind.matches(OPT_march_EQ))
    return isKnownArchitecture(Flag.getValue());
  // The values that other -f flags take differ between compilers.
  if (Kind.matches(OPT_f_Group))
    return Flag.getNumValues() == 0 ||
           isAnyOf(Flag, {OPT_fopenmp_EQ, OPT_fopenmp_version_EQ,
                          OPT_ftemplate_depth_EQ, OPT_fconstexpr_depth_EQ,
                          OPT_fconstexpr_steps_EQ, OPT_fbracket_depth_EQ,
                          OPT_fpack_struct_EQ});
  if (Kind.matches(OPT_m_x86_Features_Group))
    return Triple(sys::getDefaultTargetTriple()).isX86();
  return isAnyOf(Flag, {OPT_Preprocessor_Group,
                        OPT_IncludePath_Group,
                        OPT_O_Group,
                        OPT_std_EQ,
                        OPT_ansi,
                        OPT_stdlib_EQ,
                        OPT_nostdinc,
                        OPT_nostdincxx,
                        OPT_nostdlibinc,
                        OPT_nobuiltininc,
                        OPT_pthread,
                        OPT_target,
                        OPT__sysroot_EQ,
                        OPT_gcc_toolchain,
                        OPT_gcc_install_dir_EQ,
                        OPT_m32,
                        OPT_m64,
                        OPT_undef,
                        OPT_trigraphs,
                        OPT_w});
}

SortedFlags sortFlags(ArrayRef<std::string> Flags) {
  // -Xclang and -Xpreprocessor pass on flags that mean the same without them.
  // Those that do not are unknown to the driver, and are dropped.
  std::vector<const char *> Words;
  for (const std::string &Each : Flags)
    if (Each != "-Xclang" && Each != "-Xpreprocessor")
      Words.push_back(Each.c_str());
  unsigned MissingAt = 0, MissingCount = 0;
  opt::InputArgList Parsed = getDriverOptTable().ParseArgs(
      Words, MissingAt, MissingCount, opt::Visibility(ClangOption));

  SortedFlags Sorted;
  Sorted.Inputs = Parsed.getAllArgValues(OPT_INPUT);
  append_range(Sorted.Inputs, Parsed.getAllArgValues(OPT__DASH_DASH));
  Sorted.Output = Parsed.getLastArgValue(OPT_o);
  opt::ArgStringList Kept;
  for (const opt::Arg *Each : Parsed) {
    if (Each->getOption().matches(OPT_x) && !Each->containsValue("none"))
      Sorted.Language = Each->getValue();
    if (isKept(*Each))
      Each->render(Parsed, Kept);
  }
  Sorted.Kept.assign(Kept.begin(), Kept.end());
  return Sorted;
}

} // namespace mpilint::config
