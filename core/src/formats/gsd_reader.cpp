#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "formats/group_kinds.hpp"
#include "formats/gsd.hpp"
#include "formats/gsd_attributes.hpp"
#include "formats/gsd_bodies.hpp"
#include "formats/gsd_input.hpp"
#include "system/box.hpp"
#include "system/constraint_types.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

template <class T>
std::vector<T> values_or(gsd::Input& input, const std::string& name, std::uint64_t count, T default_value) {
  return input.has(name) ? input.numbers<T>(name, count) : std::vector<T>(count, default_value);
}

template <class T, std::size_t width>
void read_rows(gsd::Input& input, const std::string& name, std::uint64_t count,
               std::vector<std::array<T, width>>& rows) {
  const std::vector<T> numbers = input.numbers<T>(name, count, width);
  rows.resize(count);
  for (std::size_t k = 0; k < numbers.size(); ++k) rows[k / width][k % width] = numbers[k];
}

void check_schema(const gsd::Input& input) {
  const gsd::Header& header = input.header();
  const std::string schema(header.schema.begin(), std::ranges::find(header.schema, 0));
  const std::uint32_t version = header.schema_version;
  if (schema == "hoomd" && version >= gsd::version(1, 0) && version < gsd::version(3, 0)) return;
  input.fail(fmt::format("the schema is {} {}.{}; hoomd 1.x and 2.x are supported", quote(schema),
                         version >> 16, version & 0xFFFF));
}

/// GSD's box is centred on (0, 0, 0), and its tilt factors are slopes.
Box read_box(gsd::Input& input) {
  const std::vector<double> numbers = input.has("configuration/box")
                                          ? input.numbers<double>("configuration/box", 6)
                                          : std::vector<double>{1, 1, 1, 0, 0, 0};
  const double lx = numbers[0], ly = numbers[1], xy = numbers[3], xz = numbers[4], yz = numbers[5];
  Box box;
  box.dimensions = values_or<std::int32_t>(input, "configuration/dimensions", 1, numbers[2] == 0 ? 2 : 3)[0];
  if (box.dimensions != 2 && box.dimensions != 3)
    input.fail(fmt::format("configuration/dimensions must be 2 or 3, not {}", box.dimensions));
  const double lz = box.dimensions == 2 ? 0 : numbers[2];
  if (lx <= 0 || ly <= 0 || (box.dimensions == 3 && lz <= 0))
    input.fail(fmt::format("the lengths in configuration/box must be positive, not {}, {} and {}", lx, ly,
                           numbers[2]));
  box.edges = {{{lx, 0, 0}, {xy * ly, ly, 0}, {xz * lz, yz * lz, lz}}};
  box.origin = as_vector(edges(box).times({-0.5, -0.5, -0.5}));
  const std::vector<std::int32_t> periodic = values_or<std::int32_t>(input, "forcelink/periodic", 3, 1);
  for (std::size_t k = 0; k < 3; ++k) box.periodic[k] = periodic[k] != 0;
  return box;
}

std::uint64_t read_count(gsd::Input& input, const std::string& kind, std::uint64_t limit) {
  const std::int64_t count = values_or<std::int64_t>(input, kind + "/N", 1, 0)[0];
  if (count < 0) input.fail(fmt::format("{}/N is negative", kind));
  if (std::cmp_greater(count, limit))
    input.fail(fmt::format("{} {} are too many; the limit is {}", count, kind, limit));
  return static_cast<std::uint64_t>(count);
}

std::vector<std::uint32_t> read_types(gsd::Input& input, const std::string& kind, std::uint64_t count,
                                      std::size_t names) {
  std::vector<std::uint32_t> types = values_or<std::uint32_t>(input, kind + "/typeid", count, 0);
  const auto bad = std::ranges::find_if(types, [&](std::uint32_t type) { return type >= names; });
  if (bad != types.end())
    input.fail(fmt::format("{0}/typeid[{1}] is {2}, but {0}/types has no name for it", kind,
                           bad - types.begin(), *bad));
  return types;
}

void read_particles(gsd::Input& input, System& system) {
  const std::uint64_t count = read_count(input, "particles", max_particles);
  if (count == 0) input.fail("the frame has no particles: particles/N is 0 or missing");
  // The schema's default would put all particles at one point. Reading the positions first also proves that
  // the file holds `count` particles.
  if (count > 1 || input.has("particles/position"))
    read_rows(input, "particles/position", count, system.positions);
  if (input.has("particles/velocity")) read_rows(input, "particles/velocity", count, system.velocities);
  if (input.has("particles/image")) read_rows(input, "particles/image", count, system.images);
  system.positions.resize(count);
  system.velocities.resize(count);
  system.images.resize(count);
  if (input.has("particles/mass")) system.masses = input.numbers<double>("particles/mass", count);
  system.charges = values_or(input, "particles/charge", count, 0.0);
  system.type_names = input.type_names("particles/types");
  if (system.type_names.empty()) system.type_names = {"A"};
  system.elements = input.type_names("forcelink/elements");
  system.types = read_types(input, "particles", count, system.type_names.size());
  system.molecules = values_or<std::int64_t>(input, "forcelink/molecule", count, 0);
  system.ids = values_or<std::int64_t>(input, "forcelink/id", count, 0);
  if (!input.has("forcelink/id")) std::iota(system.ids.begin(), system.ids.end(), 1);
}

