#include "system/checked_system.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "physics/coordinates.hpp"
#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/elements.hpp"
#include "system/masses.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// A separation is a sum along the edges. Where they nearly cancel, it loses as many digits as this ratio
/// has.
constexpr double max_skew = 1000;

bool is_finite(const Vector& v) {
  return std::ranges::all_of(v, [](double x) { return std::isfinite(x); });
}

bool is_in_range(const Vector& velocity, double mass, Precision precision) {
  const double speed_squared = dot(as_triple(velocity), as_triple(velocity));
  return speed_squared <= 1 ||
         (fits(std::sqrt(speed_squared), precision) && std::isfinite(mass * speed_squared));
}

template <class T>
void fill(std::vector<T>& array, const char* name, std::size_t count, const T& default_value,
          const char* owners = "particles") {
  if (array.empty()) array.assign(count, default_value);
  if (array.size() != count)
    throw InputError(fmt::format("there are {} {} for {} {}", array.size(), name, count, owners));
}

void check_elements(const System& system) {
  if (!system.elements.empty() && system.elements.size() != system.type_names.size()) {
    throw InputError(
        fmt::format("there are {} elements for {} types", system.elements.size(), system.type_names.size()));
  }
  for (const std::string& symbol : system.elements) {
    if (!symbol.empty() && atomic_number(symbol) == 0)
      throw InputError(fmt::format(R"(elements: {} is not a chemical symbol, such as "Cu")", quote(symbol)));
  }
}

template <std::size_t size>
void complete_groups(Groups<size>& groups, const std::string& kind, const System& system) {
  if (groups.members.size() > max_groups)
    throw InputError(
        fmt::format("{} {}s are too many: the limit is {}", groups.members.size(), kind, max_groups));
  if (groups.type_names.empty() && !groups.members.empty()) groups.type_names = {"1"};
  check_type_names(groups.type_names);
  fill(groups.types, "types", groups.members.size(), {}, (kind + "s").c_str());
  for (std::size_t k = 0; k < groups.members.size(); ++k) {
    const auto refuse = [&](const std::string& problem) {
      throw InputError(fmt::format("{}s[{}]: {}", kind, k, problem));
    };
    for (const std::uint32_t member : groups.members[k]) {
      if (member >= system.ids.size()) refuse(fmt::format("there is no particle at index {}", member));
      if (std::ranges::count(groups.members[k], member) > 1)
        refuse(fmt::format("particle {} is in it twice", system.ids[member]));
    }
    if (groups.types[k] >= groups.type_names.size())
      refuse(fmt::format("its type {} has no name", groups.types[k]));
  }
}

[[noreturn]] void refuse_particle(const System& system, std::size_t i, const std::string& problem) {
  throw InputError(fmt::format("particle {}: {}", system.ids[i], problem));
}

constexpr const char* out_of_plane = "in two dimensions, its position and velocity must have z = 0";

}  // namespace

void complete_box(Box& box, Precision precision) {
  if (box.dimensions != 2 && box.dimensions != 3)
    throw InputError(fmt::format("a box has 2 or 3 dimensions, not {}", box.dimensions));
  if (box.dimensions == 2) {
    if (box.edges[0][2] != 0 || box.edges[1][2] != 0)
      throw InputError("in two dimensions, the box's first two edges must have z = 0");
    const double depth = std::min(edge_length(box, 0), edge_length(box, 1));
    box.edges[2] = {0, 0, depth};
    box.origin[2] = -depth / 2;
    box.periodic[2] = false;
  }
  if (const auto fault = fault_of_box(box, precision)) throw InputError(*fault);
}

void check_type_names(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (name == "all") throw InputError("a type cannot be called \"all\", which stands for all of them");
    if (!seen.insert(name).second) throw InputError(fmt::format("two types are called {}", quote(name)));
  }
}

void check_and_wrap_positions(System& system) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    if (!is_finite(system.positions[i])) refuse_particle(system, i, "its position is not finite");
    if (system.box.dimensions == 2 && system.positions[i][2] != 0) refuse_particle(system, i, out_of_plane);
    if (!wrap(system.box, system.positions[i], system.images[i]))
      refuse_particle(system, i, "it is more than 2^31 box lengths away");
  }
}

