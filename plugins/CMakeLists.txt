# Each file here is one plugin, built as anybody's would be.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_custom_target(forcelink_plugins)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  forcelink_add_plugin(forcelink_plugin_${name} "${source}"
                       OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/forcelink/plugins")
  add_dependencies(forcelink_plugins forcelink_plugin_${name})
endforeach()
