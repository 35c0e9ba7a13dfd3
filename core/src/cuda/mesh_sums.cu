#include <cmath>

#include "cuda/kernels/mesh.cuh"
#include "cuda/mesh_sums.hpp"
#include "cuda/totals.hpp"

namespace forcelink::cuda {
namespace {

constexpr std::uint32_t most_spectrum_blocks = 4096;

}  // namespace

template <class Real> void MeshSums<Real>::assign(const Meshes& plans) {
  stream_.wait();
  meshes_.resize(plans.size());
  for (std::size_t k = 0; k < plans.size(); ++k) {
    One& one = meshes_[k];
    const MeshShape& shape = plans[k].shape;
    const auto [x, y, z] = shape.size;
    if (const Triple<uint32_t>& old = one.mesh.shape.size; old.x != x || old.y != y || old.z != z) {
      one.mesh = {};  // in case what follows fails
      one.points.resize(shape.points()), one.quanta.resize(shape.points()),
          one.modes.resize(2 * std::size_t{shape.modes()});
      stream_.fill_bytes(one.quanta, 0);
      one.forward.emplace(x, y, z, Fft::Direction::forward, sizeof(Real) == 8, stream_);
      one.backward.emplace(x, y, z, Fft::Direction::backward, sizeof(Real) == 8, stream_);
    }
    const std::vector<Real> tables = plans[k].tables<Real>();
    one.tables.resize(tables.size());
    stream_.upload(one.tables, tables.data());
    one.mesh = plans[k].view(one.tables.data());
    one.quantum =
        Real(std::ldexp(1, std::ilogb(plans[k].total_size) - 61));  // all weights could be on one point
  }
}

template <class Real>
void MeshSums<Real>::start(const MeshPass<Real>& pass, const MeshRequest& request, const Stream& main) {
  block_sums_.resize(std::max(6 * most_spectrum_blocks, 3 * Shape().blocks(pass.particle_count)));
  ready_.record(main);
  ready_.hold_up(stream_);
  for (std::size_t k = 0; k < meshes_.size(); ++k) run(meshes_[k], pass, request, totals_.data() + k);
  done_.record(stream_);
}

template <class Real>
void MeshSums<Real>::run(One& one, const MeshPass<Real>& pass, const MeshRequest& request,
                         MeshTotals* totals) {
  const MeshShape& shape = one.mesh.shape;
  const auto for_threads = [](std::uint64_t count) {
    return Launch{unsigned((count + block_size - 1) / block_size), block_size};
  };
  with_order(shape.order, [&]<int order>() {
    stream_.launch(spread_weights<Real, order>, for_threads(std::uint64_t{pass.particle_count} * order), pass,
                   one.mesh, 1 / one.quantum, one.quanta.data());
  });
  stream_.launch(take_weights<Real>, for_threads(shape.points() / 2), pass, shape.points() / 2, one.quantum,
                 reinterpret_cast<longlong2*>(one.quanta.data()), one.points.data());
  add_up_ranks(one.points.data(), shape.points(), request.ranks);
  one.forward->queue(one.points.data(), one.modes.data());

  if (request.virial_of_each) one.products.resize(one.modes.size());
  const Launch for_modes{std::min(Shape().blocks(shape.modes()), most_spectrum_blocks), block_size};
  const Launch for_particles = for_threads(pass.particle_count);
  for (int part = request.virial_of_each ? 5 : -1; part >= -1; --part) {
    Real* const products = (part < 0 ? one.modes : one.products).data();
    const bool with_virial = request.virial && part < 0;
    stream_.launch(with_virial ? apply_spectrum<Real, true> : apply_spectrum<Real, false>, for_modes, pass,
                   one.mesh, part, reinterpret_cast<const Complex<Real>*>(one.modes.data()),
                   reinterpret_cast<Complex<Real>*>(products), block_sums_.data());
    if (with_virial)
      queue_totals({block_sums_.data(), for_modes.blocks}, 6, numbers_of(totals->virial), stream_);
    one.backward->queue(products, one.points.data());
    with_order(shape.order, [&]<int order>() {
      stream_.launch(gather_forces<Real, order>, for_particles, pass, one.mesh, part, one.points.data(),
                     block_sums_.data());
    });
  }
  queue_totals({block_sums_.data(), for_particles.blocks}, 3, numbers_of(totals->force), stream_);
  add_up_ranks(numbers_of(totals->force), 3, request.ranks);
}

template <class Real>
template <class T>
void MeshSums<Real>::add_up_ranks(T* numbers, std::size_t count, const Communicator& ranks) const {
  if (!ranks.are_several()) return;
  std::vector<T> copy(count);
  stream_.copy(copy.data(), numbers, count * sizeof(T), cudaMemcpyDeviceToHost);
  stream_.wait();
  copy = ranks.sum(copy);
  stream_.copy(numbers, copy.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  stream_.wait();
}

template class MeshSums<float>;
template class MeshSums<double>;

}  // namespace forcelink::cuda
