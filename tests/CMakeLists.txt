find_package(Catch2 2 REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(shd_tests ${test_sources})
target_include_directories(shd_tests PRIVATE . ../runtime)
target_compile_definitions(shd_tests PRIVATE SHD_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(shd_tests PRIVATE shd shd_compiler shd_jit TBB::tbb Catch2::Catch2)
add_test(NAME units COMMAND shd_tests)
