#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <forcelink/export.hpp>
#include <forcelink/options.hpp>
#include <forcelink/simulation.hpp>

namespace forcelink {

struct Progress {
  std::uint64_t step = 0;
  std::uint64_t total_steps = 0;
  double seconds = 0;  ///< spent since step 0; set-up is not counted
};

/// A config that is in no file.
struct ConfigText {
  std::string json;
  std::filesystem::path folder;  ///< where its relative paths start; empty for the working directory
};

/// What a config file describes: a simulation, how long to run it and what to write.
class FORCELINK_API Job {
 public:
  /// Reads the config and sets up its simulation. Nothing is written yet.
  explicit Job(const std::filesystem::path& config, Options options = {});
  explicit Job(const ConfigText& config, Options options = {});
  Job(Job&& other) noexcept;
  Job& operator=(Job&& other) noexcept;
  ~Job();

  [[nodiscard]] Simulation& simulation();

  /// Adds a pair force or a field, given as the JSON of one entry of "interactions". Its paths start where
  /// the config's do.
  void add_interaction(std::string_view entry);

  /// Replaces the force and parameters of an interaction, counted from 0. `entry` has no "between", "on",
  /// "cutoff" or "shift", since those stay as they are.
  void set_force(std::size_t interaction, std::string_view entry);

  /// Runs until the total is `steps`, or the config's "steps", and writes the config's output. `on_progress`
  /// is called a few times a second and after the last step. Returns the observables at the last step.
  Observables run(std::optional<std::uint64_t> steps = {},
                  const std::function<void(const Progress&)>& on_progress = {});

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace forcelink