template <std::size_t size>
void read_groups(gsd::Input& input, const std::string& kind, std::size_t particles, Groups<size>& groups) {
  groups.type_names = input.type_names(kind + "/types");
  const std::uint64_t count = read_count(input, kind, max_groups);
  if (count == 0) {
    if (!input.has(kind + "/N") && input.has(kind + "/group"))
      input.fail(fmt::format("the frame has {0}/group but no {0}/N", kind));
    return;
  }
  read_rows(input, kind + "/group", count, groups.members);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t last = std::ranges::max(groups.members[k]);
    if (last >= particles)
      input.fail(fmt::format("{}/group[{}] names particle {}, but they run from 0 to {}", kind, k, last,
                             particles - 1));
  }
  if (groups.type_names.empty()) groups.type_names = {"1"};
  groups.types = read_types(input, kind, count, groups.type_names.size());
}

/// Undoes the shift to GSD's centred box that forcelink made when it wrote the file.
void restore_centre(gsd::Input& input, System& system) {
  const std::vector<double> centre = values_or(input, "forcelink/centre", 3, 0.0);
  for (std::size_t k = 0; k < 3; ++k) {
    system.box.origin[k] += centre[k];
    for (Vector& position : system.positions) position[k] += centre[k];
  }
}

/// The shortest decimal that rounds to the same float, which is the number that its author gave.
double as_given(double stored) {
  if (stored > std::numeric_limits<float>::max() || static_cast<float>(stored) != stored) return stored;
  const std::string text = fmt::to_string(static_cast<float>(stored));
  std::from_chars(text.data(), text.data() + text.size(), stored);
  return stored;
}

void read_constraints(gsd::Input& input, System& system) {
  read_groups(input, "constraints", system.positions.size(), system.constraints);
  const std::size_t count = system.constraints.members.size();
  std::vector<double> lengths;
  if (count > 0) lengths = input.numbers<double>("constraints/value", count);
  for (std::size_t k = 0; k < count; ++k) {
    if (lengths[k] <= 0)
      input.fail(fmt::format("constraints/value[{}] is {}, and a length must be positive", k, lengths[k]));
    lengths[k] = as_given(lengths[k]);
  }
  if (count > 0 && input.has(gsd_exact_lengths)) {
    const std::vector<double> exact = input.numbers<double>(gsd_exact_lengths, count);
    for (std::size_t k = 0; k < count; ++k) {
      if (std::abs(exact[k] - lengths[k]) < 1e-6 * lengths[k]) lengths[k] = exact[k];
    }
  }
  set_constraint_lengths(system.constraints, lengths);
}

/// Without them, the particles would move differently from how HOOMD-blue moves them.
void refuse_special_pairs(gsd::Input& input, const ReadRequest& request) {
  const std::uint64_t count = read_count(input, "pairs", max_groups);
  if (count == 0 || request.ignores("pairs")) return;
  input.fail(
      fmt::format(R"(the file has special pairs ({}), which forcelink cannot honour; to run without them, )"
                  R"(give "ignore": ["pairs"] in the config's "system")",
                  count));
}

void choose_frame(gsd::Input& input, const ReadRequest& request) {
  input.move_to_frame(request.frame_among(input.frame_count()));
  if (input.frame_count() > 1) request.warn_unless_frame_is_chosen(std::to_string(input.frame_count()));
  if (input.is_inherited("particles/velocity") && !request.ignores("velocities"))
    request.warn(
        R"(the frame stores no velocities, so those of frame 0 are taken; "temperature" draws new ones)");
}

}  // namespace

ParticleFile read_gsd(const ReadRequest& request) {
  gsd::Input input(request.file);
  check_schema(input);
  choose_frame(input, request);
  for (const std::string& units : input.type_names("forcelink/units")) request.check_units(units);
  System system{.box = read_box(input), .units = request.units};
  read_particles(input, system);
  refuse_special_pairs(input, request);
  request.supply_masses(system);
  if (std::vector<std::string> unused = gsd::read_attributes(input, system); !unused.empty()) {
    std::ranges::transform(unused, unused.begin(), quote);
    request.warn(fmt::format("these chunks cannot be attributes, and are not read: {}", join_names(unused)));
  }
  for_each_group_kind(system, [&](auto& groups, std::size_t kind) {
    read_groups(input, gsd_kinds[kind], system.positions.size(), groups);
  });
  if (!request.ignores("constraints")) read_constraints(input, system);
  if (const std::size_t count = system.constraints.members.size(); count > 0)
    request.note(fmt::format("its distance constraints ({}) are held", count));
  Bodies bodies = gsd::read_bodies(input, request, system);
  restore_centre(input, system);
  return {.system = std::move(system), .bodies = std::move(bodies)};
}

}  // namespace forcelink
