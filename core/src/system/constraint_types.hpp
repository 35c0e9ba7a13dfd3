// The types of a System's constraints, whose names are their lengths.
#pragma once

#include <map>
#include <vector>

#include <fmt/format.h>
#include <forcelink/system.hpp>

namespace forcelink {

/// `lengths` has one for each constraint. The names give them back to the bit.
inline void set_constraint_lengths(Groups<2>& constraints, const std::vector<double>& lengths) {
  std::map<double, std::uint32_t> types;
  constraints.types.clear();
  constraints.type_names.clear();
  for (const double length : lengths) {
    const auto [type, is_new] = types.try_emplace(length, static_cast<std::uint32_t>(types.size()));
    if (is_new) constraints.type_names.push_back(fmt::to_string(length));
    constraints.types.push_back(type->second);
  }
}

}  // namespace forcelink
