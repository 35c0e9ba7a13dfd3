// Turns a simulation's kernels and its plugins' images into machine code. None of this needs a GPU or a
// driver.
//
// A device function pointer is good only inside the module that it was linked into: called from another, it
// traps, or silently reads the wrong constants. So the kernels and all their forces make one module.
#pragma once

#include <string>

#include "cuda/cuda_backend.hpp"
#include "cuda/kernel_source.hpp"

namespace forcelink::cuda {

enum class LinkOutput {
  cubin,
  ptx,     ///< of fused kernels only
  report,  ///< the assembler's, on registers and spills
};

/// `architecture` is 90 for compute capability 9.0. A failure is an InputError with the plugins' files and
/// the log.
std::string link_kernels(const KernelSource& source, int architecture, LinkOutput output = LinkOutput::cubin);

/// The same, but only once for all runs that share the cache.
std::string link_through_cache(const KernelSource& source, int architecture, LinkOutput output);

}  // namespace forcelink::cuda
