mpilint_stage(mpilint_program USES llvm DIRS . ownership messages info
              DEPENDS mpilint_facts)
