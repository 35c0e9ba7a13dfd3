#pragma once

#include <vector>

#include "model/box.hpp"
#include "model/force_plan.hpp"
#include "model/geometry.hpp"

namespace forcelink {

/// The arrays behind a Particles, in whatever kind of memory `Array` stands for.
template <class Real, template <class> class Array> struct ParticleArrays {
  explicit ParticleArrays(std::size_t count, const Triple<int>& of_zoom)
      : sites(count),
        other_bits(sizeof(Real) == 4 ? count : 0),
        motions(count),
        ranks(count),
        charges(count),
        zoom(of_zoom) {}

  [[nodiscard]] Particles<Real> view() {
    return {{sites.data(), other_bits.data(), motions.data(), zoom}, {ranks.data(), charges.data()}};
  }

  /// Calls visit(mine, theirs) for each array.
  void zip(auto& other, auto&& visit) {
    visit(sites, other.sites);
    visit(other_bits, other.other_bits);
    visit(motions, other.motions);
    visit(ranks, other.ranks);
    visit(charges, other.charges);
  }

  /// After a step has written its frame to `next`.
  void swap_frame(ParticleArrays& next) {
    std::swap(sites, next.sites);
    std::swap(other_bits, next.other_bits);
    std::swap(motions, next.motions);
  }

  Array<Site<Real>> sites;
  Array<Triple<std::uint32_t>> other_bits;
  Array<Motion<Real>> motions;
  Array<std::uint32_t> ranks;
  Array<Real> charges;
  Triple<int> zoom;
};

template <class T> using HostArray = std::vector<T>;
template <class Real> using HostParticles = ParticleArrays<Real, HostArray>;

/// The system as a back end stores it, in order of id.
template <class Real>
HostParticles<Real> pack(const System& system, const ForcePlan& plan, const Geometry& geometry) {
  HostParticles<Real> packed(system.ids.size(), geometry.zoom);
  const Frame<Real> frame = packed.view().frame;
  for (std::uint32_t i = 0; i < system.ids.size(); ++i) {
    frame.set_position(i, to_fraction(system.box, system.positions[i]), plan.classes[i]);
    packed.motions[i] = {as_triple(system.velocities[i]).as<Real>(), static_cast<Real>(system.masses[i])};
    packed.ranks[i] = i;
    packed.charges[i] = static_cast<Real>(system.charges[i]);
  }
  return packed;
}

}  // namespace forcelink
