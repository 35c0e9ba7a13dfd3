// The tests that evaluate one potential in two ways: swapped, in single precision, and on the GPU.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/abi.h>

#include "check/findings.hpp"
#include "check/line.hpp"

namespace forcelink::check {
namespace {

struct Tolerance {
  double value;     ///< relative to the largest value nearby
  double distance;  ///< relative; this covers steep slopes, and samples that fall on a branch point
  double plateau;   ///< relative to Line::plateau
};
constexpr Tolerance in_double{1e-10, 1e-12, 1e-14}, in_single{2e-5, 1e-6, 1e-6}, lost_digits{1e-4, 1e-6, 0};

struct Difference {
  std::size_t index;
  int column;
  double at, expected, found;

  [[nodiscard]] bool out_of_range() const {
    return std::isfinite(expected) && (!std::isfinite(found) || found == 0);
  }
};
using Differences = std::vector<Difference>;

/// A tail may underflow unnoticed once it has fallen 1e12-fold within a factor of 2 in distance.
bool faded(const Line& line, const Samples& samples, std::size_t index, int column, double size) {
  const bool radial = is_radial(line.subject->kind);
  const double from = radial ? samples[index].at / 2 : line.begin;
  const double to = radial ? samples[index].at * 2 : line.end;
  return std::any_of(samples.begin(), samples.end(), [&](const Sample& other) {
    return other.at >= from && other.at <= to && other.finite() && size < 1e-12 * other.size(column);
  });
}

/// Where `found`, which is on the line's grid, strays from the CPU's values at `precision`. `noise` holds
/// errors that are known to be rounding, or is empty.
Differences differences(const Line& line, Precision precision, const Samples& found,
                        const Tolerance& tolerance, const Samples& noise = {}) {
  const auto displaced = [&](double by) {
    std::vector<double> points = line.grid();
    for (double& at : points) at = std::clamp(at + by * line.reach(at), line.begin, line.end);
    return line.sample(points, precision);
  };
  const Samples expected = displaced(0), below = displaced(-tolerance.distance),
                above = displaced(tolerance.distance);
  const auto allowances = [&](int column) {
    std::vector<double> result = line.envelope(expected, column);
    const std::vector<double> measured = line.envelope(noise, column);
    const double floor = column == energy_column ? tolerance.plateau * line.plateau(expected) : 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = tolerance.value * result[i] + floor + (noise.empty() ? 0 : 8 * measured[i]) + DBL_MIN;
    }
    return result;
  };
  const std::vector<double> for_energy = allowances(energy_column), for_force = allowances(force_column);

  Differences result;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const bool all_finite = expected[i].finite() && below[i].finite() && above[i].finite();
    const bool any_finite = expected[i].finite() || below[i].finite() || above[i].finite();
    if (!all_finite && (any_finite || !found[i].finite())) continue;
    for (int column = 0; column < column_count; ++column) {
      const double wanted = expected[i].value[column], value = found[i].value[column];
      const auto [low, high] = std::minmax({wanted, below[i].value[column], above[i].value[column]});
      const double allowance = column == energy_column ? for_energy[i] : for_force[i];
      if (value >= low - allowance && value <= high + allowance) continue;
      if (faded(line, expected, i, column, std::abs(value) + std::abs(wanted))) continue;
      result.push_back({i, column, expected[i].at, wanted, value});
      break;
    }
  }
  return result;
}

std::string describe(const Line& line, const Differences& all, const char* found_by,
                     const char* expected_by) {
  const Difference& example = all[all.size() / 2];
  return fmt::format("{}: at {} the {} is {:.10g} {} and {:.10g} {}",
                     line.stretch(all.front().at, all.back().at), line.place(example.at),
                     line.column_name(example.column), example.found, found_by, example.expected,
                     expected_by);
}

