find_package(asmjit CONFIG REQUIRED)

file(GLOB jit_sources CONFIGURE_DEPENDS opencl/*.cpp x86/*.cpp)
shd_add_part(shd_jit ${jit_sources})
target_include_directories(shd_jit PUBLIC .)
target_link_libraries(shd_jit PUBLIC shd_ir PRIVATE asmjit::asmjit)
