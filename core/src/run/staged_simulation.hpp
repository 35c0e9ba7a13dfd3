#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include <forcelink/simulation.hpp>

#include "config/config.hpp"
#include "output/instruments.hpp"

namespace forcelink {

/// How a stage began, which is all that its settings depend on beside the config.
struct StageStart {
  std::size_t index = 0;
  std::uint64_t step = 0;
  Box box;
  double solid_volume = 0;  ///< see BoxTarget
  std::uint64_t particle_count = 0;
  double time = 0;
};

/// A config's simulation, with the settings of one stage at a time. An InputError gives the place in the
/// config that caused it. It borrows the config.
class StagedSimulation {
 public:
  /// Begins `first_stage`.
  StagedSimulation(const Config& config, Simulation simulation, std::size_t first_stage = 0);

  [[nodiscard]] Simulation& simulation() { return simulation_; }
  [[nodiscard]] const StageStart& start() const { return start_; }
  [[nodiscard]] const StageConfig& stage() const { return config_->stages[start_.index]; }
  [[nodiscard]] Span span() const { return {start_.step, stage().steps.value_or(UINT64_MAX)}; }
  [[nodiscard]] bool in_last_stage() const { return start_.index + 1 == config_->stages.size(); }

  /// Ends the present stage, and begins another at the present step.
  void begin(std::size_t index);

  /// Where the config gives a temperature, spins get it too, as soon as the particles turn.
  void complete_temperature();

  /// Goes to the middle of a stage. Throws an InputError, and stays where it was, if a force has changed
  /// since.
  void resume(const StageStart& start, const Snapshot& snapshot);

  /// Interactions have numbers that stay from stage to stage: those of Config::all_interactions(), and then
  /// any that a program has added. This gives the place in the simulation, or throws an ArgumentError.
  [[nodiscard]] std::size_t index_of(std::size_t number) const;

  /// Of all stages, with the added ones.
  [[nodiscard]] std::size_t interaction_count() const;

  /// For good: later stages no longer give the interaction its ramps from the config.
  void set_force(std::size_t number, const ForceConfig& potential);

  /// Likewise for good, while the other parameters keep their ramps.
  void set_params(std::size_t number, const Parameters& params);

  /// In place of any that a program has added before.
  void set_added_bias(const std::optional<BiasConfig>& bias);

  /// Refuses one of the config's own.
  void remove_added(std::size_t number);

  /// One of the config's interactions that acts now.
  struct Active {
    const InteractionConfig* entry;
    std::size_t index;   ///< in the simulation
    std::size_t number;  ///< in Config::all_interactions()
  };
  [[nodiscard]] std::vector<Active> active() const;

  /// As in Job.
  [[nodiscard]] std::vector<double> energies();
  /// As in Job. It tries each of the config's changing sets and quantities too, so that a bad one is refused
  /// with its place.
  std::map<std::string, Measured> observables();
  /// It borrows this.
  [[nodiscard]] Instruments::Interactions interactions();

 private:
  /// By number, the place in the simulation of each that acts now.
  [[nodiscard]] std::vector<std::optional<std::size_t>> indices() const;

  void go_to(const StageStart& start, const Snapshot& snapshot);
  void leave_stage();
  void enter_stage(const StageStart& start);
  void ramp_box();

  const Config* config_;
  Simulation simulation_;
  StageStart start_;
  std::vector<DrivingConfig> driving_;       ///< by stage, prepared
  std::vector<std::string> quantity_names_;  ///< one of those that each of the config's quantities defines
  bool in_stage_ = false;
  bool has_common_interactions_ = false;
  std::size_t first_own_ = 0;   ///< the index of the stage's first interaction
  std::size_t first_bias_ = 0;  ///< likewise of the config's biases, which each stage adds anew
  std::set<std::size_t> replaced_;
  std::map<std::size_t, Parameters> given_params_;  ///< by number, for the interactions of all stages
};

}  // namespace forcelink
