# The installed tree and the Debian package. The tree has the layout of the
# build folder and each program finds the rest from its own place, so it can be
# moved. LLVM is not part of it, and must stay where it is.

include(CMakePackageConfigHelpers)

foreach(folder driver tidy)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|MODULE_LIBRARY")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} RUNTIME DESTINATION bin LIBRARY DESTINATION lib/mpilint)
    endif()
  endforeach()
endforeach()

set(package ${PROJECT_BINARY_DIR}/lib/cmake/mpilint)
configure_file(${CMAKE_CURRENT_LIST_DIR}/mpilintConfig.cmake
               ${package}/mpilintConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/mpilintConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/mpilint)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/mpilint)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "mpilint")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "linter for MPI programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Names the line of each deadlock, mismatched collective, misused buffer, lost
message and leaked handle, in the source or at run time, and inserts the missing
frees.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no ELF header shows: clang-tidy, scan-build, Clang's own headers, and
# the libdw that the shims load when they report.
set(llvm ${LLVM_VERSION_MAJOR})
# dpkg-shlibdeps also misses libLLVM, which it finds through a link.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm${llvm}, clang-tidy-${llvm}, clang-tools-${llvm}, libclang-common-${llvm}-dev, libdw1, perl")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenmpi-dev | libmpich-dev")
include(CPack)
