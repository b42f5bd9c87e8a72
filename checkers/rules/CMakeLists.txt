mpilint_stage(mpilint_rules USES llvm DIRS . hints messages
              DEPENDS mpilint_ownership mpilint_ranks)
