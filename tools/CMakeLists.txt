find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libdeflate libexif)

set(ffmpeg_module ../lib/shd/ffmpeg.so) # from the folder of the command

file(GLOB media_sources CONFIGURE_DEPENDS media/*.cpp)
add_library(shd_media STATIC ${media_sources})
target_include_directories(shd_media PUBLIC .)
target_include_directories(shd_media SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_compile_definitions(shd_media PRIVATE SHD_FFMPEG_MODULE="${ffmpeg_module}")
target_link_libraries(shd_media PUBLIC shd::shd fmt::fmt PRIVATE PkgConfig::codecs ${CMAKE_DL_LIBS})

file(GLOB shdc_sources CONFIGURE_DEPENDS shdc/*.cpp)
add_executable(shdc ${shdc_sources})
target_link_libraries(shdc PRIVATE shd_media CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

if(SHD_WITH_FFMPEG)
  pkg_check_modules(ffmpeg IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswscale libswresample)
endif()
if(SHD_WITH_FFMPEG AND ffmpeg_FOUND)
  # The module calls back into the command for files and formats.
  set_target_properties(shdc PROPERTIES ENABLE_EXPORTS ON)
  file(GLOB ffmpeg_sources CONFIGURE_DEPENDS media/ffmpeg/*.cpp)
  add_library(shd_ffmpeg MODULE ${ffmpeg_sources})
  target_include_directories(shd_ffmpeg PRIVATE . ../runtime/include)
  target_link_libraries(shd_ffmpeg PRIVATE fmt::fmt PkgConfig::ffmpeg)
  set_target_properties(shd_ffmpeg PROPERTIES PREFIX "" OUTPUT_NAME ffmpeg
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/shd)
  add_dependencies(shdc shd_ffmpeg)
endif()
