forcelink_add_plugin(benchmark_plugin user_forces.cu OUTPUT_DIRECTORY plugins)
add_executable(forcelink_benchmark benchmark.cpp)
target_link_libraries(forcelink_benchmark PRIVATE forcelink forcelink_warnings CLI11::CLI11 fmt::fmt)
target_compile_options(forcelink_benchmark PRIVATE -O1)  # all the work is in the library
target_compile_definitions(forcelink_benchmark PRIVATE FORCELINK_BENCHMARK_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}/plugins")
add_dependencies(forcelink_benchmark benchmark_plugin forcelink_plugins)
