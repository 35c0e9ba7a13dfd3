#include "check/line.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/abi.h>

namespace forcelink::check {
namespace {

constexpr int cell_count = 1024;
constexpr Vector pair_axis{2.0 / 7, 3.0 / 7, 6.0 / 7};
constexpr Vector heading{0.8, -0.36, 0.48};

double norm(const Vector& v) { return std::hypot(v[0], v[1], v[2]); }

std::vector<double> charges_to_try(const Subject& subject) {
  const std::size_t most = subject.needs & need_charge ? 3 : 1;
  std::vector<double> charges;
  for (const double charge : subject.charges) {
    if (charge != 0 && charges.size() < most) charges.push_back(charge);
  }
  if (charges.empty()) charges.push_back(1);
  return charges;
}

/// The distances or angles at which a potential is tried.
std::pair<double, double> range_of(const Subject& subject) {
  using std::numbers::pi;
  if (subject.kind == FORCELINK_KIND_ANGLE) return {0, pi};
  if (subject.kind == FORCELINK_KIND_DIHEDRAL) return {-pi, pi};
  if (subject.kind == FORCELINK_KIND_BOND) {
    const double end = 2 * (subject.longest_bond > 0 ? subject.longest_bond : 1);
    return {std::max(subject.shortest_bond / 4, 1e-3 * end), end};
  }
  // The end leaves room for the rounding of r to single precision.
  return {1e-3 * subject.cutoff, (1 - 3e-6) * subject.cutoff};
}

/// A line for a pair, bond, angle or dihedral potential, which all take the inputs of a pair.
Line pair_line(const Subject& subject, double charge_i, double charge_j) {
  const auto [begin, end] = range_of(subject);
  Line line{.subject = &subject, .inputs = Row(FORCELINK_PAIR_INPUTS), .begin = begin, .end = end};
  line.inputs[FORCELINK_PAIR_CHARGE_I] = charge_i;
  line.inputs[FORCELINK_PAIR_CHARGE_J] = charge_j;
  line.inputs[FORCELINK_PAIR_TIME] = subject.time;
  if (subject.needs & need_charge)
    line.conditions = fmt::format(" (charges {:g} and {:g})", charge_i, charge_j);
  return line;
}

/// A line through the box for a field. `from` and `to` are in fractions of the box's edges.
Line field_line(const Subject& subject, const Vector& from, const Vector& to, double charge) {
  const Box& box = subject.box;
  const auto in_space = [&](const Vector& f) {
    Vector sum{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t edge = 0; edge < 3; ++edge) sum[axis] += f[edge] * box.edges[edge][axis];
    }
    return sum;
  };
  const Vector offset = in_space(from);
  const Vector span = in_space({to[0] - from[0], to[1] - from[1], to[2] - from[2]});
  const double length = norm(span);
  Line line{.subject = &subject,
            .inputs = Row(FORCELINK_FIELD_INPUTS),
            .begin = 1e-4 * length,
            .end = (1 - 1e-4) * length};
  for (int k = 0; k < 3; ++k) {
    line.start[k] = box.origin[k] + offset[k];
    line.direction[k] = span[k] / length;
  }
  line.inputs[FORCELINK_FIELD_MASS] = subject.mass;
  line.inputs[FORCELINK_FIELD_CHARGE] = charge;
  line.inputs[FORCELINK_FIELD_TIME] = subject.time;
  if (subject.needs & need_charge) line.conditions = fmt::format(" (charge {:g})", charge);
  return line;
}

}  // namespace

bool Sample::finite() const {
  return std::all_of(value.begin(), value.end(), [](double x) { return std::isfinite(x); });
}

double Sample::size(int column) const {
  return column == energy_column ? std::abs(energy()) : norm({value[1], value[2], value[3]});
}

std::vector<double> Line::grid() const {
  std::vector<double> points{begin};
  for (int i = 1; i < cell_count; ++i) {
    const double jitter = std::fmod(i * i * std::numbers::phi, 1.0) - 0.5;
    points.push_back(begin + (end - begin) * (i + jitter / 2) / cell_count);
  }
  points.push_back(end);
  // Molecules are often built with a right angle, or a dihedral of exactly 0.
  if (is_angular(subject->kind)) points[cell_count / 2] = (begin + end) / 2;
  return points;
}

Vector Line::position(double at) const {
  return {start[0] + at * direction[0], start[1] + at * direction[1], start[2] + at * direction[2]};
}

Row Line::row(double at) const {
  Row result = inputs;
  if (is_angular(subject->kind)) {
    result[FORCELINK_ANGLE] = at;
  } else if (is_radial(subject->kind)) {
    result[FORCELINK_PAIR_R_SQUARED] = at * at;
    for (int k = 0; k < 3; ++k) result[FORCELINK_PAIR_SEPARATION + k] = at * pair_axis[k];
  } else {
    std::copy_n(position(at).begin(), 3, result.begin() + FORCELINK_FIELD_POSITION);
  }
  return result;
}