/// How many samples, from r = 0, have true values that no float can hold. The margin of 1e4 is for the
/// steps on the way to a result.
std::size_t deep_core(const Line& line, const Samples& exact) {
  if (!is_radial(line.subject->kind)) return 0;
  const auto outside = std::find_if(exact.begin(), exact.end(), [](const Sample& sample) {
    const double force = sample.size(force_column);
    return sample.finite() &&
           std::max({sample.size(energy_column), force, force / sample.at}) < FLT_MAX / 1e4;
  });
  return outside == exact.end() ? 0 : outside - exact.begin();
}

/// What single precision does to a line on the CPU.
struct SinglePrecision {
  explicit SinglePrecision(const Line& line)
      : exact(line.sample(line.grid())),
        rounded(line.sample(line.grid(), Precision::mixed)),
        core(deep_core(line, exact)) {
    for (const Difference& difference : differences(line, Precision::full, rounded, lost_digits)) {
      if (!std::isfinite(difference.expected)) continue;
      (difference.index < core     ? in_core
       : difference.out_of_range() ? out_of_range
                                   : inexact)
          .push_back(difference);
    }
  }

  [[nodiscard]] Samples errors(double factor) const {
    Samples result = exact;
    for (std::size_t i = 0; i < result.size(); ++i) {
      for (int k = 0; k < column_count; ++k)
        result[i].value[k] = factor * (rounded[i].value[k] - exact[i].value[k]);
    }
    return result;
  }

  /// The GPU has no denormals, so its range ends up to 2^24 sooner: a factor of 4 in r for a 12th power.
  [[nodiscard]] bool explains(const Difference& on_gpu) const {
    const auto is_nearby = [&](const Difference& on_cpu) {
      return on_cpu.at > on_gpu.at / 4 && on_cpu.at < on_gpu.at * 4;
    };
    return (on_gpu.out_of_range() || !std::isfinite(on_gpu.expected)) &&
           std::any_of(out_of_range.begin(), out_of_range.end(), is_nearby);
  }

  Samples exact, rounded;
  std::size_t core;
  Differences in_core, out_of_range, inexact;
};

/// Samples all lines in one call, since each call compiles a kernel.
std::vector<Samples> sample_on_gpu(const Subject& subject, const std::vector<Line>& lines,
                                   Precision precision) {
  std::vector<Row> rows;
  for (const Line& line : lines) {
    for (const double at : line.grid()) rows.push_back(line.row(at));
  }
  const std::vector<Row> outputs = subject.on_gpu(rows, precision);
  auto output = outputs.begin();
  std::vector<Samples> result;
  for (const Line& line : lines) {
    Samples& samples = result.emplace_back();
    for (const double at : line.grid()) samples.push_back(line.read(at, *output++));
  }
  return result;
}

Outcome compare_with_cpu(const Line& line, Precision precision, const Samples& on_gpu) {
  const Subject& subject = *line.subject;
  const bool mixed = precision == Precision::mixed;
  const bool single = subject.uses_float || (mixed && !subject.is_field());
  const SinglePrecision cpu(line);
  const Samples noise = cpu.errors(single ? 1 : DBL_EPSILON / FLT_EPSILON);
  const auto outcome = [&](Verdict verdict, const char* what, const Differences& where) {
    return Outcome{verdict, fmt::format("in {}, {} {}", mixed ? "mixed" : "double", what,
                                        describe(line, where, "on the GPU", "on the CPU"))};
  };

  Differences real, flushed;
  for (const Difference& difference : differences(line, precision, on_gpu, in_single, noise)) {
    if (single && difference.index < cpu.core) continue;
    (single && cpu.explains(difference) ? flushed : real).push_back(difference);
  }
  if (!real.empty()) return outcome(Verdict::failed, "the GPU differs", real);
  if (!flushed.empty()) return outcome(Verdict::warning, "the GPU leaves the range of float sooner", flushed);
  if (single) return {};
  const Differences slight = differences(line, precision, on_gpu, in_double, noise);
  return slight.empty() ? Outcome{}
                        : outcome(Verdict::warning, "the GPU agrees only to single precision", slight);
}

}  // namespace

