// Holds pair laws against closed forms and finite differences.
#pragma once

#include <cmath>
#include <functional>

#include "support/targets.hpp"

namespace forcelink::testing {

using Curve = std::function<double(double)>;

struct Case {
  ForceChoice force;
  Parameters params;
  Curve energy;     ///< or null
  Curve repulsion;  ///< or null, for minus the slope of the energy
};

/// Good to about 1e-11 of the function's size, away from its kinks.
inline double slope(const Curve& f, double x) {
  const double h = 2e-4;
  return (8 * (f(x + h) - f(x - h)) - (f(x + 2 * h) - f(x - 2 * h))) / (12 * h);
}

class LawTest : public OnEveryTarget {
 protected:
  /// Each case has three pairs of its own type, far from all others. One simulation serves them all.
  static void expect_right(const std::vector<Case>& cases, double tolerance = std::max(rounding(), 1e-9)) {
    const std::array distances = {0.937, 1.313, 2.217};
    System system{.box = Box::rectangular({20, 40, 20 + 10 * static_cast<double>(cases.size())})};
    for (std::uint32_t type = 0; type < cases.size(); ++type) {
      system.type_names.push_back(std::to_string(type));
      for (const double r : distances) {
        system.positions.insert(system.positions.end(),
                                {{1, 20 * r, 10.0 * type}, {1 + r, 20 * r, 10.0 * type}});
        system.types.insert(system.types.end(), 2, type);
      }
    }
    Simulation physics = simulation(system);
    for (std::size_t n = 0; n < cases.size(); ++n) {
      physics.add_interaction(system.type_names[n], system.type_names[n], cases[n].force, 2.5,
                              cases[n].params);
    }
    const std::vector<Vector> forces = physics.forces();
    double energy = 0;
    double scale = 0;
    std::size_t i = 0;
    for (const Case& law : cases) {
      for (const double r : distances) {
        const double expected = law.repulsion ? law.repulsion(r) : -slope(law.energy, r);
        const double u = law.energy ? law.energy(r) : 0;
        EXPECT_NEAR(forces[i + 1][0], expected, tolerance * (std::abs(expected) + std::abs(u)) + 1e-12)
            << "case " << i / 6 << " at " << r;
        EXPECT_EQ(forces[i][0], -forces[i + 1][0]);
        energy += u;
        scale += std::abs(u);
        i += 2;
      }
    }
    EXPECT_NEAR(physics.observe().potential_energy, energy, tolerance * scale);
  }
};

}  // namespace forcelink::testing
