include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shd)
foreach(library shd shd_static)
  install(TARGETS ${library} EXPORT ${library} LIBRARY COMPONENT library NAMELINK_COMPONENT development
          ARCHIVE COMPONENT development)
  install(EXPORT ${library} NAMESPACE shd:: DESTINATION ${package_folder} COMPONENT development)
endforeach()
write_basic_package_version_file(shdConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/shdConfig.cmake ${PROJECT_BINARY_DIR}/shdConfigVersion.cmake DESTINATION ${package_folder}
        COMPONENT development)
install(DIRECTORY runtime/include/ TYPE INCLUDE COMPONENT development)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs samples TYPE DOC PATTERN __pycache__ EXCLUDE)

# Its paths are relative, so an installation can be moved or unpacked anywhere.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/shd.pc.in shd.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The shd project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEB_COMPONENT_INSTALL ON)

# Only the command's package needs FFmpeg and the libraries for files.
macro(add_package component name description)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${component}_DESCRIPTION "${description}")
  set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "${ARGN}")
endmacro()
set(same_library "libshd0 (= ${PROJECT_VERSION})")
add_package(LIBRARY libshd0 "The shared library.")
add_package(DEVELOPMENT libshd-dev "The headers for C++ and C, and the static library." "${same_library}")
add_package(PYTHON python3-shd "The Python module." "${same_library}, python3-numpy")
add_package(COMMAND shd "The command shdc, with its editor and the manual." libjs-codemirror)
set(CPACK_DEBIAN_COMMAND_PACKAGE_RECOMMENDS xdg-utils)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS "libfmt-dev, libtbb-dev") # to link the static library
foreach(component LIBRARY DEVELOPMENT PYTHON) # version 0.1 had their files in one package
  set(CPACK_DEBIAN_${component}_PACKAGE_REPLACES "shd (<< 0.2)")
  set(CPACK_DEBIAN_${component}_PACKAGE_BREAKS "shd (<< 0.2)")
endforeach()
include(CPack)
