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
