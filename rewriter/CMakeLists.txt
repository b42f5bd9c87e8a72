mpilint_stage(mpilint_rewriter USES clang DIRS . proof edit owners unseen
              DEPENDS mpilint_lower mpilint_ownership)
