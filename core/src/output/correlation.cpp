// Time correlations of numbers that the log could have, with their running integral.

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "analysis/multiple_tau.hpp"
#include "formula/expression.hpp"
#include "observe/named_totals.hpp"
#include "output/accumulator.hpp"
#include "output/sample_clock.hpp"

namespace forcelink {
namespace {

class Correlation final : public Accumulator {
 public:
  explicit Correlation(const TableConfig& config)
      : config_(config),
        factor_("factor", config.factor),
        correlators_(config.names.size()),
        factor_sums_(factor_.names().size()) {}

  [[nodiscard]] bool needs_only_totals() const override {
    return std::ranges::all_of(config_.names, find_total) &&
           std::ranges::all_of(config_.earlier_names, find_total) &&
           std::ranges::all_of(factor_.names(), find_total);
  }

  void try_out(Instruments& now) const override {
    for (const auto* names : {&config_.names, &config_.earlier_names, &factor_.names()}) {
      for (const std::string& name : *names) now.number(name);
    }
  }

  void add(Instruments& now) override {
    try_out(now);  // so that a failure leaves no sample half added
    const bool follows = clock_.add(now.sample().totals.step, now.sample().totals.time, config_.every);
    for (std::size_t k = 0; k < correlators_.size(); ++k) {
      if (!follows) correlators_[k].forget_samples();
      correlators_[k].add({now.number(config_.names[k]), now.number(config_.earlier_names[k])});
    }
    for (std::size_t k = 0; k < factor_sums_.size(); ++k) factor_sums_[k] += now.number(factor_.names()[k]);
  }

  [[nodiscard]] Report::Table table() const override {
    Report::Table table{.columns = {"time"}, .axes = 1, .is_over_lags = true, .has_integral = true};
    std::vector<std::vector<MultipleTau::Point>> curves;
    for (std::size_t k = 0; k < correlators_.size(); ++k) {
      const std::string &later = config_.names[k], &earlier = config_.earlier_names[k];
      table.columns.push_back(later == earlier ? later : fmt::format("{}_{}", later, earlier));
      curves.push_back(correlators_[k].result());
    }
    table.columns.emplace_back("integral");

    std::vector<double> means = factor_sums_;
    for (double& mean : means) mean /= double(clock_.samples);
    const double factor = factor_(means);
    double integral = 0, last_time = 0, last_mean = 0;
    for (std::size_t point = 0; point < curves[0].size(); ++point) {
      const double time = double(curves[0][point].lag) * clock_.interval();
      std::vector<double>& row = table.rows.emplace_back(1, time);
      double mean = 0;
      for (const auto& curve : curves) mean += row.emplace_back(curve[point].value) / double(curves.size());
      integral += (time - std::exchange(last_time, time)) * (mean + std::exchange(last_mean, mean)) / 2;
      row.push_back(factor * integral);
    }
    return table;
  }

  void save(Packer& packer) const override {
    packer(clock_, factor_sums_);
    for (const MultipleTau& correlator : correlators_) packer(correlator.first, correlator.levels);
  }

  void restore(Unpacker& unpack) override {
    unpack(clock_, factor_sums_);
    for (MultipleTau& correlator : correlators_) unpack(correlator.first, correlator.levels);
  }

 private:
  const TableConfig& config_;
  formula::Expression factor_;
  std::vector<MultipleTau> correlators_;
  std::vector<double> factor_sums_;  ///< of each name in the factor
  SampleClock clock_;
};

}  // namespace

std::unique_ptr<Accumulator> make_correlation(const TableConfig& config) {
  return std::make_unique<Correlation>(config);
}

}  // namespace forcelink