Outcome test_symmetry(const Subject& subject) {
  if (subject.is_field()) return {Verdict::skipped, "a field acts on one particle"};
  if (is_angular(subject.kind)) return {Verdict::skipped, "the law sees only the angle"};
  for (Line& line : lines_in_motion(subject)) {
    double& charge_j = line.inputs[FORCELINK_PAIR_CHARGE_J];
    const double charge_i = line.inputs[FORCELINK_PAIR_CHARGE_I];
    if (charge_j == charge_i) charge_j *= 0.75;
    line.conditions = fmt::format(" (charges {:g} and {:g}) in motion", charge_i, charge_j);

    Subject mirror = subject;
    mirror.on_cpu = [&](std::vector<Row> rows, Precision precision) {
      for (Row& row : rows) {
        std::swap(row[FORCELINK_PAIR_CHARGE_I], row[FORCELINK_PAIR_CHARGE_J]);
        for (int k = 0; k < 3; ++k) {
          row[FORCELINK_PAIR_SEPARATION + k] *= -1;
          row[FORCELINK_PAIR_VELOCITY + k] *= -1;
        }
      }
      return subject.on_cpu(rows, precision);
    };
    Line swapped = line;
    swapped.subject = &mirror;
    const Differences found = differences(line, Precision::full, swapped.sample(line.grid()),
                                          subject.uses_float ? in_single : in_double);
    if (!found.empty()) {
      return {Verdict::failed,
              "swapping the particles changes the law " + describe(line, found, "from j", "from i")};
    }
  }
  return {Verdict::passed, "the same from either particle, with unequal charges, velocity and noise"};
}

Outcome test_precision(const Subject& subject) {
  if (subject.uses_float) {
    return {Verdict::warning,
            "the law is written with float, so it is single precision in a double run too; "
            "use forcelink::real"};
  }
  if (subject.is_field()) return {Verdict::skipped, "a field is always in double precision"};
  std::string remark;
  for (const Line& line : all_lines(subject)) {
    const SinglePrecision single(line);
    const auto warning = [&](const char* what, const Differences& where) {
      return Outcome{
          Verdict::warning,
          fmt::format("single precision {} {}; if the run gets there, rescale the law or run in double", what,
                      describe(line, where, "in mixed", "in double"))};
    };
    if (Differences where = single.out_of_range; !where.empty()) {
      if (!std::isfinite(where[where.size() / 2].found)) {
        if (!single.in_core.empty()) where.insert(where.begin(), single.in_core.front());
        return warning("overflows", where);
      }
      // A few zeros among many inexact values come from cancellation.
      if (where.size() > single.inexact.size()) return warning("underflows", where);
    }
    if (!single.inexact.empty()) return warning("keeps fewer than 4 digits", single.inexact);
    if (!single.in_core.empty()) {
      remark =
          fmt::format("; single precision overflows below r = {:.3g}, where the true values pass its range",
                      single.exact[single.in_core.back().index + 1].at);
    }
  }
  return {Verdict::passed, "mixed agrees with double to 4 digits or more" + remark};
}

Outcome test_gpu(const Subject& subject) {
  if (!subject.on_gpu) return {Verdict::skipped, "the simulation is not on a GPU"};
  const std::vector<Line> lines = all_lines(subject);
  Outcome worst{Verdict::passed, "the GPU agrees with the CPU to rounding, in mixed and in double"};
  for (const Precision precision : {Precision::full, Precision::mixed}) {
    const std::vector<Samples> on_gpu = sample_on_gpu(subject, lines, precision);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Outcome outcome = compare_with_cpu(lines[i], precision, on_gpu[i]);
      if (outcome.verdict > worst.verdict) worst = outcome;
    }
  }
  return worst;
}

}  // namespace forcelink::check
