include(cmake/embed.cmake)
include(cmake/forcelink_functions.cmake)

add_library(forcelink_sdk INTERFACE)
add_library(forcelink::sdk ALIAS forcelink_sdk)
set_target_properties(forcelink_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(forcelink_sdk INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_compile_features(forcelink_sdk INTERFACE cxx_std_20)
if(WIN32)
  target_compile_definitions(forcelink_sdk INTERFACE _USE_MATH_DEFINES)
  # g++ does not align Windows' stack for AVX (its bug 54412).
  target_compile_options(forcelink_sdk INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-muse-unaligned-vector-move>"
    "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor;/wd4068>")
endif()

# The builder carries the SDK's headers inside it, so it works wherever it is copied.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*)
file(GLOB sources CONFIGURE_DEPENDS builder/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|os_[a-z]+)\\.cpp$")
add_library(forcelink_builder STATIC ${sources} builder/os_${FORCELINK_OS}.cpp)
target_include_directories(forcelink_builder PUBLIC .)
target_link_libraries(forcelink_builder PRIVATE
  forcelink_sdk forcelink_warnings Boost::headers ${FORCELINK_FMT} Threads::Threads)
set_target_properties(forcelink_builder PROPERTIES UNITY_BUILD ${FORCELINK_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(builder/run_program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # slow, and has <windows.h>
forcelink_optimise(forcelink_builder -O1)
forcelink_embed_text(forcelink_builder sdk_headers ROOT "${CMAKE_CURRENT_SOURCE_DIR}/include" FILES ${headers})

add_executable(forcelink_build_plugin builder/main.cpp)
target_link_libraries(forcelink_build_plugin PRIVATE forcelink_builder forcelink_warnings)
forcelink_optimise(forcelink_build_plugin -O0)
add_executable(forcelink::build_plugin ALIAS forcelink_build_plugin)
set_target_properties(forcelink_build_plugin PROPERTIES
  EXPORT_NAME build_plugin RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/forcelink>")
if(WIN32)
  forcelink_set_up_windows_program(forcelink_build_plugin)
  target_link_options(forcelink_build_plugin PRIVATE $<$<BOOL:${MINGW}>:-static>)  # MinGW's DLLs are in bin
endif()
