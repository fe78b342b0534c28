# Writes shdc.1, whose options are those of each command's --help.
function(help_of result)
  execute_process(COMMAND ${shdc} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "\n   +" "  " text "${text}") # joins an option to its description
  string(REPLACE "-" "\\-" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Rows of a term and its meaning become tagged paragraphs.
function(rows_after heading text result)
  string(REGEX REPLACE ".*\n${heading}:\n(([^\n]+\n)*).*" "\n\\1" text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n\\\\&" text "${text}")
  string(STRIP "${text}" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(version --version)
string(STRIP "${version}" version)
help_of(help --help)
rows_after(Subcommands "${help}" commands)

# An option is listed under the first command that has it.
foreach(command check run dump bench edit frei0r)
  help_of(help ${command} --help)
  string(REGEX REPLACE " (Excludes: [^ \n]+|REQUIRED|\\.\\.\\.)" "  " help "${help}")
  string(REPLACE ";" "<semicolon>" help "${help}")
  string(REGEX MATCHALL "\n  \\\\-[^\n]+" rows "${help}")
  list(REMOVE_ITEM rows "" ${listed})
  list(APPEND listed ${rows})
  string(REPLACE ";" "" rows "${rows}")
  string(REPLACE "<semicolon>" ";" rows "${rows}")
  rows_after(Options "\nOptions:${rows}\n" ${command}_options)
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/manual.in shdc.1 @ONLY)