void check_velocities(const System& system, Precision precision) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const Vector& velocity = system.velocities[i];
    if (!is_finite(velocity)) refuse_particle(system, i, "its velocity is not finite");
    if (system.box.dimensions == 2 && velocity[2] != 0) refuse_particle(system, i, out_of_plane);
    if (!is_in_range(velocity, system.masses[i], precision))
      refuse_particle(system, i,
                      fmt::format("its velocity ({}) {}", fmt::join(velocity, ", "), beyond_precision));
  }
}

void check_masses(const System& system, Precision precision) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double mass = system.masses[i];
    if (!(mass >= 0) || !std::isfinite(mass))
      refuse_particle(system, i, "its mass must be finite and 0 or more");
    if (has_mass(mass) && !fits(mass, precision))
      refuse_particle(system, i, fmt::format("its mass {} {}", mass, beyond_precision));
  }
}

void check_charges(const System& system) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    if (!std::isfinite(system.charges[i])) refuse_particle(system, i, "its charge is not finite");
  }
}

std::vector<double> constraint_lengths(const System& system) {
  std::vector<double> lengths;
  for (const std::string& name : system.constraints.type_names) {
    double& length = lengths.emplace_back();
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data(), end, length).ptr != end || !(length > 0) || !std::isfinite(length))
      throw InputError(fmt::format(
          "constraints: the name of a type is its length, and {} is no positive number", quote(name)));
  }
  return lengths;
}

std::optional<std::string> fault_of_box(const Box& box, Precision precision) {
  if (!is_finite(box.origin) || !std::isfinite(total_edge_length(box)) || !std::isnormal(box.volume())) {
    return fmt::format("the box must be finite, and enclose a volume; its edges are ({}), ({}) and ({})",
                       fmt::join(box.edges[0], ", "), fmt::join(box.edges[1], ", "),
                       fmt::join(box.edges[2], ", "));
  }
  const Vector width = widths(box);
  for (std::size_t k = 0; k < 3; ++k) {
    const double length = edge_length(box, k);
    if (length > max_skew * width[k] && width[k] > 0)
      return fmt::format(
          "the box is too skewed: edge {} is {:.3g} times as long as the box is wide there, and the limit is "
          "{:g}",
          k + 1, length / width[k], max_skew);
    if (!std::isfinite(width[k]) || !fits(0x1p64 / width[k], precision))
      return fmt::format("the box length {} {}", length, beyond_precision);
  }
  return {};
}

System checked_system(System system, Precision precision) {
  const std::size_t count = system.positions.size();
  if (count == 0) throw InputError("the system has no particles");
  if (count > max_particles)
    throw InputError(fmt::format("{} particles are too many: the limit is {}", count, max_particles));
  complete_box(system.box, precision);

  if (system.ids.empty()) {
    system.ids.resize(count);
    std::iota(system.ids.begin(), system.ids.end(), 1);
  }
  if (system.type_names.empty()) system.type_names = {"A"};
  check_type_names(system.type_names);
  check_elements(system);
  fill(system.ids, "ids", count, {});
  fill(system.velocities, "velocities", count, {});
  fill(system.charges, "charges", count, 0.0);
  fill(system.types, "types", count, {});
  fill_masses(system);
  fill(system.masses, "masses", count, {});
  fill(system.images, "images", count, {});
  fill(system.molecules, "molecules", count, {});
  complete_groups(system.bonds, "bond", system);
  complete_groups(system.angles, "angle", system);
  complete_groups(system.dihedrals, "dihedral", system);
  complete_groups(system.impropers, "improper", system);
  complete_groups(system.constraints, "constraint", system);
  constraint_lengths(system);

  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0 && system.ids[i] <= system.ids[i - 1])
      refuse_particle(system, i, fmt::format("ids must increase, and it follows {}", system.ids[i - 1]));
    if (system.types[i] >= system.type_names.size())
      refuse_particle(system, i, fmt::format("its type {} has no name", system.types[i]));
  }
  check_and_wrap_positions(system);
  check_charges(system);
  check_masses(system, precision);
  check_velocities(system, precision);
  complete_attributes(system);
  return system;
}

System completed(System system) { return checked_system(std::move(system), Precision::full); }

}  // namespace forcelink
