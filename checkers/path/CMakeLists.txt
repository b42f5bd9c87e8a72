mpilint_stage(mpilint_path USES clang DEPENDS mpilint_lower mpilint_program)
