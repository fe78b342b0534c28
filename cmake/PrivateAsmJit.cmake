# shd_asmjit gives AsmJit's headers, and the library takes SHD_ASMJIT_OBJECT or links SHD_ASMJIT_LIBRARY.
#
# A static AsmJit is copied into our library under another namespace, so that a host can have its own. Debian's also
# refers to `stderr` in a way that no shared object can, so the copy gets a variable of ours instead.
find_package(asmjit CONFIG REQUIRED)
add_library(shd_asmjit INTERFACE)
target_link_libraries(shd_asmjit INTERFACE asmjit::asmjit)

get_target_property(kind asmjit::asmjit TYPE)
if(NOT kind STREQUAL "STATIC_LIBRARY")
  set(SHD_ASMJIT_LIBRARY asmjit::asmjit)
  set(SHD_ASMJIT_FLAG -lasmjit)
  return()
endif()

get_target_property(archive asmjit::asmjit LOCATION)
set(SHD_ASMJIT_OBJECT ${CMAKE_CURRENT_BINARY_DIR}/asmjit.o)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
target_compile_definitions(shd_asmjit INTERFACE asmjit=shdjit)

execute_process(COMMAND ${CMAKE_NM} ${archive} OUTPUT_VARIABLE symbols ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "_Z[A-Za-z0-9_]*6asmjit[A-Za-z0-9_]*" names "${symbols}")
list(REMOVE_DUPLICATES names)
set(renamed "stderr shd_asmjit_stderr\n")
set(roots "")
foreach(name IN LISTS names)
  string(REPLACE 6asmjit 6shdjit own ${name})
  string(APPEND renamed "${name} ${own}\n")
  # The constructors of what we use bring in all that it needs, and not AsmJit's own compiler.
  if(name MATCHES "(9Assembler|10CodeHolder|12ErrorHandler|12StringLogger)C1")
    list(APPEND roots -u ${name})
  endif()
endforeach()
file(CONFIGURE OUTPUT asmjit.names CONTENT "@renamed@" @ONLY)
execute_process(COMMAND ${CMAKE_LINKER} -r ${roots} ${archive} -o ${SHD_ASMJIT_OBJECT}.new COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${CMAKE_CURRENT_BINARY_DIR}/asmjit.names
                        ${SHD_ASMJIT_OBJECT}.new COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${SHD_ASMJIT_OBJECT}.new ${SHD_ASMJIT_OBJECT} ONLY_IF_DIFFERENT)
