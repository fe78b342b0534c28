add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # GCC 12 reports it falsely for "text" + std::string (its bug 105329)
endif()

# The evaluators must round as the generated code does, so the compiler may fuse nothing. The other two
# flags change no result, and let it vectorise them.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

if(SHD_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(SHD_VERIFY_IR)
  add_compile_definitions(SHD_VERIFY_IR)
endif()
if(SHD_SANITIZE)
  add_compile_options(-fsanitize=${SHD_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SHD_SANITIZE})
endif()

# The library's parts are compiled once, for both its static and its shared form.
function(shd_add_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                           VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# A shared object exports only what its map names. It is never unloaded, since oneTBB's threads may be in its code.
function(shd_seal target map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete LINKER:-z,text)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()
