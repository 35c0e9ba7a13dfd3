#include "check/checker.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>

#include "check/findings.hpp"
#include "check/line.hpp"

namespace forcelink::check {
namespace {

Outcome test_cutoff(const Subject& subject) {
  if (subject.kind != FORCELINK_KIND_PAIR) return {Verdict::skipped, "only a pair force has a cutoff"};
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

/// Catches a force that is 0 at all samples, which every other test would pass.
std::optional<Outcome> test_nonzero(const Subject& subject) {
  for (const Line& line : all_lines(subject)) {
    for (const Sample& sample : line.sample(line.grid())) {
      if (!sample.finite() || sample.size(force_column) != 0) return {};
    }
  }
  if ((subject.needs & need_time) != 0) {
    return Outcome{
        Verdict::warning,
        fmt::format("the force is 0 everywhere at the time {:g}, so nothing was tested", subject.time)};
  }
  return Outcome{Verdict::failed,
                 "the force is 0 everywhere: look for a parameter or member that is 0, and for a division of "
                 "whole numbers such as 1/2"};
}

/// Tests that the potential agrees at -pi and pi, which are the same dihedral angle.
Outcome test_periodic(const Subject& subject) {
  const Line line = lines_at_rest(subject)[0];
  const Samples samples = line.sample(line.grid());
  const Sample &first = samples.front(), &last = samples.back();
  if (!first.finite() || !last.finite()) return {Verdict::skipped, "the law is not finite at phi = pi"};
  const std::vector<double> forces = line.envelope(samples, force_column);
  const double rounding = 8 * (subject.uses_float ? FLT_EPSILON : DBL_EPSILON);
  for (const int column : {energy_column, force_column}) {
    // A force times one radian is an energy, so one scale serves the force and the energy.
    const double allowance = 1e-4 * std::max(forces.front(), forces.back()) + rounding * last.size(column);
    if (std::abs(first.value[column] - last.value[column]) <= allowance) continue;
    // A harmonic improper has a kink there, which is harmless.
    return {column == energy_column ? Verdict::failed : Verdict::warning,
            fmt::format("the {} is {:.6g} at phi = -pi and {:.6g} at phi = pi, which is the same shape",
                        line.column_name(column), first.value[column], last.value[column])};
  }
  return {Verdict::passed, "the same at phi = -pi and pi"};
}

/// The force of a bond with a limit diverges there, and would flatten the rest of the plot.
void leave_out_limit(std::vector<CurvePoint>& curve) {
  const auto longest = std::find_if(curve.rbegin(), curve.rend(), [](const CurvePoint& point) {
    return std::isfinite(point.energy + point.force);
  });
  if (longest != curve.rbegin()) curve.resize((curve.rend() - longest) * 19 / 20);
}

/// Fills in the curve to plot. A field is traced along the box edge in whose direction its force is largest.
void trace_curve(const Subject& subject, InteractionReport& report) {
  const std::vector<Line> lines = lines_at_rest(subject);
  double strongest = -1;
  for (int axis = 0; axis < (subject.is_field() ? 3 : 1); ++axis) {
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
    if (subject.kind == FORCELINK_KIND_BOND) leave_out_limit(curve);
    report.axis = subject.is_field() ? std::string{"xyz"[axis]} : variable_name(subject.kind);
    report.curve = std::move(curve);
  }
}

}  // namespace

InteractionReport examine(const Subject& subject) {
  InteractionReport report{.description = subject.description, .has_energy = subject.has_energy};
  const auto add = [&](const char* test, const Outcome& outcome) {
    report.findings.push_back({test, outcome.verdict, outcome.detail});
  };
  if (const auto zero = test_nonzero(subject)) add("nonzero", *zero);
  add("derivative", test_derivative(subject));
  add("symmetry", test_symmetry(subject));
  add("finite", test_finite(subject));
  add("cutoff", test_cutoff(subject));
  if (subject.kind == FORCELINK_KIND_DIHEDRAL) add("periodic", test_periodic(subject));
  add("precision", test_precision(subject));
  add("gpu", test_gpu(subject));
  trace_curve(subject, report);
  return report;
}

Finding judge_kernel(const KernelFacts& facts) {
  std::string detail = fmt::format(
      "for sm_{}: {} registers, {} bytes spilled, {} bytes of stack, {} double instructions",
      facts.architecture, facts.registers, facts.spill_bytes, facts.stack_bytes, facts.double_instructions);
  if (facts.spill_bytes > 0) detail += "; spills slow the kernel down";
  if (facts.double_instructions > 0) {
    detail +=
        "; double arithmetic slows a mixed run: look for a double variable, or a literal such as 4.0 "
        "times a forcelink::real";
  }
  return {"kernel",
          facts.spill_bytes > 0 || facts.double_instructions > 0 ? Verdict::warning : Verdict::passed,
          detail};
}

}  // namespace forcelink::check
