# forcelink_add_plugin(<target> <source> [OUTPUT_DIRECTORY <folder>])
#
# Builds one plugin source into <folder>/<source's name>.so, as `forcelink build` does. The folder defaults to
# the current binary folder. The plugin has GPU code if forcelink was configured with a CUDA Toolkit.
function(forcelink_add_plugin target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "OUTPUT_DIRECTORY" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "forcelink_add_plugin: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM LAST_ONLY name)
  set(folder "${arg_OUTPUT_DIRECTORY}")
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(APPEND folder "${name}${CMAKE_SHARED_MODULE_SUFFIX}" OUTPUT_VARIABLE library)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${target}.d")
  get_property(nvcc GLOBAL PROPERTY FORCELINK_NVCC)
  add_custom_command(
    OUTPUT "${library}"
    COMMAND forcelink_build_plugin "${source}" "${library}" "${depfile}" "${CMAKE_CXX_COMPILER}" ${nvcc}
    DEPENDS "${source}" forcelink_build_plugin
    DEPFILE "${depfile}"
    COMMENT "Building plugin ${name}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${library}")
endfunction()
