find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)

set(modules lib/shd)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${modules})

file(GLOB media_sources CONFIGURE_DEPENDS media/*.cpp)
add_library(shd_media STATIC ${media_sources})
target_include_directories(shd_media PUBLIC .)
target_include_directories(shd_media SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_compile_definitions(shd_media PRIVATE SHD_MODULES="../${modules}")
target_link_libraries(shd_media PUBLIC shd::static fmt::fmt PRIVATE PkgConfig::deflate ${CMAKE_DL_LIBS})

file(GLOB shdc_sources CONFIGURE_DEPENDS shdc/*.cpp)
add_executable(shdc ${shdc_sources})
target_link_libraries(shdc PRIVATE shd_media CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(shdc PROPERTIES ENABLE_EXPORTS ON) # modules call back into the command
install(TARGETS shdc DESTINATION bin)
install(FILES shdc/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME shdc)

add_custom_command(OUTPUT shdc.1 DEPENDS shdc shdc/manual.cmake shdc/manual.in VERBATIM
                   COMMAND ${CMAKE_COMMAND} -Dshdc=$<TARGET_FILE:shdc> -P ${CMAKE_CURRENT_SOURCE_DIR}/shdc/manual.cmake)
add_custom_target(shd_manual ALL DEPENDS shdc.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shdc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

function(shd_add_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(shd_${name} MODULE ${sources})
  target_include_directories(shd_${name} PRIVATE . ../runtime/include)
  set_target_properties(shd_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  add_dependencies(shdc shd_${name})
  install(TARGETS shd_${name} DESTINATION ${modules})
endfunction()

find_path(frei0r_headers frei0r.h)
if(frei0r_headers)
  shd_add_module(frei0r frei0r/*.cpp)
  target_link_libraries(shd_frei0r PRIVATE shd::static fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  target_include_directories(shd_frei0r SYSTEM PRIVATE ${frei0r_headers})
  shd_seal(shd_frei0r ${CMAKE_CURRENT_SOURCE_DIR}/frei0r/exports.map)
endif()

pkg_check_modules(records REQUIRED IMPORTED_TARGET exiv2 lcms2)
shd_add_module(records media/records/*.cpp)
target_link_libraries(shd_records PRIVATE fmt::fmt PkgConfig::records)

pkg_check_modules(codecs IMPORTED_TARGET vips-cpp>=8.14 libtiff-4>=4.5 libwebp libwebpmux cgif imagequant libavif
                  libheif OpenEXR)
if(codecs_FOUND)
  shd_add_module(codecs media/codecs/*.cpp)
  target_link_libraries(shd_codecs PRIVATE fmt::fmt PkgConfig::codecs)
endif()

if(SHD_WITH_FFMPEG)
  pkg_check_modules(ffmpeg IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libavfilter libswscale)
endif()
if(SHD_WITH_FFMPEG AND ffmpeg_FOUND)
  shd_add_module(ffmpeg media/ffmpeg/*.cpp)
  target_link_libraries(shd_ffmpeg PRIVATE fmt::fmt PkgConfig::ffmpeg)
endif()

pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib)
find_path(SHD_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror DOC "The folder of CodeMirror 5")
if(httplib_FOUND AND SHD_CODEMIRROR)
  shd_add_module(editor editor/*.cpp)
  target_link_libraries(shd_editor PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::httplib)
  target_compile_definitions(shd_editor PRIVATE SHD_CODEMIRROR="${SHD_CODEMIRROR}")
  file(GLOB page CONFIGURE_DEPENDS editor/page/* ../samples/balloons.png)
  add_custom_target(shd_editor_page VERBATIM
                    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/editor
                    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${page} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/editor)
  add_dependencies(shd_editor shd_editor_page)
  install(FILES ${page} DESTINATION ${modules}/editor)
endif()
