#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "integrators/methods.hpp"
#include "model/bias.hpp"
#include "model/contacts.hpp"
#include "model/driving.hpp"
#include "model/interaction.hpp"
#include "parallel/communicator.hpp"

namespace forcelink {

/// Counts steps and tells the time. Time is a function of the step, so it does not depend on how a run is cut
/// up.
struct Clock {
  std::uint64_t step = 0;
  double dt = 0;
  Method method = Method::nve;
  /// When the velocities were last at the time of the positions: at the start, or at a change.
  std::uint64_t start_step = 0;
  double start_time = 0;

  [[nodiscard]] Instant after(std::uint64_t steps) const {
    const std::uint64_t elapsed = step + steps - start_step;
    // The fractional parts of the multiples of the golden ratio are the most evenly spread sequence.
    const float dither = static_cast<float>((step + steps + 1) * 0x9E3779B97F4A7C15 >> 40) * 0x1p-24F;
    const MethodTraits traits = traits_of(method);
    if (traits.is_minimizer) return {step + steps, start_time, dt, 0, 0, 0, dither};
    const bool lags = elapsed > 0 && traits.has_inertia;
    return {step + steps,
            start_time + static_cast<double>(elapsed) * dt,
            dt,
            lags ? dt / 2 : 0,
            elapsed > 0 ? dt : 0,
            1,
            dither,
            traits.has_inertia};
  }
  [[nodiscard]] Instant now() const { return after(0); }
  [[nodiscard]] bool is_at_start() const { return step == start_step; }

  void restart() {
    start_time = now().time;
    start_step = step;
  }
};

/// What tells particles apart when others come and go. It is of all slices.
struct Lineage {
  std::vector<std::uint32_t> tags;  ///< by ordinal; empty while each tag is the ordinal
  std::uint32_t next_tag = 0;
  std::int64_t last_id = 0;  ///< the highest that any particle has had
  std::uint64_t origin = 0;  ///< a digest of the particles before any edit
  /// The box's edges times this are the edges as they would be had no tilt been reduced.
  Matrix<double> first_basis{1, 1, 1};

  [[nodiscard]] std::uint32_t tag_of(std::uint32_t ordinal) const {
    return tags.empty() ? ordinal : tags[ordinal];
  }
};

struct External {
  ExternalForce force;
  Momentum momentum;
  std::optional<double> cutoff;
};
using ExternalForces = std::vector<std::shared_ptr<const External>>;

/// All that decides a trajectory, as the caller gave it.
struct Model {
  /// This rank's slice. While an engine lives, that has the box and the values that a run changes.
  std::shared_ptr<const System> system;
  Lineage lineage;
  Slicing share;
  Precision precision = Precision::mixed;
  std::vector<Interaction> interactions;
  ExternalForces external_forces;
  std::vector<NamedVariable> variables;
  std::vector<Bias> biases;
  std::optional<Exclusions> exclusions;  ///< empty until the caller has chosen
  std::vector<Constraint> constraints;
  std::vector<SetPointer> rigid;
  Integrator integrator;
  std::vector<SetPointer> frozen, unthermostatted;
  std::array<std::optional<Ramp>, 3> box_ramps;
  CheckedDriving driving;
  std::map<std::string, double> counters;
  SymmetricTensor strain_rate{};  ///< of the barostat, for the next engine
  Contacts contacts;              ///< likewise
  std::uint64_t seed = 1, noise_stream = 0;
  std::optional<double> skin;
  Clock clock;

  [[nodiscard]] std::uint64_t noise_seed() const { return seed ^ noise_stream; }

  [[nodiscard]] bool is_held() const {
    return !constraints.empty() || !rigid.empty() || !system->constraints.members.empty();
  }
  [[nodiscard]] bool moves_box() const {
    return traits_of(clock.method).has_barostat || box_ramps[0] || box_ramps[1] || box_ramps[2] ||
           driving.shear;
  }

  /// Of all slices.
  [[nodiscard]] std::uint64_t particle_count() const { return share.particle_count(system->ids.size()); }
};

}  // namespace forcelink
