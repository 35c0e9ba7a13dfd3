// Measurements that users define, and the engine makes on its device. docs/observables.md has the names that
// their formulas can use.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/forces.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// A `density` is a sum over the volume of its bin, or of the box.
enum class Reduction { sum, mean, least, greatest, density };

/// Over the other particles of a set that are within the cutoff.
struct NeighborSum {
  std::string formula;
  double cutoff = 0;
  std::string over = "all";
};

/// Each particle gets the total over its group: the members of `set` that have the same value of `within`.
struct GroupTotal {
  Reduction reduction = Reduction::sum;
  std::string formula;
  std::string within = "molecule";  ///< or "type", an attribute, or "all" for one group
  std::string set = "all";
};

/// What a plugin's update() sets, or else what its sum() adds up.
struct FromPlugin {
  ForceChoice plugin;
  std::optional<double> cutoff{};
  std::string over = "all";
};

/// A number for each particle. A plain string is a formula.
using Quantity = std::variant<std::string, NeighborSum, GroupTotal, FromPlugin>;

/// Slices of the box along one of its edges, which follow the box.
struct Along {
  std::size_t edge = 0;
  std::size_t bins = 1;

  bool operator==(const Along&) const = default;
};

/// Shells, or rings in two dimensions.
struct Radius {
  double to = 0;
  std::size_t bins = 1;
  std::optional<std::array<std::string, 3>> center{};  ///< formulas; by default, the middle of the box

  bool operator==(const Radius&) const = default;
};

/// The bins of a histogram. The last includes `to`.
struct ValueRange {
  std::string formula;
  double from = 0, to = 0;
  std::size_t bins = 1;

  bool operator==(const ValueRange&) const = default;
};

/// The whole measurement, for each value of a parameter.
struct Sweep {
  std::string name;
  std::vector<double> values;

  bool operator==(const Sweep&) const = default;
};

using Axis = std::variant<Along, Radius, ValueRange, Sweep>;

struct Observable {
  static constexpr std::size_t max_axes = 3, max_bins = 1 << 22;

  Reduction reduction = Reduction::sum;
  /// Formulas for each particle, by the names that `formula` knows their totals by.
  std::map<std::string, std::string> values;
  std::string formula{};  ///< it may be left out if there is one value
  std::string set = "all";
  std::string where{};  ///< a condition, which is tested anew for each measurement
  std::vector<Axis> by{};
  std::map<std::string, double> params{};
};

struct Measured {
  std::vector<std::vector<double>> axes;  ///< the middle of each bin
  // By bin, with the last axis changing fastest. With no axis there is one bin.
  std::vector<double> values;  ///< a mean, least or greatest of no particle is NaN
  std::vector<double> counts;  ///< of particles
};

/// By one parameter, at fixed positions.
struct Derivative {
  double energy = 0;           ///< of the potential energy
  std::vector<Vector> forces;  ///< in order of id
};

/// The pairs that an interaction acts on, in order of their ids. Each is listed once, unless its forces need
/// not be equal and opposite: then each side that feels one is, with half the energy.
struct Pairs {
  std::vector<std::int64_t> first, second;  ///< ids; a wall is the second, with -1
  std::vector<Vector> separations;          ///< from the second to the first
  std::vector<Vector> forces, torques;      ///< on the first
  std::vector<double> energies;
  std::size_t history_size = 0;
  std::vector<double> histories;  ///< the first's, for each pair in turn, as the force has just left it
};

}  // namespace forcelink
