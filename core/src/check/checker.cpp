#include "check/checker.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "check/findings.hpp"
#include "check/line.hpp"

namespace forcelink::check {
namespace {

/// Where the law becomes finite, between a point where it is not and one where it is.
double edge_of_core(const Line& line, double inside, double outside) {
  for (int step = 0; step < 20; ++step) {
    const double middle = (inside + outside) / 2;
    (line.sample({middle})[0].finite() ? outside : inside) = middle;
  }
  return outside;
}

std::string describe(const Line& line, const Sample& sample) {
  int column = force_column;
  while (column + 1 < column_count && std::isfinite(sample.value[column])) ++column;
  if (std::isfinite(sample.value[column])) column = force_column;
  return fmt::format("at {} the energy is {:g} and the {} is {:g}", line.place(sample.at), sample.energy(),
                     line.column_name(column), sample.value[column]);
}

Outcome test_finite(const Line& line) {
  const Samples samples = line.sample(line.grid());
  const auto good = [](const Sample& sample) { return sample.finite(); };
  const auto first_good = std::find_if(samples.begin(), samples.end(), good);
  if (first_good == samples.end()) {
    return {Verdict::failed,
            fmt::format("the law is nowhere finite {}: {}", line.stretch(line.begin, line.end),
                        describe(line, samples[samples.size() / 2]))};
  }
  const bool is_pair = line.subject->is_pair;
  const auto bad = is_pair ? std::find_if_not(first_good, samples.end(), good)
                           : std::adjacent_find(
                                 samples.begin(), samples.end(),
                                 [](const Sample& a, const Sample& b) { return !a.finite() && !b.finite(); });
  if (bad != samples.end()) {
    const auto last = std::find_if(bad, samples.end(), good) - 1;
    return {Verdict::failed, fmt::format("the law is not finite {}: {}", line.stretch(bad->at, last->at),
                                         describe(line, *bad))};
  }
  const auto point = std::find_if_not(samples.begin(), samples.end(), good);
  if (point == samples.end()) return {};
  if (!is_pair) return {Verdict::warning, "the law has a singular point: " + describe(line, *point)};
  return {Verdict::warning,
          fmt::format("the law is not finite below {}; a pair that gets so close stops the run",
                      line.place(edge_of_core(line, first_good[-1].at, first_good->at)))};
}

Outcome test_finite(const Subject& subject) {
  if (subject.failure_at_start) return {Verdict::failed, *subject.failure_at_start};
  const std::vector<Line> lines = all_lines(subject);
  Outcome worst{Verdict::passed, "finite for the starting particles, and " +
                                     (subject.is_pair ? lines[0].stretch(lines[0].begin, lines[0].end)
                                                      : "on lines through the box")};
  for (const Line& line : lines) {
    const Outcome outcome = test_finite(line);
    if (outcome.verdict > worst.verdict) worst = outcome;
  }
  return worst;
}

Outcome test_cutoff(const Subject& subject) {
  if (!subject.is_pair) return {Verdict::skipped, "a field has no cutoff"};
  // Lennard-Jones at the customary 2.5 sigma has 5% of its energy left by this measure, and 3% of its force.
  constexpr double outer_range = 0.6, large = 0.1;
  Outcome outcome{Verdict::skipped, "the law is not finite at the cutoff"};
  double worst = -1;
  for (const Line& line : lines_at_rest(subject)) {
    const Samples samples = line.sample(line.grid());
    const Sample& last = samples.back();
    if (!last.finite()) continue;
    const auto share = [&](int column) {
      double scale = 0;
      for (const Sample& sample : samples) {
        if (sample.finite() && sample.at > outer_range * line.end)
          scale = std::max(scale, sample.size(column));
      }
      return scale > 0 ? last.size(column) / scale : 0;
    };
    const double energy = subject.shifted ? 0 : share(energy_column), force = share(force_column);
    if (std::max(energy, force) <= worst) continue;
    worst = std::max(energy, force);

    std::string detail = fmt::format(
        "at {} the force drops to 0 from {:.3g} ({:.1f}% of its largest beyond r = {:.3g})",
        line.place(subject.cutoff), line.force_along(last), 100 * force, outer_range * subject.cutoff);
    if (subject.has_energy) {
      detail += subject.shifted
                    ? "; the energy is shifted, and jumps by 0"
                    : fmt::format(" and the energy from {:.3g} ({:.1f}%)", last.energy(), 100 * energy);
    }
    if (energy > large) detail += "; \"shift\": true removes the jump in energy";
    if (force > large) detail += "; the law has not died away by this cutoff";
    outcome = {worst > large ? Verdict::warning : Verdict::passed, detail};
  }
  return outcome;
}

Outcome test_kernel(const Subject& subject) {
  if (!subject.kernel) return {Verdict::skipped, subject.why_no_kernel};
  const KernelFacts& facts = *subject.kernel;
  std::string detail = fmt::format(
      "for sm_{}: {} registers, {} bytes spilled, {} bytes of stack, {} double instructions",
      facts.architecture, facts.registers, facts.spill_bytes, facts.stack_bytes, facts.double_instructions);
  if (facts.spill_bytes > 0) detail += "; spills slow the kernel down";
  if (facts.double_instructions > 0) {
    detail +=
        "; double arithmetic slows a mixed run: look for a double variable, or a literal such as 4.0 "
        "times a forcelink::real";
  }
  return {facts.spill_bytes > 0 || facts.double_instructions > 0 ? Verdict::warning : Verdict::passed,
          detail};
}

/// A field is drawn along the edge of the box in whose direction it pushes hardest.
void trace_curve(const Subject& subject, InteractionReport& report) {
  const std::vector<Line> lines = lines_at_rest(subject);
  double strongest = -1;
  for (int axis = 0; axis < (subject.is_pair ? 1 : 3); ++axis) {
    const Line& line = lines[axis];
    std::vector<CurvePoint> curve;
    double strength = 0;
    for (const Sample& sample : line.sample(line.grid())) {
      curve.push_back({line.position(sample.at)[axis], sample.energy(), sample.value[force_column + axis]});
      if (sample.finite()) strength += std::abs(curve.back().force);
    }
    if (strength <= strongest) continue;
    strongest = strength;
    if (const double shift = curve.back().energy; subject.shifted && std::isfinite(shift)) {
      for (CurvePoint& point : curve) point.energy -= shift;
    }
    report.axis = subject.is_pair ? 'r' : "xyz"[axis];
    report.curve = std::move(curve);
  }
}

}  // namespace

InteractionReport examine(const Subject& subject) {
  InteractionReport report{.description = subject.description, .has_energy = subject.has_energy};
  const auto add = [&](const char* test, const Outcome& outcome) {
    report.findings.push_back({test, outcome.verdict, outcome.detail});
  };
  add("derivative", test_derivative(subject));
  add("symmetry", test_symmetry(subject));
  add("finite", test_finite(subject));
  add("cutoff", test_cutoff(subject));
  add("precision", test_precision(subject));
  add("gpu", test_gpu(subject));
  add("kernel", test_kernel(subject));
  trace_curve(subject, report);
  return report;
}

}  // namespace forcelink::check
