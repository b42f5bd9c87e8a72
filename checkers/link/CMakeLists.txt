mpilint_stage(mpilint_link USES llvm DEPENDS mpilint_facts)
