#include "plan/bisection.hpp"

#include <algorithm>

#include "physics/wiring.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// Some of the domains, and the share of each edge that they have if all are of one size.
struct Branch {
  const Box& box;
  int domains;
  Vector shares{1, 1, 1};

  /// The widest. Particles are sorted along x, so cuts across it put many more blocks on a border.
  [[nodiscard]] std::uint32_t axis() const {
    const Vector whole = widths(box);
    const auto width = [&](std::uint32_t k) { return whole[k] * shares[k] * (k == 0 ? 0.5 : 1); };
    std::uint32_t widest = 0;
    for (std::uint32_t k = 1; k < std::uint32_t(box.dimensions); ++k)
      widest = width(k) >= width(widest) ? k : widest;
    return widest;
  }

  [[nodiscard]] Branch low() const { return part(domains / 2); }
  [[nodiscard]] Branch high() const { return part(domains - domains / 2); }

  [[nodiscard]] Branch part(int count) const {
    Branch result{box, count, shares};
    result.shares[axis()] *= static_cast<double>(count) / domains;
    return result;
  }

  void for_each_leaf(const auto& visit) const {
    if (domains == 1) return visit(shares);
    low().for_each_leaf(visit);
    high().for_each_leaf(visit);
  }
};

template <class T> T& along(Triple<T>& triple, std::uint32_t axis) {
  return axis == 0 ? triple.x : axis == 1 ? triple.y : triple.z;
}

/// Across one axis, so far from a region's start.
struct Cut {
  std::uint32_t axis, start;
  std::uint64_t length;

  [[nodiscard]] std::uint32_t offset(const ReferencePosition& at) const {
    return component<std::uint32_t>({at.x, at.y, at.z}, axis) - start;
  }
  [[nodiscard]] bool is_below(const ReferencePosition& at) const { return offset(at) < length; }
};

/// Across the branch's own axis, unless too many particles lie in one plane there, as in a monolayer.
Cut choose_cut(const Branch& branch, Region region, std::span<ReferencePosition> sample) {
  const auto low_share = [&](std::uint64_t of) { return of * branch.low().domains / branch.domains; };
  const auto across = [&](std::uint32_t axis) {
    return Cut{axis, along(region.start, axis), low_share(along(region.length, axis))};
  };
  Cut best = across(branch.axis());
  const auto wanted = static_cast<std::ptrdiff_t>(low_share(sample.size()));
  const auto dimensions = static_cast<std::uint32_t>(branch.box.dimensions);
  std::ptrdiff_t most_below = -1;
  for (std::uint32_t turn = 0; !sample.empty() && turn < dimensions && most_below < wanted - wanted / 16;
       ++turn) {
    Cut cut = across((branch.axis() + dimensions - turn) % dimensions);
    std::ranges::nth_element(sample, sample.begin() + wanted, {},
                             [&](const ReferencePosition& at) { return cut.offset(at); });
    cut.length = cut.offset(sample[wanted]);
    const std::ptrdiff_t below =
        std::ranges::count_if(sample, [&](const ReferencePosition& at) { return cut.is_below(at); });
    if (below > most_below) best = cut;
    most_below = std::max(most_below, below);
  }
  return best;
}

void add_regions(const Branch& branch, Region region, std::span<ReferencePosition> sample,
                 std::vector<Region>& regions) {
  if (branch.domains == 1) return regions.push_back(region);
  const Cut cut = choose_cut(branch, region, sample);
  const std::span<ReferencePosition> above =
      std::ranges::partition(sample, [&](const ReferencePosition& at) { return cut.is_below(at); });
  Region high = region;
  along(region.length, cut.axis) = cut.length;
  along(high.start, cut.axis) += static_cast<std::uint32_t>(cut.length);
  along(high.length, cut.axis) -= cut.length;
  add_regions(branch.low(), region, sample.first(sample.size() - above.size()), regions);
  add_regions(branch.high(), high, above, regions);
}

}  // namespace

Division divide(const Box& box, double range, int ranks) {
  const Vector whole = widths(box);
  for (int domains = ranks; domains > 1; --domains) {
    Division division{domains, {}};
    bool fits = true;
    Branch{box, domains}.for_each_leaf([&](const Vector& shares) {
      for (std::size_t k = 0; k < 3; ++k) {
        division.shares[k] = std::max(division.shares[k], shares[k]);
        // Along an open edge, the box does not say how far the particles reach.
        fits = fits && (shares[k] == 1 || !box.periodic[k] || shares[k] * whole[k] >= range);
      }
    });
    if (fits) return division;
  }
  return {};
}

std::vector<Region> bisect(const Box& box, int domains, std::span<ReferencePosition> sample) {
  // Coordinates along an open edge are signed.
  const auto start = [&](std::size_t edge) { return box.periodic[edge] ? 0 : 1U << 31; };
  std::vector<Region> regions;
  add_regions({box, domains}, {.start = {start(0), start(1), start(2)}}, sample, regions);
  return regions;
}

}  // namespace forcelink
