// NVRTC, nvJitLink and cuFFT. They are loaded when first needed, so the library starts on a machine without
// them.
#pragma once

#include <cufft.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <filesystem>

#include <boost/dll/shared_library.hpp>

namespace forcelink::cuda {

/// Those of NVRTC and nvJitLink. An empty one leaves the search to the system.
struct LibraryFolders {
  std::filesystem::path compiler, linker;
};

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define FORCELINK_IMPORT(library, function) \
  decltype(::function)& function = (library).get<decltype(::function)>(#function)

struct Toolkit {
  /// Throws a std::system_error.
  explicit Toolkit(const LibraryFolders& folders);

  boost::dll::shared_library compiler, linker, builtins;

  FORCELINK_IMPORT(compiler, nvrtcCompileProgram);
  FORCELINK_IMPORT(compiler, nvrtcCreateProgram);
  FORCELINK_IMPORT(compiler, nvrtcDestroyProgram);
  FORCELINK_IMPORT(compiler, nvrtcGetErrorString);
  FORCELINK_IMPORT(compiler, nvrtcGetLTOIR);
  FORCELINK_IMPORT(compiler, nvrtcGetLTOIRSize);
  FORCELINK_IMPORT(compiler, nvrtcGetNumSupportedArchs);
  FORCELINK_IMPORT(compiler, nvrtcGetPTX);
  FORCELINK_IMPORT(compiler, nvrtcGetPTXSize);
  FORCELINK_IMPORT(compiler, nvrtcGetProgramLog);
  FORCELINK_IMPORT(compiler, nvrtcGetProgramLogSize);
  FORCELINK_IMPORT(compiler, nvrtcGetSupportedArchs);
  FORCELINK_IMPORT(compiler, nvrtcVersion);
  FORCELINK_IMPORT(linker, nvJitLinkAddData);
  FORCELINK_IMPORT(linker, nvJitLinkComplete);
  FORCELINK_IMPORT(linker, nvJitLinkCreate);
  FORCELINK_IMPORT(linker, nvJitLinkDestroy);
  FORCELINK_IMPORT(linker, nvJitLinkGetErrorLog);
  FORCELINK_IMPORT(linker, nvJitLinkGetErrorLogSize);
  FORCELINK_IMPORT(linker, nvJitLinkGetInfoLog);
  FORCELINK_IMPORT(linker, nvJitLinkGetInfoLogSize);
  FORCELINK_IMPORT(linker, nvJitLinkGetLinkedCubin);
  FORCELINK_IMPORT(linker, nvJitLinkGetLinkedCubinSize);
  FORCELINK_IMPORT(linker, nvJitLinkGetLinkedPtx);
  FORCELINK_IMPORT(linker, nvJitLinkGetLinkedPtxSize);
  FORCELINK_IMPORT(linker, nvJitLinkVersion);
};

/// Only long-range forces need it.
struct Cufft {
  /// Throws a std::system_error.
  explicit Cufft(const std::filesystem::path& folder);

  boost::dll::shared_library library;

  FORCELINK_IMPORT(library, cufftDestroy);
  FORCELINK_IMPORT(library, cufftExecC2R);
  FORCELINK_IMPORT(library, cufftExecD2Z);
  FORCELINK_IMPORT(library, cufftExecR2C);
  FORCELINK_IMPORT(library, cufftExecZ2D);
  FORCELINK_IMPORT(library, cufftPlan3d);
  FORCELINK_IMPORT(library, cufftSetStream);
};

#undef FORCELINK_IMPORT
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

/// Throws an InputError that says where it looked.
const Toolkit& toolkit();
/// Likewise.
const Cufft& cufft();

}  // namespace forcelink::cuda
