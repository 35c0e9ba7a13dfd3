// Sorts particles into Cells, on an AnalysisDevice.
#pragma once

#include <memory>
#include <vector>

#include <forcelink/system.hpp>

#include "backend/analysis_device.hpp"

namespace forcelink::observing {

/// Cells that keep their memory.
struct SortedCells {
  Cells cells;
  std::vector<std::shared_ptr<const void>> owners;
};

Lengths lengths_of(const Box& flat_or_deep);

/// For an array on the device.
inline VectorColumn columns_of(const Triple<double>* vectors) {
  return {{&vectors->x, 0, 3}, {&vectors->y, 0, 3}, {&vectors->z, 0, 3}};
}

SortedCells sort_into_cells(AnalysisDevice& device, const Box& box, std::uint32_t count,
                            const std::shared_ptr<const Triple<double>>& fractions, const Column& is_member,
                            double cutoff);

}  // namespace forcelink::observing
