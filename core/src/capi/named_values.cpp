#include "capi/named_values.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <sstream>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "observe/named_totals.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Numbers = std::vector<double>;

Numbers flatten(const auto& rows) {
  Numbers numbers;
  numbers.reserve(3 * rows.size());
  for (const auto& row : rows) numbers.insert(numbers.end(), row.begin(), row.end());
  return numbers;
}

template <class T> T exactly(double value) {
  if constexpr (std::is_integral_v<T>) {
    const double past_most = std::ldexp(1.0, std::numeric_limits<T>::digits);
    if (!(value >= double(std::numeric_limits<T>::min()) && value < past_most) || value != std::floor(value))
      throw ArgumentError("values", fmt::format("{} is not a whole number in range", value));
  }
  return static_cast<T>(value);
}

template <class T> std::vector<std::array<T, 3>> triples(std::span<const double> values) {
  std::vector<std::array<T, 3>> rows(values.size() / 3);
  for (std::size_t k = 0; k < values.size(); ++k) rows[k / 3][k % 3] = exactly<T>(values[k]);
  return rows;
}

void write_types(Simulation& simulation, std::span<const double> values) {
  std::vector<std::uint32_t> types(values.size());
  std::ranges::transform(values, types.begin(), exactly<std::uint32_t>);
  simulation.set_types(types);
}

void write_box(Simulation& simulation, std::span<const double> values) {
  const std::vector<Vector> rows = triples<double>(values);
  Box box = simulation.box();
  box.origin = rows[0];
  box.edges = {rows[1], rows[2], rows[3]};
  simulation.set_box(box);
}

Numbers as_doubles(const auto& numbers) { return Numbers(numbers.begin(), numbers.end()); }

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

Numbers virial_numbers(Simulation& simulation) {
  Numbers all(6 * simulation.particle_count());
  for (std::size_t k = 0; const std::string axes : {"xx", "yy", "zz", "xy", "xz", "yz"}) {
    for (std::size_t i = 0; const double value : simulation.per_particle("virial_" + axes))
      all[6 * i++ + k] = value;
    ++k;
  }
  return all;
}

struct NamedArray {
  std::string_view name;
  Numbers (*read)(Simulation&);
  void (*write)(Simulation&, std::span<const double>) = nullptr;
  std::size_t per_particle = 0;  ///< numbers, if it can be written; 0 for the box
};

using Given = std::span<const double>;

constexpr NamedArray arrays[] = {
    {"positions", [](Simulation& s) { return flatten(s.state().positions); },
     [](Simulation& s, Given v) { s.set_positions(triples<double>(v)); }, 3},
    {"velocities", [](Simulation& s) { return flatten(s.state().velocities); },
     [](Simulation& s, Given v) { s.set_velocities(triples<double>(v)); }, 3},
    {"forces", [](Simulation& s) { return flatten(s.forces()); }},
    {"torques", torque_numbers},
    {"images", [](Simulation& s) { return flatten(s.state().images); },
     [](Simulation& s, Given v) { s.set_images(triples<std::int32_t>(v)); }, 3},
    {"ids", [](Simulation& s) { return as_doubles(s.state().ids); }},
    {"types", [](Simulation& s) { return as_doubles(s.state().types); }, write_types, 1},
    {"masses", [](Simulation& s) { return s.state().masses; },
     [](Simulation& s, Given v) { s.set_masses(as_doubles(v)); }, 1},
    {"charges", [](Simulation& s) { return s.state().charges; },
     [](Simulation& s, Given v) { s.set_charges(as_doubles(v)); }, 1},
    {"box", [](Simulation& s) { return box_numbers(s.box()); }, write_box},
    {"virial", [](Simulation& s) { return as_doubles(s.observe().virial); }},
    {"energies", [](Simulation& s) { return s.per_particle("energy"); }},
    {"virials", virial_numbers},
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
  return find_named(named_totals, name, "scalar").read({simulation.observe(), simulation.box()});
}

void get_array(Simulation& simulation, const std::string& name, std::span<double> values) {
  const Numbers numbers = find_named(arrays, name, "array").read(simulation);
  check_length(name, numbers.size(), values.size());
  std::ranges::copy(numbers, values.begin());
}

void set_array(Simulation& simulation, const std::string& name, std::span<const double> values) {
  const NamedArray& array = find_named(arrays, name, "array");
  if (array.write == nullptr) throw ArgumentError("name", quote(name) + " can only be read");
  check_length(
      name,
      array.per_particle > 0 ? array.per_particle * simulation.particle_count() : box_numbers({}).size(),
      values.size());
  array.write(simulation, values);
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

Numbers box_numbers(const Box& box) {
  return flatten(std::array{box.origin, box.edges[0], box.edges[1], box.edges[2]});
}

System particles_from_table(const std::string& type, const std::string& columns, const double* values,
                            std::size_t count) {
  if (count > max_particles)
    throw ArgumentError("count", fmt::format("{} is past the limit of {}", count, max_particles));
  std::istringstream words(columns);
  const std::vector<std::string> names{std::istream_iterator<std::string>(words), {}};
  System system{.positions = std::vector<Vector>(count),
                .velocities = std::vector<Vector>(count),
                .type_names = {type}};
  Attributes& table = system.attributes;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (table.contains(names[k])) throw ArgumentError("columns", quote(names[k]) + " is given twice");
    Numbers& column = table[names[k]];
    for (std::size_t i = 0; i < count; ++i) column.push_back(values[i * names.size() + k]);
  }
  if (type.empty()) throw ArgumentError("type", "it is empty");
  if (!table.contains("x") || !table.contains("y") || !table.contains("z"))
    throw ArgumentError("columns", "x, y and z are needed");

  const auto take = [&](const std::string& name) {
    auto node = table.extract(name);
    return node ? std::move(node.mapped()) : Numbers();
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; const double x : take({"xyz"[axis]})) system.positions[i++][axis] = x;
    for (std::size_t i = 0; const double v : take(velocity_names.at(axis))) system.velocities[i++][axis] = v;
  }
  system.masses = take("mass");
  system.charges = take("charge");
  for (const double molecule : take("molecule")) system.molecules.push_back(exactly<std::int64_t>(molecule));
  return system;
}

std::pair<Bonded, GroupIds> groups_from_table(const std::string& kind, const std::int64_t* ids,
                                              std::size_t count) {
  struct Kind {
    std::string_view name;
    Bonded bonded;
    std::size_t size;
  };
  static constexpr Kind kinds[] = {{"bonds", Bonded::bonds, 2},
                                   {"angles", Bonded::angles, 3},
                                   {"dihedrals", Bonded::dihedrals, 4},
                                   {"impropers", Bonded::impropers, 4}};
  const Kind& found = find_named(kinds, kind, "kind");
  if (count > max_groups)
    throw ArgumentError("count", fmt::format("{} is past the limit of {}", count, max_groups));
  GroupIds groups;
  for (std::size_t k = 0; k < count; ++k)
    groups.emplace_back(ids + k * found.size, ids + (k + 1) * found.size);
  return {found.bonded, std::move(groups)};
}

}  // namespace forcelink
