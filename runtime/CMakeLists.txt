find_package(TBB REQUIRED)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS *.cpp)
add_library(shd STATIC ${runtime_sources})
add_library(shd::shd ALIAS shd)
target_include_directories(shd PUBLIC include PRIVATE .)
target_compile_definitions(shd PRIVATE SHD_VERSION="${PROJECT_VERSION}")
target_link_libraries(shd PRIVATE shd_compiler shd_jit shd_shaders TBB::tbb)
