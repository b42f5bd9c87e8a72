# The checks register themselves, so their files link as objects.
add_library(mpilint_tidy OBJECT Checks.cpp FileAnalysis.cpp HostBuild.cpp MpiHeader.cpp)
target_link_libraries(mpilint_tidy PUBLIC mpilint_config mpilint_path mpilint_rewriter)
target_precompile_headers(mpilint_tidy REUSE_FROM mpilint_uses_clang)

function(mpilint_front_door name)
  mpilint_reuse_clang_header(${name})
  set_target_properties(${name} PROPERTIES PREFIX "" DEFINE_SYMBOL "")
endfunction()

add_library(mpilint-plugin MODULE plugin/AnalyzerChecker.cpp plugin/SetUp.cpp)
mpilint_front_door(mpilint-plugin)
target_link_libraries(mpilint-plugin PRIVATE mpilint_tidy)
target_link_options(mpilint-plugin PRIVATE LINKER:--no-undefined)

add_library(mpilint-scan-build MODULE tools/ScanBuildPreload.c)
set_target_properties(mpilint-scan-build PROPERTIES PREFIX "")

add_executable(mpilint-tidy tools/Tidy.cpp EditorCommand.cpp MpiHeader.cpp)
mpilint_front_door(mpilint-tidy)
target_link_libraries(mpilint-tidy PRIVATE mpilint_config)
target_compile_definitions(mpilint-tidy PRIVATE
                           MPILINT_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(mpilint-tidy mpilint-plugin)

# Not every LLVM installation has clangd's libraries.
find_library(MPILINT_CLANGD_MAIN clangdMain PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
if(NOT MPILINT_CLANGD_MAIN OR NOT TARGET clangDaemon)
  message(WARNING "This LLVM has no libclangdMain.a, so mpilint-clangd is not built")
  return()
endif()

add_executable(mpilint-clangd tools/Clangd.cpp tools/HeaderBodies.cpp EditorCommand.cpp)
mpilint_front_door(mpilint-clangd)
target_link_libraries(mpilint-clangd PRIVATE
  mpilint_tidy ${MPILINT_CLANGD_MAIN}
  -Wl,--whole-archive ${LLVM_LIBRARY_DIR}/libclangDaemonTweaks.a -Wl,--no-whole-archive
  clangDaemon)
target_compile_definitions(mpilint-clangd PRIVATE
  MPILINT_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

function(mpilint_wrap_in_clangd name symbol)
  target_compile_definitions(mpilint-clangd PRIVATE MPILINT_${name}="${symbol}")
  target_link_options(mpilint-clangd PRIVATE LINKER:--wrap=${symbol})
endfunction()

mpilint_wrap_in_clangd(CREATE_INVOCATION
  _ZN5clang16createInvocationEN4llvm8ArrayRefIPKcEENS_23CreateInvocationOptionsE)
mpilint_wrap_in_clangd(IS_FAST_CHECK _ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE)
mpilint_wrap_in_clangd(TIDY_OPTIONS
  _ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_)
