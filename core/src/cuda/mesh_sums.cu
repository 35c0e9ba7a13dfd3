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
  virial_sums_.resize(std::size_t{6} * most_spectrum_blocks);
  for (std::size_t k = 0; k < plans.size(); ++k) {
    One& one = meshes_[k];
    for (std::optional<Graph>& solve : one.solves) solve.reset();
    const MeshShape& shape = plans[k].shape;
    const auto [x, y, z] = shape.size;
    if (const Triple<uint32_t>& old = one.mesh.shape.size; old.x != x || old.y != y || old.z != z) {
      one.mesh = {};  // in case what follows fails
      one.points.resize(shape.points()), one.quanta.resize(shape.points()),
          one.modes.resize(2 * std::size_t{shape.modes()});
      stream_.fill_bytes(one.quanta, 0);  // the upload below waits for it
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
  force_sums_.resize(std::size_t{3} * Shape().blocks(pass.particle_count));
  // Beside the pair forces, this would take three times as long, and hold up all that follows it.
  for (const One& one : meshes_) {
    with_order(one.mesh.shape.order, [&]<int order>() {
      main.launch(spread_weights<Real, order>, {Shape().blocks(pass.particle_count), block_size}, pass,
                  one.mesh, 1 / one.quantum, one.quanta.data());
    });
  }
  ready_.record(main);
  ready_.hold_up(stream_);
  for (std::size_t k = 0; k < meshes_.size(); ++k) run(meshes_[k], pass, request, totals_.data() + k);
  done_.record(stream_);
}

template <class Real>
void MeshSums<Real>::run(One& one, const MeshPass<Real>& pass, const MeshRequest& request,
                         MeshTotals* totals) {
  const MeshShape& shape = one.mesh.shape;
  const Launch for_particles{Shape().blocks(pass.particle_count), block_size};
  const auto gather = [&](int part) {
    with_order(shape.order, [&]<int order>() {
      stream_.launch(gather_forces<Real, order>, for_particles, pass, one.mesh, part, one.points.data(),
                     force_sums_.data());
    });
  };
  SymmetricTensor* const virial = request.virial ? &totals->virial : nullptr;
  if (request.virial_of_each) one.products.resize(one.modes.size());
  const auto find_potential = [&] {
    transform(one, request.ranks);
    for (int part = 0; request.virial_of_each && part < 6; ++part)
      solve(one, pass.control, part, nullptr), gather(part);
    solve(one, pass.control, -1, virial);
  };
  // A small system would otherwise wait for the host to launch these eight kernels.
  if (request.virial_of_each || request.ranks.are_several()) {
    find_potential();
  } else {
    std::optional<Graph>& graph = one.solves[request.virial ? 1 : 0];
    (graph ? *graph : graph.emplace(stream_, find_potential)).launch(stream_);
  }

  gather(-1);
  queue_totals({force_sums_.data(), for_particles.blocks}, 3, numbers_of(totals->force), stream_);
  add_up_ranks(numbers_of(totals->force), 3, request.ranks);
}

template <class Real> void MeshSums<Real>::transform(One& one, const Communicator& ranks) {
  const std::uint32_t points = one.mesh.shape.points();
  stream_.launch(take_weights<Real>, {Shape().blocks(points / 2), block_size}, points / 2, one.quantum,
                 reinterpret_cast<longlong2*>(one.quanta.data()), one.points.data());
  add_up_ranks(one.points.data(), points, ranks);
  one.forward->queue(one.points.data(), one.modes.data());
}

template <class Real>
void MeshSums<Real>::solve(One& one, const Control* control, int part, SymmetricTensor* virial) {
  const Launch for_modes{std::min(Shape().blocks(one.mesh.shape.modes()), most_spectrum_blocks), block_size};
  Real* const products = (part < 0 ? one.modes : one.products).data();
  stream_.launch(virial != nullptr ? apply_spectrum<Real, true> : apply_spectrum<Real, false>, for_modes,
                 control, one.mesh, part, reinterpret_cast<const Complex<Real>*>(one.modes.data()),
                 reinterpret_cast<Complex<Real>*>(products), virial_sums_.data());
  if (virial != nullptr)
    queue_totals({virial_sums_.data(), for_modes.blocks}, 6, numbers_of(*virial), stream_);
  one.backward->queue(products, one.points.data());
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
