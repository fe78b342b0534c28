find_path(OpenCL_INCLUDE_DIR CL/cl.h REQUIRED DOC "The folder of Khronos' headers. The library is loaded at run time")

shd_add_part(jit backend.h cache.h job.h job.cpp host_memory.cpp SEES ir)
shd_add_part(interp interp SEES jit)
shd_add_part(cpu cpu SEES jit)
shd_add_part(x86 x86 SEES cpu)
shd_add_part(arm64 arm64 SEES cpu)
shd_add_part(opencl opencl SEES jit)
shd_add_part(backends backends.cpp SEES interp x86 arm64 opencl)

foreach(part cpu x86 arm64)
  target_link_libraries(shd_${part} PRIVATE shd_asmjit)
endforeach()
target_include_directories(shd_opencl_headers SYSTEM INTERFACE ${OpenCL_INCLUDE_DIR})
