# A toolchain file for building on Debian or Ubuntu, for Windows, with the headers that the native build uses.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# The libraries' own CMake packages would show MinGW all of /usr/include, with Linux's C library in it. So each gets a
# stand-in, whose include folder has links to these libraries alone.
function(borrow_headers package folder target)
  set(root "${CMAKE_BINARY_DIR}/borrowed")
  file(MAKE_DIRECTORY "${root}/include")
  file(CREATE_LINK /usr/include/${folder} "${root}/include/${folder}" SYMBOLIC)
  file(CONFIGURE OUTPUT "${root}/${package}ConfigVersion.cmake" CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
  file(CONFIGURE OUTPUT "${root}/${package}Config.cmake" @ONLY CONTENT [[
add_library(@target@ INTERFACE IMPORTED)
target_include_directories(@target@ INTERFACE "@root@/include")
target_compile_definitions(@target@ INTERFACE @ARGN@)
]])
  set(${package}_DIR "${root}" CACHE PATH "")
endfunction()

borrow_headers(Boost boost Boost::headers)
borrow_headers(CLI11 CLI CLI11::CLI11)
borrow_headers(fmt fmt fmt::fmt-header-only FMT_HEADER_ONLY=1)
borrow_headers(nlohmann_json nlohmann nlohmann_json::nlohmann_json)
set(STB_INCLUDE_DIR /usr/include/stb CACHE PATH "")
set(KISSFFT_INCLUDE_DIR /usr/include/kissfft CACHE PATH "")
