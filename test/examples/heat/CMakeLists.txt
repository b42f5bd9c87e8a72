cmake_minimum_required(VERSION 3.20)
project(heat LANGUAGES C)

find_package(MPI REQUIRED)
add_executable(heat src/main.c src/grid.c src/checkpoint.c)
target_link_libraries(heat PRIVATE MPI::MPI_C)

# Adds the target mpilint-check.
find_package(mpilint QUIET)
if(mpilint_FOUND)
  mpilint_run_tests_under_shim()
endif()

enable_testing()
add_test(NAME heat COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
         ${MPIEXEC_PREFLAGS} $<TARGET_FILE:heat>)
