#include "checkers/model/Libraries.h"

#include "checkers/model/Text.h"

namespace mpilint::model {
namespace {

using enum Pointees;

constexpr Row<LibraryFunction> Functions[] = {
    // HDF5 keeps duplicates, and hands out duplicates.
    {{Borrowed, true}, "H5Pset_fapl_mpio H5Pset_mpi_params"},
    {{Created}, "H5Pget_fapl_mpio H5Pget_mpi_params"},
    // PnetCDF.
    {{Borrowed, true}, "ncmpi_create ncmpi_open ncmpi_delete"},
    {{Created}, "ncmpi_inq_file_info ncmpi_get_file_info"},
    // netCDF passes the info to one of those two.
    {{Borrowed, true}, "nc_create_par nc_open_par"},
    // PETSc keeps a communicator of its own as an attribute of the user's.
    {{Lent},
     "PetscObjectGetComm PetscCommDuplicate PetscCommGetComm "
     "PetscDataTypeToMPIDataType PetscShmCommGetMpiShmComm"},
    {{Taken}, "PetscCommDestroy PetscCommRestoreComm"},
};

constexpr Row<LibraryFunction> Prefixes[] = {
    {{Borrowed},
     "ncmpi_put_ ncmpi_get_ ncmpi_iput_ ncmpi_iget_ ncmpi_bput_ "
     "ncmpi_mput_ ncmpi_mget_"},
    // ParMETIS takes the address of the communicator, as Fortran would.
    {{Borrowed}, "ParMETIS_V3_ ParMETIS_V32_"},
    {{Taken},
     "PetscSF PetscPrintf PetscSynchronized PetscViewer VecCreate "
     "MatCreate KSPCreate PCCreate SNESCreate TSCreate DMCreate "
     "DMDACreate DMPlexCreate ISCreate"},
};

} // namespace

std::optional<LibraryFunction> findLibraryFunction(std::string_view Name) {
  if (std::optional<LibraryFunction> Exact = valueOf(Functions, Name))
    return Exact;
  for (const Row<LibraryFunction> &Each : Prefixes)
    for (std::string_view Prefix : split(Each.Names, ' '))
      if (Name.starts_with(Prefix))
        return Each.Value;
  return std::nullopt;
}

} // namespace mpilint::model
