#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <forcelink/external_force.hpp>

#include "domains/domains.hpp"
#include "physics/edits.hpp"
#include "physics/thermostat.hpp"
#include "plan/schedule.hpp"

namespace forcelink {

/// New values for all particles, by ordinal. An empty array leaves that value as it is.
struct Patch {
  struct Column {
    bool is_moving;
    std::uint32_t index;
    std::vector<double> values;
  };

  std::vector<Fraction> positions;
  std::vector<Triple<std::int32_t>> images;  ///< they must come with any positions
  std::span<const Vector> velocities;
  std::span<const double> masses, charges;
  std::span<const std::uint32_t> classes;
  std::vector<unsigned char> is_frozen;  ///< by class; it is always given
  std::vector<Column> columns;
};

/// The particles in the memory of a device. There are two frames of them: a step reads one and writes the
/// other. The arrays only ever grow.
class ParticleStore {
 public:
  ParticleStore() = default;
  ParticleStore(const ParticleStore&) = delete;
  ParticleStore& operator=(const ParticleStore&) = delete;
  virtual ~ParticleStore() = default;

  /// Takes particles of its own precision, in place of all that it has.
  virtual void load(AnyParticles particles) = 0;
  /// Its own, just as they are stored.
  virtual AnyParticles copy_to_host() = 0;

  /// After a pass has written the next frame. A step has written the contacts too.
  virtual void swap_frames(bool with_contacts) = 0;
  virtual void set_zoom(const Triple<int>& zoom) = 0;
  /// The least and the greatest reference position of its own particles, along an open axis.
  virtual AxisSpan span(int axis) = 0;

  // Edits, which need all particles on one rank. New positions, classes or counts call for new lists.

  virtual void overwrite(const Patch& patch) = 0;
  /// Returns false, and changes nothing, if there is no room for them.
  virtual bool append(const AnyParticles& particles) = 0;
  virtual void remove(std::span<const std::uint32_t> new_ordinals) = 0;

  /// `to_new` is that of a ReducedBox.
  virtual void change_edges(const Matrix<double>& to_new) = 0;

  // External forces, likewise.

  /// Fills in the arrays of an ExternalFrame, and where they are.
  virtual ExternalFrame locate(const Placement& place, bool flat) = 0;
  /// Until the kernels that a force has started are done.
  virtual void wait_for_caller() = 0;
  virtual void clear_force_buffer() = 0;
  /// Returns the lowest ordinal whose force is not finite, or `absent`. It has finished with the array.
  virtual std::uint32_t add_to_force_buffer(const ForceArray& forces) = 0;

  // Biases, for the particles of these ordinals, which are in order.

  /// Those of other ranks get zeros.
  virtual std::vector<Whereabouts> locate(const Placement& place,
                                          std::span<const std::uint32_t> ordinals) = 0;
  virtual void add_to_force_buffer(std::span<const std::uint32_t> ordinals,
                                   std::span<const Triple<double>> forces) = 0;

  // Thermostats.
  /// A ThermalSums for each bin, of its own particles.
  virtual std::vector<double> add_up(const ThermostatStep& thermostat) = 0;
  virtual void add_to_force_buffer(const ThermostatStep& thermostat) = 0;
  /// On its own particles, over the pass that has just written the next frame.
  virtual double power_of(const ThermostatStep& thermostat) = 0;

  /// Its own particles there, in any order.
  virtual std::vector<FoundParticle> find_within(const Vicinity& vicinity) = 0;
  /// Puts bytes into `memory`, which it makes or enlarges, for the passes that are queued from now on.
  /// Returns where the device finds them.
  virtual void* keep(std::shared_ptr<void>& memory, std::span<const std::byte> bytes) = 0;

  // Ghosts; see Halo.

  /// With no `domains`, it has all the particles.
  virtual void share_among(std::shared_ptr<Domains> domains, const ForcePlan& plan,
                           const Geometry& geometry) = 0;
  virtual Census regroup(bool references_kept) = 0;
  virtual bool settle(const std::uint32_t* places, bool lacks_partners) = 0;
  virtual void refresh_ghosts(const Pass::Reads& reads) = 0;
};

}  // namespace forcelink
