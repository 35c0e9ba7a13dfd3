// Checks that the makers of starting states share. Each throws an ArgumentError about `argument`.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

inline void expect_above_zero(const std::string& argument, double value) {
  if (!std::isfinite(value) || value <= 0)
    throw ArgumentError(argument, fmt::format("must be positive and finite, not {}", value));
}

inline void expect_zero_or_more(const std::string& argument, double value) {
  if (!std::isfinite(value) || value < 0)
    throw ArgumentError(argument, fmt::format("must be finite and 0 or more, not {}", value));
}

inline void expect_type_name(const std::string& argument, const std::string& name) {
  if (name.empty()) throw ArgumentError(argument, "a type needs a name");
  if (name == "all")
    throw ArgumentError(argument, R"(a type cannot be called "all", which stands for all of them)");
}

/// Limits the number of types, since each particle's type is found by a linear search.
inline void expect_few_types(const std::string& argument, std::size_t count) {
  constexpr std::size_t limit = 1024;
  if (count > limit) throw ArgumentError(argument, fmt::format("too many types: the limit is {}", limit));
}

/// The longest edge of a rectangular box.
inline double longest_edge(const Box& box) {
  return std::max({box.edges[0][0], box.edges[1][1], box.dimensions == 3 ? box.edges[2][2] : 0});
}

/// The volume that `count` particles take up.
inline double volume_at(double density, double count) {
  const double volume = count / density;
  if (!std::isfinite(volume) || volume <= 0)
    throw ArgumentError("density", fmt::format("must be positive and give a finite box, not {}", density));
  return volume;
}

}  // namespace forcelink
