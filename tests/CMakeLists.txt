find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# Plugins for the tests, and faulty ones.
set(plugin_folder "${CMAKE_CURRENT_BINARY_DIR}/plugins")
add_custom_target(test_plugins)
file(GLOB sources CONFIGURE_DEPENDS plugins/*.cu)
foreach(example IN ITEMS classes/shapes family/models)
  list(APPEND sources "${PROJECT_SOURCE_DIR}/host/examples/${example}.cu")
endforeach()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  forcelink_add_plugin(test_plugin_${name} "${source}" OUTPUT_DIRECTORY "${plugin_folder}/good")
  add_dependencies(test_plugins test_plugin_${name})
endforeach()

function(add_handmade_plugin name folder)
  add_library(${name} MODULE plugins/handmade.c)
  target_link_libraries(${name} PRIVATE forcelink_sdk)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${plugin_folder}/${folder}")
  add_dependencies(test_plugins ${name})
endfunction()
add_handmade_plugin(handmade good)
add_handmade_plugin(newer_abi faulty ABI_VERSION=2)
add_handmade_plugin(unknown_need faulty NEED="flavour")
add_handmade_plugin(unrelated faulty ENTRY=something_else)

set(source_folders
  FORCELINK_EXAMPLES="${PROJECT_SOURCE_DIR}/host/examples" FORCELINK_FROZEN="${CMAKE_CURRENT_SOURCE_DIR}/frozen")

# Most tests take far longer to compile than to run, so only those that compute much themselves are optimised.
function(compile_as_tests name level)
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE forcelink_warnings GTest::gmock_main fmt::fmt nlohmann_json::nlohmann_json)
  target_compile_options(${name} PRIVATE ${level})
  target_compile_definitions(${name} PRIVATE
    FORCELINK_TEST_PLUGINS="${plugin_folder}" FORCELINK_PROGRAM="$<TARGET_FILE:forcelink_cli>"
    ${source_folders})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${FORCELINK_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(make_suite name)
  compile_as_tests(${name} -O0)
  add_dependencies(${name} test_plugins forcelink_plugins forcelink_cli)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES ENVIRONMENT "FORCELINK_CACHE=${PROJECT_BINARY_DIR}/cache")
endfunction()

# These see the public API alone.
file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(forcelink_engine_tests OBJECT ${sources})
compile_as_tests(forcelink_engine_tests -O1)
target_link_libraries(forcelink_engine_tests PRIVATE forcelink forcelink_sdk)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp formats/*.cpp io/*.cpp loader/*.cpp sdk/*.cpp)
forcelink_add_driver(forcelink_tests sdk/driver_test.cu ${sources})
make_suite(forcelink_tests)
target_link_libraries(forcelink_tests PRIVATE forcelink_engine_tests)

file(GLOB sources CONFIGURE_DEPENDS internal/*.cpp)
if(NOT FORCELINK_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "linker_test")
endif()
add_executable(forcelink_internal_tests ${sources})
make_suite(forcelink_internal_tests)
target_link_libraries(forcelink_internal_tests PRIVATE ${FORCELINK_CORE_PARTS})

# Without libFuzzer it is only compiled, so that it keeps up with the parsers.
if(FORCELINK_SANITIZE)
  add_executable(forcelink_fuzzer fuzz/fuzzer.cpp)
  target_link_options(forcelink_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(forcelink_fuzzer OBJECT fuzz/fuzzer.cpp)
  target_compile_options(forcelink_fuzzer PRIVATE -O0)
endif()
target_include_directories(forcelink_fuzzer PRIVATE .)
target_compile_definitions(forcelink_fuzzer PRIVATE ${source_folders})
target_link_libraries(forcelink_fuzzer PRIVATE
  ${FORCELINK_CORE_PARTS} forcelink_warnings Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(forcelink_fuzzer forcelink_cli)

add_executable(forcelink_ranks_edits ranks/edits.cpp)
target_include_directories(forcelink_ranks_edits PRIVATE .)
target_compile_options(forcelink_ranks_edits PRIVATE -O0)
target_link_libraries(forcelink_ranks_edits PRIVATE forcelink forcelink_warnings)

add_subdirectory(benchmarks)
add_subdirectory(frozen)

# "./dev test" puts the gsd package and ASE in build/tools.
find_program(peers_python python3 HINTS "${PROJECT_SOURCE_DIR}/build/tools/bin" NO_CACHE)
if(peers_python)
  foreach(peer IN ITEMS Ase Gsd Lammps LammpsLabels)
    add_test(NAME Peers.${peer} COMMAND "${peers_python}"
      "${CMAKE_CURRENT_SOURCE_DIR}/formats/peers_test.py" $<TARGET_FILE:forcelink_cli> ${peer})
    set_tests_properties(Peers.${peer} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "FORCELINK_CACHE=${PROJECT_BINARY_DIR}/cache")
  endforeach()
  add_test(NAME Docs.TheConversionsFromLammpsHold COMMAND "${peers_python}"
    "${CMAKE_CURRENT_SOURCE_DIR}/formats/migrating_test.py" $<TARGET_FILE:forcelink_cli>)
  set_tests_properties(Docs.TheConversionsFromLammpsHold PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Runs pytest on a folder if `condition` holds, and reports a skip if not.
function(add_pytest name folder condition why_not)
  if(NOT condition)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${why_not}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
    return()
  endif()
  add_test(NAME ${name} COMMAND "${pytest_python}" -B -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  set(environment FORCELINK=$<TARGET_FILE:forcelink_cli> "FORCELINK_CACHE=${PROJECT_BINARY_DIR}/cache"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/support" ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" COST 50)  # long, so it starts early
endfunction()

set(pytest_python "${peers_python}")
if(FORCELINK_PYTHON)
  set(pytest_python "${Python_EXECUTABLE}")
endif()
execute_process(COMMAND "${pytest_python}" -c "import numpy, pytest" RESULT_VARIABLE status ERROR_QUIET)
string(COMPARE EQUAL "${status}" 0 has_pytest)
if(has_pytest AND TARGET forcelink_mpi)
  set(has_ranks ON)
endif()
add_pytest(Frozen frozen "${has_pytest}" "there is no pytest")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" defaults/*_test.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "defaults/(.*)_test.py" "Defaults.\\1" name "${file}")
  add_pytest(${name} "${file}" "${FORCELINK_PYTHON}" "this build has no Python package")
endforeach()
find_library(plumed_kernel plumedKernel HINTS "${PROJECT_SOURCE_DIR}/build/plumed/lib" NO_CACHE)
if(plumed_kernel)
  set(with_plumed "PLUMED_KERNEL=${plumed_kernel}")
endif()
add_pytest(Mishaps mishaps "${has_pytest}" "there is no pytest" ${with_plumed})
foreach(part IN ITEMS biases measuring recording studies)
  add_pytest(Observables.${part} observables/${part}_test.py "${FORCELINK_PYTHON}" "this build has no Python package" ${with_plumed})
endforeach()
foreach(part IN ITEMS holding long_range studies)
  add_pytest(Molecules.${part} molecules/${part}_test.py "${FORCELINK_PYTHON}" "this build has no Python package")
endforeach()
foreach(part IN ITEMS ase boxes forms pairs potentials small_cells)
  add_pytest(Crystals.${part} crystals/${part}_test.py "${FORCELINK_PYTHON}" "this build has no Python package")
endforeach()
foreach(part IN ITEMS events moving shear studies thermostats together walls)
  add_pytest(Driving.${part} driving/${part}_test.py "${FORCELINK_PYTHON}" "this build has no Python package")
endforeach()
foreach(part IN ITEMS beside_lammps code_samples combinations config_samples dumps notebook samples)
  add_pytest(Manual.${part} manual/${part}_test.py "${FORCELINK_PYTHON}" "this build has no Python package" ${with_plumed})
endforeach()
add_pytest(Python.Package python "${FORCELINK_PYTHON}" "this build has no Python package")
add_pytest(Ranks ranks "${has_ranks}" "there is no MPI or no pytest"
  SANITIZED=$<BOOL:${FORCELINK_SANITIZE}> ASAN_OPTIONS=detect_leaks=0)  # Open MPI's own leaks
set_tests_properties(Ranks PROPERTIES PROCESSORS 2)

if(peers_python AND FORCELINK_INSTALL)
  add_test(NAME Install.Prefix COMMAND "${peers_python}" "${CMAKE_CURRENT_SOURCE_DIR}/install/installs_test.py" "${PROJECT_BINARY_DIR}" prefix)
  set_tests_properties(Install.Prefix PROPERTIES COST 100)  # the longest, so it starts first
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND FORCELINK_HAS_CUDA)
  add_test(NAME ExportedPtx.RunsThroughCuPy COMMAND Python3::Interpreter -B
    "${CMAKE_CURRENT_SOURCE_DIR}/exported_ptx_test.py" $<TARGET_FILE:forcelink_cli> "${PROJECT_SOURCE_DIR}/host/examples")
  set_tests_properties(ExportedPtx.RunsThroughCuPy PROPERTIES SKIP_RETURN_CODE 77)
endif()
