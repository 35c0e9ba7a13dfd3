#include "capi/named_values.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "output/log_columns.hpp"
#include "system/attributes.hpp"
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

Numbers torque_numbers(Simulation& simulation) {
  Numbers numbers = flatten(simulation.torques());
  numbers.resize(3 * simulation.particle_count());
  return numbers;
}

/// An orientation or the moments of inertia are valid only as a whole, so they must be set in one call.
std::vector<std::string> parts_of(const std::string& attribute) {
  if (attribute == "orientation") return {orientation_names.begin(), orientation_names.end()};
  if (attribute == "inertia") return {inertia_names.begin(), inertia_names.end()};
  if (attribute == "spin") return {spin_names.begin(), spin_names.end()};
  return {attribute};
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
    {"torques", torque_numbers},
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
  if (name == "rotational_energy") return simulation.observe().rotational_energy;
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

void get_attribute(Simulation& simulation, const std::string& name, std::span<double> values) {
  const System system = simulation.state();
  const std::vector<std::string> parts = parts_of(name);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Numbers numbers = values_of(system, parts[k]);
    if (numbers.empty()) {
      std::vector<std::string> names;
      for (const auto& attribute : system.attributes) names.push_back(attribute.first);
      throw ArgumentError("name", fmt::format("unknown attribute {} (there are {})", quote(name),
                                              names.empty() ? "none" : join_names(names)));
    }
    check_length(name, parts.size() * numbers.size(), values.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) values[i * parts.size() + k] = numbers[i];
  }
}

void set_attribute(Simulation& simulation, const std::string& name, std::span<const double> values) {
  const std::vector<std::string> parts = parts_of(name);
  check_length(name, parts.size() * simulation.particle_count(), values.size());
  Attributes attributes;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    Numbers& numbers = attributes[parts[k]];
    for (std::size_t at = k; at < values.size(); at += parts.size()) numbers.push_back(values[at]);
  }
  simulation.set_attributes(attributes);
}

}  // namespace forcelink
