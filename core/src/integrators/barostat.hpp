// What the integrators that bring the box to a pressure share.
#pragma once

#include "integrators/nve.hpp"

#ifndef __CUDACC__
#include <algorithm>
#include <optional>
#include <string>

#include "system/box.hpp"
#include "text/names.hpp"
#endif

namespace forcelink::integrators {

struct PressureTarget {
  Matrix<double> mean;  ///< averages over each group of axes; the rows of other axes are 0
  Triple<double> pressure;
  Triple<double> free_tilts;  ///< 1 for each of xy, xz and yz that moves
  double volume;              ///< of the box with no stretch

  /// The forces on the strains. `push` is the pressure times the volume, but for the force buffer and the
  /// tails.
  [[nodiscard]] FORCELINK_SHARED SymmetricTensor imbalance(const SymmetricTensor& push,
                                                           const Deformation& stretch,
                                                           const auto& parameters) const {
    const double now = volume * stretch.volume(), tail = parameters.tail_virial / now;
    const SymmetricTensor all = push + parameters.buffer_virial;
    return {mean.times(all.diagonal - pressure * now + Triple<double>{tail, tail, tail}),
            all.off_diagonal * free_tilts};
  }
};

struct BoxMotion {
  SymmetricTensor strain_rate{};
  /// Constraints must hold in the box that follows a step, so they need to know it in advance. What the
  /// step's own pressure adds to the strain is then applied one step later.
  SymmetricTensor late_strain{};
};

#ifndef __CUDACC__
inline std::size_t axis_of(char name) { return static_cast<std::size_t>(name - 'x'); }

inline PressureByAxes pressures_of(const Pressure& pressure, const Box& box) {
  if (const auto* by_axes = std::get_if<PressureByAxes>(&pressure)) return *by_axes;
  std::string axes;
  for (const char name : {'x', 'y', 'z'}) {
    if (box.periodic[axis_of(name)]) axes += name;
  }
  return axes.empty() ? PressureByAxes{} : PressureByAxes{{axes, std::get<Ramp>(pressure)}};
}

/// Null if it has none.
inline const Pressure* pressure_of(const Integrator& integrator) {
  if (const auto* npt = std::get_if<forcelink::Npt>(&integrator)) return &npt->pressure;
  const auto* fire = std::get_if<forcelink::Fire>(&integrator);
  return fire != nullptr && fire->pressure ? &*fire->pressure : nullptr;
}

inline bool has_pressure_along(std::size_t axis, const Integrator& integrator, const Box& box) {
  const Pressure* const pressure = pressure_of(integrator);
  return pressure != nullptr && std::ranges::any_of(pressures_of(*pressure, box), [&](const auto& group) {
           return group.first.find("xyz"[axis]) != std::string::npos;
         });
}

inline bool moves_tilts(const Integrator& integrator) {
  return std::visit(
      [](const auto& settings) {
        if constexpr (requires { settings.tilts; }) return settings.tilts;
        return false;
      },
      integrator);
}

inline void check_pressure(const Pressure& given, bool tilts, const Box& box) {
  std::string seen;
  for (const auto& [axes, pressure] : pressures_of(given, box)) {
    check_ramp("pressure", pressure);
    if (axes.empty() || axes.find_first_not_of(box.dimensions == 2 ? "xy" : "xyz") != std::string::npos)
      throw ArgumentError(
          "pressure",
          fmt::format(R"({} is not a group of the box's axes, such as "x" or "xy")", quote(axes)));
    for (const char name : axes) {
      if (seen.find(name) != std::string::npos)
        throw ArgumentError("pressure", fmt::format("{} is given twice", name));
      if (!box.periodic[axis_of(name)])
        throw ArgumentError("pressure", fmt::format("the box is open along {}", name));
      seen += name;
    }
  }
  if (seen.empty()) throw ArgumentError("pressure", "there is no periodic axis for it to act on");
  if (tilts && periodic_axes(box.periodic, box.dimensions) < 2)
    throw ArgumentError("tilts", "it needs two periodic axes");
}

inline PressureTarget target_of(const Pressure& given, bool tilts, const StepFacts& facts) {
  std::array<Vector, 3> mean{};
  Vector pressure{};
  for (const auto& [axes, ramp] : pressures_of(given, facts.box)) {
    for (const char name : axes) {
      pressure[axis_of(name)] = ramp.at(facts.step) / facts.units.pressure;
      for (const char other : axes) mean.at(axis_of(name))[axis_of(other)] = 1 / double(axes.size());
    }
  }
  const auto [x, y, z] = facts.box.periodic;
  return {edges({.edges = mean}), as_triple(pressure),
          Triple<bool>{tilts && x && y, tilts && x && z, tilts && y && z}.as<double>(), facts.box.volume()};
}
#endif

}  // namespace forcelink::integrators
