# Built only when asked for. Each peer is in it if its library is found.
find_package(CLI11 REQUIRED)
add_executable(shd_bench EXCLUDE_FROM_ALL main.cpp report.cpp stock_stb.cpp timing.cpp variations.cpp work.cpp peers/cpp.cpp)
target_include_directories(shd_bench PRIVATE .)
target_compile_definitions(shd_bench PRIVATE SHD_SAMPLE_PICTURE="${PROJECT_SOURCE_DIR}/samples/balloons.png"
                                             SHD_COMMAND="$<TARGET_FILE:shdc>")
target_include_directories(shd_bench SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
add_dependencies(shd_bench shdc)
target_link_libraries(shd_bench PRIVATE shd_media CLI11::CLI11)
set_source_files_properties(peers/cpp.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-mprefer-vector-width=512;-ffast-math;-ffp-contract=fast")

function(add_peer name header folder)
  find_path(${name}_headers ${header} PATH_SUFFIXES ${folder})
  if(${name}_headers)
    target_sources(shd_bench PRIVATE peers/${name}.cpp)
    target_include_directories(shd_bench SYSTEM PRIVATE ${${name}_headers})
    target_link_libraries(shd_bench PRIVATE ${ARGN})
  endif()
endfunction()

add_peer(halide Halide.h halide14 Halide14)
add_peer(libyuv libyuv.h "" yuv)
add_peer(opencv opencv2/imgproc.hpp opencv4 opencv_imgproc opencv_core)
add_peer(ffmpeg libavfilter/avfilter.h "" avfilter avutil)
add_peer(llvmpipe GL/osmesa.h "" OSMesa)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(shd_bench_opencl EXCLUDE_FROM_ALL opencl/main.cpp opencl/peer.cpp timing.cpp)
  target_include_directories(shd_bench_opencl PRIVATE .)
  target_link_libraries(shd_bench_opencl PRIVATE shd_media CLI11::CLI11 OpenCL::OpenCL)
endif()
