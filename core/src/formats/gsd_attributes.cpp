// HOOMD-blue's angmom is the quaternion 2 q (0, L), for the orientation q and the angular momentum L in the
// particle's own axes.
#include "formats/gsd_attributes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/quaternion.hpp"
#include "system/attributes.hpp"

namespace forcelink::gsd {
namespace {

using formats::Quaternion;
using Numbers = std::vector<double>;

/// The values of the attributes `names`, with the engine's defaults for any that the system lacks.
template <std::size_t size>
std::array<Numbers, size> parts_of(const System& system, const std::array<const char*, size>& names) {
  std::array<Numbers, size> parts;
  for (std::size_t k = 0; k < size; ++k) parts[k] = values_of(system, names[k]);
  return parts;
}

/// Whether any moment is nonzero as a float. All zeros are the schema's default, and carry no information.
bool has_nonzero(const Numbers& moments) {
  return std::ranges::any_of(moments,
                             [](double x) { return std::abs(x) >= std::numeric_limits<float>::min(); });
}

/// Whether the moments say more than that each particle is a solid sphere, to the digits of a float.
bool are_worth_keeping(const Numbers& moments, const System& system) {
  const Numbers of_spheres = values_of(system, inertia_names[0]);
  if (!has_nonzero(moments) || of_spheres.empty()) return has_nonzero(moments);
  constexpr double rounding = 4 * std::numeric_limits<float>::epsilon();
  for (std::size_t k = 0; k < moments.size(); ++k) {
    if (std::abs(moments[k] - of_spheres[k / 3]) > rounding * moments[k]) return true;
  }
  return false;
}

/// About an axis with no moment, a particle keeps the spin that it has.
void set_spins(System& system, const Numbers& angmom) {
  const auto orientations = parts_of(system, orientation_names);
  const auto moments = parts_of(system, inertia_names);
  if (moments[0].empty()) return;
  auto spins = parts_of(system, spin_names);
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const Quaternion q = Quaternion::of(row_of(orientations, i)).normalised();
    const Quaternion p{angmom[4 * i], {angmom[4 * i + 1], angmom[4 * i + 2], angmom[4 * i + 3]}};
    const Vector momentum = as_vector((q.conjugate() * p).v * 0.5);
    Vector own = as_vector(q.conjugate().turn(as_triple(row_of(spins, i))));
    for (std::size_t k = 0; k < 3; ++k) {
      if (moments[k][i] >= std::numeric_limits<float>::min()) own[k] = momentum[k] / moments[k][i];
    }
    const Vector spin = as_vector(q.turn(as_triple(own)));
    for (std::size_t k = system.box.dimensions == 2 ? 2 : 0; k < 3; ++k) spins[k][i] = spin[k];
  }
  for (std::size_t k = 0; k < 3; ++k) system.attributes[spin_names[k]] = std::move(spins[k]);
}

Numbers angular_momenta(const System& system, const std::array<Numbers, 3>& moments) {
  const auto orientations = parts_of(system, orientation_names);
  const auto spins = parts_of(system, spin_names);
  Numbers rows;
  rows.reserve(4 * system.ids.size());
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const Quaternion q = Quaternion::of(row_of(orientations, i)).normalised();
    const Triple<double> momentum =
        q.conjugate().turn(as_triple(row_of(spins, i))) * as_triple(row_of(moments, i));
    for (const double number : (q * Quaternion{0, momentum * 2.0}).numbers()) rows.push_back(number);
  }
  return rows;
}

/// Adds angmom, and the moments that it needs. Returns whether they hold all of the spin.
bool add_spin_chunks(const System& system, std::vector<AttributeChunk>& chunks) {
  const auto moments = parts_of(system, inertia_names);
  if (moments[0].empty()) return false;
  const AttributeColumn column{"moment_inertia", {moments.data(), &moments[1], &moments[2]}};
  Numbers rows = column.rows();
  const bool is_whole = std::ranges::min(rows) >= std::numeric_limits<float>::min();
  if (!system.attributes.contains(inertia_names[0]))
    chunks.push_back({column.name, true, 3, std::move(rows)});
  chunks.push_back({"angmom", true, 4, angular_momenta(system, moments)});
  return is_whole;
}

}  // namespace

std::vector<std::string> read_attributes(Input& input, System& system) {
  const std::size_t count = system.ids.size();
  const auto read = [&](const std::string& name, std::size_t width) {
    const std::string chunk = "particles/" + name;
    return input.has(chunk) ? input.numbers<double>(chunk, count, width) : Numbers{};
  };
  Attributes& attributes = system.attributes;
  std::vector<std::string> unused;
  for (const std::string prefix : {logged_prefix, late_prefix}) {
    for (const auto& [name, width] : input.tables(prefix, count)) {
      const auto rows =
          attribute_names(name, width).empty() ? std::nullopt : input.finite_numbers(prefix + name);
      if (rows) {
        add_column(attributes, name, width, *rows);
      } else {
        unused.push_back(prefix + name);
      }
    }
  }
  for (const std::string& name : drop_unusable_attributes(system)) unused.push_back(logged_prefix + name);

  const auto replace = [&](const std::string& name, std::size_t width, const Numbers& rows) {
    if (rows.empty()) return;
    for (const std::string& part : attribute_names(name, width)) attributes.erase(part);
    add_column(attributes, name, width, rows);
  };
  replace(diameter_name, 1, read("diameter", 1));
  replace("orientation", 4, read("orientation", 4));
  if (const Numbers moments = read("moment_inertia", 3); are_worth_keeping(moments, system))
    replace("inertia", 3, moments);
  if (const Numbers angmom = read("angmom", 4); !angmom.empty()) set_spins(system, angmom);
  return unused;
}

std::vector<AttributeChunk> attribute_chunks(const System& system, const Attributes& attributes) {
  std::vector<AttributeChunk> chunks;
  if (attributes.empty()) return chunks;
  Attributes others = attributes;
  System bodies{.ids = system.ids, .masses = system.masses};
  const auto take = [&](const auto& names, const char* chunk) {
    if (!others.contains(names[0])) return;
    AttributeColumn column;
    for (const char* const name : names)
      column.parts.push_back(&bodies.attributes.insert(others.extract(name)).position->second);
    if (chunk != nullptr) chunks.push_back({chunk, true, names.size(), column.rows()});
  };
  take(std::array{diameter_name}, "diameter");
  take(orientation_names, "orientation");
  take(inertia_names, "moment_inertia");
  take(spin_names, nullptr);
  if (bodies.attributes.contains(spin_names[0]) && !add_spin_chunks(bodies, chunks)) {
    for (const char* const name : spin_names) others.insert(bodies.attributes.extract(name));
  }
  const auto shows_in_chunk = [&](const char* name) { return has_nonzero(attributes.at(name)); };
  if (attributes.contains(inertia_names[0]) && std::ranges::none_of(inertia_names, shows_in_chunk)) {
    for (const char* const name : inertia_names) others.insert(bodies.attributes.extract(name));
  }
  for (const AttributeColumn& column : columns_of(others))
    chunks.push_back({column.name, false, column.parts.size(), column.rows()});
  return chunks;
}

}  // namespace forcelink::gsd
