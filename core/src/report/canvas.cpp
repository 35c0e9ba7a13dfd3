#include "report/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace forcelink::report {
namespace {

constexpr int samples_per_side = 2;  // of a pixel
constexpr float nothing = -std::numeric_limits<float>::infinity();

Color lit(const Color& color, const Triple<double>& normal) {
  constexpr Triple<double> to_light{-0.39, -0.5, 0.773}, halfway_to_eye{-0.207, -0.266, 0.941};
  const double diffuse = 0.42 + 0.52 * std::max(0.0, dot(normal, to_light)) + 0.16 * normal.z;
  double gloss = std::max(0.0, dot(normal, halfway_to_eye));
  for (int k = 0; k < 5; ++k) gloss *= gloss;
  Color result{};
  for (int k = 0; k < 3; ++k)
    result[k] = static_cast<std::uint8_t>(std::min(255.0, color[k] * diffuse + 60 * gloss));
  return result;
}

/// The indices, of those below `count`, whose samples may lie between two coordinates.
std::pair<int, int> covered(double a, double b, double radius, double count) {
  return {static_cast<int>(std::clamp(std::min(a, b) - radius, 0.0, count)),
          static_cast<int>(std::clamp(std::max(a, b) + radius + 1, 0.0, count))};
}

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width * samples_per_side),
      height_(height * samples_per_side),
      depths_(width_ * height_, nothing),
      colors_(depths_.size()) {}

void Canvas::draw(Triple<double> from, Triple<double> to, double radius, const Color& color) {
  from = from * samples_per_side;
  to = to * samples_per_side;
  radius *= samples_per_side;
  if (!is_finite(dot(from, to) + radius)) return;
  const Triple<double> axis = to - from;
  const double length_squared = axis.x * axis.x + axis.y * axis.y;
  const double front = std::max(from.z, to.z) + radius;
  const auto [left, right] = covered(from.x, to.x, radius, width_);
  const auto [top, bottom] = covered(from.y, to.y, radius, height_);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const int sample = y * width_ + x;
      if (depths_[sample] >= front) continue;
      // The surface is taken to be that of the sphere whose centre is nearest on the screen.
      double along = 0;
      if (length_squared > 0)
        along = std::clamp(((x - from.x) * axis.x + (y - from.y) * axis.y) / length_squared, 0.0, 1.0);
      const Triple<double> center = from + axis * along;
      const double dx = x - center.x, dy = y - center.y, dz_squared = radius * radius - dx * dx - dy * dy;
      if (dz_squared <= 0) continue;
      const double dz = std::sqrt(dz_squared);
      if (center.z + dz <= depths_[sample]) continue;
      depths_[sample] = static_cast<float>(center.z + dz);
      colors_[sample] = lit(color, Triple<double>{dx, dy, dz} * (1 / radius));
    }
  }
}

Bitmap Canvas::develop(double grain) const {
  // Light is lost to each probe, on a spiral around the pixel, whose surface stands in front of the pixel's.
  struct Probe {
    int x, y;
    float distance;
  };
  constexpr int probe_count = 40;
  std::vector<Probe> probes;
  for (int k = 0; k < probe_count; ++k) {
    constexpr double golden_angle = 2.39996323;
    const double distance = samples_per_side * std::clamp(grain, 1.5, 30.0) * (0.3 + 3.2 * k / probe_count);
    probes.push_back({static_cast<int>(distance * std::cos(k * golden_angle)),
                      static_cast<int>(distance * std::sin(k * golden_angle)), static_cast<float>(distance)});
  }
  const auto light_at = [&](int x, int y) {
    const float depth = depths_[y * width_ + x];
    float lost = 0;
    for (const Probe& probe : probes) {
      const int i = std::clamp(x + probe.x, 0, width_ - 1), j = std::clamp(y + probe.y, 0, height_ - 1);
      lost += std::clamp((depths_[j * width_ + i] - depth) / probe.distance * 0.7F - 0.1F, 0.0F, 1.0F);
    }
    return 1 - 0.62F * lost / probe_count;
  };

  Bitmap bitmap{width_ / samples_per_side, height_ / samples_per_side};
  for (int y = 0; y < height_; y += samples_per_side) {
    for (int x = 0; x < width_; x += samples_per_side) {
      std::array<float, 3> sum{};
      float light = 0;
      for (int n = 0; n < samples_per_side * samples_per_side; ++n) {
        const int i = x + n % samples_per_side, j = y + n / samples_per_side;
        const bool empty = depths_[j * width_ + i] == nothing;
        if (!empty && light == 0) light = light_at(i, j);
        for (int k = 0; k < 3; ++k)
          sum[k] += empty ? 255 : light * static_cast<float>(colors_[j * width_ + i][k]);
      }
      Color& pixel = bitmap.pixels.emplace_back();
      // The last two bits cannot be seen, and would add half to the size of the file.
      for (int k = 0; k < 3; ++k)
        pixel[k] = static_cast<std::uint8_t>(sum[k] / (samples_per_side * samples_per_side)) | 3;
    }
  }
  return bitmap;
}

}  // namespace forcelink::report
