#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "physics/tally.hpp"

namespace forcelink {

/// Where a simulation stands. It takes no work of a device.
struct Situation {
  std::uint64_t step;
  double time, dt;
  Box box;
  std::uint32_t particle_count;
  Units units;
  Matrix<double> first_basis{1, 1, 1};  ///< as in Lineage
  double shear_rate = 0;
};

/// Arrays in order of id. Those that were not asked for are null.
struct ParticleView {
  std::shared_ptr<const Triple<double>> positions;
  std::shared_ptr<const Triple<std::int32_t>> images;
  std::shared_ptr<const Reading> readings;
  std::shared_ptr<const Share> shares;
  bool is_on_device = true;  ///< or else on the host, where several ranks have gathered them
};

/// Positions take no evaluation of the forces.
enum class Detail { positions, readings };

struct NamedValues {
  std::vector<double> values;  ///< empty if there is no such name
  bool changes = false;        ///< from step to step
};

/// What an Observer reads of a simulation.
struct Subject {
  std::function<Situation()> situation;
  std::function<ParticleView(Detail)> view;
  /// As a force would read them.
  std::function<NamedValues(const std::string& name)> values;
  std::function<std::vector<bool>(const std::string& set)> members;
  std::function<std::map<std::string, double>()> variables;
  /// Warns if an attribute has a name that is built in.
  std::function<void(const std::string& name)> note_built_in;
};

}  // namespace forcelink
