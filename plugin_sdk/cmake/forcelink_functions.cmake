set(FORCELINK_BUILDER "" CACHE FILEPATH "When cross-compiling, a forcelink_build_plugin that runs on this machine")

function(forcelink_get_builder variable)
  if(FORCELINK_BUILDER)
    set(${variable} "${FORCELINK_BUILDER}" PARENT_SCOPE)
  else()
    set(${variable} forcelink::build_plugin PARENT_SCOPE)
  endif()
endfunction()

# forcelink_add_plugin(<target> <source> [OUTPUT_DIRECTORY <folder>])
#
# Builds one plugin source into <folder>/<source's name>.so or .dll, as `forcelink build` does. The folder
# defaults to the current binary folder. The plugin has GPU code if there is an nvcc.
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
  forcelink_get_builder(builder)
  get_property(nvcc GLOBAL PROPERTY FORCELINK_NVCC)
  add_custom_command(
    OUTPUT "${library}"
    COMMAND "${builder}" plugin "${source}" "${library}" "${depfile}" "${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_ARG1}" ${nvcc}
    DEPENDS "${source}" "${builder}"
    DEPFILE "${depfile}"
    COMMENT "Building plugin ${name}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${library}")
endfunction()

# forcelink_add_driver(<target> <source> [<other source>...])
#
# Builds a program that brings its own forces, which are registered in <source>. The host compiler builds that file
# as it stands. nvcc builds it again for the GPU, with the target's include folders and definitions.
function(forcelink_add_driver target source)
  cmake_path(ABSOLUTE_PATH source)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  set(image "${generated}/${target}_device_code.cpp")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${target}.d")
  forcelink_get_builder(builder)
  get_property(nvcc GLOBAL PROPERTY FORCELINK_NVCC)
  if(nvcc)
    set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
    list(APPEND nvcc
      "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>"
      -diag-suppress=940)  # inside a namespace, main() seems to lack a return
  endif()
  add_custom_command(
    OUTPUT "${image}"
    BYPRODUCTS "${generated}/forcelink_member_names.inc"
    COMMAND "${builder}" driver "${source}" "${image}" "${depfile}" "${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_ARG1}" "${nvcc}"
    DEPENDS "${source}" "${builder}"
    DEPFILE "${depfile}"
    COMMENT "Building the GPU code of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_executable(${target} "${source}" "${image}" ${ARGN})
  set_source_files_properties("${source}" PROPERTIES
    LANGUAGE CXX
    INCLUDE_DIRECTORIES "${generated}"
    OBJECT_DEPENDS "${image}"
    COMPILE_DEFINITIONS "FORCELINK_DRIVER;FORCELINK_PRECISION=64;FORCELINK_PREFIX=forcelink_v1_f64_driver"
    COMPILE_OPTIONS "$<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-fno-fast-math;-fno-math-errno;-fno-trapping-math>;$<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=1000>")
  target_link_libraries(${target} PRIVATE forcelink::forcelink forcelink::sdk)
  # The core finds the program's forces as it does a plugin's. On Windows, the source exports the entry point.
  if(NOT WIN32)
    target_link_options(${target} PRIVATE LINKER:--export-dynamic-symbol=forcelink_plugin_entry)
  endif()
endfunction()
