#pragma once

#include <complex>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/fft.hpp"
#include "cpu/thread_team.hpp"

namespace forcelink::cpu {

/// The mesh of one long-range term.
template <class Real> class MeshSum {
 public:
  MeshSum(const MeshPlan& plan, const ThreadTeam& team);

  /// Fills the term's columns for the first `count` particles.
  MeshTotals run(const Particles<Real>& particles, std::uint32_t count, const Deformation& stretch,
                 const MeshRequest& request);

 private:
  template <int order> void spread(const Particles<Real>& particles, std::uint32_t count);
  /// Leaves the potential in `points_`, and returns the virial if it is wanted. `part` is as for
  /// Mesh::store().
  SymmetricTensor solve(const Deformation& stretch, int part, bool with_virial);
  template <int order>
  Triple<double> gather(const Particles<Real>& particles, std::uint32_t count, const Deformation& stretch,
                        int part) const;

  ThreadTeam team_;
  std::vector<Real> tables_;
  Mesh<Real> mesh_;
  Fft<Real> fft_;
  std::vector<Real> points_;
  std::vector<std::complex<Real>> modes_, products_;
  std::vector<std::byte> stencils_;
};

}  // namespace forcelink::cpu
