# The parts of the shim that need no MPI. Like the shim, they never see LLVM.
if(NOT TARGET mpilint_census)
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
add_executable(mpilint-runtime-tests ${tests})
set_target_properties(mpilint-runtime-tests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mpilint-runtime-tests PRIVATE mpilint_census GTest::gtest_main)
add_test(NAME runtime COMMAND mpilint-runtime-tests
         --gtest_output=xml:${PROJECT_BINARY_DIR}/test/runtime.junit.xml)

# Built on request, with Clang: mpilint-fuzz-options, mpilint-fuzz-suppressions.
foreach(reader Options Suppressions)
  string(TOLOWER mpilint-fuzz-${reader} target)
  set(census ${PROJECT_SOURCE_DIR}/runtime/census)
  add_executable(${target} EXCLUDE_FROM_ALL Fuzz${reader}.cpp
                 ${census}/${reader}.cpp ${census}/Census.cpp)
  set_target_properties(${target} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -O1 -g ${sanitize})
  target_link_options(${target} PRIVATE ${sanitize})
endforeach()
