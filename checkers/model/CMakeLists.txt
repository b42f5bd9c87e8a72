mpilint_stage(mpilint_model USES none)
