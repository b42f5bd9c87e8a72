mpilint_stage(mpilint_engine USES llvm DEPENDS mpilint_link)
