#include "text/table_rows.hpp"

#include <cmath>

#include <fmt/format.h>

namespace forcelink {

void TableRows::add(const LineReader& reader, double row_r, double row_energy,
                    std::optional<double> row_force) {
  if (row_r < 0 || !std::isfinite(row_r))
    reader.fail(fmt::format("r must be finite and not negative, and is {}", row_r));
  if (!r.empty() && row_r <= r.back())
    reader.fail(fmt::format("r must increase from row to row, and {} follows {}", row_r, r.back()));
  if (r.size() == max_rows)
    reader.fail(fmt::format("the table has more than the limit of {} rows", max_rows));
  r.push_back(row_r);
  energy.push_back(row_energy);
  if (row_force) force.push_back(*row_force);
}

}  // namespace forcelink
