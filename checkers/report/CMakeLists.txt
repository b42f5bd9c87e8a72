mpilint_stage(mpilint_report USES llvm DEPENDS mpilint_model)

# The files of page/ become one string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             page/page.html page/page.css page/page.js)
file(READ page/page.css style)
file(READ page/page.js script)
file(READ page/page.html page)
file(CONFIGURE OUTPUT Page.inc CONTENT "constexpr char Page[] = R\"page(${page})page\";\n" @ONLY)
target_include_directories(mpilint_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
