# The IR is a library of its own, seen through a folder that holds nothing else, so that the JIT cannot
# include the rest of the compiler.
file(GLOB ir_sources CONFIGURE_DEPENDS ir/*.cpp)
shd_add_part(shd_ir ${ir_sources})
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ir_only)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ir ${CMAKE_CURRENT_BINARY_DIR}/ir_only/ir SYMBOLIC)
target_include_directories(shd_ir PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/ir_only)
target_link_libraries(shd_ir PUBLIC fmt::fmt)

file(GLOB compiler_sources CONFIGURE_DEPENDS *.cpp syntax/*.cpp semantics/*.cpp passes/*.cpp)
shd_add_part(shd_compiler ${compiler_sources})
target_include_directories(shd_compiler PUBLIC .)
target_link_libraries(shd_compiler PUBLIC shd_ir)
