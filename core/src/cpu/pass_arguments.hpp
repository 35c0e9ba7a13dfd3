#pragma once

#include <vector>

#include "cpu/host_term.hpp"
#include "physics/neighborhood.hpp"
#include "physics/smooth_part.hpp"
#include "physics/tally.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink::cpu {

/// What all blocks of one pass over the particles share.
template <class Real> struct PassArguments {
  const ForcePlan& plan;
  const std::vector<HostTermIn<Real>>& terms;
  Particles<Real> particles;
  std::uint32_t count;           ///< that this rank moves; any ghosts follow them
  const std::uint32_t* indices;  ///< by ordinal; null if the plan has no groups
  Metric<Real> metric;
  Instant now;
  InstructionSet instruction_set;
  bool is_tilted = true;
  bool with_virial = false;                    ///< its diagonal, for a step
  ContactCell<Real>* next_contacts = nullptr;  ///< for a step
  std::int32_t first_part = Tally::no_part;
  const SmoothPart<Real>* smooth_parts = nullptr;  ///< by mesh; a diagnosis goes without
  const PassArguments* earlier = nullptr;  ///< the same terms before a change; see Evaluation::earlier
  bool with_shear_virial = false;
  NeighborhoodTable<Real> neighborhoods{};
  std::int32_t loaded_wall = Term::none;  ///< as in MeasureRequest
  std::uint32_t* firing_count = nullptr;  ///< all threads add to it

  /// Whether a term is evaluated for whole rows of a list.
  [[nodiscard]] bool takes_rows(const HostTerm& ready) const {
    return ready.is_plain_pair && !metric.has_images();
  }

  /// Whether a particle that takes part in a term has passed the bound of its cutoff.
  [[nodiscard]] bool has_outgrown(const Term& term, std::uint32_t i) const {
    return term.largest_scale &&
           !is_within_bound(read(term.wirings[FORCELINK_STAGE_FORCE].scale, particles, i, now),
                            Real(*term.largest_scale));
  }

  /// For a long-range term. One factor for all particles is in its SmoothPart instead.
  [[nodiscard]] Real weight_of(const LongRangeTerm& term, bool has_one_factor, std::uint32_t i) const {
    const Real factor =
        has_one_factor ? 1 : Real(term.factors[particles.frame.packed_positions[i].particle_class]);
    return term.attribute.empty() ? factor : factor * read(term.wire, particles, i, now);
  }

  [[nodiscard]] std::int32_t part_of(const Term& term, std::size_t place) const {
    return first_part == Tally::no_part ? Tally::no_part : term.interactions[place] - first_part;
  }
};

}  // namespace forcelink::cpu
