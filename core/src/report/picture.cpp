#include "report/picture.hpp"

#include <algorithm>
#include <cmath>

#include "plot/range.hpp"
#include "report/canvas.hpp"
#include "system/box.hpp"

namespace forcelink::report {
namespace {

constexpr double longest_side = 1000, margin = 6;  // pixels
constexpr std::size_t most_solvent_dots = 2500;

/// The position of a corner of the box. Bit k of `corner` says whether edge k is added to the origin.
Vector corner_of(const Box& box, int corner) {
  Triple<double> position = as_triple(box.origin);
  for (int k = 0; k < box.dimensions; ++k) position += as_triple(box.edges[k]) * (corner >> k & 1);
  return as_vector(position);
}

/// Frames the box, and the particles outside it but for a few that have flown far.
class Camera {
 public:
  Camera(const System& system, double largest_radius) : origin_(as_triple(system.box.origin)) {
    if (system.box.dimensions == 3) {
      constexpr double turn = 0.47, tilt = 0.36;
      right_ = {std::cos(turn), std::sin(turn), 0};
      to_eye_ = {std::sin(turn) * std::cos(tilt), -std::cos(turn) * std::cos(tilt), std::sin(tilt)};
    }
    down_ = cross(right_, to_eye_);
    const plot::Range across = extent(system, right_), down = extent(system, down_);
    scale = (longest_side - 2 * margin) / (std::max(across.span(), down.span()) + 2 * largest_radius);
    const double border = largest_radius * scale + margin;
    width = static_cast<int>(std::lround(across.span() * scale + 2 * border));
    height = static_cast<int>(std::lround(down.span() * scale + 2 * border));
    shift_ = {border - across.low * scale, border - down.low * scale, 0};
  }

  [[nodiscard]] Triple<double> see(const Vector& position) const {
    const Triple<double> d = as_triple(position) - origin_;
    return Triple<double>{dot(d, right_), dot(d, down_), dot(d, to_eye_)} * scale + shift_;
  }

  double scale;  ///< pixels per length
  int width, height;

 private:
  [[nodiscard]] plot::Range extent(const System& system, const Triple<double>& direction) const {
    const auto along = [&](const Vector& position) { return dot(as_triple(position) - origin_, direction); };
    std::vector<double> values(system.positions.size());
    std::ranges::transform(system.positions, values.begin(), along);
    const plot::Range particles = plot::bulk_range(values);
    values = {particles.low, particles.high};
    for (int corner = 0; corner < 8; ++corner) values.push_back(along(corner_of(system.box, corner)));
    return plot::whole_range(values);
  }

  Triple<double> origin_, right_{1, 0, 0}, down_{}, to_eye_{0, 0, 1}, shift_{};
};

}  // namespace

Bitmap draw_picture(const System& system, const Appearance& appearance) {
  double grain = 0;
  for (const Appearance::Type& type : appearance.types) {
    if (type.count > 0) grain = std::max(grain, type.radius);
  }
  const Camera camera(system, appearance.radii.empty() ? grain : std::ranges::max(appearance.radii));
  Canvas canvas(camera.width, camera.height);
  const auto pixels = [&](double radius) { return std::max(radius * camera.scale, 1.0); };
  const auto color_of = [&](std::size_t i) {
    return appearance.molecule_colors.empty() ? appearance.types[system.types[i]].color
                                              : appearance.molecule_colors[i];
  };

  // From the front, since what is hidden then costs little.
  std::vector<std::pair<float, std::uint32_t>> order;
  for (std::uint32_t i = 0; i < system.positions.size(); ++i)
    order.emplace_back(static_cast<float>(-camera.see(system.positions[i]).z), i);
  std::sort(order.begin(), order.end());
  std::size_t solvent_seen = 0;
  for (const auto& [distance, i] : order) {
    const Appearance::Type& type = appearance.types[system.types[i]];
    if (type.solvent && solvent_seen++ % (type.count / most_solvent_dots + 1) != 0) continue;
    const Triple<double> center = camera.see(system.positions[i]);
    const double radius = appearance.radii.empty() ? type.radius : appearance.radii[i];
    canvas.draw(center, center, type.solvent ? 2 : pixels(radius), color_of(i));
  }

  // Each particle has its own half of a bond, which may lead out of the box.
  const Box box = with_depth(system.box);
  for (const auto& [a, b] : system.bonds.members) {
    for (const auto& [i, j] : {std::pair{a, b}, {b, a}}) {
      const Triple<double> start = as_triple(system.positions[i]);
      const Vector bond = nearest_image(box, as_vector(as_triple(system.positions[j]) - start));
      canvas.draw(camera.see(system.positions[i]), camera.see(as_vector(start + as_triple(bond) * 0.5)),
                  appearance.bond_radius * camera.scale, color_of(i));
    }
  }

  for (int corner = 0; corner < 1 << box.dimensions; ++corner) {
    for (int k = 0; k < box.dimensions; ++k) {
      if ((corner >> k & 1) != 0) continue;
      canvas.draw(camera.see(corner_of(box, corner)), camera.see(corner_of(box, corner | 1 << k)), 1.2,
                  {70, 80, 96});
    }
  }
  return canvas.develop(grain * camera.scale);
}

}  // namespace forcelink::report
