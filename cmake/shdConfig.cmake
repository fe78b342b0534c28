# shd::shd is the shared library. find_package(shd COMPONENTS static) adds shd::static, which needs more packages.
include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/shd.cmake)

foreach(shd_component IN LISTS shd_FIND_COMPONENTS)
  if(shd_component STREQUAL "static")
    find_package(asmjit CONFIG QUIET) # needed only where it is a shared library
    find_dependency(fmt)
    find_dependency(TBB)
    include(${CMAKE_CURRENT_LIST_DIR}/shd_static.cmake)
    set(shd_static_FOUND TRUE)
  elseif(shd_FIND_REQUIRED_${shd_component})
    set(shd_FOUND FALSE)
    set(shd_NOT_FOUND_MESSAGE "shd has no component '${shd_component}'")
  endif()
endforeach()
