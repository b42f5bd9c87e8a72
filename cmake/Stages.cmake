# mpilint_stage(NAME USES none|llvm|clang [DIRS dir...] [DEPENDS target...])
#
# A static library of every source file in the given folders. USES says how
# much of LLVM the stage may see, and picks its precompiled header.

function(mpilint_base name)
  add_library(${name} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Precompiled.cpp)
  target_include_directories(${name} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_options(${name} PUBLIC -fno-exceptions)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

set(llvm_headers
  <algorithm> <functional> <map> <optional> <set> <span> <string> <variant> <vector>
  <llvm/ADT/DenseMap.h> <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringMap.h> <llvm/ADT/StringSet.h> <llvm/Support/CommandLine.h>
  <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <llvm/Support/MemoryBuffer.h> <llvm/Support/Path.h>
  <llvm/Support/raw_ostream.h>)
mpilint_base(mpilint_uses_llvm ${llvm_headers})
target_link_libraries(mpilint_uses_llvm PUBLIC LLVM)

mpilint_base(mpilint_uses_clang ${llvm_headers}
  <clang/AST/AST.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/Analysis/CFG.h> <clang/Frontend/CompilerInstance.h>
  <clang/Frontend/FrontendAction.h> <clang/Lex/Preprocessor.h>
  <clang/StaticAnalyzer/Core/BugReporter/BugType.h>
  <clang/StaticAnalyzer/Core/Checker.h>
  <clang/StaticAnalyzer/Core/PathSensitive/CallEvent.h>
  <clang/StaticAnalyzer/Core/PathSensitive/CheckerContext.h>
  <clang/Tooling/Core/Replacement.h> <clang/Tooling/Tooling.h>)
target_link_libraries(mpilint_uses_clang PUBLIC clang-cpp LLVM)

function(mpilint_stage name)
  cmake_parse_arguments(ARG "" "USES" "DIRS;DEPENDS" ${ARGN})
  if(NOT ARG_DIRS)
    set(ARG_DIRS .)
  endif()
  list(TRANSFORM ARG_DIRS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_DIRS})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARG_DEPENDS})
  if(NOT ARG_USES STREQUAL none)
    target_link_libraries(${name} PUBLIC mpilint_uses_${ARG_USES})
    target_precompile_headers(${name} REUSE_FROM mpilint_uses_${ARG_USES})
  endif()
endfunction()

# For a program or plugin. The precompiled header is built as a library's code.
function(mpilint_reuse_clang_header name)
  target_precompile_headers(${name} REUSE_FROM mpilint_uses_clang)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
endfunction()
