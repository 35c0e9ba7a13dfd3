// What acts on a run beside its forces and its integrator. docs/driving.md and docs/events.md are the guides.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/forces.hpp>
#include <forcelink/ramp.hpp>
#include <forcelink/system.hpp>
#include <forcelink/walls.hpp>

namespace forcelink {

/// Flow along x with its gradient along y, through sliding periodic images.
struct Shear {
  Ramp rate;
  std::string strain{};  ///< a formula of the run's time `t`, in place of a rate
};

/// The members of a set follow a movement from where they are, whatever the forces.
struct MovingSet {
  std::string set;
  Movement movement;
  double start_time = 0;  ///< when the centre of its rotation is where the movement says
};

/// Reflects the members of a set. The wall cannot be a cone or a mesh, which have no back.
struct ReflectingWall {
  std::string set;
  Wall wall;
  Movement movement;
  bool no_slip = false;  ///< it reverses the whole velocity
};

/// A thermostat that acts on the members of a set while they are in a region.
struct Thermostat {
  static constexpr std::size_t max_bins = 4096;
  enum class Kind { langevin, rescale, heat };

  std::string counter;  ///< that its heat is added to
  Kind kind = Kind::rescale;
  Ramp temperature;
  double time = 0;  ///< as Langevin::damping, or Nvt::tau
  std::string set = "all";
  std::optional<std::array<Vector, 2>> region{};  ///< its low and its high corner
  std::array<bool, 3> axes{true, true, true};
  /// Bins along each edge, whose mean velocities it leaves alone. By default there is one, but
  /// `langevin` acts about rest.
  std::optional<std::array<std::uint32_t, 3>> profile{};
  double power = 0;  ///< the energy that `heat` adds in a unit of time; it has no temperature or time
};

/// Inserts particles or molecules at random places of a region, where they overlap nothing.
struct ParticleSource {
  std::string counter;  ///< that counts them
  /// Gives one, about the origin and with masses, from its number and a seed for its random values. All must
  /// have the same names of types and of attributes. Molecules are turned at random.
  std::function<System(std::uint64_t number, std::uint64_t seed)> make;
  std::array<Vector, 2> region{};  ///< its low and its high corner
  double rate = 0;                 ///< per time
  std::uint64_t every = 100, first_step = 0;
  std::uint64_t count = UINT64_MAX;  ///< after which it stops
  double min_distance = 0;           ///< beside that which diameters ask for
  bool skips_if_full = false;        ///< or else that is an error
};

struct NewBond {
  std::string type;
  /// The most bonds of this type that a particle may have, by its own type or for "all".
  std::map<std::string, std::uint32_t> valence{};
  std::string angle_type{};  ///< if given, it gets an angle with each other bond of either member
};

/// One particle becomes two, which are copies of it but for these changes.
struct ParticleDivision {
  double distance = 0;                     ///< between them, in a random direction
  std::map<std::string, double> scale{};   ///< factors of "mass", "charge" or attributes
  std::map<std::string, double> assign{};  ///< their new values
};

/// A test of particles, pairs or bonds, and what happens to those that pass it.
struct Event {
  std::string counter;  ///< that counts how often it happens
  // One of these three:
  std::string on{};
  std::optional<std::array<std::string, 2>> between{};
  std::string bonds{};

  /// A Formula's `force`, which is one number; or a plugin's event.
  ForceChoice test;
  Parameters params;
  Cutoff cutoff;
  bool is_rate = true;  ///< the test gives a probability per time; or else a condition
  std::uint32_t every = 1;

  std::optional<NewBond> bond{};
  bool breaks = false;
  std::map<std::string, std::string> become{};  ///< a member of one of these types takes the other
  std::optional<ParticleDivision> divide{};
  bool removes = false;
};

struct Driving {
  static constexpr std::size_t max_entries = 32;  ///< of each kind

  Shear shear;
  std::vector<MovingSet> movements{};
  std::vector<ReflectingWall> reflecting_walls{};
  std::vector<Thermostat> thermostats{};
  std::vector<ParticleSource> sources{};
  std::vector<Event> events{};
};

}  // namespace forcelink
