cmake_minimum_required(VERSION 3.21)
project(shd VERSION 0.1.0 DESCRIPTION "HLSL pixel shaders as picture filters on the CPU" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(SHD_WITH_FFMPEG "Read and write video containers, if FFmpeg is found" ON)
option(SHD_BUILD_TESTS "Build the tests, which need Catch2" OFF)
option(SHD_WARNINGS_AS_ERRORS "Treat the compiler's warnings as errors" OFF)
option(SHD_VERIFY_IR "Verify the IR after every pass" OFF)
set(SHD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(cmake/CompilerOptions.cmake)

find_package(fmt REQUIRED)

add_subdirectory(compiler)
add_subdirectory(jit)
add_subdirectory(shaders)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(bench)

if(SHD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
