#include "driver/Output.h"

#include "BuildInfo.h"
#include "checkers/config/Configuration.h"
#include "checkers/report/Text.h"
#include "driver/Explain.h"
#include "driver/OutputFile.h"
#include "driver/Pipeline.h"

using namespace llvm;

namespace mpilint::driver {

using report::Format;
using report::Severity;

std::string counted(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

OutputOptions::OutputOptions(CommandLine &Line)
    : Style("format", cl::desc("How to print the findings"),
            cl::init(Format::Text),
            cl::values(clEnumValN(Format::Text, "text",
                                  "as a compiler does (default)"),
                       clEnumValN(Format::Json, "json", "mpilint's own JSON"),
                       clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0"),
                       clEnumValN(Format::GitHub, "github",
                                  "GitHub Actions annotations"),
                       clEnumValN(Format::GitLab, "gitlab",
                                  "a GitLab Code Quality report"),
                       clEnumValN(Format::Html, "html", "one web page")),
            cl::sub(Line.Options)),
      FailOn(
          "fail-on", cl::desc("Which findings give exit status 1"),
          cl::values(
              clEnumValN(Severity::High, "high", "only those of high severity"),
              clEnumValN(Severity::Medium, "medium", "also medium ones"),
              clEnumValN(Severity::Low, "low", "all (default)")),
          cl::sub(Line.Options)),
      BaselinePath("baseline", cl::value_desc("FILE"),
                   cl::desc("Report only the findings that FILE does not hold"),
                   cl::sub(Line.Options)),
      NewBaselinePath("write-baseline", cl::value_desc("FILE"),
                      cl::desc("Record today's findings in FILE"),
                      cl::sub(Line.Options)),
      Prune("prune-baseline",
            cl::desc("Remove from --baseline's file what has been fixed"),
            cl::sub(Line.Options)) {}

static Expected<report::Baseline> loadBaseline(StringRef Path) {
  std::string Name = report::oneLine(Path);
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createStringError("cannot read the baseline " + Name + ": " +
                             Buffer.getError().message() +
                             "; record one with --write-baseline");
  auto Read = report::readBaseline((*Buffer)->getBuffer());
  if (!Read)
    return createStringError(Name +
                             " is not a baseline that mpilint can read: " +
                             toString(Read.takeError()));
  return Read;
}

Error OutputOptions::prepare() {
  if (!BaselinePath.empty() && !NewBaselinePath.empty())
    return createStringError("give --baseline or --write-baseline, not both");
  if (Prune && BaselinePath.empty())
    return createStringError("--prune-baseline needs --baseline=FILE");
  if (Prune && isStream(BaselinePath))
    return createStringError("--prune-baseline needs a file to rewrite, and " +
                             report::oneLine(BaselinePath) + " is none");
  if (!BaselinePath.empty())
    return loadBaseline(BaselinePath).moveInto(Known);
  // `--write-baseline main.c` must not cost the user a source file.
  uint64_t Size = 0;
  if (!NewBaselinePath.empty() && !isStream(NewBaselinePath) &&
      !sys::fs::file_size(NewBaselinePath, Size) && Size)
    if (Error Problem = loadBaseline(NewBaselinePath).takeError())
      return createStringError(toString(std::move(Problem)) +
                               "; delete it first to replace it");
  return Error::success();
}

bool OutputOptions::showsFixes() const {
  return NewBaselinePath.empty() &&
         (Style == Format::Json || Style == Format::Sarif ||
          Style == Format::Html);
}

/// Gives what the summary should add.
Expected<std::string>
OutputOptions::applyBaseline(report::Report &Run,
                             function_ref<bool(StringRef)> Covers) {
  std::string Path = BaselinePath.empty() ? NewBaselinePath : BaselinePath;
  if (Path.empty())
    return "";
  std::string Root = isStream(Path)
                         ? resolvePath(".")
                         : sys::path::parent_path(targetOf(Path)).str();
  std::string Name = report::oneLine(Path);
  report::Baseline Today = report::describe(Run.Findings, Root);
  bool Writes = Prune || BaselinePath.empty();
  auto Save = [&](const report::Baseline &Entries) -> Error {
    if (!Run.Failures.empty())
      return createStringError(Name + " was not written, because the run is "
                                      "incomplete");
    if (Error Problem = writeFile(Path, report::writeBaseline(Entries)))
      return createFileError(Name, std::move(Problem));
    return Error::success();
  };
  if (BaselinePath.empty()) {
    if (Error Problem = Save(Today))
      return Problem;
    Run.Findings.clear();
    return formatv("; recorded {0} in {1}", counted(Today.size(), "finding"),
                   Name);
  }

  auto Exists = [&](StringRef File) {
    return sys::fs::exists(resolvePath(File, Root));
  };
  report::Comparison Compared = report::compare(Known, Today, Exists);
  std::vector<report::Finding> New;
  for (size_t Index : Compared.New) {
    New.push_back(std::move(Run.Findings[Index]));
    Run.Fingerprints[New.size() - 1] = Run.Fingerprints[Index];
  }
  Run.Findings = std::move(New);
  std::string Summary =
      formatv("; {0} more in the baseline", Compared.Kept.size());
  size_t Fixed = 0;
  for (report::BaselineEntry &Each : Compared.Missing)
    if (!Exists(Each.File) || Covers(resolvePath(Each.File, Root)))
      ++Fixed;
    else
      Compared.Kept.push_back(std::move(Each));
  if (!Writes)
    return Fixed && Run.Failures.empty()
               ? Summary +
                     formatv("; {0} fixed, which --prune-baseline removes",
                             Fixed)
                         .str()
               : Summary;
  if (Error Problem = Save(Compared.Kept))
    return Problem;
  return Summary + formatv("; removed {0} fixed", Fixed).str();
}

Expected<bool>
OutputOptions::failsRun(ArrayRef<report::Finding> Findings) const {
  config::Configurations OnDisk;
  for (const report::Finding &Each : Findings) {
    Severity Least = FailOn;
    if (!FailOn.getNumOccurrences() && Each.severity() != Severity::High) {
      // A report may come from a machine whose files are not here.
      auto Nearest = OnDisk.forFile(absolutePath(
          sys::fs::exists(Each.Where.File) ? Each.Where.File : "report"));
      if (!Nearest)
        return Nearest.takeError();
      Least = Nearest->FailOn;
    }
    if (Each.severity() >= Least)
      return true;
  }
  return false;
}

ExitStatus OutputOptions::deliver(report::Report Run, StringRef Scope,
                                  function_ref<bool(StringRef)> Covers) {
  Run.Root = projectRoot();
  Run.ToolVersion = MPILINT_VERSION;
  Run.PageOf = pageOf;
  Run.Fingerprints = report::fingerprints(Run.Findings, Run.Root);
  std::string Baselined;
  if (Error Problem = applyBaseline(Run, Covers).moveInto(Baselined))
    Run.Failures.push_back({"", toString(std::move(Problem))});
  bool Fails = true;
  // A check has named a faulty configuration already.
  if (Error Problem = Run.Failures.empty()
                          ? failsRun(Run.Findings).moveInto(Fails)
                          : Error::success())
    Run.Failures.push_back({"", toString(std::move(Problem))});

  report::print(Run, Style, outs());
  printFailures(Run.Failures);
  errs() << "mpilint: "
         << counted(Run.Findings.size(),
                    Baselined.empty() ? "finding" : "new finding")
         << Scope << Baselined;
  if (!Run.Failures.empty())
    errs() << "; incomplete, with " << counted(Run.Failures.size(), "error");
  if (Run.Covered)
    errs() << "; " << report::describeUndecided(*Run.Covered);
  if (!Run.Findings.empty())
    errs() << "; " << report::describeSeverities(Run.Findings);
  errs() << '\n';
  if (!Run.Failures.empty())
    return Failed;
  return Fails ? FoundDefects : Clean;
}

} // namespace mpilint::driver
