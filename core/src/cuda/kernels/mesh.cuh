// The kernels around a mesh's two transforms. See physics/mesh.hpp.
#pragma once

#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/reduce.cuh"
#include "cuda/mesh_sums.hpp"

namespace forcelink::cuda {

template <class Real> __device__ __forceinline__ bool has_halted(const MeshPass<Real>& pass) {
  wait_for_earlier_kernels();
  return pass.control->halt_at <= pass.place_in_queue;
}

/// A particle has a thread for each of its points along x, so that their additions fall into one sector of
/// memory. Integer sums give the same total whatever order the threads add in.
template <class Real, int order>
__global__ void __launch_bounds__(block_size)
    spread_weights(const __grid_constant__ MeshPass<Real> pass, const __grid_constant__ Mesh<Real> mesh,
                   Real per_quantum, unsigned long long* quanta) {
  if (has_halted(pass)) return;
  const uint64_t thread = uint64_t{blockIdx.x} * block_size + threadIdx.x;
  if (thread >= uint64_t{pass.particle_count} * order) return;
  const uint32_t i = thread / order, a = thread % order;
  const Real weight = mesh.weight(pass.particles, i) * per_quantum;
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

/// It leaves zeros for the next step. A thread has two points.
template <class Real>
__global__ void __launch_bounds__(block_size)
    take_weights(const __grid_constant__ MeshPass<Real> pass, uint32_t pairs, Real quantum, longlong2* quanta,
                 Real* points) {
  const uint32_t k = blockIdx.x * block_size + threadIdx.x;
  if (has_halted(pass) || k >= pairs) return;
  const longlong2 two = quanta[k];
  quanta[k] = {};
  points[2 * k] = Real(two.x) * quantum, points[2 * k + 1] = Real(two.y) * quantum;
}

template <class Real> struct alignas(2 * sizeof(Real)) Complex { Real real, imaginary; };

/// `products` may be `modes`. The blocks' sums are those of the virial.
template <class Real, bool with_virial>
__global__ void __launch_bounds__(block_size)
    apply_spectrum(const __grid_constant__ MeshPass<Real> pass, const __grid_constant__ Mesh<Real> mesh,
                   int part, const Complex<Real>* modes, Complex<Real>* products, double* block_sums) {
  __shared__ Matrix<Real> waves;
  __shared__ Real shrinking;
  if (has_halted(pass)) return;
  if (threadIdx.x == 0) {
    const Triple<double> stretch = pass.control->state.stretch;
    waves = mesh.waves(stretch);
    shrinking = Real(1 / (stretch.x * stretch.y * stretch.z));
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
    products[k] = {value.real * mode.factor(part), value.imaginary * mode.factor(part)};
  }
  if constexpr (with_virial) store_block_totals<6, block_size>(numbers_of(virial), block_sums, gridDim.x);
}

/// The blocks' sums are those of the force.
template <class Real, int order>
__global__ void __launch_bounds__(block_size)
    gather_forces(const __grid_constant__ MeshPass<Real> pass, const __grid_constant__ Mesh<Real> mesh,
                  int part, const Real* points, double* block_sums) {
  if (has_halted(pass)) return;
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  Triple<double> force{};
  if (i < pass.particle_count)
    force = mesh.template gather<order>(pass.particles, i, points, pass.control->state.stretch, part);
  store_block_totals<3, block_size>(numbers_of(force), block_sums, gridDim.x);
}

}  // namespace forcelink::cuda
