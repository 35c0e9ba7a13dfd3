// Means over a run, with their errors.

#include <algorithm>
#include <cmath>

#include "analysis/block_average.hpp"
#include "formula/expression.hpp"
#include "observe/named_totals.hpp"
#include "output/accumulator.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

std::string heading_of(const Axis& axis) {
  if (const auto* along = std::get_if<Along>(&axis)) return {"xyz"[along->edge]};
  if (const auto* range = std::get_if<ValueRange>(&axis)) return range->formula;
  const auto* const sweep = std::get_if<Sweep>(&axis);
  return sweep != nullptr ? sweep->name : "r";
}

class Average final : public Accumulator {
 public:
  Average(const TableConfig& config, const OutputConfig& output) : config_(config) {
    for (const std::string& name : config.names) {
      const auto found = output.observables.find(name);
      const Observable* const observable =
          found != output.observables.end() ? std::get_if<Observable>(&found->second.what) : nullptr;
      reductions_.push_back(observable != nullptr && observable->formula.empty() ? observable->reduction
                                                                                 : Reduction::sum);
      if (observable == nullptr || !headings_.empty()) continue;
      for (const Axis& axis : observable->by) headings_.push_back(heading_of(axis));
    }
  }

  [[nodiscard]] bool needs_only_totals() const override {
    return std::ranges::all_of(config_.names, find_total);
  }

  void try_out(Instruments& now) const override {
    for (const std::string& name : config_.names) now.measured(name);
    for (const auto& [name, text] : config_.derived) {
      const formula::Expression expression("derive." + name, text);
      for (const std::string& input : expression.names()) {
        if (std::ranges::count(config_.names, input) + std::ranges::count(headings_, input) == 0)
          expression.fail(quote(input) + R"( is not in "of", and is no axis)");
      }
    }
  }

  void add(Instruments& now) override {
    std::vector<double> values, weights;
    for (std::size_t k = 0; k < config_.names.size(); ++k) {
      const Measured& measured = now.measured(config_.names[k]);
      values.insert(values.end(), measured.values.begin(), measured.values.end());
      // A mean is over all the particles that a bin has ever had. An empty bin has no least or greatest.
      const bool is_sum = reductions_[k] == Reduction::sum || reductions_[k] == Reduction::density;
      for (std::size_t bin = 0; const double count : measured.counts) {
        // Nor has an empty bin a ratio of its sums.
        const bool has_value = count > 0 || measured.axes.empty() || std::isfinite(measured.values[bin]);
        weights.push_back(is_sum                              ? double(has_value)
                          : reductions_[k] == Reduction::mean ? count
                                                              : std::min(count, 1.0));
        ++bin;
      }
    }
    sums_.add(values, weights);

    // Bins follow the box, so their places are means too.
    const std::vector<std::vector<double>>& axes = now.measured(config_.names[0]).axes;
    if (axes_.empty()) axes_ = axes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      for (std::size_t k = 0; k < axes[axis].size(); ++k)
        axes_[axis][k] += (axes[axis][k] - axes_[axis][k]) / double(sums_.samples);
    }
  }

  [[nodiscard]] Report::Table table() const override {
    Report::Table table{.columns = headings_, .axes = headings_.size()};
    for (const std::string& name : config_.names)
      table.columns.insert(table.columns.end(), {name, name + "_error"});
    std::vector<formula::Expression> derived;
    for (const auto& [name, text] : config_.derived) {
      table.columns.insert(table.columns.end(), {name, name + "_error"});
      derived.emplace_back(name, text);
    }
    std::size_t bins = sums_.samples > 0 ? 1 : 0;
    for (const std::vector<double>& axis : axes_) bins *= axis.size();
    for (std::size_t bin = 0; bin < bins; ++bin) {
      std::vector<double>& row = table.rows.emplace_back(axes_.size());
      for (std::size_t axis = axes_.size(), rest = bin; axis-- > 0; rest /= axes_[axis].size())
        row[axis] = axes_[axis][rest % axes_[axis].size()];
      for (std::size_t k = 0; k < config_.names.size(); ++k) {
        const auto [mean, error] = sums_.result(k * bins + bin);
        row.insert(row.end(), {mean, error});
      }
      for (const formula::Expression& expression : derived) {
        const auto [value, error] = sums_.jackknife([&](const auto& mean_of) {
          std::vector<double> inputs;
          for (const std::string& name : expression.names()) {
            const std::size_t k = std::ranges::find(config_.names, name) - config_.names.begin();
            inputs.push_back(k < config_.names.size()
                                 ? mean_of(k * bins + bin)
                                 : row[std::ranges::find(headings_, name) - headings_.begin()]);
          }
          return expression(inputs);
        });
        row.insert(row.end(), {value, error});
      }
    }
    return table;
  }

  void save(Packer& packer) const override { packer(sums_.samples, sums_.block_length, sums_.blocks, axes_); }
  void restore(Unpacker& unpack) override { unpack(sums_.samples, sums_.block_length, sums_.blocks, axes_); }

 private:
  const TableConfig& config_;
  std::vector<Reduction> reductions_;
  std::vector<std::string> headings_;
  BlockAverage sums_;
  std::vector<std::vector<double>> axes_;
};

}  // namespace

std::unique_ptr<Accumulator> make_average(const TableConfig& config, const OutputConfig& output) {
  return std::make_unique<Average>(config, output);
}

}  // namespace forcelink
