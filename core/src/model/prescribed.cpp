#include "model/prescribed.hpp"

#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arguments.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

double finite_value(const formula::Expression& expression, double time, const char* what) {
  const double value = expression(std::vector(expression.names().size(), time));
  if (!std::isfinite(value)) expression.fail(fmt::format("{} is not finite at t = {}", what, time));
  return value;
}

/// Rodrigues' formula, less the identity, which keeps the digits of a small angle.
Matrix<double> turning_by(const Triple<double>& axis, double angle) {
  const auto image_of = [&](const Triple<double>& unit) {
    const Triple<double> across = cross(axis, unit);
    return across * std::sin(angle) + cross(axis, across) * (2 * std::pow(std::sin(angle / 2), 2));
  };
  const Triple<double> x = image_of({1, 0, 0}), y = image_of({0, 1, 0}), z = image_of({0, 0, 1});
  return {x.x, y.y, z.z, y.x, z.x, z.y, x.y, x.z, y.z};
}

}  // namespace

TimeFormula::TimeFormula(const std::string& argument, const std::string& text) {
  if (text.empty()) return;
  const formula::Expression& value = value_.emplace(argument, text);
  for (const std::string& name : value.names()) {
    if (name != "t") value.fail(quote(name) + " is unknown; this is a formula of the time t alone");
    slope_.emplace(argument, text, name);
  }
}

double TimeFormula::at(double time) const { return value_ ? finite_value(*value_, time, "it") : 0; }

double TimeFormula::rate(const Instant& now) const {
  return slope_ && now.motion != 0 ? finite_value(*slope_, now.time, "its rate") : 0;
}

double TimeFormula::gain_over_step(const Instant& now) const {
  return slope_ && now.motion != 0 ? at(now.time + now.dt) - at(now.time) : 0;
}

RigidMotion::RigidMotion(const Movement& movement, const std::optional<Vector>& middle, int dimensions)
    : angle_("rotation.angle", movement.angle) {
  Vector driven{};
  for (std::size_t k = 0; k < 3; ++k) {
    displacement_.at(k) = {fmt::format("displacement[{}]", k), movement.displacement.at(k)};
    driven[k] = displacement_.at(k).is_given() || angle_.is_given() ? 1 : 0;
  }
  if (dimensions == 2) {
    if (displacement_[2].at(0) != 0 || displacement_[2].at(1) != 0)
      throw ArgumentError("displacement", "in two dimensions nothing moves along z");
    driven[2] = driven[0] * driven[1];
  }
  driven_ = as_triple(driven).as<float>();
  center_ = as_triple(movement.center.value_or(middle.value_or(Vector{})));
  if (!angle_.is_given()) return;

  if (!movement.center && !middle) throw ArgumentError("rotation", R"(that of a set needs a "center")");
  const double length = norm(as_triple(movement.axis));
  if (!(length > 0) || !std::isfinite(length + norm(center_)))
    throw ArgumentError("rotation", "it needs a finite centre, and an axis that has a direction");
  axis_ = as_triple(movement.axis) * (1 / length);
  if (dimensions == 2 && (axis_.x != 0 || axis_.y != 0))
    throw ArgumentError("rotation", "in two dimensions its axis must be along z");
}

void RigidMotion::start_at(double time) {
  center_ = center_ -
            Triple<double>{displacement_[0].at(time), displacement_[1].at(time), displacement_[2].at(time)};
}

Pose RigidMotion::pose(const Instant& now) const {
  const auto of_each = [&](const auto& value_of) {
    return Triple<double>{value_of(displacement_[0]), value_of(displacement_[1]), value_of(displacement_[2])};
  };
  Matrix<double> rotation = turning_by(axis_, angle_.at(now.time));
  rotation.xx += 1, rotation.yy += 1, rotation.zz += 1;
  const double turn = angle_.gain_over_step(now);
  return {.rest_pivot = center_,
          .pivot = center_ + of_each([&](const TimeFormula& along) { return along.at(now.time); }),
          .rotation = rotation,
          .velocity = of_each([&](const TimeFormula& along) { return along.rate(now); }),
          .spin = axis_ * angle_.rate(now),
          .move = of_each([&](const TimeFormula& along) { return along.gain_over_step(now); }),
          .turn = axis_ * turn,
          .turning = turning_by(axis_, turn)};
}

ShearFlow::ShearFlow(const Shear& shear, const Box& box)
    : rate_(shear.rate), strain_("shear_strain", shear.strain) {
  const char* const key = strain_.is_given() ? "shear_strain" : "shear_rate";
  check_ramp("shear_rate", rate_);
  if (strain_.is_given() && flows({rate_})) throw ArgumentError(key, R"(does not go with "shear_rate")");
  if (!box.periodic[0] || !box.periodic[1])
    throw ArgumentError(key,
                        "the box must be periodic along x and y; between walls, move one of those instead");
  if (box.edges[0][1] != 0 || box.edges[0][2] != 0 || box.edges[1][2] != 0)
    throw ArgumentError(key, "the box's first edge must be along x, and its second in the xy plane");
}

double ShearFlow::rate(const Instant& now) const {
  return rate_.at(now.step) * now.motion + strain_.rate(now);
}

double ShearFlow::strain_of_step(const Instant& now) const {
  return (rate_.at(now.step) + rate_.at(now.step + 1)) / 2 * now.dt * now.motion +
         strain_.gain_over_step(now);
}

void add_flow(System& system, double shear_rate) {
  const double middle = system.box.origin[1] + edges(system.box).times({0.5, 0.5, 0.5}).y;
  for (std::size_t i = 0; shear_rate != 0 && i < std::min(system.velocities.size(), system.positions.size());
       ++i)
    system.velocities[i][0] += shear_rate * (system.positions[i][1] - middle);
}

}  // namespace forcelink
