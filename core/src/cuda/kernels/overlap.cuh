// A kernel that Stream::launch() queues may start before the one ahead of it has ended, which hides most of
// the time that a launch takes.
#pragma once

namespace forcelink::cuda {

/// Such a kernel must call this before it touches memory, and must not use __ldg on what other kernels write.
/// Letting the next one start earlier still, with `launch_dependents`, was up to 25% slower.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace forcelink::cuda
