mpilint_stage(mpilint_model USES none)

# For the tests and the docs; it is not installed.
add_executable(mpilint-print-model print/PrintModel.cpp)
target_link_libraries(mpilint-print-model PRIVATE mpilint_model)
set_target_properties(mpilint-print-model PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
