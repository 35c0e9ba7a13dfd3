#pragma once

#include <vector>

#include "physics/tally.hpp"
#include "storage/exact_particles.hpp"

namespace forcelink {

/// Whose particles are whose. The order of sums follows from it, so a checkpoint keeps it.
struct Partition {
  std::vector<Region> regions;  ///< by rank; that of one with no domain is empty
  std::int32_t domains = 1;
  std::uint64_t tolerated = 0;  ///< the most particles that a rank can own before the cuts move
};

/// The regions of several ranks, and how far each must see past its own. A particle belongs to the
/// rank whose region holds its reference position.
class Domains {
 public:
  /// The particles of `from` go to each address whose region holds them. None of `unwanted` has an address.
  struct Routes {
    Region from, unwanted;
    std::vector<Address> addresses;
  };

  /// What a rank has found after a rebuild.
  struct Report {
    std::uint32_t owned, ghosts, lacks_partners;
  };

  /// `saved` is used if it is for this many ranks and domains.
  Domains(const Slicing& share, const Geometry& geometry, Partition saved = {});

  [[nodiscard]] const Slicing& share() const { return share_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }

  [[nodiscard]] Routes migration() const;
  [[nodiscard]] Routes ghosts() const;

  /// Returns false if any rank lacks a bonded partner of one of its own. The ghosts then reach further,
  /// which changes no result, and the rebuild must be repeated.
  bool accept(const Report& mine);

  /// Is asked once for each rebuild that a step has called for.
  bool needs_balance();

  /// As of the last rebuild.
  [[nodiscard]] double ghosts_per_particle() const { return ghosts_per_particle_; }

  /// Moves the cuts, so that each domain has as many particles. Between them, the ranks give all.
  void balance(const AnyParticles& particles);

  /// From a slice to the particles of this domain.
  AnyParticles distribute(AnyParticles slice);

  // From those of this domain to a slice, in order of id.
  [[nodiscard]] AnyParticles collect(AnyParticles owned) const;
  [[nodiscard]] std::vector<Reading> collect(const std::vector<Reading>& owned) const;

 private:
  [[nodiscard]] const Region& own() const { return partition_.regions[share_.index()]; }
  [[nodiscard]] int owner_of(const ReferencePosition& at) const;
  [[nodiscard]] Region grown(const Region& region, int sign) const;
  void cut(std::span<ReferencePosition> sample);
  void count_owned(const AnyParticles& particles);

  Slicing share_;
  Geometry geometry_;
  Partition partition_;
  double reach_;
  std::uint64_t most_owned_ = 0;
  double ghosts_per_particle_ = 0;
};

/// Sends each particle i to the rank destination(i), or nowhere. Returns those that arrive, in order of
/// id, and leaves `particles` empty.
template <class Real>
HostParticles<Real> send_particles(HostParticles<Real>& particles, const Communicator& ranks,
                                   const std::function<int(std::size_t)>& destination);

}  // namespace forcelink
