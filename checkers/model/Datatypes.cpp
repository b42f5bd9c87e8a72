#include "checkers/model/Datatypes.h"

#include "checkers/model/Text.h"

#include <deque>
#include <unordered_map>

namespace mpilint::model {
namespace {

using enum TypeClass;

/// For each class and size, the one to suggest comes first.
constexpr Datatype Fundamentals[] = {
    {"MPI_CHAR", Character, 1, "char"},
    {"MPI_SIGNED_CHAR", Signed, 1, "signed char"},
    {"MPI_UNSIGNED_CHAR", Unsigned, 1, "unsigned char"},
    {"MPI_SHORT", Signed, 2, "short"},
    {"MPI_UNSIGNED_SHORT", Unsigned, 2, "unsigned short"},
    {"MPI_INT", Signed, 4, "int"},
    {"MPI_UNSIGNED", Unsigned, 4, "unsigned int"},
    {"MPI_LONG", Signed, 8, "long"},
    {"MPI_UNSIGNED_LONG", Unsigned, 8, "unsigned long"},
    {"MPI_LONG_LONG", Signed, 8, "long long"},
    {"MPI_LONG_LONG_INT", Signed, 8, "long long"},
    {"MPI_UNSIGNED_LONG_LONG", Unsigned, 8, "unsigned long long"},
    {"MPI_FLOAT", Real, 4, "float"},
    {"MPI_DOUBLE", Real, 8, "double"},
    {"MPI_LONG_DOUBLE", Real, 16, "long double"},
};

struct Family {
  TypeClass Class;
  unsigned Bytes;
  std::string_view OfC, OfFortran;
};

/// Fortran's default kinds are those of its compilers' default settings.
constexpr Family Families[] = {
    {Other, 1, "MPI_BYTE MPI_PACKED", ""},
    {Character, 1, "", "MPI_CHARACTER"},
    {Boolean, 1, "MPI_C_BOOL MPI_CXX_BOOL", ""},
    {Boolean, 4, "", "MPI_LOGICAL"},
    {Signed, 1, "MPI_INT8_T", "MPI_INTEGER1"},
    {Signed, 2, "MPI_INT16_T", "MPI_INTEGER2"},
    {Signed, 4, "MPI_INT32_T", "MPI_INTEGER MPI_INTEGER4"},
    {Signed, 8, "MPI_INT64_T MPI_AINT MPI_COUNT MPI_OFFSET", "MPI_INTEGER8"},
    {Unsigned, 1, "MPI_UINT8_T", ""},
    {Unsigned, 2, "MPI_UINT16_T", ""},
    {Unsigned, 4, "MPI_UINT32_T", ""},
    {Unsigned, 8, "MPI_UINT64_T", ""},
    {Real, 4, "", "MPI_REAL MPI_REAL4"},
    {Real, 8, "", "MPI_DOUBLE_PRECISION MPI_REAL8"},
    {Complex, 8,
     "MPI_C_FLOAT_COMPLEX MPI_C_COMPLEX MPI_CXX_FLOAT_COMPLEX MPI_CXX_COMPLEX",
     "MPI_COMPLEX MPI_COMPLEX8"},
    {Complex, 16, "MPI_C_DOUBLE_COMPLEX MPI_CXX_DOUBLE_COMPLEX",
     "MPI_DOUBLE_COMPLEX MPI_COMPLEX16"},
    {Complex, 32, "MPI_C_LONG_DOUBLE_COMPLEX MPI_CXX_LONG_DOUBLE_COMPLEX", ""},
};

struct Pair {
  std::string_view Name, First, Second;
};

/// C has no pair of two reals, so its programs borrow Fortran's.
constexpr Pair Pairs[] = {
    {"MPI_2INT", "MPI_INT", "MPI_INT"},
    {"MPI_SHORT_INT", "MPI_SHORT", "MPI_INT"},
    {"MPI_LONG_INT", "MPI_LONG", "MPI_INT"},
    {"MPI_FLOAT_INT", "MPI_FLOAT", "MPI_INT"},
    {"MPI_DOUBLE_INT", "MPI_DOUBLE", "MPI_INT"},
    {"MPI_LONG_DOUBLE_INT", "MPI_LONG_DOUBLE", "MPI_INT"},
    {"MPI_2INTEGER", "MPI_INT", "MPI_INT"},
    {"MPI_2REAL", "MPI_FLOAT", "MPI_FLOAT"},
    {"MPI_2DOUBLE_PRECISION", "MPI_DOUBLE", "MPI_DOUBLE"},
};

struct Table {
  std::deque<Datatype> All;
  std::unordered_map<std::string_view, const Datatype *> ByName;

  Table() {
    for (const Datatype &Each : Fundamentals)
      add(Each);
    for (const Family &Each : Families)
      for (bool Fortran : {false, true})
        for (auto Name : split(Fortran ? Each.OfFortran : Each.OfC, ' '))
          add({Name, Each.Class, Each.Bytes, {}, Fortran});
    for (const Pair &Each : Pairs) {
      const Datatype *First = ByName[Each.First], *Second = ByName[Each.Second];
      add({Each.Name,
           Record,
           2 * std::max(First->Bytes, Second->Bytes),
           {},
           false,
           First,
           Second});
    }
  }

  void add(const Datatype &New) { ByName[New.Name] = &All.emplace_back(New); }
};

const Table &table() {
  // Never destroyed: the shim may be called from other static destructors.
  static const Table &Instance = *new Table;
  return Instance;
}

} // namespace

const Datatype *findDatatype(std::string_view Name) {
  auto Found = table().ByName.find(Name);
  return Found == table().ByName.end() ? nullptr : Found->second;
}

const Datatype *datatypeFor(TypeClass Class, unsigned Bytes,
                            std::string_view CType) {
  for (const Datatype &Each : table().All)
    if (!CType.empty() && Each.CType == CType)
      return &Each;
  for (const Datatype &Each : table().All)
    if (Each.Class == (Class == Enumeration ? Signed : Class) &&
        Each.Bytes == Bytes && !Each.Fortran && !Each.First)
      return &Each;
  return nullptr;
}

bool supportsOperation(const Datatype &Type, std::string_view Operation) {
  if (isOnlyForAccumulates(Operation))
    return true;
  if (lists("MPI_MAXLOC MPI_MINLOC", Operation) || Type.Class == Record)
    return lists("MPI_MAXLOC MPI_MINLOC", Operation) && Type.Class == Record;
  switch (Type.Class) {
  case Other:
    return lists("MPI_BAND MPI_BOR MPI_BXOR", Operation);
  case Boolean:
    return lists("MPI_LAND MPI_LOR MPI_LXOR", Operation);
  case Real:
    return lists("MPI_MAX MPI_MIN MPI_SUM MPI_PROD", Operation);
  case Complex:
    return lists("MPI_SUM MPI_PROD", Operation);
  default:
    return true;
  }
}

bool isOnlyForAccumulates(std::string_view Operation) {
  return lists("MPI_REPLACE MPI_NO_OP", Operation);
}

bool ignoresOrigin(std::string_view Operation) {
  return Operation == "MPI_NO_OP";
}

} // namespace mpilint::model
