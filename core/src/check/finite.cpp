// Judges where a potential is NaN or infinite.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "check/findings.hpp"
#include "check/line.hpp"

namespace forcelink::check {
namespace {

bool is_finite(const Sample& sample) { return sample.finite(); }

/// Where the potential becomes finite, between a point where it is not and one where it is.
double edge(const Line& line, double bad, double good) {
  for (int step = 0; step < 20; ++step) {
    const double middle = (bad + good) / 2;
    (line.sample({middle})[0].finite() ? good : bad) = middle;
  }
  return good;
}

std::string describe(const Line& line, const Sample& sample) {
  int column = force_column;
  while (column + 1 < column_count && std::isfinite(sample.value[column])) ++column;
  if (std::isfinite(sample.value[column])) column = force_column;
  return fmt::format("at {} the energy is {:g} and the {} is {:g}", line.place(sample.at), sample.energy(),
                     line.column_name(column), sample.value[column]);
}

/// Tests that the samples are finite, allowing for a core at short distances and for singular angles or
/// positions.
Outcome test_samples(const Line& line, const Samples& samples) {
  const auto first_good = std::ranges::find_if(samples, is_finite);
  const bool radial = is_radial(line.subject->kind);
  const auto bad = radial ? std::find_if_not(first_good, samples.end(), is_finite)
                          : std::ranges::adjacent_find(samples, [](const Sample& a, const Sample& b) {
                              return !a.finite() && !b.finite();
                            });
  if (bad != samples.end()) {
    const auto last = std::find_if(bad, samples.end(), is_finite) - 1;
    return {Verdict::failed, fmt::format("the law is not finite {}: {}", line.stretch(bad->at, last->at),
                                         describe(line, *bad))};
  }
  const auto point = std::ranges::find_if_not(samples, is_finite);
  if (point == samples.end()) return {};
  if (!radial) return {Verdict::warning, "the law has a singular point: " + describe(line, *point)};
  return {Verdict::warning,
          fmt::format("the law is not finite below {}; a pair that gets so close stops the run",
                      line.place(edge(line, first_good[-1].at, first_good->at)))};
}

/// Judges a bond potential that is not finite from the sample `past` on, such as FENE.
Outcome test_up_to_limit(const Line& line, const Samples& samples, Samples::const_iterator past) {
  Outcome within = test_samples(line, {samples.begin(), past});
  if (within.verdict == Verdict::failed) return within;
  const std::string limit = line.place(edge(line, past->at, past[-1].at));
  // Most steps compute no energy, so only the force can stop a run.
  const auto unnoticed = std::find_if(
      past, samples.end(), [](const Sample& sample) { return std::isfinite(sample.size(force_column)); });
  if (unnoticed != samples.end()) {
    return {Verdict::warning,
            fmt::format("the energy ends at {} and the force does not, so a longer bond can go unnoticed: {}",
                        limit, describe(line, *unnoticed))};
  }
  return {within.verdict,
          fmt::format("{}; a bond longer than {} stops the run",
                      within.detail.empty() ? "finite for the starting particles" : within.detail, limit)};
}

Outcome test_line(const Line& line) {
  const Samples samples = line.sample(line.grid());
  const auto past = std::find_if(samples.rbegin(), samples.rend(), is_finite).base();
  if (past == samples.begin()) {
    return {Verdict::failed,
            fmt::format("the law is nowhere finite {}: {}", line.stretch(line.begin, line.end),
                        describe(line, samples[samples.size() / 2]))};
  }
  const bool has_limit = line.subject->kind == FORCELINK_KIND_BOND && past != samples.end();
  return has_limit ? test_up_to_limit(line, samples, past) : test_samples(line, samples);
}

}  // namespace

Outcome test_finite(const Subject& subject) {
  if (subject.failure_at_start) return {Verdict::failed, *subject.failure_at_start};
  const std::vector<Line> lines = all_lines(subject);
  Outcome worst;
  for (const Line& line : lines) {
    const Outcome outcome = test_line(line);
    if (outcome.verdict > worst.verdict || worst.detail.empty()) worst = outcome;
  }
  if (!worst.detail.empty()) return worst;
  return {Verdict::passed, "finite for the starting particles, and " +
                               (subject.is_field() ? "on lines through the box"
                                                   : lines[0].stretch(lines[0].begin, lines[0].end))};
}

}  // namespace forcelink::check
