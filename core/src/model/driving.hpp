// A caller's Driving, checked and with its sets found.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <forcelink/driving.hpp>

#include "model/interaction.hpp"
#include "model/prescribed.hpp"

namespace forcelink {

struct CheckedDriving {
  struct Moving {
    SetPointer set;
    std::shared_ptr<const RigidMotion> motion;
  };
  struct Reflecting {
    Interaction wall;  ///< with no force
    bool no_slip;
  };
  struct Thermostatting {
    SetPointer set;
    Thermostat settings;
  };
  struct Testing {
    Interaction test;
    Event settings;
  };

  std::shared_ptr<const ShearFlow> shear;  ///< null if there is none
  std::vector<Moving> movements;
  std::vector<Reflecting> reflecting_walls;
  std::vector<Thermostatting> thermostats;
  std::vector<ParticleSource> sources;
  std::vector<Testing> events;

  [[nodiscard]] bool changes_particles() const { return !sources.empty() || !events.empty(); }
  [[nodiscard]] bool is_empty() const {
    return !shear && movements.empty() && reflecting_walls.empty() && thermostats.empty() &&
           !changes_particles();
  }
  [[nodiscard]] double shear_rate(const Instant& now) const { return shear ? shear->rate(now) : 0; }
};

/// What checked_driving() needs of a simulation.
struct DrivingContext {
  const System& system;
  Box box;
  std::function<SetPointer(const std::string& name, const char* argument)> find_set;
  std::function<Interaction(Interaction, const ForceChoice&, const Parameters&)> with_force;
};

/// Throws an ArgumentError, whose argument is such as "thermostats[1].tau".
CheckedDriving checked_driving(const Driving& given, const DrivingContext& context);

/// A system with no particles, which has the names of the types that sources and events bring.
System types_brought_by(const Driving& driving);

}  // namespace forcelink
