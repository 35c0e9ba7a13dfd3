#include "system/reduction.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/box.hpp"

namespace forcelink {

System ReducedBox::of(System system) const {
  system.box = box;
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    Image& image = system.images[i];
    const Triple<double> edges =
        to_new.times(Triple<std::int32_t>{image[0], image[1], image[2]}.as<double>());
    const bool fits = norm(edges) < 0x1p31;
    if (fits) image = {std::int32_t(edges.x), std::int32_t(edges.y), std::int32_t(edges.z)};
    if (!fits || !wrap(box, system.positions[i], image))
      throw InputError("a particle is more than 2^31 edges away, once the box's tilts are reduced");
  }
  return system;
}

std::optional<ReducedBox> reduction_of(const Box& box, bool must_keep_lengths) {
  constexpr double most_lean = 0.6;  // a box that wavers about a half is not changed back and forth
  const bool is_triangular = box.edges[0][1] == 0 && box.edges[0][2] == 0 && box.edges[1][2] == 0;
  if (must_keep_lengths && !is_triangular) return {};
  Box reduced = box;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t long_one = 0; long_one < 3; ++long_one) {
      for (std::size_t other = is_triangular ? long_one : 3; other-- > 0;) {
        if (other == long_one || !box.periodic[other] || !box.periodic[long_one]) continue;
        const Triple<double> edge = as_triple(reduced.edges[long_one]),
                             along = as_triple(reduced.edges[other]);
        const double lean = is_triangular ? reduced.edges[long_one][other] / reduced.edges[other][other]
                                          : dot(edge, along) / dot(along, along);
        if (std::abs(lean) <= most_lean) continue;
        reduced.edges[long_one] = as_vector(edge - along * std::nearbyint(lean));
        has_changed = true;
      }
    }
  }
  if (reduced.edges == box.edges) return {};
  const Triple<double> half{0.5, 0.5, 0.5};
  reduced.origin = as_vector(as_triple(box.origin) + (edges(box).times(half) - edges(reduced).times(half)));
  const Matrix<double> m = inverse_edges(reduced).after(edges(box));
  const auto whole = [](double number) { return std::nearbyint(number); };
  return ReducedBox{reduced,
                    {whole(m.xx), whole(m.yy), whole(m.zz), whole(m.xy), whole(m.xz), whole(m.yz),
                     whole(m.yx), whole(m.zx), whole(m.zy)}};
}

bool leans_far(const Box& box) {
  const std::optional<ReducedBox> reduced = reduction_of(box, false);
  if (!reduced) return false;
  const Matrix<double>& m = reduced->to_new;
  return std::ranges::max({std::abs(m.xy), std::abs(m.xz), std::abs(m.yz), std::abs(m.yx), std::abs(m.zx),
                           std::abs(m.zy)}) > 1;
}

std::optional<std::string> fault_of_images(const Box& given, double cutoff, double particle_count) {
  if (cutoff <= least_width(given) / 2) return {};
  /// In the cube around a particle's cutoff. A run that passes it has collapsed, or has a slip in its
  /// numbers.
  constexpr double most_images = 1e6;
  const std::optional<ReducedBox> reduced = reduction_of(given, false);
  const Box& box = reduced ? reduced->box : given;
  const Vector width = widths(box);
  double images = 1, filled = 1;
  for (int k = 0; k < box.dimensions; ++k) {
    images *= box.periodic[k] ? 1 + 2 * cutoff / width[k] : 1;
    filled *= box.periodic[k] ? 2 * cutoff / width[k] : 1;
  }
  if (images <= most_images && filled * particle_count <= most_images) return {};
  return fmt::format(
      "a box that is {:.6g} wide has more than the limit of {:g} images of particles around each, for a "
      "cutoff of {:g}",
      least_width(box), most_images, cutoff);
}

}  // namespace forcelink
