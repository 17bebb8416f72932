# The link flags of polly_rs_optimize: the OpenMP runtime, and the plugin for link-time optimization.

function(_polly_rs_add_openmp target language llvm options recipes)
  list(FILTER options INCLUDE REGEX "^--?polly-parallel(-force)?(=1|=true)?$")
  set(threaded_recipes "")
  if(recipes)
    file(STRINGS "${recipes}" threaded_recipes ENCODING UTF-8 REGEX "^[^#]*[: \t)]parallelize([ \t#]|$)")
  endif()
  if(NOT options AND NOT threaded_recipes)
    return()
  endif()

  _polly_rs_probe(probe ${language} -fopenmp)
  if(probe_FAILED)
    _polly_rs_fail("threads need an OpenMP runtime, such as Debian's libomp-${llvm}-dev:${probe_OUTPUT}")
  endif()
  # The driver picks the runtime, so a program that uses OpenMP itself still has only one.
  # target_link_libraries would force its keyword form on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES -fopenmp)
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:-fopenmp>")
  endif()
endfunction()

# Has lld load the plugin. That is harmless without LTO, and no other linker knows the flag.
function(_polly_rs_add_link_time_pass target language plugin llvm options)
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type MATCHES "^(EXE|SHARED|MODULE)")
    return()
  endif()
  _polly_rs_linker_choice(choice ${target} ${CMAKE_MATCH_1})
  _polly_rs_probe(probe ${language} ${choice} -Wl,--version)
  if(NOT probe_OUTPUT MATCHES "LLD ${llvm}\\.")
    return()
  endif()

  _polly_rs_quote(flag "--load-pass-plugin=${plugin}")
  target_link_options(${target} PRIVATE "SHELL:-Xlinker ${flag}")

  # lld parses -mllvm before it loads plugins, so the options go through the environment.
  # A script carries them, because CMake does not escape a launcher and options may hold patterns.
  list(JOIN options " " options)
  string(REPLACE "'" "'\\''" options "${options}")
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/PollyRs/link-${target}.sh")
  file(WRITE "${script}" "export POLLY_RS_OPTIONS='${options}'\nexec \"$@\"\n")
  _polly_rs_quote(launcher /bin/sh "${script}")
  get_property(previous TARGET ${target} PROPERTY RULE_LAUNCH_LINK)
  if(NOT previous)
    get_property(previous DIRECTORY PROPERTY RULE_LAUNCH_LINK)
  endif()
  if(NOT previous)
    get_property(previous GLOBAL PROPERTY RULE_LAUNCH_LINK)
  endif()
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${launcher} ${previous}")
endfunction()

# The flags that pick the target's linker, in the order of the link command.
function(_polly_rs_linker_choice result target kind)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  foreach(property LINK_FLAGS LINK_OPTIONS LINK_LIBRARIES LINKER_TYPE)
    get_property(its_${property} TARGET ${target} PROPERTY ${property})
  endforeach()
  separate_arguments(flags UNIX_COMMAND
    "${CMAKE_${kind}_LINKER_FLAGS} ${CMAKE_${kind}_LINKER_FLAGS_${configuration}} ${its_LINK_FLAGS}")
  list(APPEND flags ${its_LINK_OPTIONS} ${its_LINK_LIBRARIES})
  if(its_LINKER_TYPE AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.29)
    string(TOLOWER "-fuse-ld=${its_LINKER_TYPE}" flag)
    list(APPEND flags ${flag})
  endif()
  # A generator expression has no value yet. Left in, it fails the probe, and the linker gets no plugin.
  list(FILTER flags INCLUDE REGEX "-fuse-ld=|--ld-path=")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
