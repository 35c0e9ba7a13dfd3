#include "start/mixture.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "start/arguments.hpp"
#include "start/draws.hpp"
#include "system/elements.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Each type's fraction of the particles, including the types that give no fraction.
std::vector<double> fractions_of(const std::vector<ParticleType>& types) {
  double given = 0, others = 0;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const double fraction = types[k].fraction.value_or(0);
    expect_zero_or_more(fmt::format("types[{}].fraction", k), fraction);
    given += fraction;
    if (!types[k].fraction) ++others;
  }
  constexpr double tolerance = 1e-5;
  if (given > 1 + tolerance || (others == 0 && given < 1 - tolerance)) {
    throw ArgumentError(
        "types",
        fmt::format("the fractions add up to {:g}, not 1; a type with no fraction takes the rest", given));
  }
  const double total = others == 0 ? given : std::max(given, 1.0);
  std::vector<double> fractions;
  fractions.reserve(types.size());
  for (const ParticleType& type : types)
    fractions.push_back(type.fraction ? *type.fraction / total : (1 - given / total) / others);
  return fractions;
}

/// Divides `total` by the method of largest remainders: each count is within 1 of its share, and the counts
/// add up to `total`.
std::vector<std::size_t> apportion(const std::vector<double>& fractions, std::size_t total) {
  std::vector<std::size_t> counts;
  std::vector<double> remainders;
  for (const double fraction : fractions) {
    const double share = fraction * static_cast<double>(total);
    counts.push_back(static_cast<std::size_t>(share));
    remainders.push_back(share - std::floor(share));
  }
  for (std::size_t left = total - std::reduce(counts.begin(), counts.end()); left > 0; --left) {
    const auto largest = std::ranges::max_element(remainders);
    ++counts[largest - remainders.begin()];
    --*largest;
  }
  return counts;
}

}  // namespace

void check_types(const std::vector<ParticleType>& types) {
  expect_few_types("types", types.size());
  std::set<std::string_view> seen;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const auto key = [k](const char* name) { return fmt::format("types[{}].{}", k, name); };
    expect_type_name(key("name"), types[k].name);
    if (!seen.insert(types[k].name).second)
      throw ArgumentError(key("name"), fmt::format("two types are called {}", quote(types[k].name)));
    if (const std::optional<double> mass = types[k].mass) expect_zero_or_more(key("mass"), *mass);
    if (!std::isfinite(types[k].charge)) throw ArgumentError(key("charge"), "must be finite");
  }
}

MassesByType masses_of(const std::vector<ParticleType>& types) {
  MassesByType masses;
  for (const ParticleType& type : types) {
    if (type.mass) masses[type.name] = *type.mass;
  }
  return masses;
}

void describe_types(System& system, const std::vector<ParticleType>& types) {
  for (const ParticleType& type : types) system.type_names.push_back(type.name);
  system.charges.reserve(system.types.size());
  for (const std::uint32_t type : system.types) system.charges.push_back(types[type].charge);
  const MassesByType given = masses_of(types);
  // A caller may set other units afterwards, and elements must then get their atomic weights.
  const auto is_element = [](const ParticleType& type) { return atomic_number(type.name) != 0; };
  if (!given.empty() || system.units != Units::lj || !std::ranges::all_of(types, is_element))
    fill_masses(system, given);
}

void mix_types(System& system, const std::vector<ParticleType>& types, std::uint64_t seed,
               std::uint64_t total, std::uint64_t first) {
  if (types.empty()) {
    describe_types(system, {{"A"}});
    return;
  }
  check_types(types);
  // Each particle's type is drawn from the counts that are left, so a slice needs no memory for the other
  // slices.
  std::vector<std::size_t> left = apportion(fractions_of(types), total);
  Draws draws(stream_key(seed, Purpose::initial_types), 0);
  for (std::uint64_t ordinal = 0; ordinal < first + system.positions.size(); ++ordinal) {
    std::uint32_t type = 0;
    for (std::uint64_t drawn = draws.below(total - ordinal); drawn >= left[type]; ++type) drawn -= left[type];
    --left[type];
    if (ordinal >= first) system.types.push_back(type);
  }
  describe_types(system, types);
}

}  // namespace forcelink
