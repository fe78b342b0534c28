# This is also a project of its own, which finds an installed shd.
cmake_minimum_required(VERSION 3.21)
project(shd_samples LANGUAGES C CXX)

if(NOT TARGET shd::shd)
  find_package(shd 0.1 REQUIRED)
endif()

foreach(source filter.cpp filter_in_c.c hot_reload.cpp particles.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE shd::shd)
endforeach()
