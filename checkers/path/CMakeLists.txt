mpilint_stage(mpilint_path USES clang DIRS . explore
              DEPENDS mpilint_lower mpilint_ownership)
