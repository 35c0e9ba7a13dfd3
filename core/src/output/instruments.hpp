#pragma once

#include <map>
#include <optional>
#include <set>

#include "output/output_config.hpp"

namespace forcelink {

/// Gives the values of names at a simulation's present step: the totals of the log, and a config's
/// observables. Each is measured once at most, so it serves for one step. It borrows the config and the
/// simulation.
class Instruments {
 public:
  /// A config numbers the interactions of all its stages.
  struct Interactions {
    std::function<std::vector<double>()> energies;
    /// Its place in the simulation, if it acts now.
    std::function<std::optional<std::size_t>(std::size_t number)> index_of;
  };

  /// With a `sample`, which may be of an earlier step, it has only the totals of that.
  Instruments(const OutputConfig& config, Simulation& simulation, const Interactions& interactions,
              const std::optional<Sample>& sample = {})
      : config_(config), simulation_(simulation), interactions_(interactions), sample_(sample) {}

  const Sample& sample();
  /// Throws an InputError unless the name is one number.
  double number(const std::string& name);
  /// Of an observable or any such name. What is wrong with an observable is an InputError that names it.
  const Measured& measured(const std::string& name);
  Measured measure(const ObservableConfig& observable);

 private:
  std::optional<double> find_number(const std::string& name);

  const OutputConfig& config_;
  Simulation& simulation_;
  const Interactions& interactions_;
  std::optional<Sample> sample_;
  std::optional<std::vector<double>> energies_;
  std::map<std::string, Measured> measured_;
  std::set<std::string> under_way_;
};

}  // namespace forcelink
