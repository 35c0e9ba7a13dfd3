#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "text/line_reader.hpp"

namespace forcelink {

/// Finite numbers, with r increasing from 0 or more. A table has at least two rows.
struct TableRows {
  static constexpr std::size_t max_rows = 1'000'000;

  std::vector<double> r, energy;
  std::vector<double> force;  ///< empty if the file has none

  /// Adds the row that `reader` is on, or fails there.
  void add(const LineReader& reader, double row_r, double row_energy, std::optional<double> row_force);
};

}  // namespace forcelink
