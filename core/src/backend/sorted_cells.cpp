#include "backend/sorted_cells.hpp"

#include <algorithm>
#include <cmath>

#include "system/box.hpp"

namespace forcelink::observing {

Lengths lengths_of(const Box& flat_or_deep) {
  const Box box = with_depth(flat_or_deep);
  const auto is_periodic = [&](int k) { return k < box.dimensions && box.periodic[k] ? 1.0 : 0.0; };
  return {edges(box),
          inverse_edges(box),
          as_triple(box.origin),
          {is_periodic(0), is_periodic(1), is_periodic(2)}};
}

SortedCells sort_into_cells(AnalysisDevice& device, const Box& box, std::uint32_t count,
                            const std::shared_ptr<const Triple<double>>& fractions, const Column& is_member,
                            double cutoff) {
  Vector per_edge = widths(with_depth(box));
  Vector counts{};
  for (int k = 0; k < 3; ++k) {
    per_edge[k] = k < box.dimensions ? std::min(per_edge[k] / (cutoff * (1 + 1e-6)), 1e9) : 0;
    counts[k] = std::max(1.0, box.periodic[k] ? std::floor(per_edge[k]) : std::ceil(per_edge[k]));
  }
  Vector repeats{1, 1, 1};
  while (counts[0] * counts[1] * counts[2] > std::clamp<double>(count, 512, 0x1p30)) {
    const auto longest = std::size_t(std::ranges::max_element(counts) - counts.begin());
    counts[longest] = std::floor(counts[longest] / 2);
    repeats[longest] *= 2;
  }
  for (int k = 0; k < box.dimensions; ++k) {
    if (box.periodic[k]) per_edge[k] = counts[k] * repeats[k];
  }

  const auto size = std::uint32_t(counts[0] * counts[1] * counts[2]) + 1;
  const auto sizes = device.take<std::uint32_t>(size), starts = device.take<std::uint32_t>(size);
  const auto ordinals = device.take<std::uint32_t>(count);
  const auto members = device.take<Cells::Member>(count);
  const Cells cells{lengths_of(box),     columns_of(fractions.get()),
                    as_triple(per_edge), as_triple(counts).as<std::uint32_t>(),
                    cutoff * cutoff,     starts.get(),
                    members.get()};
  const auto run = [&](SortIntoCells::Pass pass) {
    device.run(count, SortIntoCells{pass, cells, is_member, sizes.get(), ordinals.get()});
  };
  device.zero(sizes.get(), size * sizeof(std::uint32_t));
  run(SortIntoCells::Pass::count);
  device.exclusive_sum(sizes.get(), starts.get(), size);
  run(SortIntoCells::Pass::fill);
  run(SortIntoCells::Pass::order);
  return {cells, {fractions, starts, members}};
}

}  // namespace forcelink::observing
