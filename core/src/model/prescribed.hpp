// What is prescribed by formulas of time: rigid motions, and the strain of a shear.
#pragma once

#include <array>
#include <optional>
#include <string>

#include <forcelink/driving.hpp>

#include "formula/expression.hpp"
#include "physics/instant.hpp"
#include "physics/pose.hpp"

namespace forcelink {

/// An empty text stands for 0. Its members throw an InputError for a result that is not finite.
class TimeFormula {
 public:
  TimeFormula() = default;
  /// Throws an ArgumentError for `argument`.
  TimeFormula(const std::string& argument, const std::string& text);

  [[nodiscard]] bool is_given() const { return value_.has_value(); }
  [[nodiscard]] double at(double time) const;
  /// These are 0 while time stands still.
  [[nodiscard]] double rate(const Instant& now) const;
  [[nodiscard]] double gain_over_step(const Instant& now) const;

 private:
  std::optional<formula::Expression> value_, slope_;
};

class RigidMotion {
 public:
  /// Throws an ArgumentError. `middle` stands for a centre that is not given.
  RigidMotion(const Movement& movement, const std::optional<Vector>& middle, int dimensions);

  /// Has the centre be where it was given at this time.
  void start_at(double time);

  [[nodiscard]] Pose pose(const Instant& now) const;
  /// As in Guide.
  [[nodiscard]] const Triple<float>& driven() const { return driven_; }

 private:
  std::array<TimeFormula, 3> displacement_;
  TimeFormula angle_;
  Triple<double> axis_{}, center_{};
  Triple<float> driven_{};
};

inline bool moves(const Movement& movement) {
  return !movement.angle.empty() || movement.displacement != std::array<std::string, 3>{};
}

class ShearFlow {
 public:
  /// Throws an ArgumentError.
  ShearFlow(const Shear& shear, const Box& box);

  [[nodiscard]] double rate(const Instant& now) const;
  [[nodiscard]] double strain_of_step(const Instant& now) const;

 private:
  Ramp rate_;
  TimeFormula strain_;
};

inline bool flows(const Shear& shear) {
  return shear.rate.from != 0 || shear.rate.to != 0 || !shear.strain.empty();
}

/// Takes velocities that are relative to a flow to absolute ones; or back, with the opposite rate.
void add_flow(System& system, double shear_rate);

}  // namespace forcelink
