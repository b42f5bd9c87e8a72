mpilint_stage(mpilint_ownership USES llvm DIRS . proof DEPENDS mpilint_link)
