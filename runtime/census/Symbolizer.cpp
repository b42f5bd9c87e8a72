#include "runtime/census/Symbolizer.h"

#include "runtime/census/FortranLines.h"

#include <climits>
#include <cstdlib>
#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fstream>

namespace mpilint::runtime {
namespace {

// Loaded only to write a report: libdw brings compression libraries with it,
// which must not displace the versions that the program would load.
void *libdw() {
  static void *Handle = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
  return Handle;
}

#define DW(Name) reinterpret_cast<decltype(&Name)>(dlsym(libdw(), #Name))

/// Without the parameters, so that C and C++ functions read alike.
std::string demangle(const char *Symbol) {
  std::string Name = Symbol;
  if (!Name.starts_with("_Z"))
    return Name.substr(0, Name.find('@'));
  char *Plain = abi::__cxa_demangle(Symbol, nullptr, nullptr, nullptr);
  if (!Plain)
    return Name;
  Name = Plain;
  std::free(Plain);
  size_t Index = Name.rfind(')');
  for (int Depth = 0; Index != Name.npos; --Index)
    if (Depth += (Name[Index] == ')') - (Name[Index] == '('); Depth == 0)
      break;
  return Name.substr(0, Index);
}

const char *textOf(Dwarf_Die &Entry, unsigned Name) {
  Dwarf_Attribute Value;
  return DW(dwarf_formstring)(DW(dwarf_attr_integrate)(&Entry, Name, &Value));
}

Dwarf_Word numberOf(Dwarf_Die &Entry, unsigned Name) {
  Dwarf_Attribute Value;
  Dwarf_Word Number = 0;
  DW(dwarf_formudata)(DW(dwarf_attr_integrate)(&Entry, Name, &Value), &Number);
  return Number;
}

bool isFortran(Dwarf_Die &Unit) {
  const char *Producer = textOf(Unit, DW_AT_producer);
  return Producer && std::string_view(Producer).starts_with("GNU Fortran");
}

std::string pathIn(Dwarf_Die &Unit, const char *File) {
  if (!File)
    return "";
  const char *Directory = textOf(Unit, DW_AT_comp_dir);
  std::string Path = File;
  if (*File != '/' && Directory && *Directory == '/')
    Path = Directory + ("/" + Path);
  for (size_t Dot; (Dot = Path.find("/./")) != Path.npos;)
    Path.erase(Dot, 2);
  return Path;
}

/// Appends the functions that hold the address, outermost first.
bool findFunctions(Dwarf_Die &Parent, Dwarf_Addr Address,
                   std::vector<Dwarf_Die> &Found) {
  Dwarf_Die Entry;
  for (int End = DW(dwarf_child)(&Parent, &Entry); !End;
       End = DW(dwarf_siblingof)(&Entry, &Entry)) {
    int Tag = DW(dwarf_tag)(&Entry);
    bool IsFunction =
        Tag == DW_TAG_subprogram || Tag == DW_TAG_inlined_subroutine;
    if ((IsFunction || Tag == DW_TAG_lexical_block) &&
        DW(dwarf_haspc)(&Entry, Address) > 0) {
      if (IsFunction)
        Found.push_back(Entry);
      findFunctions(Entry, Address, Found);
      return true;
    }
    // Fortran nests a contained procedure in its host, outside the host's code.
    bool MayNest = Tag == DW_TAG_namespace || Tag == DW_TAG_module ||
                   Tag == DW_TAG_subprogram;
    if (MayNest && findFunctions(Entry, Address, Found))
      return true;
  }
  return false;
}

class Module {
public:
  explicit Module(const std::string &Path) {
    // By build ID alone: the standard search may ask a server, and stall.
    static const Dwfl_Callbacks Callbacks = {
        nullptr, DW(dwfl_build_id_find_debuginfo), nullptr, nullptr};
    Session = DW(dwfl_begin)(&Callbacks);
    File = DW(dwfl_report_elf)(Session, "", Path.c_str(), -1, 0, true);
    DW(dwfl_report_end)(Session, nullptr, nullptr);
  }
  Module(const Module &) = delete;
  ~Module() { DW(dwfl_end)(Session); }

  struct Place {
    Stack Frames;
    bool IsMain = false;
  };

  const Place &at(const Frame &Raw) {
    auto [Entry, IsNew] = Known.try_emplace(Raw.Offset);
    if (IsNew)
      Entry->second = lookUp(Raw);
    return Entry->second;
  }

private:
  Place lookUp(Frame Result) {
    // A return address may already belong to the next line.
    Dwarf_Addr Address = Result.Offset - 1, Bias = 0;
    const char *Symbol = File ? DW(dwfl_module_addrname)(File, Address) : "";
    Result.Function = demangle(Symbol ? Symbol : "");
    bool IsMain = Result.Function == "main" || Result.Function == "MAIN__";
    // Clang writes no address index, so each unit is asked in turn.
    auto *NextUnit = DW(dwfl_module_nextcu);
    auto *Holds = DW(dwarf_haspc);
    for (Dwarf_Die *Unit = nullptr; (Unit = NextUnit(File, Unit, &Bias));)
      if (Holds(Unit, Address - Bias) > 0)
        return {sourceFrames(*Unit, Address - Bias, Result), IsMain};
    return {{Result}, IsMain};
  }