Sample Line::read(double at, const Row& outputs) const {
  if (is_angular(subject->kind))
    return {at, {outputs[FORCELINK_PAIR_ENERGY], outputs[FORCELINK_ANGLE_TORQUE]}};
  if (is_radial(subject->kind))
    return {at, {outputs[FORCELINK_PAIR_ENERGY], outputs[FORCELINK_PAIR_FORCE_OVER_R] * at}};
  const double* force = &outputs[FORCELINK_FIELD_FORCE];
  return {at, {outputs[FORCELINK_FIELD_ENERGY], force[0], force[1], force[2]}};
}

Samples Line::sample(const std::vector<double>& points, Precision precision) const {
  std::vector<Row> rows(points.size());
  std::transform(points.begin(), points.end(), rows.begin(), [&](double at) { return row(at); });
  const std::vector<Row> outputs = subject->on_cpu(rows, precision);
  Samples samples(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) samples[i] = read(points[i], outputs[i]);
  return samples;
}

double Line::force_along(const Sample& sample) const {
  return sample.value[1] * direction[0] + sample.value[2] * direction[1] + sample.value[3] * direction[2];
}

double Line::reach(double at) const {
  if (is_radial(subject->kind)) return at;
  // Tolerances are those of single precision, but a box far from 0 costs a double only its own rounding.
  return end + norm(start) * (subject->uses_float ? 1 : 1e-8);
}

std::vector<double> Line::envelope(const Samples& samples, int column) const {
  std::vector<double> result(samples.size());
  const double window = 0.02 * (end - begin);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double size = samples[i].size(column);
    if (!std::isfinite(size)) continue;
    // A core falls by powers of ten within the window, so a pair's value does not count as far outward.
    const double at = samples[i].at;
    const double outward = is_radial(subject->kind) ? std::min(window, 0.05 * at) : window;
    for (std::size_t j = i; j < samples.size() && samples[j].at <= at + outward; ++j) {
      result[j] = std::max(result[j], size);
    }
    for (std::size_t j = i; j-- > 0 && samples[j].at >= at - window;) result[j] = std::max(result[j], size);
  }
  return result;
}

double Line::plateau(const Samples& samples) const {
  double largest = 0;
  for (const Sample& sample : samples) {
    const double energy = sample.size(energy_column);
    const bool level = subject->is_field() || sample.size(force_column) * reach(sample.at) < energy / 2;
    if (sample.finite() && level) largest = std::max(largest, energy);
  }
  return largest;
}

std::string Line::place(double at) const {
  if (!subject->is_field()) return fmt::format("{} = {:.5g}{}", variable_name(subject->kind), at, conditions);
  return fmt::format("({:.5g}){}", fmt::join(position(at), ", "), conditions);
}

std::string Line::stretch(double from, double to) const {
  if (!subject->is_field())
    return fmt::format("from {} = {:.4g} to {:.4g}", variable_name(subject->kind), from, to);
  return fmt::format("from ({:.4g}) to ({:.4g})", fmt::join(position(from), ", "),
                     fmt::join(position(to), ", "));
}

std::string Line::column_name(int column) const {
  if (column == energy_column) return "energy";
  return subject->is_field() ? fmt::format("force in {}", "xyz"[column - force_column]) : "force";
}

std::vector<Line> lines_at_rest(const Subject& subject) {
  const std::vector<double> charges = charges_to_try(subject);
  std::vector<Line> lines;
  if (!subject.is_field()) {
    for (std::size_t i = 0; i < charges.size(); ++i) {
      for (std::size_t j = i; j < charges.size(); ++j)
        lines.push_back(pair_line(subject, charges[i], charges[j]));
    }
    return lines;
  }
  // Only the diagonal meets the centre: a potential may well be singular all along an axis through it.
  constexpr Vector ends[][2] = {{{0, 0.51, 0.48}, {1, 0.51, 0.48}}, {{0.52, 0, 0.49}, {0.52, 1, 0.49}},
                                {{0.49, 0.52, 0}, {0.49, 0.52, 1}}, {{0, 0, 0}, {1, 1, 1}},
                                {{1, 0.1, 0}, {0, 0.8, 1}},         {{0.2, 1, 0}, {0.9, 0, 1}},
                                {{0, 0.05, 0.9}, {1, 0.95, 0.2}}};
  for (const auto& [from, to] : ends) {
    lines.push_back(field_line(subject, from, to, charges[lines.size() % charges.size()]));
  }
  return lines;
}

std::vector<Line> lines_in_motion(const Subject& subject) {
  const int velocity = subject.is_field() ? int{FORCELINK_FIELD_VELOCITY} : int{FORCELINK_PAIR_VELOCITY};
  const double speed = subject.speed > 0 ? subject.speed : 1;
  std::vector<Line> lines;
  for (const double sign : {1.0, -1.0}) {
    for (Line& line : lines_at_rest(subject)) {
      for (int k = 0; k < 3; ++k) line.inputs[velocity + k] = sign * speed * heading[k];
      if (!subject.is_field()) line.inputs[FORCELINK_PAIR_NOISE] = sign * 0.7;
      if (subject.needs & (need_velocity | need_noise)) line.conditions += " in motion";
      lines.push_back(line);
    }
  }
  return lines;
}

std::vector<Line> all_lines(const Subject& subject) {
  std::vector<Line> lines = lines_at_rest(subject);
  if (subject.needs & (need_velocity | need_noise)) {
    for (const Line& line : lines_in_motion(subject)) lines.push_back(line);
  }
  return lines;
}

}  // namespace forcelink::check
