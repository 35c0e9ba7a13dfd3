// What a run is to write. Stages count from 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/analysis.hpp>
#include <forcelink/simulation.hpp>

#include "config/place.hpp"

namespace forcelink {

struct LogConfig {
  std::filesystem::path file;
  std::uint64_t every = 1;
  std::vector<std::string> columns;  ///< names that Instruments know
};

struct EnergyDerivative {
  std::size_t interaction;  ///< its number in the config
  std::string parameter;
};

struct LoadOnWall {
  std::size_t interaction;  ///< likewise
  bool is_torque;
  std::size_t axis;
};

/// One of Simulation::counters().
struct Counter {
  std::string name;
};

struct ObservableConfig {
  std::variant<Observable, EnergyDerivative, LoadOnWall, Counter> what;
  Place place;

  [[nodiscard]] bool has_bins() const {
    const auto* const observable = std::get_if<Observable>(&what);
    return observable != nullptr && !observable->by.empty();
  }
};

/// One of the "averages" or the "correlations".
struct TableConfig {
  enum class Kind { average, correlation, displacement };

  Kind kind;
  std::string key;  ///< in "output", as in "averages[0]"
  std::filesystem::path file;
  std::uint64_t every = 1;
  std::size_t stage = 0, last_stage = SIZE_MAX;
  bool stage_is_named = false;
  std::size_t earliest_stage =
      0;                ///< that it could have begun in: a correlation needs one time step from there on
  std::string title{};  ///< its file, as the config gives it
  std::vector<std::string> names{};          ///< that Instruments know, or the sets of a displacement
  std::vector<std::string> earlier_names{};  ///< what each of a correlation's is correlated with
  std::vector<std::pair<std::string, std::string>> derived{};  ///< formulas of an average's means, by name
  std::string factor = "1";                                    ///< of a correlation's integral
};

struct PeriodicFile {
  std::filesystem::path file;
  std::uint64_t every = 1;
};

struct RdfConfig {
  std::filesystem::path file;
  std::uint64_t every = 1;
  std::size_t stage = 0;
  bool stage_is_named = false;
  double range = 0;  ///< 0 for the default
  std::size_t bins = 200;
  std::vector<std::vector<std::string>> pairs{std::vector<std::string>(2, "all")};
};

struct MsdConfig {
  std::filesystem::path file;
  std::uint64_t every = 1;
  std::size_t stage = 0;
  bool stage_is_named = false;
  std::vector<std::string> sets{"all"};
};

struct OutputConfig {
  std::optional<LogConfig> log;
  std::optional<PeriodicFile> trajectory, checkpoint;
  std::optional<std::filesystem::path> final_state, report;
  std::optional<RdfConfig> rdf;
  std::optional<MsdConfig> msd;
  std::vector<TableConfig> tables;
  std::vector<std::string> frame_quantities;  ///< which the trajectory has as attributes

  std::map<std::string, ObservableConfig> observables;
  std::vector<std::string> energy_columns;  ///< by the number of the interaction

  [[nodiscard]] bool is_empty() const {
    return !log && !trajectory && !checkpoint && !final_state && !report && !rdf && !msd && tables.empty();
  }
};

}  // namespace forcelink
