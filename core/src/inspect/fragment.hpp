#pragma once

#include <optional>
#include <random>

#include "engine/engine.hpp"

namespace forcelink {

/// A few of a model's particles in an open box, with only the interaction that is under test.
class Fragment {
 public:
  /// Particle 0 is `centre`, and the rest are those nearest to it that the interaction joins it to. A force
  /// with a sum brings all its entries along. Empty if there are none.
  static std::optional<Fragment> around(std::size_t centre, const Model& model, std::size_t interaction,
                                        std::size_t part);

  struct Values {
    double energy = 0;
    std::vector<Triple<double>> positions, forces, torques;
  };

  /// At rest, potentials see no velocity and no noise. Otherwise it first makes `steps`, which give contacts
  /// a history. Throws a SimulationError if a force fails.
  [[nodiscard]] Values evaluate(Device& device, Precision precision, bool at_rest,
                                std::uint64_t steps = 0) const;

  /// Between particle 0 and the nearest other, or the wall; 0 for a field.
  [[nodiscard]] double gap() const;

  /// The cutoff there; infinite if there is none.
  [[nodiscard]] double cutoff() const;

  /// All distances are scaled alike.
  [[nodiscard]] Fragment with_gap(double gap) const;

  /// With random orientations, spins and velocities, and positions that are a little out of any symmetry.
  [[nodiscard]] Fragment shaken(std::mt19937_64& bits) const;

  /// By half a turn about particle 0.
  [[nodiscard]] Fragment turned_over() const;
  [[nodiscard]] Fragment moved(std::size_t i, const Triple<double>& by) const;
  [[nodiscard]] Fragment turned(std::size_t i, const Triple<double>& angle) const;

  [[nodiscard]] const System& system() const { return system_; }

 private:
  Model model_;
  System system_;
  std::size_t interaction_ = 0;
};

}  // namespace forcelink
