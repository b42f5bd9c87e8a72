# What needs no compiler is a library, so that it can be fuzzed.
mpilint_stage(mpilint_store USES clang DIRS store DEPENDS mpilint_config)
mpilint_stage(mpilint_hang USES llvm DIRS hang DEPENDS mpilint_report)

# Each page of docs/rules becomes PAGE("handle-leak", "\x23\x20...").
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(embedded "")
foreach(page ${pages})
  get_filename_component(rule ${page} NAME_WE)
  file(READ ${page} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND embedded "PAGE(\"${rule}\", \"${bytes}\")\n")
endforeach()
file(GENERATE OUTPUT RulePages.inc CONTENT "${embedded}")
configure_file(BuildInfo.h.in BuildInfo.h @ONLY)

# Subcommands register themselves, so their files link as objects.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpilint ${sources})
target_include_directories(mpilint PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mpilint PRIVATE mpilint_path mpilint_rewriter mpilint_store
                      mpilint_hang)
mpilint_reuse_clang_header(mpilint)
