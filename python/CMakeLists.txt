set(SHD_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python module goes, within the prefix")

set(package ${PROJECT_BINARY_DIR}/${SHD_PYTHON_DIR}/shd)
file(GLOB python_files CONFIGURE_DEPENDS shd/*.py shd/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS python_files)
  configure_file(${file} ${package}/ COPYONLY)
endforeach()

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_PREFIX}/${SHD_PYTHON_DIR}/shd ${CMAKE_INSTALL_FULL_LIBDIR})
file(CONFIGURE OUTPUT ${package}/library_path CONTENT "${libraries}/libshd.so.0")
install(FILES ${python_files} ${package}/library_path DESTINATION ${SHD_PYTHON_DIR}/shd)
