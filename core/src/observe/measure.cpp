#include "observe/measure.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arguments.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink::observing {
namespace {

constexpr std::array reduction_names = {"sum", "mean", "least", "greatest", "density"};

std::size_t bins_of(const Axis& axis) {
  return std::visit(
      []<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, Sweep>) {
          return each.values.size();
        } else {
          return each.bins;
        }
      },
      axis);
}

void check(const Observable& observable, const Box& box) {
  if (observable.values.size() != 1 && observable.formula.empty())
    throw InputError(R"(an observable needs one value to reduce, or else a "formula")");
  if (observable.values.empty() && !observable.by.empty())
    throw ArgumentError("by", "there is no value to put into bins");
  if (observable.by.size() > Observable::max_axes)
    throw ArgumentError("by", fmt::format("the limit is {} axes", Observable::max_axes));
  double bins = 1;
  std::set<std::size_t> edges;
  for (const Axis& axis : observable.by) {
    bins *= double(bins_of(axis));
    if (const auto* along = std::get_if<Along>(&axis)) {
      if (std::cmp_greater_equal(along->edge, box.dimensions))
        throw ArgumentError("by", "the box has no such axis");
      if (!edges.insert(along->edge).second) throw ArgumentError("by", "an axis is given twice");
    } else if (const auto* radius = std::get_if<Radius>(&axis)) {
      check_positive("by", radius->to);
      if (const double width = least_width(box); radius->to > width / 2)
        throw ArgumentError("by",
                            fmt::format("the radius {} is more than half the least width of the box, {:.6g}",
                                        radius->to, width));
      if (observable.reduction == Reduction::density &&
          std::ranges::any_of(observable.by, [&](const Axis& other) {
            return &other != &axis &&
                   (std::holds_alternative<Along>(other) || std::holds_alternative<Radius>(other));
          }))
        throw ArgumentError("by", "a density by radius can have no other axis in space");
    } else if (const auto* range = std::get_if<ValueRange>(&axis)) {
      if (!(range->from < range->to) || !std::isfinite(range->to - range->from))
        throw ArgumentError("by", R"("from" must be below "to", and both must be finite)");
    } else if (&axis != observable.by.data()) {
      throw ArgumentError("by", "a sweep must be the first axis");
    }
  }
  if (bins < 1 || bins > Observable::max_bins)
    throw ArgumentError("by",
                        fmt::format("there must be from 1 to {} bins, not {}", Observable::max_bins, bins));
}

/// The bins of the particles, with their volumes.
class Binning {
 public:
  Binning(Observer& observer, const Observable& observable, const Numbers& params)
      : bins(observer.only(observer.mask(observable.set))),
        observer_(observer),
        frame_(observer.frame()),
        params_(params) {
    volumes = {frame_.now().box.volume()};
    if (!observable.where.empty())
      bins = observer.only(observer.evaluate("where", observable.where, params), bins);
    for (const Axis& axis : observable.by) std::visit([&](const auto& each) { add(each); }, axis);
  }

  Bins bins;
  std::vector<double> volumes;
  std::vector<std::vector<double>> axes;

 private:
  void add(const Along& along) {
    const Box& box = frame_.now().box;
    Values fraction = frame_.fractions(/*unwrapped=*/false)[along.edge];
    // Rounding may leave a wrapped position just outside the box.
    if (box.periodic[along.edge]) fraction = observer_.combine("min(max(f, 0), 1)", {{"f", fraction}});
    split(fraction, 0, 1, along.bins, [](double low, double high) { return high - low; });
    for (double& middle : axes.back())
      middle = box.origin[along.edge] + middle * edge_length(box, along.edge);
  }

  void add(const Radius& radius) {
    const Box& box = frame_.now().box;
    Lengths lengths = frame_.lengths();
    std::array<Values, 3> center{Values::constant(0.5), Values::constant(0.5),
                                 Values::constant(box.dimensions == 3 ? 0.5 : 0)};
    const VectorValues fractions = frame_.fractions(/*unwrapped=*/false);
    if (box.dimensions == 2) center[2] = fractions[2];
    if (radius.center) {
      std::map<std::string, Values> at;
      for (std::size_t k = 0; k < 3; ++k) {
        at[std::string(1, "xyz"[k])] = observer_.evaluate("center", (*radius.center)[k], params_);
        at[std::string(1, "uvw"[k])] = Values::constant(box.origin[k]);
      }
      const Matrix<double>& m = lengths.inverse;
      const std::array rows = {Vector{m.xx, m.xy, m.xz}, Vector{m.yx, m.yy, m.yz}, Vector{m.zx, m.zy, m.zz}};
      for (int axis = 0; axis < box.dimensions; ++axis) {
        for (std::size_t k = 0; k < 3; ++k) at[std::string(1, "abc"[k])] = Values::constant(rows[axis][k]);
        center[axis] = observer_.combine("a*(x - u) + b*(y - v) + c*(z - w)", at);
      }
    }
    const auto squares = frame_.device().take<double>(frame_.count());
    frame_.device().run(frame_.count(),
                        SquaredDistance{lengths,
                                        fractions.columns(),
                                        {center[0].column, center[1].column, center[2].column},
                                        {},
                                        squares.get()});
    split(observer_.combine("sqrt(s)", {{"s", {{squares.get()}}}}), 0, radius.to, radius.bins,
          [&](double low, double high) {
            return (ball_volume(high, box.dimensions) - ball_volume(low, box.dimensions)) / box.volume();
          });
  }

