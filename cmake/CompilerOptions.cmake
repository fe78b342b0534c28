add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # GCC 12 reports it falsely for "text" + std::string (its bug 105329)
endif()

# The evaluators must round as the generated code does, so the compiler may fuse nothing. The other two
# flags change no result, and let it vectorise them.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

add_compile_options(-fsigned-char) # as on x86, so that text and files are read alike everywhere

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

# shd_add_part(NAME FOLDER_OR_FILE... [SEES PART...]) makes one part of the library, which is compiled once for both
# the static and the shared form. Others see its headers through links in a folder that holds nothing else, so a part
# that includes what it does not name after SEES does not build.
function(shd_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" SEES)
  set(links ${CMAKE_CURRENT_BINARY_DIR}/seen/${name})
  file(MAKE_DIRECTORY ${links})
  set(patterns "")
  foreach(path IN LISTS part_UNPARSED_ARGUMENTS)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${path} ${links}/${path} SYMBOLIC)
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${path})
      string(APPEND path "/*.cpp")
    endif()
    list(APPEND patterns ${path})
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(TRANSFORM part_SEES REPLACE ".+" "shd_\\0_headers")

  add_library(shd_${name}_headers INTERFACE)
  target_include_directories(shd_${name}_headers INTERFACE ${links})
  target_link_libraries(shd_${name}_headers INTERFACE ${part_SEES} fmt::fmt)
  add_library(shd_${name} OBJECT ${sources})
  target_link_libraries(shd_${name} PRIVATE shd_${name}_headers)
  set_target_properties(shd_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                               VISIBILITY_INLINES_HIDDEN ON)
  set_property(GLOBAL APPEND PROPERTY SHD_PARTS shd_${name})
endfunction()

# A shared object exports only what its map names. It is never unloaded, since oneTBB's threads may be in its code.
function(shd_seal target map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete LINKER:-z,text)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()
