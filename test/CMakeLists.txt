find_package(GTest REQUIRED)
# The system's Python is the one that has the mpi4py and jsonschema packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(MPILINT_LIT NAMES lit lit.py REQUIRED NO_DEFAULT_PATH
             PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(mpilint-unit-tests ${unit_tests} ../driver/Workers.cpp)
set_target_properties(mpilint-unit-tests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mpilint-unit-tests PRIVATE mpilint_store GTest::gtest_main)
mpilint_reuse_clang_header(mpilint-unit-tests)
add_test(NAME unit COMMAND mpilint-unit-tests --gtest_output=xml:unit.junit.xml)

# Every lit test runs once with each MPI library.
foreach(library ${MPILINT_MPI_LIBRARIES})
  foreach(tool MPICC MPICXX MPIFORT MPIEXEC)
    set(${tool} ${MPILINT_${library}_${tool}})
  endforeach()
  list(JOIN MPILINT_${library}_INCLUDE_FLAGS " " MPI_FLAGS)
  configure_file(lit/lit.site.cfg.in ${library}/lit.site.cfg @ONLY)
  add_test(NAME lit-${library} COMMAND Python3::Interpreter ${MPILINT_LIT} -sv
           --xunit-xml-output=${library}.junit.xml ${CMAKE_CURRENT_BINARY_DIR}/${library})
endforeach()

add_subdirectory(fuzz)
add_subdirectory(runtime)

# Keeps the project's own lint settings away from the files that tests write.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/.clang-tidy "Checks: ''\n")