  void add(const ValueRange& range) {
    split(observer_.evaluate("by", range.formula, params_), range.from, range.to, range.bins,
          [](double, double) { return 1.0; });
  }

  void add(const Sweep& /*sweep*/) {}

  /// share(low, high) is the part of a volume that a new bin takes.
  void split(const Values& values, double from, double to, std::size_t count,
             const std::function<double(double, double)>& share) {
    const auto results = frame_.device().take<double>(frame_.count());
    frame_.device().run(frame_.count(), FindBin{bins.of_particle.column, values.column, from, to,
                                                std::uint32_t(count), results.get()});
    bins = {{{results.get()}, results}, bins.count * std::uint32_t(count)};

    const auto at = [&](double place) { return from + (to - from) * place / double(count); };
    std::vector<double> finer;
    for (const double volume : volumes) {
      for (std::size_t k = 0; k < count; ++k)
        finer.push_back(volume * share(at(double(k)), at(double(k + 1))));
    }
    volumes = std::move(finer);
    std::vector<double>& middles = axes.emplace_back();
    for (std::size_t k = 0; k < count; ++k) middles.push_back(at(double(k) + 0.5));
  }

  Observer& observer_;
  ObservedFrame& frame_;
  const Numbers& params_;
};

/// For each bin.
std::vector<double> apply_formula(Observer& observer, const Observable& observable, const Numbers& params,
                                  const TotalsByBin& totals, const FindTotal& find_total) {
  const formula::Expression& expression = observer.parsed("formula", observable.formula);
  std::vector<std::vector<double>> inputs;  // each by bin, or one number for all
  for (const std::string& name : expression.names()) {
    if (const auto own = observable.values.find(name); own != observable.values.end()) {
      inputs.push_back(totals.values[std::distance(observable.values.begin(), own)]);
    } else if (name == "count" && !observable.values.empty()) {
      inputs.push_back(totals.counts);
    } else {
      std::optional<double> number =
          params.contains(name) ? params.at(name) : observer.frame().constant(name);
      if (!number) number = find_total(name);
      if (!number)
        expression.fail(fmt::format(
            "{} is no parameter, no column of the log, and no observable that is one number", quote(name)));
      inputs.push_back({*number});
    }
  }
  std::vector<double> results, row(inputs.size());
  for (std::size_t bin = 0; bin < totals.counts.size(); ++bin) {
    for (std::size_t k = 0; k < inputs.size(); ++k) row[k] = inputs[k][inputs[k].size() == 1 ? 0 : bin];
    results.push_back(expression(row));
  }
  return results;
}

/// At one value of any sweep.
Measured measure_once(Observer& observer, const Observable& observable, const Numbers& params,
                      const FindTotal& find_total) {
  if (observable.values.empty())
    return {{}, apply_formula(observer, observable, params, {{0}}, find_total), {0}};
  Binning binning(observer, observable, params);
  std::vector<Values> values;
  for (const auto& entry : observable.values)
    values.push_back(
        observer.evaluate(reduction_names.at(std::size_t(observable.reduction)), entry.second, params));
  TotalsByBin totals = reduce(observer.frame(), observable.reduction, values, binning.bins);
  for (std::vector<double>& by_bin : totals.values) {
    for (std::size_t bin = 0; observable.reduction == Reduction::density && bin < by_bin.size(); ++bin)
      by_bin[bin] /= binning.volumes[bin];
  }
  return {std::move(binning.axes),
          observable.formula.empty() ? totals.values[0]
                                     : apply_formula(observer, observable, params, totals, find_total),
          totals.counts};
}

}  // namespace

Measured measure(Observer& observer, const Observable& observable, const FindTotal& find_total) {
  check(observable, observer.frame().now().box);
  const Sweep* const sweep = observable.by.empty() ? nullptr : std::get_if<Sweep>(observable.by.data());
  if (sweep == nullptr) return measure_once(observer, observable, observable.params, find_total);

  Measured all;
  Numbers params = observable.params;
  for (const double value : sweep->values) {
    params[sweep->name] = value;
    Measured one = measure_once(observer, observable, params, find_total);
    all.values.insert(all.values.end(), one.values.begin(), one.values.end());
    all.counts.insert(all.counts.end(), one.counts.begin(), one.counts.end());
    all.axes = std::move(one.axes);
  }
  all.axes.insert(all.axes.begin(), sweep->values);
  return all;
}

}  // namespace forcelink::observing
