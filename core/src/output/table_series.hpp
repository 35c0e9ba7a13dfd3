#pragma once

#include "formats/checkpoint.hpp"
#include "output/accumulator.hpp"

namespace forcelink {

/// One of a run's averages or correlations: when it takes samples, and how it is saved. It borrows its
/// arguments.
class TableSeries {
 public:
  TableSeries(const TableConfig& config, const OutputConfig& output, Simulation& simulation);

  [[nodiscard]] const TableConfig& config() const { return *config_; }
  [[nodiscard]] Accumulator& accumulator() const { return *accumulator_; }

  /// While it is under way. The step that it began at is not one of its samples.
  [[nodiscard]] std::optional<Cadence> cadence() const;
  [[nodiscard]] bool is_due(std::uint64_t step) const {
    const std::optional<Cadence> steps = cadence();
    return steps && step > steps->origin && steps->is_due(step);
  }
  [[nodiscard]] bool has_begun() const { return origin_.has_value(); }
  void enter_stage(std::size_t stage, std::uint64_t step);
  /// Whether it began before the stage that the config now gives it.
  [[nodiscard]] bool is_early() const { return stage_ < config_->stage; }

  [[nodiscard]] Report::Table table() const;
  [[nodiscard]] std::string csv() const;

  void save(Sections& sections) const;
  /// Throws an InputError if it was begun with other settings. Unless the config names a stage, it keeps its
  /// own.
  void restore(const Sections& sections);

 private:
  [[nodiscard]] std::string section() const { return "table " + config_->title; }
  [[nodiscard]] std::string settings() const;

  const TableConfig* config_;
  std::unique_ptr<Accumulator> accumulator_;
  std::size_t stage_;
  std::optional<std::uint64_t> origin_;
  bool has_ended_ = false;
};

}  // namespace forcelink
