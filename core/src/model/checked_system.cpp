#include "model/checked_system.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "model/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

bool is_finite(const Vector& v) {
  return std::ranges::all_of(v, [](double x) { return std::isfinite(x); });
}

void check_box(const Box& box, Precision precision) {
  if (!is_finite(box.origin) || !is_finite(box.lengths) || !is_finite({box.xy, box.xz, box.yz}) ||
      !(std::ranges::min(box.lengths) > 0)) {
    throw InputError(fmt::format("the box must be finite, with positive lengths; they are {}",
                                 fmt::join(box.lengths, ", ")));
  }
  for (const double length : box.lengths) {
    if (!fits(0x1p64 / length, precision))
      throw InputError(fmt::format("the box length {} {}", length, beyond_precision));
  }
}

template <class T>
void fill(std::vector<T>& array, const char* name, std::size_t count, const T& default_value) {
  if (array.empty()) array.assign(count, default_value);
  if (array.size() != count)
    throw InputError(fmt::format("there are {} {} for {} particles", array.size(), name, count));
}

void check_type_names(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (name == "all") throw InputError("a type cannot be called \"all\", which is the set of all particles");
    if (!seen.insert(name).second) throw InputError(fmt::format("two types are called {}", quote(name)));
  }
}

void check_particle(const System& system, std::size_t i, Precision precision) {
  const auto refuse = [&](const std::string& problem) {
    throw InputError(fmt::format("particle {}: {}", system.ids[i], problem));
  };
  if (i > 0 && system.ids[i] <= system.ids[i - 1])
    refuse(fmt::format("ids must increase, and it follows {}", system.ids[i - 1]));
  if (!is_finite(system.positions[i])) refuse("its position is not finite");
  if (!is_finite(system.velocities[i])) refuse("its velocity is not finite");
  if (!std::isfinite(system.charges[i])) refuse("its charge is not finite");
  if (!(system.masses[i] > 0) || !std::isfinite(system.masses[i]))
    refuse("its mass must be positive and finite");
  if (!fits(system.masses[i], precision))
    refuse(fmt::format("its mass {} {}", system.masses[i], beyond_precision));
  if (system.types[i] >= system.type_names.size())
    refuse(fmt::format("its type {} has no name", system.types[i]));
}

}  // namespace

bool fits(double value, Precision precision) {
  return value == 0 ||
         (precision == Precision::mixed ? std::isnormal(static_cast<float>(value)) : std::isnormal(value));
}

System checked_system(System system, Precision precision) {
  const std::size_t count = system.positions.size();
  if (count == 0) throw InputError("the system has no particles");
  if (count > max_particles)
    throw InputError(fmt::format("{} particles are too many: the limit is {}", count, max_particles));
  check_box(system.box, precision);

  if (system.ids.empty()) {
    system.ids.resize(count);
    std::iota(system.ids.begin(), system.ids.end(), 1);
  }
  if (system.type_names.empty()) system.type_names = {"A"};
  check_type_names(system.type_names);
  fill(system.ids, "ids", count, {});
  fill(system.velocities, "velocities", count, {});
  fill(system.masses, "masses", count, 1.0);
  fill(system.charges, "charges", count, 0.0);
  fill(system.types, "types", count, {});

  for (std::size_t i = 0; i < count; ++i) {
    check_particle(system, i, precision);
    system.positions[i] = wrapped(system.box, system.positions[i]);
  }
  return system;
}

}  // namespace forcelink
