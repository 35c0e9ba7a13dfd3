// The kernels around a mesh's two transforms. See physics/mesh.hpp.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/kernels/mesh_window.cuh"
#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/reduce.cuh"
#include "cuda/mesh_sums.hpp"

namespace forcelink::cuda {

template <class Real> __device__ __forceinline__ bool has_halted(const MeshPass<Real>& pass) {
  wait_for_earlier_kernels();
  return pass.control->halt_at <= pass.place_in_queue;
}

/// Adds a particle's weight to the points of its stencil that are the a-th along x. Neighbouring threads have
/// its other points, so that their additions fall into one sector of memory.
template <int order, class Real>
__device__ __forceinline__ void spread_directly(const MeshPass<Real>& pass, const Mesh<Real>& mesh,
                                                uint32_t i, uint32_t a, Real per_quantum,
                                                unsigned long long* quanta) {
  const Real weight = i < pass.particle_count ? mesh.weight(pass.particles, i) * per_quantum : 0;
  if (weight == 0) return;

  const auto [x, y, z] = mesh.template stencil<order>(pass.particles.frame.position(i));
  Real along_x = 0;
#pragma unroll
  for (int k = 0; k < order; ++k) along_x = k == a ? weight * x.values[k] : along_x;
  const Triple<uint32_t>& size = mesh.shape.size;
  quanta += x.point(a, size.x);
#pragma unroll
  for (int c = 0; c < order; ++c) {
#pragma unroll
    for (int b = 0; b < order; ++b)
      atomicAdd(quanta + (z.point(c, size.z) * size.y + y.point(b, size.y)) * size.x,
                llrint(along_x * z.values[c] * y.values[b]));
  }
}

/// Adds the block's weights up in its window first, in 32 bits. Returns false, and does nothing, if that is
/// too large.
template <int order>
__device__ __forceinline__ bool spread_by_window(const MeshPass<float>& pass, const Mesh<float>& mesh,
                                                 float per_quantum, unsigned long long* quanta) {
  __shared__ int32_t sums[window_bytes / sizeof(int32_t)];
  __shared__ uint32_t largest;  // the bits of a weight's size
  const uint32_t own = blockIdx.x * block_size + threadIdx.x, i = min(own, pass.particle_count - 1);
  const float weight = own == i ? mesh.weight(pass.particles, i) * per_quantum : 0;
  const Stencil<float, order> stencil = mesh.stencil<order>(pass.particles.frame.position(i));
  if (threadIdx.x == 0) largest = 0;
  const MeshWindow window(stencil, mesh.shape.size);
  if (window.points() > window_bytes / sizeof(int32_t)) return false;
  for (uint32_t k = threadIdx.x; k < window.points(); k += block_size) sums[k] = 0;
  atomicMax(&largest, __float_as_uint(fabsf(weight)));
  __syncthreads();

  // No point gets a third of a weight. So each addend is below 2^22, where adding 1.5 * 2^23 rounds it to a
  // whole number.
  const int shift = max(int(largest >> 23) - 127 - 22, 0);
  const float scaled = weight * __int_as_float((127 - shift) << 23);
  constexpr float rounder = 0x1.8p23F;
  int32_t* const first =
      sums + (window.own_first.z * window.size.y + window.own_first.y) * window.size.x + window.own_first.x;
#pragma unroll
  for (int c = 0; c < order && weight != 0; ++c) {
#pragma unroll
    for (int b = 0; b < order; ++b) {
      int32_t* const row = first + (c * window.size.y + b) * window.size.x;
      const float share = scaled * stencil.z.values[c] * stencil.y.values[b];
#pragma unroll
      for (int a = 0; a < order; ++a)
        atomicAdd(row + a,
                  __float_as_int(fmaf(share, stencil.x.values[a], rounder)) - __float_as_int(rounder));
    }
  }
  __syncthreads();
  window.for_each_point([&](uint32_t here, uint32_t there) {
    if (sums[here] != 0) atomicAdd(quanta + there, uint64_t(int64_t{sums[here]}) << shift);
  });
  return true;
}

/// Integer sums give the same total whatever order the threads add in.
template <class Real, int order>
__global__ void __launch_bounds__(block_size)
    spread_weights(const __grid_constant__ MeshPass<Real> pass, const __grid_constant__ Mesh<Real> mesh,
                   Real per_quantum, unsigned long long* quanta) {
  if (has_halted(pass)) return;
  if constexpr (sizeof(Real) == 4) {
    if (spread_by_window<order>(pass, mesh, per_quantum, quanta)) return;
  }
#pragma unroll 1
  for (uint32_t k = threadIdx.x; k < order * block_size; k += block_size)
    spread_directly<order>(pass, mesh, blockIdx.x * block_size + k / order, k % order, per_quantum, quanta);
}

/// It leaves zeros for the next step. A thread has two points.
template <class Real>
__global__ void __launch_bounds__(block_size)
    take_weights(uint32_t pairs, Real quantum, longlong2* quanta, Real* points) {
  const uint32_t k = blockIdx.x * block_size + threadIdx.x;
  wait_for_earlier_kernels();
  if (k >= pairs) return;
  const longlong2 two = quanta[k];
  quanta[k] = {};
  points[2 * k] = Real(two.x) * quantum, points[2 * k + 1] = Real(two.y) * quantum;
}

template <class Real> struct alignas(2 * sizeof(Real)) Complex { Real real, imaginary; };

/// `products` may be `modes`. The blocks' sums are those of the virial.
template <class Real, bool with_virial>
__global__ void __launch_bounds__(block_size)
    apply_spectrum(const Control* control, const __grid_constant__ Mesh<Real> mesh, int part,
                   const Complex<Real>* modes, Complex<Real>* products, double* block_sums) {
  __shared__ Matrix<Real> waves;
  __shared__ Real shrinking;
  wait_for_earlier_kernels();
  if (threadIdx.x == 0) {
    const Deformation stretch = control->state.stretch;
    waves = mesh.waves(stretch);
    shrinking = Real(1 / stretch.volume());
  }
  __syncthreads();

  const uint32_t along_x = mesh.shape.modes_along_x(), along_y = mesh.shape.size.y;
  SymmetricTensor virial{};
  for (uint32_t k = blockIdx.x * block_size + threadIdx.x; k < mesh.shape.modes();
       k += gridDim.x * block_size) {
    const Complex<Real> value = modes[k];
    const Triple<uint32_t> at{k % along_x, k / along_x % along_y, k / along_x / along_y};
    const Mode<Real> mode = mesh.mode(at, waves, shrinking);
    if constexpr (with_virial)
      mesh.add_virial(virial, at, mode, value.real * value.real + value.imaginary * value.imaginary,
                      shrinking);
    const Real factor = mode.factor(part);
    products[k] = {value.real * factor, value.imaginary * factor};
  }
  if constexpr (with_virial) store_block_totals<6, block_size>(numbers_of(virial), block_sums, gridDim.x);
}

/// The blocks' sums are those of the force.
template <class Real, int order>
__global__ void __launch_bounds__(block_size)
    gather_forces(const __grid_constant__ MeshPass<Real> pass, const __grid_constant__ Mesh<Real> mesh,
                  int part, const Real* points, double* block_sums) {
  if (has_halted(pass)) return;
  __shared__ Real copy[window_bytes / sizeof(Real)];
  const uint32_t own = blockIdx.x * block_size + threadIdx.x, i = min(own, pass.particle_count - 1);
  const Real weight = mesh.weight(pass.particles, i);
  Stencil<Real, order> stencil = mesh.template stencil<order>(pass.particles.frame.position(i));
  const MeshWindow window(stencil, mesh.shape.size);
  MeshSample<Real> sample{};
  if (window.points() <= window_bytes / sizeof(Real)) {
    window.for_each_point([&](uint32_t here, uint32_t there) {
      __pipeline_memcpy_async(copy + here, points + there, sizeof(Real));
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    // From its own first point, a stencil needs no wrapping.
    const Real* const first =
        copy + (window.own_first.z * window.size.y + window.own_first.y) * window.size.x + window.own_first.x;
    stencil.x.first = stencil.y.first = stencil.z.first = 0;
    __builtin_assume(window.size.x >= order && window.size.y >= order && window.size.z >= order);
    if (weight != 0) sample = stencil.sample(first, window.size);
  } else if (weight != 0) {
    sample = stencil.sample(points, mesh.shape.size);
  }
  Triple<double> force{};
  if (own == i) force = mesh.store(pass.particles, i, weight, sample, pass.control->state.stretch, part);
  store_block_totals<3, block_size>(numbers_of(force), block_sums, gridDim.x);
}

}  // namespace forcelink::cuda
