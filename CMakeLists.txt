cmake_minimum_required(VERSION 3.20)
project(mpilint VERSION 0.2.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Toolchain)
include(Stages)
include(MpiLibraries)

foreach(stage checkers/model checkers/report checkers/facts checkers/link
              checkers/engine checkers/ownership checkers/ranks checkers/rules
              checkers/config checkers/path rewriter tidy runtime driver)
  add_subdirectory(${stage})
endforeach()

include(Install)

option(MPILINT_TESTS "Build the tests" ON)
if(MPILINT_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
