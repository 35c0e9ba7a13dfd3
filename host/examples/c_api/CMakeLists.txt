add_executable(example_c_api pair.c)
set_target_properties(example_c_api PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(example_c_api PRIVATE forcelink::forcelink m)
add_test(NAME Examples.CApi COMMAND example_c_api "${CMAKE_CURRENT_SOURCE_DIR}")
