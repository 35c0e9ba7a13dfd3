#include "capi/named_values.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "output/log_columns.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Numbers = std::vector<double>;

Numbers flatten(const std::vector<Vector>& vectors) {
  Numbers numbers;
  numbers.reserve(3 * vectors.size());
  for (const Vector& vector : vectors) numbers.insert(numbers.end(), vector.begin(), vector.end());
  return numbers;
}

Numbers as_doubles(const auto& numbers) { return Numbers(numbers.begin(), numbers.end()); }

Numbers box_numbers(const Box& box) {
  return flatten({box.origin, box.edges[0], box.edges[1], box.edges[2]});
}

struct NamedArray {
  std::string_view name;
  Numbers (*read)(Simulation&);
  void (Simulation::*write)(const std::vector<Vector>&) = nullptr;
};

constexpr NamedArray arrays[] = {
    {"positions", [](Simulation& s) { return flatten(s.state().positions); }, &Simulation::set_positions},
    {"velocities", [](Simulation& s) { return flatten(s.state().velocities); }, &Simulation::set_velocities},
    {"forces", [](Simulation& s) { return flatten(s.forces()); }},
    {"ids", [](Simulation& s) { return as_doubles(s.state().ids); }},
    {"types", [](Simulation& s) { return as_doubles(s.state().types); }},
    {"masses", [](Simulation& s) { return s.state().masses; }},
    {"charges", [](Simulation& s) { return s.state().charges; }},
    {"box", [](Simulation& s) { return box_numbers(s.state().box); }},
    {"virial", [](Simulation& s) { return as_doubles(s.observe().virial); }},
};

const auto& find_named(const auto& table, const std::string& name, std::string_view what) {
  std::vector<std::string> names;
  for (const auto& entry : table) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  throw ArgumentError("name", fmt::format("unknown {} {}; the nearest is {} (there are {})", what,
                                          quote(name), quote(nearest_name(name, names)), join_names(names)));
}

void check_length(const std::string& name, std::size_t length, std::size_t given) {
  if (given != length) {
    throw ArgumentError("length", fmt::format("{} has {} numbers, not {}", quote(name), length, given));
  }
}

}  // namespace

double get_scalar(Simulation& simulation, const std::string& name) {
  // With no forces to compute, this still works after a step has failed.
  if (name == "step") return static_cast<double>(simulation.step());
  return find_named(log_columns, name, "scalar").read(simulation.observe());
}

void get_array(Simulation& simulation, const std::string& name, std::span<double> values) {
  const Numbers numbers = find_named(arrays, name, "array").read(simulation);
  check_length(name, numbers.size(), values.size());
  std::ranges::copy(numbers, values.begin());
}

void set_array(Simulation& simulation, const std::string& name, std::span<const double> values) {
  const auto write = find_named(arrays, name, "array").write;
  if (write == nullptr) {
    throw ArgumentError("name", quote(name) + " can only be read; positions and velocities can be set");
  }
  check_length(name, 3 * simulation.particle_count(), values.size());
  std::vector<Vector> vectors(simulation.particle_count());
  for (std::size_t k = 0; k < values.size(); ++k) vectors[k / 3][k % 3] = values[k];
  (simulation.*write)(vectors);
}

}  // namespace forcelink
