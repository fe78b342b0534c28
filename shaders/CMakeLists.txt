# Builds the library's text into the binary, as rows of {"name", "source"}.
file(GLOB_RECURSE shader_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.fx *.fxh *.hlsli)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shader_files})
set(rows "")
foreach(name IN LISTS shader_files)
  file(READ ${name} source)
  string(APPEND rows "{\"${name}\", R\"hlsl(${source})hlsl\"},\n")
endforeach()
file(CONFIGURE OUTPUT shader_files.inc CONTENT "@rows@" @ONLY)

add_library(shd_shaders INTERFACE)
target_include_directories(shd_shaders INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
