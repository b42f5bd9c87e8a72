mpilint_stage(mpilint_ranks USES llvm DEPENDS mpilint_engine)
