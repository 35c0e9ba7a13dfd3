#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/options.hpp>
#include <forcelink/simulation.hpp>

namespace forcelink {

struct Progress {
  std::uint64_t step = 0;
  std::uint64_t total_steps = 0;  ///< at most: a minimisation may end early
  std::uint64_t timed_steps = 0;  ///< those that this Job has made; fewer than `step` after a resume
  double seconds = 0;             ///< spent on them; set-up is not counted
};

/// A config that is in no file.
struct ConfigText {
  std::string json;
  std::filesystem::path folder;  ///< where its relative paths start; empty for the working directory
};

/// Changes to a config, applied in order. Each is `path=value`, as in `interactions[0].params.epsilon=1.5`.
/// The value is JSON, or else a string; null takes a key out.
using Overrides = std::vector<std::string>;

/// Is called at each step that is a multiple of `every`, after that step's output. It may change the
/// simulation, and ask the Job to stop.
struct Callback {
  std::uint64_t every = 1;
  std::function<void()> function;
};

/// What a config file describes: a simulation, the stages to take it through and what to write.
class FORCELINK_API Job {
 public:
  /// Reads the config, checks every stage's settings and sets up the first. Nothing is written yet.
  explicit Job(const std::filesystem::path& config, Options options = {}, const Overrides& overrides = {});
  explicit Job(const ConfigText& config, Options options = {}, const Overrides& overrides = {});
  /// The config has no "system". Its units, if it names any, are the system's.
  Job(System system, const ConfigText& config, Options options = {});
  Job(Job&& other) noexcept;
  Job& operator=(Job&& other) noexcept;
  ~Job();

  /// The Job relies on the interactions that it has added, so leave it to remove them.
  [[nodiscard]] Simulation& simulation();

  /// Adds the JSON of one entry of "interactions", for all the stages to come. Its paths start where the
  /// config's do. A ramp in it needs "steps", and starts now. A cutoff of 0, like no cutoff key, is the
  /// force's own. Returns its number: they count from 0, through the config's of all stages and then these.
  std::size_t add_interaction(std::string_view entry);

  /// Replaces the force and parameters of an interaction, by its number. Its sets, cutoff and ending stay as
  /// they are, and `entry` has no key for them. Paths and ramps are as above.
  void set_force(std::size_t interaction, std::string_view entry);

  /// Takes the JSON of some of an interaction's "params". Its force and its other parameters stay.
  void set_params(std::size_t interaction, std::string_view params);

  /// As in Simulation. They count as settings, which a resume must repeat.
  std::size_t add_external_force(ExternalForce force, Momentum momentum = Momentum::not_conserved,
                                 std::optional<double> cutoff = {});
  void remove_external_force(std::size_t number);

  /// As in Simulation, for a snapshot from the present stage. What has been written stays.
  void restore(const Snapshot& snapshot);

  /// Only one that add_interaction() has added. Those after it move up.
  void remove_interaction(std::size_t interaction);

  /// The potential energy of each interaction, by number, with 0 for those of other stages; and then of
  /// each external force and each bias.
  [[nodiscard]] std::vector<double> energies();

  /// These take the JSON of one of a config's "sets", of its "exclude" and of its "integrator". The last
  /// holds for the rest of the present stage, with ramps as above.
  void add_set(const std::string& name, std::string_view selection);
  void set_exclusions(std::string_view exclude);
  void set_constraints(std::string_view constraints);
  void set_rigid(std::string_view rigid);
  void set_integrator(std::string_view integrator);

  /// Takes a JSON object with any of a stage's keys for shear, movements, reflecting walls, thermostats,
  /// sources, sinks and events. It replaces them all for the rest of the present stage, with ramps as above.
  void set_driving(std::string_view keys);
  /// Takes the JSON of one of a config's "quantities". It returns what Simulation::add_quantity() does.
  std::vector<std::string> add_quantity(const std::string& name, std::string_view quantity);

  /// Takes the JSON of one of a config's "variables".
  void add_variable(const std::string& name, std::string_view variable);

  /// Takes the JSON of one of a config's "biases", or null for none. It replaces that of an earlier call, and
  /// acts beside the config's, with ramps as above.
  void set_bias(std::string_view bias);

  /// Takes the JSON of one of a config's "observables". A plain string is a formula, which may be the name of
  /// one of those.
  [[nodiscard]] Measured measure(std::string_view observable);

  /// All the config's "observables".
  [[nodiscard]] std::map<std::string, Measured> observables();

  /// As in Simulation, by the interaction's number.
  [[nodiscard]] Derivative derivative(std::size_t interaction, const std::string& parameter);
  [[nodiscard]] WallLoad wall_load(std::size_t interaction);
  [[nodiscard]] Pairs pairs(std::size_t interaction);

  /// Checks the config's interactions, of all stages. One with a ramp is checked at both its ends. Each
  /// description starts with the entry's place in the config.
  [[nodiscard]] CheckReport check();

  /// Goes to the state in the config's checkpoint, so that run() continues that run and its files. Throws an
  /// InputError if the checkpoint is missing, damaged or of another config. The calls above count as part of
  /// the config: they must have been made alike, and before the first step.
  void resume();

  /// Lets the next run() start anew although the config's checkpoint exists, and replace an earlier run's
  /// other files, which it would otherwise move aside.
  void allow_overwrite();

  /// Runs to the end of the last stage, and writes the config's output. `steps` is a total at which to stop
  /// instead: it cuts the run short or lengthens the last stage, and changes no ramp. `on_progress` is called
  /// a few times a second and at the end. Returns the observables at the last step. Until then the files are
  /// locked, and another Job's run() that would write one throws an InputError.
  Observables run(std::optional<std::uint64_t> steps = {},
                  const std::function<void(const Progress&)>& on_progress = {},
                  const Callback& callback = {});

  /// The files that run() writes, by their keys in "output", such as "log" and "averages[0]". It leaves out
  /// streams.
  [[nodiscard]] std::map<std::string, std::filesystem::path> output_files() const;

  /// Makes run() write its checkpoint and return soon. Any thread or a signal handler may call this.
  void request_stop() noexcept;

  /// Whether the latest run() ended early for that reason.
  [[nodiscard]] bool was_stopped() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace forcelink
