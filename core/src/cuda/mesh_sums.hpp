#pragma once

#include <deque>
#include <optional>

#include "backend/backend.hpp"
#include "cuda/fft.hpp"
#include "cuda/graph.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// What the kernels of one evaluation share.
template <class Real> struct MeshPass {
  Particles<Real> particles;
  uint32_t particle_count;
  const Control* control;
  uint32_t place_in_queue;
};

/// The meshes of a task, on the current device. They have a stream of their own, since they mostly wait for
/// memory while the pair forces mostly compute.
template <class Real> class MeshSums {
 public:
  MeshSums() = default;
  MeshSums(const MeshSums&) = delete;
  MeshSums& operator=(const MeshSums&) = delete;
  ~MeshSums() { cudaStreamSynchronize(stream_); }

  void assign(const Meshes& plans);
  /// Queues them all behind what is in `main`. It waits only if there are several ranks.
  void start(const MeshPass<Real>& pass, const MeshRequest& request, const Stream& main);
  /// Makes what follows in `main` wait for them.
  void join(const Stream& main) const { done_.hold_up(main); }

  [[nodiscard]] const MeshTotals* totals() const { return totals_.data(); }

 private:
  struct One {
    Mesh<Real> mesh{};
    Real quantum = 0;  ///< of the fixed-point numbers that weights are spread in
    DeviceArray<Real> tables, points, modes, products;
    DeviceArray<unsigned long long> quanta;
    std::optional<Fft> forward, backward;
    std::optional<Graph>
        solves[2];  ///< all from the quanta to the potential: without the virial, and with it
  };

  void run(One& one, const MeshPass<Real>& pass, const MeshRequest& request, MeshTotals* totals);
  void transform(One& one, const Communicator& ranks);
  /// `part` is as for Mesh::store(). `virial` may be null.
  void solve(One& one, const Control* control, int part, SymmetricTensor* virial);
  template <class T> void add_up_ranks(T* numbers, std::size_t count, const Communicator& ranks) const;

  Stream stream_{Stream::Priority::high};
  Event ready_, done_;
  std::deque<One> meshes_;
  DeviceArray<MeshTotals> totals_{max_meshes};
  DeviceArray<double> virial_sums_, force_sums_;
};

}  // namespace forcelink::cuda
