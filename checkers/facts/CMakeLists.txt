mpilint_stage(mpilint_facts USES llvm DEPENDS mpilint_model mpilint_report)
mpilint_stage(mpilint_lower USES clang DIRS lower DEPENDS mpilint_facts)