  /// The module's bytes, given their addresses in its debug information.
  std::string_view code(Dwarf_Addr Start, Dwarf_Addr End) const {
    Dwarf_Addr Offset = Start, Bias = 0;
    Elf_Scn *Section = DW(dwfl_module_address_section)(File, &Offset, &Bias);
    Elf_Data *Data = Section ? DW(elf_getdata)(Section, nullptr) : nullptr;
    if (!Data || !Data->d_buf || Offset + (End - Start) > Data->d_size)
      return {};
    return {static_cast<const char *>(Data->d_buf) + Offset, End - Start};
  }

  /// For a call that has its procedure's first line.
  void placeFortranCall(Dwarf_Die &Unit, Dwarf_Die &Procedure,
                        Dwarf_Addr Address, Frame &Call) const {
    Dwarf_Lines *Rows = nullptr;
    size_t Count = 0;
    DW(dwarf_getsrclines)(&Unit, &Rows, &Count);
    UnplacedCall Lost{Call.Callee, Call.Line, UINT_MAX};
    Dwarf_Addr Start = 0, End = 0;
    for (size_t Index = 0; Index < Count && !End; ++Index) {
      Dwarf_Line *Row = DW(dwarf_onesrcline)(Rows, Index);
      Dwarf_Addr At = 0;
      int Line = 0;
      DW(dwarf_lineaddr)(Row, &At);
      DW(dwarf_lineno)(Row, &Line);
      bool Inside = DW(dwarf_haspc)(&Procedure, At) > 0;
      bool Placed = unsigned(Line) != Call.Line;
      if (At > Address && (Placed || !Inside)) {
        End = At;
        Lost.Before = Inside ? Line : UINT_MAX;
      } else if (Inside && Placed) {
        Lost.After = Line;
        Start = 0;
      } else if (Inside && !Start) {
        Start = At;
      }
    }
    if (Start && End)
      countRepeats(code(Start, End), Address + 1 - Start, Lost);
    std::ifstream Source(Call.File);
    if (std::optional<unsigned> Line = findCallLine(Source, Lost)) {
      Call.Line = *Line;
      Call.Column = 0;
    }
  }

  Stack sourceFrames(Dwarf_Die &Unit, Dwarf_Addr Address, Frame Next) {
    if (Dwarf_Line *Row = DW(dwarf_getsrc_die)(&Unit, Address)) {
      int Line = 0, Column = 0;
      DW(dwarf_lineno)(Row, &Line);
      DW(dwarf_linecol)(Row, &Column);
      Next.File = pathIn(Unit, DW(dwarf_linesrc)(Row, nullptr, nullptr));
      Next.Line = Line;
      Next.Column = Column;
    }
    std::vector<Dwarf_Die> Functions;
    findFunctions(Unit, Address, Functions);
    if (!Next.Callee.empty() && isFortran(Unit) && !Functions.empty() &&
        Next.Line == numberOf(Functions.back(), DW_AT_decl_line))
      placeFortranCall(Unit, Functions.back(), Address, Next);
    Dwarf_Files *Files = nullptr;
    DW(dwarf_getsrcfiles)(&Unit, &Files, nullptr);
    Stack Frames;
    for (auto Each = Functions.rbegin(); Each != Functions.rend(); ++Each) {
      const char *Symbol = textOf(*Each, DW_AT_linkage_name);
      if (Symbol && std::string_view(Symbol).starts_with("_Z"))
        Next.Function = demangle(Symbol);
      else if (const char *Name = textOf(*Each, DW_AT_name))
        Next.Function = Name;
      Frames.push_back(Next);
      // A Fortran program may be inlined into the main that the compiler wrote.
      if (DW(dwarf_hasattr_integrate)(&*Each, DW_AT_main_subprogram))
        break;
      Next.File = pathIn(
          Unit, DW(dwarf_filesrc)(Files, numberOf(*Each, DW_AT_call_file),
                                  nullptr, nullptr));
      Next.Line = numberOf(*Each, DW_AT_call_line);
      Next.Column = numberOf(*Each, DW_AT_call_column);
    }
    return Frames.empty() ? Stack{Next} : Frames;
  }

  Dwfl *Session;
  Dwfl_Module *File;
  std::map<uint64_t, Place> Known;
};

void symbolize(Stack &Frames, std::map<std::string, Module> &Modules) {
  Stack Named;
  for (const Frame &Raw : Frames) {
    if (Raw.Module.empty()) {
      Named.push_back(Raw);
      continue;
    }
    const Module::Place &Found =
        Modules.try_emplace(Raw.Module, Raw.Module).first->second.at(Raw);
    Named.insert(Named.end(), Found.Frames.begin(), Found.Frames.end());
    if (Found.IsMain)
      break;
  }

  Frames = std::move(Named);
}

} // namespace

bool symbolize(std::span<Finding> Findings) {
  if (Findings.empty())
    return true;
  if (!libdw())
    return false;
  std::map<std::string, Module> Modules;
  for (Finding &Each : Findings) {
    symbolize(Each.Frames, Modules);
    for (Example &Case : Each.Examples)
      for (RelatedPlace &Other : Case.Related)
        symbolize(Other.Frames, Modules);
  }
  return true;
}

} // namespace mpilint::runtime
