mpilint_stage(mpilint_config USES clang DEPENDS mpilint_lower mpilint_rules clangTidy)

file(GLOB headers CONFIGURE_DEPENDS headers/*.h)
foreach(header ${headers})
  get_filename_component(name ${header} NAME)
  configure_file(${header} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include/${name} COPYONLY)
endforeach()
install(FILES ${headers} DESTINATION lib/mpilint/include)
