mpilint_stage(mpilint_config USES clang DEPENDS mpilint_program clangTidy)
