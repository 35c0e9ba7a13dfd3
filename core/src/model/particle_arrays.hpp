#pragma once

#include <variant>
#include <vector>

#include "model/box.hpp"
#include "model/force_plan.hpp"
#include "model/geometry.hpp"

namespace forcelink {

/// The arrays behind a Particles, in whatever kind of memory `Array` stands for.
template <class Real, template <class> class Array> struct ParticleArrays {
  /// A search reads this many anchors at a time, and so past the last.
  static constexpr std::size_t spare_anchors = 4;

  /// The second copy that a back end keeps shares the first one's images.
  ParticleArrays(std::size_t count, const Triple<int>& of_zoom, bool with_images = true)
      : sites(count),
        other_bits(sizeof(Real) == 4 ? count : 0),
        motions(count),
        ranks(count),
        charges(count),
        anchors(count + spare_anchors),
        images(with_images ? count : 0),
        zoom(of_zoom) {}

  [[nodiscard]] Particles<Real> view() { return view_with(*this); }

  [[nodiscard]] Particles<Real> view_with(ParticleArrays& owner_of_images) {
    return {{sites.data(), other_bits.data(), motions.data(), zoom},
            {ranks.data(), charges.data(), anchors.data()},
            owner_of_images.images.data()};
  }

  /// Calls visit(mine, theirs) for each array.
  void zip(auto& other, auto&& visit) {
    visit(sites, other.sites);
    visit(other_bits, other.other_bits);
    visit(motions, other.motions);
    visit(ranks, other.ranks);
    visit(charges, other.charges);
    visit(anchors, other.anchors);
    visit(images, other.images);
  }

  /// After a step has written its frame to `next`.
  void swap_frame(ParticleArrays& next) {
    std::swap(sites, next.sites);
    std::swap(other_bits, next.other_bits);
    std::swap(motions, next.motions);
  }

  /// After a sort has written to `next`.
  void swap_sorted(ParticleArrays& next) {
    std::swap(*this, next);
    std::swap(images, next.images);
  }

  Array<Site<Real>> sites;
  Array<Triple<std::uint32_t>> other_bits;
  Array<Motion<Real>> motions;
  Array<std::uint32_t> ranks;
  Array<Real> charges;
  Array<Anchor> anchors;
  Array<Triple<std::int32_t>> images;
  Triple<int> zoom;
};

template <class T> using HostArray = std::vector<T>;
template <class Real> using HostParticles = ParticleArrays<Real, HostArray>;
using AnyParticles = std::variant<HostParticles<float>, HostParticles<double>>;

/// All that a run changes of a particle, to the bit, whatever the device and the precision.
struct ExactParticle {
  Fraction position;
  Triple<double> velocity;  ///< as stored
  Triple<std::uint32_t> anchor;
  Triple<std::int32_t> image;  ///< of the anchor

  /// Puts the anchor where the particle is.
  void renew_anchor();
};

// All of these are in order of id.
std::vector<ExactParticle> exact_particles(const System& system, const Geometry& geometry);
std::vector<ExactParticle> exact_particles(AnyParticles stored);
AnyParticles pack(const std::vector<ExactParticle>& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry);

}  // namespace forcelink
