mpilint_stage(mpilint_report USES llvm DEPENDS mpilint_model)
