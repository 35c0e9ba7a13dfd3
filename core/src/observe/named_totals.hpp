// The totals of a Sample, by their names in the log.
#pragma once

#include <array>
#include <string_view>

#include <forcelink/simulation.hpp>

namespace forcelink {

struct NamedTotal {
  std::string_view name;
  double (*read)(const Sample&);
  std::string_view group{};  ///< what a log must "add" to have it
};

/// In the order of the log's columns.
extern const std::array<NamedTotal, 21> named_totals;

/// Or null.
const NamedTotal* find_total(std::string_view name);

}  // namespace forcelink
