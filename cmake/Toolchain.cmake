# Finds LLVM and Clang, and sets the flags that every target shares.

set(MPILINT_LLVM_VERSION 19 CACHE STRING "Major version of LLVM to build against")
option(MPILINT_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mpilint)

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${MPILINT_LLVM_VERSION})
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})
message(STATUS "Building against LLVM ${LLVM_PACKAGE_VERSION}")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# libstdc++ 12 implements std::stable_sort with a function that it deprecates.
add_compile_options(-Wno-deprecated-declarations)
if(MPILINT_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Without a timestamp in it, ccache can reuse a precompiled header.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
