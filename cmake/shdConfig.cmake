# shd::shd is the shared library. find_package(shd COMPONENTS static) adds shd::static, which needs more packages.
include(${CMAKE_CURRENT_LIST_DIR}/shd.cmake)

if("static" IN_LIST shd_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(asmjit CONFIG)
  find_dependency(fmt)
  find_dependency(TBB)
  include(${CMAKE_CURRENT_LIST_DIR}/shd_static.cmake)
  set(shd_static_FOUND TRUE)
endif()
