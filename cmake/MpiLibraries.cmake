# Finds the installed MPI libraries. None is needed to build the analyzer.
#
# MPILINT_MPI_LIBRARIES lists those found, of mpich and openmpi. For each,
# MPILINT_<name>_{MPICC,MPICXX,MPIFORT,MPIEXEC} are its tools and
# MPILINT_<name>_{INCLUDE_FLAGS,LINK_FLAGS} what its mpicc adds.

# Outside Debian the tools have plain names. Only Open MPI's know --showme.
find_program(MPILINT_PLAIN_MPICC mpicc)
if(MPILINT_PLAIN_MPICC)
  execute_process(COMMAND ${MPILINT_PLAIN_MPICC} --showme:version
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(plain_library openmpi)
  else()
    set(plain_library mpich)
  endif()
endif()

function(mpilint_find_mpi name)
  foreach(tool mpicc mpicxx mpifort mpiexec)
    string(TOUPPER ${tool} key)
    set(names ${tool}.${name})
    if(name STREQUAL plain_library)
      list(APPEND names ${tool})
    endif()
    find_program(MPILINT_${name}_${key} NAMES ${names})
  endforeach()
  if(NOT MPILINT_${name}_MPICC)
    return()
  endif()
  execute_process(COMMAND ${MPILINT_${name}_MPICC} -show
                  OUTPUT_VARIABLE command COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(includes UNIX_COMMAND "${command}")
  set(links ${includes})
  list(FILTER includes INCLUDE REGEX "^-I")
  list(FILTER links INCLUDE REGEX "^-[Ll]")
  set(MPILINT_${name}_INCLUDE_FLAGS ${includes} PARENT_SCOPE)
  set(MPILINT_${name}_LINK_FLAGS ${links} PARENT_SCOPE)
  set(MPILINT_MPI_LIBRARIES ${MPILINT_MPI_LIBRARIES} ${name} PARENT_SCOPE)
endfunction()

mpilint_find_mpi(mpich)
mpilint_find_mpi(openmpi)
message(STATUS "MPI libraries: ${MPILINT_MPI_LIBRARIES}")
