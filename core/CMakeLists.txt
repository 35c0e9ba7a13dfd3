# Each part is a target of its own, so that it sees only the libraries that it should.
function(forcelink_add_part name)
  add_library(forcelink_${name} OBJECT ${ARGN})
  target_include_directories(forcelink_${name} PUBLIC include src)
  target_compile_definitions(forcelink_${name} PRIVATE FORCELINK_EXPORTING FORCELINK_VERSION="${PROJECT_VERSION}")
  target_link_libraries(forcelink_${name} PUBLIC forcelink_sdk forcelink_builder PRIVATE forcelink_warnings ${FORCELINK_FMT})
  set_target_properties(forcelink_${name} PROPERTIES UNITY_BUILD ${FORCELINK_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(FORCELINK_SANITIZE AND NOT name MATCHES "cpu|report")  # the fuzzer learns nothing from their inner loops
    target_compile_options(forcelink_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

set(parts analysis backend capi check config cpu domains edit engine formats formula inspect model observe output parallel plan plot
  plugins report run simulation start storage system text)
foreach(part IN LISTS parts)
  file(GLOB sources CONFIGURE_DEPENDS src/${part}/*.cpp)
  forcelink_add_part(core_${part} ${sources})
endforeach()
forcelink_add_part(core_os src/os/${FORCELINK_OS}.cpp)

# The parts that no list names loop over pairs of particles, and get the build's own level.
foreach(part IN ITEMS backend capi check config engine formula inspect model observe output plot plugins report run simulation)
  forcelink_optimise(forcelink_core_${part} -O1)
endforeach()
foreach(part IN ITEMS domains edit formats parallel plan start storage system text)
  forcelink_optimise(forcelink_core_${part} -O2)
endforeach()

target_link_libraries(forcelink_core_formats PRIVATE Boost::headers)
target_link_libraries(forcelink_core_plan PRIVATE Boost::headers)
target_link_libraries(forcelink_core_config PRIVATE Boost::headers nlohmann_json::nlohmann_json)
forcelink_embed_text(forcelink_core_config lammps_style_table
  ROOT "${PROJECT_SOURCE_DIR}/plugins" FILES "${PROJECT_SOURCE_DIR}/plugins/lammps_styles.json")
target_link_libraries(forcelink_core_run PRIVATE Boost::headers nlohmann_json::nlohmann_json)
target_link_libraries(forcelink_core_engine PRIVATE Boost::headers)
target_link_libraries(forcelink_core_inspect PRIVATE Boost::headers)
target_link_libraries(forcelink_core_output PRIVATE Boost::headers Threads::Threads)
target_link_libraries(forcelink_core_report PRIVATE Boost::headers)
target_include_directories(forcelink_core_report SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
target_link_libraries(forcelink_core_simulation PRIVATE Boost::headers)
target_link_libraries(forcelink_core_parallel PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(forcelink_core_parallel PRIVATE BOOST_DLL_USE_STD_FS)

target_link_libraries(forcelink_core_plugins PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(forcelink_core_plugins PRIVATE
  BOOST_DLL_USE_STD_FS FORCELINK_LIBRARY_SUFFIX="${CMAKE_SHARED_MODULE_SUFFIX}")

# g++ 12 sees an overlap in `"text" + std::string` (its bug 105329).
target_compile_options(forcelink_core_report PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

target_link_libraries(forcelink_core_cpu PRIVATE Threads::Threads)
target_include_directories(forcelink_core_cpu SYSTEM PRIVATE "${KISSFFT_INCLUDE_DIR}")
set_target_properties(forcelink_core_cpu PROPERTIES UNITY_BUILD OFF)  # what is inlined must not hang on the grouping
if(NOT MSVC)
  # These let loops be vectorised and change no result. NaNs are still seen.
  target_compile_options(forcelink_core_cpu PRIVATE -fno-math-errno -fno-trapping-math)
  # A product of complex numbers is otherwise a call, which looks out for infinities.
  set_source_files_properties(src/cpu/fft.cpp PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>")
  # It holds the loop that evaluates formulas.
  set_source_files_properties(src/plugins/formula_force.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;$<$<NOT:$<OR:$<CONFIG:Debug>,$<BOOL:${FORCELINK_SANITIZE}>>>:-O3>")
endif()

if(FORCELINK_HAS_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS src/cuda/*.cpp src/cuda/*.cu)
  list(FILTER sources EXCLUDE REGEX "without_cuda")
  forcelink_add_part(core_cuda ${sources})
  # The runtime opens the driver when it is needed, and toolkit.cpp does so with NVRTC and nvJitLink.
  target_link_libraries(forcelink_core_cuda PRIVATE CUDA::cudart_static Boost::headers ${CMAKE_DL_LIBS})
  target_compile_definitions(forcelink_core_cuda PRIVATE BOOST_DLL_USE_STD_FS FORCELINK_OLDEST_GPU=${FORCELINK_OLDEST_GPU})
  forcelink_optimise(forcelink_core_cuda -O2)
  # CUB's ranges for profilers would bring in <windows.h>, with its macros.
  target_compile_definitions(forcelink_core_cuda PRIVATE CCCL_DISABLE_NVTX)
  target_compile_options(forcelink_core_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-prec-sqrt=false>")
  file(GLOB headers CONFIGURE_DEPENDS src/physics/* src/integrators/* src/cuda/kernels/*)
  forcelink_embed_text(forcelink_core_cuda kernel_headers
    ROOT "${CMAKE_CURRENT_SOURCE_DIR}/src" FILES ${headers}
    ROOT "${PROJECT_SOURCE_DIR}/plugin_sdk/include" FILES "${PROJECT_SOURCE_DIR}/plugin_sdk/include/forcelink/abi.h")
else()
  forcelink_add_part(core_cuda src/cuda/without_cuda.cpp)
endif()

list(APPEND parts cuda os)
list(TRANSFORM parts PREPEND forcelink_core_)
set(FORCELINK_CORE_PARTS ${parts} PARENT_SCOPE)

add_library(forcelink SHARED)
add_library(forcelink::forcelink ALIAS forcelink)
target_include_directories(forcelink PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_compile_features(forcelink PUBLIC cxx_std_20)
target_link_libraries(forcelink PRIVATE ${parts})
if(WIN32)
  # The C header can have no macro in its declarations, so the linker is given a list of them.
  file(READ include/forcelink/c_api.h header)
  file(READ include/forcelink/c_callbacks.h callbacks)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/forcelink/c_api.h include/forcelink/c_callbacks.h)
  string(REGEX MATCHALL "forcelink_[a-z0-9_]+\\(" functions "${header}${callbacks}")
  list(REMOVE_DUPLICATES functions)
  list(REMOVE_ITEM functions "forcelink_external_force(")  # a type
  string(REPLACE "(" "\n" functions ${functions})
  file(CONFIGURE OUTPUT c_api.def CONTENT "EXPORTS\n${functions}")
  target_sources(forcelink PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/c_api.def")
  set_target_properties(forcelink PROPERTIES PREFIX "")
else()
  configure_file(exports.map exports.map @ONLY)
  target_link_options(forcelink PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
  set_target_properties(forcelink PROPERTIES
    SOVERSION 0 LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
endif()
if(FORCELINK_NEEDS_SHIPPED_FORCES)
  add_dependencies(forcelink forcelink_plugins)
endif()

if(FORCELINK_MPI)
  add_subdirectory(mpi)
endif()
