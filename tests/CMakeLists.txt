find_package(Catch2 REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 6) # so that the cores have something to share

add_library(shd_test_main OBJECT support/main.cpp)
target_include_directories(shd_test_main PUBLIC . ../runtime/include)
target_compile_definitions(shd_test_main PUBLIC SHD_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_link_libraries(shd_test_main PUBLIC Catch2::Catch2 fmt::fmt Threads::Threads)

file(GLOB test_sources CONFIGURE_DEPENDS random/*.cpp support/*.cpp unit/*.cpp)
list(FILTER test_sources EXCLUDE REGEX support/main.cpp)
add_library(shd_test_cases OBJECT ${test_sources})
target_include_directories(shd_test_cases PUBLIC ../runtime ../compiler ../jit)
target_compile_definitions(shd_test_cases PRIVATE SHD_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(shd_test_cases PUBLIC shd_test_main shd::static TBB::tbb)
target_include_directories(shd_test_cases SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
add_executable(shd_tests)
target_link_libraries(shd_tests PRIVATE shd_test_cases shd_test_main)
add_test(NAME units COMMAND shd_tests)

# planted/ writes a faulty copy of one of the library's files here, which the linker takes before the right one.
file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/planted.cpp)
add_executable(shd_planted_tests EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/planted.cpp)
target_link_libraries(shd_planted_tests PRIVATE shd_test_cases shd_test_main)

# These see only what a host does: the public headers and the shared library.
file(GLOB embedding_sources CONFIGURE_DEPENDS embedding/*.cpp)
add_executable(shd_embedding_tests ${embedding_sources})
target_link_libraries(shd_embedding_tests PRIVATE shd_test_main shd::shd)
add_test(NAME embedding COMMAND shd_embedding_tests)

# The tests of the command have OpenCL's loader put this before the driver.
add_library(shd_opencl_layer MODULE opencl/layer.cpp)
target_include_directories(shd_opencl_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})

# Every build compiles these, so that they cannot rot. scripts/fuzz links them with libFuzzer.
if(TARGET shd_media)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
  if(SHD_SANITIZE MATCHES fuzzer)
    add_executable(shd_fuzz ${fuzz_sources})
    target_link_options(shd_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    add_library(shd_fuzz OBJECT ${fuzz_sources})
  endif()
  target_include_directories(shd_fuzz PRIVATE .)
  target_link_libraries(shd_fuzz PRIVATE shd_media)
endif()
