find_package(asmjit CONFIG REQUIRED)
find_path(OpenCL_INCLUDE_DIR CL/cl.h REQUIRED DOC "The folder of Khronos' headers. The library is loaded at run time")

file(GLOB jit_sources CONFIGURE_DEPENDS opencl/*.cpp x86/*.cpp)
shd_add_part(shd_jit ${jit_sources})
target_include_directories(shd_jit PUBLIC .)
target_include_directories(shd_jit SYSTEM PUBLIC ${OpenCL_INCLUDE_DIR})
target_link_libraries(shd_jit PUBLIC shd_ir PRIVATE asmjit::asmjit)
