# Subcommands register themselves, so their files link as objects.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mpilint ${sources})
target_link_libraries(mpilint PRIVATE mpilint_path mpilint_rewriter)
target_precompile_headers(mpilint REUSE_FROM mpilint_uses_clang)
# The precompiled header is built as a library's code.
set_target_properties(mpilint PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(mpilint PRIVATE -fPIC)

configure_file(BuildInfo.h.in BuildInfo.h @ONLY)
target_include_directories(mpilint PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
