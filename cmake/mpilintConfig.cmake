# What find_package(mpilint) gives a project:
#
#   mpilint-check                   a target that checks the whole project, with
#                                   any options in MPILINT_CHECK_OPTIONS
#   mpilint_run_tests_under_shim()  puts `mpilint run` into MPIEXEC_PREFLAGS
#   mpilint_EXECUTABLE, mpilint_TIDY, mpilint_PLUGIN

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(mpilint_FOUND FALSE)
  set(mpilint_NOT_FOUND_MESSAGE "mpilint needs CMake 3.20 or later")
  return()
endif()

get_filename_component(_mpilint_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_mpilint_prefix "${_mpilint_prefix}/../../.." ABSOLUTE)
set(mpilint_EXECUTABLE "${_mpilint_prefix}/bin/mpilint")
set(mpilint_TIDY "${_mpilint_prefix}/bin/mpilint-tidy")
set(mpilint_PLUGIN "${_mpilint_prefix}/lib/mpilint/mpilint-plugin.so")
unset(_mpilint_prefix)

# Call it after find_package(MPI) and before add_test. Its arguments go to
# `mpilint run`. A test then fails if the shim finds anything.
macro(mpilint_run_tests_under_shim)
  list(APPEND MPIEXEC_PREFLAGS "${mpilint_EXECUTABLE}" run --exit-code=1 ${ARGN})
endmacro()

# The check reads compile_commands.json, which must also list the targets that
# were added before find_package.
function(_mpilint_export_compile_commands directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _mpilint_export_compile_commands("${child}")
  endforeach()
endfunction()

if(NOT TARGET mpilint-check)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
                 CALL _mpilint_export_compile_commands "${CMAKE_SOURCE_DIR}")
  add_custom_target(mpilint-check
    COMMAND "${mpilint_EXECUTABLE}" check -p "${CMAKE_BINARY_DIR}" ${MPILINT_CHECK_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endif()
