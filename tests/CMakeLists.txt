find_package(Catch2 2 REQUIRED)
find_package(Threads REQUIRED)

add_library(shd_test_main OBJECT support/main.cpp)
target_include_directories(shd_test_main PUBLIC . ../runtime/include)
target_link_libraries(shd_test_main PUBLIC Catch2::Catch2 fmt::fmt Threads::Threads)

file(GLOB test_sources CONFIGURE_DEPENDS random/*.cpp support/*.cpp unit/*.cpp)
list(FILTER test_sources EXCLUDE REGEX support/main.cpp)
add_executable(shd_tests ${test_sources})
target_include_directories(shd_tests PRIVATE ../runtime ../compiler ../jit)
target_compile_definitions(shd_tests PRIVATE SHD_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(shd_tests PRIVATE shd_test_main shd::static)
add_test(NAME units COMMAND shd_tests)

# These see only what a host does: the public headers and the shared library.
file(GLOB embedding_sources CONFIGURE_DEPENDS embedding/*.cpp)
add_executable(shd_embedding_tests ${embedding_sources})
target_link_libraries(shd_embedding_tests PRIVATE shd_test_main shd::shd)
add_test(NAME embedding COMMAND shd_embedding_tests)
